"""Published comparisons, reproduced through the built-in kinds."""

import pytest

from savefold.validate.combine import compatible
from tests.catalogue.projects import line, run


def test_of_two_ways_to_treat_a_subgrade_only_the_better_counts():
    result = run(
        [line("Subgrade undercut and replace", 1, "LS", 59_360)],
        "soil_can_be_stabilised: yes, stabilisation_cost: 33750, "
        "geogrid_allowed: yes, geogrid_section_cost: 41771",
    )
    both = result.proposals()
    assert {p.kind: p.likely_saving for p in both} == {"stabilise-soil": 25_610, "geogrid-subgrade": 17_589}
    assert {p.basis for p in both} == {"project"}
    assert [p.likely_saving for p in compatible(both)] == [25_610]


@pytest.mark.parametrize(
    ("price", "share", "allowed", "then"),
    [("44.50", 0, 17, 38.36), ("44.50", 0, 27, 34.75), ("38.36", 17, 27, 34.75)],
)
def test_the_price_of_asphalt_falls_with_its_recycled_content(price, share, allowed, then):
    facts = f"rap_share: {share}%, rap_allowed: {allowed}%, rap_discount: 0.8115"
    proposal = run([line("Hot mix asphalt", 1000, "ton", price)], facts).proposal("more-recycled-asphalt")
    assert float(price) - proposal.likely_saving / 1000 == pytest.approx(then, abs=0.005)


def test_a_value_study_is_not_added_to_the_measures_that_it_stands_for():
    facts = "soil_can_be_stabilised: yes, value_study_held: no, design_complete: 20%, value_study_cost: 500"
    both = run([line("Subgrade undercutting"), line("Culvert")], facts).proposals()
    assert len(both) == 2
    assert [p.kind for p in compatible(both)] == ["stabilise-soil"]
