"""The days that a bill pays for, and the yearly cost that follows from them."""

from calendar import monthrange
from datetime import date, timedelta
from itertools import pairwise

import pytest

import savefold
from savefold.tables.dates import readings
from savefold.tables.spans import span_of
from tests.bills.test_series import LEDGER, read


def span(first, last=None):
    """Of months, counted from January 2026."""
    start, end = (date(2026 + (n - 1) // 12, (n - 1) % 12 + 1, 1) for n in (first, last or first))
    return start, end.replace(day=monthrange(end.year, end.month)[1])


def from_to(start, end):
    return f"{start},{end}"


def bills(meters, header="From,To", cells=from_to, each_day=False):
    """Each meter costs 100 a month, or else 10 a day."""
    rows = (
        f"{meter},{cells(start, end)},{days * 10 if each_day else round(days / 30) * 100}\n"
        for meter, periods in meters.items()
        for start, end in periods
        for days in [(end - start).days + 1]
    )
    return {"bills.csv": f"Meter,{header},Amount\n{''.join(rows)}".encode()}


SPELLINGS = [
    ("Period from,Period to", from_to),
    ("Period from,Period to", lambda *days: ",".join(str((day - date(1899, 12, 30)).days) for day in days)),
    ("Start,End", lambda start, end: f"{start:%m/%d/%Y},{end:%m/%d/%Y}"),
    ("Fra,Til", lambda start, end: f"{start:%d.%m.%Y},{end:%d.%m.%Y}"),
    ("From,To", lambda start, end: f"{start:%b %Y},{end:%b %Y}"),
    ("Invoice date,Service start date,Service end date", lambda a, b: f"{b + timedelta(9)},{a},{b}"),
    ("Period", lambda start, end: f"{start:%d.%m.%Y} - {end:%d.%m.%Y}"),
    ("Billing period", lambda start, end: f'"{start:%b %-d} to {end:%b %-d, %Y}"'),
    ("Invoice date,Service dates", lambda start, end: f"{end + timedelta(9)},{start}/{end}"),
    ("Month", lambda start, end: f"{start:%b}-" * (start.month != end.month) + f"{end:%b %Y}"),
    ("Read date,Days", lambda start, end: f"{end},{(end - start).days + 1}"),
    ("Month,Days", lambda start, end: f"{end:%Y%m},{(end - start).days + 1}"),
]


@pytest.mark.parametrize(("header", "cells"), SPELLINGS)
def test_a_catch_up_bill_covers_its_months_and_a_quarterly_meter_has_its_own_rate(header, cells):
    caught_up = [span(1), span(2), span(3, 5), span(6), span(7)]
    baseline = read(bills({"E1": caught_up, "W1": [span(1, 3), span(4, 6)]}, header, cells))
    assert (baseline.total, baseline.yearly_cost) == (1300, 2400)
    assert not baseline.series.missing


@pytest.mark.parametrize(
    ("meters", "yearly"),
    [
        ({"E1": [*map(span, range(1, 15))], "W1": [span(n, n + 2) for n in (1, 4, 7, 10)]}, 2400),
        ({"E1": [span(1, 3), *map(span, range(4, 15))]}, 1200),
        ({"E1": [*map(span, range(1, 7))], "New": [span(5), span(6)]}, 2400),
        ({"E1": [*map(span, range(1, 7))], "Late": [*map(span, range(1, 6))]}, 2400),
        ({"Old": [*map(span, range(1, 6))], "New": [span(6)]}, 1200),
    ],
    ids=["quarters in a year", "catch-up across the year's start", "new", "late", "replaced"],
)
def test_each_meter_counts_for_one_year(meters, yearly):
    assert read(bills(meters)).yearly_cost == pytest.approx(yearly)


def test_a_first_bill_for_part_of_a_month_counts_for_its_days():
    periods = [(date(2026, 1, 20), date(2026, 1, 31)), span(2), span(3)]
    assert read(bills({"E1": periods}, each_day=True)).yearly_cost == 3650


def test_a_month_in_which_no_bill_begins_is_not_missing_if_one_covers_it():
    starts = date(2026, 1, 4), date(2026, 1, 31), date(2026, 3, 1), date(2026, 3, 29), date(2026, 4, 26)
    periods = [(start, following - timedelta(1)) for start, following in pairwise(starts)]
    baseline = read(bills({"E1": periods}, each_day=True))
    assert (baseline.yearly_cost, baseline.series.missing) == (3650, {})


def test_a_catch_up_bill_is_no_jump_in_cost():
    periods = [*map(span, range(1, 7)), span(7, 8), span(9, 10), span(11, 12)]
    assert not savefold.analyse(bills({"E1": periods})).proposals


@pytest.mark.parametrize("header", ["Contract start,Contract end", "Start,End"])
def test_a_contracts_term_is_not_what_each_bill_pays_for(header):
    rows = "".join(f"2026-0{n}-05,Acme,A{n},Cleaning,100,2026-01-01,2026-12-31\n" for n in (1, 2, 3))
    assert read({"paid.csv": f"{LEDGER.strip()},{header}\n{rows}"}).yearly_cost == 1200


def week(number, days):
    first = date(2026, 1, 5) + timedelta(7 * number)
    return "".join(
        f"{first + timedelta(day)},Firm {at},{number}0{at},Food,{700 // len(days)}\n"
        for at, day in enumerate(days)
    )


@pytest.mark.parametrize(
    "files",
    [
        {f"week {n}.csv": LEDGER + week(n, (n % 3, 4 + n % 2)) for n in range(10)},
        {f"week {n}.csv": LEDGER + week(n, (0, 2)) for n in range(10) if n != 4},
        {"paid.csv": LEDGER + "".join(week(n, (0, 2)) for n in range(10))},
    ],
    ids=["any days", "a week is missing", "one file"],
)
def test_weekly_payments_cover_their_weeks(files):
    assert read(files).yearly_cost == pytest.approx(36500)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Q1 2026", "2026-01-01 2026-03-01"),
        ("2. Halbjahr 2026", "2026-07-01 2026-12-01"),
        ("Mar 1-31, 2026", "2026-03-01 2026-03-31"),
        ("01.12.-02.01.2026", "2025-12-01 2026-01-02"),
        ("du 1er mars au 31 mars 2026", "2026-03-01 2026-03-31"),
        ("15-14 Feb 2026", ""),
        *((text, "") for text in ("1-3-2026", "01-Mar-2026", "2025/26", "45000-46000", "Q1 FY26")),
    ],
)
def test_a_period_in_one_cell_has_two_ends_and_a_date_has_none(text, days):
    assert [str(readings(end)[0]) for end in span_of(text) or ()] == days.split()


