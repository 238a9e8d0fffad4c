from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from savefold.propose.detectors.overstated import is_overstated
from tests.catalogue.projects import line, run, run_files

DUPLICATE, ABOVE = "duplicate-charge", "amount-above-quantity-times-price"


def charge(description="Survey", amount=5000, supplier="Fjord Survey AS", reference="INV-204", **more):
    return line(description, 1, "", amount, supplier=supplier, reference=reference, **more)


def test_the_later_of_two_charges_is_recovered_to_the_cent():
    later = charge("Survey (reminder)", supplier="FJORD SURVEY AS.", reference="inv-204", date="2026-03-02")
    proposal = run([later, charge(date="2026-02-01")]).proposal(DUPLICATE)
    assert proposal.lines == ("L1",)
    assert proposal.saving.p10 == proposal.saving.p90 == 5000
    assert {c.line for c in proposal.evidence if c.line} == {"L1", "L2"}


def test_a_repeat_among_yearly_costs_comes_back_only_once():
    proposal = run([charge(), charge()], recurs="yearly", discount_rate=0).proposal(DUPLICATE)
    assert proposal.saving.per == "once"
    assert proposal.net_value.p50 == 5000


@pytest.mark.parametrize(
    "other", [charge(reference="INV-205"), charge(supplier="Other AS"), charge(amount=5001)]
)
def test_charges_that_differ_are_not_duplicates(other):
    assert not run([charge(), other]).offers.candidates


@pytest.mark.parametrize("reference", ["", "n/a", "Direct debit", "0"])
def test_a_placeholder_is_not_a_reference(reference):
    assert not run([charge(reference=reference)] * 2).offers.candidates


@pytest.mark.parametrize(
    ("lines", "reading"),
    [
        ([charge("Rent", date=f"2026-0{month}-01") for month in (1, 2)], "instalments"),
        ([charge("Instalment 1 of 2"), charge("Instalment 2 of 2")], "equal parts"),
        ([charge("Part 1 of 2"), charge("Part 2 of 2")], "equal parts"),
        ([charge(section="North"), charge(section="South")], "equal parts"),
        ([charge(), charge(), charge(amount=-5000, reference="CN-9")], "credit"),
    ],
)
def test_a_repeat_with_an_innocent_reading_is_only_mentioned(lines, reading):
    assert reading in run(lines).miss(DUPLICATE).reason


def test_the_limit_of_an_exact_kind_holds_only_on_the_faulty_line():
    evidence = run(
        [charge(), charge(), charge(reference="7"), line("Kerb", 10, "m", 50, amount=5000)]
    ).evidence
    assert [evidence.limit(DUPLICATE, x, "quantity") for x in evidence.baseline.lines] == [0.3, 1, 0.3, 0.3]
    assert [evidence.limit(ABOVE, x, "price") for x in evidence.baseline.lines] == [0.3, 0.3, 0.3, 1]


def test_a_duplicate_is_found_in_a_file_and_may_be_taken_whole():
    table = "supplier,invoice,description,amount\nAcme,A1,Pumps,900\nAcme,A2,Pipes,400\nAcme,A1,Pumps,900\n"
    result = run_files({"spend.csv": table.encode()})
    proposal = result.proposal(DUPLICATE)
    repeat = result.evidence.baseline.by_id[proposal.lines[0]]
    assert proposal.likely_saving == 900
    assert result.evidence.limit(DUPLICATE, repeat, "quantity") == 1


def test_a_real_invoice_split_between_two_teams_is_not_a_duplicate(data):
    name = "uk_environment_agency_2010-09.csv"
    result = run_files({name: (data / "tables" / name).read_bytes()})
    assert any("Halcrow" in miss.reason for miss in result.offers.near_misses)
    assert not any("Halcrow" in proposal.title for proposal in result.proposals())


def test_an_amount_that_does_not_multiply_is_found_in_a_file():
    table = "description;quantity;unit_price;amount\nKerb;430;215,00;94250,00\nPipe;10;80,50;805,00\n"
    assert run_files({"costs.csv": table.encode()}).proposal(ABOVE).likely_saving == 1800


def test_a_slipped_digit_is_proposed_exactly():
    proposal = run([line("Guardrail", 430, "m", 215, amount=924_500)]).proposal(ABOVE)
    assert proposal.saving.p10 == proposal.saving.p90 == 832_050
    assert proposal.workings == "924,500 - 430 x 215 = 832,050."


@pytest.mark.parametrize(
    ("lines", "reading"),
    [
        ([line("Pipe", n, "m", 80, amount=n * 100) for n in (10, 20, 30)], "tax or a mark-up"),
        ([line("Seats", 10, "each", 50, amount=6000)], "months"),
        ([line("Wall", 10, "m2", 50, amount=amount) for amount in (700, 850, 990)], "leaves out"),
    ],
)
def test_a_table_that_multiplies_in_its_own_way_is_only_mentioned(lines, reading):
    assert reading in run(lines).miss(ABOVE).reason


@given(st.decimals("0.5", "100000", places=5), st.decimals("1.5", "10000", places=5))
def test_rounding_of_the_printed_figures_is_never_an_error(quantity, price):
    cents = Decimal("0.01")
    printed = line(
        "Item", quantity.quantize(cents), "m", price.quantize(cents), amount=round(quantity * price)
    )
    assert not is_overstated(printed)
