"""Bid tabs as the history: whose prices count, when they were agreed, and what is asked."""

import io
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from harness.office import command, note, reported
from savefold.prices import history, stored
from savefold.prices.bids.tender import PriceInstructions
from savefold.prices.history import read_history
from savefold.prices.price_file import read_price_file
from savefold.prices.reference import PriceReference, fit_prices
from savefold.propose.price_rule import propose_by_price
from savefold_daemon.ledger import fitted, reference_data
from tests.prices.histories import agreed, evidence, line, market, table
from tests.prices.tabs import BIDS, a_row_each, side_by_side

WON = [(20, 25), (60, 70), (100, 120)]


def read(data, name="quay.csv", answer=""):
    return read_history({f"shared/prices/{name}": data, "shared/prices/answer.md": answer.encode()})


def prices(found):
    return sorted(found.rows[["price", "estimate"]].tolist())


def days(found):
    return {date.fromordinal(day).isoformat() for day in found.rows["day"]}


@pytest.mark.parametrize("shape", [side_by_side, a_row_each])
def test_the_lowest_bid_gives_the_prices_and_the_engineer_the_estimates(shape):
    found = read(shape())
    assert (prices(found), days(found), found.questions) == (WON, {"2024-03-05"}, ())


@pytest.mark.parametrize("shape", [side_by_side, a_row_each])
@pytest.mark.parametrize("low", [{"Cedar": (9, None, 9)}, {"Cedar (non-responsive)": (9, 9, 9)}])
def test_a_bid_that_is_incomplete_or_not_valid_does_not_win(shape, low):
    assert prices(read(shape(BIDS | low))) == WON


def test_bidders_names_alone_may_head_their_prices():
    data = b"Description,Quantity,Unit,Birch,Alder,Average,Estimate\n"
    data += b"Sand,10,t,23,20,21.5,25\nLime,4,t,61,60,60.5,70"
    assert prices(read(data, "2024-03-05.csv")) == WON[:2]


def test_a_losing_bid_alone_is_never_called_agreed():
    found = read(table(agreed(bidder="Birch", rank=3)))
    assert not len(found.rows) and "winning bid" in found.questions[0].message


def test_bids_are_found_or_asked_about_whatever_became_of_the_bidders_column():
    renamed = a_row_each(header="date,project,description,quantity,unit,who,price")
    assert prices(read(renamed)) == WON
    rows = (row.rsplit(b",", 2) for row in renamed.splitlines())
    found = read(b"\n".join(b",".join(cells[::2]) for cells in rows))
    assert not len(found.rows) and "no column names the bidder" in found.questions[0].message


def test_a_name_in_another_letter_case_splits_no_contract_and_no_bid():
    assert prices(read(a_row_each().replace(b"Quay", b"QUAY.", 1).replace(b"Alder", b"alder", 1))) == WON


def test_a_list_of_purchases_from_several_suppliers_is_no_bid_tab():
    rows = [row | {"project": "one", "supplier": f"s{at % 3}"} for at, row in enumerate(agreed())]
    assert len(read(table(rows)).rows) == 10


def test_a_priced_bill_counts_unless_it_may_be_an_estimate():
    bill = table([line(), line(20, "Sand")])
    assert len(read(bill, "order 5 March 2024.csv").rows) == 2
    (question,) = read(bill, "estimate 2024-03-05.csv").questions
    assert len(read(bill, "estimate 2024-03-05.csv", question.candidates[0].concept).rows) == 2


def test_equal_bids_get_a_question_whose_candidates_answer_it():
    data = side_by_side(BIDS | {"Cedar": (24, 90, 60)})
    (question,) = read(data).questions
    won = [prices(read(data, answer=each.concept))[0][0] for each in question.candidates[:2]]
    assert won == [20, 24]


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (side_by_side(title="Quay"), "quay 2024-03-05.csv"),
        (side_by_side(title="2026-01-01"), "quay_20240305.csv"),
        (a_row_each(day="03/05/2024"), "2024-03-05.csv"),
        (a_row_each(day="05/03/2024"), "2024-03-05.csv"),
    ],
)
def test_a_files_name_gives_or_settles_its_date(data, name):
    assert days(read(data, name)) == {"2024-03-05"}


def test_a_person_gives_or_corrects_a_date():
    answer = note("costs", file="quay.csv", date="2018-06-01")
    assert "When were its prices agreed?" in read(side_by_side(title="Quay")).questions[0].message
    for data in (side_by_side(title="Quay"), side_by_side(), a_row_each()):
        assert days(read(data, answer=answer)) == {"2018-06-01"}


def test_a_file_whose_answer_is_misspelt_stays_out():
    found = read(side_by_side(), answer=note("costs", file="quay.csv", date="soon"))
    assert not len(found.rows) and found.questions[0].file == "shared/prices/answer.md"


def test_a_tab_that_is_saved_under_two_names_counts_once():
    assert prices(read_history({"a.csv": side_by_side(), "b.csv": side_by_side()})) == WON


