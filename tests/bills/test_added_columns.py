"""A meter's bills are the same bills when a later export has more columns."""

import savefold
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
