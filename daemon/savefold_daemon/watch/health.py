"""What is wrong at present. Each trouble is logged when it starts and when it ends, and never in between."""

import logging
import os
import sqlite3
from collections import deque
from contextlib import suppress

from savefold_daemon.ledger.database import Db, set_note
from savefold_daemon.workspace import Workspace

log = logging.getLogger("savefold")

_SAVED_AT_MOST = 20
_LINES_A_MINUTE = 20


class Health:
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
        return {"troubles": troubles, "remarks": self.remarks[:_SAVED_AT_MOST]}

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
