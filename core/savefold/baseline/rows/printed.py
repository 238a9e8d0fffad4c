"""Holds a labelling against the totals that the table prints."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from savefold.baseline.labels import is_final_total, is_plain_total, is_total, says
from savefold.baseline.rows.kinds import COUNTED, ON_TOP, RowKind
from savefold.baseline.rows.labelling import Labelling, RowClaim, Weight, claim
from savefold.baseline.rows.likeness import heads_next
from savefold.tables.currencies import scale_in

_MOST_SUMMED = 200
_MOST_SECTIONS = 30


class Gap(NamedTuple):
    """A printed total that its rows do not add up to."""

    at: int
    printed: float
    added: float
    span: range

    @property
    def excess(self) -> float:
        return self.added - self.printed


def confirming(table: Labelling) -> list[int]:
    """The printed totals that equal all the lines, with or without the tax and mark-up on top."""
    values, lines = table.rows.values, table.lines_above[-1]
    sums = {table.above[-1], table.above[-1] + sum(values[at] for at in table.of(*ON_TOP.values()))}
    return [at for at in table.totals if lines and any(table.equal(values[at], each, lines) for each in sums)]


def gaps_of(table: Labelling) -> list[Gap]:
    rows, totals = table.rows, table.totals
    edges = sorted({0, len(rows), *table.excluded})
    proven = {round(rows.values[at], 2) for at, span in table.covers.items() if table.size(span)}
    leading = any(span.start > at for at, span in table.covers.items())
    gaps = []
    for previous, at in zip([None, *totals], totals, strict=False):
        value, place = rows.values[at], bisect_left(edges, at)
        if not value or (at in table.covers and not _misses_lines(table, at)):
            continue
        since = range(previous or 0, at)
        # A summary names the sections that it repeats, and there are several.
        repeats = (
            round(value, 2) in proven
            and (len(proven) > 1 or is_total(rows.label(at)))
            and at not in table.covers
            and not (table.size(since) and is_plain_total(rows.label(at)))
        )
        if repeats or any(
            table.equal(value, way, table.lines_above[-1]) for way in _ways(table, previous, at)
        ):
            continue
        scale = scale_in(rows.text(at), True)  # `Sum MNOK` may stand below amounts that are written in full.
        if scale > 1 and any(
            abs(table.sum(span) / scale - value) <= (0.05 if value % 1 else 0.5)
            for span in (since, range(at))
        ):
            continue
        spans = [range(len(rows)), range(at)]
        if at not in table.covers and (table.size(since) or table.size(range(at, len(rows)))):
            spans += [since, *(range(edge, at) for edge in edges[max(place - _MOST_SECTIONS, 0) : place])]
        if not table.lines_above[at] or heads_next(rows, at, ".") or leading:
            spans += [range(at, edge) for edge in edges[place + 1 : place + _MOST_SECTIONS]]
        span = min(spans, key=lambda span: (not table.size(span), abs(table.sum(span) - value)))
        gaps.append(Gap(at, value, table.sum(span), span))
    return gaps


def _ways(table: Labelling, previous: int | None, at: int) -> Iterator[float]:
    """A total may include tax, an earlier balance and the like, or go on from the total before it."""
    lines, beside = table.above, table.beside_above
    yield from (lines[-1], lines[at], lines[-1] + beside[-1], lines[at] + beside[at], lines[at] - beside[at])
    if previous is not None:
        since, recent = lines[at] - lines[previous], beside[at] - beside[previous]
        if at not in table.covers:
            yield since + recent
        yield from (table.rows.values[previous] + since + each for each in (recent, -recent, beside[at]))


def _misses_lines(table: Labelling, at: int) -> bool:
    """The last total says that it is of everything, but some lines above it are in no total at all."""
    rows, span, label = table.rows, table.covers[at], table.rows.label(at)
    if at != table.totals[-1] or table.size(range(at, len(rows))) or not span.start:
        return False
    final = is_final_total(label) if is_total(label) else bool(table.counted[span.start - 1])
    first = min(each.start for each in table.covers.values())
    return (
        final
        and bool(table.lines_above[first])
        and sum(rows.label(row) == label for row in table.totals) == 1
    )


def explanations(table: Labelling, gaps: Sequence[Gap]) -> Iterator[RowClaim]:
    """Other labels for rows whose amounts are just what a printed total is off by."""
    rows = table.rows
    by_value: dict[float, list[int]] = defaultdict(list)
    for at, value in enumerate(rows.values):
        by_value[round(value, 2)].append(at)

    def lines(gap: Gap, share: float) -> list[int]:
        return [
            at
            for at in table.free(by_value.get(round(gap.excess * share, 2), ())[:_MOST_SUMMED])
            if at in gap.span
        ]

    named = [gap.at for gap in gaps if not is_plain_total(rows.label(gap.at))]
    yield claim(Weight.POSSIBLE, RowKind.LINE, named)
    last = max(gaps, key=lambda gap: (len(gap.span), abs(gap.printed)))
    for at in by_value.get(round(-last.excess, 2), ()):
        if table.kind(at) not in COUNTED and at != last.at:
            yield claim(Weight.POSSIBLE, RowKind.LINE, [at])
    extra = [found for gap in gaps if (found := lines(gap, 1))]
    sums = [at for found in extra for at in found if at in rows.bare and _sums_neighbours(table, at)]
    yield claim(Weight.POSSIBLE, RowKind.TOTAL, sums)
    credits = [found for gap in gaps if (found := [at for at in lines(gap, 0.5) if rows.values[at] > 0])]
    marked = [
        at for found in credits for at in found if says(rows.name(at), "credit") or "%" in rows.name(at)
    ]
    yield claim(Weight.POSSIBLE, RowKind.CREDIT, marked)
    yield claim(Weight.OFFERED, RowKind.CREDIT, (found[-1] for found in credits))
    for each in (extra, credits):
        yield claim(Weight.OFFERED, RowKind.ANSWERED, (found[-1] for found in each))
    yield claim(Weight.OFFERED, RowKind.ANSWERED, _block(table, last))


def _sums_neighbours(table: Labelling, at: int) -> bool:
    spans = (
        span
        for size in range(2, _MOST_SUMMED)
        for span in (range(max(at - size, 0), at), range(at + 1, min(at + 1 + size, len(table.rows))))
    )
    return any(table.size(span) > 1 and table.adds_up(at, span) for span in spans)


def _block(table: Labelling, gap: Gap) -> list[int]:
    """The lines that a total passes over, as when its formula starts too late or stops too early."""
    ends = [gap.span.start, *(at for at in sorted(table.excluded) if at in gap.span), gap.span.stop]
    starts = {round(table.above[at], 2): at for at in ends}
    for at in range(gap.span.start, gap.span.stop + 1):
        for sign in (1, -1):
            if (edge := starts.get(round(table.above[at] - sign * gap.excess, 2))) is not None and (
                at - edge
            ) * sign > 0:
                return table.free(range(*sorted((edge, at))))
    return []
