"""An expert's last word counts, however files are copied, restored or dated, and each receipt is true."""

import errno
import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from harness.office import COSTS, Office, command, measure, reported
from savefold.decide.experts import count_people, signer_of
from savefold_daemon import config
from savefold_daemon.clock import Clock
from savefold_daemon.watch import service

TOUCHED = COSTS.replace("Stone", "Stone.")
CUT = COSTS.replace("4300,m3,215,924500", "3000,m3,215,645000")


@pytest.fixture
def office(tmp_path):
    """Whatever a test does, the ledger passes its audit afterwards."""
    office = Office(tmp_path / "workspace")
    yield office
    assert reported("audit", "--root", office.root)[1]["fault"] is None


@pytest.fixture
def stone(office):
    office.project()
    office.run()
    return office.proposal()


def costs(office, text):
    office.write("bundles/road/costs.csv", text)
    office.run()


def state(office, title="Less stone"):
    return office.proposal(title)["state"]


def hours(count):
    return (datetime.now(UTC) + timedelta(hours=count)).isoformat()


def listed(*names):
    return [{"name": name, "account": str(os.getuid())} for name in names]


def template(office, proposal):
    return json.loads((office.root / f"outbox/road/verdict-templates/{proposal['id']}.json").read_text())


def put_back(inbox):
    shutil.move(inbox, inbox.with_name("aside"))
    shutil.copytree(inbox.with_name("aside"), inbox, copy_function=shutil.copy)


def copy_under_new_names(inbox):
    for number, path in enumerate(sorted(inbox.glob("*.json"))):
        shutil.copy(path, inbox / f"{number}.json")


def copy_with_its_receipt(inbox):
    for suffix in (".json", ".json.receipt.txt"):
        shutil.copy(inbox / f"yes{suffix}", inbox / f"kept{suffix}")


HANDLINGS = {
    "put back": put_back,
    "touched": lambda inbox: os.utime(inbox / "yes.json", (2**31, 2**31)),
    "copied into itself": lambda inbox: shutil.copytree(
        shutil.copytree(inbox, inbox.with_name("aside")), inbox / "2026"
    ),
    "copied under new names": copy_under_new_names,
    "copied with its receipt": copy_with_its_receipt,
    "renamed": lambda inbox: (inbox / "yes.json").rename(inbox / "first.json"),
    "duplicated": lambda inbox: shutil.copy(inbox / "yes.json", inbox / "yes (2).json"),
    "synced": lambda inbox: shutil.copy(inbox / "yes.json", inbox / "yes-LAPTOP.json"),
    "reformatted": lambda inbox: (inbox / "yes.json").write_text((inbox / "yes.json").read_text() + "\r\n"),
}


def test_no_handling_of_the_inbox_brings_an_earlier_word_back(office, stone, tmp_path):
    costs(office, TOUCHED)
    assert office.judge(stone, file="yes.json") == "stale"
    costs(office, COSTS)
    assert office.judge(stone, "rejected", file="no.json") == "recorded"
    for name, handle in HANDLINGS.items():
        handled = Office(shutil.copytree(office.root, tmp_path / name))
        handle(handled.root / "inbox")
        assert (name, handled.run(), state(handled)) == (name, [], "rejected")


def test_a_file_that_is_caught_empty_while_it_is_restored_is_no_new_word(office, stone):
    said = (office.root / "inbox" / office.drop(stone, file="yes.json")).read_bytes()
    office.run()
    office.judge(stone, "rejected")
    for content in (b"", said):
        office.write("inbox/yes.json", content)
        office.run()
    assert (state(office), office.word("yes.json")) == ("rejected", "recorded")


def test_an_older_inbox_that_is_restored_over_an_edited_file_changes_nothing(office, stone, tmp_path):
    office.judge(stone, file="v.json")
    backup = shutil.copytree(office.root / "inbox", tmp_path / "backup")
    office.judge(stone, "rejected", file="v.json")
    shutil.copytree(backup, office.root / "inbox", dirs_exist_ok=True)
    assert (office.run(), state(office), office.word("v.json")) == ([], "rejected", "recorded")


def test_a_verdict_that_was_refused_for_its_permissions_keeps_its_place(office, stone):
    office.settings(experts=listed("lead"))
    path = office.root / "inbox" / office.drop(stone)
    path.chmod(0o666)
    office.run()
    assert office.word(path.name) == "refused"
    office.judge(stone, "rejected")
    path.chmod(0o644)
    office.run()
    assert (state(office), office.word(path.name)) == ("rejected", "recorded")