def test_a_period_above_the_table_holds_for_the_whole_bill():
    periods = {"17": ("1 Jan 2026 to 31 Jan 2026", 100), "18": ("1 Feb 2026 to 30 Apr 2026", 300)}
    files = {
        f"invoice {number}.csv": f"Billing period: {period}\n\nDescription,Amount\nWater,{amount}\n".encode()
        for number, (period, amount) in periods.items()
    }
    assert read(files).yearly_cost == 1200


@pytest.mark.parametrize("label", ["Contract period:", "Discount valid from", "Previous billing period"])
def test_another_period_above_the_table_is_not_the_bills(label):
    text = "{} 01.0{}.2026 - 31.12.2026\n\nDescription,Amount\nWater,100\n"
    assert read({f"bill 2026-0{n}.csv": text.format(label, n) for n in (1, 2, 3)}).yearly_cost == 1200


def test_ten_days_written_with_points_are_not_nine_months():
    text = "Billing period: 01.0{0}.2026 to 10.0{0}.2026\n\nDescription,Amount\nWater,100\n"
    assert read({f"bill 2026-0{n}.csv": text.format(n) for n in (1, 2, 3)}).series.last < date(2026, 4, 1)


def test_a_contracts_period_dates_no_bill():
    rows = "".join(f"Cleaning,01.0{month}.2026 - 31.12.2026,100\n" for month in (1, 2, 3))
    assert not read({"list.csv": f"Description,Contract period,Amount\n{rows}".encode()}).series


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Month", "Jan 26|Feb 26"),
        ("Month", "01.2026|02.2026"),
        ("Month", "2026/01|2026/02"),
        ("Period", "2026M01|2026M02"),
        ("Paid", "15 Jan 2026|15 Feb 2026"),
        ("Month", "January|February"),
        ("Year,Quarter", "2026,Q1|2026,Q2"),
    ],
)
def test_a_column_of_months_or_quarters_dates_its_rows_however_it_is_spelt(header, cells):
    rows = "".join(f"10012,{cell},300\n" for cell in cells.split("|"))
    baseline = read({"bills 2026.csv": f"Meter,{header},Amount\n{rows}".encode()})
    assert (baseline.series.first, baseline.yearly_cost) == (date(2026, 1, 1), 1200 if "Q" in cells else 3600)


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y"])
def test_a_period_that_reads_both_ways_follows_the_senders_other_bills(spelling):
    def baseline(spelling):
        periods = [span(1), span(2), (date(2026, 3, 1), date(2026, 3, 10))]
        files = {
            f"power {start:%Y-%m}.csv": "Meter,Invoice date,From,To,Amount\n"
            f"E1,{end},{start:{spelling}},{end:{spelling}},{10 * end.day}\n".encode()
            for start, end in periods
        }
        return read(files)

    assert baseline(spelling).yearly_cost == baseline("%Y-%m-%d").yearly_cost == pytest.approx(3650, rel=0.03)
