"""The error for bad input. It imports nothing heavy, so that commands start quickly."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Input that cannot be used: which file, where in it, why, and what to do."""

    def __init__(self, cause: str, cure: str = "", *, file: str = "", place: str = "") -> None:
        super().__init__(cause)
        self.cause, self.cure, self.file, self.place = cause.rstrip("."), cure, file, place

    def within(self, file: str) -> "InputError":
        return type(self)(self.cause, self.cure, file=self.file or file, place=self.place)

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.file, self.place) if part)
        return f"{where}{': ' if where else ''}{self.cause}. {self.cure}".strip()


def nearest(word: str, known: Iterable[str], cutoff: float = 0.8) -> str | None:
    """The known word that `word` is probably a misspelling of."""
    return next(iter(get_close_matches(word, list(known), n=1, cutoff=cutoff)), None)
