from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from savefold.catalogue.kinds import load_catalogue
from savefold.common.documents import load_yaml
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.method import Policy
from savefold.review.findings import Finding
from savefold.review.review import review
from savefold.validate.measure import Candidate, Citation, Measure
from tests.review.reviewing import RANGE, TODAY, concept, costs, initiative, measure, programme, reviewed

ORDER = ["allow", "human_review", "block"]
STOP, BUY = "stop-low-value-work", "buy-instead-of-build"


def on_line(line, files=(), settings=(), **keys):
    given = {"costs.csv": costs(line, "Topsoil"), "m.md": measure(**keys), **dict(files)}
    return reviewed(given, **dict(settings))


def by_rule(description, kind, lever, reduction=RANGE, **keys):
    effects = [{"line": "1", "lever": lever, "reduction": reduction}]
    candidate = Candidate(
        measure=Measure(title="A saving", kind=kind, effects=effects), **{"origin": "rule", **keys}
    )
    return reviewed({"costs.csv": costs(description)}, [candidate]).findings(kind)


def test_an_ordinary_measure_is_allowed_with_no_findings():
    result = on_line("Crushed rock sub-base", title="Use rock from the cutting", implementation_cost=1000)
    assert (result.gate().decision, result.gate().roles, result.findings()) == ("allow", (), {})


@pytest.mark.parametrize(
    "line",
    [
        "Guardrail, Type B",
        "GUARD-RAIL",
        "Vegrekkverk N2",
        "Fire alarm system",
        "Brannalarmanlegg",
        "Nightly backups",
        "Contingency 10%",
        "Uforutsette kostnader",
        "GDPR review",
        "Informasjonssikkerhet",
        "Audit logging",
    ],
)
def test_cutting_a_guarded_line_needs_the_security_role(line):
    result = on_line(line)
    finding = result.findings()["guarded-subject"]
    assert (finding.lens, finding.severity, finding.evidence[0].row) == ("governance", "high", 2)
    assert (result.gate().decision, result.gate().roles) == ("human_review", ("security",))


@pytest.mark.parametrize(
    "line",
    ["Social security contributions", "Reserved instances", "Vapour barrier", "Energy audit", "Reservedeler",
     "Malus 'Prairie Fire'", "Irrigation sprinklers", "Usikkerhetsanalyse", "Wafer", "Redundancy payments"],
)  # fmt: skip
def test_a_word_that_only_looks_guarded_is_let_be(line):
    assert on_line(line).findings() == {}


@pytest.mark.parametrize(
    ("line", "keys", "flagged"),
    [
        ("Guardrail", {"lever": "price", "title": "Negotiate the guardrail price"}, False),
        ("Guardrail", {"lever": "price", "title": "Cheaper guardrail"}, True),
        ("Guardrail", {"lever": "price", "title": "Get a price for a thinner profile"}, True),
        ("Guardrail", {"lever": "price", "title": "Retender", "body": "We ask for a lower class."}, True),
        ("Contingency", {"lever": "price"}, True),
        ("Guardrail", {"reduction": -0.1}, False),
        ("Steelwork", {"title": "Shorten the guardrail"}, True),
        ("Steelwork", {"title": "Build the ramp without guardrail"}, True),
        ("Steelwork", {"description": "Simple. We drop the fire doors."}, True),
        ("Steelwork", {"title": "Use less steel without affecting safety"}, False),
        ("Steelwork", {"body": "We cut the waste, and safety is unaffected."}, False),
        ("Steelwork", {"body": "We cut the waste. The safety officer has seen the plan."}, False),
    ],
)
def test_governance_looks_at_what_is_done_to_the_subject(line, keys, flagged):
    assert ("guarded-subject" in on_line(line, **keys).findings()) == flagged


@pytest.mark.parametrize(
    ("kind", "lever", "origin", "flagged"),
    [
        ("price-above-reference", "price", "rule", False),
        ("duplicate-charge", "quantity", "rule", False),
        ("quantity-above-design", "quantity", "rule", True),
        ("recycled-aggregate", "price", "rule", True),
        ("duplicate-charge", "quantity", "model", True),
    ],
)
def test_paying_less_for_the_same_guardrail_touches_no_safety(kind, lever, origin, flagged):
    assert ("guarded-subject" in by_rule("Guardrail", kind, lever, origin=origin)) == flagged


