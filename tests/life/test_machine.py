"""Random lives of projects, with every promise of `machine/promises.py` checked after each step.

`SAVEFOLD_TEST_LIVES=200` asks for more lives, and has Hypothesis shrink one that fails.
"""

import os
from dataclasses import replace

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from harness.office import command, measure
from tests.life.machine import promises
from tests.life.machine.bills import Bills
from tests.life.machine.life import Life
from tests.life.machine.promises import KINDS
from tests.life.machine.shown import Shown

LIVES = int(os.environ.get("SAVEFOLD_TEST_LIVES") or 0)


def test_every_promise_holds_through_a_projects_life():
    phases = [Phase.generate, Phase.shrink] if LIVES else [Phase.generate]
    run_state_machine_as_test(
        Life, settings=settings(max_examples=LIVES or 8, stateful_step_count=30, phases=phases)
    )


def test_no_month_and_no_decision_is_lost_while_bills_arrive():
    phases = [Phase.generate, Phase.shrink] if LIVES else [Phase.generate]
    run_state_machine_as_test(
        Bills, settings=settings(max_examples=LIVES or 5, stateful_step_count=14, phases=phases)
    )


@pytest.fixture(scope="module")
def judged():
    """A life in which one catalogue proposal is approved and another is rejected."""
    life = Life()
    life.begin(coded=True)
    approved, rejected = (offer for offer in life.shown.offers("open") if offer.subjects <= KINDS.keys())
    for offer, decision in ((approved, "approved"), (rejected, "rejected")):
        life.say(offer, "ann", decision, at="now")
        life.settle()
    yield life, approved, rejected
    life.teardown()


def counted_again(shown, approved, rejected):
    shown.proposals[replace(approved, id="again")] = shown.proposals[approved]


def forgotten(shown, approved, rejected):
    del shown.proposals[approved]


def reopened(shown, approved, rejected):
    shown.proposals[rejected] = {"state": "open"}


def overruled(shown, approved, rejected):
    shown.proposals[rejected] = {"state": "approved"}


def misreported(shown, approved, rejected):
    shown.receipts = dict.fromkeys(shown.receipts, "held - It waits.")


@pytest.mark.parametrize(
    ("fault", "promise"),
    [
        (counted_again, promises.no_kind_is_counted_twice_on_a_line),
        (forgotten, promises.no_promotion_is_lost),
        (reopened, promises.no_objection_is_lost),
        (overruled, promises.nothing_is_promoted_against_a_standing_objection),
        (misreported, promises.every_receipt_is_true),
    ],
)
def test_a_promise_fails_when_it_is_broken(judged, fault, promise):
    life, approved, rejected = judged
    shown = Shown(life.office, life.truth)
    fault(shown, approved, rejected)
    with pytest.raises(AssertionError):
        promise(life.truth, shown, life.shown)


def test_a_copied_inbox_is_no_new_word_after_a_restore_that_found_a_conflict_copy_first(office, tmp_path):
    office.project(less=measure(), other=measure("Less gravel", "03.1"))
    office.run()
    command("backup", tmp_path / "backup.sqlite", "--root", office.root)
    file = office.drop(office.proposal(), "rejected", file="no.json")
    words = (office.root / "inbox" / file).read_bytes()
    office.write("inbox/no (conflicted copy).json", words).chmod(0o644)
    office.run()
    assert command("restore", tmp_path / "backup.sqlite", "--root", office.root)[0] == 0
    assert office.judge(office.proposal("Less gravel")) == "promoted"

    office.write("inbox/old/no.json", words).chmod(0o644)
    office.run()

    assert "You have rejected" in office.receipt("no.json")
    assert office.receipt("old/no.json") == office.receipt("no.json")
