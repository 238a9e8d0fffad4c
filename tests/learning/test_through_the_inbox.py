import json

import pytest

from harness import SEED
from harness.office import command, measure, note, reported
from harness.reviewers import simulate

WHY = "The frost goes too deep here."


def thin(**keys):
    return measure(kind="thin", **keys)


def later(office, name="later", **notes):
    office.project(name, **notes or {"less": thin()})
    office.run()
    return office.packet(name)


def first(office, **keys):
    return later(office, "road", less=thin(**keys))["proposals"][0]


def overstate(office):
    """Teaches that the kind saves about two thirds of what is proposed."""
    proposal = first(office)
    office.drop(proposal)
    office.judge(proposal, "realised", saving=0)


def test_a_rejection_shows_in_later_packets_and_lowers_their_rank(office):
    office.judge(first(office), "rejected", rationale=WHY)
    packet = later(office, less=thin(reduction=0.105), other=measure("Other", kind="other"))
    assert [proposal["title"] for proposal in packet["proposals"]] == ["Other", "Less stone"]
    for name in ("road", "later"):
        assert WHY in office.packet(name)["lessons"][0]["text"]
    assert WHY in (office.root / "outbox/later/packet.md").read_text()


def test_with_learning_off_verdicts_change_nothing_elsewhere(office):
    office.settings(learning=False)
    overstate(office)
    packet = later(office)
    assert packet["lessons"] == []
    assert (packet["proposals"][0]["acceptance"], packet["proposals"][0]["unadjusted"]) == (0.5, None)


def test_refused_held_and_replaced_verdicts_teach_nothing(office):
    proposal = first(office)
    assert office.judge(proposal, saving=10**9, expert="greedy") == "refused"
    office.judge(proposal, "rejected", rationale=WHY)
    assert office.judge(proposal, expert="second") == "held"
    packet = later(office)
    assert (packet["lessons"], packet["proposals"][0]["acceptance"]) == ([], proposal["acceptance"])
    office.judge(proposal, rationale="I was wrong.")
    packet = later(office, "latest")
    assert WHY not in json.dumps(packet)
    assert packet["proposals"][0]["acceptance"] > proposal["acceptance"]


def test_an_outcome_changes_open_figures_and_no_approved_one(office):
    approved = later(office, "settled")["proposals"][0]
    office.judge(approved)
    overstate(office)
    office.write("bundles/settled/edit.md", "An edit.")
    learnt = later(office)["proposals"][0]
    assert learnt["saving"]["p50"] < 0.8 * learnt["unadjusted"]["p50"]
    assert office.proposals("settled", "approved")[0]["saving"] == approved["saving"]
    assert office.judge(learnt) == "promoted"


def test_learning_keeps_a_review_that_the_measure_needs(office):
    overstate(office)
    learnt = later(office, less=thin(irreversible=True))["proposals"][0]
    assert learnt["unadjusted"]
    assert learnt["gate"] == "human_review"


def test_learning_keeps_a_claim_beyond_one_lines_limit_under_review(office):
    overstate(office)
    deep = note("constraint", lines=["05.2"], max_reduction=0.6)
    claim = thin(effects=[{"line": "03.1"}, {"line": "05.2"}], claimed_saving=520_000)
    learnt = later(office, less=claim, deep=deep)["proposals"][0]
    assert learnt["unadjusted"]
    assert learnt["gate"] == "human_review"


def test_learning_does_not_spare_a_proposal_its_second_expert(office):
    overstate(office)
    office.settings(policy={"two_experts_above": 80_000})
    learnt = later(office)["proposals"][0]
    assert learnt["saving"]["p50"] < 80_000 < learnt["unadjusted"]["p50"]
    assert office.judge(learnt) == "held"


def test_the_commands_show_what_was_learnt_and_keep_secrets_unless_asked(office):
    assert reported("lessons", "--root", office.root)[1]["lessons"] == []
    office.judge(first(office), "rejected", rationale=WHY)
    secret = later(office, "bunker", less=thin(), project=note("project", confidential=True))
    office.judge(secret["proposals"][0], rationale="Hush.", saving=50_000)
    code, printed = command("lessons", "--root", office.root)
    assert code == 0
    assert f'Verdict 1: lead rejected "Less stone" in road: {WHY}' in printed
    assert "Hush." not in printed
    assert "Hush." in command("lessons", "bunker", "--root", office.root)[1]
    (kind,) = reported("lessons", "--root", office.root)[1]["kinds"]
    assert (kind["approved"], kind["rejected"], kind["forecast"]["expert_figures"]) == (1, 1, 1)
    code, result = reported("evaluate", "verdicts", "--root", office.root)
    assert (code, result["verdicts"], result["approved"]) == (0, 2, 1)


@pytest.mark.parametrize("spelt", ["deal.md", "./deal.md", "/deal.md", "deal"])
@pytest.mark.parametrize("secret_at_first", [True, False])
def test_a_verdict_on_a_confidential_note_stays_at_home_however_the_note_is_named(
    office, spelt, secret_at_first
):
    quoting = measure(evidence=[{"file": spelt, "quote": "a rebate"}])
    for secret in (secret_at_first, True):
        office.project(less=quoting, deal=note("note", "We get a rebate.", confidential=secret))
        office.run()
        office.judge(office.proposal(), "rejected", rationale="Hush.")
    office.project("bridge")
    office.run()
    assert "Hush." in str(office.packet()["lessons"])
    assert "Hush." not in str(office.packet("bridge"))


def test_in_a_simulation_rejections_and_forecast_error_fall(tmp_path):
    """By how much depends on the seed. The benchmark gives the mean."""
    off, on = (simulate(tmp_path / str(learning), SEED, learning) for learning in (False, True))
    assert off.error == pytest.approx(0.4, abs=0.08)
    assert on.rejected < off.rejected
    assert on.error < 0.85 * off.error
