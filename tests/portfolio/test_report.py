"""The report for management, over a portfolio's years."""

import json
import shutil
import tarfile
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from harness.office import HEADER, Office, measure, note
from savefold_daemon import config
from savefold_daemon.clock import Clock
from savefold_daemon.watch import service


def run_on(office, day):
    workspace, settings = config.load(office.root)
    service.one_pass(replace(workspace, clock=Clock.on(date.fromisoformat(day))), settings)


def sheet(office, name):
    book = CalamineWorkbook.from_path(office.root / "outbox/portfolio.xlsx")
    titles, *rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()[3:]
    return [dict(zip(titles, row, strict=True)) for row in rows if row[2]]


def report(office, currency="NOK", period="one-off"):
    """Proposed, approved and realised, in the quarters and years that have any."""
    rows = (row for row in sheet(office, "Report") if (row["Currency"], row["Period"]) == (currency, period))
    found = {row["Quarter"]: (row["Proposed"], row["Approved"], row["Realised"]) for row in rows}
    return {when: amounts for when, amounts in found.items() if any(amounts)}


def quarters(office, *statement):
    return {when: amounts for when, amounts in report(office, *statement).items() if "Q" in when}


def project(office, name="road", currency="NOK", **notes):
    costs = HEADER + f"1,Gravel for {name},1000,m3,100,100000\n2,Stone for {name},1000,m3,200,200000\n"
    office.project(name, costs, project=note("project", currency=currency, uncertainty=0), **notes)


def test_a_saving_counts_once_in_each_stage_whatever_happens_to_it(office):
    office.settings(keep_runs=1)
    project(office, less=measure("Less stone", "2", 0.1))
    run_on(office, "2024-02-01")
    assert quarters(office) == {"2024 Q1": (20_000, 0, 0)}

    project(office, less=measure("Much less stone", "2", 0.2))
    (office.root / "bundles/road").rename(office.root / "bundles/fv7")
    run_on(office, "2024-05-01")
    assert quarters(office) == {"2024 Q1": (40_000, 0, 0)}, "revised and renamed"

    stone = office.proposal("Much less stone", "fv7")
    office.drop(stone, saving=30_000, at="2024-06-30T12:00:00Z")
    run_on(office, "2024-07-02")
    office.drop(stone, saving=25_000)
    run_on(office, "2024-11-01")
    assert quarters(office) == {"2024 Q1": (40_000, 0, 0), "2024 Q2": (0, 25_000, 0)}, "corrected"

    office.drop(stone, "rejected")
    run_on(office, "2025-02-01")
    assert quarters(office) == {"2024 Q1": (40_000, 0, 0)}

    office.drop(stone, saving=22_000)
    run_on(office, "2025-05-01")
    office.drop(stone, "realised", saving=21_000, at="2999-01-01T00:00:00Z")
    run_on(office, "2025-08-01")
    shutil.rmtree(office.root / "bundles/fv7")
    project(office, "bridge", "EUR", less=measure(line="1"))
    run_on(office, "2026-01-05")
    assert report(office) == {
        "2024 Q1": (40_000, 0, 0),
        "All 2024": (40_000, 0, 0),
        "2025 Q2": (0, 22_000, 0),
        "2025 Q3": (0, 0, 21_000),
        "All 2025": (0, 22_000, 21_000),
        "All years": (40_000, 22_000, 21_000),
    }
    assert quarters(office, "EUR") == {"2026 Q1": (10_000, 0, 0)}


def test_overlaps_and_alternatives_count_once_and_agree_with_the_overview(office):
    project(office, first=measure("First", "2", 0.25), lesser=measure("Lesser", "2", 0.1, excludes=["first"]))
    run_on(office, "2025-02-01")
    office.drop(office.proposal("First"))
    project(office, also=measure("Also", "2", 0.1), gravel=measure("Gravel", "1", 0.1))
    run_on(office, "2025-05-01")
    office.drop(office.proposal("Also"))
    run_on(office, "2025-08-01")
    assert quarters(office) == {
        "2025 Q1": (50_000, 0, 0),
        "2025 Q2": (25_000, 50_000, 0),
        "2025 Q3": (0, 15_000, 0),
    }

    [totals] = json.loads((office.root / "outbox/portfolio.json").read_text())["currencies"]
    whole = sheet(office, "Report")[-1]
    assert whole["Proposed, still undecided"] == totals["proposed"]["once"]["p50"] == 10_000
    assert whole["Approved, no outcome yet"] == totals["approved"]["once"]["p50"] == 65_000
    entries = {row["Proposal"]: (row["Proposed"], row["Approved on"]) for row in sheet(office, "Entries")}
    assert entries == {
        "First": (50_000, date(2025, 5, 1)),
        "Also": (15_000, date(2025, 8, 1)),
        "Gravel": (10_000, ""),
        "Lesser": (0, ""),
    }


