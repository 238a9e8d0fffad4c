"""Verdicts that arrive slowly, twice, or on a disk that misbehaves."""

import errno
import json
import os
import shutil

import pytest

from savefold_daemon.fs import folders
from savefold_daemon.watch import inbox_poller
from savefold_daemon.work import intake
from tests.faults.rig import chained, health, stepped


def said(proposal, **keys):
    return json.dumps({"proposal": proposal["id"], "decision": "approved", "expert": "lead", **keys}).encode()


def test_a_verdict_that_is_made_empty_and_filled_later_is_accepted_once(office, stone):
    with stepped(office) as daemon:
        office.write("inbox/v.json", "")
        daemon.scan()
        assert "still being written" in office.receipt("v.json")
        office.drop(stone, file="v.json")
        daemon.scan()
        daemon.scan()
    assert (office.word("v.json"), chained(office, "verdict"), chained(office, "promotion")) == (
        "promoted",
        1,
        1,
    )


def test_a_verdict_cut_at_any_byte_stays_in_place_and_counts_once_it_is_whole(office, stone):
    whole = said(stone)
    parts = {f"cut-{n}.json": whole[:n] for n in range(len(whole))}
    parts |= {f"padded-{name}": part.ljust(len(whole), b"\0") for name, part in parts.items()}
    paths = {name: office.write(f"inbox/{name}", part) for name, part in parts.items()}
    office.run()
    assert ({office.word(name) for name in parts}, office.promoted()) == ({"refused"}, [])
    assert {name: path.read_bytes() for name, path in paths.items()} == parts
    for path in paths.values():
        with open(path, "r+b") as file:
            file.write(whole)
    office.run()
    assert ({office.word(name) for name in parts}, chained(office, "promotion")) == ({"promoted"}, 1)


@pytest.mark.parametrize("code", [errno.EBUSY, errno.ESTALE, errno.EIO], ids=errno.errorcode.get)
@pytest.mark.parametrize("file", ["v.json", "costs.csv", "history.csv"])
def test_a_file_that_fails_to_open_once_is_taken_later(office, stone, monkeypatch, file, code):
    real, failures = folders.read_file, [OSError(code, os.strerror(code))]

    def read_file(path, *limits):
        if path.name == file and failures:
            raise failures.pop()
        return real(path, *limits)

    with stepped(office) as daemon:
        monkeypatch.setattr(folders, "read_file", read_file)
        office.write("shared/prices/history.csv", "date,project,description,unit,quantity,price\n")
        office.drop(stone, file="v.json")
        daemon.scan()
        daemon.scan()
        assert (failures, office.word("v.json"), daemon.troubles) == ([], "promoted", "")


def test_a_file_that_could_not_be_read_stops_being_a_trouble_when_it_goes(office, stone, monkeypatch):
    def busy(*arguments):
        raise OSError(errno.EBUSY, "Busy")

    with stepped(office) as daemon:
        path = office.write("inbox/v.json", said(stone))
        with monkeypatch.context() as patch:
            patch.setattr(intake.Intake, "_read", busy)
            daemon.scan()
        assert "v.json" in health(office)[1]
        path.unlink()
        daemon.scan()
        assert health(office) == (0, "")


def test_a_full_ledger_is_logged_once_shows_in_status_and_loses_no_verdict(
    office, stone, monkeypatch, caplog
):
    with stepped(office) as daemon:
        [[pages]] = daemon.db.execute("PRAGMA page_count")
        daemon.db.execute(f"PRAGMA max_page_count = {pages}")
        file = office.drop(stone, rationale="Sound. " * 2500)
        with monkeypatch.context() as patch:
            patch.setattr(os, "statvfs", lambda path: os.statvfs_result((4096, 4096, 1000, *[0] * 7)))
            assert "is full" in health(office)[1]
        for _ in range(3):
            daemon.reconciler.rescan()
            daemon.step_until(lambda: daemon.reconciler.idle and daemon.troubles)
        assert (chained(office, "verdict"), caplog.text.count("disk is full")) == (0, 1)
        daemon.db.execute(f"PRAGMA max_page_count = {pages * 100}")
        daemon.step_until(lambda: office.word(file) == "promoted" and not daemon.troubles)


def test_a_conflict_copy_that_says_the_same_changes_nothing(office, stone):
    office.judge(stone, file="v.json")
    for copy in ("v.sync-conflict-20270102-ABC.json", "v-LAPTOP.json"):
        shutil.copy(office.root / "inbox/v.json", office.root / "inbox" / copy)
        assert (office.run(), office.word(copy), chained(office, "verdict")) == ([], "promoted", 1)


def test_a_copy_named_after_a_computer_that_disagrees_is_held_for_a_person(office, stone, monkeypatch):
    monkeypatch.setattr(inbox_poller, "SLICE_SECONDS", 0)  # Being read in turn must not give them an order.
    office.drop(stone, file="v.json")
    assert office.judge(stone, "rejected", file="v-LAPTOP.json") == "held"
    assert (office.word("v.json"), chained(office, "promotion")) == ("held", 0)


def test_folders_and_files_named_by_numbers_are_not_taken_for_an_editors_own(office, stone):
    assert office.judge(stone, file="2027/#1 approved.json") == "promoted"


@pytest.mark.parametrize(
    "text",
    [
        '{"\\ud800": 1, "\\ud800": 2}',
        '{"proposal": "ID", "decision": "approved", "expert": "a", "\\udc80": 1}',
        '{"proposal": "ID", "decision": "approved", "expert": "a", "title": "\\ud800"}',
        '{"proposal": "ID", "decision": "approved", "expert": "a", "rationale": "\\u0000"}',
        '{"proposal": "ID", "decision": "approved", "expert": "a", "at": "0001-01-01T00:00:00+23:00"}',
        '{"proposal": "ID", "decision": "deferred", "expert": "a", "until": "9999-12-31"}',
        '{"proposal": "ID", "decision": "approved", "expert": "a", "' + "k" * 500_000 + '": 1}',
    ],
    ids=lambda text: text[-24:],
)
def test_no_verdict_is_odd_enough_to_stop_the_others(office, stone, text):
    office.write("inbox/odd.json", text.replace("ID", stone["id"]))
    assert office.judge(stone) == "promoted"
    assert len(office.receipt("odd.json")) < 4000
    assert health(office) == (0, "")


def test_a_receipt_does_not_wait_for_a_bundle_that_is_edited_again(office, stone):
    with stepped(office, settle_seconds=600) as daemon:
        file = office.drop(stone)
        daemon.reconciler.inbox.changed(file)
        daemon.step_until(daemon.reconciler.dispatcher.running)
        daemon.reconciler.changed("bundles", "road")
        assert daemon.step_until(lambda: office.word(file)) == "promoted"
