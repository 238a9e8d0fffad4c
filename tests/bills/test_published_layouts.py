"""Bills and payments in the columns that utilities and ledgers give them."""

from datetime import date

import pytest

from savefold import read_costs
from tests.bills.test_series import months


def monthly(header, row):
    """Three months of one meter, whose use is 1,100, 1,200 and 1,300."""
    rows = (row.format(month=month, use=1000 + 100 * month) for month in (1, 2, 3))
    return read_costs({"export.csv": "\n".join((header, *rows)).encode()})


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("MPAN,Date,kWh,Standing charge,Net,VAT,Gross", "12000512,2026-0{month}-28,{use},31,250,50,300"),
        ("MPAN,Date,kWh,Base imponible,IVA,Total factura", "12000512,2026-0{month}-28,{use},250,50,300"),
        ("meter_id,bill_date,total_kwh,total_cost", "12000512,2026-0{month}-28,{use},250"),
        ("Zähler;Datum;Verbrauch;Nettobetrag;USt;Bruttobetrag", "1ESY5;28.0{month}.2026;{use};250;50;300"),
        ("Anläggnings-ID;Månad;Förbrukning;Kostnad", "7359912;2026-0{month};{use};250"),
        ("Bill date,Consumption ID,Usage/Quantity,Cost", "2026-0{month}-28,7{month},{use},250"),
        (
            "Bill date,Usage (CCF),Current charges total,Previous balance,Amount due",
            "2026-0{month}-28,{use},250,7{month},32{month}",
        ),
    ],
)
def test_a_bills_cost_and_use_are_found_among_its_other_figures(header, row):
    baseline = monthly(header, row)
    assert [(line.amount, line.quantity) for line in baseline.lines] == [(750, 3600)]


def test_use_per_day_times_days_is_no_amount():
    text = "Read date,Usage,Days,Usage per day,Charge\n"
    text += "1/18/2026,186,31,6.00,$327.58\n2/17/2026,135,30,4.50,$224.42\n"
    assert read_costs({"gas.csv": text.encode()}).total == 552


def test_a_ledgers_years_and_counters_are_no_amount():
    header = "Voucher line,Distribution line,Fiscal month,Fiscal year,Year,Vendor name,Monetary amount\n"
    rows = "1,1,1,2026,2026,Acme,10.50\n1,1,1,2026,2026,Bolt,20.25\n1,1,1,2026,2026,Cole,9.25\n"
    assert read_costs({"checkbook.csv": (header + rows).encode()}).total == 40


def test_a_kind_of_document_is_no_currency():
    text = "Belegart;Text;Betrag;Hauswährung\nKR;Miete;10,50;EUR\nKR;Strom;20,50;EUR\n"
    assert read_costs({"kreditoren.csv": text.encode()}).currency == "EUR"


def test_a_supplier_goes_by_its_name_and_not_its_number():
    text = "Vendor,Vendor name,Description,Amount\n4001,Acme,Pipes,10\n4002,Bolt,Taps,20\n"
    assert [line.supplier for line in read_costs({"paid.csv": text.encode()}).lines] == ["Acme", "Bolt"]


@pytest.mark.parametrize(("header", "kinds"), [("Basis", ("Actual", "Estimated")), ("Read type", "AE")])
def test_an_estimated_reading_makes_no_other_line(header, kinds):
    rows = "".join(f"10012,Hall,2026-0{n}-28,{kinds[n % 2]},{100 * n}\n" for n in range(1, 6))
    lines = read_costs({"power.csv": f"Meter,Site,Date,{header},Amount\n{rows}".encode()}).lines
    assert [line.description for line in lines] == ["Meter 10012, Hall"]


@pytest.mark.parametrize("header", ["Description", "Work"])
def test_an_item_that_is_called_like_a_kind_of_reading_leaves_the_descriptions(header):
    text = f"Account no,{header},Amount\n6010,Design,120\n6020,Estimation,30\n6030,Survey,40\n"
    lines = read_costs({"costs.csv": text.encode()}).lines
    assert [line.description for line in lines] == ["Design", "Estimation", "Survey"]


@pytest.mark.parametrize(
    ("rows", "month"),
    [
        ("Acme,2025-12-20,2026-02-14,10\nBolt,2026-01-20,2026-02-16,20\n", "2026-02"),
        ("Acme,2026-01-14,2026-02-14,10\nBolt,2026-01-20,2026-03-16,20\n", "2026-01"),
    ],
)
def test_a_months_file_is_dated_by_the_column_that_it_was_chosen_by(rows, month):
    assert months({"ledger.csv": f"Supplier,Invoice date,Payment date,Amount\n{rows}"}) == {month: 30}


def test_even_steps_show_whether_the_day_or_the_month_comes_first():
    rows = "".join(f"10012,{month}/{day}/2026,100\n" for month, day in enumerate((8, 6, 6, 7, 6, 8), 1))
    series = read_costs({"gas.csv": f"Meter,Date,Amount\n{rows}".encode()}).series
    assert series.first.month == 1 and series.last >= date(2026, 6, 8) and not series.missing


