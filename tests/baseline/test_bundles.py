"""Several files and sheets, and the `costs` concepts that settle them."""

import pytest

from savefold.baseline.confirm import columns_confirmed
from savefold.bundle.data import ReadingInstructions
from savefold.bundle.read import read_bundle
from tests.baseline.styles import as_xlsx, read

ROADS = "code,description,quantity,unit_price,amount\n1,Rock,10,10,100\n2,Sand,4,60,240\n"
PIPES = "code,description,quantity,unit_price,amount\n1,Pipe,2,4,8\n5,Bend,3,4,12\n"
YEARS = "Konto;Bezeichnung;Ist 2016;Plan 2017\n1;Strom;10,50;20,25\n2;Miete;7,00;30,00\n"
BIDS = (
    "Item,Qty,Bidder,Price,Amount,Rank\nRock,2,Acme,10,20,1\nRock,2,Bolt,12,24,2\nSand,3,Acme,5,15,1\n"
    "Sand,3,Bolt,6,18,2\n"
)


def costs(keys):
    return f"---\ntype: costs\n{keys}\n---\n"


def sheet(text):
    return [[float(cell) if cell.isdigit() else cell for cell in row.split(",")] for row in text.splitlines()]


def said(baseline):
    return " ".join(each.message for each in (*baseline.questions, *baseline.notices))


def answers(files):
    """The total that each candidate of the only question gives once it is saved."""
    (question,) = read(files).questions
    baselines = [read(files | {"answer.md": choice.concept}) for choice in question.candidates]
    assert [baseline.questions for baseline in baselines] == [()] * len(baselines)
    assert [float(baseline.total) for baseline in baselines] == [
        choice.total for choice in question.candidates
    ]
    return [float(baseline.total) for baseline in baselines]


@pytest.mark.parametrize(
    "columns",
    [
        "{amount: Plan 2017}",
        "{Amount: plan 2017}",
        "{amount: D}",
        "{amount: 4}",
        "{Plan 2017: amount}",
        "{amount: 2017}",
    ],
)
def test_a_column_may_be_named_in_any_usual_way(columns):
    assert read({"a.csv": YEARS, "a.md": costs(f"file: a.csv\ncolumns: {columns}")}).total == 50.25


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("file: a.csv\ncolumns: {amount: Plan 2018}", "D `Plan 2017`"),
        ("file: a.csv\ncolumns: {amount: D}\nwhere: {Konto: 9}", "holds: 1 and 2"),
        ("file: a.csv\ncolumns: {amount: D}\nscale: lots", "is not a scale"),
        ("file: a.csv\ncolumns: {amount: D}\nleave_out: Gas", "names the row `Gas`"),
        ("file: b.csv", "The files are: a.csv"),
    ],
)
def test_a_wrong_name_in_an_answer_is_a_question_that_says_what_exists(keys, words):
    baseline = read({"a.csv": YEARS, "a.md": costs(keys)})
    assert baseline.questions and words in said(baseline) and not baseline.lines


def test_an_answer_sets_scale_currency_and_recurrence():
    baseline = read(
        {"a.csv": ROADS, "a.md": costs("file: A.CSV\nscale: thousands\ncurrency: nok\nrecurs: yearly")}
    )
    assert (baseline.totals, baseline.currency, baseline.lines[0].unit_price) == (
        {"yearly": 340_000},
        "NOK",
        10_000,
    )


def test_one_row_for_each_bidder_asks_whose_prices_count():
    assert answers({"a.csv": BIDS}) == [35, 42]
    assert read({"a.csv": BIDS, "a.md": costs("file: a.csv\nwhere: {rank: 1}")}).total == 35


def test_bidders_side_by_side_are_named_in_the_question():
    text = "Tender,,Acme,,Bolt,\nItem,Qty,Rate,Total,Rate,Total\nRock,2,10,20,12,24\nSand,3,5,15,6,18\n"
    assert [choice.label[:4] for choice in read({"a.csv": text}).questions[0].candidates] == ["Acme", "Bolt"]
    assert answers({"a.csv": text}) == [35, 42]
    assert read({"a.csv": text, "a.md": costs("file: a.csv\ncolumns: {amount: Bolt}")}).total == 42


