"""The reconciler in the test's own process, so that a test decides what happens between its steps."""

import contextlib
import multiprocessing
import os
import pwd
import time
from pathlib import Path

from harness.office import Office, reported, until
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
        quick = loaded.but(**{"settle_seconds": 0.01, **settings})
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


def as_ordinary_user(folder, work):
    """Permissions do not bind root, so under root `work(office)` runs as `nobody` in a child process."""
    if os.geteuid():
        return work(Office(folder / "workspace"))
    # The interpreter may lie where `nobody` cannot read, so a whole loop first loads what is needed.
    warm = Office(folder / "warm")
    warm.project()
    warm.run()
    warm.judge(warm.proposal())
    warm.status()
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    assert succeeds_as(nobody.pw_uid, nobody.pw_gid, lambda: work(Office(folder / "workspace")))
    return None


def succeeds_as(user, group, work):
    def drop_and_work():
        os.setgroups([])
        os.setgid(group)
        os.setuid(user)
        work()

    child = multiprocessing.get_context("fork").Process(target=drop_and_work)
    child.start()
    child.join(120)
    child.kill()
    return child.exitcode == 0
