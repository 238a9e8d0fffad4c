"""Keeps a whole portfolio from knocking on a provider that is down or refuses the key, across restarts."""

from typing import NamedTuple

from savefold_daemon.ledger.database import Db, note, set_note

FIRST_SECONDS, LONGEST_SECONDS = 60, 4 * 3600
_ACCOUNT_STRIKES = 4
"""A refused key or an empty account starts further up the ladder: at 16 minutes."""
_WITNESSES = 3
"""Passing faults may be one project's own, so it takes this many projects in a row to hold up the rest."""


def back_off(strikes: int) -> float:
    return float(min(FIRST_SECONDS << min(strikes, 20), LONGEST_SECONDS))


class Breaker(NamedTuple):
    provider: str
    until: float = 0
    strikes: int = 0
    failing: tuple[str, ...] = ()
    cause: str = ""
    message: str = ""

    @classmethod
    def load(cls, db: Db, provider: str) -> "Breaker":
        """Another key, address or model starts afresh."""
        saved = cls(*note(db, "breaker", [provider]))
        return saved if saved.provider == provider else cls(provider)

    def save(self, db: Db) -> None:
        set_note(db, "breaker", self)

    def struck(
        self, project: str, cause: str, message: str, now: float, lasting: bool, wait: float
    ) -> "Breaker":
        failing = tuple(dict.fromkeys((*self.failing, project)))[:_WITNESSES]
        if now < self.until or not (lasting or wait or len(failing) == _WITNESSES):
            return self._replace(failing=failing)
        strikes = max(self.strikes, _ACCOUNT_STRIKES * lasting)
        until = now + max(back_off(strikes), min(wait, LONGEST_SECONDS))
        return Breaker(self.provider, until, strikes + 1, failing, cause, message)
