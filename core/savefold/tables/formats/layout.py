"""Tables that only their layout marks out: fixed-width text, and PDFs that have text."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from savefold.common.errors import InputError
from savefold.tables.formats.align import FIGURE, Span, align, holds_figures, whole_figures
from savefold.tables.table import Contents, Table

MAX_PDF_PAGES = 1_000

_LEADERS = re.compile(r"(?: ?\.){3,}|[|│]|</?(?:S|C|CAPTION|FN)>", re.IGNORECASE)
_RULE = re.compile(r"[-=_+─━—\s]*")
_PIECE = re.compile(r"\S+(?: (?!\$|\(?\d{1,3}(?:,\d{3})+\)?(?:  |$))\S+)*")
_TABLE_END = re.compile(r"</?TABLE>", re.IGNORECASE)
_LONGEST_GAP = 12
"""Lines of text without figures that one table may hold in a row, as at a page break."""


def fixed_width_tables(file: str, text: str) -> list[Table]:
    return laid_out_tables(file, [_spans(line) for line in text.splitlines()])


def _spans(line: str) -> list[Span]:
    line = _LEADERS.sub(lambda found: " " * len(found[0]), line[:2000].expandtabs())
    line = line.replace("\xa0", " ").replace("\u202f", " ")
    if _RULE.fullmatch(line):
        return []
    return whole_figures([Span(piece.start(), piece.end(), piece[0]) for piece in _PIECE.finditer(line)])


def read_pdf(file: str, data: bytes) -> Contents:
    lines = _pdf_lines(file, data)
    prose = "\n".join(" ".join(span.text for span in line) for line in lines)
    return Contents(laid_out_tables(file, lines), prose)


def _pdf_lines(file: str, data: bytes) -> list[list[Span]]:
    import pdfplumber

    lines: list[list[Span]] = []
    try:
        with pdfplumber.open(io.BytesIO(data)) as document:
            if len(document.pages) > MAX_PDF_PAGES:
                cause = f"it is too large: the limit is {MAX_PDF_PAGES:,} pages"
                raise InputError(cause, "Save the pages that hold costs as a file of their own.", file=file)
            for page in document.pages:
                lines += _page_lines(page)
                # A page number beside a running title would read as an amount.
                if lines and 1 < len(lines[-1]) <= 3 and lines[-1][-1].text == str(page.page_number):
                    lines.pop()
                lines.append([])
                page.close()
    except InputError:
        raise
    except Exception:  # The PDF parser raises errors of every kind on damaged files.
        cause = "it is not a PDF that can be read: it is damaged, locked or still being written"
        raise InputError(cause, "Save it again, without a password.", file=file) from None
    if not any(lines):
        raise InputError("it has no text, as with a scan", "Add its figures as a spreadsheet.", file=file)
    return lines


def _page_lines(page: Any) -> Iterator[list[Span]]:
    """Cells may stand as close as words do. Where the page spells its spaces out, only words have one."""
    from pdfplumber.utils.clustering import cluster_objects

    words = page.extract_words(return_chars=True, x_tolerance_ratio=0.12)
    spaced = {id(char) for char, following in pairwise(page.chars) if following["text"].isspace()}
    spells_spaces = len(spaced) > len(words) / 20
    for cluster in cluster_objects(words, "bottom", 3):
        line: list[Span] = []
        runs_on = False
        for word in sorted(cluster, key=lambda word: word["x0"]):
            text = _LEADERS.sub("", word["text"])
            if line and runs_on and word["x0"] - line[-1].right < 0.65 * word["height"]:
                line[-1] = Span(line[-1].left, word["x1"], f"{line[-1].text} {text}".strip())
            elif text:
                line.append(Span(word["x0"], word["x1"], text))
            runs_on = not spells_spaces or id(word["chars"][-1]) in spaced
        yield whole_figures(line)


def laid_out_tables(file: str, lines: Sequence[list[Span]]) -> list[Table]:
    tables: list[Table] = []
    done = 0
    for first, last in _runs(lines):
        start = max(done, first - _LONGEST_GAP)
        done = last + 1
        kept = [at for at in range(start, done) if lines[at] and not _page_number(lines, at)]
        rows = align([lines[at] for at in kept], file)
        _join_wrapped(rows, [lines[at] for at in kept])
        numbers = [at + 1 for at in kept]
        tables.append(Table(file, f"table {len(tables) + 1}", rows.copy, numbers=numbers))
    return tables


def _runs(lines: Sequence[list[Span]]) -> Iterator[tuple[int, int]]:
    """The first and last line of each stretch of figures."""
    run: list[int] = []
    gap = 0
    for at, line in enumerate([*lines, [Span(0, 1, "</TABLE>")]]):
        alone = len(line) == 1 and FIGURE.fullmatch(line[0].text)
        if holds_figures(line) or (run and alone and not _page_number(lines, at)):
            run.append(at)
            gap = 0
        elif line:
            gap += 1
            if gap > _LONGEST_GAP or _TABLE_END.match(line[0].text):
                if run:
                    yield run[0], run[-1]
                run = []


def _page_number(lines: Sequence[list[Span]], at: int) -> bool:
    line = lines[at]
    if line[0].text.upper().startswith("<PAGE>"):
        return True
    ends_page = at + 1 == len(lines) or not lines[at + 1] or lines[at + 1][0].text.startswith("<")
    return len(line) == 1 and ends_page and bool(re.fullmatch(r"-? ?\d{1,3} ?-?", line[0].text))


def _join_wrapped(rows: list[list[str]], lines: Sequence[list[Span]]) -> None:
    """A long label runs on to an indented line, which has its figures."""
    for at in range(1, len(rows)):
        above, line = lines[at - 1], lines[at]
        label = rows[at - 1][0]
        wraps = len(above) == 1 and len(label) > 35 and not label.endswith((":", ")")) and not label.isupper()
        if wraps and holds_figures(line) and rows[at][0] and line[0].left > above[0].left:
            rows[at - 1][0], rows[at][0] = "", f"{label} {rows[at][0]}"
