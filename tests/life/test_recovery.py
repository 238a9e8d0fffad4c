"""A lost or restored ledger, promoted files that come back, and what the ledger lets go of."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from harness.office import COSTS, Office, command, measure, until


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path / "workspace")
    office.project()
    office.run()
    assert command("backup", tmp_path / "copy", "--root", office.root)[0] == 0
    return office


def restore(office):
    return command("restore", office.root.parent / "copy", "--root", office.root)


def empty(folder):
    shutil.rmtree(folder)
    folder.mkdir(0o755)


def judge_a_new_measure(office, decision="approved"):
    office.write("bundles/road/gravel.md", measure("Less gravel", "03.1"))
    office.run()
    proposal = office.proposal("Less gravel")
    office.judge(proposal, decision)
    return proposal["id"]


def carry_it_out(office):
    office.write("bundles/road/costs.csv", COSTS.replace("3100,m3,180,558000", "2790,m3,180,502200"))
    office.run()


def test_verdicts_since_the_backup_are_recovered_from_the_inbox(office):
    id = judge_a_new_measure(office)
    office.judge(id, "realised", saving=50_000)
    assert restore(office)[0] == 0
    assert office.proposal("Less gravel")["realised_saving"] == 50_000
    assert (office.promoted(), office.status()["health"]["remarks"]) == ([id], [])


@pytest.mark.parametrize("lost", [(), (".savefold",), ("inbox",), (".savefold", "inbox")])
def test_an_approval_that_cannot_be_recovered_is_named(office, lost):
    id = judge_a_new_measure(office)
    carry_it_out(office)
    for folder in lost:
        empty(office.root / folder)
    code, printed = restore(office)
    assert (code, id in printed, "Less gravel" in printed) == (1, True, True)
    assert id in next(office.root.glob(".savefold/not-recovered-*")).read_text()


@pytest.mark.parametrize("lost", ["ledger", "inbox", "ledger and file"])
def test_a_rejection_that_cannot_be_recovered_is_named(office, lost):
    id = judge_a_new_measure(office, "rejected")
    carry_it_out(office)
    empty(office.root / ("inbox" if lost == "inbox" else ".savefold"))
    if "file" in lost:
        (office.root / "inbox/verdict-1.json").unlink()
    code, printed = restore(office)
    assert (code, id in printed or "verdict-1.json" in printed) == (1, True)


def test_a_file_in_verdicts_never_promotes_by_itself(office):
    id = judge_a_new_measure(office)
    empty(office.root / "inbox")
    empty(office.root / ".savefold")
    code, printed = restore(office)
    assert (code, id in printed, office.proposal("Less gravel")["state"]) == (1, True, "open")
    assert office.judge(id, expert="another") == "promoted"
    assert office.status()["health"]["remarks"] == []


@pytest.mark.parametrize("decision", ["approved", "rejected"])
def test_a_missing_ledger_stops_everything_until_the_admin_chooses(office, decision):
    office.judge(office.proposal(), decision)
    receipt, packet = office.receipt("verdict-1.json"), office.packet()
    shutil.rmtree(office.root / ".savefold")
    for verb, expected in (("run", 2), ("watch", 2), ("status", 1), ("run", 2)):
        if verb == "watch":
            with office.daemon() as daemon:
                code, printed = daemon.wait(60), (office.root / "daemon.log").read_text()
        else:
            code, printed = command(verb, "--root", office.root)
        assert (code, "restore FILE" in printed, "restore --afresh" in printed) == (expected, True, True)
    assert (office.receipt("verdict-1.json"), office.packet()) == (receipt, packet)
    assert command("restore", "--afresh", "--root", office.root)[0] == 0
    assert command("run", "--root", office.root)[0] == 0
    assert command("restore", "--afresh", "--root", office.root)[0] == 2


def test_an_approval_is_named_when_the_objection_that_held_it_is_lost(office):
    old = office.proposal()
    office.write("bundles/road/costs.csv", COSTS.replace("4300,m3,215,924500", "4310,m3,215,926650"))
    office.run()
    new = office.proposal()
    office.judge(old, "rejected", expert="another")
    assert office.judge(new, file="yes.json") == "held"
    shutil.rmtree(office.root / ".savefold")
    code, printed = command("check", "--root", office.root)
    assert (code, "missing" in printed) == (2, True)
    assert (
        "inbox/yes.json was held, and is now promoted"
        in command("restore", "--afresh", "--root", office.root)[1]
    )


def test_a_ledger_that_vanishes_stops_the_daemon(office):
    with office.daemon() as daemon:
        file = office.drop(office.proposal())
        until(lambda: office.word(file) == "promoted")
        shutil.move(office.root / ".savefold", office.root.parent / "gone")
        assert daemon.wait(60) == 2
    assert "restore --afresh" in (office.root / "daemon.log").read_text()
    assert office.word(file) == "promoted"


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_older_promoted_files_that_come_back_are_mended_but_an_edit_is_kept(office, line_end):
    proposal, folder = office.proposal(), office.root / "bundles/road/verdicts"
    office.judge(proposal)
    older = {path: path.read_bytes() for path in folder.glob("*.md")}
    office.judge(proposal, "rejected")
    newer = {path: path.read_bytes() for path in older}
    for path, text in older.items():
        path.write_bytes(text.replace(b"\n", line_end))
    office.run()
    assert {path: path.read_bytes() for path in older} == newer != older

    path = folder / f"{proposal['id']}.md"
    path.write_bytes(edited := older[path] + b"My remark.\n")
    office.run()
    assert (path.read_bytes(), len(office.status()["health"]["remarks"])) == (edited, 1)


def test_copies_of_a_price_file_that_no_run_used_are_dropped(office):
    def blobs_after_edit(price):
        rows = f"date,project,description,unit,quantity,price\n2024-01-01,Job,Paint,m2,10,{price}\n"
        office.write("shared/prices/p.csv", rows)
        office.run()
        with closing(sqlite3.connect(office.root / ".savefold/ledger.sqlite")) as db:
            return db.execute("SELECT count(*) FROM blobs").fetchone()[0]

    office.write("bundles/road/diary.md", "This run uses the first copy.")
    blobs_after_edit(10)
    assert len({blobs_after_edit(price) for price in range(11, 15)}) == 1
    assert command("audit", "--root", office.root)[0] == 0
    assert command("audit", office.runs()[-1], "--root", office.root)[0] == 0
