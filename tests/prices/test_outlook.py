"""The forecast of a whole award, for one project and for the portfolio."""

import json
import re
from datetime import date, timedelta
from functools import cache

import numpy as np
import pytest

from harness import SEED
from harness.office import Office, note
from savefold import analyse
from savefold.prices.history import read_history
from savefold.prices.replay import replay
from tests.prices.histories import FILE, line, table

ITEMS = 12


def fair(item):
    return 20 + 7 * item


@cache
def lettings(contracts=240, rise=0.0):
    """Two years. Bids rise by `rise` a year while estimators keep their old prices, and err in both ways."""
    random, rows = np.random.default_rng(SEED), []
    for at in range(contracts):
        days = at * 24 // contracts * 30
        about = {"date": date(2022, 1, 10) + timedelta(days), "project": f"p{at}"}
        level, bias = np.exp(rise * days / 365 + random.normal(0, 0.06)), random.normal(0, 0.12)
        for item in range(ITEMS):
            estimate, price = fair(item) * np.exp(random.normal((bias, 0), (0.15, 0.08))) * (1, level)
            cells = {"description": f"Item {item}", "unit": "m", "quantity": 1000}
            rows.append(about | cells | {"estimate": round(estimate, 2), "price": round(price, 2)})
        lump = {"description": "Site set-up", "unit": "LS", "quantity": 1, "estimate": 100_000}
        rows.append(about | lump | {"price": round(140_000 * level)})
    return rows


def estimate(times=lambda item: 1):
    lines = [line(fair(item) * times(item), f"Item {item}", code=f"L{item}") for item in range(ITEMS)]
    return table([*lines, line(100_000, "Site set-up", 1, "LS", "L99")])


TRUE_AWARD = 1000 * sum(map(fair, range(ITEMS))) + 140_000


def packet(costs=None, rows=None, name="new", **project):
    files = {"costs.csv": costs or estimate(), "project.md": note("project", **project).encode()}
    return analyse(files, project=name, prices={"history.csv": table(rows or lettings())})


def test_an_estimate_with_headroom_can_still_be_forecast_to_overrun():
    found = packet(estimate(lambda item: 1.5 if item == 3 else 0.8))
    outlook = found.outlook
    assert found.totals.headroom["once"].p50 > 10_000
    assert outlook.award.p10 < TRUE_AWARD < outlook.award.p90 and outlook.chance_over > 0.9
    assert outlook.checked_share == pytest.approx(1 - 100_000 / outlook.estimate, abs=0.001)
    first, *_, last = (each.description for each in outlook.at_risk)
    assert first in ("Item 9", "Item 10", "Item 11") and last == "Site set-up"


def test_lump_sums_that_come_in_higher_raise_the_award():
    assert packet().outlook.award.p50 == pytest.approx(TRUE_AWARD, rel=0.035)


def test_the_workings_multiply_out_to_the_likely_award():
    outlook = packet().outlook
    factors = [float(found) for found in re.findall(r"Times (\d\.\d+)", " ".join(outlook.workings))]
    assert outlook.estimate * np.prod(factors) == pytest.approx(outlook.award.p50, rel=0.0005)


@pytest.mark.parametrize("rise", [0, 0.2, -0.15])
def test_the_band_holds_four_awards_in_five_wherever_the_market_goes(rise):
    found = replay(read_history({FILE: table(lettings(480, rise))})).results[0].whole_contracts
    assert found.contracts > 400
    assert found.outlook.coverage == pytest.approx(0.8, abs=0.08)
    assert found.outlook.mean_error < 0.7 * found.engineer.mean_error
    assert found.outlook.brier < found.engineer.brier


def test_with_too_little_history_there_is_no_forecast_and_the_packet_says_why():
    few, other_work = packet(rows=lettings(19)).outlook, packet(table([line()])).outlook
    none = analyse({"costs.csv": estimate()}).outlook
    assert {(each.award, each.chance_over) for each in (few, other_work, none)} == {(None, None)}
    assert "19 other contracts" in few.workings[0] and few.checked_share > 0.8
    assert "prices for 0%" in other_work.workings[0] and "no history" in none.workings[0]


@pytest.mark.parametrize(("contracts", "tolerance"), [(30, 0), (240, 0.006)])
def test_a_projects_own_award_does_not_inform_its_outlook(contracts, tolerance):
    """Learning from it would raise the forecast. Through others' references it lowers it, very little."""

    def award(times):
        own = f"p{contracts - 1}"
        rows = [
            row | {"price": row["price"] * times} if row["project"] == own else row
            for row in lettings(contracts)
        ]
        return packet(rows=rows, name=own).outlook.award.p50

    assert 1 - tolerance <= award(1.5) / award(1) <= 1


