"""`watch` and `run`."""

import logging
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from savefold.common.words import counted, spoken
from savefold_daemon import config
from savefold_daemon.cli.options import (
    HERE,
    Json,
    Root,
    print_json,
    printable,
    project_folder,
    say,
)
from savefold_daemon.clock import Clock
from savefold_daemon.ledger.database import reading
from savefold_daemon.ledger.projects import statuses as project_statuses
from savefold_daemon.watch import service
from savefold_daemon.work.intake import open_to_all
from savefold_daemon.work.jobs import JobResult

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger("savefold")

_LONG_PASS = 20
_LINE_SECONDS = 5
_SYSLOG_PRIORITY = {logging.INFO: 6, logging.WARNING: 4}


class _Progress:
    """A line per run, or for a long pass a bar on a terminal and a line every few seconds elsewhere."""

    def __init__(self) -> None:
        self.runs: dict[str, JobResult] = {}
        self._done, self._logged_at = 0, 0.0
        self._bar: Progress | None = None

    def __call__(self, result: JobResult, left: int) -> None:
        if result.run:
            self.runs[result.folder] = result
        if self._done or left >= _LONG_PASS:
            self._long_pass(left)
        elif result.run:
            waiting = counted(result.open_proposals, "open proposal")
            log.info("%s: run %s, %s, %s", result.folder, result.run, result.status, waiting)

    def _long_pass(self, left: int) -> None:
        self._done += 1
        if sys.stderr.isatty():
            if self._bar is None:
                from rich.console import Console
                from rich.progress import Progress

                self._bar = Progress(console=Console(stderr=True), transient=True)
                self._bar.add_task("Projects")
                self._bar.start()
            self._bar.update(self._bar.task_ids[0], completed=self._done, total=self._done + left)
        elif left and Clock().monotonic() - self._logged_at > _LINE_SECONDS:
            self._logged_at = Clock().monotonic()
            log.info("%s looked at, %s to go", counted(self._done, "project"), f"{left:,}")
        if not left:
            self.close()
            log.info("A long pass is done")

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._done, self._bar = 0, None


class _OneLine(logging.Formatter):
    """Under journald, which adds the time itself, a line starts with its priority."""

    def format(self, record: logging.LogRecord) -> str:
        line = printable(" ".join(record.getMessage().splitlines()))
        if "JOURNAL_STREAM" in os.environ and not sys.stderr.isatty():
            return f"<{_SYSLOG_PRIORITY.get(record.levelno, 3)}>{line}"
        return line


@contextmanager
def _reporting() -> Iterator[_Progress]:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with closing(_Progress()) as progress:
            yield progress
    finally:
        log.removeHandler(handler)


def watch(*, root: Root = HERE) -> int:
    """Run the daemon until it is stopped. SIGHUP reads the settings again."""
    with _reporting() as progress:
        service.watch(root, progress)
    return 0


def run(*projects: str, root: Root = HERE, json: Json = False) -> int:
    """Make one pass over the bundles and the inbox, then exit.

    Args:
        projects: Run only these, with what has been learnt since their last run. Verdicts are taken for all.
    """
    workspace, settings = config.load(root)
    only = {project_folder(workspace, name) for name in projects}
    with _reporting() as progress:
        troubles = service.one_pass(workspace, settings, only, progress)
    with reading(workspace.ledger) as db:
        live = {name: status for name, status in project_statuses(db).items() if not only or name in only}
    statuses = Counter(live.values())
    unfinished = {name: status for name, status in live.items() if status != "complete"}
    if json:
        ran = [{"project": r.folder, "run": r.run, "status": r.status} for r in progress.runs.values()]
        print_json(
            {"ran": ran, "projects": statuses, "unfinished": unfinished, "troubles": [*troubles.values()]}
        )
    else:
        say(f"Ran {len(progress.runs):,} of {counted(len(live), 'project')}. See {workspace.outbox}.")
        for name, status in list(unfinished.items())[:_LONG_PASS]:
            state = f"{spoken(status)}. See outbox/{name}/packet.md" if status else "not run yet"
            say(f"{name}: {state}.")
    if "shared/" in troubles or (workspace.inbox.is_dir() and open_to_all(workspace.inbox, settings)):
        return 2
    return 1 if troubles or unfinished else 0
