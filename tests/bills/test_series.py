"""Files that arrive month after month, as one baseline."""

import calendar
import gzip
import io
import zipfile

import pytest
import xlsxwriter

import savefold
from harness.office import command, note, reported
from harness.pdf import page_of, pdf_of
from savefold.bundle.read import confidential_files, read_bundle

LEDGER = "Date,Supplier,Invoice no,Description,Amount\n"
INVOICE = "Description,Amount\nElectricity,{}\nStanding charge,20\n"
ESTIMATE = (
    "Code,Description,Date,Quantity,Unit price,Amount\nA1,Gravel,{0},{1},10,{1}0\nA2,Stone,{0},50,20,1000\n"
)


def ledger(month, days=(3, 14), amount=100, spell="2026-{1:02}-{0:02}"):
    rows = (
        f"{spell.format(day, month)},Firm {day},{month}{day:03},Cleaning,{amount + day}\n" for day in days
    )
    return LEDGER + "".join(rows)


def read(files):
    files = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    return savefold.analyse(files).baseline


def months(files):
    baseline = read(files)
    assert not baseline.questions, baseline.questions[0].message
    assert baseline.total == pytest.approx(sum(baseline.by_month.values()))
    return dict(baseline.by_month)


def notices(files):
    return " ".join(notice.message for notice in read(files).notices)


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(files):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        for name, text in files.items():
            sheet = book.add_worksheet(name.removesuffix(".csv"))
            for at, row in enumerate(text.splitlines()):
                sheet.write_row(at, 0, row.split(","))
    return saved.getvalue()


DELIVERED = {
    "as they are": lambda files: files,
    "in folders": lambda files: {f"bills/{at % 3}/in/{name}": files[name] for at, name in enumerate(files)},
    "gzipped": lambda files: {
        f"{name}.gz": gzip.compress(data.encode() if isinstance(data, str) else data)
        for name, data in files.items()
    },
    "each zipped": lambda files: {f"{name}.zip": zipped({name: data}) for name, data in files.items()},
    "in one zip": lambda files: {"all.zip": zipped(files)},
}


@pytest.mark.parametrize("deliver", [*DELIVERED.values(), lambda files: {"all.xlsx": workbook(files)}])
@pytest.mark.parametrize("content", [ledger, lambda month: INVOICE.format(197)])
def test_a_further_month_adds_up_with_no_question(deliver, content):
    files = deliver({f"2026-{month:02}.csv": content(month) for month in (1, 2, 3)})
    assert months(files) == {"2026-01": 217, "2026-02": 217, "2026-03": 217}
    assert read(files).yearly_cost == 12 * 217


@pytest.mark.parametrize(
    "names",
    [
        ("Jan 2026.csv", "February 2026.csv"),
        ("2026/01/power.csv", "2026/02/power.csv"),
        ("2026/power/january.csv", "2026/power/februar.csv"),
        ("power_202601.csv", "Power 02-2026.csv"),
        ("invoice 2026-01-31.csv", "invoice 28.02.2026.csv"),
        ("bills/jan-26.csv", "bills/feb-26.csv"),
    ],
)
def test_a_name_dates_a_file(names):
    assert months(dict.fromkeys(names, INVOICE.format(80))) == {"2026-01": 100, "2026-02": 100}


@pytest.mark.parametrize(
    "title",
    [
        "Invoice date: 15 {name} 2026\nDue date: 1 June 2026",
        "Statement for {name} 2026\nPrinted 2026-07-01",
        "Invoice 2026-06-30\nBilling period 2026-{number}-01 to 2026-{number}-28",
    ],
)
@pytest.mark.parametrize("format", ["csv", "pdf"])
def test_a_title_dates_a_file(title, format):
    files = {}
    for file, name, number in (
        ("a7", "January", "01"),
        ("k2", "February", "02"),
        ("k2 (1)", "February", "02"),
    ):
        text = f"{title.format(name=name, number=number)}\n\n{INVOICE.format('80.00')}Total,100.00\n"
        page = page_of([row.split(",") for row in text.splitlines()], (30, 300))
        files[f"{file}.{format}"] = text if format == "csv" else pdf_of([page])
    assert months(files) == {"2026-01": 100, "2026-02": 100}