def test_contracts_in_another_currency_are_another_market():
    rows = [row | {"currency": "EUR" if int(row["project"][1:]) % 24 else "NOK"} for row in lettings()]
    assert packet(rows=rows, currency="EUR").outlook.award
    assert "10 other contracts" in packet(rows=rows, currency="NOK").outlook.workings[0]


@pytest.mark.parametrize(("amount", "status"), [(5_000_000, "contracted"), (-400_000, "open")])
def test_a_contracted_line_or_a_credit_is_added_unchanged(amount, status):
    rows = [line(fair(item), f"Item {item}", code=f"L{item}") | {"status": "open"} for item in range(ITEMS)]
    signed = line(amount, "Tunnel", 1, "LS", "L98") | {"status": status}
    alone, beside = (packet(table(lines)).outlook.award for lines in (rows, [*rows, signed]))
    assert beside.p90 == pytest.approx(alone.p90 + amount)


def test_the_portfolio_shares_the_market_between_its_projects(tmp_path):
    office = Office(tmp_path)
    office.write(FILE, table(lettings()))
    for at in range(9):
        office.write(f"bundles/road-{at}/costs.csv", estimate())
    office.write("bundles/other/costs.csv", table([line()]))
    office.run()
    one = office.packet("road-0")["outlook"]
    every = json.loads((tmp_path / "outbox/portfolio.json").read_bytes())["currencies"][0]["outlook"]
    assert (every["projects"], every["left_out"], every["estimate"]) == (9, 1, 9 * one["estimate"])
    widths = [each["award"]["p90"] - each["award"]["p10"] for each in (one, every)]
    # Nine independent projects would give three times the width.
    assert widths[1] / widths[0] == pytest.approx((9 + 72 * one["market_share"]) ** 0.5, rel=0.08)
    assert one["market_share"] > 0.05
    for page in ("road-0/packet.html", "road-0/packet.md", "index.html"):
        text = (tmp_path / "outbox" / page).read_text()
        assert text.index("Likely award") < text.index("Baseline")
    assert "No award is forecast" in (tmp_path / "outbox/other/packet.md").read_text()


def test_a_history_that_moves_the_outlook_gives_a_new_packet(tmp_path):
    office = Office(tmp_path)
    office.write("bundles/road/costs.csv", estimate(lambda item: 0.9))
    awards = []
    for rise in (0, 0.2):
        office.write(FILE, table(lettings(rise=rise)))
        office.run()
        awards.append(office.packet()["outlook"]["award"]["p50"])
    assert awards[1] > 1.25 * awards[0]


def test_an_award_moves_a_project_from_the_portfolios_outlook_to_its_track_record(tmp_path):
    office = Office(tmp_path)
    office.write(FILE, table(lettings(48)))
    for name in ("road", "bridge"):
        office.write(f"bundles/{name}/costs.csv", estimate())
    office.run()
    before = office.packet()["outlook"]
    office.write("bundles/road/award/2024-01-15 contract.csv", estimate(lambda item: 2))
    office.run()
    after = office.packet()["outlook"]
    group = json.loads((tmp_path / "outbox/portfolio.json").read_bytes())["currencies"][0]
    assert (after["award"], after["awarded"]) == (before["award"], 1_504_000)
    assert (group["outlook"]["projects"], group["awards"]["contracts"], group["awards"]["within_band"]) == (
        1,
        1,
        0,
    )
    assert group["awards"]["error"] == pytest.approx(1 - before["award"]["p50"] / 1_504_000, abs=0.001)
    assert "Above the range" in (tmp_path / "outbox/road/packet.md").read_text()
    assert "1,504,000 awarded" in (tmp_path / "outbox/index.html").read_text()


def test_the_outlook_is_never_forecast_from_the_awarded_prices(tmp_path):
    office, contract = Office(tmp_path), estimate(lambda item: 2)
    office.write(FILE, table(lettings(48)))
    office.write("bundles/road/costs.csv", estimate())
    office.run()
    before = office.packet()["outlook"]
    for name in ("road", "bridge"):
        office.write(f"bundles/{name}/award/2024-01-15 contract.csv", contract)
        office.write(f"bundles/{name}/costs.csv", contract)
    office.run()
    road, bridge = (office.packet(name)["outlook"] for name in ("road", "bridge"))
    assert (road["estimate"], road["award"], road["awarded"]) == (
        before["estimate"],
        before["award"],
        1_504_000,
    )
    assert (bridge["award"], bridge["awarded"]) == (None, 1_504_000)
