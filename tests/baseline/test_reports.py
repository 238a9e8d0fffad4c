"""Tables in reports, specifications and minutes, beside a project's real costs."""

import pytest

from harness.office import COSTS
from harness.pdf import page_of, pdf_of
from tests.baseline.styles import read

HOURS = "Trade|Week 18|Week 19|Sum\nDigging|120|140|260\nConcrete|80|95|175\nSum|200|235|435"
SUMS = "Post|Sum\nRigg|120 000\nAsfalt|350 000\nTotalt|470 000"
FOREIGN = "Työ|Yhteensä\nPurku|8 400\nAsfaltti|41 300"


def page(table, before=""):
    rows = "".join(f"<tr><td>{row.replace('|', '<td>')}" for row in table.splitlines())
    return f"<html><p>{before}</p><table>{rows}</table>"


@pytest.mark.parametrize(
    "report",
    [
        page(HOURS),
        page(HOURS, "The new fence costs NOK 40 000."),
        page("Room|Quantity|Watts each|Total watts\nOffice|40|58|2320\nHall|12|36|432\nStore|20|58|1160"),
        page("Constituent|Amount|Unit\nCement|340|kg\nWater|170|l\nSand|780|kg"),
        page("ID|Risk|Odds|Cost impact|Score\nR1|Clay|3|4|12\nR2|Permits|2|3|6\nR3|Frost|4|2|8"),
        page("Activity|Planned|Actual|Total\nDigging|2,000|1,850|3,100\nPaving|1,000|900|4,300"),
        page(HOURS, "The job is within budget. Labour on site"),
        page("Waste|Total (t)\nConcrete|120.50\nWood|30.25\nTotal|150.75", "Estimated volumes"),
        page(SUMS) + "<p>Alle tall er i kWh.",
        page(HOURS) + "<p>Payment of the claim was agreed.",
        page(SUMS, "The site has an area of 470 000 m2."),
        page(SUMS, "The road is 2 km long, and these are the volumes."),
        page(SUMS.replace("Sum", "Hours")),
        page("Gate|Visitors\nNorth|12 417\nSouth|3 081\nTotal|15 498"),
        page("Gate|Supplier A\nNorth|12 417\nSouth|3 081"),
        page("Item|Value\nFirst argument|$1\nSecond argument|$2"),
        page("Item|Value\nServer|AMD64\nDesktop|AMD64"),
        page("Name|Value\n" + "\n".join(f"Flag {chr(65 + n)}|{2**n}" for n in range(12)), "So it is. " * 700),
    ],
    ids=[
        "hours",
        "a price before",
        "watts",
        "recipe",
        "scores",
        "progress",
        "heading",
        "unit",
        "unit below",
        "small",
        "the area of its total",
        "a measure after a figure",
        "round hours",
        "a count",
        "a name for a header",
        "script",
        "names",
        "a sum by chance",
    ],
)
def test_figures_that_are_no_money_get_only_a_notice(report):
    baseline = read({"costs.csv": COSTS, "report.html": report})
    assert baseline.total == 1_482_500 and not baseline.questions
    assert [notice.file for notice in baseline.notices] == ["report.html"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tilbud.html", page(SUMS)),
        ("a.html", page(SUMS, "Kostnadsoverslag")),
        ("a.html", page(SUMS, "Alle tall er i NOK.")),
        ("a.html", page(SUMS.replace("Sum", "Beløp"))),
        ("a.html", page(SUMS.replace("0 000", "0 000,00"))),
        (
            "a.html",
            page("Nimike|Lkm|Yks|Veloitus|Kaikki\nKivi|400|m|31|12400\nKaivo|12|stk|85|1020\nAita|3|m|7|21"),
        ),
        ("a.pdf", pdf_of([page_of([["Item", "Total"], ["Kerbs", "£1,200"], ["Drains", "£800"]], (30, 300))])),
        ("a.html", page(SUMS.replace("Totalt", "Sum eks. mva"))),
        ("a.html", page("Post|Sum\nRigg|9.450\nAsfalt|4.120", "Jobben tar 120 timer.")),
        ("a.html", page(FOREIGN, "Virtanen Oy<p>Tarjous 114<p>Helsinki<p>Hei")),
        ("a.html", page(FOREIGN) + "<p>Hinnat alv 0 %."),
        ("a.html", page(SUMS, "Slik ble det. " * 500)),
        ("a.html", page(SUMS.rpartition("\n")[0], "Slik ble det. " * 500) + "<p>Alle tall er i NOK."),
        ("a.html", page(SUMS.partition("\n")[2])),
        ("a.html", page(SUMS.replace("Sum", "Contract sum"))),
        ("a.html", page(SUMS.replace("Sum", "Capex"), "Slik ble det. " * 500)),
        ("a.html", page(FOREIGN.replace("Yhteensä", "Option A"))),
        ("a.html", page("Work|Option A|Option B\nKerbs|8 410|9 150\nDrains|41 305|38 020")),
        ("a.html", page(SUMS.replace("Sum", "Allowance"), "Slik ble det. " * 500)),
        ("a.html", page(SUMS, "The road is 1.2 km long, with an area of 8000 m2.")),
    ],
    ids=[
        "name",
        "heading",
        "currency",
        "header",
        "cents",
        "bill of quantities",
        "cells",
        "tax",
        "bare totals",
        "title",
        "terms",
        "totals in a long report",
        "currency of a long report",
        "no header",
        "a kind of sum",
        "a guessed column",
        "an option",
        "options",
        "round figures that add up",
        "the area of something else",
    ],
)
def test_an_estimate_in_a_document_is_asked_about(name, content):
    assert "Several files hold costs" in read({"costs.csv": COSTS, name: content}).questions[0].message


