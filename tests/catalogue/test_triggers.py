import csv

import pytest

from tests.catalogue.projects import built_in, files_in, line, run, run_files


def groups(description, unit="", **more):
    return built_in().matcher.groups_of(line(description, unit=unit, **more))


@pytest.mark.parametrize(
    ("group", "description", "unit"),
    [
        ("asphalt", "HMA, 4EML", "Ton"),
        ("asphalt", "_Stone Matrix Asphalt (3/8 inch Nominal Max)", "TON"),
        ("asphalt", "Asfalt Agb11", "m²"),
        ("asphalt", "Slitelag Ab11, 40 mm", "tonn"),
        ("asphalt", "VEGASFALTERING", "m2"),
        ("asphalt", "Asphalt binder course", "t"),
        ("spoil", "Dispose of excavated material off site", "m3"),
        ("spoil", "Transport av jordmasser til massedeponi", "m3"),
        ("bought_fill", "Borrow", "CY"),
        ("bought_fill", "Fylling med innkjøpte masser", "m3"),
        ("undercut", "Masseutskifting", "m3"),
        ("lighting", "Belysning", "kWh"),
        ("fuel", "Fyringsolje", "liter"),
        ("compute", "Virtual Machines Dv2/DSv2 Series - D11 v2", "Hours"),
        ("seats", "Programvarelisenser", "stk"),
        ("untouchable", "Vegrekkverk", "m"),
        ("untouchable", "Contingencies 10%", ""),
    ],
)
def test_real_wording_matches(group, description, unit):
    assert group in groups(description, unit)


@pytest.mark.parametrize(
    ("group", "description", "unit"),
    [
        ("asphalt", "HMA Surface, Rem", "Syd"),
        ("asphalt", "Cold Milling HMA Surface", "Syd"),
        ("asphalt", "Remove existing asphalt", "m2"),
        ("asphalt", "Fresing av asfalt", "m2"),
        ("asphalt", "Asfaltriving", "m2"),
        ("asphalt", "HMA Quality Initiative", "Dlr"),
        ("asphalt", "HMA Base Crushing and Shaping", "Syd"),
        ("asphalt", "Asphalt roof shingles", "m2"),
        ("aggregate_base", "Underdrain, Subbase, 6 inch", "Ft"),
        ("aggregate_base", "Bærelag Ag16", "m2"),
        ("spoil", "Non Haz Contaminated Material Handling and Disposal, LM", "Cyd"),
        ("bought_fill", "Embankment, CIP", "Cyd"),
        ("undercut", "Trench Undercut and Backfill", "Cyd"),
        ("electricity", "Electricity standing charge", "month"),
        ("fuel", "Gas boiler maintenance", "year"),
        ("lighting", "Lighting fixtures", "each"),
        ("lighting_or_mains", "LED lighting", "kWh"),
        ("building_services", "Street lighting", "kWh"),
        ("compute", "Virtual Machines: Premium SSD Managed Disks", "Units"),
        ("compute", "Linux m5.large Spot Instance Hour", "Hours"),
        ("hot_storage", "Elastic Compute Cloud: GB-month of provisioned storage", "GB-Months"),
        ("gp2_disks", "RDS General Purpose (gp2) storage", "GB"),
        ("untouchable", "Firewall licences", "each"),
    ],
)
def test_a_look_alike_does_not_match(group, description, unit):
    assert group not in groups(description, unit)


def test_a_bill_is_read_by_its_service_and_its_tags_too():
    assert "non_production_compute" in groups("D4s v5", service="Virtual Machines", environment="Non-Prod")
    assert "non_production_compute" not in groups("D4s v5", service="Virtual Machines", environment="prod")
    assert "compute" not in groups("D4s v5", service="Virtual Machines", commitment="plan-1")


def test_a_suppliers_name_is_not_taken_for_the_item():
    assert "fuel" not in groups("Meter readings - Coast Gas Ltd", supplier="Coast Gas Ltd")
    assert "fuel" in groups("Gas - Coast Gas Ltd", supplier="Coast Gas Ltd")


def test_matching_lists_the_kinds_that_the_lines_point_to():
    evidence = run([line("HMA, 4EML", unit="Ton"), line("Guardrail")]).evidence
    matching = built_in().matching(evidence.bundle, evidence.baseline.lines)
    assert {kind: [x.id for x in lines] for kind, lines in matching.items()} == {
        "more-recycled-asphalt": ["L1"]
    }


def test_real_estimates_with_no_facts_get_questions_and_no_guesses(data):
    asked = set()
    for folder in sorted((data / "roads/bundles").iterdir())[::4]:
        offers = run_files(files_in(folder), minimum=5000).offers
        assert not offers.candidates and not offers.notices
        assert all(miss.needs and miss.worth >= 5000 for miss in offers.near_misses)
        asked |= {miss.kind for miss in offers.near_misses}
    assert {"more-recycled-asphalt", "stabilise-soil"} <= asked


def test_in_real_bids_asphalt_is_only_what_is_laid(data):
    with (data / "roads/prices.csv").open(encoding="utf-8") as file:
        items = {(row["description"], row["unit"]) for row in csv.DictReader(file)}
    laid = {item for item in items if "asphalt" in groups(*item)}
    assert len(laid) > 20
    assert all(unit == "Ton" or "Driveway" in description for description, unit in laid)
