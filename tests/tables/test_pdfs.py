"""Tables in PDFs, over several pages and with wrapped rows."""

import random
import textwrap
from decimal import Decimal

import pytest

from harness.pdf import STOPS, page_of, pdf_of
from savefold.tables.formats import read_tables
from tests.baseline.styles import read

HEADER = ["Item", "Description", "Quantity", "Unit", "Unit price", "Amount"]
WORDS = ["lay", "kerb", "on", "concrete", "bed", "including", "joints", "and", "disposal", "of", "surplus"]


def estimate(chance, count):
    rows = []
    for at in range(count):
        quantity, price = chance.randint(2, 90), Decimal(chance.randint(100, 90_000)).scaleb(-2)
        text = " ".join(["Supply", *chance.choices(WORDS, k=chance.choice([1, 3, 12, 25]))])
        rows.append(
            [
                f"4.{at + 10}",
                text,
                str(quantity),
                chance.choice(["m", "m2"]),
                f"{price:,}",
                f"{quantity * price:,}",
            ]
        )
    return rows


def lines_of(rows):
    return [(row[1], Decimal(row[-1].replace(",", ""))) for row in rows]


def found(data):
    baseline = read({"a.pdf": data})
    assert baseline.questions == ()
    return [(line.description, line.amount) for line in baseline.lines]


def printed(rows, chance):
    """Eight rows a page, in a layout that `chance` picks."""
    repeats, shifts, carries = (chance.random() < 0.5 for _ in range(3))
    level = chance.choice([0, 0.5, 1])
    pages, total = [], 0
    for number, start in enumerate(range(0, len(rows), 8), 1):
        stops = [stop + shifts * chance.randint(0, 30) * bool(at > 1) for at, stop in enumerate(STOPS)]
        page = [
            (30, 30, "Quay wall, job no."),
            (510, 30, "20417"),
            (30, 810, "Bank account"),
            (510, 810, "81234567"),
            (300, 822, str(number)),
        ]
        page += page_of([HEADER], stops) if repeats or number == 1 else []
        page += (
            page_of([["", "Brought forward", "", "", "", f"{total:,}"]], stops, 94)
            if carries and total
            else []
        )
        top = 108
        for code, text, *figures in rows[start : start + 8]:
            texts = textwrap.wrap(text, 55)
            page += [(stops[1], top + 9 * at, each) for at, each in enumerate(texts)]
            page += page_of([[code, "", *figures]], stops, top + 9 * (len(texts) - 1) * level)
            top += 9 * len(texts) + 5
            total += Decimal(figures[-1].replace(",", ""))
        label = "Total" if start + 8 >= len(rows) else "Carried forward" * carries
        pages.append(page + (page_of([["", label, "", "", "", f"{total:,}"]], stops, top) if label else []))
    return pdf_of(pages, sideways=chance.random() < 0.2)


@pytest.mark.parametrize("seed", range(30))
def test_a_table_over_many_pages_gives_each_line_whole(seed):
    chance = random.Random(seed)
    rows = estimate(chance, chance.randint(50, 75))
    assert found(printed(rows, chance)) == lines_of(rows)


def test_a_text_that_runs_on_under_the_figures_leaves_them_whole():
    rows = [
        [code, f"{text} {'and more ' * 14}".strip(), *figures]
        for code, text, *figures in estimate(random.Random(1), 9)
    ]
    assert found(pdf_of([page_of([HEADER, *rows])])) == lines_of(rows)


def test_text_that_is_printed_twice_counts_once():
    page = page_of([["Description", "Amount"], ["Crane", "1,200.00"], ["Fence", "310.00"]], (30, 300))
    assert found(pdf_of([page + [(left + 0.3, top, text) for left, top, text in page]])) == [
        ("Crane", 1200),
        ("Fence", 310),
    ]


