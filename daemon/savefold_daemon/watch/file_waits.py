"""Waits for files that are still being written."""

import math

from savefold_daemon.fs.writing import Unfinished
from savefold_daemon.watch.health import Health

SILENT_WAIT_SECONDS, LONGEST_WAIT_IN_A_PASS = 20.0, 60.0
"""The daemon waits for as long as it takes, but not in silence."""


class FileWaits:
    """Each goes by the subject of the trouble that a long wait becomes."""

    def __init__(self, health: Health, watching: bool) -> None:
        self._health, self._watching = health, watching
        self._files: dict[str, Unfinished] = {}
        self._since: dict[str, float] = {}

    def file(self, subject: str) -> Unfinished | None:
        return self._files.get(subject)

    def next_look(self, subject: str, place: str, file: Unfinished, now: float) -> float:
        """When to look at the file again. Never, once a single pass gives up."""
        self._files[subject] = file
        waited = now - self._since.setdefault(subject, now)
        giving_up = not self._watching and waited > LONGEST_WAIT_IN_A_PASS
        if giving_up or waited > SILENT_WAIT_SECONDS:
            cure = "It is read once it is whole: close it, or copy it in again."
            self._health.set(subject, f"{place}{file}, so nothing is decided from it. {cure}")
        if giving_up:
            self.end(subject)
            return math.inf
        return now + min(max(waited / 10, 0.05), 1.0)

    def end(self, subject: str) -> None:
        self._files.pop(subject, None)
        self._since.pop(subject, None)
