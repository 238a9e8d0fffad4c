"""The replay, and the way from a history to a packet."""

import pytest

from harness.office import Office, command, reported
from savefold.prices.reference import KIND
from tests.prices.histories import FILE, agreed, line, market, table


def evaluate(tmp_path, rows, *options):
    (tmp_path / "prices.csv").write_bytes(table(rows))
    return reported("evaluate", "prices", tmp_path / "prices.csv", "--root", tmp_path, *options)


def test_forecasts_on_a_synthetic_market_are_calibrated(tmp_path):
    code, report = evaluate(tmp_path, market(), "--minimum", 1000)
    ours, plain = report["results"][0]["reference"], report["results"][0]["median_rule"]
    assert (code, report["rows"], report["steps"]) == (0, 4500, 12)
    assert ours["hit_rate"] > 0.8 and ours["proposals"] > 500
    # Forecasts are set a little low on purpose. Over 20 markets the ratio is 0.95, give or take 0.025.
    assert ours["forecast_to_outcome"] == pytest.approx(0.95, abs=0.1)
    assert ours["coverage"] == pytest.approx(0.8, abs=0.06)
    assert ours["came_true"] > plain["came_true"]


def test_a_forecast_sees_nothing_from_its_own_date_or_later(tmp_path):
    def forecast(price):
        rows = agreed(over=1) + agreed(5, price, name="late", date="2024-12-20", estimate=150)
        return evaluate(tmp_path, rows, "--minimum", 5000)[1]["results"][0]["reference"]

    cheap, dear = forecast(90), forecast(200)
    assert cheap["forecast"] == dear["forecast"] > 0
    assert (cheap["proposals"], cheap["hit_rate"], dear["hit_rate"]) == (5, 1, 0)


def test_each_currency_is_scored_by_itself(tmp_path):
    rows = agreed(12, over=1.3, currency="NOK") + agreed(6, over=1.3, currency="EUR")
    assert [each["currency"] for each in evaluate(tmp_path, rows)[1]["results"]] == ["NOK", "EUR"]


def test_a_history_without_estimates_cannot_be_scored_and_says_so(tmp_path):
    code, report = evaluate(tmp_path, agreed())
    assert code == 1 and "uncalibrated" in report["notices"][0]


def test_the_workspace_gives_the_history_and_the_minimum(tmp_path):
    office = Office(tmp_path)
    code, said = command("evaluate", "prices", "--root", tmp_path)
    assert code == 2 and "no price history" in said
    office.write(FILE, table(agreed(over=1.3)))
    office.settings(minimum_saving=7000)
    code, said = command("evaluate", "prices", "--root", tmp_path)
    assert code == 0 and "at least 7,000" in said and "Median rule" in said


def test_a_packet_holds_the_proposal_above_the_default_ceiling(tmp_path):
    office = Office(tmp_path)
    office.write(FILE, table(agreed(30, over=1.1)))
    office.write("bundles/road/costs.csv", table([line(200)]))
    office.run()
    (proposal,) = (each for each in office.proposals() if each["kind"] == KIND)
    assert 90_000 < proposal["saving"]["p50"] < proposal["saving"]["p90"] < proposal["ceiling"]
    assert sum(cited["kind"] == "price" for cited in proposal["evidence"]) == 8


def test_real_road_prices_replay_better_than_the_median_rule(data):
    _, report = reported("evaluate", "prices", data / "roads/prices.csv", "--minimum", 5000)
    ours, plain = report["results"][0]["reference"], report["results"][0]["median_rule"]
    assert ours["came_true"] > 1.5 * plain["came_true"] and ours["hit_rate"] >= 0.76
    assert 0.8 <= ours["forecast_to_outcome"] <= 1.2 and 0.74 <= ours["coverage"] <= 0.86