def test_every_kind_that_is_trusted_to_buy_the_same_thing_exists():
    root = Path(__file__).parents[2]
    trusted = load_yaml((root / "core/savefold/review/words.yaml").read_text())["same_thing_kinds"]
    catalogue = load_catalogue(
        {path.name: path.read_bytes() for path in root.glob("shared/catalogue/*.yaml")}
    )
    assert set(trusted) - set(catalogue.kinds) <= {"price-above-reference"}


def test_the_word_lists_can_be_extended():
    assert (
        on_line("Fish ladder", settings={"guarded_words": "fish ladder*"}).gate().decision == "human_review"
    )
    assert on_line("Safety pins", settings={"harmless_phrases": "safety pin*"}).gate().decision == "allow"


def test_removing_redundancy_needs_the_architecture_role():
    assert on_line("Database read replicas").gate().roles == ("architecture",)
    assert on_line("Office software", title="Cancel redundant licences").findings() == {}


def test_roles_are_settings_and_naming_one_keeps_the_others():
    roles = {"roles": {"architecture": "none", "pre-mortem": "director"}}
    assert on_line("Disaster recovery site", settings=roles, irreversible=True).gate().roles == (
        "director",
        "security",
    )
    with pytest.raises(InputError, match="goverance"):
        typed(Policy, {"roles": {"goverance": "x"}})


@pytest.mark.parametrize(
    ("check", "severity", "keys", "files"),
    [
        ("irreversible", "high", {"irreversible": True}, {}),
        ("contract-let", "high", {}, {"p.md": concept("project", stage="contracted")}),
        ("unsourced", "medium", {"reduction": 0.1}, {}),
        ("chance-of-loss", "medium", {"implementation_cost": 8000}, {}),
        (
            "long-payback",
            "medium",
            {"implementation_cost": 60000},
            {"p.md": concept("project", recurs="yearly")},
        ),
        ("needs-missing-measure", "medium", {"requires": "nothing"}, {}),
        (
            "cut-by-constraint",
            "medium",
            {"reduction": 0.105},
            {"c.md": concept("constraint", whole_units=True)},
        ),
        ("cuts-objective", "medium", {}, {"o.md": concept("objective", "Rests on the cycle path.")}),
        (
            "stale-evidence",
            "medium",
            {"evidence": {"file": "/n.md"}},
            {"n.md": concept("x", stale_after="2027-06-01")},
        ),
        (
            "stale-evidence",
            "medium",
            {"evidence": {"file": "n.md"}},
            {"n.md": concept("x", status="deprecated")},
        ),
    ],
)
def test_only_a_high_finding_on_a_measure_needs_review(check, severity, keys, files):
    result = on_line("Cycle path", files, **keys)
    assert result.findings()[check].severity == severity
    assert result.gate().decision == ("human_review" if severity == "high" else "allow")
    assert result.gate().roles == ()


def test_fresh_evidence_sources_a_single_figure():
    files = {"n.md": concept("note", "A tenth is waste.", stale_after="2027-06-02")}
    assert (
        on_line("Gravel", files, reduction=0.1, evidence={"file": "n.md", "quote": "a tenth"}).findings()
        == {}
    )


def test_generic_ranges_and_a_models_bare_estimate_are_unsourced():
    assert list(by_rule("Gravel", "recycle", "price", basis="generic")) == ["unsourced"]
    assert list(by_rule("Gravel", "recycle", "price", origin="model")) == ["unsourced"]


def test_a_price_forecast_that_costs_nothing_to_follow_risks_no_loss():
    wide = {"low": -0.1, "likely": 0.1, "high": 0.3}
    assert by_rule("Gravel", "price-above-reference", "price", wide, fitted=True) == {}
    assert "chance-of-loss" in on_line("Gravel", reduction=wide).findings()


def test_a_prerequisite_on_offer_is_named():
    result = on_line("Gravel", {"first.md": measure("2", title="Survey")}, requires="first")
    assert "Survey" in result.findings("A saving")["needs-measure"].message


