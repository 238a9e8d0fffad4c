"""A total without the word would pass for a line if it is wrong, or if one of its rows is misread."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise

from savefold.baseline.labels import add_on, is_total, says
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Labelling, RowClaim, Weight, claim, is_near, is_sharp
from savefold.baseline.rows.likeness import differences, has_own_code
from savefold.baseline.rows.sums import CLOSING_ROWS, MANY_LINES, NEAR_MISS
from savefold.baseline.rows.table import Rows

_LEAST_SHARE = 1 / 3
"""Of the rows walked. They may hold the same money twice, and a credit too."""
_DWARFS, _FAR_MISS = 3, 0.5
_MOST_ENDS = 20
_CHANCE, _MOST_TRIES = 1 / 200, 5000
"""A search for an exact sum gives up before it has this chance of finding one by luck."""


def _last_rows(rows: Rows) -> list[int]:
    """The last row may be a total, and so may one above tax or mark-up."""
    ending = list(islice((at for at in reversed(range(len(rows))) if rows.values[at]), CLOSING_ROWS))
    return ending[:1] + [at for lower, at in pairwise(ending) if add_on(rows.label(lower), loosely=True)]


def total_of_totals(table: Labelling) -> Iterator[RowClaim]:
    """Rows that each stand for the lines beside them, and together make the last row, are totals."""
    rows = table.rows
    for last in () if table.proven else _last_rows(rows):
        if last in rows.bare and last not in table.covers and is_sharp(rows.values[last]):
            filled = [at for at in range(last) if table.counted[at] or table.kind(at) is RowKind.TOTAL]
            if heads := _heads(table, filled, last) or _heads(table, filled[::-1], last):
                yield claim(Weight.LIKELY, RowKind.TOTAL, table.free([*heads, last]))
                return


def _heads(table: Labelling, filled: Sequence[int], last: int) -> tuple[int, ...]:
    """Parts the rows into sections. Credits and parts of rows may make one's lines up to twice its head."""
    rows, whole = table.rows, table.rows.values[last]
    values = [table.counted[at] or rows.values[at] for at in filled]
    if not 2 * whole - rows.step <= sum(values) <= 3 * whole:
        return ()
    sums = list(accumulate(map(abs, values), initial=0.0))
    open_ends: list[tuple[int, float, tuple[int, ...]]] = [(0, whole, ())]
    for _ in range(min(int(whole / rows.step * _CHANCE), _MOST_TRIES)):
        if not open_ends:
            break
        start, rest, heads = open_ends.pop()
        if start == len(filled) or filled[start] not in rows.bare:
            continue
        head, heads = values[start], (*heads, filled[start])
        first = bisect_left(sums, sums[start + 1] + head - rows.step / 2, start + 2)
        ends = range(first, bisect_right(sums, sums[start + 1] + 2 * head))
        if table.equal(head, rest, 0) and len(filled) in ends:
            return heads
        if head < rest:
            open_ends += [(end, rest - head, heads) for end in reversed(ends[:_MOST_ENDS])]
    return ()


def above(table: Labelling) -> Iterator[RowClaim]:
    yield claim(Weight.LIKELY, RowKind.TOTAL, _walk(table, 1, _last_rows(table.rows)))


def below(table: Labelling) -> Iterator[RowClaim]:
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
    largest = max(map(abs, lines))
    expected = (last and (unlike or many)) or (habit and unlike)
    expected = expected and (abs(value) > largest or is_sharp(value))
    # One row seldom dwarfs each of the others and comes close to all of them together.
    dwarfs = abs(value) > _DWARFS * largest and 0 <= excess / value <= _FAR_MISS
    if expected and (dwarfs or is_near(value, value + excess, NEAR_MISS)):
        return True
    # A row that is part of another is counted once too often, and a credit twice.
    slips = {round(each * times, 2) for each in lines for times in (1, 2) if abs(each) < abs(value)}
    if excess in slips:
        return bool(expected) or is_sharp(value)
    return many and value % 1 > 0 and any(round(excess - each, 2) in slips for each in slips)
