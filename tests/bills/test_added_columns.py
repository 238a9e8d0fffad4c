"""Bills are the same bills when a later export has more columns."""

import savefold
from harness.exports import as_csv, days
from harness.office import reported

METERS = {"70001111": 100, "70002222": 200, "70003333": 300}


def bare(months):
    rows = (f"{meter},{month},{cost}\n" for month in months for meter, cost in METERS.items())
    return ("Meter,Month,Cost\n" + "".join(rows)).encode()


def full(months, factor=1):
    rows = (
        f"5550001,Town hall,{meter},{month},{cost * factor}\n"
        for month in months
        for meter, cost in METERS.items()
    )
    return ("Account number,Description,Meter,Month,Cost\n" + "".join(rows)).encode()


def test_the_same_bills_with_an_account_number_count_once():
    months = ["2026-01", "2026-02", "2026-03"]
    baseline = savefold.analyse({"power.csv": bare(months), "download.csv": full(months)}).baseline
    assert (baseline.total, baseline.yearly_cost) == (1800, 7200)


def test_later_bills_with_more_columns_continue_the_same_meters(tmp_path):
    old, new = [f"2025-{month:02}" for month in range(1, 13)], ["2026-01", "2026-02", "2026-03"]
    (tmp_path / "power.csv").write_bytes(bare(old))
    (tmp_path / "download.csv").write_bytes(full(new, 2))
    _, baseline = reported("inspect", tmp_path)
    assert baseline["yearly_cost"] == 9 * 600 + 3 * 1200
    assert len(baseline["series_lines"]) == len(METERS)


def total(**files):
    baseline = savefold.analyse({f"{name}.csv": data for name, data in files.items()}).baseline
    assert not baseline.questions
    return baseline.total


def test_a_month_that_is_delivered_again_with_new_tags_replaces_the_first():
    first, again = days("2026-09-01", 20, environment=""), days("2026-09-01", 21)
    assert total(a=as_csv(first), b=as_csv(again)) == 2100


def test_exports_of_two_environments_add_up_where_no_resource_shows_them_to_be_one():
    test, live = (days("2026-09-01", 20, environment=name, ResourceId="") for name in ("dev", "prod"))
    assert total(a=as_csv(test), b=as_csv(live)) == 4000


def test_payments_that_are_delivered_again_with_their_references_replace_the_first():
    rows = [f"2026-02-{day:02},Firm {name},{day}00" for day, name in enumerate("ABCDE", 13)]
    first = "\n".join(["Date,Supplier,Amount", *rows[:4]])
    again = "\n".join(
        ["Date,Supplier,Amount,Invoice no", *(f"{x},INV-{7 * at}" for at, x in enumerate(rows))]
    )
    assert total(a=first.encode(), b=again.encode()) == 7500
