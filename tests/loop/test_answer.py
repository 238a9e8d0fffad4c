"""`savefold answer`, and the notes that it saves."""

import pytest

from harness.office import HEADER, command, note, reported
from savefold import analyse, read_costs
from savefold.common.documents import load_yaml
from tests.prices.histories import agreed, line, table

BASE = HEADER + "05.1,Aggregate base course,9000,t,300,2700000\n"
SERVERS = "code,description,amount\nA,Linux m5.xlarge instance,900000\nB,Linux c5.large instance,700000\n"
YEARLY = note("project", recurs="yearly", stage="operating", currency="EUR")


def answer(office, *words):
    return command("answer", *words, "--root", office.root)


def candidates(office, project="road"):
    questions = reported("answer", project, "--root", office.root)[1]["questions"]
    return [each for question in questions for each in question["candidates"]]


def kinds(office):
    return {proposal["kind"]: proposal for proposal in office.proposals()}


def test_a_candidate_gives_the_total_that_it_showed_and_only_one_can_be_saved(office):
    office.project()
    office.write("bundles/road/quote.csv", "description,amount\nGravel,600000\nStone,900000\n")
    office.run()
    first, second, _ = candidates(office)
    assert f"savefold answer road --root {office.root} {second['id']}" in answer(office, "road")[1]
    assert "answer the same question" in answer(office, "road", first["id"], second["id"])[1]
    assert answer(office, "road", second["id"])[0] == answer(office, "road", second["id"])[0] == 0
    assert "holds another answer" in answer(office, "road", first["id"])[1]
    office.run()
    assert office.packet()["baseline"]["total"] == second["total"] == 1_500_000
    code, said = answer(office, "road", first["id"])
    assert code == 2 and "It may be answered" in said


def test_a_fact_is_checked_saved_apart_and_cited_from_its_own_note(office):
    office.project(costs=BASE, project=note("project", currency="NOK"))
    office.run()
    for value, cause in (("150%", "above 100%"), ("half", "not a number"), ("[1, 2]", "one value")):
        code, said = answer(office, "road", f"recycled_aggregate_share={value}")
        assert code == 2 and cause in said
    assert "Did you mean `recycled_aggregate_share`" in answer(office, "road", "recycled_share=1%")[1]
    assert "in quotes if it has a space" in answer(office, "road", "recycled_aggregate_share=50", "%")[1]
    assert (
        "Read recycled_aggregate_share as 50%." in answer(office, "road", "Recycled aggregate share=0,5")[1]
    )
    office.run()
    cited = kinds(office)["recycled-aggregate"]["evidence"][1]
    assert (cited["file"], cited["quote"]) == (
        "facts-recycled_aggregate_share.md",
        "recycled_aggregate_share: 50%",
    )


def test_a_fact_that_names_a_line_follows_it_when_it_is_renumbered(office):
    office.project(costs=SERVERS, project=YEARLY)
    office.run()
    for ids, cause in (("[LINE_ID]", "`LINE_ID` is not the id"), ("[B, Z]", "`Z` is not"), ("[]", "no line")):
        code, said = answer(office, "road", f"runs_on_arm={ids}")
        assert code == 2 and cause in said
    assert answer(office, "road", "runs_on_arm=[B]")[0] == 0
    office.run()
    office.write("bundles/road/costs.csv", SERVERS.replace("\nB,", "\nC,").replace("\nA,", "\nB,"))
    office.run()
    (proposal,) = (each for each in office.proposals() if "Arm" in each["title"])
    assert proposal["lines"] == ["C"]


def test_a_figure_is_read_as_every_typed_amount_is_and_shown_back(office):
    begun = note("facts", facts={"contracted_kw": "2500"})
    office.project(costs=HEADER + "E6,Contracted demand,2500,kW,360,900000\n", project=YEARLY, begun=begun)
    office.run()
    assert "thousands separator or a decimal mark" in answer(office, "road", "peak_kw=1.200")[1]
    spread = "peak_kw={low: 1,100, likely: 1,200, high: 1,300}"
    assert "thousands separator or a decimal mark" in answer(office, "road", spread)[1]
    assert "Read peak_kw as 1200.1250." in answer(office, "road", "peak_kw=1,200125k")[1]
    office.run()
    assert any("contracted demand" in proposal["title"] for proposal in office.proposals())


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("{A: 30,5%, B: 0,5}", {"A": "30,5%", "B": "0,5"}),
        ("{Å: 1,200,000.5,B: 3}", {"Å": "1,200,000.5", "B": "3"}),
        ("{1: 5,2: 7, 3}", {"1": "5", "2": "7"}),
    ],
)
def test_a_comma_in_a_figure_does_not_cut_it_short_between_braces(written, read):
    assert load_yaml(written) == read


@pytest.mark.parametrize(("again", "asks"), [("50%", False), ("60%", True)])
def test_two_notes_may_not_differ_on_a_fact(again, asks):
    files = {
        "costs.csv": BASE,
        "project.md": note("project", facts={"recycled_aggregate_share": "50%"}),
        "more.md": note("facts", facts={"Recycled aggregate share": again}),
    }
    packet = analyse({name: text.encode() for name, text in files.items()})
    assert [q.message for q in packet.baseline.questions] == [
        "project.md and more.md differ on the fact `recycled_aggregate_share`. Keep one."
    ] * asks


@pytest.mark.parametrize("later", ["a", "z"])
def test_an_answer_that_overrides_another_holds_whichever_comes_first(later):
    files = {
        "costs.csv": "description,Plan A,Plan B\nGravel,100,300\nStone,200,400\n",
        "mine.md": note("costs", file="costs.csv", columns={"amount": "B"}, scale="1000"),
        f"{later}.md": note("costs", file="costs.csv", columns={"amount": "C"}, overrides="mine"),
    }
    assert read_costs({name: text.encode() for name, text in files.items()}).total == 700_000


def test_a_price_file_gets_its_date_and_then_a_match_is_confirmed(office):
    undated = [{key: value for key, value in row.items() if key != "date"} for row in agreed()]
    first = office.write("shared/prices/first.csv", table(undated))
    office.project(costs=table([line(description="Storm Sewer, Cl A, 12 inch")]), project=note("project"))
    office.run()
    first.unlink()
    office.write("shared/prices/tabs/old.csv", table(undated))
    office.run()
    assert "answer-old-csv-" in (office.root / "outbox/index.html").read_text()
    dated = candidates(office, "shared/prices")[0]["id"]
    assert "needs a date" in answer(office, "shared/prices", dated)[1]
    assert (
        f"{office.root}/shared/prices/tabs/answer-old-csv-"
        in answer(office, "shared/prices", dated, "--date", "2026-05-04")[1]
    )
    office.run()
    assert answer(office, "road", candidates(office)[0]["id"])[0] == 0
    office.run()
    assert "price-above-reference" in kinds(office)
