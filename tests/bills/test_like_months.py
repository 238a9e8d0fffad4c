"""Months with like names and headers are read alike, and share their question."""

import pytest

from tests.bills.test_series import months, read

CARD = "Transaction Date,Description,Type,Amount\n"
WATER = {f"water/2026-0{at}.csv": f"Date,Description,Amount\n2026-0{at}-13,Water,50\n" for at in (1, 2, 3)}


def power(header, *rows):
    return {
        f"power/2026-0{at}.csv": f"Date,{header}\n2026-0{at}-15,{row}\n" for at, row in enumerate(rows, 1)
    }


@pytest.mark.parametrize(
    "header",
    ["Cost (p)", "Estimated Cost Inc. Tax (p)", "Cost p", "Kostnad öre", "amountCents", "Betrag [ct]"],
)
def test_a_column_in_hundredths_is_divided(header):
    assert months(power(f"Description,Depth (m),{header}", "Night,2,4100")) == {"2026-01": 41}


@pytest.mark.parametrize(
    "header",
    [
        "Cost (p.a.)",
        "Amount £ p",
        "Amount (dollars and cents)",
        "Beløp kr øre",
        "Pence Building total",
        "Amount (no cents)",
        "Betrag Fr. Rappen",
        "Amount (67 cents per mile)",
        "Cost at 28 p/kWh",
        "Cost p/day",
        "Total (C)",
        "Total cost in C wing",
    ],
)
def test_a_header_that_only_looks_so_is_not(header):
    assert read(power(f"Description,{header}", "Night,4100")).total == 4100


def test_a_letter_may_number_its_column_or_be_another_currency():
    assert read({"a.csv": "Item,Qty (a),Rate (b),Amount (c)\nSand,4,25,100\nLime,2,30,60\n"}).total == 160
    assert read({"a.csv": "Item,Quantity (n),Unit cost (c)\nSand,4,25\nLime,2,30\n"}).total == 160
    for letter in "Pc":
        (question,) = read(power(f"Description,Cost ({letter})", "Night,4100")).questions
        assert [each.total for each in question.candidates] == [41, 4100]


@pytest.mark.parametrize("unit", ["(c/kWh)", "P/KWH", "(p/day)"])
def test_a_letter_per_unit_leaves_no_doubt(unit):
    assert read({"a.csv": f"Item,Qty,Unit price {unit}\nDay,1000,25.5\n"}).total == 255


def test_an_answer_that_divides_pence_is_not_divided_again():
    answer = "---\ntype: costs\nfile: power/*.csv\ncolumns: {amount: C / 100}\n---\n"
    assert read(power("Description,Cost (p)", "Night,4100") | {"answer.md": answer}).total == 41


def test_a_price_in_pence_gives_an_amount_in_pounds():
    baseline = read({"a.csv": "Item,Qty,Unit price (p),Amount (£)\nDay,1000,25.5,255\nNight,500,12,60\n"})
    assert (baseline.total, baseline.notices) == (315, ())


def test_a_title_may_say_that_the_amounts_are_in_pence():
    rows = "\n\nDescription,Amount\nDay,2550\nNight,600\n"
    assert read({"a.csv": f"All amounts are in pence{rows}"}).total == 31.5
    for title in ("Unit costs in pence per kWh", "Standing charges are in pence", "Costs in C block"):
        assert read({"a.csv": title + rows}).total == 3150


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Meter,kWh,Net", ["M1001,1500,410.25", "M1001,1500,410.2", "M1001,1400,400"]),
        ("Meter,Net,VAT,Gross", ["M1001,410,82,492", "M1001,410.2,82.04,492.24", "M1001,400,80,480"]),
    ],
)
def test_a_round_bill_counts_beside_other_costs(header, rows):
    found = months(WATER | power(header, *rows))
    assert (found["2026-02"], found["2026-03"]) == (460.2, 450)


def test_readings_beside_bills_are_still_no_costs():
    assert set(months(WATER | power("Meter,Value", "M1001,4100", "M1001,4350")).values()) == {50}


def card(name, month, *others):
    rows = ("Adobe,Sale,-400", "Staples,Sale,-300", *others)
    dated = (f"{month:02}/{day}/2026,{row}\n" for day, row in enumerate(rows, 13))
    return {name.format(month, month + 1): CARD + "".join(dated)}


@pytest.mark.parametrize("name", ["Card1234_Activity2026{0:02}01_2026{1:02}01.CSV", "export ({0}).csv"])
def test_one_answer_about_signs_holds_whatever_else_a_month_has(name):
    paid, returned = "Payment Thank You-Mobile,Payment,700", "Staples,Return,30"
    files = card(name, 1) | card(name, 2, paid, returned) | card(name, 3, returned, "Adobe,Return,10")
    (question,) = read(files).questions
    assert [("this file only" in each.label) for each in question.candidates] == [False, True, False]
    files["answer.md"] = question.candidates[0].concept
    assert list(months(files | card(name, 4, paid, returned)).values()) == [700, 670, 660, 670]


def test_a_month_whose_two_columns_are_equal_shares_the_question():
    header = "Description,Amount in document currency,Amount in local currency"
    files = power(header, "Day,350,320", "Day,310,310", "Day,360,330")
    (question,) = read(files).questions
    files["answer.md"] = question.candidates[1].concept
    assert list(months(files).values()) == [320, 310, 330]


@pytest.mark.parametrize(
    ("header", "total"),
    [
        ("Cost £ (pence)", 41),
        ("Beløp i øre", 41),
        ("Amount (EUR cents)", 41),
        ("Beløp i kr og øre", 4100),
        ("Amount $ (cents omitted)", 4100),
    ],
)
def test_hundredths_may_be_named_beside_their_currency(header, total):
    assert read(power(f"Description,{header}", "Night,4100")).total == total


def test_decimals_under_both_pounds_and_pence_are_a_question():
    (question,) = read(power("Description,Cost £ (pence)", "Night,41.50")).questions
    assert [each.total for each in question.candidates] == [0.415, 41.5]


@pytest.mark.parametrize(("header", "total"), [("Cost (p)", 41), ("Cost (£000)", 4_100_000)])
def test_turning_the_signs_keeps_the_scale(header, total):
    files = power(f"Description,{header}", "Night,-4100")
    assert [each.total for each in read(files).questions[0].candidates] == [total, -total]
    assert read(files | {"answer.md": "---\ntype: costs\nfile: power/*.csv\nscale: -1\n---\n"}).total == total


@pytest.mark.parametrize("header", ["Business unit amount", "Pre-tax total", "Total pre-VAT"])
def test_an_amount_may_mention_a_unit_or_tax(header):
    assert read({"a.csv": f"Description,Hours,{header}\nDesign,10,1200\nBuild,25,3100\n"}).total == 4300


def test_turning_the_signs_keeps_a_scale_that_only_the_total_states():
    table = "Item,Amount\nRoads,-12\nBridges,-30\nSum MNOK,-42\n"
    files = {"costs.csv": table, "answer.md": "---\ntype: costs\nfile: costs.csv\nscale: -1\n---\n"}
    assert read(files).total == 42_000_000
