"""The life cycle of the daemon, and of one pass."""

import fcntl
import logging
import os
import select
import signal
import socket
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from savefold.common.errors import InputError
from savefold_daemon.clock import Clock
from savefold_daemon.config import Settings, load
from savefold_daemon.fs import mounts
from savefold_daemon.ledger.database import Db, connect, empty
from savefold_daemon.notify.notifier import Notifier
from savefold_daemon.publish.traces import missing_ledger
from savefold_daemon.watch.reconciler import Reconciler
from savefold_daemon.watch.workers import ProcessWorker
from savefold_daemon.work.jobs import JobResult, describe
from savefold_daemon.workspace import Workspace

log = logging.getLogger("savefold")

WORTH_PROCESSES = 12
"""One pass over fewer projects than this is quicker without worker processes."""
CHECK_WATCHES_SECONDS = 2.0
RETURN_SECONDS = 1.0


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Keeps a second daemon or pass out."""
    if not workspace.bundles.is_dir() and not workspace.ledger.exists():
        raise InputError("there is no bundles/ folder here", "Run `savefold init`.", file=str(workspace.root))
    workspace.state.mkdir(0o750, parents=True, exist_ok=True)
    with open(workspace.state / "lock", "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            cure = "It picks up changes by itself, and `savefold status` shows how it is doing."
            raise InputError("another savefold is already running on this workspace", cure) from None
        yield


@contextmanager
def _sole_owner(workspace: Workspace) -> Iterator[Db]:
    with locked(workspace):
        # No empty ledger is left where the real one may yet be put back.
        if not workspace.ledger.exists() and (missing := missing_ledger(None, workspace)):
            raise missing
        with closing(connect(workspace.ledger, create=True)) as db:
            if missing := missing_ledger(db, workspace):
                raise missing
            try:
                yield db
            except sqlite3.Error as error:
                cure = "Check the free space and try again. Nothing is lost."
                raise InputError(
                    f"it cannot be written ({error})", cure, file=str(workspace.ledger)
                ) from None


class Alarm:
    """Lets threads and signal handlers end the main loop's wait."""

    def __init__(self) -> None:
        self._reading_end, self._writing_end = os.pipe()
        os.set_blocking(self._writing_end, False)

    def ring(self) -> None:
        with suppress(OSError):
            os.write(self._writing_end, b".")

    def wait(self, reconciler: Reconciler | None, seconds: float) -> None:
        busy = [worker for worker in reconciler.dispatcher.workers if worker.job] if reconciler else []
        pipes = [worker.results.fileno() for worker in busy if worker.results]
        # A worker without a process does its job in the next step, so there is nothing to wait for.
        if (
            len(pipes) == len(busy)
            and self._reading_end in select.select([self._reading_end, *pipes], [], [], seconds)[0]
        ):
            os.read(self._reading_end, 65536)

    def close(self) -> None:
        writing_end, self._writing_end = self._writing_end, -1
        os.close(writing_end)
        os.close(self._reading_end)


def _cores(settings: Settings) -> int:
    return settings.workers or min(os.cpu_count() or 1, 4)


def one_pass(
    workspace: Workspace,
    settings: Settings,
    only: Collection[str] = (),
    report: Callable[[JobResult, int], None] = lambda result, left: None,
    inbox: bool = True,
) -> dict[str, str]:
    """Returns the troubles that it met, by subject. `report` hears of each project, and how many are left."""
    with _sole_owner(workspace) as db, closing(Alarm()) as alarm:
        reconciler = Reconciler(
            db, workspace, settings, watching=False, wake=alarm.ring, report=report, only=only, inbox=inbox
        )
        dispatcher, cores = reconciler.dispatcher, _cores(settings)
        with closing(reconciler):
            while True:
                reconciler.scan(workspace.clock.monotonic())
                crowded = len(dispatcher.agenda) >= WORTH_PROCESSES and cores > 1
                if crowded and len(dispatcher.workers) == 1 and not dispatcher.workers[0].job:
                    dispatcher.workers = [ProcessWorker(db, workspace, False) for _ in range(cores)]
                try:
                    seconds = reconciler.step()
                except Exception:
                    reconciler.notifier.finish(reconciler.health.troubles, whole=False)
                    raise
                if reconciler.idle:
                    reconciler.notifier.finish(reconciler.health.troubles, whole=inbox and not only)
                    return reconciler.health.troubles
                alarm.wait(reconciler, min(seconds, 1.0))


class _Signals(set[int]):
    def __init__(self, alarm: Alarm) -> None:
        def hear(number: int, frame: object) -> None:
            self.add(number)
            alarm.ring()

        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, hear)

    @property
    def stopping(self) -> bool:
        return signal.SIGTERM in self or signal.SIGINT in self


def watch(root: Path, report: Callable[[JobResult, int], None]) -> None:
    """Runs until SIGTERM or SIGINT. SIGHUP reads the settings again.

    The settings, and often the ledger, go when the root goes. So the daemon starts afresh when it is back.
    """
    with closing(Alarm()) as alarm:
        signals, last = _Signals(alarm), None
        while found := _await_workspace(root.absolute(), alarm, signals, last):
            last = _serve(*found, report, alarm, signals)
            if not signals.stopping:
                log.warning("The workspace or its ledger has gone, or has been replaced.")
        _notify("STOPPING=1")
    log.info("Stopped")