def test_an_answer_about_columns_is_remembered_for_the_same_header():
    learnt = read(
        {"a.csv": "foo,bar,baz\nRock,10,55\nSand,4,100", "a.md": costs("file: a.csv\ncolumns: {amount: baz}")}
    ).learnt_headers
    other = read({"b.csv": "Title\nFOO;BAR;BAZ\nPipe;1;7\nBend;2;9"}, learnt)
    assert other.total == 16 and "as was answered for another file" in said(other)
    assert read({"b.csv": "foo,bar,qux\nPipe,1,7\nBend,2,9"}, learnt).questions


def test_two_cost_files_are_a_question_until_concepts_settle_it():
    files = {"roads.csv": ROADS, "pipes.csv": PIPES}
    assert answers(files) == [20, 340, 360]
    assert read(files | {"r.md": costs("file: roads.csv")}).questions
    assert read(files | {"p.md": costs("file: pipes.csv\nignore: true")}).total == 340
    both = read(files | {"r.md": costs("file: roads.csv"), "p.md": costs("file: pipes.csv")})
    assert len(both.by_id) == 4 and {"2", "5"} < set(both.by_id) and "1" not in both.by_id
    assert "more than one file" in said(both)


def test_a_sync_copy_counts_once_and_a_changed_one_is_a_question():
    baseline = read(
        {
            "costs.csv": ROADS,
            "costs-LAPTOP.csv": ROADS.replace(",", ";"),
            "copy of costs.xlsx": as_xlsx({"A": sheet(ROADS)}),
        }
    )
    assert baseline.total == 340 and {line.source.file for line in baseline.lines} == {"costs.csv"}
    assert read({"costs.csv": ROADS, "costs-LAPTOP.csv": ROADS + "3,Pipe,2,4,8"}).questions


def test_sheets_that_repeat_or_summarise_are_not_counted_twice():
    summary = sheet("Part,Amount\nRoads,340\nPipes,20\nTotal,360")
    book = as_xlsx(
        {"Summary": summary, "Roads": sheet(ROADS), "Pipes": sheet(PIPES), "Roads (2)": sheet(ROADS)}
    )
    baseline = read({"a.xlsx": book})
    assert baseline.total == 360 and {line.source.sheet for line in baseline.lines} == {"Roads", "Pipes"}


def test_sheets_with_nothing_to_tie_them_are_a_question():
    assert answers({"a.xlsx": as_xlsx({"Roads": sheet(ROADS), "Pipes": sheet(PIPES)})}) == [360, 340, 20]


def test_a_summary_with_money_of_its_own_is_a_question_with_a_candidate_that_counts_it_once():
    summary = sheet("Part,Amount\nRoads,340\nPipes,20\nSite office,55\nTotal,415")
    assert 415 in answers(
        {"a.xlsx": as_xlsx({"Summary": summary, "Roads": sheet(ROADS), "Pipes": sheet(PIPES)})}
    )


def test_tables_on_one_sheet_add_up_where_a_total_says_so():
    text = (
        "Item,Qty,Rate,Amount\nA,2,10,20\nB,3,5,15\n\nRole,Description,Hours,Rate,Cost\nX,Dig,4,10,40\n"
        "Y,Fill,5,6,30\n"
    )
    assert read({"a.csv": text}).questions
    assert read({"a.csv": text + "Grand total,,,,105"}).total == 105


def test_a_broken_formula_is_a_question():
    rows = [["Item", "Amount"], ["Rock", 100], ["Sand", "#REF!"]]
    assert "B3 is '#REF!'" in said(read({"a.xlsx": as_xlsx({"A": rows})}))


def test_formulas_saved_without_values_are_worked_out():
    rows = [
        ["Item", "Qty", "Rate", "Amount"],
        ["Rock", 2, 10, "=B2*C2"],
        ["Sand", 3, 5, "=B3*C3"],
        ["Total", "", "", "=SUM(D2:D3)"],
    ]
    assert read({"a.xlsx": as_xlsx({"A": rows})}).total == 35


def test_currencies_are_never_added_together():
    files = {"a.csv": "Item,Amount (EUR)\nRock,100\nSand,250"}
    assert read(files).currency == "EUR"
    assert read(files | {"p.md": "---\ntype: project\ncurrency: NOK\n---\n"}).questions
    assert (
        read(
            {"a.csv": "Item,Amount\nRock,kr 100", "p.md": "---\ntype: project\ncurrency: NOK\n---\n"}
        ).currency
        == "NOK"
    )
    parts = read(files | {"b.csv": PIPES, "a.md": costs("file: a.csv\nalongside: b.csv")})
    assert parts.currency == "EUR" and "b.csv states no currency" in said(parts)


