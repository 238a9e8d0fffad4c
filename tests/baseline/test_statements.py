"""Financial statements, and cloud billing exports."""

import pytest

from tests.baseline.styles import as_csv, read

STATEMENT = [
    ("Net sales:", None, None),
    ("Products", 900, 800),
    ("Services", 300, 250),
    ("Total net sales", 1200, 1050),
    ("Cost of sales:", None, None),
    ("Products", 510, 470),
    ("Services", 95, 80),
    ("Total cost of sales", 605, 550),
    ("Gross margin", 595, 500),
    ("Operating expenses:", None, None),
    ("Research and development", 120, 110),
    ("Sales and marketing", 140, 125),
    ("Gain on sale of plant", -15, 0),
    ("Total operating expenses", 245, 235),
    ("Operating income", 350, 265),
    ("Provision for income taxes", 70, 50),
    ("Net income", 280, 215),
    ("Earnings per share", 2.8, 2.15),
]


def typeset(rows):
    """As filings do it: the sign, the figure and its closing bracket each in a cell."""

    def cells(value, signed):
        if value is None:
            return '<td colspan="3"></td><td></td>'
        figure = f"({-value:,}" if value < 0 else f"{value:,}" if value else "—"
        start = f"<td>$</td><td>{figure}</td>" if signed else f'<td colspan="2">{figure}</td>'
        return f"{start}<td>{')' * (value < 0)}</td><td></td>"

    body = "".join(
        f"<tr><td>{name}</td>{cells(new, at == 1)}{cells(old, at == 1)}</tr>"
        for at, (name, new, old) in enumerate(rows)
    )
    years = '<td colspan="3">September 30,<br>2023</td><td></td><td colspan="3">September 24,<br>2022</td>'
    head = f'<tr><td></td><td colspan="7">Years ended</td></tr><tr><td></td>{years}</tr>'
    return (
        f"<html><p>(In millions, except per-share amounts)</p><div><table>{head}{body}</table></div></html>"
    )


def typed(rows):
    def cell(value):
        return "" if value is None else f"({-value:,})" if value < 0 else f"{value:,} " if value else "-- "

    body = "\n".join(f"{name:.<40}{cell(new):>12}{cell(old):>12}" for name, new, old in rows)
    return (
        f"STATEMENTS OF INCOME\n(Dollars in millions)\n\n{'Year ended June 30,':>62}\n"
        f"{'2023':>51}{'2022':>12}\n{'-----':>52}{'-----':>12}\n{body}\n\n     17\n"
    )


def for_2023(name, text):
    return read({name: text, "a.md": f"---\ntype: costs\nfile: {name}\ncolumns: {{amount: 2023}}\n---\n"})


@pytest.mark.parametrize(("name", "render"), [("a.html", typeset), ("a.txt", typed)])
def test_a_statement_asks_for_its_year_and_gives_only_operating_costs(name, render):
    (question,) = read({name: render(STATEMENT)}).questions
    assert [choice.total / 1e6 for choice in question.candidates] == [605, 245, 850, 550, 235, 785]
    baseline = for_2023(name, render(STATEMENT))
    assert [line.amount / 10**6 for line in baseline.lines] == [510, 95, 120, 140, -15]
    assert (baseline.currency, list(baseline.totals)) == ("USD", ["yearly"])


@pytest.mark.parametrize(
    ("rows", "costs"),
    [
        (
            [
                ("Revenue", 1000),
                ("Cost of revenue", -610),
                ("Gross profit", 390),
                ("Administration", -95),
                ("Operating profit", 295),
            ],
            [610, 95],
        ),
        (
            [
                ("Product", 700),
                ("Licence", 300),
                ("Total revenues", 1000),
                ("Fuel", 610),
                ("Rent", 95),
                ("Loss from operations", 295),
            ],
            [610, 95],
        ),
        (
            [
                ("Revenues:", None),
                ("Freight", 700),
                ("Other", 300),
                ("", 1000),
                ("Costs and expenses:", None),
                ("Fuel", 610),
                ("Rent", 95),
                ("", 705),
                ("Earnings before taxes", 295),
            ],
            [610, 95],
        ),
        (
            [
                ("Net sales", 900),
                ("Membership fees", 100),
                ("Cost of sales", 610),
                ("Rent", 95),
                ("Operating (loss) income", 295),
            ],
            [610, 95],
        ),
        (
            [("Revenues", None), ("Revenues", 1000), ("Fuel", 610), ("Rent", 95), ("Operating income", 295)],
            [610, 95],
        ),
        (
            [
                ("Sales", 1000),
                ("Fuel", 610),
                ("Rent", 95),
                ("Segment contribution", 295),
                ("Interest", 20),
                ("Net income", 275),
            ],
            [610, 95, 20],
        ),
    ],
)
def test_income_and_results_are_never_costs(rows, costs):
    baseline = for_2023(
        "a.txt", typed([(name, value, value) for name, value in rows]).replace("." * 40, " " * 40)
    )
    assert [line.amount / 10**6 for line in baseline.lines] == costs


