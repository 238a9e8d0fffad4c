"""Every built-in kind: a case where it fires, with the saving worked out apart, and one where it must not."""

from typing import NamedTuple

import pytest

from tests.catalogue.projects import built_in, line, run


class Case(NamedTuple):
    lines: list
    facts: str
    saving: float
    change: tuple[str, str] | list
    """An edit to the facts, or other lines, after which the kind does not fire."""
    why_not: str | None
    """Words in the near miss, or None where the lines only look alike and nothing is said."""


ASPHALT = line("HMA, 4EML", 1000, "Ton", 100)
BASE = line("Aggregate Base, 6 inch", 5000, "Syd", 10)
UNDERCUT = line("Subgrade Undercutting, Type II", 2500, "Cyd", 40)
SPOIL = line("Overskuddsmasser til deponi", 1000, "m3", 100)
WORKS = [line("Culvert"), line("Guardrail"), line("Reserve", category="contingency")]
LIGHTS = line("Electricity, lighting", 500_000, "kWh", "0.2")
GAS = line("Natural gas", 1_000_000, "kWh", "0.1")
VM = line("$0.384 per On Demand Linux m5.2xlarge Instance Hour")
BILL = line("Survey", supplier="Fjord Survey AS", reference="INV-204")
PAPER = [line("Paper", category="Office supplies", supplier=f"Supplier {n}") for n in range(4)]

ONCE = {
    "reuse-cut-as-fill": Case(
        [SPOIL, line("Tilkjørte fyllmasser", 2000, "m3", 200)], "", 600 * (200 * 0.55 + 100 * 0.8),
        [SPOIL, line("Tilkjørte fyllmasser", 2000, "tonn", 200)], "different units"),
    "crush-cut-rock": Case(
        [line("Surplus rock to tip", 1000, "m3", 100), line("Forsterkningslag, pukk", 400, "m3", 300)],
        "sound_rock_share: 50%", 400 * (300 * 0.3 + 100 * 0.8), ("50%", "0"), "save nothing"),
    "quantity-above-design": Case(
        [ASPHALT], "design_quantities: {L1: 800}", (1000 - 840) * 100 / 2, ("800", "960"),
        "within the take-off"),
    "more-recycled-asphalt": Case(
        [line("Asfalt Agb11", 1000, "m2", 100)], "rap_share: 0, rap_allowed: 30%", 8100,
        ("share: 0", "share: 30%"), "already holds"),
    "full-depth-reclamation": Case(
        [ASPHALT, BASE, line("HMA Surface, Rem", 5000, "Syd", 2)], "reclaimable_share: 0.5", 160_000 * 0.125,
        [ASPHALT, BASE, line("HMA Surface, Rem", 50, "Syd", 2)], "too little removal"),
    "stabilise-soil": Case(
        [UNDERCUT], "soil_can_be_stabilised: yes", 30_000, ("yes", "no"), "lime or cement"),
    "geogrid-subgrade": Case([UNDERCUT], "geogrid_allowed: ja", 20_000, ("ja", "nei"), "does not allow"),
    "recycled-aggregate": Case(
        [BASE], "recycled_aggregate_share: 50%", 5000, ("50%", "50%, extra_haul: 30%"),
        "cost 1,250 USD more"),
    "reinforced-soil-bridge": Case(
        [line("Landkar, betong")], "single_span_metres: 18, low_scour: yes", 35_000, ("18", "65"), "40 m"),
    "bundle-contracts": Case(WORKS, "like_jobs: 3", 5000, ("3", "2"), "at least three"),
    "value-study": Case(
        WORKS, "value_study_held: no, design_complete: 30%, value_study_cost: 900", 5000, ("30%", "95%"),
        "too far"),
    "retender-single-bid": Case(WORKS, "bids_received: 1", 6100, ("1", "4"), "exactly one bid"),
    "duplicate-charge": Case(
        [BILL, BILL], "", 100_000,
        [BILL._replace(description="Survey, north"), BILL._replace(description="Survey, south")],
        "equal parts"),
    "amount-above-quantity-times-price": Case(
        [line("Kerb", 430, "m", 215, amount=94_250)], "", 1800, [line("Kerb", 430, "m", 215, amount=92_500)],
        None),
}  # fmt: skip

