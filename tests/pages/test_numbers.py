"""A proposal keeps its number, and a verdict that had no effect follows it until that is made good."""

from harness.office import COSTS, measure
from savefold.decide.numbering import numbered
from savefold.run.packet import Packet


def packet(office):
    return Packet.model_validate(office.packet())


def numbers(office):
    return {number: proposal.title for number, proposal in packet(office).by_number.items()}


def test_a_number_outlasts_verdicts_edits_questions_and_newcomers_and_is_never_given_twice(office):
    office.project(stone=measure("Stone"), gravel=measure("Gravel", "03.1"))
    office.run()
    assert numbers(office) == {1: "Stone", 2: "Gravel"}
    office.judge(office.proposal("Stone"), "rejected")

    costs = COSTS.replace("180,558000", "200,620000") + "07.1,Asphalt,9000,t,900,8100000\n"
    office.project(costs=costs, gravel=measure("Less gravel", "03.1"), asphalt=measure("Asphalt", "07.1"))
    office.run()
    assert numbers(office) == {1: "Stone", 2: "Less gravel", 3: "Asphalt"}
    assert office.proposals()[0]["title"] == "Asphalt"

    quote = office.write("bundles/road/quote.csv", "description,amount\nGravel,600000\nStone,900000\n")
    office.run()
    assert numbers(office) == {1: "Stone"}
    quote.unlink()
    (office.root / "bundles/road/asphalt.md").unlink()
    office.write("bundles/road/costs.csv", costs + "08.1,Kerbs,900,m,500,450000\n")
    office.write("bundles/road/kerbs.md", measure("Kerbs", "08.1"))
    office.run()
    assert numbers(office) == {1: "Stone", 2: "Less gravel", 4: "Kerbs"}

    effects = [{"line": line, "reduction": 0.1} for line in ("08.1", "07.1")]
    office.write("bundles/road/kerbs.md", measure("Kerbs and more", effects=effects))
    office.run()
    assert numbers(office)[4] == "Kerbs and more"


def test_a_packet_stored_without_numbers_passes_on_the_places_that_it_showed(office):
    office.project(stone=measure("Stone"), gravel=measure("Gravel", "03.1"))
    office.run()
    stored = [proposal.but(number=0) for proposal in packet(office).proposals]
    shown, _ = numbered(stored[::-1], stored, ())
    assert [(proposal.number, proposal.title) for proposal in shown] == [(2, "Gravel"), (1, "Stone")]


def test_a_stale_verdict_follows_its_proposal_until_the_new_version_is_decided(office):
    office.project()
    office.run()
    seen = office.proposal()
    for price in ("200,860000", "210,903000"):
        office.write("bundles/road/costs.csv", COSTS.replace("215,924500", price))
        office.run()
    assert office.judge(seen) == "stale"
    assert [receipt.word for receipt in packet(office).unsettled[1]] == ["stale"]
    assert office.judge(office.proposal(), expert="another") == "promoted"
    assert packet(office).unsettled == {}
