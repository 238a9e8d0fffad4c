"""Puts pieces of text into columns by where they stand across the page."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from savefold.tables.table import check_size

FIGURE = re.compile(
    r"(?![ck]?[mM][23]$)[^\w]*(?:[A-Za-z]{1,3}\W{0,2})?\d[\d.,' ]*\W*(?:[A-Za-z]{2,3})?\W*|[-–—]+"
)
CENTS = re.compile(r"(?<![.\d]\d\.)\d[.,]\d\d(?![.,]?\d)|[$€£]")
LEADERS = re.compile(r"(?: ?\.){3,}|[|│]|</?(?:S|C|CAPTION|FN)>", re.IGNORECASE)
SAME_LINE = 0.35
"""How far apart two texts may stand and be on one line, in their heights."""
_OPENS = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥])\(?|\(")
_CLOSES = re.compile(r"\)?%|%?\)")


class Span(NamedTuple):
    left: float
    right: float
    text: str


class TextLine(NamedTuple):
    spans: list[Span]
    number: int
    page: int
    depth: float
    """How far down it stands, in the unit of `height`."""
    height: float
    is_header: bool = False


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
    """The first piece may be a code, unless it is money that stands alone below its text."""
    for span in line[:0:-1]:
        if FIGURE.fullmatch(span.text):
            return True
    return len(line) == 1 and bool(FIGURE.fullmatch(line[0].text) and CENTS.search(line[0].text))


def align(lines: Sequence[Sequence[Span]], file: str) -> list[list[str]]:
    columns = find_columns(lines, file)
    return [place(line, columns) for line in lines] if columns else []


def find_columns(lines: Sequence[Sequence[Span]], file: str) -> list[Span]:
    """The usual rows of figures set the columns, from left to right. Each has the text of a typical cell."""
    columns: list[Span] = []
    figures = [at for at, line in enumerate(lines) if holds_figures(line)]
    widths = Counter(len(lines[at]) for at in figures)
    usual = sorted((lines[at] for at in figures), key=lambda line: -widths[len(line)] * len(line) ** 3)
    # A header may name a column that is empty below it, and a wrapped text may miss its figures' line.
    others = [
        line
        for at, line in enumerate(lines)
        if figures
        and not holds_figures(line)
        and (len(line) > max(*widths, 2) or figures[0] < at < figures[-1])
    ]
    cells: list[list[str]] = []
    # Rows whose pieces stand where those of another do add nothing.
    places = {tuple(span[:2] for span in line): line for line in usual + others}
    for line in places.values():
        for span in line:
            under = touched(span, columns)
            if not under:
                columns.append(span)
                cells.append([span.text])
                check_size(len(lines), len(columns), file)
            elif len(under) == 1:
                cells[under[0]].append(span.text)
                if FIGURE.fullmatch(span.text):
                    left, right, text = columns[under[0]]
                    columns[under[0]] = Span(min(left, span.left), max(right, span.right), text)
    typical = (sorted(texts, key=len)[len(texts) // 2] for texts in cells)
    return sorted(column._replace(text=text) for column, text in zip(columns, typical, strict=True))


def distance(one: Span, other: Span) -> float:
    """Across the page. It is negative where they overlap."""
    return max(one.left, other.left) - min(one.right, other.right)


def touched(span: Span, columns: Sequence[Span]) -> list[int]:
    return [at for at, column in enumerate(columns) if span.left < column.right and column.left < span.right]


def place(line: Sequence[Span], columns: Sequence[Span]) -> list[str]:
    """Each piece joins a column that it touches, or else the nearest."""
    if len(line) == len(columns) and all(
        one.left < two.right and two.left < one.right for one, two in zip(line, columns, strict=True)
    ):
        return [span.text for span in line]
    row = [""] * len(columns)
    for span in line:
        under = touched(span, columns) or [
            min(range(len(columns)), key=lambda at: distance(span, columns[at]))
        ]
        free = [at for at in under if not row[at]] or under
        at = free[-1] if FIGURE.fullmatch(span.text) and span is not line[0] else free[0]
        row[at] = beside(row[at], span.text)
    return row


def beside(first: str, second: str) -> str:
    """Two texts in one cell. The bar keeps two figures from reading as one number."""
    return f"{first}{' | ' if FIGURE.fullmatch(first) and FIGURE.fullmatch(second) else ' '}{second}".strip()