def test_what_was_proposed_outlives_a_rejection_a_question_and_the_archive_but_not_its_own_withdrawal(office):
    project(office, kept=measure("Kept", "1"), no=measure("No", "2"), slip=measure("Slip", "2", 0.9))
    project(office, "mistake", less=measure(line="1"))
    run_on(office, "2025-02-01")
    shutil.rmtree(office.root / "bundles/mistake")
    (office.root / "bundles/road/slip.md").unlink()
    office.drop(office.proposal("No"), "rejected")
    run_on(office, "2025-05-01")
    expected = {"2025 Q1": (30_000, 0, 0)}
    assert quarters(office) == expected

    rival = office.write("bundles/road/quote.csv", "description,amount\nGravel,600000\nStone,900000\n")
    run_on(office, "2025-08-01")
    assert (office.packet()["status"], quarters(office)) == ("needs_input", expected)
    rival.unlink()
    (office.root / "bundles/road/no.md").unlink()
    run_on(office, "2025-11-01")
    assert quarters(office) == expected

    (office.root / "bundles/archive").mkdir()
    (office.root / "bundles/road").rename(office.root / "bundles/archive/road")
    run_on(office, "2026-02-01")
    assert (quarters(office), sheet(office, "Report")[-1]["Proposed, still undecided"]) == (expected, 0)


def test_a_proposal_that_is_gone_or_blocked_for_a_while_comes_back_to_its_first_quarter(office):
    project(office, less=measure(line="2"))
    run_on(office, "2024-02-01")
    for day, slip in (("2024-05-01", "Gone."), ("2024-08-01", measure(line="22"))):
        office.write("bundles/road/less.md", slip)
        run_on(office, day)
        assert sheet(office, "Entries") == []
    project(office, less=measure(line="2", reduction=0.2))
    run_on(office, "2024-11-01")
    assert quarters(office) == {"2024 Q1": (40_000, 0, 0)}


def test_a_suspicion_counts_only_once_it_is_approved_and_yearly_savings_stand_apart(office):
    months = "".join(f"M1001,2024-0{n}-01,2024-0{n + 1}-01,0,20\n" for n in range(1, 5))
    office.write("bundles/hall/bills.csv", f"Meter,Start date,End date,kWh,Amount\n{months}")
    project(office, currency=None, less=measure(line="1"))
    run_on(office, "2025-02-01")
    [suspicion] = [p for p in office.proposals("hall") if p["basis"] == "suspected"]
    assert quarters(office, "unstated", "yearly") == {}
    office.drop(suspicion, saving=200)
    run_on(office, "2025-05-01")
    assert quarters(office, "unstated", "yearly") == {"2025 Q2": (suspicion["saving"]["p50"], 200, 0)}
    assert quarters(office, "unstated") == {"2025 Q1": (10_000, 0, 0)}


def test_the_ledger_of_the_release_gives_its_history_without_its_headroom(tmp_path):
    office = Office(tmp_path)
    with tarfile.open(Path(__file__).parents[1] / "release/706a23c.tar.xz") as archive:
        for file in archive:
            office.write(file.name, archive.extractfile(file).read()).chmod(0o644)
    issued = json.loads((office.root / "outbox/road/packet.json").read_text())["at"]
    office.settings()
    run_on(office, "2031-05-01")
    entries = {row["Proposal"]: row for row in sheet(office, "Entries")}
    assert "Check the price of Kerb" not in entries
    assert (entries["Less turf"]["Approved"], entries["Less stone"]["Realised"]) == (25_000, 80_000)
    then = date.fromisoformat(issued[:10])
    assert [entries["Less stone"][f"{stage} on"] for stage in ("Proposed", "Approved", "Realised")] == [
        then
    ] * 3
    assert (entries["Less fence"]["Status"], entries["Less fence"]["Proposed on"]) == ("rejected", then)
    for totals in json.loads((office.root / "outbox/portfolio.json").read_text())["currencies"]:
        realised = report(office, totals["currency"] or "unstated").get("All years", (0, 0, 0))[2]
        assert realised == pytest.approx(totals["realised"].get("once", 0))
