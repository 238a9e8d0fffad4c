"""A small row outside an export's days changes nothing that the export shows."""

import pytest

import savefold
from harness.exports import DAY, as_csv, days, hours, row

DAILY = days("2026-09-01", 15)
HOURLY = hours("2026-09-01", 15, lambda moment: 8 if 8 <= moment.hour < 18 else 2)


def commitment(rows):
    proposals = savefold.analyse({"export.csv": as_csv(rows)}).proposals
    return sum(each.saving.p50 for each in proposals if each.kind == "compute-commitment")


@pytest.mark.parametrize("usage", [DAILY, HOURLY], ids=["daily", "hourly"])
@pytest.mark.parametrize(
    ("start", "length"), [("2026-08-01", 31), ("2026-08-25", 1), ("2026-09-01", 30), ("2026-10-09", 1)]
)
def test_a_stray_row_leaves_the_commitment_as_it_was(usage, start, length):
    expected = commitment(usage)
    assert expected > 0
    assert commitment([*usage, row(start, length * DAY, 0.38)]) == pytest.approx(expected, rel=0.002)


def test_a_month_that_was_last_delivered_half_way_lowers_neither_the_run_rate_nor_the_floor():
    assert commitment([*DAILY, *days("2026-10-01", 15)]) == pytest.approx(commitment(DAILY))


def test_a_line_that_is_mostly_billed_by_the_month_shows_no_floor():
    assert commitment([*DAILY, row("2026-09-01", 30 * DAY, 3000)]) == 0
