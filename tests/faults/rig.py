"""The reconciler in the test's own process, so that a test decides what happens between its steps."""

import contextlib
import time
from pathlib import Path

from harness.office import reported, until
from savefold_daemon import config
from savefold_daemon.ledger.database import connect
from savefold_daemon.watch import service
from savefold_daemon.watch.reconciler import Reconciler


class Stepped:
    """It hears no events, and scans when it is told to."""

    def __init__(self, office, db, reconciler):
        self.office, self.db, self.reconciler = office, db, reconciler

    def step_until(self, condition, seconds=60):
        def stepped():
            self.reconciler.step()
            return condition()

        return until(stepped, seconds)

    def scan(self):
        """One scan, and all the work that it finds."""
        self.reconciler.rescan()
        self.step_until(lambda: self.reconciler.idle)

    @property
    def troubles(self):
        return " ".join(self.reconciler.health.troubles.values())


@contextlib.contextmanager
def stepped(office, **settings):
    workspace, loaded = config.load(office.root)
    with service.locked(workspace), contextlib.closing(connect(workspace.ledger, create=True)) as db:
        quick = loaded.but(**{"settle_seconds": 0.01, "scan_seconds": 60, **settings})
        with contextlib.closing(Reconciler(db, workspace, quick, watching=True)) as reconciler:
            daemon = Stepped(office, db, reconciler)
            daemon.scan()
            yield daemon


def ask(office, query):
    with contextlib.closing(connect(config.load(office.root)[0].ledger)) as db:
        return [tuple(row) for row in db.execute(query)]


def chained(office, kind):
    return len(ask(office, f"SELECT 1 FROM chain WHERE kind = '{kind}'"))


def health(office):
    """The exit code of `status`, and the troubles that it names."""
    code, report = reported("status", "--root", office.root)
    return code, " ".join(report["health"]["troubles"])


def questions(office, project="road"):
    return " ".join(question["message"] for question in office.packet(project)["baseline"]["questions"])


def tree(folder):
    folder = Path(folder)
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in sorted(folder.rglob("*"))}


def age(path):
    """Waits until a file is too old for its times to be doubted."""
    until(lambda: time.time() - path.stat().st_ctime > 0.05)
