"""Compares the folders with the ledger, works out what is due, and has that done.

Events only make it look sooner. `watch` and `run` are both this class.
"""

import math
import os
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from datetime import date

from savefold_daemon import tracing
from savefold_daemon.config import Settings
from savefold_daemon.fs.files import pinned
from savefold_daemon.ledger import projects, reference_data
from savefold_daemon.ledger.database import Db
from savefold_daemon.model.scheduler import ModelScheduler
from savefold_daemon.watch import scanner
from savefold_daemon.watch.dispatcher import Dispatcher
from savefold_daemon.watch.folder_monitor import FolderMonitor
from savefold_daemon.watch.health import Health
from savefold_daemon.watch.inbox_poller import InboxPoller
from savefold_daemon.work.jobs import JobResult, describe
from savefold_daemon.workspace import Workspace

SLICE_SECONDS = 0.004
"""A scan gives way this often, so that a large portfolio delays no edit and no verdict."""
REHASH_SECONDS = 3600
"""Each file's content is hashed this often, in case its times lie."""
RETRY_SECONDS = 1.0


def _prepared(
    db: Db, workspace: Workspace, settings: Settings, wake: Callable[[], None], watching: bool
) -> ModelScheduler:
    """Raises `InputError` for settings that cannot be used, before any run fails on them."""
    if settings.otlp_endpoint:
        tracing.provider(settings.otlp_endpoint)
    return ModelScheduler(db, workspace, settings, wake, watching)