def test_an_unclear_file_is_asked_about_while_the_rest_go_on(office):
    office.write("shared/prices/old.csv", table(agreed()))
    office.write("shared/prices/quay.csv", side_by_side(title="Quay"))
    office.project(costs=table([line()]))
    office.run()
    assert len(office.proposals()) == 1
    for verb in (["status"], ["check"], ["inspect", office.root / "shared/prices"]):
        assert "When were its prices agreed?" in "".join(command(*verb, "--root", office.root)[1:])
    office.write("shared/prices/quay.md", note("costs", file="quay.csv", date="2024-03-05"))
    office.run()
    assert not office.status()["price_questions"]
    (shown,) = reported("inspect", office.root / "shared/prices/quay.csv")[1]["files"]
    assert (shown["contracts"][0]["winner"], shown["price_count"]) == ("Alder Inc.", 3)


def test_a_file_that_is_spoilt_stays_as_it_was_last_read(office):
    office.write("shared/prices/old.csv", table(agreed()))
    office.project(costs=table([line()]))
    office.run()
    office.write("shared/prices/old.csv", table(agreed(date="spring")))
    office.run()
    assert len(office.proposals()) == 1 and "old.csv" in office.status()["health"]["troubles"][0]


def test_a_stored_fit_forecasts_as_a_fresh_one():
    fitted, saved = fit_prices({"history.csv": table(market(60, 10))}), io.BytesIO()
    stored.save(fitted, saved)
    saved.seek(0)
    project = evidence([line(40, "Item 1")])
    fresh, loaded = (propose_by_price(project, PriceReference(x), 1) for x in (fitted, stored.restore(saved)))
    assert fresh.candidates and fresh == loaded


def test_a_file_is_read_once_whatever_is_added_and_whoever_loads_it(office, monkeypatch):
    seen = []
    monkeypatch.setattr(history, "read_price_file", lambda *x: seen.append(x[0]) or read_price_file(*x))
    office.write("shared/prices/old.csv", table(agreed()))
    for name, data in (("road", b""), ("quay", side_by_side())):
        reference_data._parsed.clear()
        office.project(name, table([line()]))
        if data:
            office.write("shared/prices/quay.csv", data)
        office.run()
    assert seen == ["shared/prices/old.csv", "shared/prices/quay.csv"]


@pytest.mark.parametrize(
    ("file", "contracts", "lines"),
    [
        ("indiana/2026-04-08.csv", 24, 1908),
        ("indiana/2026-05-07.csv", 10, 829),
        ("michigan/2021-01-22.xlsx", 1, 490),
    ],
)
def test_a_states_letting_loads_untouched(data, file, contracts, lines):
    _, tab = read_price_file(file, (data / "tenders" / file).read_bytes(), PriceInstructions(file=file))
    assert (len(tab.tenders), sum(len(each.winner.lines) for each in tab.tenders)) == (contracts, lines)
    assert {(each.winner.rank, str(each.date)) for each in tab.tenders} == {(1, file.split("/")[1][:10])}


def contract(name, price, **columns):
    about = {"date": "2024-03-05", "project": name, "unit": "m", "price": price, **columns}
    return [about | {"description": f"{text} {name}", "quantity": 100} for text in ("Sand", "Pipe", "Kerb")]


@pytest.mark.parametrize(
    ("winner", "loser", "lost"),
    [
        ({"bidder": "Alder"}, {"bidder": "Birch"}, "A"),
        ({"awarded": "yes"}, {"awarded": "no"}, "A"),
        ({"bidder": "Alder", "won": "yes"}, {"bidder": "Birch", "won": "no"}, "Z"),
    ],
)
def test_one_losing_bid_in_a_list_of_winners_is_not_agreed(winner, loser, lost):
    rows = [row for name in "ABCD" for row in contract(name, 10, **winner)]
    found = read(table(rows + contract(lost, 99, **loser)))
    assert found.rows["price"].tolist() == [10] * 12


def test_a_lump_sum_counts_once_even_beside_another_of_the_same_amount():
    lumps = [row | {"unit": "LS", "quantity": 1, "price": 500} for row in contract("A", 0)[:2]]
    rows = contract("A", 10) + lumps
    found = read_history({"a.csv": table(rows), "b.csv": table([row | {"estimate": 400} for row in rows])})
    assert found.lump_sums[["price", "estimate"]].tolist() == [(500, 400)] * 2


def test_a_stored_fit_that_is_damaged_or_from_other_code_is_made_anew(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "any.db")) as db:
        store = fitted.FittedStore(db, saving=True)
    assert (store("key", lambda: [1]), store("key", lambda: [2])) == ([1], [1])
    (file,) = tmp_path.glob("prices/*.npz")
    file.write_bytes(file.read_bytes()[:-30])
    assert store("key", lambda: [3]) == [3]
    monkeypatch.setattr(fitted, "_code_digest", lambda: "upgraded")
    assert store("key", lambda: [4]) == [4]