def _await_workspace(
    root: Path, alarm: Alarm, signals: _Signals, last: Settings | None
) -> tuple[Workspace, Settings] | None:
    """A bare root has no settings, and the defaults must not stand in for them.

    `last` are the settings that were in use when the workspace went. They say whom to tell.
    """
    if not last and (not _bare(root) or not (root.exists() or Workspace.at(root).ledger.exists())):
        return load(root)
    logged, seen = "", False
    notifier = last and Notifier(empty(), None, Clock(), last, lambda subject, trouble: None)
    while not signals.stopping:
        trouble = f"{root} is unavailable. savefold waits for it, or for `savefold init` if it is new."
        # It must be seen twice, since a workspace that is being copied back may lack its ledger at first.
        was_seen, seen = seen, os.path.isdir(root / "bundles")
        try:
            if was_seen and seen:
                return load(root)
        except (InputError, OSError) as error:
            trouble = describe(error)
        if trouble != logged and (was_seen or not seen):
            log.error("%s", logged := trouble)
        if notifier:
            notifier.step(["the workspace"], working=False)
        _notify("READY=1", "WATCHDOG=1", f"STATUS={' '.join(trouble.split())}")
        alarm.wait(None, _heartbeat_seconds(RETURN_SECONDS))
    return None


def _bare(root: Path) -> bool:
    try:
        return mounts.is_empty(root)
    except OSError as error:
        return not isinstance(error, NotADirectoryError | PermissionError)


def _identity(workspace: Workspace) -> tuple[int, int] | None:
    try:
        return workspace.root.stat().st_ino, workspace.ledger.stat().st_ino
    except OSError:
        return None


def _serve(
    workspace: Workspace,
    settings: Settings,
    report: Callable[[JobResult, int], None],
    alarm: Alarm,
    signals: _Signals,
) -> Settings:
    """Until it is told to stop, or the root or the ledger is no longer the one that it opened.

    Returns the settings that were last in use.
    """
    from savefold_daemon.watch.watcher import Watcher

    with _sole_owner(workspace) as db:
        identity = _identity(workspace)
        reconciler = Reconciler(db, workspace, settings, watching=True, wake=alarm.ring, report=report)
        # The first worker is kept for verdicts and single edits. The others yield the processor to it.
        reconciler.dispatcher.workers = [
            ProcessWorker(db, workspace, n > 0) for n in range(_cores(settings) + 1)
        ]
        with closing(reconciler), closing(Watcher(workspace, alarm.ring)) as watcher, ExitStack() as ending:
            ending.callback(reconciler.folders.beat, stopping=True)
            log.info("Watching %s", workspace.root)
            check_at, pause = 0.0, _heartbeat_seconds(CHECK_WATCHES_SECONDS)
            while not signals.stopping and identity == _identity(workspace) and identity:
                if signal.SIGHUP in signals and workspace.bundles.is_dir():
                    signals.discard(signal.SIGHUP)
                    _reload(workspace, reconciler)
                if reconciler.folders.locked_out and "NOTIFY_SOCKET" in os.environ:
                    log.warning("Stopping, so that systemd sets up the folders and the sandbox again.")
                    raise SystemExit(os.EX_TEMPFAIL)
                if workspace.clock.monotonic() >= check_at:
                    with suppress(OSError):
                        if watcher.refresh():
                            reconciler.rescan()
                    # This loop itself tells systemd, so that a reconciler that hangs falls silent.
                    _notify("READY=1", "WATCHDOG=1", f"STATUS={reconciler.health.summary}")
                    check_at = workspace.clock.monotonic() + pause
                for top, path in set(watcher.changes()):
                    reconciler.changed(top, path)
                seconds = reconciler.step()
                reconciler.folders.beat()
                alarm.wait(reconciler, min(seconds, max(check_at - workspace.clock.monotonic(), 0)))
        return reconciler.settings


def _reload(workspace: Workspace, reconciler: Reconciler) -> None:
    _notify("RELOADING=1", f"MONOTONIC_USEC={int(workspace.clock.monotonic() * 1e6)}")
    try:
        loaded, settings = load(workspace.root)
        old = reconciler.settings
        if (settings.state_dir, settings.workers) != (old.state_dir, old.workers):
            raise InputError("`state_dir` and `workers` change only with a restart")
        reconciler.reload(settings)
        reconciler.health.settings_digest = loaded.settings_digest
    except (InputError, OSError, sqlite3.Error) as error:
        reconciler.health.set("the settings", f"The old settings stay in use. {error}")
    else:
        reconciler.health.set("the settings", None)
        log.info("Settings reloaded")
    if "CREDENTIALS_DIRECTORY" in os.environ:
        log.info("systemd hands over a changed key only at a restart: `systemctl restart savefold`.")
    _notify("READY=1")


def _notify(*assignments: str) -> None:
    """Tells systemd how the daemon is doing. Outside systemd it does nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            target = "\0" + address[1:] if address[0] == "@" else address
            channel.sendto("\n".join(assignments).encode(), target)


def _heartbeat_seconds(at_most: float) -> float:
    """A third of the watchdog's patience."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    return min(int(microseconds) / 3e6, at_most) if microseconds.isdigit() and int(microseconds) else at_most
