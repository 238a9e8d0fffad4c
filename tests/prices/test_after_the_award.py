"""What the pages, `status` and the plan say around an award."""

import json
import re

import pytest

from harness.office import Office, command, note, reported
from tests.prices.histories import FILE, PIPE, agreed, line, table
from tests.prices.tabs import side_by_side
from tests.prices.test_outlook import estimate, lettings


def shown(office, path):
    return (office.root / "outbox" / path).read_text()


def portfolio(office):
    return json.loads(shown(office, "portfolio.json"))


@pytest.mark.parametrize("stage", ["estimate", "quoted"])
def test_an_awarded_price_check_waits_for_nobody_and_can_still_be_approved(office, stage):
    office.write(FILE, table(agreed()))
    office.write("bundles/road/costs.csv", table([line()]))
    office.write("bundles/road/project.md", note("project", stage=stage))
    office.run()
    assert portfolio(office)["waiting"] and "## To decide" in shown(office, "road/packet.md")
    assert ("ask the supplier" in shown(office, "road/packet.md")) == (stage == "quoted")
    office.write("bundles/road/award/contract.csv", table([line(110)]))
    office.run()
    (check,) = office.proposals()
    assert not office.packet()["totals"]["proposed"]
    assert not portfolio(office)["currencies"][0]["proposed"]
    assert not portfolio(office)["waiting"] and not portfolio(office)["currencies"][0]["opportunities"]
    assert not reported("status", "--root", office.root)[1]["waiting_for"]
    assert not reported("plan", "--budget", 0, "--root", office.root)[1]["selected"]
    for page in (shown(office, "road/packet.md"), shown(office, "road/packet.html")):
        assert check["id"] in page and "To decide" not in page and "set the budget" not in page
    assert office.judge(check) == "promoted"


@pytest.mark.parametrize(
    ("awarded", "rescoped"),
    [
        ([line(110, PIPE, 400)], True),
        ([line(60, PIPE, 1070)], False),
        ([line(60_000, "Contract sum", 1, "LS", "X")], False),
    ],
)
def test_only_an_award_for_another_amount_of_work_is_called_another_scope(office, awarded, rescoped):
    office.write("bundles/road/costs.csv", table([line()]))
    office.write("bundles/road/award/contract.csv", table(awarded))
    office.run()
    assert office.packet()["outlook"]["awarded"]
    assert (
        "For another scope, so the difference is no saving" in shown(office, "road/packet.md")
    ) == rescoped


def test_the_portfolios_outlook_and_record_hold_only_what_they_can_be_judged_by(tmp_path):
    office = Office(tmp_path)
    office.write(FILE, table(lettings(48)))
    for name in ("road", "bridge"):
        office.write(f"bundles/{name}/costs.csv", estimate(lambda item: 1.5))
    office.run()
    rows = estimate().splitlines(keepends=True)
    office.write("bundles/road/award/2024-01-15 contract.csv", rows[0][:0].join(rows[: len(rows) // 2]))
    office.run()
    (group,) = portfolio(office)["currencies"]
    bridge = office.packet("bridge")
    assert office.packet()["outlook"]["awarded"] and group["awards"] is None
    assert group["outlook"]["headroom"] == bridge["totals"]["headroom"] != group["headroom"]
    assert f"In the market of {bridge['outlook']['market_date']}" in shown(office, "index.html")


def test_the_plan_names_the_headroom_and_the_overview_the_price_file_that_is_left_out(office):
    office.write(FILE, table(agreed()))
    office.write("shared/prices/undated.csv", table([line(90)]))
    office.write("bundles/road/costs.csv", table([line()]))
    office.run()
    assert "Headroom in 1 estimate" in command("plan", "--budget", 0, "--root", office.root)[1]
    assert "undated.csv" in shown(office, "index.html")


def test_bids_are_also_set_against_the_tabs_own_estimate(office):
    bids = {"Engineer's estimate": (100,), "Alder": (110,), "Birch": (120,)}
    office.write("bundles/road/costs.csv", table([line()]))
    office.write("bundles/road/award/tab.csv", side_by_side(bids, items=[(PIPE, 400, "m")]))
    office.run()
    assert re.search(
        r"Alder +\| Won +\| +44,000 \| +70.7% below \| +10% above \|", shown(office, "road/packet.md")
    )