def test_a_price_below_its_text_joins_its_row():
    rows = [
        HEADER,
        ["1.1", "Blockwork", "20", "m2"],
        ["", "", "", "", "41.50", "830.00"],
        ["1.2", "Render"],
        ["", "in two coats"],
        ["", "", "35", "m2", "11.00", "385.00"],
        ["1.3", "Sills, by others", "4", "m"],
        ["", "Total", "", "", "", "1,215.00"],
    ]
    assert found(pdf_of([page_of(rows)])) == [("Blockwork", 830), ("Render in two coats", 385)]


def test_amounts_that_each_stand_alone_below_their_text_are_a_table():
    rows = [["Description", "Amount"], ["Crane"], ["", "1,200.00"], ["Fence"], ["", "310.00"]]
    assert found(pdf_of([page_of(rows, (30, 300))])) == [("Crane", 1200), ("Fence", 310)]


def test_a_gap_between_thousands_does_not_part_a_figure():
    page = page_of([["Description", "Amount"], ["Crane", "12"], ["Fence", "310,00"]], (30, 300))
    page.insert(4, (309.73, 91, "450,00"))
    assert found(pdf_of([page])) == [("Crane", 12450), ("Fence", 310)]


DETAIL = [["Description", "Amount"], ["Line rental", "$24.00"], ["Calls", "$17.35"], ["Roaming", "$6.10"]]
LINES = [("Line rental", 24), ("Calls", Decimal("17.35")), ("Roaming", Decimal("6.10"))]


def test_the_numbers_above_a_header_are_not_costs():
    top = page_of(
        [["Invoice number", "4471"], ["Customer", "100234"], ["Thank you for your order."]], (30, 300), 30
    )
    assert found(pdf_of([top + page_of(DETAIL, (30, 300))])) == LINES


@pytest.mark.parametrize("paid", ["-$52.80", "-$30.00"])
@pytest.mark.parametrize("own_page", [False, True])
def test_a_previous_balance_is_not_a_cost(paid, own_page):
    due = Decimal("100.25") + Decimal(paid.replace("$", ""))
    box = [
        ["Previous balance", "$52.80"],
        ["Payment received", paid],
        ["New charges", "$47.45"],
        ["Amount due", f"${due}"],
    ]
    pages = [page_of(box, (330, 500), 20), page_of([*DETAIL, ["Total new charges", "$47.45"]], (30, 300))]
    assert found(pdf_of(pages if own_page else [pages[0] + pages[1]])) == LINES


def test_invoices_with_the_same_rows_all_count():
    pages = [
        page_of([["Invoice number", f"88{number}"]], (30, 300), 40)
        + page_of([["Description", "Amount"], ["Rent", "1200"], ["Parking", "90"]], (30, 300))
        for number in (15, 47)
    ]
    (table,) = read_tables("a.pdf", pdf_of(pages))
    assert table.rows[1:] == [["Rent", "1200"], ["Parking", "90"]] * 2


def test_a_page_of_terms_is_not_part_of_the_table():
    rows = estimate(random.Random(2), 5)
    terms = page_of([["Terms"], ["Days to pay", "30"], ["Months of warranty", "24"]], (30, 200))
    assert (
        found(pdf_of([page_of([HEADER, *[[row[0], row[1][:40].strip(), *row[2:]] for row in rows]]), terms]))[
            -1
        ][1]
        == lines_of(rows)[-1][1]
    )


def test_a_table_under_another_header_is_another_table():
    second = page_of([["Role", "Hours", "Rate", "Total"], ["Foreman", "8", "55.00", "440.00"]], top=200)
    tables = read_tables("a.pdf", pdf_of([page_of(DETAIL, (30, 300)) + second]))
    assert [table.rows[-1] for table in tables] == [DETAIL[-1], ["Foreman", "8", "55.00", "440.00"]]


def test_a_printed_text_report_loses_its_page_titles():
    pages = (
        f"STORES LEDGER          Page    {number}\n\nDescription            Amount\n"
        f"{name:<20}{amount:>9}\nSundries {number}              12.00\n"
        for number, name, amount in ((1, "Bolts", "140.50"), (2, "Paint", "88.00"))
    )
    assert read({"a.txt": "\f".join(pages)}).total == Decimal("252.50")
