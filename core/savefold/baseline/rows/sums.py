"""The rule that finds the rows which add up their neighbours, in any language."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping, Set
from itertools import islice
from typing import NamedTuple

from savefold.baseline.labels import add_on, is_final_total, is_total
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Labelling, RowClaim, Weight, claim, is_near, is_sharp
from savefold.baseline.rows.likeness import differences, has_own_code, heads_next

CLOSING_ROWS = 4
"""How far from a table's end a grand total may stand, behind its tax and the like."""
_ROUNDS = 4
MANY_LINES = 4
NEAR_MISS = 0.1
_HINT, _SIGN, _PATTERN = 1, 2, 4
"""Points for the evidence that a sum is no coincidence."""
_LIKELY_POINTS, _DOUBTFUL_POINTS = 5, 3
_SEARCH = 1 / 1000
"""Wider than any rounding, so that no edge which could match is passed over."""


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
    exact: bool
    """It needs no allowance for rounding."""


def sums_above(table: Labelling) -> Iterator[RowClaim]:
    return _sums(table, 1)


def sums_below(table: Labelling) -> Iterator[RowClaim]:
    return _sums(table, -1)


def grand_total(table: Labelling) -> Iterator[RowClaim]:
    """It shows only once the totals that head its sections, or that do not match them, are known."""
    if any(at not in table.covers or table.covers[at].start > at for at in table.totals):
        yield from _sums(table, 1)


def _sums(table: Labelling, ahead: int) -> Iterator[RowClaim]:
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
    yield RowClaim(Weight.LIKELY, dict.fromkeys(table.free(covers), RowKind.TOTAL), covers)
    for weight in (Weight.DOUBTFUL, Weight.POSSIBLE):
        yield claim(weight, RowKind.TOTAL, {at for at in refused if refused[at] is weight}.difference(twins))
    yield claim(Weight.POSSIBLE, RowKind.PART, twins if ahead > 0 else ())


def _closes_lines(table: Labelling, at: int, covers: Mapping[int, range]) -> bool:
    rows = table.rows
    if (
        table.size(range(at + 1, len(rows))) > CLOSING_ROWS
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
    outermost = set(islice((at for at in stops if rows.values[at]), CLOSING_ROWS))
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
                rounded = lines if stated or lines >= MANY_LINES or (lines > 1 and is_sharp(value)) else 0
                if lines and table.equal(value, here.total - edge.total, rounded):
                    exact = table.equal(value, here.total - edge.total, 0)
                    found[at] = _Match(range(*sorted((edge.at, here.at))), lines, edge, here.lines, exact)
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
    lines = (
        [row for row in range(len(rows))[::ahead] if table.counted[row] and row not in found]
        if matches
        else []
    )
    for at, match in matches.items():
        line = lines[match.lines_walked - 1]
        value, after, several = rows.values[at], at + ahead, match.lines > 1
        coded = has_own_code(rows, at, line)
        closes = (
            (after in found and found[after].lines > 1)
            or match.lines_walked in any_start
            or _ends_group(table, after, line)
        )
        adjoins = match.edge.lines in group_ends or match.lines_walked in group_starts
        points = (
            _SIGN * differences(rows, at, line)
            + _SIGN * closes
            + _SIGN * (several and (is_sharp(value) or at - ahead in found))
            + _SIGN * (several and is_sharp(value) and value % 1 > 0 and (match.exact or match.edge.firm))
            + _PATTERN * (adjoins if several else closes and bool(groups) and not coded)
            + _HINT * (match.edge.firm + min(match.lines, MANY_LINES) - 2)
            - _SIGN * coded
        )
        doubtful = Weight.DOUBTFUL if points >= _DOUBTFUL_POINTS and several else Weight.POSSIBLE
        yield at, Weight.LIKELY if points >= _LIKELY_POINTS else doubtful


def _ends_group(table: Labelling, after: int, line: int) -> bool:
    """Whether the row after a sum is anything but one more line like those in it."""
    rows = table.rows
    if not 0 <= after < len(rows) or not table.counted[after]:
        return True
    return bool(add_on(rows.label(after), loosely=True)) or (after in rows.bare and line not in rows.bare)
