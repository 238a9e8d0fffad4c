"""Which rows and columns of one table are its lines."""

from decimal import Decimal

import pytest

from tests.baseline.styles import as_pdf, read
from tests.baseline.tables import CLEAN, DOUBTFUL, READABLE, TWO


@pytest.mark.parametrize(("text", "amounts"), READABLE.values(), ids=READABLE)
def test_an_untidy_table_needs_no_question(text, amounts):
    baseline = read({"costs.csv": text})
    assert baseline.questions == ()
    assert [float(line.amount) for line in baseline.lines] == amounts
    assert not any("prints a total" in notice.message for notice in baseline.notices)


@pytest.mark.parametrize(("text", "words"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_doubtful_table_is_a_question_and_each_candidate_gives_the_total_it_shows(text, words):
    baseline = read({"costs.csv": text})
    (question,) = baseline.questions
    assert words in question.message and baseline.lines == ()
    for choice in question.candidates:
        answered = read({"costs.csv": text, "answer.md": choice.concept})
        assert answered.questions == ()
        assert (float(answered.total), len(answered.lines)) == (choice.total, choice.line_count)


def test_a_clean_table_gives_no_notice_and_keeps_its_codes_as_text():
    baseline = read({"costs.csv": CLEAN + "03.10,Rock,10,m3,5,50\n3.1,Sand,4,m3,25,100"})
    assert list(baseline.by_id) == ["03.10", "3.1"] and baseline.notices == ()


def test_unmarked_income_among_the_costs_is_a_question():
    (question,) = read({"costs.csv": "Item,Amount\nRent,100\nIncome from hire,35\nIncome tax,12"}).questions
    assert "row 3 (Income from hire) could be a cost, or income" in question.message
    assert [choice.total for choice in question.candidates] == [112, 147]


def first_answer(text):
    return read({"costs.csv": text}).questions[0].candidates[0].concept


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Roof,8300\nExtras,TBD\nExtras,400", 8700),
        ("Rock,110\nSand,205\nPipe,8\nRock,110\nSand,205\nPipe,8", 323),
    ],
)
def test_an_answer_about_rows_that_share_a_name_outlasts_a_row_inserted_above(rows, total):
    answer = first_answer(f"Item,Amount\n{rows}")
    edited = read({"costs.csv": f"Item,Amount\nSurvey,900\n{rows}", "a.md": answer})
    assert (edited.questions, edited.total) == ((), total + 900)


def test_a_row_left_out_for_want_of_an_amount_is_not_dropped_once_it_has_one():
    text = "Item,Amount\nRoof,8300\nWindows,TBD\nDoors,1750"
    (question,) = read({"costs.csv": text.replace("TBD", "5000"), "a.md": first_answer(text)}).questions
    assert "`Windows with TBD`" in question.message and "remove the name" in question.message


def test_a_notice_names_the_row_that_a_number_in_an_answer_leaves_out():
    answer = "---\ntype: costs\nfile: costs.csv\nleave_out: row 3\n---\n"
    (notice,) = read({"costs.csv": TWO, "a.md": answer}).notices
    assert "left out by an answer: row 3 (Sand)" in notice.message


def test_new_income_in_a_card_export_is_asked_about_again():
    text = "Description,Amount\nShop,-12.50\nThanks,300\nFuel,-40.10\nLunch,-4.10\n"
    files = {"costs.csv": text + "Thanks again,20", "a.md": first_answer(text)}
    (question,) = read(files).questions
    totals = [read(files | {"a.md": choice.concept}).total for choice in question.candidates]
    assert totals == [Decimal("56.7"), Decimal("36.7")]


def test_an_answer_that_sets_some_rows_aside_counts_new_rows_with_new_values():
    text = "Supplier,Amount,Status\nNorth,100,Paid\nSouth,250,Void\n"
    (question,) = read({"costs.csv": text}).questions
    edited = [read({"costs.csv": text + "East,75,Due", "a.md": each.concept}) for each in question.candidates]
    assert [baseline.total for baseline in edited] == [175, 425]


