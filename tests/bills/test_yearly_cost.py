"""What is scaled to a year, and by which time."""

from datetime import date

import pytest

import savefold
from harness.exports import DAY, as_csv
from harness.office import command, note
from tests.life.machine.life import catalogue

LEDGER = "Date,Supplier,Invoice no,Description,Amount\n"
ROOF = "Roofers AS", "Roof repair", 12_000


def month(number):
    return f"{2026 + (number - 1) // 12}-{(number - 1) % 12 + 1:02}"


def ledger(number, *rows, day=14):
    dated = (f"{month(number)}-{day},{a},{a[:1]}{number}00{len(b)},{b},{amount}\n" for a, b, amount in rows)
    return LEDGER + "".join(dated)


def invoice(number, row, day=14):
    supplier, words, amount = row
    title = f"{supplier}\nInvoice no: {day}0{number}\nInvoice date: {month(number)}-{day}"
    return f"{title}\n\nDescription,Amount\n{words},{amount - 20}\n{words} extras,20\nTotal,{amount}\n"


def power(count=6, form=ledger, name="power"):
    row = "Volt Ltd", "Electricity", 870
    return {f"{name} {month(at)}-25.csv": form(at, row, day=25) for at in range(1, count + 1)}


def analysed(files):
    packet = savefold.analyse(
        {x: data.encode() if isinstance(data, str) else data for x, data in files.items()}
    )
    assert not packet.baseline.questions, packet.baseline.questions[0].message
    return packet


def yearly(files):
    return analysed(files).baseline.yearly_cost


def notices(files):
    return " ".join(each.message for each in analysed(files).baseline.notices)


@pytest.mark.parametrize("form", [ledger, invoice])
@pytest.mark.parametrize(("count", "at"), [(6, 1), (6, 3), (6, 6), (6, 7), (14, 14)])
def test_a_one_off_invoice_beside_monthly_bills_counts_once(form, count, at):
    files = {**power(count, form), f"roofers {month(at)}.csv": form(at, ROOF)}
    assert yearly(files) == 22_440
    assert "counts once" in notices(files)


@pytest.mark.parametrize("form", [ledger, invoice])
@pytest.mark.parametrize("at", [3, 7])
def test_a_one_off_invoice_may_be_named_like_the_monthly_ones(form, at):
    assert yearly({**power(6, form, "invoice"), f"invoice {month(at)}-14.csv": form(at, ROOF)}) == 22_440


def test_a_job_may_be_billed_in_two_parts():
    assert yearly({**power(), **{f"roof {month(at)}.csv": ledger(at, ROOF) for at in (2, 3)}}) == 34_440


@pytest.mark.parametrize(
    ("text", "times"),
    [
        *((ledger(6, ("New Ltd", words, 100)), 12) for words in ("Water", "CRM subscription", "Cleaning")),
        (ledger(6, ("New Ltd", "Guarding June 2026", 100)), 12),
        ("Date,Meter,Usage,Cost\n2026-06-14,M1,500,100\n", 12),
        (ledger(6, ("New Ltd", "Water heater repair", 100)), 1),
        (ledger(2, ("New Ltd", "Carpet cleaning", 100)), 1),
    ],
)
def test_the_first_bill_of_a_new_account_is_scaled(text, times):
    assert yearly({**power(), "new bill.csv": text}) == 10_440 + times * 100


def test_a_person_may_say_that_a_lone_bill_comes_back():
    files = {**power(), "guard.csv": ledger(6, ("Safe AS", "Guarding", 100))}
    assert yearly({**files, "guard.md": note("costs", file="guard.csv", recurs="yearly")}) == 11_640


def test_a_month_that_is_worded_like_no_other_is_still_a_month_of_its_run():
    assert yearly({**power(5), "export 2026-06.csv": ledger(6, ("Spark", "Energy", 870))}) == 10_440
    paid = {f"paid {month(at)}.csv": ledger(at, ("Ash", "Paper", 50), ("Birch", "Ink", 50)) for at in (1, 2)}
    assert yearly({**paid, "paid 2026-03.csv": ledger(3, ("Cedar", "Desks", 1000))}) == 4800


SERVICES = ("Cleaning", 4000), ("Security guard", 3000), ("Waste collection", 2000)


