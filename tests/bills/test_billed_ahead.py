"""Accounts that are billed ahead or seldom, beside monthly ones."""

import json

import pytest

from harness.office import command, measure
from tests.bills.test_yearly_cost import analysed, ledger, month, notices, power, yearly


def ahead(words, dated, period, amount):
    title = f"Invoice no: 7{dated[-5:-3]}\nInvoice date: {dated}\nBilling period: {period}"
    return f"{title}\n\nDescription,Amount\n{words},{amount - 50}\n{words} charge,50\n"


RENT = {
    "rent/Rent 2026 Q1.csv": ahead("Rent", "2025-12-20", "2026-01-01 - 2026-03-31", 3000),
    "rent/Rent 2026 Q2.csv": ahead("Rent", "2026-04-01", "2026-04-01 - 2026-06-30", 3000),
}


@pytest.mark.parametrize(("dated", "expected"), [("2026-04-01", "2026-04"), ("2026-07-03", "2026-06")])
def test_a_quarters_bill_stands_at_the_end_at_which_it_is_dated(dated, expected):
    second = {"rent/Rent 2026 Q2.csv": ahead("Rent", dated, "2026-04-01 - 2026-06-30", 3000)}
    baseline = analysed(RENT | second).baseline
    assert (dict(baseline.by_month), baseline.yearly_cost) == ({"2026-01": 3000, expected: 3000}, 12_000)


@pytest.mark.parametrize("count", [2, 4, 8])
def test_a_year_that_is_paid_ahead_does_not_end_the_monthly_accounts(count):
    premium = {"cover/policy.csv": ahead("Insurance", "2026-01-05", "2026-01-01 - 2026-12-31", 2400)}
    assert yearly(power(count) | premium) == 10_440 + 2400


def test_a_first_quarter_of_another_supply_is_its_own_account():
    water = "Meter,Period from,Period to,Usage,Amount\nW1,2025-10-01,2025-12-31,355,1500\n"
    assert yearly(power(5) | {"water/2025 Q4.csv": water}) == 10_440 + 6000


def test_rent_that_is_paid_ahead_does_not_hide_the_first_months_of_a_saving(office):
    def deliver(files):
        for name, text in files.items():
            office.write(f"bundles/p/{name}", text)
        office.run()

    def support(months, amount):
        return {f"it {month(at)}.csv": ledger(at, ("Byte Ltd", "Support", amount)) for at in months}

    office.settings(minimum_saving=0)
    deliver(RENT | support(range(1, 5), 500))
    lines = json.loads(command("inspect", office.root / "bundles/p", "--json")[1])["series_lines"]
    (line,) = (each["id"] for each in lines if "Support" in each["description"])
    deliver({"less.md": measure("Cheaper support", line, 0.2, "price")})
    office.judge(
        next(each for each in office.proposals("p") if each["title"] == "Cheaper support"), "approved"
    )
    deliver(support(range(5, 10), 400))
    assert [each["measured"] for each in office.proposals("p", "approved")] == [1200]


def test_what_holds_for_every_bill_is_said_once():
    bill = "Description,Amount\nSupport,{0}\nBackup,100\nSubtotal,{1}\nVAT 25%,{2}\nTotal,{3}\n"
    nets = {at: 400 * at for at in range(1, 7)}
    files = {f"it {month(at)}.csv": bill.format(x - 100, x, x // 4, x * 5 // 4) for at, x in nets.items()}
    assert notices(files).count("not counted") == 1
    assert "5 other files" in notices(files)


@pytest.mark.parametrize("dates", [("01/04/2026", "01/07/2026"), ("2026-01-28", "2026-05-02")])
def test_quarters_without_periods_keep_their_steps_whenever_they_are_dated(dates):
    bill = "Invoice no: 77{}\nInvoice date: {}\n\nDescription,Amount\nWater,2950\nStanding charge,50\n"
    assert yearly({f"water 2026 Q{at}.csv": bill.format(at, x) for at, x in enumerate(dates, 1)}) == 12_000