def test_a_status_column_stays_with_its_line():
    baseline = read({"costs.csv": "Item,Amount,Stage\nRock,100,Contracted\nSand,250,"})
    assert [line.attributes for line in baseline.lines] == [{"status": "Contracted"}, {}]


def test_pdf_cells_that_stand_as_close_as_words_stay_apart():
    rows = [("No", "Description", "Qty", "Price", "Amount", "Type")]
    rows += [(str(at), "Crushed rock", "2", f"{at}0.{'0' * 12}", f"{2 * at}0", "stone") for at in (1, 2, 4)]
    assert read({"costs.pdf": as_pdf(rows)}).total == 140


def test_a_wrong_product_keeps_its_stated_amount_with_a_notice():
    baseline = read({"costs.csv": TWO + "3,Pipe,10,m,10,1000"})
    assert (baseline.lines[2].amount, baseline.lines[2].unit_price) == (1000, 10)
    assert "row 4 (Pipe) states 1,000" in baseline.notices[0].message


def test_a_discount_column_is_not_taken_for_wrong_arithmetic():
    baseline = read(
        {"costs.csv": "Product,Qty,Unit price,Discount %,Amount\nA,10,5,10,45\nB,4,25,0,100\nC,3,70,20,168"}
    )
    assert [line.unit_price for line in baseline.lines] == [Decimal("4.5"), 25, 56]


def test_a_printed_total_that_is_off_by_half_a_per_cent_or_less_gives_a_notice():
    baseline = read({"costs.csv": TWO + ",Total,,,,299"})
    assert baseline.total == 300 and "1 too low" in baseline.notices[0].message


def test_a_wider_gap_is_a_question_whose_answers_outlast_an_edit():
    (question,) = read({"costs.csv": TWO + ",Total,,,,340"}).questions
    assert "40 too high" in question.message
    assert [choice.total for choice in question.candidates] == [300, 340]
    edited = TWO + "3,Pipe,2,m,4,8\n,Total,,,,340"
    rows, total = (read({"costs.csv": edited, "a.md": choice.concept}) for choice in question.candidates)
    assert (rows.total, total.total) == (308, 340)
    assert (total.lines[-1].description, total.lines[-1].amount) == ("Not itemised in Total", 32)


def test_add_ons_that_are_lines_get_their_category():
    baseline = read(
        {
            "costs.csv": TWO
            + "3,Contingency,,,,45\n4,Overhead and profit,10,%,300,30\n5,Overhead sign,1,ea,9,9\n6,VAT,,,,7"
        }
    )
    assert [line.category for line in baseline.lines[2:]] == ["contingency", "markup", "", "tax"]


def test_sorting_and_inserting_rows_changes_no_id_and_duplicates_all_count():
    header, rows = (
        "Date,Supplier,Invoice,Amount",
        ["13/01/2024,A,7,100", "13/01/2024,A,7,100", "02/01/2024,B,8,200"],
    )
    before = read({"spend.csv": "\n".join([header, *rows])})
    after = read({"spend.csv": "\n".join([header, "14/01/2024,A,9,100", *reversed(rows)])})
    assert len(before.by_id) == 3 and set(before.by_id) < set(after.by_id)
    assert before.lines[2].attributes == {"supplier": "B", "reference": "8", "date": "2024-01-02"}


def test_every_row_with_content_is_a_line_or_has_a_reason():
    baseline = read(
        {"costs.csv": "Harbour\n" + CLEAN + ",Earth\n1,Rock,10,m3,10,100\n\n2,Sand,4,m3,,\n,Total,,,,100"}
    )
    reasons = {row.row: row.reason for row in baseline.accounts[0].left_out}
    assert [(line.source.row, line.attributes["section"]) for line in baseline.lines] == [(4, "Earth")]
    assert reasons == {
        1: "title",
        2: "header",
        3: "heading or remark",
        6: "no price",
        7: "total of rows 3 to 6",
    }
