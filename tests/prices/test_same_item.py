"""Wordings that are one item: by themselves, or by a person's word."""

import pytest

from savefold.prices.items import wording
from savefold.prices.reference import load_prices
from savefold.propose.price_rule import propose_by_price
from tests.prices.histories import FILE, agreed, evidence, line, offers, table


@pytest.mark.parametrize("remark", ["(Item P-152)", "\n(Section 012200)", "[Spec. 203.04]", "(P-152)"])
def test_a_specification_number_changes_nothing(remark):
    assert wording(f"Excavation {remark}") == wording("Excavation")


@pytest.mark.parametrize("remark", ["(12 inch)", "(Class 2)", "(C-900)", "(Item P-152, Type B)", "(300)"])
def test_a_size_or_class_in_brackets_is_kept(remark):
    assert wording(f"Pipe {remark}") != wording("Pipe")


@pytest.mark.parametrize(
    "other",
    [
        {"description": "Storm Sewer, Cl A, 18 inch"},
        {"description": "Storm Sewer, Cl B, 12 inch"},
        {"unit": "ft"},
        {"price": 50_000},
    ],
)
def test_no_other_size_class_unit_or_order_of_price_is_suggested(other):
    assert not offers(agreed(), line(**{"description": "Storm Sewer, Cl A, 12 inch"} | other)).unchecked


def test_a_suggested_match_is_used_only_once_it_is_confirmed():
    mine = line(description="Storm Sewer, Cl A, 12 inch")
    before = offers(agreed(), mine)
    (near,) = before.unchecked[0].nearest
    assert not before.candidates and near.prices == 10
    prices = load_prices({FILE: table(agreed()), "shared/prices/sewer.md": near.concept.encode()})
    after = propose_by_price(evidence([mine], "another"), prices, 1000)
    assert not after.unchecked and "as matched in shared/prices/sewer.md" in after.candidates[0].workings
