"""Which of the workspace's folders can be worked with at present."""

import math
import time
from collections.abc import Callable

from savefold_daemon.fs import mounts
from savefold_daemon.fs.files import Pins
from savefold_daemon.fs.mounts import BUNDLES, INBOX, OUTBOX, SHARED
from savefold_daemon.ledger.database import Db
from savefold_daemon.watch.health import Health
from savefold_daemon.workspace import Workspace

LOOK_SECONDS = 0.5
REMAKE_SECONDS = 15.0
"""The daemon waits this long for an inbox or outbox that was removed, and then makes a new one."""


class FolderMonitor:
    def __init__(
        self, db: Db, workspace: Workspace, health: Health, watching: bool, changed: Callable[[], None]
    ) -> None:
        self._db, self._workspace, self._health, self._changed = db, workspace, health, changed
        self._patience = REMAKE_SECONDS if watching else 0.0
        self._absent: set[str] = {BUNDLES}
        self._removed_at: dict[str, float] = {}
        self._looked_at = -math.inf
        self.pins: Pins = {}
        """The folders that are believed. A write fails if another has taken the place of one."""

    @property
    def workable(self) -> bool:
        return self._absent.isdisjoint((BUNDLES, OUTBOX))

    @property
    def has_inbox(self) -> bool:
        return self.workable and INBOX not in self._absent

    @property
    def has_shared(self) -> bool:
        return self._absent.isdisjoint(SHARED)

    def glance(self, now: float) -> None:
        if now - self._looked_at >= LOOK_SECONDS:
            self.look()

    def look(self) -> None:
        db, workspace, now = self._db, self._workspace, time.monotonic()
        found = mounts.survey(db, workspace)
        removed = set() if BUNDLES in found.troubles else found.removed
        self._removed_at = {name: self._removed_at.get(name, now) for name in removed}
        overdue = {name for name in removed if now - self._removed_at[name] >= self._patience}
        if due := overdue | (removed - found.troubles.keys()):
            mounts.remake(db, workspace, due)
            found = mounts.survey(db, workspace)
        mounts.remember(db, workspace, found.seen)
        pins = {workspace.root / n: seen.inode for n, seen in found.seen.items() if n not in SHARED}
        if (pins, set(found.troubles)) != (self.pins, self._absent):
            self.pins, self._absent = pins, set(found.troubles)
            self._changed()
        for name in mounts.ALL:
            self._health.set(name, found.troubles.get(name))
        self._looked_at = now