@pytest.mark.parametrize("decisions", [("rejected", "approved"), ("approved", "rejected")])
@pytest.mark.parametrize("from_template", [False, True])
def test_the_same_words_after_a_contrary_verdict_are_a_new_one(office, stone, decisions, from_template):
    keys = {"at": template(office, stone)["at"]} if from_template else {}
    for decision in (*decisions, decisions[0]):
        office.judge(stone, decision, **keys)
        assert state(office) == decision


def test_a_copy_that_has_its_own_time_is_known_under_any_name(office, stone):
    said = {"at": hours(-2)}
    office.judge(stone, **said)
    office.judge(stone, "rejected", at=hours(-1))
    assert (office.judge(stone, **said), state(office)) == ("recorded", "rejected")


@pytest.mark.parametrize(("ahead", "then"), [(2, None), (45 * 8766, 0), (2, 1)])
def test_a_time_in_the_future_does_not_outrank_what_arrives_later(office, stone, ahead, then):
    assert office.judge(stone, at=hours(ahead)) == "promoted"
    office.judge(stone, "rejected", at=None if then is None else hours(then))
    assert (state(office), office.promoted()) == ("rejected", [])


def test_a_clock_that_runs_fast_still_orders_what_arrives_together(office, stone):
    office.drop(stone, "rejected", at=hours(1))
    assert office.judge(stone, at=hours(1.1)) == "promoted"


def test_the_time_in_a_template_does_not_make_its_verdict_an_old_one(office, stone):
    kept = template(office, stone)
    assert command("verdict", stone["id"], "approved", "--expert", "lead", "--root", office.root)[0] == 0
    office.run()
    office.judge(stone, "rejected", at=kept["at"], figures=kept["figures"])
    assert state(office) == "rejected"


def test_an_older_file_that_is_edited_is_the_last_word_although_its_time_is_unchanged(office, stone):
    first = {"file": "first.json", "at": hours(-2)}
    office.judge(stone, "deferred", **first)
    office.judge(stone, at=hours(-1))
    office.judge(stone, "rejected", **first)
    assert state(office) == "rejected"


def test_an_approval_that_went_stale_is_judged_again_when_the_change_is_undone(office, stone):
    office.settings(policy={"two_experts_above": 1})
    assert office.judge(stone, file="v.json") == "held"
    costs(office, CUT)
    assert office.word("v.json") == "stale"
    costs(office, COSTS)
    assert office.word("v.json") == "held"
    assert office.judge(stone, expert="second") == "promoted"


def test_a_refused_approval_stays_refused_until_it_is_given_again(office):
    office.project(less=measure(), other=measure("Other stone", excludes="less"))
    office.run()
    stone, other = office.proposal(), office.proposal("Other stone")
    assert (office.judge(stone), office.judge(other, file="v.json")) == ("promoted", "refused")
    office.judge(stone, "rejected")
    put_back(office.root / "inbox")
    assert (office.run(), office.promoted()) == ([], [])
    assert office.judge(other) == "promoted"


@pytest.mark.parametrize("objection_first", [True, False])
def test_an_objection_from_an_old_page_holds_the_new_version(office, stone, objection_first):
    costs(office, TOUCHED)
    [new] = office.proposals()
    steps = [(stone, "rejected", "first", "no.json"), (new, "approved", "second", "yes.json")]
    for step in steps if objection_first else reversed(steps):
        office.drop(*step)
        office.run()
    assert (office.word("no.json"), office.word("yes.json"), office.promoted()) == ("held", "held", [])
    assert office.proposals() == []
    office.judge(new, expert="first")
    assert (office.word("no.json"), office.promoted()) == ("recorded", [new["id"]])


def test_a_rejection_can_be_taken_back_after_its_line_was_touched(office, stone):
    office.judge(stone, "rejected")
    costs(office, TOUCHED)
    assert office.judge(stone) == "stale"
    [new] = office.proposals()
    assert office.judge(new) == "promoted"
    costs(office, COSTS)
    assert office.promoted() == [new["id"]]


def test_a_rejection_that_has_lapsed_says_so_and_retires_no_later_promotion(office, stone):
    office.judge(stone, "rejected", file="no.json")
    costs(office, CUT)
    assert "has lapsed" in office.receipt("no.json")
    [new] = office.proposals()
    assert office.judge(new, expert="second") == "promoted"
    costs(office, COSTS)
    assert office.promoted() == [new["id"]]


