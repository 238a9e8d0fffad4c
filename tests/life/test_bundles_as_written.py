"""Bundles that other tools made, that an editor misnamed, and answers that were taken back."""

import shutil

import pytest

from harness.office import Office, measure, note

SAFETY = note("constraint", lines=["05.2"], protected=True)
OFFERS = "Item,Alder Ltd,Birch Ltd\nRoof,52000,48000\nWalls,31000,36000\nFloor,9000,9500\n"
OPAQUE = "Item,Zeta,Omega\nRoof,3,48000\nWalls,7,36000\nFloor,2,9500\n"


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)


def said(office, what, project="road"):
    return " ".join(each["message"] for each in office.packet(project)["baseline"][what])


@pytest.mark.parametrize(
    "text",
    [
        note("project", confidentiality="public"),
        note("project", stage="design"),
        note("project", stages=["design", "build"]),
        note("initiative", owners=["Ann", "Bo"]),
        note("initiative", effort="high", confidence="medium"),
        note("service", replicas="auto"),
        note("services", replicas=2),
        note("team", capacity="five people"),
        note("Costs", "How we think about costs."),
        "---\ntype: service\nbase: &a [1]\nother: *a\n---\n",
    ],
)
def test_another_tools_keys_and_values_are_notices(office, text):
    office.project(less=measure(), theirs=text)
    office.run()
    assert office.proposal()["state"] == "open"
    assert "theirs.md" in said(office, "notices")


@pytest.mark.parametrize(
    "text",
    [
        note("project", stage="contrcted"),
        note("project", discount_rate="high"),
        note("project", curency="NOK"),
        note("initiative", annual_cost="a lot"),
        note("constraint", max_reduction="some"),
        note("costs", scale=1000),
    ],
)
def test_a_doubt_that_a_figure_depends_on_is_still_a_question(office, text):
    office.project(less=measure(), theirs=text)
    office.run()
    assert "theirs.md" in said(office, "questions")


def test_two_project_notes_stop_only_where_their_figures_differ(office):
    office.project(about=note("Project", title="Sister"), main=note("Project", title="Road", currency="NOK"))
    office.run()
    assert [office.packet()[key] for key in ("status", "title", "currency")] == ["complete", "Road", "NOK"]
    office.write("bundles/road/about.md", note("Project", currency="SEK"))
    office.run()
    assert "differ on `currency`" in said(office, "questions")


@pytest.mark.parametrize("name", ["acme_retail", "ga4"])
def test_the_formats_sample_bundles_get_proposals(office, data, name):
    shutil.copytree(data / "okf" / name, office.root / "bundles/road")
    office.project()
    office.run()
    assert (len(office.proposals()), office.packet()["confidential"]) == (1, False)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        *(
            (name, SAFETY)
            for name in ("safety.md.txt", "safety.txt", "safety", "safety.markdown", "safety.md ")
        ),
        ("safety.yaml", SAFETY.replace("---\n", "")),
        ("safety.md.docx", b"PK\3\4"),
        ("safety.md", f"# Safety\n\n{SAFETY}"),
        ("safety.md", SAFETY.replace("---\n", "")),
        ("safety.md", f"```yaml\n{SAFETY}```\n"),
        ("safety.md", SAFETY.replace("type: constraint\n", "")),
        ("more.md.txt", measure("More")),
    ],
)
def test_a_note_that_would_not_count_is_asked_about(office, file, text):
    office.project()
    office.write(f"bundles/road/{file}", text)
    office.run()
    assert (office.proposals(), file in said(office, "questions")) == ([], True)


def test_an_example_and_a_note_set_aside_are_not_asked_about(office):
    office.project(less=measure(), how=f"Protect a line like this:\n\n```\n{SAFETY}```\n")
    office.write("bundles/road/safety.md.old", SAFETY)
    office.write("bundles/road/less.md.txt", measure())
    office.run()
    assert office.packet()["status"] == "complete"


def totals(office, *projects):
    office.run()
    return [office.packet(project)["baseline"]["total"] for project in projects]


def answer(office, project, column):
    text = note("costs", file="costs.csv", columns={"amount": column})
    return office.write(f"bundles/{project}/answer.md", text)


def test_a_choice_between_offers_holds_for_its_own_project_and_only_while_it_is_there(office):
    for name in ("a", "b"):
        office.write(f"bundles/{name}/costs.csv", OFFERS + f"Door {name},100,200\n")
    chosen = answer(office, "a", "Birch Ltd")
    assert totals(office, "a", "b") == [93700, None]
    chosen.unlink()
    assert totals(office, "a", "b") == [None, None]


def test_a_columns_meaning_is_remembered_while_any_project_still_gives_it(office):
    for name in "abc":
        office.write(f"bundles/{name}/costs.csv", OPAQUE + f"Door {name},1,200\n")
    assert totals(office, *"abc") == [None] * 3
    first, second = answer(office, "a", "Omega"), answer(office, "b", "Omega")
    assert totals(office, *"abc") == [93700] * 3
    first.unlink()
    assert totals(office, *"abc") == [93700] * 3
    second.unlink()
    assert totals(office, *"abc") == [None] * 3
