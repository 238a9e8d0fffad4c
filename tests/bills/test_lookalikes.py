"""Files and rows that look like copies, later deliveries, further months or new items, and are not."""

import pytest

import savefold
from harness.exports import as_csv, days
from savefold.baseline.series.monthly import Monthly

INVOICE = "Description,Amount\nElectricity,{}\nStanding charge,20\n"
DATED = "2026-{0:02}-28,Electricity,{1}\n2026-{0:02}-28,Standing charge,20\n"


def read(files):
    return savefold.read_costs({name: text.encode() for name, text in files.items()})


def dated(months, amount):
    return "Date,Description,Amount\n" + "".join(DATED.format(month, amount) for month in months)


def lines(*months):
    header = "Supplier,Description,Amount\n"
    baseline = read({f"bill 2026-{at:02}.csv": header + rows for at, rows in enumerate(months, 1)})
    return {line.id: line.amount for line in baseline.lines}


@pytest.mark.parametrize(
    "later",
    ["Acme,Cleaning of offices,130", "ACME Ltd.,Office cleaning,300", "Acme,Janitorial services,104"],
)
def test_an_item_that_takes_the_place_of_a_like_one_keeps_its_line(later):
    first, rent = "Acme,Office cleaning,100\n", "Acme,Rent,900\n"
    before, after = lines(first + rent, first + rent), lines(first + rent, first + rent, f"{later}\n{rent}")
    assert after.keys() == before.keys()


@pytest.mark.parametrize(
    "later",
    ["Acme,Window cleaning,100\nAcme,Office cleaning,100", "Acme,Laptop,700", "Bolt,Office cleaning,100"],
)
def test_an_item_beside_the_old_one_or_unlike_it_is_a_new_line(later):
    assert len(lines("Acme,Office cleaning,100\n", f"{later}\n")) == 2


def test_two_sites_with_equal_bills_are_asked_about_once():
    def bills(*months):
        return {f"{site} 2026-0{at}.csv": INVOICE.format(80) for site in ("north", "south") for at in months}

    (question,) = read(bills(1, 2)).questions
    both, once = ({"answer.md": choice.concept} for choice in question.candidates)
    assert read(bills(1, 2, 3) | both).yearly_cost == 2400
    assert read(bills(1, 2) | once).yearly_cost == 1200


def test_a_backup_of_the_bills_is_no_second_site():
    files = {f"{at}/2026-0{month}.csv": INVOICE.format(80) for at in ("power", "backup") for month in (1, 2)}
    assert read(files).yearly_cost == 1200


def test_a_site_with_a_higher_number_is_no_later_delivery():
    months = {1: "january", 2: "february"}
    files = {f"site {site}/{months[at]}.csv": dated([at], 80 * site) for site in (1, 2) for at in months}
    assert read(files).total == 560
    files = {f"bills-10{site}.csv": dated((1, 2, 3), 80 * site) for site in (1, 2)}
    (question,) = read(files).questions
    assert [choice.total for choice in question.candidates][-1] == 840


@pytest.mark.parametrize(
    "files",
    [
        {f"spend YTD 2026-0{at}.csv": INVOICE.format(80 * at) for at in (1, 2, 3)},
        {f"2026 {name}.csv": INVOICE.format(80 + len(name)) for name in ("Q2 summary", "04", "05", "06")},
        {
            f"road 2026-0{at}.csv": "Description,Quantity,Unit,Unit price,Amount\n"
            f"Gravel,100,m3,50,5000\nAsphalt,9{at},t,100,9{at}00\n"
            for at in (1, 2)
        },
    ],
)
def test_running_totals_summaries_and_versions_of_a_job_are_not_added_as_months(files):
    assert read(files).questions


@pytest.mark.parametrize(
    "files",
    [
        {f"invoice 2026-{day}.csv": INVOICE.format(80) for day in ("01-31", "03-01", "03-31")},
        {f"2026-0{at}.csv": "Account number 12345\n\n" * (at > 2) + INVOICE.format(80) for at in range(1, 5)},
        {f"2026-0{at}.csv": f"{INVOICE.format(45)}Fuel cost adjustment,35\n" for at in (1, 2, 3)},
        {
            f"{firm} invoice 2026-0{at}.csv": f"Supplier,Description,Amount\n{firm},Cleaning,100\n"
            for at, firm in enumerate(("Acme", "Acme", "Bolt", "Bolt"), 1)
        },
    ],
    ids=["dates that slip", "a number on some bills", "an adjustment on every bill", "another supplier"],
)
def test_a_hundred_a_month_is_twelve_hundred_a_year(files):
    assert read(files).yearly_cost == pytest.approx(1200)


def test_months_without_a_year_are_no_copies_and_take_it_from_a_title_or_a_folder():
    files = dict.fromkeys(("january.csv", "february.csv"), INVOICE.format(80))
    yearless = read(files)
    assert (yearless.total, yearless.yearly_cost, yearless.questions) == (200, None, ())
    assert "a folder that is named for their year" in yearless.notices[-1].message
    assert read(files | {"2026-01.csv": INVOICE.format(81)}).questions
    assert read(files | {"january corrected.csv": INVOICE.format(81)}).questions
    assert read(files | {"project.md": "---\ntype: project\nrecurs: yearly\n---\n"}).questions
    assert read({f"2026/{name}": text for name, text in files.items()}).yearly_cost == 1200
    assert read({name: f"Town hall 2026\n\n{text}" for name, text in files.items()}).yearly_cost == 1200


