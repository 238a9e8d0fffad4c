"""Tables that only their layout marks out, over any number of pages: fixed-width text and PDFs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile

from savefold.tables.formats.align import (
    CENTS,
    FIGURE,
    LEADERS,
    Span,
    TextLine,
    beside,
    distance,
    find_columns,
    holds_figures,
    place,
    touched,
    whole_figures,
)
from savefold.tables.formats.pages import texts, with_headers, without_furniture
from savefold.tables.formats.wrapped import whole_rows
from savefold.tables.table import Table, check_size

_RULE = re.compile(r"[-=_+─━—\s]*")
_PIECE = re.compile(r"\S+(?: (?!\$|\(?\d{1,3}(?:,\d{3})+\)?(?:  |$))\S+)*")
_TABLE_END = re.compile(r"</?TABLE>", re.IGNORECASE)
_LONGEST_GAP = 12
"""Lines of prose in a row that one table may hold, and lines of title that it keeps."""
_WIDEST_HEADER = 60

_Key = tuple[int, int]
"""A column: the number of a name in the header, and how many columns after that name it stands."""


@dataclass
class _Run:
    """One table, as its pages are added."""

    title: list[TextLine]
    header: TextLine | None
    columns: dict[Span, _Key] = field(default_factory=dict)
    """Where they stood on the latest page that had them all."""
    lines: list[TextLine] = field(default_factory=list)
    cells: list[dict[_Key, str]] = field(default_factory=list)

    def add(self, lines: Sequence[TextLine], columns: dict[Span, _Key]) -> None:
        self.columns = columns if len(columns) >= len(self.columns) else self.columns
        self.lines += lines
        self.cells += [_cells(line, columns) for line in lines]


def fixed_width_tables(file: str, text: str) -> list[Table]:
    lines, page = [], 0
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        marked = line.lstrip().upper().startswith("<PAGE>")
        page += marked or "\f" in line
        line = LEADERS.sub(lambda found: " " * len(found[0]), line[:2000].lstrip("\f").expandtabs())
        line = line.replace("\xa0", " ").replace("\u202f", " ")
        if not marked and not _RULE.fullmatch(line):
            spans = [Span(piece.start(), piece.end(), piece[0]) for piece in _PIECE.finditer(line)]
            lines.append(TextLine(whole_figures(spans), number, page, number, 1))
    return laid_out_tables(file, lines)


def laid_out_tables(file: str, lines: Sequence[TextLine]) -> list[Table]:
    if not any(holds_figures(line.spans) for line in lines):
        return []
    runs: list[_Run] = []
    above: list[TextLine] = []
    titles: set[str] = set()
    for header, block, follows, precedes in _blocks(without_furniture(with_headers(lines))):
        if precedes:  # Each page may repeat the title above its header.
            block = [line for line in block if _masked(line) not in titles]
        run = runs[-1] if runs and follows else None
        columns = find_columns([line.spans for line in block], file)
        if header:
            titles |= set(map(_masked, above))
            if not (run and run.header and texts(run.header.spans) == texts(header.spans)):
                runs.append(_Run(above[-_LONGEST_GAP:], header))
            runs[-1].add(block, _under_header(columns or header.spans, header.spans))
        elif run and (found := _carried_on(block, columns, run.columns)):
            run.add(block, found)
        elif columns and not (precedes and sum(map(_shows_money, block)) < 2):
            figures = [at for at, line in enumerate(block) if holds_figures(line.spans)]
            runs.append(_Run([], None))
            runs[-1].add(
                block[max(figures[0] - _LONGEST_GAP, 0) :], {span: (at, 0) for at, span in enumerate(columns)}
            )
        else:
            above = block
            continue
        above = block[
            max((at + 1 for at, line in enumerate(block) if holds_figures(line.spans)), default=0) :
        ]
    filled = [run for run in runs if any(holds_figures(line.spans) for line in run.lines)]
    return [_table(file, f"table {at}", run) for at, run in enumerate(filled, 1)]


def _blocks(pages: Sequence[list[TextLine]]) -> Iterator[tuple[TextLine | None, list[TextLine], bool, bool]]:
    """Each stretch of a page: its header, its lines, if it may continue a table, if a header is next."""
    prose, follows = 0, True
    for page in pages:
        header: TextLine | None = None
        block: list[TextLine] = []
        for line in page:
            if line.is_header:
                yield header, block, follows, not header
                header, block, prose, follows = line, [], 0, True
            elif holds_figures(line.spans):
                if prose > _LONGEST_GAP:
                    end = max(
                        (at + 1 for at, each in enumerate(block) if holds_figures(each.spans)), default=0
                    )
                    yield header, block[:end], follows, False
                    header, block, follows = None, block[end:], False
                block.append(line)
                prose = 0
            else:
                block.append(line)
                # Words that keep clear of the figures may be one long description.
                wide = not header or line.spans[-1].right > header.spans[-1].left > line.spans[0].left
                prose += (
                    _LONGEST_GAP + 1
                    if _TABLE_END.match(line.spans[0].text)
                    else wide and len(line.spans[0].text) > 80
                )
        yield header, block, follows, False
        follows = True


def _masked(line: TextLine) -> str:
    return re.sub(r"[\d.,]+", "0", " ".join(texts(line.spans)))


def _shows_money(line: TextLine) -> bool:
    return any(FIGURE.fullmatch(span.text) and CENTS.search(span.text) for span in line.spans[1:])


def _keyed(columns: Sequence[Span], known: dict[Span, _Key]) -> dict[Span, _Key]:
    keys, key = {}, (-1, 0)
    for column in columns:
        keys[column] = key = known.get(column, (key[0], key[1] + 1))
    return keys


def _under_header(columns: Sequence[Span], names: Sequence[Span]) -> dict[Span, _Key]:
    """Pairs as many as it can, in order, since a name need not stand right over its figures."""

    @cache
    def best(column: int, name: int) -> tuple[int, float, tuple[tuple[int, int], ...]]:
        if column == len(columns) or name == len(names):
            return 0, 0, ()
        options = [best(column + 1, name), best(column, name + 1)]
        if name in (touched(columns[column], names) or [name]):
            count, apart, pairs = best(column + 1, name + 1)
            options.append(
                (count - 1, apart + distance(columns[column], names[name]), ((column, name), *pairs))
            )
        return min(options)

    pairs = best(0, 0)[2] if len(columns) < _WIDEST_HEADER > len(names) else ()
    return _keyed(columns, {columns[column]: (name, 0) for column, name in pairs})


def _carried_on(
    block: Sequence[TextLine], columns: Sequence[Span], known: dict[Span, _Key]
) -> dict[Span, _Key]:
    """The table's columns on a page without a header, or nothing if its figures do not fit them."""
    old = list(known)
    if not columns:
        return known
    unlike = sum(
        bool(FIGURE.fullmatch(one.text)) != bool(FIGURE.fullmatch(two.text))
        for one, two in zip(columns, old, strict=False)
    )
    if len(columns) == len(old) > 4 * unlike:
        return dict(zip(columns, known.values(), strict=True))
    rows = [[span for span in line.spans[1:] if FIGURE.fullmatch(span.text)] for line in block]
    shift, scale = (
        columns[-1].right - old[-1].right,
        (columns[-1].right - old[0].left) / (old[-1].right - old[0].left or 1),
    )
    best, most = {}, 0
    for offset, factor in ((0, 1), (shift, 1), (old[0].left * (1 - scale), scale)):
        moved = [Span(left * factor + offset, right * factor + offset, text) for left, right, text in old]
        figures = [column for column in moved if FIGURE.fullmatch(column.text)]
        # Any one figure could be moved into a column.
        fitting = sum(
            len({at for span in row for at in touched(span, figures)[-1:]}) == len(row)
            for row in rows
            if len(row) > (moved != old and not CENTS.search(row[0].text) if row else 0)
        )
        if fitting > most:
            pairs = _under_header(columns, moved)
            keys = list(known.values())
            best, most = (
                _keyed(columns, {column: keys[name] for column, (name, after) in pairs.items() if not after}),
                fitting,
            )
    return best


