"""A summary inside a table, whose rows restate sections that stand elsewhere in it."""

from collections import defaultdict

from savefold.baseline.labels import own_words
from savefold.baseline.rows.subtotals import Subtotals, Sums
from savefold.baseline.rows.sums import SummedRows, is_sharp


def summary_rows(finder: Subtotals, sums: Sums) -> set[int]:
    """Rows that restate a section from elsewhere in the table, as a summary page does."""
    rows = finder.rows
    headings = sorted(at for at, why in rows.left.items() if why in ("heading or remark", "repeated header"))
    sections: dict[float, list[tuple[SummedRows, int]]] = defaultdict(list)
    for at, run in sums.runs.items():
        sections[round(finder.values[at] or 0, 2)].append((run, at))
    skipped = {*sums.runs, *sums.unmatched, *rows.left}
    for start, end in zip(headings, [*headings[1:], len(rows.amounts)], strict=False):
        lines = [finder.values[at] or 0 for at in range(start, end) if at not in skipped]
        sections[round(sum(lines), 2)].append((SummedRows(len(lines), start, end - 1), start))
    found = set()
    for at in finder.suspects - skipped if len(sections) > 1 else ():
        value = finder.values[at] or 0
        for run, row in sections.get(round(value, 2), ())[:20] if value else ():
            if run.first <= at <= run.last:
                continue
            labels = f"{rows.label(row)} {rows.label(run.first)} {rows.label(max(run.first - 1, 0))}"
            alike = own_words(rows.label(at), "total") & own_words(labels, "total")
            if alike or (run.size > 1 and row in sums.runs and (is_sharp(value) or finder.priced)):
                found.add(at)
    return found if len(found) > 1 else set()
