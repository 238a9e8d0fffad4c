"""What the check against a table's printed totals found, and the notices that say so."""

from dataclasses import dataclass, field

from savefold.baseline.reading import exact, listed
from savefold.baseline.rows.figures import Rows
from savefold.baseline.rows.subtotals import Subtotals, Sums

_MOST_CITED = 5


@dataclass
class CheckedTotals:
    sums: Sums
    out: dict[int, str]
    """Rows that are left out for another reason than being a total."""
    gaps: dict[int, float] = field(default_factory=dict)
    """Each printed total that does not match, with the sum that it should be."""
    confirmed: bool = False
    """Some printed total equals all the lines."""

    def skipped(self, rows: Rows) -> set[int]:
        """Every row that is not a line."""
        return {*rows.left, *self.out, *self.sums.runs, *self.sums.unmatched}


def notices_on_totals(finder: Subtotals, outcome: CheckedTotals) -> list[str]:
    rows, values = finder.rows, finder.values
    notices = []
    for at in sorted(outcome.gaps, key=lambda at: -abs(values[at] or 0))[:_MOST_CITED]:
        printed, added = values[at] or 0, outcome.gaps[at]
        notices.append(
            f"{rows.cite(at)} prints a total of {exact(printed)}, but its rows add up to {exact(added)}. "
            f"The printed total is {exact(abs(added - printed))} too {'low' if printed < added else 'high'}; "
            "the rows are used."
        )
    if len(outcome.gaps) > _MOST_CITED:
        notices.append(f"{len(outcome.gaps) - _MOST_CITED:,} more printed totals do not match their rows.")
    if aside := [(at, why) for at, why in sorted(outcome.out.items()) if why != "total"]:
        cited = listed([f"{rows.cite(at)} at {exact(values[at] or 0)} ({why})" for at, why in aside])
        notices.append(f"not counted: {cited}. To count a row, name it under `keep` in a `costs` concept.")
    if outcome.confirmed and (finder.labelled or finder.nameless):
        return notices
    if len(outcome.sums.runs) == 1 and not (outcome.gaps or outcome.out or outcome.confirmed):
        ((at, run),) = outcome.sums.runs.items()
        span = f"rows {rows.numbers[run.first]} to {rows.numbers[run.last]}"
        if run.size:
            notices.append(
                f"its only total, in {rows.cite(at)}, covers just {span}. The other rows count too."
            )
    if chance := sorted(set(outcome.sums.by_chance) - outcome.skipped(rows)):
        notices.append(
            f"counted as a line, although it equals the sum of its neighbours: {rows.cited(chance)}. "
            "If it is a total, name it under `leave_out` in a `costs` concept."
        )
    if guessed := sorted(outcome.sums.runs.keys() & (finder.suspects - finder.nameless)):
        notices.append(
            f"read as a subtotal, since it equals the sum of its neighbours: {rows.cited(guessed)}."
        )
    return notices
