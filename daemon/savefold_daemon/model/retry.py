"""Whether the model's work is tried again after a stop, and when. Nothing else decides that."""

import math
from typing import NamedTuple

from savefold.propose.model.interface import StoppedError
from savefold_daemon.ledger.database import Db, note, set_note, transaction
from savefold_daemon.model.client import Claude
from savefold_daemon.model.faults import ProviderError

LONGEST_WAIT = 4 * 3600
AFTER_A_LEDGER_ERROR = 300
_FIRST_WAIT = 60
_QUICK_PAUSES, _LONGEST_PAUSE = (0.5, 2.0), 10
_PROBE_SECONDS = 600
_DAY = 86400

_PASSING = {"rate_limit", "provider", "unreachable", "connection", "malformed"}
"""A timeout is not among them: it has had its wait, and may have been billed."""
_OF_THE_ACCOUNT = {"authentication", "billing", "permission", "not_found"}
_WORTH_A_WAIT = {*_PASSING, *_OF_THE_ACCOUNT, "declined", "timeout", "persona", "fault"}
_ACCOUNT_STRIKES = 4
"""A refused key or an empty account starts with a wait of 16 minutes."""
_FAILING_PROJECTS = 3
"""Passing faults may be one project's own, so it takes this many projects in a row to hold up the rest."""


def _wait(strikes: int, asked: float) -> float:
    return min(max(_FIRST_WAIT << min(strikes, 20), asked), LONGEST_WAIT)


class Breaker(NamedTuple):
    """Keeps the portfolio from knocking on a provider that is down or refuses the key, across restarts."""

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

    def struck(self, project: str, fault: ProviderError, message: str, now: float) -> "Breaker":
        failing = tuple(dict.fromkeys((*self.failing, project)))[:_FAILING_PROJECTS]
        lasting = fault.stop.cause in _OF_THE_ACCOUNT
        if now < self.until or not (lasting or fault.wait or len(failing) == _FAILING_PROJECTS):
            return self._replace(failing=failing)
        strikes = max(self.strikes, _ACCOUNT_STRIKES * lasting)
        until = now + _wait(strikes, fault.wait)
        return Breaker(self.provider, until, strikes + 1, failing, fault.stop.cause, message)


class Retries:
    """Those of one attempt. `strikes` counts the attempts in a row that have failed before it."""

    def __init__(self, db: Db, claude: Claude, project: str, strikes: int = 0, fresh: bool = True) -> None:
        """`fresh` work follows a person's edit or question, and may test a provider that the breaker bars."""
        self._db, self._claude, self._project, self._fresh = db, claude, project, fresh
        self._barred, self._asked_wait, self._now = False, 0.0, claude.clock.time
        self.strikes, self.refused = strikes, 0

    @property
    def breaker(self) -> Breaker:
        return Breaker.load(self._db, self._claude.access.provider)

    def pass_breaker(self) -> None:
        if (now := self._now()) >= (breaker := self.breaker).until:
            return
        self._barred = not self._fresh or now - self._claude.failed_at < _PROBE_SECONDS
        if self._barred:
            raise StoppedError(breaker.cause, breaker.message)
        self._claude.failed_at, self._fresh = now, False

    def succeeded(self) -> None:
        self.strikes = 0
        set_note(self._db, "breaker", Breaker(self._claude.access.provider))

    def pause_or_stop(self, fault: ProviderError, earlier_faults: int, seconds_left: float) -> None:
        """Returns if the request is to be sent again at once. Raises `StoppedError` if not."""
        cause = fault.stop.cause
        if cause not in _WORTH_A_WAIT:
            raise StoppedError(cause, f"{fault} It is not sent again unless the bundle or `model` changes.")
        quick = cause in _PASSING and not (self.strikes or self.breaker.strikes)
        pause = max((*_QUICK_PAUSES, math.inf)[earlier_faults], fault.wait)
        if quick and pause <= min(_LONGEST_PAUSE, seconds_left):
            return self._claude.clock.pause(pause, self._claude.closed)
        now, message = self._now(), f"{fault} It is tried again later."
        with transaction(self._db):
            set_note(self._db, "breaker", self.breaker.struck(self._project, fault, message, now))
        self._claude.failed_at, self._asked_wait = now, fault.wait
        raise StoppedError(cause, message)

    def after(self, cause: str) -> tuple[float, int]:
        """When work that stopped for this cause goes on, and its strikes. Infinity if no wait cures it."""
        now = self._now()
        if self._barred:
            return now, self.strikes  # The breaker holds it back, and may close sooner than it says.
        if cause in _WORTH_A_WAIT or (cause == "rounds" and self.refused):
            return now + _wait(self.strikes, self._asked_wait), self.strikes + 1
        return (now // _DAY + 1) * _DAY if cause == "usd_per_day" else math.inf, self.strikes
