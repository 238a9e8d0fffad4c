"""How many runs an edit gives, whatever the editor and whenever it comes."""

import errno
import os
import shutil
import time
import unicodedata

import pytest

from harness.office import COSTS, HEADER, measure, note
from savefold import pipeline
from savefold_daemon.fs import bundles, folders
from savefold_daemon.ledger import projects
from savefold_daemon.watch import dispatcher, inbox_poller, reconciler
from tests.faults.rig import age, chained, health, questions, stepped

DEARER = COSTS.replace("180,558000", "190,589000")


def during_the_next_run(monkeypatch, action):
    real, actions = pipeline.run, [action]

    def run(*arguments):
        while actions:
            actions.pop()()
        return real(*arguments)

    monkeypatch.setattr(pipeline, "run", run)


def total(office):
    return office.packet()["baseline"]["total"]


@pytest.mark.parametrize("events", [True, False])
def test_edits_during_a_run_give_exactly_one_more_run(office, monkeypatch, events):
    def edit():
        for text in (HEADER, DEARER):
            office.write("bundles/road/costs.csv", text)
            if events:
                daemon.reconciler.changed("bundles", "road")

    with stepped(office) as daemon:
        office.project()
        during_the_next_run(monkeypatch, edit)
        daemon.scan()
        assert len(office.runs()) == 1 + events
        daemon.scan()
        daemon.scan()
    assert (len(office.runs()), total(office)) == (2, 1_513_500)


def test_touching_and_copying_files_again_during_a_run_gives_no_more(office, stone, monkeypatch):
    def fiddle():
        for path in (office.root / "inbox/v.json", office.root / "bundles/road/costs.csv"):
            path.touch()
            path.chmod(0o640)
            shutil.copy(path, office.root / "copy")
            (office.root / "copy").rename(path)
        daemon.reconciler.changed("bundles", "road")
        daemon.reconciler.inbox.changed("v.json")

    with stepped(office) as daemon:
        during_the_next_run(monkeypatch, fiddle)
        office.drop(stone, file="v.json")
        daemon.scan()
        daemon.scan()
    assert [chained(office, kind) for kind in ("run", "verdict", "promotion")] == [2, 1, 1]


def test_a_verdict_that_comes_in_the_middle_of_a_save_waits_for_its_end(office, stone):
    """No event has told of the save, and the note that proposes the measure is away for the moment."""
    path = office.root / "bundles/road/less.md"
    with stepped(office, settle_seconds=2) as daemon:
        file = office.drop(stone)
        daemon.reconciler.inbox.changed(file)
        daemon.step_until(daemon.reconciler.dispatcher.running)
        path.rename(f"{path}~")
        daemon.reconciler.step()
        path.write_text(measure())
        assert daemon.step_until(lambda: office.word(file)) == "promoted"
    assert chained(office, "withdrawal") == 0


def test_a_bundle_that_changes_while_it_is_read_is_read_again(office, stone, monkeypatch):
    real, rest = folders.read_bundle_folder, [DEARER]

    def read(path, cache):
        folder = real(path, cache)
        while rest:
            office.write("bundles/road/costs.csv", rest.pop())
        return folder

    monkeypatch.setattr(folders, "read_bundle_folder", read)
    office.write("bundles/road/costs.csv", HEADER)
    office.run()
    assert (len(office.runs()), total(office)) == (2, 1_513_500)


def test_a_bundle_that_never_stops_changing_is_still_run(office, stone, monkeypatch):
    monkeypatch.setattr(dispatcher, "LONGEST_UNSTEADY", 0.1)
    real = folders.read_bundle_folder

    def read(path, cache):
        office.write("bundles/road/diary.md", str(time.time()))
        return real(path, cache)

    monkeypatch.setattr(folders, "read_bundle_folder", read)
    assert office.judge(stone) == "promoted"


def test_editors_locks_and_system_files_give_no_run(office, stone):
    bundle = office.root / "bundles/road"
    (bundle / ".#less.md").symlink_to("someone@desk.4711:1")
    for name in (
        "#less.md#",
        "~$costs.csv",
        ".~lock.costs.csv#",
        "._v.json",
        "Thumbs.db",
        "@eaDir/costs.csv",
    ):
        office.write(f"bundles/road/{name}", COSTS)
        office.write(f"inbox/{name}", "x")
    assert (office.run(), chained(office, "refusal")) == ([], 0)


def test_a_folder_named_by_a_year_is_read(office):
    office.write("bundles/road/2027/costs.csv", COSTS)
    office.run()
    assert total(office) == 1_482_500


@pytest.mark.parametrize("copy", ["costs.sync-conflict-20270102-ABC.csv", "costs-LAPTOP.csv"])
@pytest.mark.parametrize("text", [COSTS, DEARER], ids=["same", "edited"])
def test_a_conflict_copy_of_a_cost_file_never_doubles_the_total(office, stone, copy, text):
    office.write(f"bundles/road/{copy}", text)
    office.run()
    baseline = office.packet()["baseline"]
    assert (total(office) or 0) <= 1_513_500
    assert copy in str([*baseline["questions"], *baseline["notices"]])


