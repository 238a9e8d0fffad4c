"""Public cost files, against their known answers."""

from typing import NamedTuple

import pytest

from savefold_daemon.fs.folders import read_bundle_folder
from tests.baseline.styles import read


class Known(NamedTuple):
    total: float
    lines: int | None = None
    currency: str | None = None
    times_a_year: int | None = None
    asks: bool | None = False
    """Whether it must ask, with the total among its candidates. None allows either."""


KNOWN = {
    "att_fy2023_income.html": Known(98_967e6, 5, asks=True),
    "bill_total_due_beside_rates.pdf": Known(83.55, currency="USD"),
    "br_school_orcamento.csv": Known(6_702_682.36, 629),
    "building_structure_boq.xlsx": Known(185_442_382.50, 520),
    "cost_explorer_wide.csv": Known(135.2512, currency="USD"),
    "currencies_in_formats.xlsx": Known(15_000, 1, asks=True),
    "currency_in_total_row.csv": Known(51.70, currency="EUR"),
    "de_moers_haushalt.csv": Known(775_222.78, 2119, asks=True),
    "debit_credit_column.csv": Known(1_655.50, currency="EUR", asks=None),
    "dinar_code_in_cell.csv": Known(52.5, currency="KWD", asks=None),
    "dutch_invoice_subtotal.csv": Known(682.45, currency="EUR", asks=None),
    "focus_sample.csv": Known(20.52022673),
    "formula_never_calculated.xlsx": Known(264_000, asks=True),
    "fr_it_devis.xlsx": Known(48_205.23, 23),
    "gaeb_bid.x84": Known(5_380, currency="EUR"),
    "in_building_boq.pdf": Known(11_689_393.85, 78),
    "invoice_summary_and_detail.pdf": Known(58.30, 4, "USD"),
    "merged_supplier.xlsx": Known(4_602, 4),
    "no_drone_budsjett.xlsx": Known(17_630, 13),
    "np_road_bill.xlsx": Known(5_854_224, 13, asks=True),
    "partial_total_without_total_word.csv": Known(60_000, currency="EUR", times_a_year=1),
    "perkinelmer_fy2000_income.txt": Known(1_006_142e3, 3, asks=True),
    "price_on_lower_baseline.pdf": Known(5_285, 10),
    "price_per_hundred.csv": Known(234, asks=None),
    "price_per_litre.csv": Known(444.94, asks=None),
    "profit_and_loss_indented.xlsx": Known(24_391.15, times_a_year=1),
    "quoted_and_estimated_columns.csv": Known(46_100, asks=None),
    "rate_among_amounts.xlsx": Known(520_250, 3),
    "register_budget_unit.pdf": Known(3_206.35),
    "register_single_checks.csv": Known(3_057.55),
    "second_table_below.xlsx": Known(72_961, 4, asks=None),
    "shown_in_thousands.xlsx": Known(17_450_000, currency="NOK"),
    "space_after_comma.csv": Known(271_500, currency="KES"),
    "summary_box_above_detail.pdf": Known(75.50, 3, "USD", times_a_year=12),
    "swiss_three_decimals.csv": Known(105.05, currency="CHF", asks=None),
    "total_word_in_description.csv": Known(4_770.75, 6, times_a_year=12),
    "ubl_invoice.xml": Known(186, currency="EUR"),
    "uk_environment_agency_2010-09.csv": Known(38_781_846.96, 262),
    "unknown_sheet_dropped.xlsx": Known(9_840, asks=True),
    "us_mdot_i75_bidtab.xlsx": Known(48_388_785.99, 391, asks=True),
    "us_portland_road_bidtab.xlsx": Known(2_797_065, 19, asks=True),
    "usage_quantity_and_cost.csv": Known(3.087362),
    "word_table.docx": Known(1_690),
    "years_with_footnote_mark.csv": Known(12_670, 3, asks=True),
}


def public(data, name, keys="", answer=""):
    (path,) = [
        each for folder in ("misread", "tables", "documents") for each in data.glob(f"{folder}/{name}*")
    ]
    answer = f"---\ntype: costs\nfile: {path.name}\n{keys}\n---\n" if keys else answer
    return read({path.name: path.read_bytes()} | ({"answer.md": answer} if answer else {}))


