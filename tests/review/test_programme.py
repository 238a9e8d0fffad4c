import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from savefold.bundle.read import read_bundle
from savefold.programme.programme import Programme
from savefold.review.findings import Finding
from savefold.review.lenses.dependency import cycles
from tests.review.reviewing import concept, costs, initiative, programme, questions, reviewed


def test_a_finding_cannot_be_built_without_evidence():
    with pytest.raises(ValidationError, match="evidence"):
        Finding(lens="strategy", severity="high", confidence=1, message="m", subject="s", evidence=())


def test_a_bundle_without_initiatives_has_no_programme():
    review = reviewed({"costs.csv": costs("Gravel")}).review
    assert (review.programme, review.findings, review.options) == (None, (), ())


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, []),
        ({"objectives": []}, [("no-objective", "high")]),
        ({"objectives": [], "strategic_value": 10}, [("no-objective", "high")]),
        ({"strategic_value": 39}, [("low-strategic-value", "medium")]),
        ({"strategic_value": 40}, []),
        ({"owner": None}, [("no-owner", "high")]),
        ({"effort": 100}, []),
        ({"effort": 150}, [("over-capacity", "high")]),
        ({"effort": 151}, [("over-capacity", "critical")]),
        ({"annual_value": 1_000_000}, []),
        ({"annual_value": None}, []),
        ({"annual_value": 750_000}, [("cost-above-value", "medium")]),
        ({"annual_value": 749_999}, [("cost-above-value", "high")]),
        ({"vendor_cost": 700_000}, []),
        ({"vendor_cost": 699_999}, [("cheaper-vendor", "medium")]),
        ({"confidence": 0.1}, []),
        ({"confidence": 0.65, "depends_on": "b"}, []),
        ({"confidence": 0.5, "depends_on": "b"}, [("fragile-chain", "medium")]),
        ({"confidence": 0.49, "depends_on": "b"}, [("fragile-chain", "high")]),
        ({"quarter": "2028-Q1", "depends_on": "b"}, []),
        ({"quarter": "Q4 2027", "depends_on": "b"}, [("late-dependency", "high")]),
        ({"quarter": "3", "depends_on": "b"}, [("late-dependency", "high")]),
        ({"depends_on": "a"}, [("cycle", "high")]),
    ],
)
def test_an_initiative_is_judged_at_the_stated_thresholds(keys, expected):
    assert reviewed(programme(a=initiative(**keys), b=initiative(quarter="2027-Q4"))).checks == expected


@pytest.mark.parametrize(
    ("type", "keys", "expected"),
    [
        ("service", {}, []),
        ("service", {"replicas": 2}, []),
        ("service", {"replicas": 1}, [("few-replicas", "high")]),
        ("service", {"replicas": 0}, [("few-replicas", "critical")]),
        ("service", {"sensitive_data": True, "encrypted": True, "audit_log": True}, []),
        ("service", {"sensitive_data": True}, [("unencrypted", "critical"), ("no-audit-log", "critical")]),
        ("api_change", {"consumers": "team"}, []),
        ("api_change", {"compatible": False}, [("incompatible-api", "medium")]),
        ("api_change", {"compatible": False, "consumers": "team"}, [("incompatible-api", "high")]),
    ],
)
def test_services_and_api_changes_are_judged(type, keys, expected):
    assert reviewed(programme(a=initiative(), it=concept(type, **keys))).checks == expected


def test_thresholds_are_settings():
    files = programme(
        a=initiative(strategic_value=50, annual_value=900_000), s=concept("service", replicas=2)
    )
    assert reviewed(files, min_strategic_value=60, min_replicas=3, large_loss=10).checks == [
        ("low-strategic-value", "medium"),
        ("few-replicas", "high"),
        ("cost-above-value", "high"),
    ]


def test_capacity_is_judged_per_team_and_quarter():
    spread = programme(a=initiative(effort=80, quarter="2027-Q1"), b=initiative(effort=80, quarter="2028-Q1"))
    assert reviewed(spread).checks == []
    result = reviewed({**spread, "c.md": initiative(effort=30, quarter="Q1 2028")})
    assert [finding.initiatives for finding in result.on_programme] == [("b", "c")]
    loads = result.review.programme.loads
    assert [(load.quarter, load.utilisation) for load in loads] == [("2027-Q1", 0.8), ("2028-Q1", 1.1)]