YEARLY = {
    "led-lighting": Case(
        [LIGHTS], "old_fittings: 1000, old_fitting_watts: 100, lighting_hours: 4000, electricity_price: 0.2",
        180_000 * 0.2, ("4000", "500"), "so it loses"),
    "occupancy-control": Case(
        [LIGHTS], "lighting_without_sensors: 100%", 24_000, ("100%", "0%"), "has sensors"),
    "daylight-control": Case([LIGHTS], "daylit_share: 0.5", 14_000, ("0.5", "0"), "daylit zone"),
    "recommissioning": Case([GAS, LIGHTS], "years_since_commissioning: 8", 15_000, ("8", "2"), "five years"),
    "temperature-setpoints": Case([GAS], "dead_band_celsius: 1", 8000, ("1", "4"), "three degrees"),
    "hvac-schedule": Case(
        [line("Fjernvarme")], "hvac_hours_weekly: 168, occupied_hours_weekly: 50", 6000, ("168", "60"),
        "warming"),
    "variable-speed-fans": Case(
        [line("Strøm", 500_000, "kWh", "0.2")],
        "fixed_speed_fan_kw: 30, fan_hours: 4000, electricity_price: 0.2", 24_000 * (1 - 0.8**2.3),
        ("30", "0"), "drives already"),
    "heat-pump": Case(
        [GAS], "heating_price: 0.1, electricity_price: 0.14, heating_efficiency: 0.8, heat_pump_cost: 90000",
        85_000 * (1 - 0.4), ("0.1,", "0.03,"), "USD more"),
    "boiler-upgrade": Case(
        [GAS], "heating_efficiency: 78%, boiler_cost: 40000", 100_000 / 7, ("78%", "90%"),
        "efficient already"),
    "compressed-air-leaks": Case(
        [line("Compressed air", 500_000, "kWh", "0.2")], "leak_programme: no", 17_000, ("no", "yes"),
        "already"),
    "energy-monitoring": Case([GAS], "interval_monitoring: false", 3000, ("false", "true"), "already"),
    "contracted-demand": Case(
        [line("Effektledd", 500, "kW", 200)], "contracted_kw: 500, peak_kw: 300", 170 * 200, ("300", "470"),
        "close"),
    "idle-compute": Case([VM], "cpu_p95: {L1: 1%}, network_p95: {L1: 0}", 95_000, ("1%", "9%"), "in use"),
    "release-idle-resources": Case(
        [line("$0.005 per Idle public IPv4 address per hour")], "", 90_000,
        [line("$0.005 per In-use public IPv4 address per hour")], None),
    "orphan-storage": Case(
        [line("Premium SSD Managed Disks - P4 LRS")], "orphaned_share: {L1: 30%}", 27_000, ("30%", "0"),
        "nothing"),
    "resize-compute": Case(
        [VM], "cpu_p95: {m5.2xlarge: 15%}, memory_p95: {L1: 25%}", 40_000, ("25%", "50%"),
        "too little memory"),
    "off-hours": Case(
        [line("Virtual Machines D4s v5", environment="Dev"), VM],
        "test_hours_running: 168, test_hours_needed: 50", 100_000 * 118 / 168, ("168", "45"), "already run"),
    "compute-commitment": Case(
        [VM], "steady_share: {L1: 50%}", 11_500, [VM._replace(attributes={"pricing_category": "Committed"})],
        None),
    "spot-instances": Case(
        [VM], "interruptible_share: {L1: 50%}", 30_000, [line("db.r5.xlarge instance hour running MySQL")],
        None),
    "arm-processors": Case(
        [VM], "runs_on_arm: L1", 20_000, [line("On Demand Linux m6g.xlarge Instance Hour"), VM],
        "names none"),
    "gp2-to-gp3": Case(
        [line("General Purpose SSD (gp2) provisioned storage")], "", 20_000,
        [line("General Purpose (gp3) provisioned storage")], None),
    "colder-storage": Case(
        [line("Tiered Block Blob - Hot LRS - Data Stored")], "cold_share: 50%", 20_000,
        ("50%", "50%, retrieval_share: 60%"), "USD more"),
    "reuse-licences": Case(
        [line("On Demand Windows m5.large Instance Hour")], "owned_licence_share: 50%", 15_000, [VM], None),
    "unused-seats": Case(
        [line("CRM", 200, "seats", 500)], "active_seats: {L1: 100}", 90 * 500, ("100", "190"), "Nearly all"),
    "end-extended-support": Case(
        [line("RDS Extended Support for MySQL 5.7")], "version_upgrade_cost: 30000", 100_000,
        ("30000", "300000"), "over 2 years"),
    "consolidate-sourcing": Case(
        [*PAPER, BILL], "fragmented_spend: Office supplies", 40_000, [*PAPER[:2], BILL], "four suppliers"),
    "off-contract-buying": Case(
        PAPER, "off_contract: [L1, L2]", 200_000 * 15 / 115, ("]", "], off_contract_premium: 0"),
        "save nothing"),
}  # fmt: skip

CASES = ONCE | YEARLY


def run_case(kind, lines, facts):
    return run(lines, facts, recurs="once" if kind in ONCE else "yearly")


def test_every_kind_has_a_case():
    assert set(CASES) == {
        name for name, rule in built_in().kinds.items() if not rule.file.endswith("bills.yaml")
    }
    assert len(CASES) >= 30


@pytest.mark.parametrize("kind", CASES)
def test_a_kind_fires_and_passes_the_validator(kind):
    case = CASES[kind]
    result = run_case(kind, case.lines, case.facts)
    proposal = result.proposal(kind)
    assert proposal.likely_saving == pytest.approx(case.saving, rel=1e-3)
    assert proposal.economics.net_present_value > 0
    assert " = " in proposal.workings or kind == "duplicate-charge"
    assert proposal.evidence[-1].kind == "source"
    assert not result.notices


@pytest.mark.parametrize("kind", CASES)
def test_a_kind_does_not_fire_on_its_near_miss(kind):
    case = CASES[kind]
    if isinstance(case.change, list):
        result = run_case(kind, case.change, case.facts)
    else:
        result = run_case(kind, case.lines, case.facts.replace(*case.change))
    assert not result.proposals(kind)
    reasons = [miss.reason for miss in result.offers.near_misses if miss.kind == kind]
    assert case.why_not in reasons[0] if case.why_not else not reasons


@pytest.mark.parametrize("kind", [kind for kind, case in CASES.items() if case.facts])
def test_a_kind_that_needs_facts_never_fires_without_them(kind):
    assert not run_case(kind, CASES[kind].lines, "").proposals(kind)


def test_alternatives_are_kinds_that_exist():
    named = {other for rule in built_in().kinds.values() for other in rule.kind.excludes}
    assert named - set(built_in().kinds) == {"price-above-reference"}
