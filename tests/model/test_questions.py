"""The baseline's questions to people, and people's questions to the baseline."""

import pytest

from harness.desk import last_told
from harness.office import HEADER, command, note, reported
from harness.provider import fault, proposes, says, uses

BIDS = (
    "Item,Quantity,Alfa unit price,Alfa amount,Beta unit price,Beta amount\n"
    "Gravel,10,5,50,6,60\nStone,20,7,140,9,180\nSand,3,11,33,12,36\n"
)
ROAD = HEADER + (
    "1.1,Asphalt wearing course,100,t,900,90000\n1.2,Slitelagsasphalt,10,t,100.5,1005\n"
    "2.1,Bitumen emulsion,5,t,200,1000\n3.1,Gravel,1,m3,70,70\n3.2,Pipes,2,m,20,40\n"
)


def suggests(cell="C1", quote="Alfa unit price", **keys):
    return says({"reason": "It says so.", "cells": [{"cell": cell, "quote": quote}], **keys})


def columns(**letters):
    return [{"column": letter, "meaning": meaning} for meaning, letter in letters.items()]


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (
            suggests(choice=1),
            'gives 223 in 3 lines. Its reason: "It says so.". It cites C1 "Alfa unit price"',
        ),
        (suggests(columns=columns(quantity="B", unit_price="E", amount="F")), "amount confirms these"),
        (suggests(columns=columns(description="A", amount="C")), "does not confirm these"),
        (suggests(choice=1, quote="Engineer's estimate"), "cells that are not in the file"),
        (suggests(choice=99, columns=columns(amount="ZZ")), "no answer to suggest"),
    ],
)
def test_a_suggested_answer_cites_real_cells_and_changes_no_figure(desk, provider, answer, told):
    desk.project(costs=BIDS)
    provider.proposer = [answer]
    assert (desk.calls(), desk.calls()) == (1, 0)
    assert told in desk.notices()
    assert (desk.packet()["status"], desk.packet()["baseline"]["total"]) == ("needs_input", None)


@pytest.mark.parametrize("name", ["costs.csv", "cots.csv"])
def test_a_question_about_a_confidential_file_is_not_sent(desk, name):
    desk.project(costs=BIDS, reading=note("costs", file=name, confidential=True))
    assert (desk.calls(), desk.packet()["status"]) == (0, "needs_input")


def test_a_suggested_category_is_a_notice_that_cites_its_row(desk, provider):
    provider.proposer = [
        proposes(categories=[{"line": id, "category": "Aggregates"} for id in ("05.2", "9")])
    ]
    desk.run()
    assert desk.notices().count("Aggregates") == 1
    assert 'line 05.2 (costs.csv, row 3: "Stone")' in desk.notices()


def ask(desk, question, *options):
    return reported("ask", "road", question, "--root", desk.root, *options)


@pytest.mark.parametrize(
    ("question", "ids", "total"),
    [
        ("What do we spend on ASPHALT?", ["1.1", "1.2"], 91005),
        ("how much is the asphalt wearing course", ["1.1"], 90000),
        ("gravel and pipe", ["3.1", "3.2"], 110),
        ("What does 2.1 cost?", ["2.1"], 1000),
        ("What is the total?", ["1.1", "1.2", "2.1", "3.1", "3.2"], 92115),
        ("What do we spend on bridges?", [], 0),
    ],
)
def test_without_a_model_the_questions_words_choose_the_lines(office, question, ids, total):
    office.project(costs=ROAD)
    code, answer = ask(office, question)
    assert (code, [line["id"] for line in answer["lines"]], answer["total"]) == (0 if ids else 1, ids, total)
    assert all(
        line["source"]["file"] == "costs.csv" and line["source"]["row"] > 1 for line in answer["lines"]
    )


def test_one_off_and_yearly_lines_are_not_added_together(office):
    office.project(costs=ROAD, upkeep=note("initiative", title="Asphalt repairs", annual_cost=500))
    answer = ask(office, "asphalt")[1]
    assert (answer["total"], answer["totals"]) == (None, {"once": 91005, "yearly": 500})


def test_an_unsettled_baseline_or_a_wrong_name_gives_no_total(office):
    office.project(costs=BIDS)
    code, answer = ask(office, "gravel")
    assert (code, answer["total"], len(answer["questions"])) == (1, None, 1)
    code, printed = command("ask", "raod", "gravel", "--root", office.root)
    assert (code, "Did you mean `road`?" in printed) == (2, True)


def test_the_model_chooses_the_lines_code_adds_them_and_asking_again_is_free(desk, provider):
    desk.project(costs=ROAD)
    provider.proposer = [says({"lines": ["1.1", "2.1", "2.1", "7.7"], "total": 5})]
    for _ in range(2):
        answer = ask(desk, "black top")[1]
        assert (answer["chosen_by"], answer["total"], len(provider.bodies)) == ("model", 91000, 1)
    assert answer["notices"] == ["The model named `7.7`, which is no line."]
    assert desk.usd() > 0
    assert ask(desk, "asphalt", "--no-model")[1]["chosen_by"] == "text"


def test_among_many_lines_the_model_searches_and_names_them_by_words(desk, provider):
    desk.project(costs=ROAD + "".join(f"K{n},Kerb type {n},1,m,3000,3000\n" for n in range(500)))
    provider.proposer = [
        uses(("find_lines", {"words": "pipes"})),
        says({"lines": ["3.2"], "matching": ["kerb"]}),
    ]
    assert ask(desk, "edges and drains")[1]["total"] == 1_500_040
    assert "Pipes" in last_told(provider.requests[1])
    assert len(provider.bodies[0]) < 8000


@pytest.mark.parametrize("obstacle", ["fault", "budget", "confidential"])
def test_where_the_model_cannot_choose_the_words_do_and_the_answer_says_so(desk, provider, obstacle):
    desk.project(costs=ROAD, reading=note("costs", file="costs.csv", confidential=obstacle == "confidential"))
    desk.configure({"usd_per_day": 0} if obstacle == "budget" else {})
    provider.proposer = [fault(402)]
    answer = ask(desk, "asphalt")[1]
    assert (answer["chosen_by"], answer["total"], len(provider.bodies)) == (
        "text",
        91005,
        obstacle == "fault",
    )
    assert "The model did not choose" in answer["notices"][0]
