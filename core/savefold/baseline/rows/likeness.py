"""Whether a row looks like the lines beside it."""

import re

from savefold.baseline.labels import is_total
from savefold.baseline.rows.table import Rows

_SHAPE = re.compile(r"(\d+)|[^\W\d]+")
_ZERO_LEVELS = re.compile(r"(\.0+)*\.?$")
_SHORTEST_HEADING = 5


def has_own_code(rows: Rows, at: int, other: int) -> bool:
    mine, theirs = (_SHAPE.sub(lambda part: "9" if part[1] else "a", rows.codes[row]) for row in (at, other))
    return bool(mine) and mine == theirs and not heads_next(rows, at, "")


def heads_next(rows: Rows, at: int, joint: str) -> bool:
    """Row `2` heads `2.1`. With no joint, `300` heads `310` too, unless it follows `299`."""
    code, following = rows.codes[at], next(filter(None, rows.codes[at + 1 : at + 4]), "")
    if not code or following == code:
        return False
    stem = _ZERO_LEVELS.sub("", code, count=1)
    if joint or not code.isdecimal() or not following.isdecimal():
        return following.startswith(f"{stem}.") or (not joint and following.startswith(f"{code}-"))
    counts_on = at > 0 and rows.codes[at - 1].lstrip("0") == str(int(code[:18]) - 1)
    return code.endswith("0") and following.startswith(code.rstrip("0")) and not counts_on


def differences(rows: Rows, at: int, line: int) -> int:
    """In how many ways a row is set apart from a line, as totals and headings are."""
    name = rows.name(at)
    columns = [each for each in rows.grid.columns if not each.numeric or each is rows.roles.get("code")]
    cells = (
        (each.cells[rows.chosen[at]], each.cells[rows.chosen[line]])
        for each in columns
        if each is not rows.roles.get("unit")
    )
    return sum(
        (
            at in rows.bare and line not in rows.bare,
            any(mine == "" != theirs for mine, theirs in cells),
            not name or is_total(rows.label(at)),
            name.isupper() and len(name) >= _SHORTEST_HEADING and not rows.name(line).isupper(),
            heads_next(rows, at, ""),
        )
    )