@pytest.mark.parametrize(
    ("spell", "other"),
    [("{0:02}/{1:02}/2026", "{0:02}/{1:02}/26"), ("{1}/{0}/2026", "{1:02}/{0:02}/2026")],
)
@pytest.mark.parametrize(("names", "days"), [("ab", (3, 14)), (("2601", "2602"), (3,)), ("ab", (3, 4))])
def test_an_open_order_of_day_and_month_is_settled_by_other_files_and_by_names(spell, other, names, days):
    files = {f"{names[0]}.csv": ledger(1, days, spell=spell), f"{names[1]}.csv": ledger(2, (5,), spell=other)}
    assert list(months(files)) == ["2026-01", "2026-02"]
    assert "either the day" not in notices(files)


def test_an_order_that_nothing_settles_is_asked_once_for_all_months():
    files = {"a.csv": ledger(1, (3,), spell="{0}/{1}/2026"), "b.csv": ledger(2, (5,), spell="{0}/{1}/2026")}
    (question,) = read(files).questions
    assert list(months(files | {"order.md": question.candidates[0].concept})) == ["2026-01", "2026-02"]


def test_the_end_of_a_contract_is_not_the_date_of_its_cost():
    register = "Supplier,Description,Contract end,Amount\nAcme,Cleaning,{}/02/2026,100\n"
    assert read({"a.csv": register.format(13)}).by_month == {}
    assert read({"a.csv": register.format(13), "b.csv": register.format(14).replace("100", "90")}).questions


def test_a_copy_counts_once_and_says_so():
    files = {"jan.csv": ledger(1), "feb.csv": ledger(2), "mar.csv": ledger(2, spell="{0}.{1}.2026")}
    assert months(files) == {"2026-01": 217, "2026-02": 217}
    assert "mar.csv is a copy of feb.csv" in notices(files)


@pytest.mark.parametrize("first", [{}, {"january.csv": ledger(1)}])
@pytest.mark.parametrize(
    ("earlier", "later", "content", "amount"),
    [
        ("z.csv", "a.csv", ledger(2, (3, 14, 15)), 332),
        ("feb.csv", "feb corrected.csv", ledger(2, amount=90), 197),
        ("feb v9.csv", "feb v10.csv", ledger(2, (3,)), 103),
        ("feb draft.csv", "feb.csv", ledger(2, amount=90), 197),
        ("feb.csv", "feb (1).csv", ledger(2, amount=90), 197),
        ("export-20260301.csv", "export-20260304.csv", ledger(2, amount=90), 197),
    ],
)
def test_a_later_delivery_replaces_an_earlier_one(first, earlier, later, content, amount):
    files = {**first, earlier: ledger(2), later: content}
    assert months(files)["2026-02"] == amount
    assert f"{later} is a later delivery" in notices(files)


def test_a_corrected_invoice_replaces_the_first():
    amounts = {"2026-01.csv": 80, "2026-02.csv": 800, "2026-02 corrected.csv": 90}
    assert months({name: INVOICE.format(each) for name, each in amounts.items()})["2026-02"] == 110


def test_files_that_grow_or_overlap_count_each_charge_once():
    def rows(*of):
        return LEDGER + "".join(ledger(month, days).removeprefix(LEDGER) for month, days in of)

    days = (13, 14, 15, 16, 17, 18)
    to_date = {
        f"to date {last}.csv": rows(*((month, days) for month in range(1, last + 1))) for last in (1, 2, 3)
    }
    assert months(to_date) == dict.fromkeys(("2026-01", "2026-02", "2026-03"), 693)
    for overlap in (1, 3):
        rolling = {"a.csv": rows((1, days)), "b.csv": rows((1, days[-overlap:]), (2, days))}
        # One row in two months' files may be a payment that was made twice, so it stays to be seen.
        assert months(rolling) == {"2026-01": 693 if overlap > 1 else 811, "2026-02": 693}


