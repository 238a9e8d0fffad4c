"""Invoices as web pages and phone bills, and a supplier that takes over from another."""

import json

import pytest

import savefold
from harness.office import command, measure, note, reported
from savefold.tables.formats.captions import caption_of
from savefold.tables.formats.markup import html_tables
from tests.bills.test_billed_ahead import ahead
from tests.bills.test_yearly_cost import ledger, month, notices, power, yearly


def supplies(folder, months, supplier, *rows):
    return {
        f"{folder}/{supplier} {month(at)}.csv": ledger(at, *((supplier, *row) for row in rows))
        for at in months
    }


def old(folder):
    return supplies(folder, range(1, 8), "Medi", ("Gloves", 600), ("Syringes", 400))


def new(folder):
    return supplies(folder, range(8, 15), "Care", ("Exam PF blue", 480), ("Luer 5ml", 320))


def measured(office, before, after, words):
    def deliver(files):
        for name, text in files.items():
            office.write(f"bundles/p/{name}", text)
        office.run()

    office.settings(minimum_saving=0)
    deliver(before)
    lines = json.loads(command("inspect", office.root / "bundles/p", "--json")[1])["series_lines"]
    line = next(each["id"] for each in lines if words in json.dumps(each))
    deliver({"less.md": measure("Cheaper", line, 0.2, "price")})
    office.judge(next(each for each in office.proposals("p") if each["title"] == "Cheaper"), "approved")
    deliver(after)
    (approved,) = office.proposals("p", "approved")
    return approved["measured"]


@pytest.mark.parametrize(("folder", "expected"), [("consumables", 10_600), ("invoices", 14_600)])
def test_a_supplier_takes_over_in_a_folder_that_is_named_for_what_is_bought(folder, expected):
    assert yearly(old(folder) | new(folder)) == expected


def test_what_the_new_supplier_is_paid_is_not_saved(office):
    assert measured(office, old("consumables"), new("consumables"), "Gloves") == 1440


def test_a_saving_is_measured_from_the_second_half_yearly_bill(office):
    first = {"fees 1.csv": ahead("Refuse", "2026-03-02", "2026-01-01 - 2026-06-30", 1050)}
    second = {"fees 2.csv": ahead("Refuse", "2026-09-02", "2026-07-01 - 2026-12-31", 850)}
    assert measured(office, power(5) | first, power(12) | second, "Refuse") == pytest.approx(400, abs=0.05)


@pytest.mark.parametrize("form", ["<p>{}</p>", "\n  <div>{}</div>\n", "{}<br>"])
def test_each_line_of_a_web_pages_letterhead_is_read_by_itself(form):
    head = (
        "Invoice 903",
        "Invoice date: 01 March 2026",
        "Bill to: Clinic",
        "Billing period: 1 Mar 2026 - 31 May 2026",
    )
    rows = "<tr><th>Description<th>Amount<tr><td>Copier lease<td>540<tr><td>Toner<td>135"
    page = f"<h1>Copy Ltd</h1>{''.join(map(form.format, head))}<table>{rows}</table>"
    assert yearly(power() | {"copier.html": page}) == 10_440 + 4 * 675


def test_a_total_without_tax_is_not_the_plan_with_tax():
    rows = "User,Data used (GB),Plan charge,Extra usage,Total ex VAT\nAnn,6.9,22,0,22\nBo,7.9,35,4.25,39.25\n"
    baseline = savefold.read_costs({"phone 2026-01.csv": rows.encode()})
    assert baseline.total == 61.25
    assert "date" not in {use.role for use in baseline.accounts[0].columns}


def test_a_first_month_that_counts_as_a_year_says_so():
    project = {"project.md": note("project", recurs="yearly")}
    assert "single month" in notices(project | power(1))
    assert "single month" not in notices(project | power(2))


def test_an_answer_names_the_other_lines_of_a_folder_with_its_word(office):
    for name, text in supplies("power", (1, 2), "Volt", ("Power", 600), ("Grid fee", 400)).items():
        office.write(f"bundles/p/{name}", text)
    _, answer = reported("ask", "p", "power", "--root", office.root)
    assert answer["total"] == 1200
    assert "also hold Grid fee" in answer["notices"][0]


def test_a_folder_with_bills_side_by_side_is_not_for_one_thing():
    rent = supplies("town hall", range(1, 15), "Estates", ("Office", 2000))
    assert yearly(old("town hall") | new("town hall") | rent) == 14_600 + 24_000


@pytest.mark.parametrize("form", ["<b>{}:</b> {}<br>", "<p>{}:<br>{}</p>", "<div>{}</div><div>{}</div>"])
def test_a_label_stays_with_its_value(form):
    rows = "<table><tr><th>Description<th>Amount<tr><td>Copier lease<td>540<tr><td>Toner<td>135</table>"
    head = form.format("Due date", "1 Apr 2026") + form.format("Billing period", "1 Mar 2026 - 31 May 2026")
    (table,) = html_tables("a.html", f"<p>Copy Ltd</p>{head}{rows}")
    lines = table.caption.replace(":", "").splitlines()
    assert lines == ["Copy Ltd", "Due date 1 Apr 2026", "Billing period 1 Mar 2026 - 31 May 2026"]


def test_only_a_bills_own_facts_are_taken_from_further_up():
    far = (
        "Table 1 (in thousands)",
        "Order date: 3 Dec 2025",
        "Invoice date: 1 Mar 2026",
        "Ask for a credit note",
    )
    assert caption_of([*far, "Works", "By item"]) == "Invoice date: 1 Mar 2026\nWorks\nBy item"


def test_a_long_sentence_near_a_web_pages_table_gives_its_scale():
    head = "<p>All amounts are in thousands, at the prices of the year in which the work on it began.</p>"
    rows = "<tr><th>Item<th>Amount<tr><td>Roof<td>12<tr><td>Wall<td>30"
    page = f"{head}<h2>Works</h2><p>By item</p><table>{rows}</table>"
    assert savefold.read_costs({"costs.html": page.encode()}).total == 42_000


def test_small_new_lines_do_not_hide_a_cost_that_moved_to_another_supplier(office):
    before = supplies("bills", range(1, 5), "Medi", ("Gloves", 600))
    before |= supplies("bills", range(1, 5), "Care", ("Gloves", 300), ("Masks", 250))
    after = supplies("bills", range(5, 9), "Medi", ("Dispenser rental", 20), ("Soap", 90))
    after |= supplies("bills", range(5, 9), "Care", ("Gloves", 850), ("Masks", 250))
    assert measured(office, before, after, "Medi") == 600