def test_of_a_report_with_several_statements_only_the_income_statement_counts():
    assets = typeset([("Cash", 50, 40), ("Stock", 75, 60), ("Total assets", 125, 100)])
    assert for_2023("a.html", assets + typeset(STATEMENT)).total == 850 * 10**6


FOCUS = [
    "BilledCost",
    "EffectiveCost",
    "BillingCurrency",
    "ChargePeriodStart",
    "ChargePeriodEnd",
    "ChargeCategory",
    "ChargeFrequency",
    "ChargeDescription",
    "ServiceName",
    "PricingQuantity",
    "Tags",
]


def export(month, days, currency="USD", more=()):
    rows = [
        [
            "0.50",
            "0.40",
            currency,
            f"2024-{month}-{day:02}T00:00:00Z",
            f"2024-{month}-{day:02}T23:00:00Z",
            "Usage",
            "Usage-Based",
            "gp2 storage",
            "Disks",
            "5",
            f'{{"Environment": "{environment}"}}',
        ]
        for day in range(1, days + 1)
        for environment in ("dev", "prod")
    ]
    return as_csv([FOCUS, *rows, *more])


def test_billing_rows_are_grouped_and_scaled_by_the_period_they_cover():
    purchase = [
        "900",
        "0",
        "USD",
        "2024-01-02",
        "2025-01-02",
        "Purchase",
        "One-Time",
        "Reservation",
        "Compute",
        "NULL",
        "NULL",
    ]
    dev, prod, bought = read({"bill.csv": export("01", 10, more=[purchase])}).lines
    assert (dev.amount, dev.quantity, dev.per, dev.cost) == (5, 50, "yearly", pytest.approx(182.5))
    assert "gp2" in dev.description and prod.attributes["environment"] == "prod"
    assert bought.cost == 900


def test_two_monthly_exports_make_one_year_and_not_two():
    files = {
        "jan.csv": export("01", 31),
        "feb.csv": export("02", 29),
        "a.md": "---\ntype: costs\nfile: jan.csv\nalongside: feb.csv\n---\n",
    }
    baseline = read(files)
    assert baseline.total == 60 and sum(line.cost for line in baseline.lines) == pytest.approx(365)


def test_an_answer_can_choose_the_effective_cost():
    answer = "---\ntype: costs\nfile: bill.csv\ncolumns: {amount: effectivecost}\n---\n"
    assert read({"bill.csv": export("01", 10), "a.md": answer}).total == 8


def test_an_export_in_two_currencies_is_a_question():
    text = export("01", 2) + export("01", 3, "EUR")
    assert [choice.total for choice in read({"bill.csv": text}).questions[0].candidates] == [3, 2]


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Research,310;Offices,95;Loss from operations,-405;Interest income,12;Net loss,-393", 405),
        ("Total revenues,900;Total costs,-700;Gross profit,200;Research,-130;Operating income,70", 830),
        (
            "Revenue,;Interest income,500;Interest expense,320;Net interest income,180;Fees,45;"
            "Net revenue,225;Salaries,110;Offices,35;Income before taxes,80",
            145,
        ),
    ],
    ids=["no income", "a total without its rows", "a bank"],
)
def test_a_statement_s_costs_are_its_income_less_its_result(rows, total):
    assert read({"income.csv": "Item,2023\n" + rows.replace(";", "\n")}).total == total


@pytest.mark.parametrize(("separator", "cells"), [(";", ("10.125", "5.500")), (",", ('"10,125"', '"5,5"'))])
def test_a_bill_s_decimal_mark_comes_from_its_figures(separator, cells):
    rows = [
        ("BilledCost", "ChargePeriodStart", "ServiceName"),
        *((cell, "2024-01-01", "S3") for cell in cells),
    ]
    assert read({"bill.csv": "\n".join(map(separator.join, rows))}).total == 15.625
