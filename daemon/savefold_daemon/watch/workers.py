"""Processes that do jobs, so that both cores work and no bundle can stall or crash the daemon."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from savefold.common.collector import collect_seldom
from savefold.common.errors import InputError
from savefold_daemon.clock import Clock
from savefold_daemon.ledger.database import Db, connect
from savefold_daemon.work.jobs import ComparisonJob, Job, JobResult, ProjectJob
from savefold_daemon.work.perform import perform
from savefold_daemon.workspace import Workspace

IDLE_SECONDS = 60
KILL_SECONDS = 2
BACKGROUND_NICENESS = 5
OWN_WORK_SECONDS = 900


class _Overdue(BaseException):
    """Not an `Exception`, so that no handler inside the job takes it for its own."""


def _overdue(job: Job) -> JobResult:
    return JobResult(error=f"It took longer than `run_seconds` ({job.settings.run_seconds:g}).", crashed=True)


def time_allowed(job: Job) -> float:
    """`run_seconds` limits a bundle's run, and must not stop the daemon from recording that it failed."""
    limit = job.settings.run_seconds
    reads_costs = isinstance(job, ComparisonJob) or (isinstance(job, ProjectJob) and not job.fail_because)
    return limit if reads_costs else max(limit, OWN_WORK_SECONDS)


@contextmanager
def _time_limit(job: Job) -> Iterator[None]:
    def interrupt(number: int, frame: object) -> None:
        raise _Overdue

    if threading.current_thread() is not threading.main_thread() or signal.getitimer(signal.ITIMER_REAL)[0]:
        yield  # The one timer is not ours to set.
        return
    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, min(time_allowed(job), 1e8))
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


class Worker:
    """Does one job at a time, in the calling process."""

    def __init__(self, db: Db, clock: Clock) -> None:
        self._db, self._clock = db, clock
        self.job: Job | None = None
        self.since = self._clock.monotonic()
        self.warm = False
        """It has loaded what a run needs."""
        self.results: Connection | None = None
        """What to wait on for a result."""

    def start(self, job: Job) -> None:
        self.job, self.since = job, self._clock.monotonic()

    def result(self) -> JobResult | None:
        """The job's result once it is done."""
        job, self.job = self.job, None
        if job is None:
            return None
        try:
            with _time_limit(job):
                return perform(self._db, job)
        except _Overdue:
            self._db.rollback()
            return _overdue(job)

    def stop(self) -> None:
        self.job = None


class ProcessWorker(Worker):
    """Starts its process with its first job, and again after a crash."""

    def __init__(self, db: Db, workspace: Workspace, background: bool) -> None:
        super().__init__(db, workspace.clock)
        self._arguments = (workspace.ledger, BACKGROUND_NICENESS if background else 0)
        self._running: tuple[multiprocessing.process.BaseProcess, Connection] | None = None

    def start(self, job: Job) -> None:
        if self._running and not self._running[0].is_alive():
            self.stop()
        if self._running is None:
            spawn = multiprocessing.get_context("spawn")
            (inbound, jobs), (self.results, outbound) = spawn.Pipe(False), spawn.Pipe(False)
            process = spawn.Process(target=_serve, args=(inbound, outbound, *self._arguments), daemon=True)
            process.start()
            inbound.close()
            outbound.close()
            self._running = process, jobs
        super().start(job)
        with suppress(BrokenPipeError):  # `result` reports the crash.
            self._running[1].send(job)

    def result(self) -> JobResult | None:
        if self.job is None or self.results is None:
            return None
        job = self.job
        try:
            if self.results.poll():
                result: JobResult = self.results.recv()
                self.job, self.since = None, self._clock.monotonic()
                return result
        except (EOFError, OSError):
            self.stop()
            return JobResult(error="The worker died, perhaps for lack of memory.", crashed=True)
        if self._clock.monotonic() - self.since < time_allowed(job):
            return None
        self.stop()
        return _overdue(job)

    def stop(self) -> None:
        """Killing is safe: a job changes the ledger in transactions, and files by renaming."""
        if self._running and self.results:
            process, jobs = self._running
            process.kill()
            process.join(KILL_SECONDS)  # One that is stuck on a dead share may not end, even now.
            jobs.close()
            self.results.close()
        self.job = self._running = self.results = None
        self.warm = False


def _serve(jobs: Connection, results: Connection, ledger: Path, niceness: int) -> None:
    # The daemon decides when its workers stop, also when a signal goes to the whole group.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    os.nice(niceness)
    collect_seldom()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    db: Db | None = None
    with suppress(EOFError, BrokenPipeError):
        while True:
            job = jobs.recv()
            try:
                db = db or connect(ledger)
            except InputError as error:
                results.send(JobResult(error=str(error)))
            else:
                results.send(perform(db, job))


def _die_with_parent() -> None:
    """An orphan would go on writing beside the next daemon."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
