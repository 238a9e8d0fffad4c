"""The rule that finds the rows which add up their neighbours, in any language."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import islice, pairwise
from typing import NamedTuple

from savefold.baseline.labels import add_on, is_final_total, is_total, says
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Claim, Labelling, Weight, claim, is_near, is_sharp
from savefold.baseline.rows.likeness import differences, has_own_code, heads_next

_CLOSING_ROWS = 4
"""How far from a table's end a grand total may stand, behind its tax and the like."""
_ROUNDS = 4
_MANY_LINES = 4
NEAR_MISS = 0.1
_LIKELY_POINTS, _DOUBTFUL_POINTS = 5, 3
_SEARCH = 1 / 1000


class _Edge(NamedTuple):
    """Where a group of lines may start, with the sum and the number of the lines walked before it."""

    total: float
    lines: int
    at: int
    firm: bool
    """It is an end of the table, or beside a heading, an empty row or a total."""


class _Match(NamedTuple):
    span: range
    lines: int
    edge: _Edge
    lines_walked: int


def sums_above(table: Labelling) -> Iterator[Claim]:
    return _sums(table, 1)


def sums_below(table: Labelling) -> Iterator[Claim]:
    return _sums(table, -1)


def grand_total(table: Labelling) -> Iterator[Claim]:
    """It shows only once the totals that head its sections, or that do not match them, are known."""
    if any(at not in table.covers or table.covers[at].start > at for at in table.totals):
        yield from _sums(table, 1)


def _sums(table: Labelling, ahead: int) -> Iterator[Claim]:
    """A match that does not convince may hide a true one, so the walk is repeated without it."""
    rows = table.rows
    if table.proven:
        return
    worded = {at for at in rows.unpriced.intersection(rows.worded) if is_total(rows.label(at))}
    chapters = {at for at in rows.unpriced - rows.amount_only if heads_next(rows, at, ".")}
    suspects = {at for at in table.free(rows.bare | worded | chapters) if rows.values[at]}
    if not suspects and all(at in table.covers for at in table.totals):
        return
    apart = {at for at in suspects if at in worded or at in chapters or _breaks_pattern(table, at, ahead)}
    refused: dict[int, Weight] = {}
    twins: list[int] = []
    for _ in range(_ROUNDS):
        found = _walk(table, suspects - refused.keys(), apart, ahead)
        weak = {at: weight for at, weight in _weighed(table, found, ahead) if weight is not Weight.LIKELY}
        twins += [at for at in weak if found[at].lines == 1]
        refused |= weak
        if not weak:
            break
    covers = {at: match.span for at, match in found.items() if at not in refused and at not in table.covers}
    if ahead < 0:  # A total of the lines above is no heading of the discount and the balance below it.
        covers = {at: span for at, span in covers.items() if not _closes_lines(table, at, covers)}
    yield Claim(Weight.LIKELY, dict.fromkeys(table.free(covers), RowKind.TOTAL), covers)
    for weight in (Weight.DOUBTFUL, Weight.POSSIBLE):
        yield claim(weight, RowKind.TOTAL, {at for at in refused if refused[at] is weight}.difference(twins))
    yield claim(Weight.POSSIBLE, RowKind.PART, twins if ahead > 0 else ())


def _closes_lines(table: Labelling, at: int, covers: Mapping[int, range]) -> bool:
    rows = table.rows
    if (
        table.size(range(at + 1, len(rows))) > _CLOSING_ROWS
        or at + 1 not in rows.bare
        or table.lines_above[at] < 2
    ):
        return False
    return is_near(
        rows.values[at], table.above[at] - sum(table.counted[row] for row in covers if row < at), NEAR_MISS
    )


def _breaks_pattern(table: Labelling, at: int, ahead: int) -> bool:
    """A quick test for rows that are worth comparing with their neighbours."""
    rows, line = table.rows, at - ahead
    if not 0 <= line < len(rows):
        return False
    if line not in rows.bare or (rows.descriptions[line] and not rows.descriptions[at]):
        return True
    return (not rows.quantities[at] and bool(rows.quantities[line])) or len(rows.codes[at]) < len(
        rows.codes[line]
    )


