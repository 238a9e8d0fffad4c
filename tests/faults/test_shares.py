"""A share that vanishes is not a share that was emptied."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from harness.office import HEADER, command, measure, until
from savefold import pipeline
from savefold_daemon.ledger import reference_data
from tests.faults.rig import ask, chained, health, stepped, tree

WATCH = [sys.executable, "-m", "savefold_daemon", "watch", "--root"]
PRICES = "date,project,description,unit,quantity,price\n" + "".join(
    f"2026-{1 + n % 12:02d}-15,job-{n},Stone,m3,4000,{100 + n % 7}\n" for n in range(60)
)


@contextmanager
def vanished(folder, how):
    away = folder.with_name(f".{folder.name}-away")
    folder.rename(away)
    if how == "empty":
        folder.mkdir()
    yield
    if how == "empty":
        folder.rmdir()  # Fails if anything was written under the bare mount point.
    assert not folder.exists()
    away.rename(folder)


@contextmanager
def daemon_logging_to(log, office):
    with open(log, "w") as file, subprocess.Popen([*WATCH, office.root], stderr=file) as daemon:
        try:
            yield daemon
        finally:
            daemon.terminate()


def priced(office):
    office.write("shared/prices/history.csv", PRICES)
    office.project(costs=HEADER + "05.2,Stone,4300,m3,215,924500\n")
    office.run()
    assert len(office.proposals()) == 2


@pytest.mark.parametrize("how", ["empty", "removed"])
@pytest.mark.parametrize("name", ["bundles", "inbox", "outbox", "shared", "shared/prices"])
def test_a_vanished_folder_is_unavailable_decides_nothing_and_is_picked_up_again(office, name, how):
    priced(office)
    office.judge("no-such-proposal")
    stone, before = office.proposal(), (ask(office, "SELECT * FROM chain"), tree(office.root / "inbox"))

    def nothing_happens(daemon):
        daemon.scan()
        daemon.scan()
        code, troubles = health(office)
        assert code == 1
        assert troubles.startswith(name)
        assert "is unavailable" in troubles
        assert ask(office, "SELECT * FROM chain") == before[0]
        assert ask(office, "SELECT present FROM inbox") == [(1,)]

    with stepped(office) as daemon, vanished(office.root / name, how):
        nothing_happens(daemon)
    outage = vanished(office.root / name, how)
    outage.__enter__()
    with stepped(office) as daemon:
        nothing_happens(daemon)
        outage.__exit__(None, None, None)
        file = office.drop(stone)
        assert daemon.step_until(lambda: office.word(file)) == "promoted"
        assert (health(office), chained(office, "withdrawal")) == ((0, ""), 0)


def test_one_pass_stops_at_a_swapped_outbox_until_a_file_is_put_in_it(office, stone):
    file = office.drop(stone)
    (office.root / "outbox").rename(office.root / "archive")
    (office.root / "outbox").mkdir()
    code, printed = command("run", "--root", office.root)
    assert (code, office.promoted(), os.listdir(office.root / "outbox")) == (1, [], [])
    assert "until any file is put in it" in printed
    office.write("outbox/README.md", "")
    office.run()
    assert (office.word(file), office.proposal()["state"]) == ("promoted", "approved")


def test_the_daemon_makes_a_removed_outbox_again_in_the_end(office, stone, monkeypatch):
    monkeypatch.setattr("savefold_daemon.watch.health.REMAKE_SECONDS", 0.1)
    with stepped(office) as daemon:
        shutil.rmtree(office.root / "outbox")
        assert daemon.step_until(office.proposal) == stone
    assert len(office.runs()) == 1


def test_folders_that_people_empty_themselves_are_believed(office):
    priced(office)
    office.judge(office.proposal())
    for file in (*(office.root / "inbox").iterdir(), office.root / "shared/prices/history.csv"):
        file.unlink()
    office.run()
    assert (office.proposals(), health(office)) == ([], (0, ""))


def test_an_outbox_that_vanishes_during_a_run_gets_nothing_written_in_its_place(office, stone, monkeypatch):
    outage, real = vanished(office.root / "outbox", "empty"), pipeline.run
    with stepped(office) as daemon:
        monkeypatch.setattr(pipeline, "run", lambda *arguments: outage.__enter__() or real(*arguments))
        office.write("bundles/road/gravel.md", measure("Less gravel", "03.1"))
        daemon.scan()
        outage.__exit__(None, None, None)
        daemon.step_until(lambda: len(office.proposals()) == 2)
    assert len(office.runs()) == 2


def test_prices_that_vanish_just_before_they_are_read_withdraw_nothing(office, monkeypatch):
    priced(office)
    outage, real = vanished(office.root / "shared", "empty"), reference_data.read
    monkeypatch.setattr(reference_data, "read", lambda root: outage.__enter__() or real(root))
    with stepped(office) as daemon:
        assert "shared/prices/ is unavailable" in daemon.troubles
    assert (len(office.proposals()), len(office.runs())) == (2, 1)


@pytest.mark.parametrize("ledger", ["inside", "state_dir", "named by the service"])
def test_the_daemon_outlives_its_whole_root(office, scratch, ledger, monkeypatch):
    """The settings go with the root, and the defaults would let anyone approve."""
    if ledger == "named by the service":
        monkeypatch.setenv("SAVEFOLD_STATE_DIR", str(scratch / "state"))
    experts = [{"name": "lead", "account": str(os.geteuid())}]
    state = str(scratch / "state") if ledger == "state_dir" else ".savefold"
    office.settings(experts=experts, workers=1, scan_seconds=0.2, state_dir=state)
    priced(office)
    stone, log = office.proposal(), scratch / "log"

    def waits(times):
        until(lambda: log.read_text().count("savefold waits for it") == times)
        assert health(office)[0] == 1
        assert "bundles/ is unavailable" in health(office)[1]

    outage = vanished(office.root, "empty")
    outage.__enter__()
    with daemon_logging_to(log, office) as daemon:
        waits(1)
        outage.__exit__(None, None, None)
        stranger = office.drop(stone, expert="stranger")
        assert until(lambda: office.word(stranger)) == "refused"

        with vanished(office.root, "removed"):
            daemon.send_signal(signal.SIGHUP)
            waits(2)
        assert chained(office, "run") == 1

        # Deleted, and put back from a copy: every file is another one now, the ledger too.
        shutil.copytree(office.root, scratch / "copy")
        shutil.rmtree(office.root.rename(scratch / "deleted"))
        (scratch / "copy").rename(office.root)
        file = office.drop(stone)
        # A step that was under way during the swap may first say `held`, until the daemon starts afresh.
        until(lambda: office.word(file) == "promoted")
        until(lambda: health(office) == (0, ""))
    assert (daemon.wait(), office.word(stranger), len(office.runs())) == (0, "refused", 2)
    assert (chained(office, "promotion"), chained(office, "withdrawal")) == (1, 0)
    assert "Traceback" not in log.read_text()


def test_watch_in_a_folder_that_never_was_a_workspace_says_so_at_once(scratch):
    (scratch / "letter.txt").touch()
    for root in (scratch, scratch / "misspelt"):
        done = subprocess.run([*WATCH, root], capture_output=True, text=True, timeout=60)
        assert (done.returncode, "savefold init" in done.stderr) == (2, True)
    assert os.listdir(scratch) == ["letter.txt"]
