"""Compares the folders with the ledger, works out what is due, and has that done.

Events only make it look sooner. `watch` and `run` are both this class.
"""

import math
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date

from savefold_daemon.config import Settings
from savefold_daemon.store import projects, shared
from savefold_daemon.store.files import directory
from savefold_daemon.store.ledger import Db, note
from savefold_daemon.watch import scanner
from savefold_daemon.watch.agenda import Agenda
from savefold_daemon.watch.health import Health
from savefold_daemon.watch.jobs import Job, OverviewJob, ProjectJob, Result, SharedJob
from savefold_daemon.watch.paid import Paid
from savefold_daemon.watch.postbox import Postbox
from savefold_daemon.watch.workers import IDLE_SECONDS, Worker
from savefold_daemon.workspace import Workspace

SLICE_SECONDS = 0.004
"""A scan gives way this often, so that a large portfolio delays no edit and no verdict."""
REHASH_SECONDS = 3600
"""Each bundle's content is hashed this often, in case its files' times lie."""
OVERVIEW_SECONDS = 900
"""The overview tells when the last pass was, so an idle daemon still writes it this often."""


class Reconciler:
    def __init__(
        self,
        db: Db,
        workspace: Workspace,
        settings: Settings,
        *,
        watching: bool,
        wake: Callable[[], None] = lambda: None,
        report: Callable[[Result], None] = lambda result: None,
        only: Collection[str] = (),
        inbox: bool = True,
    ) -> None:
        self._db, self._workspace, self._watching = db, workspace, watching
        self._wake, self._report, self._only, self._inbox = wake, report, only, inbox
        self.settings = settings
        self.workers: Sequence[Worker] = [Worker(db)]
        self.agenda, self.health = Agenda(), Health(db, watching)
        self.postbox = Postbox(db, workspace, self.health)
        self._paid = Paid(db, workspace, settings, wake, watching)
        self._scan: Iterator[None] | None = None
        self._scans = 0
        self._overview_made = time.monotonic()
        self._scan_at = self._overview_at = 0.0
        self._shared_at = 0.0 if watching else math.inf
        self._shared_tried = self._shared_before = ""
        self._crashes: dict[str, list[str]] = {}
        self._available = False

    def reload(self, settings: Settings) -> None:
        """Raises `InputError`, and changes nothing, if the new settings cannot be used."""
        paid = Paid(self._db, self._workspace, settings, self._wake, self._watching)
        self._paid.close()
        self.settings, self._paid = settings, paid
        self.rescan()

    def rescan(self) -> None:
        self._scan_at = 0.0

    def project_changed(self, name: str) -> None:
        if scanner.usable(name):
            self.agenda.edited(name, time.monotonic(), self.settings.settle_seconds)

    def shared_changed(self) -> None:
        self._shared_at = time.monotonic() + self.settings.settle_seconds

    def step(self) -> float:
        """Does what can be done without waiting. Returns the seconds until there may be more."""
        now = time.monotonic()
        try:
            self._collect(now)
            self.scan(now)
            consulted, paid_at = self._paid.step(now)
            for name in consulted:
                self.agenda.add(name, urgent=True)
            if self._available:
                for name in self.postbox.take(self.settings, now):
                    self.agenda.add(name, urgent=True)
                self.postbox.answer(self)
            settled_at = self.agenda.ripen(now)
            self._dispatch(now)
            self.health.set("the daemon", None)
        except (OSError, sqlite3.Error) as error:
            self.health.set("the daemon", f"A pass could not finish ({error}). It is tried again.")
            if not self._watching:
                raise
            self._scan, self._scan_at = None, now + 1
            return 1.0
        timers = [at for at in (self._shared_at, self._overview_at) if at > now]
        waits = [
            self._scan_at,
            settled_at,
            paid_at,
            self.postbox.due_at if self._available else math.inf,
            *timers,
        ]
        return 0.0 if self._scan else max(0.0, min(waits) - now)

    def __contains__(self, project: object) -> bool:
        """Whether work on a project is queued or under way, and has not failed."""
        waiting = project in self.agenda and f"project {project}" not in self.health.troubles
        return waiting or project in self._running()

    @property
    def left(self) -> int:
        return len(self.agenda) + len(self._running())

    @property
    def idle(self) -> bool:
        working = self._scan or any(worker.job for worker in self.workers) or self._paid.busy
        return not working and not (self._available and self.agenda and self._shared_usable())

    def close(self) -> None:
        self._paid.close()
        for worker in self.workers:
            worker.stop()
        self.health.save(stopping=True)

    def scan(self, now: float) -> None:
        """Carries a scan on for one slice. The first runs to its end, since nothing can start before it."""
        if self._scan is None and now >= self._scan_at:
            self._scan = self._look_at_everything()
        for _ in self._scan or ():
            if self._scans and time.monotonic() - now > SLICE_SECONDS:
                return
        if self._scan:
            self._scan, self._scans = None, self._scans + 1
            self._scan_at = now + self.settings.scan_seconds if self._watching else math.inf
            self.health.passed(self.settings.scan_seconds)

    def _look_at_everything(self) -> Iterator[None]:
        db, workspace, settings = self._db, self._workspace, self.settings
        self._scan_at = math.inf
        if (listing := self._list_projects()) is None:
            return
        for folder in (workspace.inbox, workspace.outbox):
            if not folder.exists():
                with directory(workspace.root, folder.name):
                    pass
        self.health.remarks = listing.skipped
        adopted, stamp = shared.adopted(db), shared.stamp(workspace.root)
        if not stamp or stamp not in (adopted.stamp, self._shared_tried):
            self._shared_at = min(self._shared_at, time.monotonic())
        marks, awaiting, running = projects.marks(db), projects.awaiting(db), self._running()
        if not self._scans:
            # What failed may have failed for a reason that a restart cures, such as a missing solver.
            failed = [name for name, mark in marks.items() if mark.status == "failed"]
            projects.make_due(db, failed, projects.IF_CHANGED)
            awaiting.update(failed)
        present, method, today = set(listing.projects), settings.method_digest, date.today().isoformat()
        turns = math.ceil(REHASH_SECONDS / settings.scan_seconds)
        for name in sorted(present | marks.keys()):
            yield
            if name in self.agenda or name in running or (self._only and name not in self._only):
                continue
            mark = marks.get(name) or projects.Mark(name)
            stamp = scanner.project_stamp(f"{workspace.bundles}/{name}") if name in present else "gone"
            if (not stamp or stamp != mark.stamp) and self._scans:
                self.project_changed(name)
            elif (
                not stamp
                or stamp != mark.stamp
                or name in awaiting
                or mark.unpublished
                or mark.outdated(method, adopted.digest, today)
                or not (mark.gone or os.path.exists(f"{workspace.outbox}/{name}/packet.json"))
                or (
                    self._scans and not mark.gone and zlib.crc32(name.encode()) % turns == self._scans % turns
                )
            ):
                self.agenda.add(name, urgent=name in awaiting and mark.status != "failed")
            else:
                self._paid.looked_at(name, ran=False)
        if self._inbox:
            yield from self.postbox.scan(settings)

    def _list_projects(self) -> scanner.Listing | None:
        try:
            listing, trouble = scanner.list_projects(self._db, self._workspace.bundles), None
        except scanner.UnavailableError as error:
            listing, trouble = None, str(error)
        self._available = listing is not None
        self.health.set("bundles/", trouble)
        return listing

    def _running(self) -> set[str]:
        return {worker.job.project for worker in self.workers if isinstance(worker.job, ProjectJob)}

    def _under_way(self, kind: type[Job]) -> bool:
        return any(isinstance(worker.job, kind) for worker in self.workers)

    def _shared_usable(self) -> bool:
        """The daemon goes on with the last shared data that was readable. One pass stops instead."""
        return bool(shared.adopted(self._db).digest) and (
            self._watching or "shared/" not in self.health.troubles
        )

    def _dispatch(self, now: float) -> None:
        for position, worker in enumerate(self.workers):
            if worker.job is None and self._available:
                reserved = self._watching and position == 0 and len(self.workers) > 1
                if job := self._next_job(now, reserved):
                    worker.start(job)
                elif position and now - worker.since > IDLE_SECONDS:
                    worker.stop()

    def _next_job(self, now: float, reserved: bool) -> Job | None:
        workspace, settings = self._workspace, self.settings
        if self._under_way(SharedJob):
            return None
        if now >= self._shared_at:
            self._shared_at, self._shared_tried = math.inf, shared.stamp(workspace.root)
            self._shared_before = shared.adopted(self._db).digest
            return SharedJob(workspace, settings, warm_up=self._watching)
        if not self._shared_usable():
            return None
        # On the daemon's timer while there is a backlog, so that a long pass shows its progress.
        quiet = not self.agenda and not self._running() and not self._paid.busy
        due = now >= self._overview_at and not reserved and (quiet or self._watching)
        if due and not self._under_way(OverviewJob) and self._overview_outdated(now):
            self.health.changed, self._overview_made = False, now
            return OverviewJob(workspace, settings)
        if (name := self.agenda.take(self._running(), reserved)) is None:
            return None
        if not scanner.is_project(workspace.bundles / name) and self._list_projects() is None:
            return None
        crashes = self._crashes.get(name, [])
        adopted = shared.adopted(self._db).digest
        return ProjectJob(workspace, settings, name, adopted, crashes[-1] if len(crashes) > 1 else "")

    def _overview_outdated(self, now: float) -> bool:
        if self.health.changed or now - self._overview_made > OVERVIEW_SECONDS:
            return True
        return (
            bool(note(self._db, "overview_due", True)) or not (self._workspace.outbox / "index.html").exists()
        )

    def _collect(self, now: float) -> None:
        for worker in self.workers:
            job, started = worker.job, worker.since
            if (result := worker.result()) is None:
                continue
            if isinstance(job, ProjectJob):
                self._project_done(job.project, result, now)
            elif isinstance(job, OverviewJob):
                self.health.set(
                    "the overview", result.error and f"The overview was not written: {result.error}"
                )
                pause = (
                    self.settings.scan_seconds if result.error else max(1.0, 5 * (time.monotonic() - started))
                )
                self._overview_at = now + pause if self._watching else math.inf
            else:
                self.health.set("shared/", result.error)
                if result.error and not shared.adopted(self._db).digest:
                    self._shared_tried = ""
                if shared.adopted(self._db).digest != self._shared_before:
                    self._outdate_all()

    def _outdate_all(self) -> None:
        for name, mark in projects.marks(self._db).items():
            if not mark.gone and (not self._only or name in self._only):
                self.agenda.add(name)

    def _project_done(self, name: str, result: Result, now: float) -> None:
        self.postbox.receipts_may_be_due()
        if result.crashed:
            self._crashes.setdefault(name, []).append(result.error)
            if len(self._crashes[name]) <= 2:
                self.agenda.add(name)
                return
        self.health.set(f"project {name}", result.error and f"{name} could not be finished: {result.error}")
        if result.error:
            if self._watching:
                self.agenda.failed(name, now)
            return
        self._crashes.pop(name, None)
        self.agenda.succeeded(name)
        for other in result.stirred:
            if other == name and self._watching:
                self.project_changed(name)
            elif not self._only or other in self._only:
                self.agenda.add(other)
        self._paid.looked_at(name, ran=bool(result.run))
        self._report(result)