def _walk(table: Labelling, suspects: Set[int], apart: Set[int], ahead: int) -> dict[int, _Match]:
    """Matches totals and suspects with the lines walked since some edge. An unmatched suspect is a line."""
    rows, end = table.rows, len(table.rows)
    start, back, sums = 0 if ahead > 0 else end, ahead < 0, table.above
    stops = sorted({*suspects, *table.excluded}, reverse=ahead < 0)
    outermost = set(islice((at for at in stops if rows.values[at]), _CLOSING_ROWS))
    edges, found = [_Edge(0.0, 0, start, True)], dict[int, _Match]()
    removed, removed_lines, last = 0.0, 0, edges[0]

    def edge_at(place: int, firm: bool) -> _Edge:
        total = (sums[place] - sums[start]) * ahead - removed
        return _Edge(
            total, abs(table.lines_above[place] - table.lines_above[start]) - removed_lines, place, firm
        )

    for at in stops:
        value, firm = rows.values[at], at not in suspects
        wanted, slack = (sums[at + back] - sums[start]) * ahead - removed - value, abs(value) * _SEARCH + 0.01
        starts = edges[bisect_left(edges, (wanted - slack,)) : bisect_left(edges, (wanted + slack,))]
        if not (firm or starts or at in apart or at in outermost):
            continue
        here, stated = edge_at(at + back, False), table.kind(at) is RowKind.TOTAL
        if value and (stated or not firm):
            starts.sort(key=lambda edge: (-edge.lines, not edge.firm))
            if at in apart or (stated and not is_final_total(rows.label(at))):
                # A register prints no total for a cheque of one row, so a group may start at any line.
                places = range(here.at - ahead, last.at, -ahead)
                starts += (edge for place in places if (edge := edge_at(place, False)).lines < here.lines - 1)
            for edge in starts:
                lines = here.lines - edge.lines
                rounded = lines if stated or lines > 3 or is_sharp(value) else 0
                if lines and table.equal(value, here.total - edge.total, rounded):
                    found[at] = _Match(range(*sorted((edge.at, here.at))), lines, edge, here.lines)
                    removed, removed_lines = removed + value * (not firm), removed_lines + (not firm)
                    firm = firm or edge.firm
                    break
        closing = not firm and at in outermost and abs(value) >= rows.largest / 2
        if firm or closing or at in found or at in apart:
            edge = edge_at(at + (ahead > 0), firm)
            if edge.lines > last.lines or edge.firm > last.firm:
                insort(edges, edge)
            last = edge._replace(firm=edge.firm or (last.firm and edge.lines == last.lines))
    return found


def _weighed(table: Labelling, found: Mapping[int, _Match], ahead: int) -> Iterator[tuple[int, Weight]]:
    """Whether each row without the word `total` is one, or a line that equals a sum by chance."""
    rows = table.rows
    matches = {at: match for at, match in found.items() if at not in table.labels}
    groups = [match for match in matches.values() if match.lines > 1]
    group_starts, group_ends = {each.edge.lines for each in groups}, {each.lines_walked for each in groups}
    any_start = {match.edge.lines for match in found.values()}
    for at, match in matches.items():
        inward = reversed(match.span) if ahead > 0 else match.span
        line = next(row for row in inward if table.counted[row] and row not in found)
        value, after = rows.values[at], at + ahead
        closes = after in found or match.lines_walked in any_start or not 0 <= after < len(rows)
        closes = closes or not table.counted[after] or bool(add_on(rows.label(after), loosely=True))
        closes = closes or (after in rows.bare and line not in rows.bare)
        adjoins = match.edge.lines in group_ends or match.lines_walked in group_starts
        if match.lines == 1:
            adjoins = closes and bool(groups) and not has_own_code(rows, at, line)
        points = (
            2 * differences(rows, at, line)
            + 4 * adjoins
            + 2 * closes
            + 2 * (match.lines > 1 and (is_sharp(value) or at - ahead in found))
            + 2 * (match.lines > 1 and is_sharp(value) and value % 1 > 0)
            + match.edge.firm
            + min(match.lines - 2, 2)
            - 2 * has_own_code(rows, at, line)
        )
        doubtful = Weight.DOUBTFUL if points >= _DOUBTFUL_POINTS and match.lines > 1 else Weight.POSSIBLE
        yield at, Weight.LIKELY if points >= _LIKELY_POINTS else doubtful