def test_unrelated_files_block_nothing_and_possible_cost_files_get_a_notice():
    others = {
        "soil.csv": "borehole,depth,moisture\nB1,2.5,0.31\nB2,4.0,0.27",
        "settings.csv": "parameter,value\nspeed,80\nlanes,2",
        "staff.csv": "name,role\nAnn,lead",
        "scan.pdf": b"%PDF-1.4 broken",
        "quote.docx": b"PK",
        "readme.txt": "We met on 3 May, with 12 people.\nNothing was decided, sadly.",
        "tool.py": "print(1)",
    }
    baseline = read({"costs.csv": ROADS} | others)
    assert baseline.total == 340 and baseline.questions == ()
    assert {notice.file for notice in baseline.notices} == set(others) - {"readme.txt", "tool.py"}


def test_a_damaged_workbook_is_a_question_even_beside_a_good_table():
    assert (
        "damaged"
        in read({"costs.csv": ROADS, "more.xlsx": as_xlsx({"A": sheet(PIPES)})[:900]}).questions[0].message
    )


def test_a_table_in_a_note_is_context_until_a_concept_names_it():
    note = (
        "# Quote\n\n| Item | Amount |\n|---|--:|\n| Crane | 1,200 |\n| Fence | 300 |\n"
        "| **Total** | **1,500** |\n"
    )
    assert read({"costs.csv": ROADS, "quote.md": note}).total == 340
    assert answers({"quote.md": note}) == [1500]


def test_amounts_in_prose_are_cited_and_never_added():
    note = (
        "# Site\n\n"
        "In 2023 the crane cost NOK 1.2 million. A fence is €4,500 for 300 m, or 12 000 kr a year.\n"
    )
    baseline = read({"costs.csv": ROADS, "site.md": note})
    assert baseline.total == 340
    assert [(fact.amount, fact.currency, fact.line) for fact in baseline.facts] == [
        (1_200_000, "NOK", 3),
        (4500, "EUR", 3),
        (12_000, None, 3),
    ]


def test_an_initiative_is_a_yearly_line_and_an_empty_bundle_asks_for_costs():
    baseline = read(
        {
            "costs.csv": ROADS,
            "work/portal.md": "---\ntype: initiative\ntitle: Portal\nannual_cost: 900\n---\n",
        }
    )
    assert (baseline.total, baseline.totals, baseline.by_id["work/portal"].description) == (
        None,
        {"once": 340, "yearly": 900},
        "Portal",
    )
    assert "no cost table" in said(read({"note.md": "Hello"}))


def test_only_arithmetic_confirms_a_suggested_mapping():
    bundle = read_bundle("x", {"a.csv": b"a,b,c,d,e\nRock,10,5,50,7\nSand,4,25,100,9"})
    assert columns_confirmed(
        bundle, ReadingInstructions(file="a.csv", columns={"quantity": "b", "unit_price": "c", "amount": "d"})
    )
    assert not columns_confirmed(
        bundle, ReadingInstructions(file="a.csv", columns={"quantity": "b", "unit_price": "c", "amount": "e"})
    )
    assert not columns_confirmed(bundle, ReadingInstructions(file="a.csv", columns={"amount": "d"}))


def test_an_answer_reaches_a_file_with_the_same_header_whatever_their_names():
    files = {"a.csv": "Aa,Bb,Cc\nX,1,70\nY,4,5", "b.csv": "Aa,Bb,Cc\nRock,10,7\nSand,4,50"}
    concepts = {"a.md": costs("file: a.csv"), "b.md": costs("file: b.csv\ncolumns: {amount: Cc}")}
    assert read(files | concepts).total == 132


def test_ignore_may_name_rows_and_columns():
    keys = "file: a.csv\nignore: [Sand]\ncolumns: {Bb: ignore, Cc: amount}"
    assert read({"a.csv": "Aa,Bb,Cc\nRock,10,7\nSand,4,50", "a.md": costs(keys)}).total == 7
