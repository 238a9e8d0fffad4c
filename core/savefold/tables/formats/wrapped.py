"""Joins the lines of text that make one row of a table."""

from collections.abc import Sequence
from itertools import pairwise

from savefold.tables.formats.align import CENTS, FIGURE, TextLine
from savefold.tables.words import normalise_words, word_list

_SAMPLE = 1_000
_PADDING = 1.07
"""Rows that stand this much further apart than the lines of a cell are known by distance alone."""
_SHORTEST_WRAP = 30
"""Characters that a column must hold before its longest texts are taken to run on."""


def whole_rows(lines: Sequence[TextLine], cells: Sequence[list[str]]) -> list[tuple[int, list[str]]]:
    """Each row with the number of its first line. Two lines with a figure in one column are never one row."""
    columns = list(zip(*cells[:: len(cells) // _SAMPLE | 1], strict=True))
    lengths = [sum(len(cell) for cell in column if not FIGURE.fullmatch(cell)) for column in columns]
    main = lengths.index(max(lengths))
    numeric = [
        at
        for at, column in enumerate(columns)
        if (at > main or (at and CENTS.search("\n".join(column[:50]))))
        and 2 * sum(bool(FIGURE.fullmatch(cell)) for cell in column) > sum(map(bool, column))
    ]
    if not numeric:
        return [(line.number, row) for line, row in zip(lines, cells, strict=True)]
    counts = {at: sum(map(bool, columns[at])) for at in numeric}
    amount = max(at for at in numeric if 2 * counts[at] > max(counts.values()))
    priced = [at for at, row in enumerate(cells) if row[amount]]
    gaps = [0.0] + [two.depth - one.depth if one.page == two.page else 0 for one, two in pairwise(lines)]
    within, between = _spacing(lines, cells, gaps, priced, main)
    padded, keyed = between > within * _PADDING, main > 0
    width = max(len(row[main]) for row in cells[priced[0] : priced[-1] + 1])
    totals = set(word_list("rows")["total"])
    rows: list[tuple[int, list[str]]] = []
    last_text, joins = "", False
    # Where texts start above their figures, one with a capital starts the next row.
    rises = 10 * sum(cells[at][main][:1].islower() for at in priced) > len(priced)
    for line, new, gap in zip(lines, cells, gaps, strict=True):
        row, text = rows[-1][1] if rows else new, new[main]
        figures = sum(bool(new[at]) for at in numeric)
        near = (gap < between * _PADDING and not padded) or not gap
        if not rows or any(row[at] and new[at] for at in numeric):
            joins = False
        elif gap and gap < ((within + between) / 2 if padded else 0.8 * between):
            joins = True
        elif (keyed and row[0] and new[0]) or (
            figures == 1 and totals.intersection(normalise_words(" ".join(new)).split()[:2])
        ):
            joins = False
        elif (
            not row[amount]
            and (figures > 1 or (near and figures))
            and (not text or (near and any(row[at] for at in numeric)))
        ):
            joins = True  # The price stands below the text.
        elif keyed and row[0] and not row[amount] and not figures:
            joins = near or not padded or text[:1].islower()
        else:
            full = len(f"{last_text} {text.partition(' ')[0]}") > 0.85 * width and (
                joins or width > _SHORTEST_WRAP
            )
            runs_on = (full and not last_text.endswith(":")) or (
                text[:1].islower() and (not figures or len(last_text) > width / 2)
            )
            joins = (
                near and bool(last_text) and runs_on and not (rises and row[amount] and text[:1].isupper())
            )
        if joins:
            row[:] = [f"{one} {two}".strip() for one, two in zip(row, new, strict=True)]
        else:
            rows.append((line.number, list(new)))
        last_text = text
    return rows


def _spacing(
    lines: Sequence[TextLine],
    cells: Sequence[list[str]],
    gaps: Sequence[float],
    priced: Sequence[int],
    main: int,
) -> tuple[float, float]:
    """The usual distance between the lines of one cell, and between rows."""
    between = sorted(
        max(gaps[one + 1 : two + 1]) for one, two in pairwise(priced) if lines[one].page == lines[two].page
    )
    texts = [
        line
        for line, row in zip(lines[priced[0] : priced[-1] + 1], cells[priced[0] :], strict=False)
        if row[main]
    ]
    within = sorted(
        two.depth - one.depth for one, two in pairwise(texts) if two.depth - one.depth > 0.8 * two.height
    )
    row_gap = between[len(between) // 10] if between else _PADDING * lines[priced[0]].height
    return within[len(within) // 100] if within else row_gap, row_gap
