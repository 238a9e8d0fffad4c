"""Rows of a cloud export that repeat another in every column."""

from collections import defaultdict
from collections.abc import Iterator

from savefold.common.words import counted, exact
from savefold.propose.detectors.detection import Detection, Searched

_INNOCENT = (
    "The export may list the rows twice, and the invoice only once. Compare the two totals.",
    "Two like resources may differ only in a column that the export leaves out.",
)


def repeated_rows(searched: Searched) -> Iterator[Detection]:
    """One for each month, so that a decision on it hides no later one."""
    months = defaultdict(list)
    for line in searched.baseline.repeats:
        months[line.attributes["month"]].append(line)
    for month, lines in sorted(months.items()):
        rows, amount = sum(int(line.quantity or 0) for line in lines), sum(line.amount for line in lines)
        workings = (
            f"In {month}, {counted(rows, 'billing row is', 'billing rows are')} the same in every column "
            f"as an earlier row. Together the repeats cost {exact(float(amount), 2)}."
        )
        yield Detection(f"billing rows of {month}", [(line, 1.0) for line in lines], workings, (), _INNOCENT)
