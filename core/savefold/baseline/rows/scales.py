"""A scale that only a table's total states, as in `Sum MNOK`."""

from savefold.baseline.columns.currency import which_scale
from savefold.baseline.labels import own_words
from savefold.baseline.rows.choice import RowReading
from savefold.baseline.rows.labelling import is_near
from savefold.tables.currencies import scale_in
from savefold.tables.numbers import figure

_SCALES = (10**3, 10**6, 10**9)
_ROUNDED = 0.1
_MOST_OWN_WORDS = 2


def scale_of_totals(reading: RowReading) -> int:
    """The scale that the lines share with their total, unless they are written out in full."""
    rows, table = reading.rows, reading.table
    found, covered = dict[int, int](), set[int]()
    for at, span in (*table.covers.items(), *((gap.at, gap.span) for gap in reading.mismatches)):
        own, label = figure(rows.layout.money.cells[rows.chosen[at]]), rows.text(at)
        scale = scale_in(label, True)
        if own and own.scaled:
            scale = max(each * is_near(table.sum(span) * each, rows.values[at], _ROUNDED) for each in _SCALES)
        if scale > 1 and table.size(span):
            found[at] = scale
            covered.update(span if len(own_words(label, "total")) <= _MOST_OWN_WORDS else ())
    scales = sorted(set(found.values()))
    if scales[1:] or (found and any(value and at not in covered for at, value in enumerate(table.counted))):
        raise which_scale(
            f"a scale is stated in {rows.cited(found)}, but not for the whole table", (1, *scales)
        )
    return max(scales, default=1)