class Reconciler:
    def __init__(
        self,
        db: Db,
        workspace: Workspace,
        settings: Settings,
        *,
        watching: bool,
        wake: Callable[[], None] = lambda: None,
        report: Callable[[JobResult, int], None] = lambda result, left: None,
        only: Collection[str] = (),
        inbox: bool = True,
    ) -> None:
        """`report` hears of each project that is done, and of how many are left."""
        self._db, self._workspace, self._watching = db, workspace, watching
        self._wake, self._report, self._only, self._inbox = wake, report, only, inbox
        self.settings, self.health = settings, Health(db, watching)
        self._presence = FolderMonitor(db, workspace, self.health, watching, self.rescan)
        self.dispatcher = Dispatcher(
            db,
            workspace,
            settings,
            self.health,
            self._presence,
            watching=watching,
            only=only,
            finished=self._finished,
        )
        self.postbox = InboxPoller(db, workspace, self.health)
        self._paid = _prepared(db, workspace, settings, wake, watching)
        self._scan: Iterator[None] | None = None
        self._scans, self._scan_at, self._retrying = 0, 0.0, False

    def reload(self, settings: Settings) -> None:
        """Raises `InputError`, and changes nothing, if the new settings cannot be used."""
        paid = _prepared(self._db, self._workspace, settings, self._wake, self._watching)
        self._paid.close()
        self.settings = self.dispatcher.settings = settings
        self._paid = paid
        for name in self.dispatcher.running():  # Their jobs have the old settings, and a scan passes them by.
            self.dispatcher.agenda.add(name)
        self.rescan()

    def rescan(self) -> None:
        """During a scan it asks for one more, since that scan may have passed the change already."""
        self._scan_at = 0.0

    def project_changed(self, name: str) -> None:
        self.dispatcher.edited(name)

    def shared_changed(self) -> None:
        self.dispatcher.shared_at = time.monotonic() + self.settings.settle_seconds

    def step(self) -> float:
        """Does what can be done without waiting. Returns the seconds until there may be more."""
        try:
            next_at = self._step(time.monotonic())
        except Exception as error:
            self.health.set("the daemon", f"A pass could not finish, and is tried again: {describe(error)}")
            if not self._watching:
                raise
            self._scan, self._scan_at, self._retrying = None, time.monotonic() + RETRY_SECONDS, True
            return RETRY_SECONDS
        if not self._retrying and next_at > 0:  # A whole scan has gone well, and so has taking in its finds.
            self.health.set("the daemon", None)
        return 0.0 if self._scan else max(0.0, min(next_at, self._scan_at) - time.monotonic())

    def _step(self, now: float) -> float:
        dispatcher, presence, post_at = self.dispatcher, self._presence, math.inf
        dispatcher.collect(now)
        presence.glance(now)
        self.scan(now)
        consulted, paid_at = self._paid.step(now)
        for name in consulted:
            dispatcher.agenda.add(name)
        if presence.has_inbox:
            with pinned(presence.pins):
                for name in self.postbox.take(self.settings, now):
                    dispatcher.agenda.add(name, urgent=True)
                self.postbox.answer(dispatcher)
            post_at = self.postbox.due_at
        more_to_come = self._paid.busy or post_at <= now
        return min(paid_at, post_at, dispatcher.dispatch(now, more_to_come))

    @property
    def idle(self) -> bool:
        post = self._presence.has_inbox and self.postbox.due_at < math.inf
        return not (self._scan or not self._scan_at or post or self.dispatcher.busy or self._paid.busy)

    def close(self) -> None:
        self._paid.close()
        for worker in self.dispatcher.workers:
            worker.stop()
        self.health.save(stopping=True)

    def _finished(self, result: JobResult) -> None:
        self.postbox.receipts_may_be_due()
        if not result.error:
            self._paid.looked_at(result.project, ran=bool(result.run))
        self._report(result, len(self.dispatcher.agenda) + len(self.dispatcher.running()))

    def scan(self, now: float) -> None:
        """Carries a scan on for one slice. The first runs to its end, since nothing can start before it."""
        if self._scan is None and now >= self._scan_at:
            self._presence.look()
            self._scan, self._scan_at = self._look_at_everything(), math.inf
        began = time.monotonic()
        for _ in self._scan or ():
            if self._scans and time.monotonic() - began > SLICE_SECONDS:
                return
        if self._scan:
            self._scan, self._scans = None, self._scans + self._presence.workable
            self._retrying = False
            if self._watching:
                self._scan_at = min(self._scan_at, time.monotonic() + self.settings.scan_seconds)
            self.health.passed(self.settings.scan_seconds)

    def _look_at_everything(self) -> Iterator[None]:
        if not self._presence.workable:
            return
        dispatcher, adopted = self.dispatcher, reference_data.adopted(self._db)
        known = adopted.stamp if dispatcher.shared_tried is None else dispatcher.shared_tried
        if not known or known != reference_data.stamp(self._workspace.root) or self._turn_of("shared/"):
            dispatcher.shared_at = 0.0
        yield from self._look_at_projects(adopted.digest)
        if self._inbox and self._presence.has_inbox:
            yield from self.postbox.scan(self.settings, self._turn_of)

    def _turn_of(self, name: str) -> bool:
        """Whether this scan is the one to read something that looks unchanged."""
        turns = math.ceil(REHASH_SECONDS / self.settings.scan_seconds)
        return self._scans > 0 and zlib.crc32(os.fsencode(name)) % turns == self._scans % turns

    def _look_at_projects(self, shared_digest: str) -> Iterator[None]:
        db, workspace, dispatcher = self._db, self._workspace, self.dispatcher
        present, self.health.remarks = scanner.list_projects(workspace.bundles)
        marks, awaiting, running = projects.marks(db), projects.awaiting(db), dispatcher.running()
        # What failed may have failed for a reason that a restart cures, such as a missing solver.
        failed = set() if self._scans else {name for name, mark in marks.items() if mark.status == "failed"}
        projects.make_due(db, failed, projects.IF_CHANGED)
        method, today = self.settings.method_digest, date.today().isoformat()
        for name in sorted(present | marks.keys()):
            yield
            if name in dispatcher.agenda or name in running or (self._only and name not in self._only):
                continue
            mark = marks.get(name) or projects.ProjectState(name)
            stamp = scanner.project_stamp(f"{workspace.bundles}/{name}") if name in present else scanner.GONE
            changed = not stamp or stamp != mark.stamp
            if changed and self._scans:
                dispatcher.edited(name)
            elif (
                changed
                or name in awaiting
                or name in failed
                or mark.unpublished
                or mark.outdated(method, shared_digest, today)
                or not (mark.gone or os.path.exists(f"{workspace.outbox}/{name}/packet.json"))
                or (not mark.gone and self._turn_of(name))
            ):
                dispatcher.agenda.add(name, urgent=name in awaiting)
            else:
                self._paid.looked_at(name, ran=False)
