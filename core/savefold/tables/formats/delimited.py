"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from savefold.common.errors import InputError
from savefold.tables.table import MAX_ROWS, Row, Table, check_size

_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)
_CHUNK = 1 << 20
_MONEY = re.compile(r"\d[.,]\d|^\W*\d{1,3}\W*$|\d{5}")


def delimited_table(file: str, text: str) -> tuple[Table, bool]:
    """The table, and whether it is regular enough to be one even in a file that may hold prose."""
    if len(text) > MAX_ROWS:
        check_size(text.count("\n"), 1, file)
    if declared := _DECLARED.match(text):
        separator, regular = declared[1], True
    else:
        head = text[:40_000]
        fits = {each: _fit(head, each) for each in "\t;|," if each in head}
        separator = max(fits, key=fits.__getitem__, default="")
        regular = bool(separator) and fits[separator][0] and fits[separator][1] >= 0.6
    return Table(file, None, lambda: _rows(file, text, separator or ","), separator), regular


def _fit(head: str, separator: str) -> tuple[bool, float]:
    """Whether a row of words is as wide as most rows, and the share of rows that have that width.

    The header settles what the rows alone cannot: `1,5;2,5` splits evenly at either mark.
    """
    try:
        rows = [row for row in islice(_reader(head, separator), 60) if any(row)]
    except csv.Error:
        return False, 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return False, 0
    width = widths.most_common(1)[0][0]
    # Some programs drop empty cells from the end of a row.
    count = sum(size for each, size in widths.items() if each >= width)
    headed = any(len(row) >= width and not any(map(_MONEY.search, row)) for row in rows)
    # A comma inside `1,200.50` is no separator, however regularly it stands.
    headed = (
        headed
        and sum(any(other in cell for cell in row for other in "\t;" if other != separator) for row in rows)
        < len(rows) * 0.6
    )
    return headed and count > len(rows) / 5, count / len(rows)


def _reader(text: str, separator: str) -> "csv.Reader":  # type: ignore[name-defined]
    lines = chain.from_iterable(io.StringIO(chunk, newline="") for chunk in _chunks(text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")


def _chunks(text: str) -> Iterator[str]:
    """`StringIO` takes four bytes a character, so a large export goes through it in pieces."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        yield text[start:end]
        start = end


def _rows(file: str, text: str, separator: str) -> Iterator[Row]:
    line, width = 0, 3
    row: list[str] = []
    try:
        reader = _reader(text, separator)
        for row in reader:
            line += 1
            if reader.line_num != line:
                if any(_holds_rows(cell, separator, width) for cell in row):
                    raise csv.Error
                line = reader.line_num
            elif line < 50:
                width = max(width, len(row))
            yield row
        if 0 < len(row) < width and row[-1] and text.endswith(f'"{row[-1]}'):
            raise csv.Error
    except (csv.Error, ValueError):
        cause = 'a quotation mark (") is opened and not closed, or a cell is over 131,072 characters long'
        raise InputError(cause, "Close or remove it.", file=file, place=f"line {max(line, 1)}") from None


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """A stray quote swallows the rows after it, and their money with them."""
    tight = re.compile(re.escape(separator) + r"(?! )")
    return ("\n" in cell or "\r" in cell) and any(
        len(tight.findall(part)) >= width - 1 for part in cell.splitlines()[1:]
    )
