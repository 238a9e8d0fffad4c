"""Whether a row that equals a sum looks like the lines beside it."""

import re

from savefold.baseline.rows.figures import Rows
from savefold.baseline.rows.sums import SummedRows, is_sharp

_SHAPE = re.compile(r"(\d+)|[^\W\d]+")


def _neighbour(rows: Rows, at: int, run: SummedRows) -> int:
    inside = range(run.first, run.last + 1) if run.first > at else range(run.last, run.first - 1, -1)
    return next((row for row in inside if rows.amounts[row]), at)


def has_own_code(rows: Rows, at: int, run: SummedRows) -> bool:
    mine, other = (
        _SHAPE.sub(lambda part: "9" if part[1] else "a", rows.codes[row])
        for row in (at, _neighbour(rows, at, run))
    )
    return bool(mine) and mine == other


def looks_apart(rows: Rows, at: int, run: SummedRows) -> bool:
    """A heading in capitals, or one that fills other columns than its lines do."""
    other = _neighbour(rows, at, run)
    if rows.name(at).isupper() and not rows.name(other).isupper() and len(rows.name(at)) > 4:
        return True
    columns = [
        column
        for column in rows.grid.columns
        if (not column.numeric or column is rows.roles.get("code")) and column is not rows.roles.get("unit")
    ]
    mine, theirs = ([column.cells[rows.chosen[row]] == "" for column in columns] for row in (at, other))
    return any(blank and not filled for blank, filled in zip(mine, theirs, strict=True)) and (
        run.size > 2
        or is_sharp(float(rows.amounts[at] or 0))
        or bool(rows.codes[other] and not rows.codes[at])
    )
