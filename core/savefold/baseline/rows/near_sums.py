"""A total without the word would pass for a line if it is wrong, or if one of its rows is misread."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from savefold.baseline.labels import add_on, is_total, says
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Claim, Labelling, Weight, claim, is_near, is_sharp
from savefold.baseline.rows.likeness import differences, has_own_code
from savefold.baseline.rows.sums import CLOSING_ROWS, MANY_LINES, NEAR_MISS

_LEAST_SHARE = 1 / 3
"""Of the rows walked. They may hold the same money twice, and a credit too."""


def above(table: Labelling) -> Iterator[Claim]:
    """The last row may be a total, and so may one above tax or mark-up."""
    rows = table.rows
    ending = list(islice((at for at in reversed(range(len(rows))) if rows.values[at]), CLOSING_ROWS))
    last = ending[:1] + [at for lower, at in pairwise(ending) if add_on(rows.label(lower), loosely=True)]
    yield claim(Weight.LIKELY, RowKind.TOTAL, _walk(table, 1, last))


def below(table: Labelling) -> Iterator[Claim]:
    yield claim(Weight.LIKELY, RowKind.TOTAL, _walk(table, -1, ()))


def _walk(table: Labelling, ahead: int, last: Sequence[int]) -> Iterator[int]:
    """Compares each large row with all the lines walked, and with those of its own group."""
    rows, covers = table.rows, table.covers
    if table.proven or not (suspects := rows.bare.difference(table.labels)):
        return
    habit = sum((covers[at].start > at) == (ahead < 0) and not is_total(rows.label(at)) for at in covers) > 1
    owner: dict[int, int] = {}  # A total that adds up a row with its neighbour shows that both are lines.
    for at in sorted(covers, key=lambda at: -len(covers[at])):
        owner |= {} if covers[at].start in owner else dict.fromkeys(covers[at], at)
    walked, group, size, group_size = list[float](), list[float](), 0.0, 0.0
    line = latest = None
    for at in range(len(rows))[::ahead]:
        value = table.counted[at]
        large = at in suspects and value and abs(value) >= group_size * _LEAST_SHARE
        if large and line is not None and owner.get(at, at) != owner.get(line, line):
            runs = (walked, group) if abs(value) >= size * _LEAST_SHARE else (group,)
            repeats = latest == at - ahead and value == rows.values[at - ahead]
            if repeats or any(_nearly(table, at, line, run, at in last, habit) for run in runs):
                latest, value = at, 0
                yield at
        if value:
            walked.append(value)
            group.append(value)
            size, group_size, line = size + abs(value), group_size + abs(value), at
        elif at == latest or at in table.excluded:
            group, group_size = [], 0


def _nearly(table: Labelling, at: int, line: int, lines: Sequence[float], last: bool, habit: bool) -> bool:
    """`habit` says that the table has other totals without the word."""
    rows, value, label = table.rows, table.rows.values[at], table.rows.label(at)
    if (
        len(lines) < 2
        or has_own_code(rows, at, line)
        or add_on(label, loosely=True)
        or says(label, "derived")
    ):
        return False
    excess, unlike, many = round(sum(lines) - value, 2), differences(rows, at, line), len(lines) >= MANY_LINES
    if not (label or rows.codes[at]) and rows.label(line) and (last or 0 <= excess / value <= 1):
        return True
    if last and is_sharp(value) and value in lines and excess > value / 2:  # It repeats the lines' own total.
        excess = round(excess - value, 2)
    expected = (last and (unlike or many)) or (habit and unlike)
    if expected and is_near(value, value + excess, NEAR_MISS):
        return True
    # A row that is part of another is counted once too often, and a credit twice.
    slips = {round(each * times, 2) for each in lines for times in (1, 2) if abs(each) < abs(value)}
    if excess in slips:
        return bool(expected) or is_sharp(value)
    return many and value % 1 > 0 and any(round(excess - each, 2) in slips for each in slips)