def test_two_deliveries_that_nothing_puts_in_order_are_a_question():
    files = {"jan.csv": ledger(1), "anna.csv": ledger(2), "bo.csv": ledger(2, amount=90)}
    (question,) = read(files).questions
    for choice in question.candidates:
        assert months(files | {"answer.md": choice.concept})["2026-02"] == choice.total


@pytest.mark.parametrize(
    "february",
    [
        {"feb-a.csv": ledger(2, (3,)), "feb-b.csv": ledger(2, (14,))},
        {"2026-02 part 1.csv": ledger(2, (3,)), "2026-02 part 2.csv": ledger(2, (14,))},
    ],
)
def test_parts_of_one_month_add_up(february):
    assert months(february) == {"2026-02": 217}
    assert read({"2026-01.csv": ledger(1), **february}).yearly_cost == 12 * 217


@pytest.mark.parametrize("name", ["{0}/2026-{1:02}.csv", "bill {0} 2026-{1:02}.csv"])
@pytest.mark.parametrize("accounts", [("north", "south"), ("site 1", "site 2")])
def test_two_accounts_add_up_and_each_has_its_own_run_rate(name, accounts):
    files = {name.format(accounts[0], month): INVOICE.format(80) for month in (1, 2, 3, 4)}
    files |= {name.format(accounts[1], month): INVOICE.format(280) for month in (3, 4)}
    assert months(files) == {"2026-01": 100, "2026-02": 100, "2026-03": 400, "2026-04": 400}
    assert read(files).yearly_cost == 12 * 400


@pytest.mark.parametrize("sites", [("north", "south"), ("york", "new york")])
def test_two_accounts_are_no_copies_in_a_month_when_their_bills_are_equal(sites):
    amounts = {(sites[0], 1): 70, (sites[1], 1): 80, (sites[0], 2): 80, (sites[1], 2): 80}
    files = {f"{site} 2026-{month:02}.csv": INVOICE.format(each) for (site, month), each in amounts.items()}
    assert months(files) == {"2026-01": 190, "2026-02": 200}


def test_a_credit_note_is_taken_off_and_replaces_nothing():
    files = {f"invoice 2026-{month:02}.csv": INVOICE.format(80) for month in (1, 2)}
    files["invoice 2026-02 correction.csv"] = "Description,Amount\nElectricity,-5\n"
    assert months(files) == {"2026-01": 100, "2026-02": 95}
    assert read(files).yearly_cost == 1195


@pytest.mark.parametrize("day", ["2025-12-14", "2062-02-14"])
def test_a_late_or_mistyped_row_in_a_months_file_stretches_no_period(day):
    files = {f"{month}.csv": ledger(month, (3, 4, 14)) for month in (1, 2)}
    files["2.csv"] += f"{day},Firm 3,77,Cleaning,100\n"
    assert read(files).yearly_cost == 12 * 321 + 100


@pytest.mark.parametrize("names", [range(1, 13), calendar.month_abbr[1:]])
def test_the_year_and_the_month_may_stand_in_two_columns(names):
    rows = (f"M1,{year},{month},9,{year - 2000}.5\n" for year in (2024, 2025) for month in names)
    baseline = read({"power.csv": "Meter,Year,Month,kWh,Cost\n" + "".join(rows)})
    assert (baseline.total, baseline.yearly_cost) == (600, 306)


@pytest.mark.parametrize("project", [{}, {"project.md": note("project", recurs="yearly")}])
@pytest.mark.parametrize("day", ["2026-01-20", "2026-02-20"])
def test_two_dated_offers_for_the_same_work_are_a_question(project, day):
    offer = "Date,Supplier,Description,Amount\n{0},{1},Cleaning,{2}\n{0},{1},Windows,700\n"
    files = {
        "acme.csv": offer.format("2026-01-15", "Acme", 5000),
        "bolt.csv": offer.format(day, "Bolt", 5500),
    }
    assert read(files | project).questions


def test_two_suppliers_files_for_one_month_add_up():
    bill = "Date,Supplier,Description,Amount\n2026-01-31,{},Cleaning,{}\n"
    assert months({"bills/a.csv": bill.format("Acme", 100), "bills/b.csv": bill.format("Bolt", 70)}) == {
        "2026-01": 170
    }


