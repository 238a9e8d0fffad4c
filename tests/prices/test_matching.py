"""Which agreed prices count as the same item."""

import pytest

from tests.prices.histories import PIPE, agreed, line, offers, reduction


@pytest.mark.parametrize(
    "spelling", ["SEWER CL A 12 INCH", "_Sewer, Cl. A, 12-inch", "Sewer,  Cl A, 12inch (B02 of 41025)"]
)
def test_case_spacing_and_punctuation_do_not_matter(spelling):
    assert reduction(agreed(), line(description=spelling, unit="Metre")) == reduction(agreed()) is not None


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        (PIPE, "Sewer, Cl A, 18 inch"),
        (PIPE, "Sewer, Cl B, 12 inch"),
        (PIPE, f"{PIPE}, Rem"),
        (PIPE, f"{PIPE}, Modified"),
        (PIPE, "Sewer, Cl A, 1.2 inch"),
        ("Pipe 1 1/2", "Pipe 11/2"),
        ("Culvert 6 by 14", "Culvert 14 by 6"),
        ("Pile 12'", 'Pile 12"'),
        ("Tree < 6 m", "Tree > 6 m"),
        ("Sheet .5 mm", "Sheet 5 mm"),
    ],
)
def test_another_size_class_or_task_is_another_item(theirs, ours):
    rows = agreed(description=theirs)
    assert reduction(rows, line(description=theirs)) and not reduction(rows, line(description=ours))


@pytest.mark.parametrize(("theirs", "ours"), [("m", "ft"), ("ton", "tonne"), ("LSUM", "LS"), ("Dlr", "Dlr")])
def test_other_units_and_lump_sums_are_never_compared(theirs, ours):
    assert reduction(agreed(unit=theirs), line(unit=ours)) is None


def test_currencies_are_never_mixed():
    assert reduction(agreed(currency="EUR"), currency="NOK") is None
    both = agreed(currency="nok") + agreed(level=9, name="euro", currency="EUR")
    found = offers(both, currency="NOK")
    assert all(cited.price > 90 for cited in found.candidates[0].evidence) and not found.notices
    assert reduction(both) is None


@pytest.mark.parametrize(("theirs", "ours"), [({"currency": "NOK"}, {}), ({}, {"currency": "NOK"})])
def test_a_stated_currency_meets_an_unstated_one_only_with_a_notice(theirs, ours):
    found = offers(agreed(**theirs), **ours)
    assert found.candidates and "states no currency" in found.notices[0].message
    assert not offers(agreed()).notices


def test_a_project_is_never_compared_with_itself():
    own = agreed(level=20, over=7, project="New")
    assert reduction(own) is None
    assert reduction(agreed(over=1.1) + own) == reduction(agreed(over=1.1))


def test_a_true_item_code_matches_other_wording():
    (found,) = offers(agreed(code="402-0987"), line(description="Storm drain", code="402-0987")).candidates
    assert "item code (402-0987)" in found.workings


def test_a_true_item_code_joins_wordings_within_the_history():
    rows = agreed(2, code="402-0987") + agreed(2, name="more", code="402-0987", description="Sewer pipe")
    assert len(offers(rows, line(code="402-0987")).candidates[0].evidence) == 4


def test_a_code_does_not_bridge_sizes_or_units():
    rows = agreed(code="402-0987")
    assert reduction(rows, line(description="Sewer, Cl A, 18 inch", code="402-0987")) is None
    assert reduction(rows, line(unit="ft", code="402-0987")) is None


@pytest.mark.parametrize("code", ["L0005", "1", "0010", "2.1", "Item 4"])
def test_a_line_number_identifies_nothing(code):
    assert reduction(agreed(code=code), line(description="Sewer, Rem", code=code)) is None


def test_a_code_that_projects_use_for_different_things_identifies_nothing():
    things = ["Kerb", "Fence", "Cable", "Gutter", "Rail"] * 2
    rows = [row | {"description": thing} for row, thing in zip(agreed(code="AB-17"), things, strict=True)]
    assert reduction(rows, line(description="Drain", code="AB-17")) is None
