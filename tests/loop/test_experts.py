"""Who may decide."""

import os

import pytest

from harness.office import HEADER, command, measure

ME = str(os.getuid())


def expert(name="lead", account=ME, **keys):
    return {"name": name, "account": account, **keys}


@pytest.mark.parametrize(
    ("listed", "mode", "cause"),
    [
        (expert("other"), 0o644, "not a listed expert"),
        (expert(account="nobody-here"), 0o644, "The file's owner"),
        (expert(projects=["fv*"]), 0o644, "may not decide on the project"),
        (expert(), 0o664, "Other accounts can write"),
    ],
)
def test_a_verdict_counts_only_from_its_experts_own_file(office, listed, mode, cause):
    office.project()
    office.settings(experts=[listed])
    office.run()
    file = office.drop(office.proposal())
    (office.root / "inbox" / file).chmod(mode)
    office.run()
    assert (office.word(file), office.promoted()) == ("refused", [])
    assert cause in office.receipt(file)
    office.settings(experts=[expert("Lead", projects="r*")])
    (office.root / "inbox" / file).chmod(0o644)
    office.run()
    assert office.word(file) == "promoted"


def test_each_role_that_the_findings_name_must_sign(office):
    office.project(costs=HEADER + "1,Guardrail,100,m,700,70000\n", less=measure("Less guardrail", "1"))
    office.settings(experts=[expert(), expert("officer", roles="security")])
    office.run()
    proposal = office.proposal("Less guardrail")
    assert office.judge(proposal, file="first.json") == "held"
    assert office.status()["waiting_for"] == {"security": 1}
    assert (office.judge(proposal, expert="officer"), office.word("first.json")) == ("promoted", "promoted")


def test_a_held_proposal_waits_for_those_who_can_settle_it(office):
    office.project(costs=HEADER + "1,Guardrail,100,m,700,70000\n", less=measure("Less guardrail", "1"))
    office.settings(
        experts=[expert(), expert("officer", roles="security")], policy={"two_experts_above": 100}
    )
    office.run()
    proposal = office.proposal("Less guardrail")
    for decision, who, waiting in (
        ("approved", "officer", {"any expert": 1}),
        ("rejected", "lead", {"lead": 1, "officer": 1}),
        ("approved", "lead", {}),
    ):
        office.judge(proposal, decision, expert=who)
        assert office.status()["waiting_for"] == waiting
    assert office.proposal("Less guardrail")["waits_for"] == []


def test_a_large_saving_needs_two_different_experts(office):
    office.project(less=measure(), small=measure("Small", "03.1", 0.01))
    office.settings(policy={"two_experts_above": 50_000})
    office.run()
    stone, small = office.proposal(), office.proposal("Small")
    assert office.judge(stone, saving=1) == "held"
    assert office.judge(stone, expert=" LEAD", rationale="Again.") == "held"
    assert office.judge(stone, expert="second") == "promoted"
    assert office.judge(small) == "promoted"
    assert office.judge(small, saving=60_000) == "held"
    office.judge(stone, "deferred", expert="second")
    assert office.promoted() == []


def test_a_world_writable_inbox_is_refused_unless_a_share_guards_it(office):
    office.project()
    office.run()
    (office.root / "inbox").chmod(0o777)
    assert office.judge(office.proposal(), file="v.json") == "refused"
    assert command("check", "--root", office.root)[0] == command("run", "--root", office.root)[0] == 2
    office.settings(inbox_guarded_by_share=True)
    assert command("check", "--root", office.root)[0] == command("run", "--root", office.root)[0] == 0
    assert office.word("v.json") == "promoted"