def test_an_edit_that_keeps_size_and_time_is_found(office, stone):
    path = office.root / "bundles/road/costs.csv"
    age(path)
    office.run()
    before = path.stat()
    path.write_text(DEARER)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    age(path)
    assert (office.run(), total(office)) == (["road"], 1_513_500)


def test_edits_on_a_share_whose_times_never_move_are_found_within_the_hour(office, stone, monkeypatch):
    monkeypatch.setattr(folders, "stamp", lambda entries: "always the same")
    office.drop(stone, "deferred", file="v.json")
    with stepped(office, scan_seconds=reconciler.REHASH_SECONDS / 4) as daemon:
        office.write("bundles/road/costs.csv", DEARER)
        office.drop(stone, file="v.json")
        for _ in range(4):
            daemon.scan()
    assert (total(office), office.word("v.json")) == (1_513_500, "promoted")


def test_a_name_in_either_unicode_form_is_found_and_both_at_once_are_a_question(office):
    composed, decomposed = (unicodedata.normalize(form, "måling.md") for form in ("NFC", "NFD"))
    office.project(less=measure(evidence=[{"file": composed, "quote": "The rock is sound"}]))
    office.write(f"bundles/road/{decomposed}", note("report", "The rock is sound."))
    office.run()
    assert len(office.proposals()) == 1
    if not (office.root / "bundles/road" / composed).exists():
        office.write(f"bundles/road/{composed}", "Another.")
        office.run()
        assert "different Unicode forms" in questions(office)


@pytest.mark.parametrize("first", ["", "sep=;\r\n"])
def test_a_table_from_european_excel_gives_the_same_numbers(office, first):
    rows = ["03.1;Gravel;3\xa0100;m3;180,00;558\xa0000,00", "05.2;Stone;4\xa0300;m3;215,00;924\xa0500,00"]
    office.project(costs=(first + "\r\n".join([HEADER.strip().replace(",", ";"), *rows])).encode("cp1252"))
    office.run()
    assert (total(office), office.proposal()["saving"]["p50"]) == (1_482_500, 92_450)


def test_scans_that_fail_for_a_while_are_reported_once_and_recover(office, stone, monkeypatch, caplog):
    def broken(*arguments):
        raise OSError(errno.EHOSTDOWN, "Host is down")

    with stepped(office) as daemon:
        with monkeypatch.context() as patch:
            patch.setattr(bundles, "list_projects", broken)
            for _ in range(3):
                daemon.scan()
                daemon.reconciler.step()
            assert health(office)[0] == 1
        office.write("bundles/road/costs.csv", DEARER)
        daemon.step_until(lambda: total(office) == 1_513_500 and health(office) == (0, ""))
    assert caplog.text.count("Host is down") == 1


def test_a_scan_that_is_asked_for_during_a_scan_is_not_lost(office, stone, monkeypatch):
    real, edits = inbox_poller.InboxPoller._changed_files, [DEARER]

    def after_the_bundles(*arguments):
        while edits:
            office.write("bundles/road/costs.csv", edits.pop())
            daemon.reconciler.rescan()
        return real(*arguments)

    with stepped(office) as daemon:
        age(office.root / "bundles/road/less.md")
        daemon.scan()
        monkeypatch.setattr(inbox_poller.InboxPoller, "_changed_files", after_the_bundles)
        daemon.scan()
    assert total(office) == 1_513_500


def test_a_full_disk_marks_nothing_done_floods_no_log_and_is_outlived(office, stone, monkeypatch, caplog):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    names = [f"p{n}" for n in range(25)]
    with stepped(office, scan_seconds=1) as daemon:
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            file = office.drop(stone)
            for name in names:
                office.write(f"bundles/{name}/costs.csv", COSTS)
            daemon.reconciler.rescan()
            daemon.step_until(lambda: daemon.troubles.count("could not be finished") == 26)
            assert "No space left" in health(office)[1]
            assert all(state.unpublished for state in projects.states(daemon.db).values())
        daemon.scan()
        daemon.step_until(lambda: not daemon.troubles)
    assert (office.word(file), {office.packet(name)["status"] for name in names}) == (
        "promoted",
        {"complete"},
    )
    assert len(caplog.records) <= 20


def test_a_broken_price_file_changes_nothing_and_is_forgotten_when_it_goes(office, stone):
    with stepped(office) as daemon:
        path = office.write("shared/prices/history.csv", "nonsense\n")
        age(path)
        office.write("bundles/road/costs.csv", DEARER)
        daemon.scan()
        (question,) = office.status()["price_questions"]
        assert (question["file"], total(office)) == ("shared/prices/history.csv", 1_513_500)
        path.unlink()
        path.symlink_to("nowhere.csv")
        office.write("bundles/road/costs.csv", COSTS)
        daemon.scan()
        assert ("history.csv" in daemon.troubles, total(office)) == (True, 1_482_500)
        path.unlink()
        daemon.scan()
        assert daemon.troubles == ""
