"""Schedules the model's work, apart from everything that must not wait for it."""

import heapq
import itertools
import logging
import math
import sqlite3
import threading
from collections import defaultdict, deque
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

from savefold.common.errors import InputError
from savefold_daemon.config import Settings
from savefold_daemon.ledger import consultations, projects
from savefold_daemon.ledger.database import Db, connect
from savefold_daemon.model.access import Access
from savefold_daemon.model.client import Claude
from savefold_daemon.model.due import Visit, due
from savefold_daemon.model.retry import AFTER_A_LEDGER_ERROR, LONGEST_WAIT
from savefold_daemon.work.jobs import own_fault
from savefold_daemon.workspace import Workspace

log = logging.getLogger("savefold")

THREADS = 4

_ONE_AT_A_TIME: dict[tuple[Path, str], threading.Lock] = defaultdict(threading.Lock)
"""After a reload, a project's new attempt waits for the answer that the old one is still paying for."""


class ModelScheduler:
    """The reconciler calls every method from its own thread, so none may block."""

    def __init__(
        self, db: Db, workspace: Workspace, settings: Settings, wake: Callable[[], None], watching: bool
    ) -> None:
        """`wake` may be called from any thread. Raises `InputError` if the model cannot be used as set."""
        self._db, self._workspace, self._wake, self._watching = db, workspace, wake, watching
        access = Access.of(settings)
        self._claude = Claude(access, workspace.clock) if access else None
        self._now = workspace.clock.time
        self._quiet = access.model.quiet_seconds if access and watching else 0
        self._seen: dict[str, str] = {}
        """Each project's bundle, as far as it is known."""
        self._due: dict[str, float] = {}
        self._quiet_until: dict[str, float] = {}
        self._timers: list[tuple[float, str]] = []
        self._active: dict[str, bool] = {}
        """The projects that the threads have, and whether each was looked at again since."""
        self._queue: SimpleQueue[str | None] = SimpleQueue()
        self._done: deque[tuple[str, Visit]] = deque()
        self._threads, self._ended = 0, itertools.count(1)
        self._last_error = ""
        if access is None:
            consultations.lift_stops(db)

    def looked_at(self, project: str, ran: bool) -> None:
        """The project is up to date with its files and verdicts. Each scan says so again."""
        if self._claude is None:
            return
        if project in self._active:
            self._active[project] = True
        if project in self._seen and not ran:
            return
        bundle = projects.state(self._db, project).bundle if ran else ""
        if self._seen.get(project) != bundle:
            self._seen[project], self._quiet_until[project] = bundle, self._now() + self._quiet
        self._set_timer(project, 0)

    def step(self, now: float) -> tuple[list[str], float]:
        """Returns the projects that have a new consultation, and when to be called again at the latest."""
        published = []
        while self._done:
            project, visit = self._done.popleft()
            self._finished(project, visit)
            published += [project] if visit.published else []
        today = self._now()
        while self._timers and self._timers[0][0] <= today:
            at, project = heapq.heappop(self._timers)
            if self._due.get(project) == at and project not in self._active:
                del self._due[project]
                self._start(project)
        # The wall clock can jump, so no wait is trusted for long.
        return published, now + min(self._timers[0][0] - today, LONGEST_WAIT) if self._timers else math.inf

    @property
    def busy(self) -> bool:
        """Whether one pass must still wait for it."""
        return bool(self._active) or (bool(self._due) and not self._watching)

    def close(self) -> None:
        """Returns at once, also with a request under way."""
        if self._claude:
            self._claude.closed.set()
        for _ in range(self._threads):
            self._queue.put(None)

    def _set_timer(self, project: str, at: float) -> None:
        self._due[project] = max(at, self._quiet_until.get(project, 0))
        heapq.heappush(self._timers, (self._due[project], project))

    def _start(self, project: str) -> None:
        self._active[project] = False
        self._queue.put(project)
        if self._claude and self._threads < min(THREADS, len(self._active)):
            self._threads += 1
            threading.Thread(target=self._serve, args=(self._claude,), daemon=True).start()

    def _finished(self, project: str, visit: Visit) -> None:
        looked_at_since = self._active.pop(project)
        if project in self._due or (visit.bundle is None and looked_at_since):
            self._set_timer(project, 0)
        elif visit.bundle is None:
            del self._seen[project]
        else:
            self._seen[project] = visit.bundle
            if self._watching and visit.again_at < math.inf:
                self._set_timer(project, visit.again_at)

    def _serve(self, claude: Claude) -> None:
        db: Db | None = None
        while (project := self._queue.get()) is not None and not claude.closed.is_set():
            try:
                db = db or connect(self._workspace.ledger)
                with _ONE_AT_A_TIME[self._workspace.ledger, project]:
                    visit = self._visit(db, claude, project)
            except Exception as error:
                self._complain(error)
                visit = Visit("", again_at=self._now() + AFTER_A_LEDGER_ERROR)
            self._done.append((project, visit))
            if visit.published or self._queue.empty():
                self._wake()
        if db:
            db.close()
        if next(self._ended) == self._threads:
            claude.close()

    def _visit(self, db: Db, claude: Claude, project: str) -> Visit:
        found = due(db, claude.access, project, self._now())
        if isinstance(found, Visit):
            return found
        from savefold_daemon.model.attempt import Attempt

        return Attempt(db, self._workspace, claude, found).make()

    def _complain(self, error: Exception) -> None:
        known = isinstance(error, OSError | sqlite3.Error | InputError)
        if (message := str(error) if known else own_fault(error)) != self._last_error:
            self._last_error = message
            log.error("The model's work could not be finished, and is tried again: %s", message)