@pytest.mark.parametrize(
    ("header", "spelling", "yearly"),
    [
        ("Month", "01/0{}/2026", 1200),
        ("Month", "{}/1/2026", 1200),
        ("Bill date", "05/0{}/2026", 1200),
        ("Date", "{}/1/2026", None),
    ],
)
def test_months_and_bills_do_not_come_day_after_day(header, spelling, yearly):
    rows = "".join(f"10012,{spelling.format(month)},100\n" for month in (1, 2, 3, 4))
    assert read_costs({"gas.csv": f"Meter,{header},Amount\n{rows}".encode()}).yearly_cost == yearly


@pytest.mark.parametrize("header", ["Meter", "Account number"])
def test_bills_without_words_have_a_line_for_each_meter_or_account(header):
    rows = "".join(f"1001{at},2026-0{n}-28,{'AE'[n % 2]},900,100\n" for n in range(1, 6) for at in (1, 2))
    lines = read_costs({"power.csv": f"{header},Date,Read type,kWh,Amount\n{rows}".encode()}).lines
    assert [line.description for line in lines] == ["Meter 10011", "Meter 10012"]


def test_a_meters_run_rate_holds_where_its_wordings_take_turns():
    rows = "".join(
        f"10012,{'Power' if n % 2 else 'Supply'},2026-0{n}-01,2026-0{n + 1}-01,{50 if n % 2 else 175}\n"
        for n in range(1, 6)
    )
    baseline = read_costs({"bills.csv": f"Meter,Description,From,To,Amount\n{rows}".encode()})
    assert baseline.yearly_cost == pytest.approx(1200, rel=0.01)


def test_a_standing_charge_is_not_offered_beside_the_total():
    header = "MPAN,Date,Day kWh,Night kWh,Day rate,Standing charge,Total ex VAT"
    assert monthly(header, "12000512,2026-0{month}-28,{use},470,0.23,31,250").total == 750


def test_a_month_in_a_name_goes_before_the_day_on_which_it_was_published():
    names = ("20260731 spend May 2026.csv", "20260829 spend June 2026.csv")
    assert months(dict.fromkeys(names, "Item,Amount\nRail,10\nHotels,20\n")) == {"2026-05": 30, "2026-06": 30}


def statement(month, sign="-"):
    rows = (f"2026-0{month}-1{n},Firm {n},{month}0{n},{sign}{n}0.00\n" for n in range(3, 8))
    return f"Date,Payee,Reference,Amount\n{''.join(rows)}".encode()


@pytest.mark.parametrize("names", [("2026-01", "2026-02", "2026-03"), ("bank Jan", "bank Feb", "bank March")])
def test_one_answer_holds_for_the_months_that_raise_its_question(names):
    files = {f"{name}.csv": statement(month) for month, name in enumerate(names[:2], 1)}
    (question,) = read_costs(files).questions
    files |= {"answer.md": question.candidates[0].concept.encode(), f"{names[2]}.csv": statement(3)}
    assert read_costs(files).total == 750


def test_an_answer_is_not_laid_on_a_month_that_did_not_ask():
    files = {"2026-01.csv": statement(1), "2026-02.csv": statement(2), "2026-03.csv": statement(3, "")}
    answers = {
        f"{at}.md": each.candidates[0].concept.encode() for at, each in enumerate(read_costs(files).questions)
    }
    assert read_costs(files | answers).total == 750


def test_a_later_month_with_other_signs_is_asked_about():
    files = {"2026-01.csv": statement(1)}
    files["all.md"] = read_costs(files).questions[0].candidates[0].concept.encode()
    files |= {"2026-02.csv": statement(2), "2026-03.csv": statement(3, "")}
    (question,) = read_costs(files).questions
    answered = (read_costs(files | {"march.md": each.concept.encode()}) for each in question.candidates)
    assert [(each.total, each.questions) for each in answered] == [(750, ()), (250, ()), (500, ())]


def marked(month, mark):
    """Three payments of 100, and one of 40 that bears the mark."""
    firms = enumerate(("Acme", "Bolt", "Cole"), 3)
    rows = [f"2026-0{month}-1{n},{name},{month}0{n},Debit,100.00" for n, name in firms]
    rows.append(f"2026-0{month}-19,Acme,{month}09,{mark},40.00")
    return "\n".join(("Date,Payee,Reference,Side,Amount", *rows)).encode()


@pytest.mark.parametrize("first", [1, 2, 3])
@pytest.mark.parametrize(("choice", "total"), [("Refunds", 1460), ("Income", 1580), ("Costs", 1700)])
def test_one_answer_about_credits_holds_in_months_with_and_without_them(first, choice, total):
    marks = enumerate(("Credit", "Debit", "Credit", "Refund", "Debit"), 1)
    files = {f"ledger 2026-0{month}.csv": marked(month, mark) for month, mark in marks}
    (question,) = read_costs(dict(list(files.items())[:first])).questions
    answer = next(each for each in question.candidates if each.label.startswith(choice))
    baseline = read_costs(files | {"answer.md": answer.concept.encode()})
    assert (baseline.total, baseline.questions) == (total, ())