def test_a_deferral_holds_to_its_date_when_a_rejection_beside_it_lapses(office, stone):
    office.drop(stone, "deferred", expert="second", until="2999-01-01")
    office.judge(stone, "rejected")
    costs(office, CUT)
    assert (office.proposals(), state(office)) == ([], "deferred")


def test_two_versions_that_are_both_approved_are_promoted_once(office, stone):
    costs(office, TOUCHED)
    [new] = office.proposals()
    office.drop(stone, expert="first", file="old.json")
    assert office.judge(new, expert="second") == "promoted"
    costs(office, COSTS)
    assert (office.promoted(), office.word("old.json")) == ([new["id"]], "stale")
    assert new["id"] in office.receipt("old.json")


@pytest.mark.parametrize("decision", ["revise", "deferred"])
def test_an_opinion_that_cannot_stop_an_approval_is_told_so(office, stone, decision):
    office.judge(stone)
    assert office.judge(stone, decision, expert="second", file="v.json") == "recorded"
    assert (state(office), "has no effect" in office.receipt("v.json")) == ("approved", True)
    office.judge(stone, decision)
    assert (state(office), "has no effect" in office.receipt("v.json")) == (decision, False)


def test_a_deferral_is_told_when_its_date_has_passed(office, stone):
    office.judge(stone, "deferred", until="2001-01-01", file="past.json")
    assert (state(office), "not in the future" in office.receipt("past.json")) == ("open", True)
    day = date.today() + timedelta(days=30)
    office.judge(stone, "deferred", until=str(day), file="soon.json")
    assert f"comes back on {day}" in office.receipt("soon.json")
    workspace, settings = config.load(office.root)
    service.one_pass(replace(workspace, clock=Clock.on(day)), settings)
    assert (state(office), "not in the future" in office.receipt("soon.json")) == ("open", True)


def test_a_receipt_stops_waiting_for_a_revision_that_has_come(office, stone):
    office.judge(stone, "revise", file="v.json")
    assert "waits" in office.receipt("v.json")
    office.write("bundles/road/less.md", measure(reduction=0.05))
    office.run()
    assert "has since been changed" in office.receipt("v.json")


@pytest.fixture
def chained(office):
    """A requires B, which requires C."""
    office.project(a=measure("A", requires="b"), b=measure("B", "03.1", requires="C"), c=measure("C", "03.1"))
    office.run()
    return [office.proposal(title) for title in "ABC"]


def test_an_approval_is_held_freed_and_retired_with_its_prerequisites(office, chained):
    a, b, c = chained
    office.judge(b, "rejected")
    assert (office.judge(a, file="a.json"), office.packet()["totals"]["approved"]) == ("held", {})
    assert "requires `b`" in office.receipt("a.json")
    assert office.judge(b) == "held"
    assert (office.judge(c), office.word("a.json"), len(office.promoted())) == ("promoted", "promoted", 3)
    office.judge(c, "rejected")
    assert (office.word("a.json"), office.promoted()) == ("held", [])


def test_two_measures_that_require_each_other_are_promoted_together(office):
    office.project(a=measure("A", requires="b"), b=measure("B", "03.1", requires="a"))
    office.run()
    assert [office.judge(office.proposal(title)) for title in "AB"] == ["held", "promoted"]
    assert len(office.promoted()) == 2


@pytest.mark.parametrize("objector", ["lead", "second"])
def test_an_outcome_outlasts_a_rejection_also_once_the_measure_is_carried_out(office, stone, objector):
    office.judge(stone)
    costs(office, COSTS.replace("4300,m3,215,924500", "3870,m3,215,832050"))
    office.judge(stone, "realised", saving=80_000, file="outcome.json")
    office.judge(stone, "rejected", expert=objector)
    assert "80,000 is kept" in office.receipt("outcome.json")
    assert office.judge(stone, expert=objector) == "promoted"
    assert (office.word("outcome.json"), office.packet()["totals"]["realised"]) == (
        "recorded",
        {"once": 80_000},
    )


def test_an_impossible_outcome_is_refused_and_a_loss_makes_no_other_approval_grow(office):
    office.project(less=measure(), other=measure("Other stone", lever="price"))
    office.run()
    stone = office.proposal()
    office.drop(stone)
    office.judge(office.proposal("Other stone"))
    assert [office.judge(stone, "realised", saving=amount) for amount in (-5e12, 5e12)] == ["refused"] * 2
    assert office.judge(stone, "realised", saving=-500_000) == "recorded"
    totals = office.packet()["totals"]
    assert (totals["realised"], totals["approved"]["once"]["p50"]) == ({"once": -500_000}, 92_450)


