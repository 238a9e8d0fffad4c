"""Tables of one file that continue, repeat or add to each other."""

import random

import pytest

from tests.baseline.styles import as_xlsx, read
from tests.baseline.test_bundles import PIPES, ROADS, answers, costs, said, sheet


def book(**sheets):
    return {"a.xlsx": as_xlsx({name: sheet(text) for name, text in sheets.items()})}


def test_a_total_on_the_last_sheet_shows_that_the_sheets_continue_each_other():
    baseline = read(book(One=ROADS, Two=PIPES + ",Total,,,360"))
    assert (baseline.questions, baseline.total) == ((), 360)


def test_a_sheet_with_money_under_unknown_headers_is_not_dropped():
    assert answers(book(Roads=ROADS, Muut="Nimi,Hinta\nKivi,55\nSora,12\nSavi,7\nTotal,74")) == [414, 340, 74]


def test_a_file_with_money_under_unknown_headers_is_not_dropped():
    assert answers({"a.csv": ROADS, "b.csv": "Nimi,Hinta\nKivi,55.25\nSora,12\nTotal,67.25"})[-1] == 407.25


def test_sheets_of_settings_and_rates_are_not_asked_about():
    baseline = read(
        book(Roads=ROADS, Setup="Name,Value\nLanes,2\nSpeed,80", Rates="Item,Unit price\nRock,10\nSand,60")
    )
    assert (baseline.questions, baseline.total) == ((), 340)


def test_the_same_costs_in_two_months_are_no_copy():
    rent = "Item,Amount\nRent,100\nPhone,25"
    assert 250 in answers(book(January=rent, February=rent))
    assert read(book(Costs=rent, Backup=rent)).total == 125


def test_versions_come_before_their_sum():
    assert answers(book(Old=ROADS, New=ROADS.replace("60,240", "70,280"))) == [340, 380, 720]


def test_all_together_answers_each_sheets_own_question():
    north, south = "Item,2025,2026\nRent,100,110\nPower,21,35", "Item,2025,2026\nFuel,7,9\nTools,40,52"
    assert answers(book(North=north, South=south, Pipes=PIPES))[:2] == [188, 226]


def test_all_together_has_a_total_where_one_sheet_asks_more_than_the_other():
    north = "Item,2025,2026\nRent,100,110\nPower,21,35"
    south = "Item,2025,2026\nFuel,7,9\nTools,40,52\nTotal,168,206"
    assert {168, 206} <= set(answers(book(North=north, South=south)))


def test_an_answer_for_one_sheet_leaves_the_others_that_a_summary_adds_to_it():
    files = book(Roads=ROADS, Pipes=PIPES + "6,Valve,,,TBD", Summary="Part,Amount\nRoads,340\nPipes,20")
    assert 360 in answers(files)


def test_an_answer_for_a_sheet_that_is_not_there_says_which_are():
    answer = costs("file: a.xlsx\nper_sheet: {Drains: {scale: 1000}}")
    assert "It has: `Roads` and `Pipes`" in said(read(book(Roads=ROADS, Pipes=PIPES) | {"a.md": answer}))


def test_a_sum_brought_forward_from_another_sheet_is_counted_once():
    second = PIPES.replace("\n", "\n,Brought forward,,,340\n", 1) + ",Total,,,360"
    baseline = read(book(One=ROADS + ",Carried forward,,,340", Two=second))
    assert (baseline.questions, baseline.total) == ((), 360)


def test_two_sheets_with_one_total_by_chance_are_both_offered():
    assert answers(book(A="Item,Amount\nRent,100\nTea,50", B="Item,Amount\nFuel,120\nInk,30")) == [300, 150]


HEADERS = (
    "Amount", "Total", "Qty", "Unit price", "Price", "Cost", "Per", "Discount", "Shipping", "Days", "2025",
    "2026", "Jan", "Feb", "Hinta", "Users", "Credit", "Monthly cost", "Amount (EUR)", "Markup %",
    "Exchange rate",
)  # fmt: skip
FIGURES = ("1", "2", "10", "100", "12.50", "1.200", "340", "-5", "0", "", "15%", "€7")


def random_table(chance):
    names = chance.sample(HEADERS, chance.randint(1, 4))
    rows = [["Item", "Side", *names]]
    for label in ("Rock", "Sand", "Pipe", "Total")[: chance.randint(1, 4)]:
        rows.append(
            [label, chance.choice(["Debit"] * 8 + ["Credit"]), *chance.choices(FIGURES, k=len(names))]
        )
    return "\n".join(map(",".join, rows))


@pytest.mark.parametrize("seed", range(40))
def test_every_candidate_that_shows_a_total_gives_it_once_saved(seed):
    chance = random.Random(seed)
    files = book(**{name: random_table(chance) for name in "ABC"[: chance.randint(1, 3)]})
    for choice in [each for question in read(files).questions for each in question.candidates][:12]:
        if choice.total is not None:
            baseline = read(files | {"answer.md": choice.concept})
            total = float(sum(baseline.totals.values()))
            assert (baseline.questions, total) == ((), pytest.approx(choice.total))


def test_a_summary_shows_that_tables_add_up_even_if_one_has_a_single_line():
    tables = [
        ["Motor|640", "Relay|25"],
        ["Travel|75", "Printing|110"],
        ["Contingency|85"],
        ["Hardware|665", "Running|185", "Contingency|85", "Total|935"],
    ]
    note = "\n\n".join("\n".join(["Item|Amount", "---|---", *rows]) for rows in tables)
    baseline = read({"budget.md": note, "a.md": "---\ntype: costs\nfile: budget.md\n---\n"})
    assert (baseline.questions, baseline.total, len(baseline.lines)) == ((), 935, 5)
