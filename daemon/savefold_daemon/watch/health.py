"""What is wrong at present, and which of the workspace's folders can be worked with."""

import errno
import logging
import math
import os
import sqlite3
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from savefold_daemon.fs import mounts
from savefold_daemon.fs.bundles import HEARTBEAT_FILE
from savefold_daemon.fs.files import Pins, directory, pinned
from savefold_daemon.fs.mounts import BUNDLES, INBOX, OUTBOX, SHARED
from savefold_daemon.ledger import folders
from savefold_daemon.ledger.database import Db, set_note
from savefold_daemon.publish.heartbeat import BEAT_SECONDS, Pulse, heartbeat
from savefold_daemon.workspace import Workspace

log = logging.getLogger("savefold")

CHECK_SECONDS = 0.5
REMAKE_SECONDS = 15.0
"""The daemon waits this long for an inbox or outbox that was removed, and then makes a new one."""
_LOCKED_OUT = "was replaced, and the new one is read-only to savefold. Restart savefold."
_SAVED_AT_MOST = 20
_LINES_A_MINUTE = 20


class Health:
    """Each trouble is logged when it starts and when it ends, and never in between."""

    def __init__(self, db: Db, workspace: Workspace, watching: bool) -> None:
        self._db, self._clock, self._watching = db, workspace.clock, watching
        self.settings_digest = workspace.settings_digest
        self._scan_seconds = 0.0
        self.troubles: dict[str, str] = {}
        self.remarks: list[str] = []
        self._last_pass: str | None = None
        self._logged_at: deque[float] = deque(maxlen=_LINES_A_MINUTE)

    def set(self, subject: str, trouble: str | None) -> None:
        trouble = trouble.encode(errors="backslashreplace").decode() if trouble else None
        if self.troubles.get(subject) == trouble:
            return
        if trouble:
            self.troubles[subject] = trouble
        else:
            del self.troubles[subject]
        # A full disk fails every project, and a bad link comes and goes. The next pass saves the rest.
        moment = self._clock.monotonic()
        if len(self._logged_at) < _LINES_A_MINUTE or moment - self._logged_at[0] > 60:
            self._logged_at.append(moment)
            log.log(logging.ERROR if trouble else logging.INFO, "%s", trouble or f"{subject}: working again")
            self.save()

    @property
    def summary(self) -> str:
        return " ".join(next(iter(self.troubles.values()), "Watching").split())

    @property
    def shown(self) -> dict[str, object]:
        """What `status` and the overview tell, as it comes back from the ledger."""
        gravest = sorted(self.troubles.items(), key=lambda item: item[0].startswith("project "))
        troubles = [list(item) for item in gravest[:_SAVED_AT_MOST]]
        return {"troubles": troubles, "remarks": self.remarks[:_SAVED_AT_MOST], "watching": self._watching}

    def passed(self, scan_seconds: float) -> None:
        self._last_pass, self._scan_seconds = self._clock.timestamp(), scan_seconds
        self.save()

    def save(self, stopping: bool = False) -> None:
        state = {
            "pid": os.getpid() if self._watching and not stopping else None,
            "settings": self.settings_digest,
            "last_pass": self._last_pass,
            "scan_seconds": self._scan_seconds,
            **self.shown,
        }
        with suppress(sqlite3.Error):  # A full disk may be the very trouble, and the log has it.
            set_note(self._db, "health", state)


class FolderMonitor:
    def __init__(
        self, db: Db, workspace: Workspace, health: Health, watching: bool, changed: Callable[[], None]
    ) -> None:
        self._db, self._workspace, self._health, self._changed = db, workspace, health, changed
        self._patience = REMAKE_SECONDS if watching else 0.0
        self._absent: set[str] = {BUNDLES}
        self._removed_at: dict[str, float] = {}
        self._checked_at = -math.inf
        self._last_beat: tuple[Pulse, float] = ("stopped", -math.inf)
        self._first_pins: dict[Path, int] = {}
        self.locked_out = False
        """A sandbox that was set up around the old folders keeps it from making or writing a new one."""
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

    def beat(self, stopping: bool = False) -> None:
        """Tells the overview that the daemon lives. An outbox that takes no file is a trouble elsewhere."""
        pulse: Pulse = "stopped" if stopping else "troubled" if self._health.troubles else "running"
        clock, (last, at) = self._workspace.clock, self._last_beat
        if self.workable and (pulse != last or clock.monotonic() - at >= BEAT_SECONDS):
            self._last_beat = pulse, clock.monotonic()
            with suppress(OSError), pinned(self.pins), directory(self._workspace.outbox) as folder:
                folder.write(HEARTBEAT_FILE, heartbeat(pulse, clock.time()))

    def check_if_due(self, now: float) -> None:
        if now - self._checked_at >= CHECK_SECONDS:
            self.check()

    def check(self) -> None:
        db, workspace, now = self._db, self._workspace, self._workspace.clock.monotonic()
        found = folders.survey(db, workspace)
        removed = set() if BUNDLES in found.troubles else found.removed
        self._removed_at = {name: self._removed_at.get(name, now) for name in removed}
        overdue = {name for name in removed if now - self._removed_at[name] >= self._patience}
        if due := overdue | (removed - found.troubles.keys()):
            self._make_anew(due, found.seen)
            found = folders.survey(db, workspace)
        folders.believe(db, workspace, found.seen)
        pins = {workspace.root / n: seen.inode for n, seen in found.seen.items() if n not in SHARED}
        for path, inode in pins.items():
            if self._first_pins.setdefault(path, inode) != inode and mounts.is_read_only(path):
                self.locked_out = True
                found.troubles[f"{path.name}/"] = f"{path.name}/ {_LOCKED_OUT}"
        if (pins, set(found.troubles)) != (self.pins, self._absent):
            self.pins, self._absent = pins, set(found.troubles)
            self._changed()
        for name in mounts.ALL:
            self._health.set(name, found.troubles.get(name))
        self._checked_at = now

    def _make_anew(self, names: set[str], seen: dict[str, mounts.FolderIdentity]) -> None:
        """Forgets the old folders first, so that after a crash the new ones are still believed."""
        folders.believe(self._db, self._workspace, {n: each for n, each in seen.items() if n not in names})
        for name in sorted(names):
            try:
                with directory(self._workspace.root, name.rstrip("/")):
                    pass
            except OSError as error:
                self.locked_out |= error.errno == errno.EROFS
                raise
