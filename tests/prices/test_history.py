"""Histories as people save them."""

import re

import pytest

from savefold.common.errors import InputError
from savefold.prices import history
from savefold.prices.history import read_history
from tests.prices.histories import FILE, agreed, offers, table

NUMBERS = ["item", "day", "quantity", "price", "estimate"]


def read(data):
    return read_history({FILE: data})


def test_a_european_export_reads_like_a_clean_file():
    rows = agreed(over=1.105)
    spelt = [
        {key.title(): str(cell).replace(".", ",") for key, cell in row.items()}
        | {"Date": ".".join(reversed(row["date"].split("-")))}
        for row in rows
    ]
    saved = read(b"Agreed prices\n\n" + table(spelt, ";"))
    assert saved.rows[NUMBERS].tolist() == read(table(rows)).rows[NUMBERS].tolist()
    assert saved.rows["row"].min() == 4


def test_each_row_is_used_or_accounted_for():
    bad = [{"price": ""}, {"price": 0}, {"price": -5}, {"price": "withdrawn"}, {"quantity": 0}, {"date": ""}]
    rows = agreed() + [
        agreed(1, name="bad")[0] | cells for cells in [*bad, {"description": "-"}, {"unit": "LS"}]
    ]
    found = read(table(rows))
    assert len(found.rows) == 10 and sum(found.left_out.values()) == 8
    said = f"{FILE}: row 12 is left out because it has no price above zero, and 3 other rows like it."
    assert said in [notice.message for notice in offers(rows).notices]


def test_an_unreadable_estimate_costs_only_itself():
    found = read(table(agreed(over=1.1) + agreed(1, name="odd", estimate="about 90")))
    assert len(found.rows) == 11 and "row 12 counts without its `estimate`" in found.notices[0].message


def test_a_copied_file_counts_once():
    found = read_history({"a.csv": table(agreed()), "a (copy).csv": table(agreed())})
    assert len(found.rows) == 10 and found.left_out == {"repeats another row": 10}


def test_a_header_alone_is_an_empty_history():
    assert not len(read(b"date,project,description,unit,quantity,price\n").rows)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no table"),
        (
            b"date,project,description,unit,quantity,estimate\n2024-01-01,a,b,m,1,2\n",
            "Were any agreed",
        ),
        (b"PK\x03\x04 cut short", "damaged"),
        (table(agreed(date="spring")), "not a date"),
        (table(agreed(price="high")), "not a number"),
    ],
)
def test_a_broken_file_is_left_out_with_the_cause(data, cause):
    found = read_history({FILE: data, "shared/prices/other.csv": table(agreed())})
    (question,) = found.questions
    assert re.match(f"{FILE}.*{cause}", question.message) and len(found.rows) == 10


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_a_history_past_the_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(history, limit, 9)
    with pytest.raises(InputError, match="too large"):
        read(table(agreed()))
