"""What is forecast for a line, and how it is explained."""

import random
import re
from dataclasses import replace
from functools import partial
from statistics import median

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from harness import SEED, seeds
from harness.office import note
from savefold.prices.reference import KIND, load_prices
from savefold.propose.price_rule import propose_by_price
from savefold.validate.result import ValidatedProposal
from savefold.validate.validator import validate
from tests.prices.histories import FILE, PIPE, agreed, evidence, line, market, offers, reduction, reference


@pytest.mark.parametrize("count", [5, 10, 200])
@pytest.mark.parametrize("over", [None, 1, 1.1, 1.5])
def test_a_line_well_above_consistent_prices_is_forecast_to_fall_towards_them(count, over):
    found = reduction(agreed(count, over=over))
    assert 0.25 < found.likely < 0.34
    assert found.low < 1 / 3 < found.high


@pytest.mark.parametrize("over", [None, 1, 1.5])
@pytest.mark.parametrize("price", [60, 100, 101])
def test_a_line_at_or_below_the_reference_gives_nothing(over, price):
    found = offers(agreed(40, over=over), line(price), minimum=0)
    assert not found.candidates and not found.near_misses


def test_a_gap_wider_than_any_in_the_history_still_closes():
    rows = agreed(200)
    for at, row in enumerate(rows):
        row["estimate"] = row["price"] = 90 + at * 7 % 21
    assert reduction(rows).likely > 0.15


def test_thin_history_gives_nothing_or_a_wide_range():
    assert reduction(agreed(2)) is None
    assert "too few prices" in offers(agreed(2)).near_misses[0].reason
    thin, thick = reduction(agreed(3)), reduction(agreed(40))
    assert thin.high - thin.low > 3 * (thick.high - thick.low)


def test_one_comparable_will_do_only_where_such_evidence_has_a_record():
    assert reduction(market() + agreed(1, over=1.1), line(250)) is None
    pairs = [row | {"description": f"Rare {at % 30} {at // 60}"} for at, row in enumerate(market(40))]
    (thin,) = offers(pairs + agreed(1, over=1.1), line(250)).candidates
    spread = thin.measure.effects[0].reduction
    assert "thin evidence" in thin.workings and spread.high - spread.low > 0.3


def test_scattered_prices_give_a_range_that_starts_below_zero():
    rows = [row | {"price": price} for row, price in zip(agreed(), [60, 80, 100, 130, 170] * 2, strict=True)]
    found = reduction(rows)
    assert found.low < 0 < found.likely


def test_a_small_order_may_cost_more_than_a_large_one():
    rows = [
        row | {"quantity": quantity, "price": round(800 * quantity**-0.3, 2)}
        for row, quantity in zip(agreed(20), [10, 100, 1000, 10_000] * 5, strict=True)
    ]
    assert reduction(rows, line(200, quantity=100), minimum=0) is None
    assert reduction(rows, line(100, quantity=10_000)).likely == pytest.approx(0.5, abs=0.05)


def test_no_discount_is_invented_for_a_quantity_that_was_never_bought():
    assert reduction(agreed(30), line(100, quantity=1_000_000)) is None


def test_old_prices_are_brought_up_to_date():
    rows = [row for age in range(6) for row in agreed(12, 100 / 1.1**age, 2024 - age, f"y{age}")]
    assert reduction(rows, line(100)) is None
    (found,) = offers(rows).candidates
    assert found.measure.effects[0].reduction.likely == pytest.approx(0.3, abs=0.03)
    assert "age: +9." in found.workings


def test_one_mistyped_year_does_not_age_the_other_prices():
    rows = agreed(30)
    rows[0]["date"] = "2042-01-15"
    assert reduction(rows).likely == pytest.approx(reduction(agreed(30)).likely, abs=0.02)


def test_a_gap_closes_less_where_the_estimators_were_right_about_such_gaps():
    knowing = [row | {"estimate": row["price"]} for row in market()]
    dear = line(15, "Item 1", 400)
    blind = reduction(market(), dear, minimum=0)
    informed = reduction(knowing, dear, minimum=0)
    assert blind.likely > 0.15 and (informed is None or informed.likely < 0.05)


def test_without_estimates_the_forecast_says_that_it_is_uncalibrated():
    (without,), (with_them,) = offers(agreed()).candidates, offers(agreed(over=1.1)).candidates
    assert "uncalibrated" in without.workings and without.basis == "generic"
    assert "uncalibrated" not in with_them.workings and with_them.basis == "project"


def test_other_projects_estimates_are_never_comparables():
    assert reduction(agreed(20, level=150, over=0.6)) is None


def test_a_token_bid_is_no_comparable():
    (found,) = offers(agreed() + agreed(3, level=0.01, name="token")).candidates
    assert min(cited.price for cited in found.evidence) > 90


