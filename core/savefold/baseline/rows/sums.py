"""Finds the rows that equal the sum of a run of their neighbours."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class SummedRows(NamedTuple):
    """The lines that a row adds up."""

    size: int
    first: int
    last: int


class _Edge(NamedTuple):
    total: float
    size: int
    at: int


def close(printed: float, added: float, count: int, step: float) -> bool:
    """Allows for each of `count` figures having been rounded to `step`."""
    return (
        abs(printed - added)
        <= max(0.0051, min(step * (count + 1) / 2, abs(printed) / 2000)) + abs(printed) * 1e-12
    )


def is_sharp(value: float) -> bool:
    """Too many digits to be equal by chance."""
    return len(f"{abs(value):.2f}".replace(".", "").strip("0")) >= 4


def sweep(
    values: Sequence[float | None],
    totals: Collection[int],
    suspects: Collection[int],
    *,
    upwards: bool,
    step: float,
    singles: bool,
    breaks: Collection[int],
) -> dict[int, SummedRows]:
    """Walks the rows, and matches `totals` and `suspects` against the lines walked since some edge.

    An edge is the start, a row without a value, a match, or a row in `breaks`. A total is never counted,
    and a suspect is counted unless it matches. `singles` lets a suspect match one line.
    """
    order = range(len(values) - 1, -1, -1) if upwards else range(len(values))
    ahead = -1 if upwards else 1
    running, count, latest = 0.0, 0, 0.0
    edges = [_Edge(0.0, 0, order[0])]
    every = edges.copy()
    found: dict[int, SummedRows] = {}
    largest = max(map(abs, filter(None, values)), default=0) if suspects else 0
    for at in order:
        value = values[at]
        if value and (at in totals or at in suspects):
            is_total = at in totals
            near = (
                every[:-400:-1] + every[:1]
                if is_total
                else edges[:-9:-1] + edges[:1]
                if len(edges) > 1
                else edges
            )
            for edge in near:
                if abs(running - edge.total - value) > abs(value) / 2000 + 0.0051:
                    continue
                lines = 1 if latest == value and count > edge.size else count - edge.size
                slack = step if is_total or lines > 3 or is_sharp(value) else 0
                if lines >= (1 if is_total or singles else 2) and close(
                    value, running - edge.total, lines, slack
                ):
                    found[at] = SummedRows(lines, *sorted((edge.at, at - ahead)))
                    while edges[-1].size > edge.size:
                        edges.pop()
                    break
            if is_total or at in found:
                value = None
        if value:
            running, count, latest = running + value, count + 1, value
        after_line = value and (at in breaks or (count == 1 and at in suspects and abs(value) == largest))
        if value is None or after_line:
            edge = _Edge(running, count, at + ahead)
            for known in (edges, every):
                if known[-1].size != count:
                    known.append(edge)
    return found