@pytest.mark.parametrize(("change", "last"), [(4, 8), (7, 14)])
@pytest.mark.parametrize(
    ("account", "header", "row"),
    [
        ("", "Service", "{words} services"),
        ("", "Vendor,Text", "ACME FM Limited,Lot {words[0]}{words[1]}"),
        ("", "Product", "Lot {words[0]}{words[1]}"),
        ("5501", "Account no,Service", "88123,{words}"),
        ("5501", "Account no,Vendor,Service", "88123,ACME FM Limited,Lot {words[0]}{words[1]}"),
    ],
)
def test_a_new_billing_system_goes_on_where_the_old_one_stopped(account, header, row, change, last):
    files = {}
    for at in range(1, change + 1):
        rows = (f"{month(at)}-28,Acme FM,{account},{words},{amount}\n" for words, amount in SERVICES)
        files[f"facilities {month(at)}.csv"] = "Date,Supplier,Customer no,Description,Amount\n" + "".join(
            rows
        )
    for at in range(change + 1, last + 1):
        rows = (f"{month(at)}-28,{row.format(words=words)},{amount}\n" for words, amount in SERVICES)
        files[f"BillingExport-{month(at)}.csv"] = f"Billing date,{header},Charge\n" + "".join(rows)
    assert yearly(files) == 108_000


@pytest.mark.parametrize(
    ("old", "new", "amount"),
    [(("a", "Ash"), ("b", "Birch"), 115), (("water", ""), ("phone", ""), 115), (("a", ""), ("b", ""), 300)],
)
def test_an_account_that_only_happens_to_begin_as_another_ends_is_its_own(old, new, amount):
    files = {f"{old[0]} bill {month(at)}.csv": ledger(at, (old[1], "Paper", 100)) for at in (1, 2, 3)}
    files |= {f"{new[0]} bill {month(at)}.csv": ledger(at, (new[1], "Taxis", amount)) for at in (4, 5, 6)}
    assert yearly(files) == 12 * (100 + amount)


def paid_invoices(months, delays):
    return {
        f"paid invoices {month(at)}.csv": "Invoice date,Supplier,Invoice no,Description,Amount\n"
        + "".join(
            f"{month(at - late)}-{13 + 3 * place},{name},{at}0{place}7,{name} goods,1000\n"
            for place, (name, late) in enumerate(zip(("Ash", "Birch", "Cedar", "Oak"), delays, strict=True))
        )
        for at in months
    }


@pytest.mark.parametrize("delays", [(0, 0, 1, 1), (0, 0, 0, 3), (1, 1, 2, 2)])
@pytest.mark.parametrize("months", [(4, 5, 6), (4, 5, 7, 8), range(4, 19)])
def test_invoices_count_in_the_month_whose_file_pays_them(months, delays):
    packet = analysed(paid_invoices(months, delays))
    assert packet.baseline.yearly_cost == 48_000
    assert dict(packet.baseline.by_month) == {month(at): 4000 for at in months}
    assert not [each for each in packet.proposals if each.kind == "duplicate-charge"]


@pytest.mark.parametrize(
    "held", [((1, 2, 3), (4, 5, 6), (7, 8, 9)), ((1, 2, 3, 4), (5,), (6,)), ((1, 2, 3), (2, 3, 4), (3, 4, 5))]
)
def test_files_that_hold_several_whole_months_keep_them(held):
    def rows(months):
        return "".join(f"{month(at)}-15,Ash,{at}77,Cleaning,1000\n" for at in months)

    assert yearly({f"payments {month(each[-1])}.csv": LEDGER + rows(each) for each in held}) == 12_000


def test_meters_whose_histories_end_a_month_apart_are_no_monthly_files():
    def history(last):
        rows = (f"{month(at)}-15,M{last},500,100\n" for at in range(1, last + 1))
        return "Date,Meter,Usage,Cost\n" + "".join(rows)

    assert "month of its file" not in notices({f"meter {at}.csv": history(at) for at in (10, 11, 12)})


def test_two_exports_whose_rows_end_in_one_month_are_not_one_months():
    def export(at):
        late = f"{month(at + 1)}-02,Oak,{at}99,Paper,500\n" * (at < 4)
        return (
            ledger(at, ("Ash", "Cleaning", 1000), ("Birch", "Guarding", 1000), ("Elm", "Taxis", 500)) + late
        )

    assert yearly({f"payments {month(at + 1)}-05.csv": export(at) for at in range(1, 5)}) <= 36_000


def aws_report(first, used, summed, kind):
    """A month at 100 a day, of which so many days are `used`, with a tax or a fee that spans all of it."""
    end = (first + 31 * DAY).replace(day=1)
    used = used or (end - first).days
    spans = [(0, used)] if summed else [(at, at + 1) for at in range(used)]
    rows = [("Usage", first + a * DAY, first + b * DAY, 100 * (b - a)) for a, b in spans]
    rows.append((kind, first, end, 20 * used if kind == "Tax" else 600))
    return as_csv(
        [
            {
                "bill/PayerAccountId": "1234",
                "bill/BillingPeriodStartDate": f"{first}T00:00:00Z",
                "lineItem/LineItemType": kind,
                "lineItem/UsageStartDate": f"{start}T00:00:00Z",
                "lineItem/UsageEndDate": f"{until}T00:00:00Z",
                "lineItem/UnblendedCost": cost,
                "lineItem/LineItemDescription": kind,
            }
            for kind, start, until, cost in rows
        ]
    )


