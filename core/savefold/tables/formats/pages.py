"""What repeats from page to page: the headers of tables, running titles, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from savefold.tables.formats.align import CENTS, FIGURE, Span, TextLine, holds_figures, touched
from savefold.tables.words import normalise_words, word_list

_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![\d.,])")
_YEAR = re.compile(r"(?:19|20)\d\d")
_EDGE_LINES = 4
"""The most lines in a page's running title or footer."""
# Distances from one line to the next, in heights of the text.
_SAME_CELL = 1.6
_MARGIN = 1.7
_WIDE_MARGIN = 5


def with_headers(lines: Sequence[TextLine]) -> list[TextLine]:
    """Marks each header, as one line. It has known words, or is a full row that comes first or repeats."""
    roles = word_list("headers")["roles"]
    known = {name for names in roles.values() for name in names}
    money = {name for role in ("amount", "cost", "price", "unit_price") for name in roles[role]}
    widths = Counter(len(line.spans) for line in lines if holds_figures(line.spans))
    usual = max(widths, key=lambda width: widths[width] * width, default=0)
    stacks = list(_stacks(lines))
    repeats = Counter(texts(spans) for spans, _ in stacks)
    marked: list[TextLine] = []
    first = True
    for spans, parts in stacks:
        words = [
            {normalise_words(span.text), *normalise_words(span.text).split()}
            for span in spans
            if len(spans) > 1
        ]
        named = sum(bool(each & known) for each in words) >= max(2, len(spans) / 2)
        full = len(spans) >= max(usual, 3) and (repeats[texts(spans)] > 1 or first)
        is_header = full or (named and any(each & money for each in words[1:]))
        first = (
            first and not is_header and not (len(parts[0].spans) >= usual and holds_figures(parts[0].spans))
        )
        marked += [parts[0]._replace(spans=spans, is_header=True)] if is_header else parts
    return marked


def texts(spans: Sequence[Span]) -> tuple[str, ...]:
    return tuple(span.text.replace(" ", "") for span in spans)


def _stacks(lines: Sequence[TextLine]) -> Iterator[tuple[list[Span], list[TextLine]]]:
    """Lines of short words that stand close together, with their cells joined downwards."""
    spans: list[Span] = []
    parts: list[TextLine] = []
    left = min((line.spans[0].left for line in lines), default=0)
    across = left + 0.4 * (
        median([line.spans[-1].right for line in lines if holds_figures(line.spans)] or [0]) - left
    )
    for line in lines:
        wordy = all(
            len(text) < 50 and (not FIGURE.fullmatch(text) or _YEAR.fullmatch(text))
            for _, _, text in reversed(line.spans)
        )
        if not (wordy and parts and _stands_under(line, spans, parts, across)):
            if parts:
                yield spans, parts
            spans, parts = [], []
        parts.append(line)
        for span in line.spans if wordy else ():
            if under := touched(span, spans):
                left, right, text = spans.pop(under[0])
                span = Span(min(left, span.left), max(right, span.right), f"{text} {span.text}")
            spans = sorted([*spans, span])
    if parts:
        yield spans, parts


def _stands_under(line: TextLine, spans: Sequence[Span], parts: Sequence[TextLine], across: float) -> bool:
    if not spans or len(parts) > 4 or not 0 < line.depth - parts[-1].depth < _SAME_CELL * line.height:
        return False
    # A title or a heading stays on the left, and a name over several columns stays a row of its own.
    single = all(
        len(touched(span, other)) < 2
        for one, other in ((spans, line.spans), (line.spans, spans))
        for span in one
    )
    return line.page == parts[-1].page and min(spans[-1].left, line.spans[-1].left) > across and single


def without_furniture(lines: Sequence[TextLine]) -> list[list[TextLine]]:
    """The pages without their running titles, footers and page numbers. The first keeps its title's words."""
    pages = [list(page) for _, page in groupby(lines, attrgetter("page"))]
    usual = median([two.depth - one.depth for page in pages for one, two in pairwise(page)] or [0])
    edges = [(_edge(page, _MARGIN, usual), _edge(page[::-1], _MARGIN, usual)) for page in pages]
    counts = Counter(
        key for top, bottom in edges for key in {key for line in top + bottom for key in _keys(line)}
    )
    kept: list[list[TextLine]] = []
    for page, (top, bottom) in zip(pages, edges, strict=True):
        gone = {
            line.number
            for line in top + bottom
            if any(counts[key] > max(1, len(pages) / 3) for key in _keys(line))
        }
        *others, last = texts(page[-1].spans)
        if (
            bottom
            and (
                last.strip("-") == str(page[-1].page + 1)
                or (not others and re.fullmatch(r"-?\d{1,3}-?", last))
            )
            and len(others) < 3
        ):
            gone.add(page[-1].number)
        # Far below amounts that have cents, whole numbers are those of bank accounts and telephones.
        if any(CENTS.search(span.text) for line in page for span in line.spans):
            gone |= {
                line.number for line in _edge(page[::-1], _WIDE_MARGIN, usual) if holds_figures(line.spans)
            }
        title = [
            line._replace(spans=[line.spans[0]._replace(text=words)])
            for line in top
            if not kept
            and line.number in gone
            and (words := " ".join(text for *_, text in line.spans if not FIGURE.fullmatch(text)))
        ]
        kept.append(title + [line for line in page if line.number not in gone])
    return kept


def _edge(page: Sequence[TextLine], margin: float, usual: float) -> list[TextLine]:
    """The first few lines, as far as a margin parts them from the rest and they show no money."""
    count = 0
    for at, (line, following) in enumerate(pairwise(page[: _EDGE_LINES + 1])):
        if line.is_header or any(CENTS.search(span.text) for span in line.spans):
            break
        if abs(line.depth - following.depth) > max(margin * line.height, 1.2 * usual):
            count = at + 1
    return list(page[:count])


def _keys(line: TextLine) -> set[str]:
    """A line's text, also with each number counted from its page, so that `Page 2` matches `Page 3`."""
    text = "|".join(texts(line.spans))
    return {text.replace("|", "")} | {
        f"{text[: found.start()]}<{int(found[0]) - line.page}>{text[found.end() :]}"
        for found in _NUMBER.finditer(text[:300])
    }
