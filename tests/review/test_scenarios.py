import json
from collections import Counter
from pathlib import Path

import pytest

from savefold.method import Policy
from savefold.validate.combine import compatible
from tests.review.reviewing import concept, reviewed

EXAMPLE = Path(__file__).parents[2] / "bundles" / "portal-programme"
KEYS = {
    "objectives": ("objective", {"weight": "weight"}),
    "teams": ("team", {"capacity": "quarterly_capacity_points"}),
    "initiatives": (
        "initiative",
        {
            "owner": "owner_team_id",
            "objectives": "objective_ids",
            "depends_on": "dependency_ids",
            "services": "systems",
            "effort": "required_capacity_points",
            "quarter": "target_quarter",
            "annual_cost": "annual_cost_usd",
            "annual_value": "expected_annual_value_usd",
            "strategic_value": "strategic_value",
            "confidence": "delivery_confidence",
            "vendor_cost": "alternative_vendor_cost_usd",
        },
    ),
    "services": (
        "service",
        {
            "replicas": "replicas",
            "sensitive_data": "contains_phi",
            "encrypted": "encryption_at_rest",
            "audit_log": "audit_logging",
        },
    ),
    "api_changes": (
        "api_change",
        {"service": "service_id", "consumers": "consumer_team_ids", "compatible": "backward_compatible"},
    ),
}
LEGACY = "INIT-LEGACY-REPORTS"


@pytest.fixture(scope="module")
def public(data):
    """The synthetic scenario of the SignalWeave project, as a bundle."""
    scenario = json.loads((data / "programme" / "scenario.json").read_text())
    files = {
        f"{item['id']}.md": concept(
            type, title=item.get("name", item["id"]), **{ours: item[theirs] for ours, theirs in keys.items()}
        )
        for group, (type, keys) in KEYS.items()
        for item in scenario[group]
    }
    return reviewed({**files, "project.md": concept("project", currency="USD")})


@pytest.fixture(scope="module")
def example():
    paths = (path for path in EXAMPLE.rglob("*") if path.is_file())
    return reviewed({path.relative_to(EXAMPLE).as_posix(): path.read_bytes() for path in paths})


def test_the_public_scenario_gives_its_nine_findings_of_which_seven_are_high(public):
    assert [(f.lens, f.severity, f.subject) for f in public.on_programme] == [
        ("strategy", "high", LEGACY),
        ("architecture", "high", "SVC-IDENTITY"),
        ("architecture", "high", "API-CATALOG-V2"),
        ("dependency", "high", "INIT-MOBILE-LAUNCH"),
        ("dependency", "high", "TEAM-PLATFORM"),
        ("economics", "high", LEGACY),
        ("economics", "medium", LEGACY),
        ("pre-mortem", "medium", "INIT-INSIGHTS"),
        ("pre-mortem", "high", "INIT-MOBILE-LAUNCH"),
    ]


def test_the_public_scenario_gives_its_thirteen_options_and_three_moves(public):
    ways = Counter(option.option for option in public.review.options)
    assert ways == {"continue": 5, "mitigate": 5, "buy": 2, "stop": 1, "redirect": 3}


def test_the_public_scenario_gives_its_cost_and_value(public):
    summary = public.review.programme
    assert (summary.annual_cost, summary.annual_value) == (4_600_000, 9_500_000)
    assert public.evidence.baseline.total == 4_600_000


def test_the_published_reduction_ignores_lost_value_and_buying_beats_stopping(public):
    chosen = [
        o for o in public.review.options if o.option == ("stop" if o.initiative == LEGACY else "mitigate")
    ]
    assert 4_600_000 - sum(option.cost for option in chosen) == 487_000
    assert sum(option.saving for option in chosen) - public.options(LEGACY)["stop"].cost == 137_000
    buy, stop = (p for p in public.proposals if p.lines == (LEGACY,))
    assert (buy.likely_saving, stop.likely_saving) == (790_000, 750_000)
    assert buy.net_value.p50 > stop.net_value.p50
    assert compatible([buy, stop]) == [buy]


def test_the_published_load_sets_all_quarters_against_one_while_only_one_team_is_overloaded(public):
    loads = public.review.programme.loads
    one_quarter = sum({load.team: load.capacity for load in loads}.values())
    assert round(100 * sum(load.effort for load in loads) / one_quarter, 1) == 105.9
    over = [(load.team, load.quarter, load.effort, load.capacity) for load in loads if load.utilisation > 1]
    assert over == [("TEAM-PLATFORM", "Q3", 125, 90)]


def test_the_example_shows_every_lens_gate_and_option(example):
    assert len({finding.lens for finding in example.on_programme}) == 6
    assert len({option.option for option in example.review.options}) == 5
    assert not example.rejections
    assert {p.title: example.gate(p.title).decision for p in example.proposals} == {
        "Send letters by digital post": "allow",
        "Test three times a year, not four": "human_review",
        "Buy Home care booking instead of building it": "block",
        "Buy Text reminders instead of building it": "allow",
        "Buy Virtual town hall instead of building it": "human_review",
        "Stop Virtual town hall": "human_review",
    }


def test_each_quote_from_a_concept_stands_on_the_row_that_it_names(example):
    cited = [c for finding in example.review.findings for c in finding.evidence if c.kind == "concept"]
    assert len(cited) > 20
    assert all((EXAMPLE / c.file).read_text().splitlines()[c.row - 1] == c.quote for c in cited)


def test_the_manual_explains_every_setting():
    manual = (EXAMPLE.parents[1] / "docs" / "review.md").read_text()
    assert [name for name in Policy.model_fields if f"| `{name}` |" not in manual] == []