def test_a_long_reports_totals_in_a_unit_are_named_and_count_alone_or_when_asked():
    before = "Slik ble det. " * 500 + "<p>Forbruk i kWh"
    files = {"a.html": page(SUMS, before), "manual.html": page("Name|Bits\nKey|256\nSalt|64")}
    assert read(files).total == 470_000
    files["costs.csv"] = COSTS
    assert "add up to 470,000" in read(files).notices[0].message
    assert (
        read(files | {"a.md": "---\ntype: costs\nfile: a.html\nalongside: costs.csv\n---\n"}).total
        == 1_952_500
    )


def test_a_report_with_several_columns_of_figures_is_asked_about_only_where_it_stands_alone():
    files = {"a.html": page("Hole|Depth|Load\nNorth|12|1710\nSouth|31|1840")}
    assert 3550 in [each.total for each in read(files).questions[0].candidates]
    assert "nothing shows" in read(files | {"costs.csv": COSTS}).notices[0].message


def test_a_report_does_not_take_the_place_of_a_cost_table_with_a_vague_header():
    baseline = read({"costs.csv": "Name,Value\nRock,100\nSand,240", "minutes.html": page(HOURS)})
    assert baseline.questions and not baseline.lines


@pytest.mark.parametrize(
    "drawn",
    [b"(450) Tj /F 4 Tf 2.3 Ts (1) Tj ET", b"(500) Tj (450) Tj ET .4 w 300 731 m 311.6 731 l S"],
    ids=["footnote", "struck through"],
)
def test_a_footnote_mark_or_an_old_price_in_a_pdf_is_no_part_of_an_amount(drawn):
    rows = page_of([["Item", "Amount"], ["Kerbs", "1200"], ["Drains", "800"], ["Fence"]], (30, 300))
    assert read({"a.pdf": pdf_of([rows], drawn=b"BT /F 7 Tf 300 729 Td " + drawn)}).total == 2450


def test_an_old_price_on_a_web_page_is_no_part_of_an_amount():
    assert read({"a.html": page("Item|Amount\nKerbs|1200\nFence|<del>500</del>450")}).total == 1650