def test_any_effort_overloads_a_team_with_no_capacity_and_none_where_it_is_unstated():
    work = initiative(effort=1)
    assert reviewed(programme(a=work, team=concept("team", capacity=0))).checks == [
        ("over-capacity", "critical")
    ]
    assert reviewed(programme(a=work, team=concept("team"))).checks == []


@given(st.lists(st.sets(st.integers(0, 6), max_size=3), min_size=7, max_size=7))
def test_cycles_are_exactly_the_groups_that_reach_themselves(edges):
    needs = {str(n): sorted(map(str, others)) for n, others in enumerate(edges)}
    reach = {name: set(others) for name, others in needs.items()}
    for _ in needs:
        reach = {name: found.union(*(reach[other] for other in found)) for name, found in reach.items()}
    rings = {tuple(sorted(other for other in reach[name] if name in reach[other])) for name in needs}
    assert set(map(tuple, cycles(needs))) == rings - {()}


def test_a_long_chain_overflows_nothing():
    assert [len(ring) for ring in cycles({str(n): [str((n + 1) % 20_000)] for n in range(20_000)})] == [
        20_000
    ]


@pytest.mark.parametrize(
    "text",
    [
        "3",
        "Q3",
        "q 3",
        "3.0",
        "2027-Q3",
        "2027Q3",
        "Q3 2027",
        "Q3/27",
        "3Q27",
        "FY27 Q3",
        "3. kvartal 2027",
        "K3",
    ],
)
def test_a_quarter_is_read_however_it_is_spelt(text):
    files = programme(a=initiative(quarter=text), b=initiative(quarter="2027-Q3"))
    read = Programme(read_bundle("test", files)).quarters
    assert read["a"] == read["b"]


@pytest.mark.parametrize("text", ["soon", "2027", "2027-03", "2027-Q5", "Q0", "Q3-Q4", "Q3"])
def test_an_unreadable_or_ambiguous_quarter_is_a_question(text):
    others = {"b": initiative(quarter="2027-Q4"), "c": initiative(quarter="2028-Q1")}
    (question,) = questions(programme(a=initiative(quarter=text), **others))
    assert question.file == "a.md"
    assert f"`{text}`" in question.message


@pytest.mark.parametrize(
    "name", ["teams/core", "/teams/core.md", "Teams/CORE", "core", "../teams/core.md", "T-1", "Core team"]
)
def test_a_reference_is_found_where_only_one_concept_fits(name):
    team = concept("team", id="T-1", title="Core team")
    files = programme(
        **{"teams/core": team, "services/core": concept("service"), "work/a": initiative(owner=name)}
    )
    found = Programme(read_bundle("test", files))
    assert (found.initiatives["work/a"].owner, found.questions) == ("teams/core", [])


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"owner": "teem"}, "Did you mean `team`?"),
        ({"owner": "goal"}, "does not have `type: team`"),
        ({"objectives": ["goal", "gone"]}, "`gone`"),
        ({"depends_on": "old"}, "old.md is deprecated"),
        ({"services": "db"}, "x/db.md or y/db.md"),
    ],
)
def test_a_broken_reference_is_a_question_that_names_the_file(keys, says):
    others = {"old": initiative(status="deprecated"), "x/db": concept("service"), "y/db": concept("service")}
    (question,) = questions(programme(a=initiative(**keys), **others))
    assert question.file == "a.md"
    assert question.message.startswith("a.md: ")
    assert says in question.message


def test_an_api_change_with_broken_references_is_asked_about():
    asked = questions(programme(change=concept("api_change", service="gone", consumers="nobody")))
    assert [question.file for question in asked] == ["change.md", "change.md"]


@pytest.mark.parametrize(
    "twins",
    [
        {"Work": initiative(), "work": initiative()},
        {"ﬁx": initiative(), "fix": initiative()},
        {"a": initiative(id="I-1"), "b": initiative(id="i-1")},
        {"a": initiative(), "b": initiative(id="a")},
    ],
)
def test_a_duplicate_id_is_a_question_that_names_both_files(twins):
    (question,) = questions(programme(**twins))
    assert all(f"{name}.md" in question.message for name in twins)


def test_an_id_key_may_repeat_its_own_path():
    assert questions(programme(a=initiative(id="A"))) == ()
