import json

import pulp
import pytest

from harness.office import command, measure, note, reported
from savefold.validate.solver import SolverError
from tests.validate.support import checked, evidence_of

LINES = [("05.2", 4300, 215), ("credit", 1, -500)]
EFFECT = {"line": "05.2", "reduction": 0.1}


@pytest.mark.parametrize(
    ("keys", "step", "words"),
    [
        ({"effects": [{"line": "05.2", "reduction": 12}]}, "shape", "above 1"),
        ({"effects": [{"line": "05.2", "reduction": "nan"}]}, "shape", "finite"),
        ({"effects": [{**EFFECT, "reduction": {"low": 0.2, "likely": 0.1, "high": 0.3}}]}, "shape", "rising"),
        ({"effects": []}, "shape", "empty"),
        ({"effects": [EFFECT, EFFECT]}, "shape", "same line"),
        ({"effects": [{"line": "05.2"}]}, "shape", "claimed_saving"),
        ({"effects": [EFFECT], "implementation_cost": -1}, "shape", "implementation_cost"),
        ({"effects": [{**EFFECT, "unit_price": 9000}]}, "shape", "unknown key"),
        ({"effects": [EFFECT], "ceiling": 1e9}, "shape", "unknown key"),
        ({"effects": [{**EFFECT, "line": "5.2"}]}, "grounding", "nearest id is `05.2`"),
        ({"effects": [{**EFFECT, "line": "credit"}]}, "grounding", "no cost to reduce"),
        (
            {"effects": [EFFECT], "evidence": {"file": "rock.md", "quote": "is granite"}},
            "grounding",
            "not stand",
        ),
        ({"effects": [EFFECT], "evidence": {"file": "../x.md", "quote": "a"}}, "grounding", "no text file"),
        ({"effects": [EFFECT], "evidence": {"file": "old.md", "quote": "Fine"}}, "grounding", "no text file"),
        ({"effects": [{**EFFECT, "reduction": 0.5}], "kind": "made-up"}, "claim", "277,350"),
    ],
)
def test_a_rejection_names_its_cause_and_has_no_percentiles(keys, step, words):
    files = {"rock.md": "The rock is gneiss.", "old.md": note("verdict", "Fine")}
    result = checked(evidence_of(LINES, files=files), **keys)
    assert (result.status, result.step) == ("rejected", step)
    assert words in result.reason
    assert "p50" not in result.model_dump_json()


def test_a_quote_is_found_across_a_line_break():
    evidence = evidence_of(LINES, files={"rock.md": "The rock meets\r\n  the class."})
    result = checked(evidence, effects=[EFFECT], evidence=[{"file": "/rock.md", "quote": "meets the class"}])
    assert [(cited.kind, cited.row) for cited in result.evidence] == [("line", 2), ("quote", None)]


def test_a_yearly_saving_is_discounted_and_the_cost_is_not():
    evidence = evidence_of([("a", 1, 10_000)], recurs="yearly", horizon_years=2, discount_rate=0.1)
    result = checked(evidence, effects=[{"line": "a", "reduction": 0.121}], implementation_cost=500)
    assert result.net_value.p50 == pytest.approx(1100 + 1000 - 500)


def test_the_drivers_and_the_chance_of_a_loss_follow_the_ranges():
    effect = {"line": "a", "reduction": {"low": 0.1, "likely": 0.2, "high": 0.3}}
    result = checked(evidence_of([("a", 1, 1000)]), effects=[effect], implementation_cost=100)
    assert [(driver.low, driver.high) for driver in result.drivers] == [(0, 200)]
    assert result.economics.chance_of_loss == pytest.approx(0.1, abs=0.015)


def test_a_missing_solver_stops_the_run_until_it_is_back(office, monkeypatch):
    office.project()
    with monkeypatch.context() as broken:
        broken.setattr(pulp.HiGHS, "available", lambda self: False)
        with pytest.raises(SolverError):
            checked(evidence_of(LINES), effects=[EFFECT])
        office.run()
        assert (office.packet()["status"], office.packet()["proposals"]) == ("failed", [])
        assert office.run() == []
        assert office.status()["health"]["state"] == "degraded"
    assert office.run() == ["road"]
    assert len(office.proposals()) == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.md", measure()),
        ("m.yaml", "title: Less\neffects:\n  - {line: 05.2, reduction: 0.1}\n"),
        ("m.json", "\ufeff" + json.dumps({"title": "Less", "effects": [EFFECT]})),
    ],
)
def test_the_command_takes_each_format_and_needs_no_workspace(office, name, text):
    office.project()
    code, result = reported("validate", office.root / "bundles/road", office.write(name, text))
    assert (code, result["status"], result["ceiling"], result["saving"]["p50"]) == (
        0,
        "validated",
        277350,
        92450,
    )
    assert not (office.root / ".savefold").exists()


def test_the_command_exits_1_on_a_rejection_and_2_on_a_missing_file(office):
    office.project()
    bundle = office.root / "bundles/road"
    code, result = reported("validate", bundle, office.write("m.yaml", "effects: [oops"))
    assert (code, result["status"]) == (1, "rejected")
    assert "m.yaml, line" in result["reason"]
    assert command("validate", bundle, office.root / "none.md")[0] == 2