def test_an_impossible_outcome_that_was_once_accepted_is_taken_back(office, monkeypatch):
    office.project(less=measure(kind="thinner-layers"))
    office.run()
    office.judge(office.proposal())
    with monkeypatch.context() as patched:
        patched.setattr("savefold.decide.settle.check_outcome", lambda verdict, proposal: None)
        assert office.judge(office.proposal(), "realised", saving=-5e12, file="v.json") == "recorded"
    office.write("bundles/road/diary.md", "Any run settles the verdicts again.")
    office.run()
    assert (office.word("v.json"), state(office), office.packet()["totals"]["realised"]) == (
        "refused",
        "approved",
        {},
    )
    with closing(sqlite3.connect(office.root / ".savefold/ledger.sqlite")) as db:
        assert db.execute("SELECT * FROM corrections").fetchall() == []


def test_one_person_is_one_signer(office, stone):
    office.settings(policy={"two_experts_above": 1})
    assert [office.judge(stone, expert=name) for name in ("Ann Lee", "ann-lee", "Lee Ann")] == ["held"] * 3
    assert office.judge(stone, expert="Bo Ek") == "promoted"


@pytest.mark.parametrize("name", ["ann_lee", "ANN.LÉE", "AnnLee", "Lee, Ann", "Ann\u200b Lee"])
def test_spellings_of_a_name_are_the_same_signer(name):
    assert signer_of(name) == signer_of("Ann Lee") != signer_of("Ann Leek")


def test_a_mail_address_is_no_second_person():
    assert count_people(["Ann Lee", "ann.lee@example.org"]) == 1
    assert count_people(["expert-12", "expert-21", "李明", "李华"]) == 4


def test_a_signer_who_is_taken_off_the_list_completes_no_promotion(office, stone):
    def experts(*names):
        office.settings(experts=listed(*names), policy={"two_experts_above": 1})
        office.run()

    experts("ann", "bo")
    assert office.judge(stone, expert="ann", file="ann.json") == "held"
    experts("bo")
    assert "ann is not listed" in office.receipt("ann.json")
    assert (office.judge(stone, expert="bo"), office.promoted()) == ("held", [])
    experts("ann", "bo")
    assert office.promoted() == [stone["id"]]
    experts("bo")
    office.run("road")
    assert office.promoted() == [stone["id"]]


def test_a_crash_before_settling_does_not_leave_a_freed_approval_held(office, stone, monkeypatch):
    def full_disk(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    office.settings(experts=listed("ann", "bo"), policy={"two_experts_above": 1})
    office.judge(stone, expert="ann")
    office.settings(experts=listed("bo"), policy={"two_experts_above": 1})
    assert office.judge(stone, expert="bo") == "held"
    office.settings(experts=listed("ann", "bo"), policy={"two_experts_above": 1})
    with monkeypatch.context() as patch:
        patch.setattr("savefold_daemon.work.project.settle_project", full_disk)
        office.run()
    office.run()
    assert office.promoted() == [stone["id"]]


def test_each_verdict_in_a_list_is_judged_by_itself_and_has_its_line(office):
    office.project(less=measure(), gravel=measure("Less gravel", "03.1"))
    office.run()
    stone, gravel = (office.proposal(title)["id"] for title in ("Less stone", "Less gravel"))
    items = [
        {"proposal": stone, "decision": "approved", "expert": "lead"},
        {"proposal": gravel, "decision": "maybe", "expert": "lead"},
        {"proposal": stone, "decision": "realised", "expert": "lead", "saving": 7},
        "nonsense",
    ]

    def save(items):
        office.write("inbox/all.json", json.dumps(items))
        office.run()
        first, _, *each = office.receipt("all.json").splitlines()
        return [first.split()[0], *(line.split()[1] for line in each)]

    assert save(items) == ["refused", "promoted", "refused", "recorded", "refused"]
    office.judge(stone, "rejected")
    mended = [{**items[1], "decision": "approved"}, items[0], items[2]]
    assert save(mended) == ["held", "promoted", "recorded", "held"]
    assert (office.promoted(), office.status()["refused_files"]) == ([gravel], [])


def test_receipts_follow_a_project_to_its_new_name(office, stone):
    office.drop(stone, file="yes.json")
    office.judge(stone, "revise", expert="second", file="revise.json")
    (office.root / "bundles/road").rename(office.root / "bundles/lane")
    office.run()
    assert "bundles/lane/verdicts" in office.receipt("yes.json")
    assert "Project: lane" in office.receipt("revise.json")
