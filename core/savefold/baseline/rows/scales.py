"""A scale that only a table's total states, as in `Sum MNOK`."""

from savefold.baseline.labels import own_words
from savefold.baseline.reading import Ambiguous
from savefold.baseline.rows.figures import Rows
from savefold.baseline.rows.outcome import CheckedTotals
from savefold.tables.currencies import currencies_in, scale_in
from savefold.tables.numbers import figure
from savefold.tables.table import text_of


def scale_of_totals(rows: Rows, outcome: CheckedTotals) -> tuple[int, set[str]]:
    """The scale and currency that the lines share with their total. They may be written out in full."""
    found: dict[int, int] = {}
    covered, currencies = set[int](), set[str]()
    skipped = outcome.skipped(rows)
    for at in (*outcome.sums.runs, *outcome.sums.unmatched):
        words = " ".join(text_of(cell) for cell in rows.grid.rows[rows.chosen[at]] if not figure(cell))
        printed, added = abs(float(rows.amounts[at] or 0)), abs(outcome.gaps.get(at, 0))
        own = figure(rows.layout.money.cells[rows.chosen[at]])
        if own and own.scaled:
            scale = next(
                (each for each in (10**3, 10**6, 10**9) if 0.9 < added * each / (printed or 1) < 1.1), 1
            )
        else:
            scale = scale_in(words[:400], True)
            if added**2 > printed**2 * scale > 0:
                continue
        run = outcome.sums.runs.get(at)
        if scale > 1 and printed and (run or added):
            found[at] = scale
            currencies |= currencies_in(words)
            if len(own_words(words, "total")) < 3:
                covered.update(range(run.first, run.last + 1) if run else range(at))
    scales = sorted(set(found.values()))
    if len(scales) > 1 or (
        found
        and any(amount and at not in skipped and at not in covered for at, amount in enumerate(rows.amounts))
    ):
        raise Ambiguous(
            f"a scale is stated in {rows.cited(list(found))}, but not for the whole table. "
            "Write all the amounts in one scale, or say which they are in.",
            [(f"All are in units of {each:,}", {"scale": str(each)}) for each in (1, *scales)],
        )
    return max(scales, default=1), currencies if len(currencies) == 1 else set()
