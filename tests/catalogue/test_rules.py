"""What a project sees: requests for facts, reasons, notices, limits and stable ids."""

import pytest

from savefold.propose.rules import MAX_NEAR_MISSES
from tests.catalogue.projects import line, run

RAP = "more-recycled-asphalt"
ASPHALT = line("HMA, 4EML", 10_000, "Ton", 100)
FACTS = "rap_share: 10%, rap_allowed: 30%"
LIGHTS = line("Lighting", 500_000, "kWh", 1)
LED = "old_fittings: 1000, old_fitting_watts: 100, lighting_hours: 4000, electricity_price: 1"


def test_a_rule_asks_for_what_it_lacks_and_says_what_that_is_worth():
    miss = run([ASPHALT], "rap_share: 10%").miss(RAP)
    assert (miss.needs, miss.worth, miss.lines) == (("rap_allowed",), 20_000, ("L1",))
    assert "rap_allowed: 30%" in miss.reason and "project.md" in miss.reason


def test_where_only_a_cost_is_missing_the_worth_is_the_likely_saving():
    assert run([LIGHTS], LED, recurs="yearly", currency="NOK").miss("led-lighting").worth == 180_000


def test_nothing_is_asked_where_the_answer_is_worth_little_or_comes_too_late():
    assert not run([ASPHALT], minimum=25_000).offers.near_misses
    assert not run([ASPHALT], stage="contracted").offers.near_misses


def test_only_lines_that_could_still_pass_are_asked_about():
    lines = [line("Linux m5.large instance"), line("Linux c5.large instance")]
    miss = run(lines, "cpu_p95: {L1: 10%, L2: 70%}", recurs="yearly").miss("resize-compute")
    assert (miss.needs, miss.lines) == (("memory_p95",), ("L1",))


def test_requests_are_few_and_the_most_valuable_comes_first():
    misses = run([LIGHTS, line("Natural gas"), line("Linux instance")], recurs="yearly").offers.near_misses
    worth = [miss.worth for miss in misses]
    assert len(worth) == MAX_NEAR_MISSES and worth == sorted(worth, reverse=True)


def test_a_lean_project_gets_no_proposals():
    facts = "rap_share: 30%, rap_allowed: 30%, bids_received: 5, design_quantities: {L1: 9800}"
    offers = run([ASPHALT, line("Recycled aggregate base"), line("Guardrail")], facts).offers
    assert not offers.candidates
    assert len(offers.near_misses) == 3 and not any(miss.needs for miss in offers.near_misses)


@pytest.mark.parametrize(
    ("project", "reason"),
    [
        ({"stage": "contracted"}, "stage is contracted"),
        ({"recurs": "yearly"}, "recurs: once"),
        ({"minimum": 60_000}, "under the minimum"),
        ({"notes": {"c.md": "---\ntype: constraint\nlines: L1\nprotected: true\n---\n"}}, "protects"),
    ],
)
def test_a_saving_that_is_out_of_reach_says_why(project, reason):
    assert reason in run([ASPHALT], FACTS, **project).miss(RAP).reason


def test_a_muted_kind_is_silent_and_a_misspelt_one_is_pointed_out():
    offers = run([ASPHALT], FACTS, muted_kinds="More_Recycled_Asphalt").offers
    assert not (offers.candidates or offers.near_misses or offers.notices)
    assert f"`{RAP}`" in run([ASPHALT], FACTS, muted_kinds="more-recycled-asfalt").notices


def test_lines_that_show_the_work_is_done_already_silence_a_kind():
    asked = run([line("Subgrade Undercutting"), line("Biaxial Geogrid")]).offers.near_misses
    assert [miss.kind for miss in asked] == ["stabilise-soil"]


def test_starting_values_are_marked_until_the_project_replaces_them():
    generic = run([ASPHALT], FACTS).proposal(RAP)
    assert generic.basis == "generic"
    assert "(0.3 - 0.1) x 0.27 / (1 - 0.1 x 0.27) = 0.0554985" in generic.workings
    assert "rap_discount = 0.27 (0.2 to 0.33)" in generic.workings
    assert ("project.md", "rap_share: 10%") in {
        (c.file, c.quote) for c in generic.evidence if c.kind == "fact"
    }
    own = run([ASPHALT], f"{FACTS}, rap_discount: {{low: 0.1, likely: 0.2, high: 0.25}}").proposal(RAP)
    assert own.basis == "project"
    assert own.measure.effects[0].reduction.low == pytest.approx(0.2 * 0.1 / 0.99)


