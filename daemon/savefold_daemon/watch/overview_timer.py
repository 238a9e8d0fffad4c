"""Says when the overview is to be written again."""

import math

from savefold_daemon.fs.bundles import OVERVIEW_FILES
from savefold_daemon.ledger import inbox
from savefold_daemon.ledger.database import Db, changes_seen, note
from savefold_daemon.watch.health import Health
from savefold_daemon.workspace import Workspace

OVERVIEW_SECONDS = 900
"""The overview tells how long things have waited, so an idle daemon still writes it this often."""


class OverviewTimer:
    def __init__(self, db: Db, workspace: Workspace, health: Health, watching: bool) -> None:
        self._db, self._workspace, self._health, self._watching = db, workspace, health, watching
        self.not_before = 0.0
        self._made = workspace.clock.monotonic()
        self._true_of: object = None

    def outdated(self, now: float) -> bool:
        db, missing = self._db, any(not (self._workspace.outbox / name).exists() for name in OVERVIEW_FILES)
        if missing or now - self._made > OVERVIEW_SECONDS or note(db, "overview_due", True):
            return True
        # This is asked at every step, and an inbox can hold thousands of refused files.
        state = self._health.shown, changes_seen(db)
        if state != self._true_of:
            if note(db, "overview_showed") != self._health.shown | {"refused": inbox.refused_files(db)}:
                return True
            self._true_of = state
        return False

    def begin(self, now: float) -> None:
        self._made = now
        self._health.save()

    def done(self, error: str, started: float, retry_seconds: float) -> None:
        self._health.set("the overview", error and f"The overview was not written: {error}")
        now = self._workspace.clock.monotonic()
        pause = retry_seconds if error else max(1.0, 5 * (now - started))
        self.not_before = now + pause if self._watching else math.inf
