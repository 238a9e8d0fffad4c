"""Compares the folders with the ledger, works out what is due, and has that done.

Events only make it look sooner. `watch` and `run` are both this class.
"""

import math
import os
import zlib
from collections.abc import Callable, Collection, Iterator

from savefold_daemon.config import Settings
from savefold_daemon.fs import bundles
from savefold_daemon.fs.files import pinned
from savefold_daemon.fs.folders import walk
from savefold_daemon.ledger import projects, reference_data
from savefold_daemon.ledger.database import Db
from savefold_daemon.model.scheduler import ModelScheduler
from savefold_daemon.notify.notifier import Notifier
from savefold_daemon.watch.dispatcher import Dispatcher
from savefold_daemon.watch.health import FolderMonitor, Health
from savefold_daemon.watch.inbox_poller import InboxPoller
from savefold_daemon.work import tracing
from savefold_daemon.work.due import Situation, what_is_due
from savefold_daemon.work.identify import listing
from savefold_daemon.work.jobs import JobResult, describe
from savefold_daemon.workspace import Workspace

SLICE_SECONDS = 0.004
"""A scan gives way this often, so that a large portfolio delays no edit and no verdict."""
REHASH_SECONDS = 3600
"""Each file's content is hashed this often, in case its times lie."""
RETRY_SECONDS = 1.0