@pytest.mark.parametrize("summed", [False, True], ids=["daily", "monthly"])
@pytest.mark.parametrize(("kind", "expected"), [("Tax", 43_800), ("RIFee", 43_700)])
@pytest.mark.parametrize(("last", "used"), [(3, 10), (3, 24), (3, 0), (14, 10)])
def test_a_tax_for_the_month_so_far_covers_its_days_and_a_fee_its_month(last, used, kind, expected, summed):
    files = {
        f"cur-{month(at)}.csv": aws_report(
            date.fromisoformat(f"{month(at)}-01"), used * (at == last), summed, kind
        )
        for at in range(1, last + 1)
    }
    assert yearly(files) == pytest.approx(expected, rel=0.003)


def payments(count, words, amounts):
    """3,000 each month, and another item in some of them."""
    usual = ("Shine", "Cleaning", 2000), ("Volt", "Electricity", 1000)
    return {
        f"payments {month(at)}.csv": ledger(
            at, *usual, *[("Oak Ltd", words, amounts.get(at))] * (at in amounts)
        )
        for at in range(1, count + 1)
    }


@pytest.mark.parametrize(
    ("words", "count", "first"),
    [
        *(("Office", count, first) for count, first in ((4, 1), (7, 1), (7, 3), (8, 1), (11, 3), (14, 1))),
        *((words, 4, 2) for words in ("Quarterly rent", "Rent Q1 2026", "Rent Feb-Apr")),
    ],
)
def test_quarterly_rent_among_monthly_payments_counts_four_times(words, count, first):
    assert yearly(payments(count, words, dict.fromkeys(range(first, 15, 3), 9000))) == 72_000


@pytest.mark.parametrize("amounts", [{1: 500, 4: 3000}, {1: 1750, 2: 1750}, {3: 3500}])
def test_purchases_that_keep_no_beat_are_scaled_with_their_account(amounts):
    assert yearly(payments(5, "Tools", amounts)) == 36_000 + 8400


@pytest.mark.parametrize(
    ("count", "amounts", "stopped"),
    [
        (8, dict.fromkeys(range(1, 5), 4000), True),
        (14, {at: 4000 * (at < 9) for at in range(1, 15)}, True),
        (9, {at: 2000 * at for at in range(1, 7)}, True),
        (8, dict.fromkeys(range(1, 8), 4000), False),
        (9, dict.fromkeys((1, 4, 7), 4000), False),
        (8, {1: 9000, 2: 2000, 3: 5000}, False),
        (8, {1: 4000, 2: 4000, 3: 4000, 4: 44_000}, False),
        (16, dict.fromkeys((1, 2, 11, 12, 13, 14), 4000), False),
    ],
)
def test_what_has_stopped_is_named_and_has_no_saving(office, count, amounts, stopped):
    office.settings(minimum_saving=0)
    office.write("shared/catalogue/ours.yaml", catalogue())
    for name, text in payments(count, "Plastic pipe", amounts).items():
        office.write(f"bundles/p/{name}", text)
    office.run()
    baseline = office.packet("p")["baseline"]
    assert any("no longer bill Plastic pipe" in each["message"] for each in baseline["notices"]) == stopped
    assert ("no longer billed" in baseline["series"]["method"]) == stopped
    assert any(each["kind"] == "thinner-pipes" for each in office.proposals("p")) != stopped


def test_an_account_that_ended_is_mentioned():
    files = {f"chat {month(at)}.csv": ledger(at, ("Chat Inc", "Seats", 100)) for at in (1, 2)}
    assert "1 account whose bills end" in analysed({**power(8), **files}).baseline.series.method


@pytest.mark.parametrize("decision", ["approved", "rejected"])
def test_a_line_that_stops_is_measured_and_is_not_proposed_again(office, decision):
    def deliver(count):
        for name, text in payments(count, "Plastic pipe", dict.fromkeys(range(1, 5), 4000)).items():
            office.write(f"bundles/p/{name}", text)
        office.run()

    office.settings(minimum_saving=0)
    office.write("shared/catalogue/ours.yaml", catalogue())
    deliver(4)
    office.judge(next(each for each in office.proposals("p") if each["kind"] == "thinner-pipes"), decision)
    deliver(8)
    assert [each["measured"] for each in office.proposals("p", "approved")] == [48_000] * (
        decision == "approved"
    )
    assert not [each for each in office.proposals("p") if each["kind"] == "thinner-pipes"]
    assert command("audit", "--replay", "--root", office.root)[0] == 0