@pytest.mark.parametrize(
    "names",
    [
        ("estimate-2026-01.csv", "estimate-2026-03.csv"),
        ("costs v1.csv", "costs v2.csv"),
        ("costs 2026-01-15.csv", "costs 2026-03-20.csv"),
        ("costs 2026-01.csv", "costs 2026-03.csv"),
        ("acme.csv", "bolt.csv"),
        ("bill of quantities jan 2026.csv", "bill of quantities mar 2026.csv"),
    ],
)
@pytest.mark.parametrize("dates", [("2026-01-15", "2026-03-20"), ("2026-05-01", "2026-05-01"), ("", "")])
def test_two_versions_of_an_estimate_that_hold_dates_are_still_a_question(names, dates):
    files = {
        name: ESTIMATE.format(day, count) for name, day, count in zip(names, dates, (70, 90), strict=True)
    }
    baseline = read(files)
    assert baseline.total is None
    assert "Several files hold costs" in baseline.questions[0].message


def test_an_estimate_beside_bills_is_asked_about_once():
    files = {"2026-01.csv": ledger(1), "2026-02.csv": ledger(2), "budget.csv": ESTIMATE.format("", 70)}
    (question,) = read(files).questions
    answered = files | {"answer.md": question.candidates[0].concept, "2026-03.csv": ledger(3)}
    assert sum(months(answered).values()) == 3 * 217


def test_one_answer_with_a_pattern_serves_every_month():
    table = "Description,Cost,Amount,Charged\nPower,90,100,{}\nWater,30,40,50\n"
    files = {f"bills/2026-{month:02}.csv": table.format(month) for month in (1, 2)}
    assert read(files).questions
    files["costs.md"] = note("costs", file="bills/*.csv", columns={"amount": "Charged"})
    files["bills/2026-02 copy.csv"] = table.format(2)
    files["bills/late/2026-03.CSV"] = table.format(3)
    assert months(files) == {"2026-01": 51, "2026-02": 52, "2026-03": 53}
    files["march.md"] = note("costs", file="2026-03.csv", columns={"amount": "Amount"})
    assert months(files)["2026-03"] == 140


def test_a_confidential_pattern_hides_the_files_that_it_matches():
    files = {"a/jan.csv": b"1", "a/feb.csv": b"2", "other.xlsx": b"3"}
    files["costs.md"] = note("costs", file="a/*.csv", confidential=True).encode()
    assert confidential_files(read_bundle("p", files)) == ("a/feb.csv", "a/jan.csv", "costs.md")


@pytest.mark.parametrize("project", [{}, {"project.md": note("project", recurs="yearly")}])
@pytest.mark.parametrize("spell", ["{0}{1:02}", "{0}-{1:02}", "{1:02}/{0}", "{0}-{1:02}-28"])
def test_the_yearly_cost_of_a_long_series_is_its_latest_twelve_months(project, spell):
    rows = (
        f"{meter},{spell.format(year, month)},30,{month * 7},{year - 2000}.50\n"
        for meter in (70011, 70012)
        for year in (2023, 2024, 2025)
        for month in range(1, 13)
    )
    baseline = read({"power.csv": "meter,month,days,units,cost\n" + "".join(rows), **project})
    assert (baseline.total, baseline.yearly_cost) == (24 * 73.5, 24 * 25.5)
    assert "2025-01 to 2025-12" in baseline.series.method


def test_a_line_stays_the_same_when_its_columns_change_places():
    files = {
        "1.csv": "Date,Expense type,Area,Supplier,Amount\n2026-01-14,Rent,North,Acme,100\n",
        "2.csv": "Supplier,Area,Expense type,Amount,Date\nACME,North,Rent,100,2026-02-14\n",
    }
    (line,) = savefold.read_costs({name: text.encode() for name, text in files.items()}).lines
    assert (line.amount, line.cost) == (200, 1200)


def test_a_missing_month_is_named_and_does_not_lower_the_run_rate():
    baseline = read({f"{month}.csv": ledger(month) for month in (1, 2, 4)})
    assert (list(*baseline.series.missing.values()), baseline.yearly_cost) == (["2026-03"], 12 * 217)


