"""Fails each write, fsync, rename and commit in turn. A restart must make up for it exactly.

A seed tries one in three of them, and `SAVEFOLD_TEST_EVERY_WRITE=1` tries all.
"""

import errno
import os
import shutil
import sqlite3
import sys
import threading
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest

from harness import SEED
from harness.office import COSTS, Office, command, measure
from savefold.common.errors import InputError
from savefold_daemon import config
from savefold_daemon.clock import Clock
from savefold_daemon.ledger.database import connect
from savefold_daemon.watch import service
from tests.faults.rig import tree

STRIDE = 1 if os.environ.get("SAVEFOLD_TEST_EVERY_WRITE") else 3
NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)
STAGES = {
    "first run": lambda office: office.project(),
    "edit": lambda office: office.project(costs=COSTS + "9,Seed,1,kg,5,5\n", more=measure("Gravel", "03.1")),
    "approval": lambda office: office.drop(office.proposal(), file="yes.json"),
    "rejection": lambda office: office.drop(office.proposal("Gravel"), "rejected", file="no.json"),
    "rename": lambda office: (office.root / "bundles/road").rename(office.root / "bundles/street"),
}
# Times, inodes, random identities, and how often a project was called on.
INCIDENTAL = {"projects": {"stamp", "calls", "sighting", "newest", "identity"}, "inbox": {"stamp", "saved"}}


class Crash(BaseException):
    pass


class Disk:
    """Fails one operation. After a crash nothing more reaches the disk, whatever cleans up."""

    def __init__(self):
        self.counting = threading.Lock()
        self.arm(None, None)

    def arm(self, position, how):
        self.done, self.position, self.how, self.dead = [], position, how, False

    def operate(self, name):
        with self.counting:
            struck = len(self.done) == self.position
            self.done.append(name)
        self.dead = self.dead or (struck and self.how == "crash")
        if self.dead:
            raise Crash
        if struck and name == "commit":
            raise sqlite3.OperationalError("database or disk is full")
        if struck:
            code = errno.EIO if name == "fsync" else errno.ENOSPC
            raise OSError(code, os.strerror(code))


@pytest.fixture
def disk(monkeypatch):
    disk = Disk()

    def failing(name, real):
        def call(*arguments, **keys):
            if sys._getframe(1).f_globals["__name__"].startswith("savefold"):
                if name == "write" and len(disk.done) == disk.position:
                    real(arguments[0], arguments[1][:10])
                disk.operate(name)
            return real(*arguments, **keys)

        return call

    class Connection(sqlite3.Connection):
        def execute(self, query, *values):
            if not self.in_transaction and query.split()[0] in ("INSERT", "UPDATE", "DELETE"):
                disk.operate("commit")
            return super().execute(query, *values)

        def __exit__(self, kind, *rest):
            try:
                if kind is None:
                    disk.operate("commit")
            except BaseException:
                self.rollback()
                raise
            return super().__exit__(kind, *rest)

    for name in ("write", "fsync", "rename", "mkdir", "unlink"):
        monkeypatch.setattr(os, name, failing(name, getattr(os, name)))

    def connect(name, real=sqlite3.connect, **keys):
        return real(name, factory=sqlite3.Connection if name == ":memory:" else Connection, **keys)

    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(Clock, "time", lambda self: NOON.timestamp())
    return disk


def one_pass(office):
    return service.one_pass(*config.load(office.root))


def state(office):
    found = {name: data for name, data in tree(office.root).items() if not name.startswith(".savefold/")}
    with closing(connect(config.load(office.root)[0].ledger)) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
            columns = {row[1] for row in db.execute(f"PRAGMA table_info({table})")}
            listed = ", ".join(f'"{column}"' for column in sorted(columns - INCIDENTAL.get(table, set())))
            where = "WHERE key NOT IN ('shares', 'shared', 'health', 'arrival')" if table == "notes" else ""
            rows = db.execute(f"SELECT {listed} FROM {table} {where}")
            found[f"table {table}"] = sorted(map(tuple, rows), key=repr)
    return found


@pytest.mark.parametrize("stage", STAGES)
def test_after_any_failed_write_a_restart_leaves_what_an_undisturbed_run_leaves(scratch, disk, stage):
    start = Office(scratch / "start")
    for name, change in STAGES.items():
        change(start)
        if name == stage:
            break
        one_pass(start)

    def copy():
        shutil.rmtree(scratch / "trial", ignore_errors=True)
        return Office(shutil.copytree(start.root, scratch / "trial"))

    calm = copy()
    disk.arm(None, None)
    assert one_pass(calm) == {}
    operations, expected = list(disk.done), state(calm)
    assert {"write", "fsync", "rename", "commit"} <= set(operations)
    assert command("audit", "--root", calm.root)[0] == 0
    for position, operation in list(enumerate(operations))[SEED % STRIDE :: STRIDE]:
        # Without a power cut, a crash at an fsync leaves what a crash at the next operation leaves.
        for how in ("error",) if operation == "fsync" else ("error", "crash"):
            office = copy()
            disk.arm(position, how)
            with suppress(Crash, OSError, InputError):
                one_pass(office)
            disk.arm(None, None)
            where = f"{how} at operation {position}, {operation}"
            assert one_pass(office) == {}, where
            found = state(office)
            assert {name for name in found | expected if found.get(name) != expected.get(name)} == set(), (
                where
            )