def account_bill(month, use, unit="kWh", title=""):
    rows = (
        f"2026-{month:02}-28,778899,{row}\n" for row in (f"Usage,{use},{unit},{use}", "Standing charge,,,20")
    )
    return f"{title}Date,Account number,Description,Quantity,Unit,Amount\n{''.join(rows)}"


@pytest.mark.parametrize(
    "files",
    [
        {"gas 2026-01.csv": account_bill(1, 50), "power 2026-01.csv": account_bill(1, 70)},
        {"gas/a.csv": account_bill(1, 50), "electricity/a.csv": account_bill(1, 70)},
        {"bill 17.csv": account_bill(1, 50, "therms"), "bill 18.csv": account_bill(1, 70)},
        {"a.csv": account_bill(1, 50, title="Gas bill\n\n"), "b.csv": account_bill(1, 70, title="Water\n\n")},
        {
            f"{site} 2026-0{at}.csv": account_bill(at, at * use)
            for at in (1, 2)
            for site, use in (("a", 10), ("b", 30))
        },
    ],
)
def test_two_supplies_under_one_account_number_add_up(files):
    baseline = read(files)
    assert not baseline.questions and baseline.total == 120 + 20 * len(files)


def test_another_name_alone_makes_no_second_supply_of_one_account():
    assert read({"power 2026-01.csv": account_bill(1, 50), "scan 2026-01.csv": account_bill(1, 70)}).questions
    assert (
        read({"gas 2026-01.csv": account_bill(1, 50), "gas 2026-01 v2.csv": account_bill(1, 70)}).total == 90
    )


@pytest.mark.parametrize("late", [{"cost": -5, "ChargeClass": "Correction"}, {"cost": 0.5}])
def test_corrections_for_every_day_of_a_month_do_not_replace_that_month(late):
    rows = days("2026-09-01", 30, BillingPeriodStart="2026-10-01T00:00:00Z", **late)
    files = {"09.csv": as_csv(days("2026-09-01", 30)), "10.csv": as_csv(days("2026-10-01", 31) + rows)}
    assert savefold.read_costs(files).total == 6100 + 30 * late["cost"]


def test_a_correction_on_the_next_bill_of_a_meter_is_taken_off():
    header, bill = "Date,Meter,Description,Amount\n", "2026-0{}-28,M7001,Electricity,100\n"
    march = f"{header}2026-02-28,M7001,Correction,-5\n{bill.format(3)}"
    assert read({"2026-02.csv": header + bill.format(2), "2026-03.csv": march}).total == 195


def test_usage_that_moves_to_a_new_billing_account_has_one_run_rate():
    months = days("2026-09-01", 30), days("2026-10-01", 31, BillingAccountId="new")
    files = {f"{at}.csv": as_csv(rows) for at, rows in enumerate(months)}
    assert savefold.read_costs(files).yearly_cost == 36_500


@pytest.mark.parametrize(
    ("name", "again", "total"),
    [
        ("2026-02 corrected", "Invoice no,Amount\n2026-02-15,Acme,Soap,1,90\n2026-02-16,Bolt,Rent,2,70", 160),
        ("2026-02 corrected", "Invoice no,Amount\n2026-02-13,Acme,Soap,8,90\n2026-02-14,Bolt,Rent,9,70", 160),
        ("2026-02 new", "Invoice no,Amount\n2026-02-20,Acme,Soap,8,90\n2026-02-21,Bolt,Rent,9,70", 330),
        ("resent", "Amount\n2026-02-13,Acme,Soap,100\n2026-02-14,Bolt,Rent,70", 170),
    ],
)
def test_a_bill_is_known_again_by_its_numbers_or_by_its_days(name, again, total):
    header = "Date,Supplier,Description,"
    first = f"{header}Invoice no,Amount\n2026-02-13,Acme,Soap,1,100\n2026-02-14,Bolt,Rent,2,70\n"
    assert read({"2026-02.csv": first, f"{name}.csv": f"{header}{again}\n"}).total == total


def test_a_bill_that_slips_into_the_next_month_leaves_no_month_without_cost():
    baseline = read({f"invoice 2026-{day}.csv": INVOICE.format(80) for day in ("01-31", "03-01", "03-31")})
    assert [each.amount for each in Monthly(baseline.lines).of(baseline.lines[0]).values()] == [80] * 3


def test_a_month_that_has_only_begun_lowers_no_yearly_cost_and_shows_no_saving():
    def ledger(month, days):
        rows = (f"2026-0{month}-{day:02},Firm {day},{month}{day:02},Work {day},100\n" for day in days)
        return "Date,Supplier,Invoice no,Description,Amount\n" + "".join(rows)

    baseline = read({f"{at}.csv": ledger(at, (3, 14, 27) if at < 3 else (3,)) for at in (1, 2, 3)})
    assert (baseline.total, baseline.yearly_cost) == (700, 3600)
    monthly = Monthly(baseline.lines)
    assert {each.amount for line in baseline.lines for each in monthly.of(line).values()} == {100}


def test_a_meter_and_a_month_that_a_data_tool_wrote_with_a_point_are_the_same():
    bill = "Meter,Month,Usage,Cost\n7001{0},20260{1}{0},300{0},57.90\n7002{0},20260{1}{0},200{0},41.10\n"
    baseline = read({"a.csv": bill.format("", 1), "b.csv": bill.format(".0", 2)})
    assert [(line.description, len(line.charges)) for line in baseline.lines] == [
        ("Meter 7001", 2),
        ("Meter 7002", 2),
    ]