@pytest.mark.parametrize("name", KNOWN)
def test_a_file_gives_its_known_total_unaided_or_after_one_answer(data, name):
    known, baseline = KNOWN[name], public(data, name)
    total = pytest.approx(known.total, abs=0.02 if known.total > 100 else 1e-6, rel=0)
    assert known.asks in (None, bool(baseline.questions))
    if baseline.questions:
        (question,) = baseline.questions
        assert total in [choice.total for choice in question.candidates]
        right = next(choice for choice in question.candidates if choice.total == total)
        baseline = public(data, name, answer=right.concept)
    assert (baseline.questions, float(baseline.total)) == ((), total)
    assert known.lines in (None, len(baseline.by_id))
    assert known.currency in (None, baseline.currency)
    if known.times_a_year:
        assert {(line.per, line.to_year) for line in baseline.lines} == {("yearly", known.times_a_year)}


def test_every_file_has_a_known_answer(data):
    files = [path for folder in ("misread", "tables", "documents") for path in (data / folder).iterdir()]
    assert {path.name for path in files if path.is_file()} == set(KNOWN)


def test_euros_in_a_cell_format_are_asked_about_in_a_dollar_project(data):
    (question,) = read(read_bundle_folder(data / "misread/euro_format_in_usd_project").files).questions
    assert "EUR" in question.message and "USD" in question.message


def test_a_merged_supplier_holds_for_each_of_its_rows(data):
    suppliers = [line.attributes.get("supplier") for line in public(data, "merged_supplier").lines]
    assert suppliers == ["North Ltd"] * 3 + ["South Ltd"]


def test_a_check_of_one_row_needs_no_total_of_its_own(data):
    assert public(data, "register_single_checks").notices == ()


def test_years_are_offered_by_name(data):
    (question,) = public(data, "years_with_footnote_mark").questions
    assert "year" in question.message
    for year in ("2023", "2024", "2025"):
        assert any(year in choice.label for choice in question.candidates)


@pytest.mark.parametrize(
    ("name", "keys", "count", "total"),
    [
        ("us_portland", "columns: {amount: Engineer's Estimate}", 19, 3_875_250),
        ("us_portland", "columns: {quantity: C, unit_price: G, amount: H}", 19, 2_797_065),
        ("us_mdot", "where: {Rank: 1}", 391, 48_388_785.99),
        ("de_moers", "columns: {amount: Plan 2017}", 2119, 775_222.78),
        ("att", "columns: {amount: 2023}", 5, 98_967e6),
        ("perkinelmer", "columns: {amount: 2000}\nsection: cost of sales", 3, 1_006_142e3),
    ],
)
def test_a_real_file_asks_and_is_right_after_the_answer(data, name, keys, count, total):
    (question,) = public(data, name).questions
    assert total in [choice.total for choice in question.candidates]
    baseline = public(data, name, keys)
    assert (baseline.questions, len(baseline.by_id), float(baseline.total)) == ((), count, total)


def test_the_bill_whose_printed_total_is_too_low_says_by_how_much(data):
    (question,) = public(data, "np_road").questions
    assert "579,130" in question.message


def test_the_billing_sample_gives_both_of_its_totals(data):
    assert float(public(data, "focus").total) == pytest.approx(20.52022673)
    assert float(public(data, "focus", "columns: {amount: EffectiveCost}").total) == pytest.approx(
        14.97651419
    )


def test_the_road_bundles_keep_every_line(data):
    baselines = [read(read_bundle_folder(folder).files) for folder in (data / "roads/bundles").iterdir()]
    assert [each for baseline in baselines for each in (*baseline.questions, *baseline.notices)] == []
    assert sum(len(baseline.by_id) for baseline in baselines) == 16_256


@pytest.mark.parametrize("name", ["acme_retail", "ga4"])
def test_a_knowledge_bundle_without_costs_only_asks_for_them(data, name):
    (question,) = read(read_bundle_folder(data / "okf" / name).files).questions
    assert "no cost table" in question.message