def test_several_uncertain_inputs_are_not_all_taken_at_their_worst():
    share = (
        run([line("Aggregate base")], "recycled_aggregate_share: 1")
        .proposals()[0]
        .measure.effects[0]
        .reduction
    )
    assert (share.low, share.likely, share.high) == pytest.approx((0.0419, 0.2, 0.3581))


def test_a_commitment_can_lose_money():
    facts = "steady_share: {L1: 1}, commitment_used: {low: 0.6, likely: 0.9, high: 1}"
    proposal = run([line("Linux instance")], facts, recurs="yearly").proposal("compute-commitment")
    assert proposal.saving.p10 < 0 < proposal.saving.p50


def test_a_price_in_dollars_is_not_used_for_kroner():
    assert run([LIGHTS], LED, recurs="yearly").proposal("led-lighting").implementation_cost == 100_000
    assert run([LIGHTS], LED, recurs="yearly", currency="NOK").miss("led-lighting").needs == (
        "led_fitting_cost",
    )


def test_a_metered_use_is_reduced_in_preference_to_the_mains():
    assert run([line("Electricity"), LIGHTS], LED, recurs="yearly").proposal("led-lighting").lines == ("L2",)


def test_facts_that_save_more_than_the_bill_are_doubted():
    assert "must be wrong" in run([line("Electricity")], LED, recurs="yearly").miss("led-lighting").reason


def test_a_project_can_state_its_own_implementation_cost():
    assert (
        run([ASPHALT], f"{FACTS}, implementation_costs: {{{RAP}: 7000}}").proposal(RAP).implementation_cost
        == 7000
    )
    assert "cannot be read" in run([ASPHALT], f"{FACTS}, implementation_costs: 7000").notices


@pytest.mark.parametrize("written", ["rap_allowed: 0.3", "RAP allowed: '0,30'", "rap-allowed: 30 %"])
def test_a_fact_may_be_typed_in_the_usual_ways(written):
    assert (
        run([ASPHALT], f"rap_share: 10%, {written}").proposal(RAP).id
        == run([ASPHALT], FACTS).proposal(RAP).id
    )


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("stabilisation_cost: '33,750'", "thousands or decimals"),
        ("stabilisation_cost: 33750 EUR", "not in the project's currency"),
        ("stabilisation_cost: -5", "zero or more"),
        ("stabilisation_cost: .nan", "zero or more"),
        ("stabilisation_cost: [1, 2]", "one value"),
        ("stabilisation_cost: {low: 3, likely: 2, high: 1}", "rising order"),
        ("geogrid_allowed: perhaps", "neither yes nor no"),
        ("rap_share: 20", "above 100%"),
        ("rap_shaer: 20%", "Did you mean `rap_share`?"),
        ("design_quantities: 4000", "for each line"),
        ("design_quantities: {L9: 4000}", "`L9`, which is no cost line"),
    ],
)
def test_a_bad_fact_gives_a_notice_and_no_proposal(written, cause):
    result = run([ASPHALT, line("Subgrade undercutting")], written)
    assert result.notices.startswith("project.md: ") and cause in result.notices
    assert not result.offers.candidates


def test_a_fact_that_no_rule_knows_is_left_alone():
    assert not run([ASPHALT], "owner: The county").notices


def test_the_id_survives_edits_to_other_lines_notes_and_facts():
    before = run([ASPHALT, line("Culvert")], FACTS).proposal(RAP)
    moved = [line("Signs")._replace(id="new"), ASPHALT._replace(id="L1")]
    assert run(moved, f"{FACTS}, like_jobs: 1", notes={"a.md": "New."}).proposal(RAP).id == before.id


def test_a_limit_holds_only_on_the_lines_and_the_lever_that_its_trigger_matches():
    evidence = run([line("Subgrade undercutting"), line("Culvert")]).evidence
    undercut, culvert = evidence.baseline.lines
    assert evidence.limit("stabilise-soil", undercut, "price") == 0.6
    assert evidence.limit("stabilise-soil", undercut, "quantity") == 0.3
    assert evidence.limit("stabilise-soil", culvert, "price") == 0.3


def test_a_kind_that_rests_on_named_lines_raises_the_limit_on_no_others():
    lines = [line("Linux m5.large instance"), line("Linux c5.large instance")]
    evidence = run(lines, "cpu_p95: {L1: 1%}, network_p95: {L1: 0}", recurs="yearly").evidence
    assert [evidence.limit("idle-compute", x, "quantity") for x in evidence.baseline.lines] == [1, 0.3]


def test_a_saving_above_the_limit_is_held_to_it():
    facts = "soil_can_be_stabilised: yes, stabilisation_cost: 10000"
    proposal = run([line("Subgrade undercutting")], facts).proposal("stabilise-soil")
    assert proposal.likely_saving == 60_000 and "limit of 60%" in proposal.workings