def _model_scheduler(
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
        self._db, self._workspace, self._clock, self._watching = db, workspace, workspace.clock, watching
        self._wake, self._report, self._only, self._takes_verdicts = wake, report, only, inbox
        self.settings, self.health = settings, Health(db, workspace, watching)
        self.folders = FolderMonitor(db, workspace, self.health, watching, self.rescan)
        self.dispatcher = Dispatcher(
            db, workspace, settings, self.health, self.folders, watching, only, self._finished
        )
        self.inbox = InboxPoller(db, workspace, self.health)
        self._model = _model_scheduler(db, workspace, settings, wake, watching)
        self.notifier = Notifier(
            db, workspace.state, workspace.clock, settings, self.health.set, self._unread
        )
        self._scan: Iterator[None] | None = None
        self._scans, self._scan_at, self._retrying = 0, 0.0, False

    def reload(self, settings: Settings) -> None:
        """Raises `InputError`, and changes nothing, if the new settings cannot be used."""
        model = _model_scheduler(self._db, self._workspace, settings, self._wake, self._watching)
        self._model.close()
        self.settings = self.dispatcher.settings = settings
        self._model = model
        self.notifier.reload(settings)
        for name in self.dispatcher.running():  # Their jobs have the old settings, and a scan passes them by.
            self.dispatcher.agenda.add(name)
        self.rescan()

    def rescan(self) -> None:
        """During a scan it asks for one more, since that scan may have passed the change already."""
        self._scan_at = 0.0

    def changed(self, top: str, path: str) -> None:
        """Hears of a file event below one of the workspace's folders."""
        if top == "bundles":
            self.dispatcher.changed(path)
        elif top == "inbox":
            self.inbox.changed(path)
        elif top == "shared":
            self.dispatcher.shared_at = self._clock.monotonic() + self.settings.settle_seconds
        else:
            self.rescan()

    def step(self) -> float:
        """Does what can be done without waiting. Returns the seconds until there may be more."""
        if self._watching:
            working = any(worker.job for worker in self.dispatcher.workers)
            self.notifier.step(self.health.troubles, working)
        try:
            next_at = self._step(self._clock.monotonic())
        except Exception as error:
            self.health.set("the daemon", f"A pass could not finish, and is tried again: {describe(error)}")
            if not self._watching:
                raise
            self._scan, self._scan_at, self._retrying = None, self._clock.monotonic() + RETRY_SECONDS, True
            return RETRY_SECONDS
        if not self._retrying and next_at > 0:  # A whole scan has gone well, and so has taking in its finds.
            self.health.set("the daemon", None)
        return 0.0 if self._scan else max(0.0, min(next_at, self._scan_at) - self._clock.monotonic())

    def _step(self, now: float) -> float:
        dispatcher, folders, inbox_at = self.dispatcher, self.folders, math.inf
        dispatcher.collect(now)
        folders.check_if_due(now)
        self.scan(now)
        dispatcher.identify_if_due(now)
        consulted, model_at = self._model.step(now)
        for name in consulted:
            dispatcher.agenda.add(name)
        if folders.has_inbox:
            with pinned(folders.pins):
                for name in self.inbox.take(self.settings, now):
                    dispatcher.agenda.add(name, urgent=True)
                self.inbox.answer(dispatcher)
            inbox_at = self.inbox.due_at
        more_to_come = self._model.busy or inbox_at <= now
        return min(model_at, inbox_at, dispatcher.dispatch(now, more_to_come))

    @property
    def idle(self) -> bool:
        inbox_busy = self.folders.has_inbox and self.inbox.due_at < math.inf
        return not (self._scan or not self._scan_at or inbox_busy or self.dispatcher.busy or self._model.busy)

    def close(self) -> None:
        self._model.close()
        for worker in self.dispatcher.workers:
            worker.stop()
        self.notifier.close()
        self.health.save(stopping=True)

    def _unread(self, key: str) -> bool:
        """Whether a project's files may have changed since its last run."""
        state = projects.state(self._db, key)
        try:
            files = walk(f"{self._workspace.bundles}/{state.folder}", skip=bundles.VERDICTS)
            return any(status.st_ctime_ns > state.newest for _, status in files)
        except OSError:
            return True

    def _finished(self, result: JobResult) -> None:
        self.inbox.receipts_may_be_due()
        if not result.error:
            self._model.looked_at(result.project, ran=bool(result.run))
        self._report(result, len(self.dispatcher.agenda) + len(self.dispatcher.running()))

    def scan(self, now: float) -> None:
        """Carries a scan on for one slice. The first runs to its end, since nothing can start before it."""
        if self._scan is None and now >= self._scan_at:
            self.folders.check()
            self._scan, self._scan_at = self._scan_everything(), math.inf
        began = self._clock.monotonic()
        for _ in self._scan or ():
            if self._scans and self._clock.monotonic() - began > SLICE_SECONDS:
                return
        if self._scan:
            self._scan, self._scans = None, self._scans + self.folders.workable
            self._retrying = False
            if self._watching:
                self._scan_at = min(self._scan_at, self._clock.monotonic() + self.settings.scan_seconds)
            self.health.passed(self.settings.scan_seconds)

    def _scan_everything(self) -> Iterator[None]:
        if not self.folders.workable:
            return
        dispatcher, adopted = self.dispatcher, reference_data.adopted(self._db)
        known = adopted.stamp if dispatcher.shared_tried is None else dispatcher.shared_tried
        if not known or known != reference_data.stamp(self._workspace.root) or self._turn_of("shared/"):
            dispatcher.shared_at = 0.0
        yield from self._scan_projects(adopted.digest)
        if self._takes_verdicts and self.folders.has_inbox:
            yield from self.inbox.scan(self.settings, self._turn_of)

    def _turn_of(self, name: str) -> bool:
        """Whether this scan is the one to read something that looks unchanged."""
        turns = math.ceil(REHASH_SECONDS / self.settings.scan_seconds)
        return self._scans > 0 and zlib.crc32(os.fsencode(name)) % turns == self._scans % turns

    def _scan_projects(self, shared_digest: str) -> Iterator[None]:
        db, workspace, dispatcher = self._db, self._workspace, self.dispatcher
        folders, self.health.remarks = listing(db, workspace, dispatcher.identifier.comparisons)
        states = projects.states(db)
        placed = {state.folder for state in states.values() if state.present and state.sighting}
        if folders != placed or dispatcher.identifier.comparisons.open:
            dispatcher.identifier.doubt()
            dispatcher.identify_if_due(self._clock.monotonic())
            states = projects.states(db)
        awaiting, running = projects.awaiting(db), dispatcher.running()
        # Other projects' verdicts start no run by themselves, but one that is asked for learns from them.
        if not self._scans and self._only:
            asked = (key for key, state in states.items() if state.present and dispatcher.wanted(state))
            projects.make_due(db, [key for key in asked if projects.judged_since_run(db, key)])
            states = projects.states(db)
        # What failed may have failed for a reason that a restart cures, such as a missing solver.
        if not self._scans and (failed := [name for name in states if states[name].status == "failed"]):
            projects.make_due(db, failed, projects.IF_CHANGED)
            states = projects.states(db)
        method, today = self.settings.method_digest, self._clock.today().isoformat()
        for name, state in states.items():
            yield
            if (
                name in dispatcher.agenda
                or name in running
                or not dispatcher.wanted(state)
                or not (state.present or state.run)
            ):
                continue
            stamp = (
                bundles.project_stamp(f"{workspace.bundles}/{state.folder}")
                if state.present
                else bundles.GONE
            )
            changed = not stamp or stamp != state.stamp
            missing = not os.path.exists(f"{workspace.outbox}/{state.folder}/packet.json")
            due = what_is_due(
                state, Situation(method, shared_digest, today, changed, name in awaiting, missing)
            )
            if changed and self._scans:
                dispatcher.edited(name)
            elif any(due) or (not state.gone and self._turn_of(name)):
                dispatcher.agenda.add(name, urgent=due.settle)
            else:
                self._model.looked_at(name, ran=False)
