"""Hands what is due to the workers, and acts on what comes back."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from savefold_daemon.config import Settings
from savefold_daemon.fs.bundles import names_project, project_stamp
from savefold_daemon.ledger import projects, reference_data
from savefold_daemon.ledger.database import Db
from savefold_daemon.watch.agenda import LONGEST_UNSTEADY, URGENT_PLACES, Agenda
from savefold_daemon.watch.file_waits import FileWaits
from savefold_daemon.watch.health import FolderMonitor, Health
from savefold_daemon.watch.identifier import Identifier
from savefold_daemon.watch.overview_timer import OverviewTimer
from savefold_daemon.watch.workers import IDLE_SECONDS, Worker, time_allowed
from savefold_daemon.work.jobs import (
    ComparisonJob,
    Job,
    JobResult,
    OverviewJob,
    ProjectJob,
    SharedJob,
)
from savefold_daemon.work.look_ahead import note_secrets
from savefold_daemon.work.stray_copies import may_lie_in_copy
from savefold_daemon.workspace import Workspace

CRASHES_BEFORE_FAILING = 2
COLD_START_SECONDS = 1.0
"""About what a new worker needs before its first run."""


class _Crashes(NamedTuple):
    """They count against the files that were there, so that a corrected bundle is tried afresh."""

    stamp: str
    times: int
    cause: str


class Dispatcher:
    def __init__(
        self,
        db: Db,
        workspace: Workspace,
        settings: Settings,
        health: Health,
        folders: FolderMonitor,
        watching: bool,
        only: Collection[str],
        finished: Callable[[JobResult], None],
    ) -> None:
        self._db, self._workspace, self._health, self._folders = db, workspace, health, folders
        self._watching, self._only, self._finished = watching, only, finished
        self.settings, self.agenda = settings, Agenda()
        self.workers: Sequence[Worker] = [Worker(db, workspace.clock)]
        self.shared_at = 0.0 if watching else math.inf
        self.shared_tried: str | None = None
        """The stamp of shared files that were found wrong. They are not read again until they change."""
        self._shared_stamp = self._shared_before = ""
        self._overview = OverviewTimer(db, workspace, health, watching)
        self._crashes: dict[str, _Crashes] = {}
        self._unsteady_since: dict[str, float] = {}
        self.identifier = Identifier(db, workspace, health, folders, watching)
        self._in_doubt: set[str] = set()
        self._waits = FileWaits(health, watching)
        self._unused_copies = True
        self._history_changed = False
        self._unread_secrets = True
        """Projects or prices have arrived that no job has seen."""

    def __contains__(self, project: object) -> bool:
        """Whether work on a project is queued or under way, and has not failed."""
        waiting = project in self.agenda and f"project {project}" not in self._health.troubles
        return waiting or project in self._in_doubt or project in self.running()

    def running(self) -> set[str]:
        return {worker.job.project for worker in self.workers if isinstance(worker.job, ProjectJob)}

    @property
    def busy(self) -> bool:
        working = any(worker.job for worker in self.workers)
        queued = bool(self.agenda) or (self._history_changed and self._folders.has_shared)
        waiting = self.identifier.due_at < math.inf or (queued and self._shared_usable())
        return working or (self._folders.workable and (waiting or bool(self._waits.file("shared/"))))

    def wanted(self, project: projects.ProjectState) -> bool:
        return not self._only or project.folder in self._only

    def edited(self, key: str) -> None:
        self.agenda.edited(key, self._workspace.clock.monotonic(), self.settings.settle_seconds)

    def changed(self, path: str) -> None:
        """Hears of an event in bundles/."""
        if key := projects.holder(self._db, path):
            self.edited(key)
        if may_lie_in_copy(path) if key else names_project(path.partition("/")[0]):
            self.identifier.doubt(self.settings.settle_seconds)

    def identify_if_due(self, now: float) -> None:
        if now < self.identifier.due_at:
            return
        if (found := self.identifier.identify(now, self.settings.settle_seconds, self.running())) is None:
            return
        for key in [*sorted(self._in_doubt), *(p.key for p in found if p.run or self.wanted(p))]:
            self.agenda.add(key, urgent=self._watching and len(found) <= URGENT_PLACES)
        self._in_doubt.clear()
        self._unread_secrets |= any(not project.run for project in found)

    def _look_ahead(self) -> None:
        """At the projects that are due, and at those that this pass leaves out."""
        states = projects.states(self._db) if self.agenda or self._only else {}
        folder = self._workspace.bundles
        changed = (
            state
            for key, state in states.items()
            if state.present and (key in self.agenda or not self.wanted(state))
            if not state.stamp or state.stamp != project_stamp(folder / state.folder)
        )
        for key in note_secrets(self._db, self._workspace, changed):
            if key in states and self.wanted(states[key]):
                self.agenda.add(key)
        self._unread_secrets = False

    def dispatch(self, now: float, more_to_come: bool) -> float:
        """Returns when it must be called again, if no worker finishes before then."""
        settled_at = self.agenda.queue_settled(now)
        for position, worker in enumerate(self.workers):
            if worker.job is None and self._folders.workable:
                if job := self._next_job(now, worker, more_to_come):
                    worker.start(job)
                elif position and now - worker.since > IDLE_SECONDS:
                    worker.stop()
        deadlines = (worker.since + time_allowed(worker.job) for worker in self.workers if worker.job)
        timers = (
            self.shared_at,
            self._overview.not_before,
            self.workers[0].since + COLD_START_SECONDS,
            *deadlines,
        )
        identify_at = self.identifier.due_at if self._folders.workable else math.inf
        return min([settled_at, identify_at, *(at for at in timers if at > now)])

    def collect(self, now: float) -> None:
        for worker in self.workers:
            job, started = worker.job, worker.since
            if (result := worker.result()) is None:
                continue
            worker.warm = worker.warm or not (result.crashed or isinstance(job, OverviewJob | ComparisonJob))
            if result.error or result.unsteady:
                # A job that lost a share has not failed. The scan after its return finds the work again.
                self._folders.check()
                if not self._folders.workable:
                    continue
            if isinstance(job, ProjectJob):
                self._project_done(job.project, result, now)
            elif isinstance(job, ComparisonJob):
                self.identifier.compared(job.question, result, now)
            elif isinstance(job, OverviewJob):
                self._overview.done(result.error, started, self.settings.scan_seconds)
            else:
                self._shared_done(result, now)
        if self._unused_copies and not any(worker.job for worker in self.workers):
            self._unused_copies = False
            reference_data.drop_unused(self._db)

    def _under_way(self, kind: type[Job]) -> bool:
        return any(isinstance(worker.job, kind) for worker in self.workers)

    def _shared_usable(self) -> bool:
        """The daemon goes on with the last shared data that was readable. One pass stops instead."""
        return bool(reference_data.adopted(self._db).digest) and (
            self._watching or ("shared/" not in self._health.troubles and not self._waits.file("shared/"))
        )

    def _next_job(self, now: float, worker: Worker, more_to_come: bool) -> Job | None:
        common, (first, *others) = (self._workspace, self.settings, self._folders.pins), self.workers
        reserved = self._watching and worker is first and bool(others)
        if self._under_way(SharedJob):
            # Before a long pass the others load the data too, rather than wait for the first to finish.
            cold = self.agenda.crowded and not worker.warm and not self._waits.file("shared/")
            return SharedJob(*common, warm_up=True) if cold else None
        # Awards that arrive together join the history together, as each change has every project looked at.
        awarded = self._history_changed and not self.agenda and not self.running()
        if (now >= self.shared_at or awarded) and self._folders.has_shared:
            self._history_changed = False
            self.shared_at, self._shared_stamp = math.inf, reference_data.stamp(self._workspace.root)
            self._shared_before = reference_data.adopted(self._db).digest
            unfinished = self._waits.file("shared/")
            return SharedJob(*common, warm_up=self._watching or self.agenda.crowded, unfinished=unfinished)
        comparisons = self.identifier.comparisons
        if comparisons.open and not self._under_way(ComparisonJob):
            return ComparisonJob(*common, next(iter(comparisons.open)))
        # A folder that waits for a comparison may turn out to hold a confidential project.
        if not self._shared_usable() or (self._unread_secrets and comparisons.pending):
            return None
        if self._unread_secrets:
            self._look_ahead()
        # On the daemon's timer while there is a backlog, so that a long pass shows its progress.
        quiet = not (self.agenda or self.running() or more_to_come or self.identifier.due_at < math.inf)
        due = now >= self._overview.not_before and not reserved and (quiet or self._watching)
        if due and not self._under_way(OverviewJob) and self._overview.outdated(now):
            self._overview.begin(now)
            return OverviewJob(*common)
        # The reserved worker stays free for what is urgent. It takes a short backlog only to save starting
        # another, and a little work waits for it for the same reason.
        backlog = not reserved or not (self.agenda.crowded or any(other.warm for other in others))
        wanted = (
            worker is first or worker.warm or self.agenda.crowded or now - first.since >= COLD_START_SECONDS
        )
        if (name := self.agenda.take(self.running(), wanted, wanted and backlog)) is None:
            return None
        crashes = self._crashes_of(name)
        waited = now - self._unsteady_since.get(name, now)
        quiet_seconds = self.settings.settle_seconds / 2 if self._watching else 0
        return ProjectJob(
            *common,
            name,
            reference_data.adopted(self._db).digest,
            fail_because=crashes.cause if crashes and crashes.times >= CRASHES_BEFORE_FAILING else "",
            quiet_seconds=None if waited > LONGEST_UNSTEADY else quiet_seconds,
            unfinished=self._waits.file(f"project {name}"),
        )

    def _shared_done(self, result: JobResult, now: float) -> None:
        if result.unfinished:
            self.shared_at = self._waits.next_look("shared/", "", result.unfinished, now)
            return
        self._waits.end("shared/")
        self._health.set("shared/", result.error if self._folders.has_shared else None)
        self.shared_tried = (self._shared_stamp if result.lasting else "") if result.error else None
        if reference_data.adopted(self._db).digest != self._shared_before:
            self._unused_copies = self._unread_secrets = True
            if self._watching:  # The prices may have come with their project, and a share raises no event.
                self.identifier.doubt()
                self.identify_if_due(now)
            for name, state in projects.states(self._db).items():
                if state.present and self.wanted(state):
                    self.agenda.add(name)

    def _crashes_of(self, name: str) -> _Crashes | None:
        crashes = self._crashes.get(name)
        return crashes if crashes and crashes.stamp in ("", self._stamp(name)) else None

    def _stamp(self, name: str) -> str:
        return project_stamp(self._workspace.bundles / projects.state(self._db, name).folder)

    def _project_done(self, name: str, result: JobResult, now: float) -> None:
        self._history_changed |= result.history_changed
        if result.in_doubt:
            self._in_doubt.add(name)
            self.identifier.doubt()
            if not result.run:
                return
        if result.unfinished:
            self._unsteady_since.pop(name, None)
            due = self._waits.next_look(
                f"project {name}", f"bundles/{result.folder}/", result.unfinished, now
            )
            if due < math.inf:
                self.agenda.put_off(name, due)
            return
        if result.unsteady:
            self._unsteady_since.setdefault(name, now)
            self.edited(name)
            return
        self._unsteady_since.pop(name, None)
        self._waits.end(f"project {name}")
        if result.crashed:
            times = before.times + 1 if (before := self._crashes_of(name)) else 1
            self._crashes[name] = _Crashes(self._stamp(name), times, result.error)
            if times <= CRASHES_BEFORE_FAILING:
                self.agenda.add(name)
                return
        trouble = (
            result.error and f"{projects.state(self._db, name).folder} could not be finished: {result.error}"
        )
        self._health.set(f"project {name}", trouble)
        if not result.error:
            self._crashes.pop(name, None)
            self.agenda.succeeded(name)
        elif self._watching:
            self.agenda.failed(name, now)
        for other in result.affected_projects:
            if not self._only or self.wanted(projects.state(self._db, other)):
                self.agenda.add(other)
        self._finished(result)