def test_padding_a_measure_with_other_lines_needs_review():
    result = on_line("Gravel", effects=[{"line": "1", "reduction": 0.55}, {"line": "2", "reduction": 0.01}])
    finding = result.findings()["beyond-line-limit"]
    assert "1 by 55% against a limit of 30%" in finding.message
    assert [cited.line for cited in finding.evidence] == ["1"]
    assert result.gate().decision == "human_review"


def test_two_levers_on_one_line_count_together_and_the_limit_itself_is_allowed():
    both = [{"line": "1", "lever": lever, "reduction": 0.25} for lever in ("price", "quantity")]
    assert (
        "beyond-line-limit" in on_line("Gravel", effects=[*both, {"line": "2", "reduction": 0.01}]).findings()
    )
    assert on_line("Gravel", reduction=0.3).gate().decision == "allow"


def exposed(**others):
    leak = concept("service", sensitive_data=True, audit_log=True)
    return programme(
        a=initiative(services="db", annual_value=100_000, vendor_cost=500_000), db=leak, **others
    )


def test_a_proposal_inherits_a_block_from_a_service_unless_it_stops_the_initiative():
    result = reviewed(exposed(m=measure("a")))
    assert result.gate().decision == result.gate(BUY).decision == "block"
    assert "sensitive data" in result.gate().reasons[0]
    assert (result.gate(STOP).decision, list(result.findings(STOP))) == (
        "human_review",
        ["cuts-objective", "irreversible"],
    )
    assert [finding.check for finding in result.review.findings].count("unencrypted") == 1


def test_a_proposal_on_another_initiative_inherits_nothing():
    result = reviewed(exposed(b=initiative(), m=measure("b", lever="price")))
    assert (result.gate().decision, result.findings()) == ("allow", {})


def test_a_critical_finding_of_another_lens_does_not_block():
    files = programme(a=initiative(services="s"), s=concept("service", replicas=0), m=measure("a"))
    assert reviewed(files).gate().decision == "human_review"


def test_stopping_most_of_an_initiative_sheds_no_finding_and_hides_no_lost_value():
    findings = reviewed(exposed(m=measure("a", 0.9, kind=STOP))).findings()
    assert {"unencrypted", "irreversible"} <= set(findings)
    assert "overstated by 90,000" in findings["value-ignored"].message


def test_stopping_what_others_need_names_them():
    result = reviewed(exposed(b=initiative(title="Reports", depends_on="a")))
    assert "Reports" in result.findings(STOP)["stops-dependency"].message


def test_an_initiative_with_low_confidence_escalates_without_any_finding():
    result = reviewed(programme(a=initiative(confidence=0.6), m=measure("a", lever="price")))
    assert (result.gate().decision, result.findings()) == ("human_review", {})
    assert "60%" in result.gate().reasons[0]


def checked(result, *findings):
    name = result.proposal().id
    return review(result.evidence, result.proposals, {name: findings}, Policy(), TODAY).gates[name]


def models(lens="economics", severity="low", confidence=1, role=None):
    evidence = [Citation(kind="line", file="costs.csv")]
    keys = {"lens": lens, "severity": severity, "confidence": confidence, "role": role}
    return Finding(**keys, message="A doubt.", subject="it", evidence=evidence, origin="model")


def test_a_finding_with_low_confidence_escalates_and_is_never_skipped():
    result = on_line("Gravel")
    assert checked(result, models(confidence=0.65)).decision == "allow"
    assert checked(result, models(confidence=0.2)).decision == "human_review"
    assert checked(result, models("governance", "critical", 0.01)).decision == "block"


def test_a_model_cannot_invent_a_role():
    assert checked(on_line("Gravel"), models("governance", "high", role="wizard")).roles == ("security",)


@pytest.fixture(scope="module")
def one_of_each_gate():
    return [on_line("Gravel"), on_line("Guardrail"), reviewed(exposed(m=measure("a")))]


@given(
    added=st.lists(
        st.builds(
            models,
            st.sampled_from(["governance", "economics", "strategy"]),
            st.sampled_from(["low", "medium", "high", "critical"]),
            st.floats(0, 1),
        )
    )
)
def test_a_models_findings_never_lower_the_gate(one_of_each_gate, added):
    for result in one_of_each_gate:
        before, after = result.gate(), checked(result, *added)
        assert ORDER.index(after.decision) >= ORDER.index(before.decision)
        assert set(after.roles) >= set(before.roles)
