"""Puts pieces of text into columns by where they stand across the page."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from savefold.tables.table import check_size

FIGURE = re.compile(r"[^\w]*(?:[A-Za-z]{1,3}\W{0,2})?\d[\d.,' ]*\W*(?:[A-Za-z]{2,3})?\W*|[-–—]+")
_OPENS = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥])\(?|\(")
_CLOSES = re.compile(r"\)?%|%?\)")


class Span(NamedTuple):
    left: float
    right: float
    text: str


def whole_figures(spans: Sequence[Span]) -> list[Span]:
    """Typeset statements set `$` and `)` apart from their number."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        if last and (_CLOSES.fullmatch(span.text) and last.text[-1].isdigit()):
            joined[-1] = last._replace(text=last.text + span.text)
        elif last and _OPENS.fullmatch(last.text) and FIGURE.fullmatch(span.text):
            joined[-1] = span._replace(text=last.text + span.text)
        else:
            joined.append(span)
    return joined


def holds_figures(line: Sequence[Span]) -> bool:
    return len(line) > 1 and any(FIGURE.fullmatch(span.text) for span in line[1:])


def align(lines: Sequence[Sequence[Span]], file: str) -> list[list[str]]:
    """The fullest rows of figures set the columns, and every other piece joins the column that it touches."""
    columns: list[Span] = []
    figures = sorted(filter(holds_figures, lines), key=len, reverse=True)
    # A header may name a column that is empty below it.
    headers = [line for line in lines if figures and len(line) > max(len(figures[0]), 2)]
    for line in figures + headers:
        for span in line:
            touched = _touched(span, columns)
            if not touched:
                columns.append(span)
                check_size(len(lines), len(columns), file)
            elif len(touched) == 1 and FIGURE.fullmatch(span.text):
                left, right, text = columns[touched[0]]
                columns[touched[0]] = Span(min(left, span.left), max(right, span.right), text)
    columns.sort()
    return [_row(line, columns) for line in lines] if columns else []


def _touched(span: Span, columns: Sequence[Span]) -> list[int]:
    return [at for at, column in enumerate(columns) if span.left < column.right and column.left < span.right]


def _row(line: Sequence[Span], columns: Sequence[Span]) -> list[str]:
    row = [""] * len(columns)
    for span in line:
        touched = _touched(span, columns) or [
            min(
                range(len(columns)),
                key=lambda at: max(columns[at].left - span.right, span.left - columns[at].right),
            )
        ]
        free = [at for at in touched if not row[at]] or touched
        at = free[-1] if FIGURE.fullmatch(span.text) and span is not line[0] else free[0]
        # The bar keeps two figures that fall in one column from reading as one number.
        row[at] = f"{row[at]} | {span.text}" if row[at] else span.text
    return row