def _cells(line: TextLine, columns: dict[Span, _Key]) -> dict[_Key, str]:
    cells: dict[_Key, str] = {}
    for key, text in zip(columns.values(), place(line.spans, list(columns)), strict=True):
        if text:
            cells[key] = beside(cells[key], text) if key in cells else text
    return cells


def _close_up(rows: Sequence[dict[_Key, str]]) -> None:
    """A column without a name is part of a neighbour of its kind, if no line has text in both."""
    if not any(after for _, after in set().union(*rows)):
        return
    columns: dict[_Key, list[dict[_Key, str]]] = defaultdict(list)
    for row in rows:
        for key in row:
            columns[key].append(row)
    numeric = {
        key: 2 * sum(bool(FIGURE.fullmatch(row[key])) for row in filled) > len(filled)
        for key, filled in columns.items()
    }
    for stray in [key for key in columns if key[1]]:
        for named in ((stray[0], 0), (stray[0] + 1, 0)):
            if numeric.get(named) == numeric[stray] and not any(named in row for row in columns[stray]):
                for row in columns[stray]:
                    row[named] = row.pop(stray)
                break


def _table(file: str, name: str, run: _Run) -> Table:
    names = {span: (at, 0) for at, span in enumerate(run.header.spans)} if run.header else {}
    _close_up(run.cells)
    keys = sorted({*names.values(), *(key for cells in run.cells for key in cells)})
    check_size(len(run.lines), len(keys), file)
    # The figures in a title, such as an invoice's number, must not pass for rows.
    title = list(takewhile(lambda line: not holds_figures(line.spans), reversed(run.title)))[::-1]
    caption = " ".join(span.text for line in run.title if line not in title for span in line.spans)
    top = [(line.number, _cells(line, names)) for line in (*title, run.header) if line]
    rows = [(number, [cells.get(key, "") for key in keys]) for number, cells in top]
    # What follows the last figures is no part of the table, unless it ends the last row.
    last = max(line.number for line in run.lines if any(FIGURE.fullmatch(span.text) for span in line.spans))
    body = whole_rows(run.lines, [[cells.get(key, "") for key in keys] for cells in run.cells])
    rows += [(number, row) for number, row in body if number <= last]
    return Table(
        file, name, [row for _, row in rows].copy, caption=caption, numbers=[number for number, _ in rows]
    )