def fiscal(label, months):
    rows = (f"10012,{label(year, month)},{date(year, month, 1):%B},500,100" for year, month in months)
    return read_costs({"export.csv": "\n".join(("Meter,Fiscal Year,Month,kWh,Cost", *rows)).encode()})


def from_july(year, month):
    return f"FY{year + (month > 6)}"


def from_april(year, month):
    return f"{year - (month < 4)}/{(year + (month > 3)) % 100}"


@pytest.mark.parametrize(
    ("label", "first", "count"),
    [(from_july, 1, 14), (from_july, 7, 12), (from_april, 4, 24), (from_april, 11, 4)],
)
def test_months_take_their_year_from_a_fiscal_year_whose_start_they_show(label, first, count):
    months = [(2025 + (n - 1) // 12, (n - 1) % 12 + 1) for n in range(first, first + count)]
    baseline = fiscal(label, months)
    assert [(row.date.year, row.date.month) for row in baseline.rows] == months
    assert baseline.yearly_cost == 1200


@pytest.mark.parametrize("months", [range(7, 10), range(1, 13)])
def test_a_fiscal_year_whose_start_is_not_shown_is_not_guessed(months):
    baseline = fiscal(lambda *_: "FY2026", [(2026, month) for month in months])
    assert not any(line.date for line in baseline.lines)
    assert "do not show when the fiscal year" in baseline.notices[0].message


def test_a_connections_periods_that_begin_on_the_first_are_months():
    header = "EAN;Periode van;Periode tot;Verbruik (kWh);Bedrag"
    baseline = monthly(header, "871687120000000017;01-0{month}-2026;;{use};250")
    assert [row.date.month for row in baseline.rows] == [1, 2, 3] and baseline.lines[0].quantity == 3600


def test_the_name_of_a_single_file_settles_its_days_and_months():
    text = b"Date,Supplier,Amount\n1/6/2026,Acme,10\n3/6/2026,Bolt,20\n"
    baseline = read_costs({"spend June 2026.csv": text})
    assert [line.date for line in baseline.lines] == [date(2026, 6, 1), date(2026, 6, 3)]


@pytest.mark.parametrize(
    ("header", "cells", "supplier"),
    [
        ("Contact,Invoice date", "Acme", "Acme"),
        ("Kreditor,Name 1,Datum", "400017,Acme", "Acme"),
        ("Contact,Date", "Ann", ""),
    ],
)
def test_a_supplier_is_known_by_its_name(header, cells, supplier):
    baseline = monthly(f"{header},Description,Amount", cells + ",2026-0{month}-28,Hosting,250")
    assert {line.supplier or "" for line in baseline.lines} == {supplier}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Current charges,Previous balance,Amount due", "250,7{month},32{month}"),
        ("Balance forward,Gas,Water rate,Total", "7{month},238,12,32{month}"),
        ("Balance forward,Gas,Stormwater,Total", "7{month},238,12,250"),
        ("Opening balance,Current charges,Amount due", "7{month},250,32{month}"),
        ("Previous balance,Payments,Current charges,Total", "7{month},50,250,27{month}"),
        (
            "Previous balance,Payment,Balance forward,Current charges,Total",
            "7{month},50,2{month},250,27{month}",
        ),
        ("Arrears,Current charges,Amount due", "7{month},250,32{month}"),
        ("Current charges,Arrears,Total", "250,7{month},32{month}"),
        ("Line rental in advance,Calls in arrears,Amount due", "100,150,250"),
        ("Salary,Arrears,Total", "200,50,250"),
        ("Previous balance,Payment received,Current charges,Amount due", "7{month},-50,250,27{month}"),
    ],
)
def test_a_previous_balance_is_no_new_cost(header, row):
    assert monthly(f"Date,{header}", "2026-0{month}-28," + row).total == 750


def test_an_amount_due_that_its_charges_do_not_explain_is_a_question():
    header = "Date,Previous balance,Set off,Current charges,Amount due"
    (question,) = monthly(header, "2026-0{month}-28,7{month},50,250,27{month}").questions
    assert 750 in [each.total for each in question.candidates]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Amount paid,Past due amount", "250,5{month}"),
        ("Previous balance,Late fee,Total paid", "7{month},5,250"),
    ],
)
def test_what_was_paid_gives_way_only_to_charges_that_explain_a_total(header, row):
    (question,) = monthly(f"Date,{header}", "2026-0{month}-28," + row).questions
    assert 750 in [each.total for each in question.candidates]


def test_a_bills_days_are_no_quantity_beside_several_uses():
    header = "From,To,Days,Import kWh,Export kWh,Amount"
    (line,) = monthly(header, "2026-0{month}-01,2026-0{month}-28,28,{use},90,250").lines
    assert (line.amount, line.quantity) == (750, None)


def test_the_name_of_the_body_that_paid_is_no_description():
    text = "Body Name,Expenses Type,Net Amount,Supplier Name\nTown Council,Training,120,Acme\n"
    (line,) = read_costs({"costs.csv": text.encode()}).lines
    assert "Training" in line.description and "Council" not in line.description