def test_citations_are_rows_of_the_history():
    rows = agreed(30)
    (found,) = offers(rows).candidates
    assert len(found.evidence) == 8
    for cited in found.evidence:
        row = rows[cited.row - 2]
        assert (cited.kind, cited.file) == ("price", FILE) and PIPE in cited.quote
        stated = cited.project, cited.date, cited.quantity, cited.price
        assert stated == (row["project"], row["date"], row["quantity"], row["price"])


def test_the_workings_can_be_redone_by_hand():
    (found,) = offers(market(), line(300, "Item 29", 5000)).candidates
    _, _, *steps = found.workings.splitlines()
    remarks = r"\([a-z][^)]*\)|From how \S+"
    factors, terms, forecast = (
        [float(x) for x in re.findall(r"-?\d+\.?\d*", re.sub(remarks, "", step).replace(" - ", " -"))]
        for step in steps
    )
    assert factors[0] * factors[1] * factors[2] == pytest.approx(factors[3], rel=0.002)
    assert 100 * (1 - factors[3] / 300) == pytest.approx(factors[4], abs=0.06)
    assert sum(terms[:3]) == pytest.approx(terms[3])
    assert terms[-1] == pytest.approx(100 * found.measure.effects[0].reduction.likely)
    assert 300 * (1 - terms[-1] / 100) == pytest.approx(forecast[3], abs=0.01)


def test_a_contracted_project_gets_a_reason_and_no_proposal():
    found = offers(agreed(), *(line(code=f"L{at}") for at in range(20)), stage="contracted")
    assert not found.candidates and len(found.near_misses) == 4
    assert "contracted" in found.near_misses[0].reason


def test_a_contracted_line_gets_no_proposal():
    site = evidence([line()])
    let = site.baseline.lines[0]._replace(attributes={"status": "Awarded"})
    site = replace(site, baseline=replace(site.baseline, lines=(let,)))
    assert not propose_by_price(site, reference(agreed()), 0).candidates


def test_a_protected_line_gets_a_reason_and_no_proposal():
    found = offers(agreed(), notes={"keep.md": note("constraint", lines=["L0005"], protected=True)})
    assert not found.candidates and "keep.md allow no reduction" in found.near_misses[0].reason


def test_a_price_of_another_order_is_queried_and_not_proposed():
    found = offers(agreed(), line(15_000))
    assert not found.candidates and "Check its unit" in found.near_misses[0].reason


def test_the_limit_follows_the_comparables_for_this_kind_and_lever_alone():
    prices, site = (
        reference(agreed(30)),
        evidence([line(200), line(100, code="L2"), line(9, "Kerb", code="L3")]),
    )
    limit = partial(prices.limit, site.bundle, site.baseline)
    dear, lean, unknown = site.baseline.lines
    first = limit(KIND, dear, "price")
    assert 0.5 < first < 0.6 and limit(KIND, dear, "price") == first
    assert limit(KIND, lean, "price") < 0.1
    assert limit(KIND, unknown, "price") is limit(KIND, dear, "quantity") is limit("x", dear, "price") is None


def test_the_order_of_rows_does_not_matter():
    rows, dear = market(40), line(300, "Item 29")
    mixed = random.Random(SEED).sample(rows, len(rows))
    assert offers(rows, dear).candidates[0].measure == offers(mixed, dear).candidates[0].measure


def test_a_new_row_hardly_moves_other_items():
    def moved(rows):
        dear, wild = line(300, "Item 29"), rows[-2] | {"project": "x", "price": 500}
        before, after = vars(reduction(rows, dear)), vars(reduction([*rows, wild], dear))
        return max(abs(after[point] - before[point]) for point in before)

    assert median(moved(market(40, seed=seed)) for seed in seeds(7)) <= 0.01


def test_no_history_gives_no_words():
    assert propose_by_price(evidence([line()]), load_prices({}), 0) == offers(agreed(), muted_kinds=[KIND])
    assert offers(agreed(), muted_kinds=["Price_above reference"]) == offers(agreed(), muted_kinds=[KIND])


AMOUNTS = st.floats(-4, 6).map(lambda power: round(10**power, 4))


@example([(1.0, 1.0, None)] * 5 + [(1.0, 1e5, None)] + [(1.0, 1.0, None)] * 2, 1e6)
@given(st.lists(st.tuples(AMOUNTS, AMOUNTS, st.none() | AMOUNTS), min_size=1, max_size=12), AMOUNTS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_whatever_the_history_each_proposal_passes_the_validator(numbers, price):
    rows = [
        row | dict(zip(("quantity", "price", "estimate"), each, strict=True))
        for row, each in zip(agreed(12), numbers, strict=False)
    ]
    prices, site = reference(rows), evidence([line(price, quantity=10_000)])
    site = replace(site, kind_limits=(partial(prices.limit, site.bundle, site.baseline),))
    for candidate in propose_by_price(site, prices, 0).candidates:
        assert isinstance(validate(candidate, site), ValidatedProposal)
        assert 0 < candidate.measure.effects[0].reduction.likely < 1
