import random
from statistics import NormalDist, mean

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from harness import SEED
from savefold.learn.outcomes import ObservedRatio, correction
from savefold.validate.result import Adjustment
from savefold.validate.validator import validate
from tests.learning.school import Site

NEW = Site("new")


def share(school, site=NEW):
    return school.forecast(site).saving.p50 / site.proposal.saving.p50


def breadth(proposal):
    return (proposal.saving.p90 - proposal.saving.p10) / proposal.saving.p50


def test_outcomes_move_their_own_kind_a_little_at_first_and_then_all_the_way(school):
    school.outcomes(0.6)
    assert 0.8 < share(school) < 0.95
    school.outcomes(*[0.6] * 19)
    assert share(school) == pytest.approx(0.6, abs=0.02)
    learnt = school.forecast(NEW)
    assert (learnt.id, learnt.ceiling) == (NEW.proposal.id, NEW.proposal.ceiling)
    assert learnt.unadjusted.p50 == NEW.proposal.saving.p50
    assert "20 outcomes" in learnt.adjustment.note
    assert school.forecast(Site("new", kind="other")).adjustment is None


def test_a_plain_approval_says_nothing_about_accuracy(school):
    school.teach(Site("old"), "approved")
    assert school.forecast(NEW).adjustment is None


def test_experts_figures_count_but_less_than_outcomes(school):
    school.outcomes(*[0.5] * 5, decision="approved")
    assert 0.6 < share(school) < 0.9
    school.outcomes(*[1.5] * 5)
    assert share(school) > 1.1


def test_one_mistyped_outcome_does_little(school):
    school.outcomes(1, 1, 9, 1, 1)
    assert share(school) == pytest.approx(1, abs=0.02)


def test_outcomes_at_or_below_zero_leave_a_small_forecast(school):
    school.outcomes(*[0, -0.5, -0.2] * 5)
    assert 0 < share(school) < 0.1


def test_outcomes_that_agree_narrow_the_range(school):
    school.outcomes(*[0.98, 1.02] * 6)
    assert breadth(school.forecast(NEW)) < 0.85 * breadth(NEW.proposal)


@pytest.mark.parametrize("site", [{}, {"reduction": 0.1}, {"reduction": 0.1, "about": {"uncertainty": 0}}])
@pytest.mark.parametrize(("outcomes", "within"), [(5, 0.1), (20, 0.06), (60, 0.035)])
def test_on_average_the_range_widens_until_it_holds_four_in_five_later_outcomes(site, outcomes, within):
    """One history can be unlucky: that of 60 outcomes holds 5 points more or less, whatever the method."""
    new, truth, chance, held = Site("new", **site), NormalDist(0.8, 0.35), random.Random(SEED), []
    proposed = new.proposal.saving
    spread = (proposed.p90 - proposed.p10) / (2 * proposed.p50)
    for _ in range(150):
        ratios = truth.samples(outcomes, seed=chance.random())
        learnt = correction([ObservedRatio(True, ratio, spread) for ratio in ratios])
        adjustment = learnt.adjustment(new.evidence.bundle.project.uncertainty)
        band = validate(new.candidate, new.evidence, adjustment).saving
        held.append(truth.cdf(band.p90 / proposed.p50) - truth.cdf(band.p10 / proposed.p50))
    assert mean(held) == pytest.approx(0.8, abs=within)


def test_outcomes_that_scatter_widen_the_range(school):
    school.outcomes(*[0.3, 1, 1.7] * 4)
    assert breadth(school.forecast(NEW)) > 1.5 * breadth(NEW.proposal)


@given(
    st.floats(0.01, 0.3),
    st.floats(0, 1),
    st.floats(1, 3),
    st.builds(Adjustment, centre=st.floats(0.05, 3), width=st.floats(0.4, 10), least_spread=st.floats(0, 3)),
    st.booleans(),
)
@example(0.28125, 0, 3, Adjustment(centre=2, width=0.5), False)
@example(0.28125, 0, 3, Adjustment(centre=2, width=0.5), True)
def test_learning_never_lifts_a_forecast_past_its_ceiling(likely, below, above, adjustment, both_levers):
    levers = ("quantity", "price") if both_levers else ("quantity",)
    likely /= len(levers)
    reduction = {"low": likely * below, "likely": likely, "high": likely * above}
    site = Site(
        "new", effects=[{"line": "05.2", "lever": lever, "reduction": {**reduction}} for lever in levers]
    )
    learnt = validate(site.candidate, site.evidence, adjustment)
    assert learnt.ceiling == site.proposal.ceiling
    assert learnt.likely_saving <= learnt.ceiling
    assert learnt.saving.p50 <= max(learnt.ceiling, learnt.unadjusted.p50)
    assert learnt.saving.p10 <= learnt.saving.p50 <= learnt.saving.p90