def near_sums_above(table: Labelling) -> Iterator[Claim]:
    return _near_sums(table, 1)


def near_sums_below(table: Labelling) -> Iterator[Claim]:
    return _near_sums(table, -1)


def _near_sums(table: Labelling, ahead: int) -> Iterator[Claim]:
    """A total without the word would pass for a line if it is wrong, or if one of its rows is misread."""
    rows, found = table.rows, list[int]()
    suspects = rows.bare.difference(table.labels) if not table.proven else frozenset()
    habit = sum(
        (span.start > at) == (ahead < 0) and not is_total(rows.label(at)) for at, span in table.covers.items()
    )
    proven: dict[int, int] = {}  # A total that adds up a row with its neighbours shows that both are lines.
    for at, span in sorted(table.covers.items(), key=lambda each: -len(each[1])):
        proven |= {} if span.start in proven or not suspects else dict.fromkeys(span, at)
    ending = list(
        islice((at for at in reversed(range(len(rows))) if rows.values[at] and ahead > 0), _CLOSING_ROWS)
    )
    last = ending[:1] + [at for below, at in pairwise(ending) if add_on(rows.label(below), loosely=True)]
    every, group, added, line = list[float](), 0, [0.0, 0.0], 0
    for at in range(len(rows))[::ahead] if suspects else ():
        value = table.counted[at]
        if (
            at in suspects
            and value
            and every
            and (abs(value) >= added[1] / 3)
            and proven.get(at, at) != proven.get(line, line)
        ):
            repeats = found and found[-1] == at - ahead and value == rows.values[found[-1]]
            if repeats or any(
                abs(value) >= total / 3 and _nearly(table, at, line, every[start:], at in last, habit > 1)
                for start, total in zip((0, group), added, strict=True)
            ):
                found.append(at)
                value = 0
        if value:
            every.append(value)
            added, line = [added[0] + abs(value), added[1] + abs(value)], at
        elif at in table.excluded or found[-1:] == [at]:
            group, added[1] = len(every), 0
    yield claim(Weight.LIKELY, RowKind.TOTAL, found)


def _nearly(table: Labelling, at: int, line: int, lines: Sequence[float], last: bool, habit: bool) -> bool:
    rows, value = table.rows, table.rows.values[at]
    if (
        len(lines) < 2
        or has_own_code(rows, at, line)
        or add_on(rows.label(at), loosely=True)
        or says(rows.label(at), "derived")
    ):
        return False
    excess, unlike = round(sum(lines) - value, 2), differences(rows, at, line)
    if not (rows.label(at) or rows.codes[at]) and rows.label(line) and (last or 0 <= excess / value <= 1):
        return True
    if last and value in lines and excess > value / 2:  # The lines' own total is among them.
        excess = round(excess - value, 2)
    telling = (last and (unlike or len(lines) >= _MANY_LINES)) or (habit and unlike)
    if telling and is_near(value, value + excess, NEAR_MISS):
        return True
    # A row that is part of another is counted once too often, and a credit twice.
    slips = {round(each * times, 2) for each in lines for times in (1, 2) if abs(each) < abs(value)}
    if excess in slips:
        return bool(telling) or is_sharp(value)
    return (
        bool(value % 1)
        and len(lines) >= _MANY_LINES
        and any(round(excess - each, 2) in slips for each in slips)
    )
