from hypothesis import given
from hypothesis import strategies as st

from savefold.validate.result import ValidatedProposal
from tests.validate.support import checked, evidence_of, together

CODES = ["a", "b", "c", "d"]
lines = st.tuples(*(st.tuples(st.just(code), st.integers(1, 500), st.integers(1, 90_000)) for code in CODES))
ranges = st.lists(st.floats(-0.5, 1), min_size=3, max_size=3).map(
    lambda three: dict(zip(("low", "likely", "high"), sorted(three), strict=True))
)
effects = st.lists(
    st.fixed_dictionaries(
        {"line": st.sampled_from(CODES), "lever": st.sampled_from(["quantity", "price"]), "reduction": ranges}
    ),
    min_size=1,
    max_size=5,
    unique_by=lambda effect: (effect["line"], effect["lever"]),
)
uncertainties = st.sampled_from([0, 0.17, 0.6])


def validated(evidence, measures):
    results = [checked(evidence, f"m{n}", effects=each) for n, each in enumerate(measures)]
    return [result for result in results if isinstance(result, ValidatedProposal)]


@given(lines, effects, uncertainties)
def test_percentiles_are_ordered(lines, effects, uncertainty):
    evidence = evidence_of(lines, [{"max_reduction": 1}], uncertainty=uncertainty)
    proposal = checked(evidence, effects=effects, implementation_cost={"low": 0, "likely": 50, "high": 900})
    assert list(proposal.curve) == sorted(proposal.curve)
    for band in (proposal.saving, proposal.net_value):
        assert band.p10 <= band.p50 <= band.p90


@given(lines, st.lists(effects, min_size=1, max_size=6), uncertainties, st.sampled_from([1, 0.4]))
def test_a_combined_saving_is_never_above_the_cost_or_the_constraint(lines, measures, uncertainty, cap):
    evidence = evidence_of(lines, [{"max_reduction": cap}], uncertainty=uncertainty)
    if proposals := validated(evidence, measures):
        named = {line for proposal in proposals for line in proposal.lines}
        cost = sum(q * price for code, q, price in lines if code in named)
        assert together(evidence, proposals).p90 <= cap * cost + 0.01


@given(lines, st.lists(effects, min_size=2, max_size=4), st.randoms(use_true_random=False))
def test_the_order_of_rows_effects_and_measures_is_irrelevant(lines, measures, random):
    def results(lines, measures):
        evidence = evidence_of(lines, [{"max_reduction": 1}], uncertainty=0.17)
        proposals = validated(evidence, measures)
        figures = [(p.id, p.saving, p.net_value, p.ceiling) for p in proposals]
        return figures, together(evidence, random.sample(proposals, len(proposals)))

    shuffled = [random.sample(each, len(each)) for each in measures]
    assert results(lines, measures) == results(random.sample(lines, len(lines)), shuffled)
