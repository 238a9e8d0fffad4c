"""The daemon's only view of time."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime
from threading import Event


@dataclass(frozen=True)
class Clock:
    """The machine's clock, `ahead` seconds on. It is a plain value, so it travels to workers with a job."""

    ahead: float = 0.0

    @classmethod
    def on(cls, day: date) -> "Clock":
        """A clock that runs on from noon of that day."""
        return cls(datetime(day.year, day.month, day.day, 12).timestamp() - time.time())

    def time(self) -> float:
        """Seconds since the epoch."""
        return time.time() + self.ahead

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.time(), UTC)

    def timestamp(self) -> str:
        """The present moment, as the ledger and the packets write it."""
        return self.now().isoformat(timespec="seconds")

    def today(self) -> date:
        """In the machine's time zone."""
        return date.fromtimestamp(self.time())

    def monotonic(self) -> float:
        return time.monotonic()

    def pause(self, seconds: float, unless: Event) -> None:
        unless.wait(seconds)


def file_age(changed_at: float) -> float:
    """The kernel dates files by the machine's own clock, whichever clock the daemon was given."""
    return time.time() - changed_at
