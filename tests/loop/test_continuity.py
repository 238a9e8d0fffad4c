"""An approved idea counts once, whatever happens to the names of its note and its lines."""

import pytest

from harness.office import COSTS, HEADER, Office, measure, note, reported

PRICES = "date,project,description,unit,quantity,price\n" + "".join(
    f"2024-0{month}-01,job-{month},{item},m3,4000,{price + month}\n"
    for month in range(1, 9)
    for item, price in (("Stone", 140), ("Sand", 40))
)
UNCODED = HEADER + ",Gravel,3100,m3,180,558000\n,Stone,4300,m3,215,924500\n"


def priced(tmp_path, costs):
    office = Office(tmp_path)
    office.project(costs=costs, notes="A road.")
    office.write("shared/prices/agreed.csv", PRICES)
    office.run()
    return office


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (UNCODED, UNCODED.replace("215,924500", "190,817000")),
        (COSTS, COSTS.replace("05.2", "06.1")),
        (COSTS, COSTS + "05.2,Signs,1,ea,5,5\n"),
    ],
    ids=["edited with no code", "renumbered", "code no longer unique"],
)
def test_an_approved_saving_is_not_offered_again_when_its_line_gets_another_id(tmp_path, before, after):
    office = priced(tmp_path, before)
    assert office.judge(office.proposals()[0]) == "promoted"
    approved = office.packet()["combined_saving"]
    for edit in (after, after + "9,Paint,1,l,5,5\n"):
        office.write("bundles/road/costs.csv", edit)
        assert office.run() == ["road"]
        assert office.proposals() == []
        assert office.packet()["combined_saving"] == approved


def test_another_item_that_takes_an_approved_lines_number_gets_its_own_proposal(tmp_path):
    office = priced(tmp_path, COSTS)
    office.judge(office.proposals()[0])
    office.write("bundles/road/costs.csv", COSTS.replace("05.2", "05.3") + "05.2,Sand,4000,m3,80,320000\n")
    office.run()
    (sand,) = office.proposals()
    assert "Sand" in sand["title"]
    assert office.judge(sand) == "promoted"
    assert len(office.promoted()) == 2
    assert office.proposals() == []


def test_a_line_with_the_same_description_keeps_its_proposal_when_the_approved_line_goes(tmp_path):
    second = "07.1,Stone,4000,m3,220,880000\n"
    office = priced(tmp_path, COSTS + second)
    office.judge(next(p for p in office.proposals() if p["lines"] == ["05.2"]))
    office.write("bundles/road/costs.csv", HEADER + second)
    office.run()
    assert [p["lines"] for p in office.proposals()] == [["07.1"]]


def test_a_copy_of_a_measures_file_counts_once(tmp_path):
    office = Office(tmp_path)
    office.project(**{"less": measure(), "less-LAPTOP": measure()})
    office.run()
    assert [p["source"] for p in office.proposals()] == ["less"]
    assert [notice["file"] for notice in office.packet()["baseline"]["notices"]] == ["less-LAPTOP.md"]


def test_renaming_a_measures_file_keeps_its_id_and_its_approval(tmp_path):
    office, folder = Office(tmp_path), tmp_path / "bundles/road"
    office.project()
    office.run()
    proposal = office.proposal()
    (folder / "less.md").rename(folder / "stone.md")
    office.run()
    assert office.judge(proposal) == "promoted"
    office.write("bundles/road/costs.csv", COSTS.replace("4300,m3,215,924500", "3870,m3,215,832050"))
    office.run()
    assert [(p["id"], p["state"]) for p in office.packet()["proposals"]] == [(proposal["id"], "approved")]


def test_a_reworded_measure_that_a_rejection_hides_is_named_with_the_reason(tmp_path):
    office = Office(tmp_path)
    office.project()
    office.run()
    rejected = office.proposal()
    office.judge(rejected, "rejected")
    office.write("bundles/road/less.md", measure("Thinner stone", reduction=0.12))
    office.run()
    (notice,) = office.packet()["baseline"]["notices"]
    assert f"{rejected['id']}, which is rejected" in notice["message"]
    assert office.packet()["findings"] == []


def test_an_approval_of_figures_in_one_currency_promotes_none_in_another(tmp_path):
    office = Office(tmp_path)
    office.project(project=note("project", currency="NOK"), less=measure())
    office.run()
    seen = office.proposal()
    office.write("bundles/road/project.md", note("project", currency="EUR"))
    office.run()
    assert office.judge(seen) == "stale"
    assert office.judge(office.proposals()[0]) == "promoted"


def test_a_constraint_binds_an_approval_and_a_later_measure_jointly_after_renumbering(tmp_path):
    office = Office(tmp_path)

    def number(line):
        notes = {title: measure(title, line, 0.15) for title in "ab"}
        limit = note("constraint", lines=[line], max_reduction=0.2)
        office.project(costs=COSTS.replace("05.2", line), limit=limit, **notes)
        office.run()

    number("05.2")
    office.judge(office.proposal("a"))
    for line in ("06.1", "07.1"):
        number(line)
        (other,) = office.proposals()
        assert office.packet()["combined_saving"]["once"]["p90"] == 924_500 * 0.2
        assert office.judge(other) == "refused"
        assert len(reported("plan", "--budget", 0, "--root", tmp_path)[1]["selected"]) == 1
    assert reported("audit", "--replay", "--root", tmp_path)[0] == 0
