"""What is worked out by columns is what a plain loop over the items gives."""

import math
import random
from collections import Counter, defaultdict
from decimal import Decimal

import numpy as np
import pytest

from harness import seeds
from savefold.baseline.lines import Line, Source
from savefold.baseline.series.frames import as_rows
from savefold.common.coded import Coded, in_order, numbered
from savefold.common.frame import Frame, Groups


@pytest.fixture(params=seeds(4))
def chance(request):
    return random.Random(request.param)


def row(amount, description=""):
    return Line("", description, Decimal(amount), Source("bill.csv"))


@pytest.mark.parametrize("count", [0, 1, 300])
def test_rows_are_sorted_and_numbered_by_keys_that_together_outgrow_64_bits(chance, count):
    values = [0, 1, 2**32 - 1, chance.randrange(2**32)]
    rows = [tuple(chance.choices(values, k=4)) for _ in range(count)]
    keys = np.array(rows, np.uint32).reshape(count, 4).T
    assert in_order(*keys).tolist() == sorted(range(count), key=rows.__getitem__)
    distinct, (firsts, codes) = list(dict.fromkeys(rows)), numbered(*keys)
    assert firsts.tolist() == list(map(rows.index, distinct))
    assert codes.tolist() == list(map(distinct.index, rows))


@pytest.mark.parametrize(
    "amounts",
    [
        ("0.10", "0.2", "-0.30", "7"),
        ("90071992547409.93", "0.01", "-90071992547409.92"),
        ("0.30000000000000004", "1E-20", "1E+15", "2.5"),
    ],
)
def test_sums_are_exact_however_large_or_fine_the_amounts(chance, amounts):
    rows = [row(chance.choice(amounts), str(chance.randrange(20))) for _ in range(50)]
    expected = defaultdict(list)
    for each in rows:
        expected[each.description].append(each.amount)
    frame = as_rows(rows)
    groups = Groups.by(frame, frame.coded("description").codes)
    assert groups.exact_sums("amount") == list(map(sum, expected.values()))
    assert groups.sums(groups.frame.numbers("amount")) == list(map(math.fsum, expected.values()))


def test_views_that_are_joined_and_changed_keep_their_items_and_columns_in_step(chance):
    one, other = ([row(at, chance.choice("abø")) for at in range(start, start + 40)] for start in (0, 40))
    first, places = as_rows(one), chance.sample(range(40), 30)
    joined = Frame.joined([first[30:], first[:10], first[:0], as_rows(other)[::2]])
    upper = joined.coded("description").map(str.upper)
    frame = joined.changed(lambda line, own: line._replace(description=own), description=upper)
    frame, rows = frame[np.array(places)], [*one[30:], *one[:10], *other[::2]]
    expected = [rows[at]._replace(description=rows[at].description.upper()) for at in places]
    assert (frame[-1], frame[np.intp(3)]) == (expected[-1], expected[3]) and list(frame) == expected
    assert frame.numbers("amount").tolist() == [each.amount for each in expected]
    counts = Counter(each.description for each in expected)
    assert list(frame.coded("description").counts().items()) == list(counts.items())


def test_a_value_that_is_put_in_is_one_with_its_equal():
    column = Coded.of("abca").where(np.array([False, True, False, False]), "c")
    assert column.counts() == {"a": 2, "c": 2} and column.distinct() == {"a", "c"}