def test_quarterly_bills_each_cover_three_months():
    baseline = read({f"water 2026-{month:02}.csv": INVOICE.format(280) for month in (3, 6, 9)})
    assert (baseline.yearly_cost, baseline.series.missing) == (1200, {})


@pytest.mark.parametrize(
    ("row", "more"),
    [
        ("2025-11-30,Firm 3,77,Correction,-5", -5),
        ("2025-12-30,Firm 3,77,Cleaning,0.38", 0.38),
        ("2026-02-20,Firm 3,77,One-time setup,900", 900),
    ],
)
def test_corrections_strays_and_purchases_stretch_no_period_and_are_not_scaled(row, more):
    files = {"jan.csv": ledger(1), "feb.csv": f"{ledger(2)}{row}\n"}
    assert read(files).yearly_cost == pytest.approx(12 * 217 + more)


def test_the_bills_of_a_one_off_project_add_up_and_have_no_yearly_cost():
    baseline = read(
        {"jan.csv": ledger(1), "feb.csv": ledger(2), "project.md": note("project", recurs="once")}
    )
    assert (baseline.totals, baseline.yearly_cost) == ({"once": 434}, None)


def test_the_packet_the_portfolio_and_inspect_show_the_series(office):
    for month in (1, 2, 4):
        office.write(f"bundles/p/{month}.csv", ledger(month).replace("Firm 3", "<b>Firm"))
    office.run()
    spends = office.packet("p")["baseline"]["breakdowns"]["supplier"]
    assert [(each["name"], each["total"], each["yearly_cost"]) for each in spends] == [
        ("Firm 14", 342, 1368),
        ("<b>Firm", 309, 1236),
    ]
    page, text = ((office.root / "outbox/p" / name).read_text() for name in ("packet.html", "packet.md"))
    for shown in (page, text, command("inspect", office.root / "bundles/p")[1]):
        for words in ("2,604", "run rate of 3 months", "2026-03", "2026-04", "Firm 14"):
            assert words in shown
    assert "<b>Firm" not in page
    assert '"baseline":{"yearly":2604' in "".join((office.root / "outbox/portfolio.json").read_text().split())
    report = reported("inspect", office.root / "bundles/p")[1]
    assert (report["line_count"], len(report["series_lines"])) == (6, 2)


@pytest.mark.parametrize("deliver", DELIVERED)
@pytest.mark.parametrize(
    ("pattern", "total", "count", "yearly"),
    [
        ("payments/*", 39_626_552.14, 344, 22_856_959.78),
        ("electricity/*", 3_461_631.56, 6_305, 893_290.92),
        ("electricity/*2019*", 3_095_259.05, 5_625, 851_369.40),
        ("electricity-as-delivered.csv", 448_983.94, 765, 448_983.94 * 12 / 5),
        ("one-invoice-in-thirds.csv", 319_800, 6, None),
    ],
)
def test_real_series_give_their_answers(data, deliver, pattern, total, count, yearly):
    files = {file.name: file.read_bytes() for file in (data / "months").glob(pattern)}
    baseline = savefold.read_costs(DELIVERED[deliver](files))
    assert not baseline.questions
    assert (float(baseline.total), len(baseline.as_read)) == (total, count)
    assert baseline.yearly_cost == pytest.approx(yearly, abs=0.01)


@pytest.mark.parametrize(
    "file", ["electricity-as-delivered.csv", "electricity/PacificPower 2019 07 to 2022 12.csv"]
)
def test_a_real_file_gives_the_same_when_its_months_come_one_by_one(data, file):
    header, *rows = (data / "months" / file).read_text().splitlines(keepends=True)
    place, split = header.lower().split(",").index("yearmonth"), {}
    for row in rows:
        name = f"{row.split(',')[place]}.csv"
        split[name] = split.get(name, header) + row
    split.pop("NA.csv", None)
    whole, apart = (
        savefold.read_costs({name: text.encode() for name, text in files.items()})
        for files in ({"all.csv": header + "".join(rows)}, split)
    )
    assert {line.id: round(line.cost, 2) for line in apart.lines} == {
        line.id: round(line.cost, 2) for line in whole.lines
    }
