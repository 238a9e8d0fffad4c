"""What telling folders apart needs to know of their costs. A worker reads them, within its time limit."""

from typing import NamedTuple


class CostQuestion(NamedTuple):
    """Whether a folder has the costs of a project's last run, or else those of another folder."""

    folder: str
    project: str = ""
    other_folder: str = ""


class _Answer(NamedTuple):
    alike: bool
    stamps: tuple[str, str]


class Comparisons:
    """Whoever asks gets the last answer, and must not act on it while any question is `open`."""

    def __init__(self) -> None:
        self.open: dict[CostQuestion, tuple[str, str]] = {}
        self._answers: dict[CostQuestion, _Answer] = {}
        self._unused: set[CostQuestion] = set()
        """These answers hold whatever has changed since, or a busy folder would never be identified."""

    @property
    def pending(self) -> bool:
        return bool(self.open or self._unused)

    def alike(self, question: CostQuestion, stamps: tuple[str, str]) -> bool:
        """`stamps` tell the state of both sides. A file that is very new gives none."""
        known = self._answers.get(question)
        if question not in self._unused and not (known and all(stamps) and known.stamps == stamps):
            self.open.setdefault(question, stamps)
        return bool(known and known.alike)

    def answer(self, question: CostQuestion, alike: bool) -> None:
        if stamps := self.open.pop(question, None):
            self._answers[question] = _Answer(alike, stamps)
            self._unused.add(question)

    def end_round(self) -> None:
        """The folders have been identified, or that has failed and starts afresh."""
        self.open.clear()
        self._unused.clear()
