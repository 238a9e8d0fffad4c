"""File events, and their absence, against the real daemon."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

from harness.office import COSTS, until
from savefold_daemon.config import Settings
from savefold_daemon.watch.watcher import Watcher
from savefold_daemon.workspace import Workspace
from tests.faults.rig import ask, chained, stepped, tree

DEAF = "watcher.Watcher.dispatch = lambda self, event: None"
NO_WATCHES = """
def start(self): raise OSError(28, "inotify watch limit reached")
watcher.Observer.start = start
"""


def total(office):
    return office.packet()["baseline"]["total"]


def with_seed(price):
    return COSTS + f"9,Seed,1,kg,{price},{price}\n"


def started(office):
    office.write("inbox/probe.json", "")
    until(lambda: office.word("probe.json"))


@pytest.mark.parametrize("patch", [DEAF, NO_WATCHES], ids=["no event arrives", "no watch is left"])
def test_without_events_the_timer_alone_takes_the_loop_to_the_same_end(office, stone, patch):
    office.settings(scan_seconds=0.2, workers=1)
    script = (
        f"from savefold_daemon.watch import watcher\n{patch}\nimport savefold_daemon.__main__ as m, sys\n"
    )
    script += "sys.exit(m.main())"
    arguments = [sys.executable, "-c", script, "watch", "--root", office.root]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as daemon:
        try:
            started(office)
            office.write("bundles/road/costs.csv", with_seed(5))
            until(lambda: total(office) == 1_482_505)
            files = [office.drop(stone, expert=expert) for expert in ("a", "b", "c")]
            until(lambda: [office.word(file) for file in files] == ["promoted"] * 3)
        finally:
            daemon.terminate()
        assert daemon.stderr.read().count("found by scanning") == (patch == NO_WATCHES)
    assert (daemon.returncode, office.promoted(), office.run()) == (0, [stone["id"]], [])


def test_by_default_an_idle_daemon_sleeps_but_looks_again_within_half_a_minute(office, stone):
    with stepped(office, scan_seconds=Settings().scan_seconds) as daemon:
        assert until(lambda: (wait := daemon.reconciler.step()) > 5 and wait) < 30


def test_each_way_of_saving_gives_one_run(office, stone):
    """No scan comes in time here, so events alone must do."""
    office.settings(scan_seconds=3600, workers=1, settle_seconds=0.4)
    path = office.root / "bundles/road/costs.csv"

    def vim(mode):
        options = f"set backupcopy={mode} writebackup backupskip= directory=."
        commands = ["-c", options, "-c", "$d", "-c", f"$put ='9,Seed,1,kg,{price},{price}'", "-c", "wq"]
        subprocess.run(
            ["vim", "-u", "NONE", "-i", "NONE", "-N", "-es", *commands, path.name], cwd=path.parent
        )

    def jetbrains():
        new = office.write("bundles/road/costs.csv___jb_tmp___", with_seed(price))
        old = path.rename(f"{path}___jb_old___")
        new.rename(path)
        old.unlink()

    saves = [jetbrains, *([lambda: vim("yes"), lambda: vim("no")] if shutil.which("vim") else [])]
    with office.daemon():
        started(office)
        for price, save in enumerate(saves, 1):
            save()
            until(lambda price=price: total(office) == 1_482_500 + price)
        file = office.drop(stone)
        assert until(lambda: office.word(file)) == "promoted"
    assert ask(office, "SELECT status FROM runs") == [("complete",)] * (len(saves) + 2)
    assert chained(office, "withdrawal") == 0


def test_reading_files_does_not_wake_the_daemon(office, stone, monkeypatch):
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)  # The watcher sets its own.
    office.drop(stone)
    heard = set()
    with contextlib.closing(Watcher(Workspace.at(office.root), lambda: None)) as watcher:
        watcher.refresh()
        tree(office.root)
        # A folder's events come in order, so any that reading raised would be heard before these.
        office.write("bundles/road/last.md", "")
        office.write("inbox/last.json", "")
        written = {("bundles", "road/last.md"), ("inbox", "last.json")}
        until(lambda: heard.update(watcher.changes()) or heard >= written)
    assert heard == written


def test_ten_thousand_files_dropped_on_a_paused_daemon_all_get_a_receipt(office, stone):
    """Their events overflow the kernel's queue, which holds 16,384 by default."""
    office.settings(scan_seconds=3600, workers=1)
    inbox = office.root / "inbox"
    with office.daemon() as daemon:
        started(office)
        daemon.send_signal(signal.SIGSTOP)
        try:
            for number in range(9_999):
                (inbox / f"{number}.pdf").write_bytes(b"%PDF")
            last = office.drop(stone)
        finally:
            daemon.send_signal(signal.SIGCONT)
        assert until(lambda: office.word(last)) == "promoted"
        until(lambda: time.sleep(0.2) or len(os.listdir(inbox)) == 20_002)
    assert chained(office, "refusal") == 10_000
