"""Word documents. python-docx is not used, as it passes over tracked insertions and the cells of forms."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING

from savefold.common.errors import InputError
from savefold.tables.formats.packed import DAMAGE, Room, members, read_member
from savefold.tables.formats.xml import MAX_XML_BYTES, parse_xml
from savefold.tables.numbers import figure
from savefold.tables.table import Contents, Table, check_size

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# Tracked deletions, the old copy of a text box, and a table inside a cell, which is a table of its own.
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "tbl", "pPr")
_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "p": "\n", "noBreakHyphen": "-"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def read_word(file: str, data: bytes) -> Contents:
    try:
        (body,) = (each for each in members(data) if re.fullmatch(r"word/document\d*\.xml", each.filename))
        Room(file, data, MAX_XML_BYTES).take(body.file_size)
        xml = read_member(zipfile.ZipFile(io.BytesIO(data)), body)
    except DAMAGE:
        cause = "it is not a Word document that can be read: it is damaged, locked or still being written"
        raise InputError(cause, "Save it again as DOCX, without a password.", file=file) from None
    tables: list[Table] = []
    prose: list[str] = []
    used = 0
    for block in _blocks(parse_xml(file, xml)):
        if block.tag == "p":
            prose += filter(None, [_text(block)])
        elif len(rows := _rows(file, block)) > 1:
            tables.append(
                Table(file, f"table {len(tables) + 1}", rows.copy, caption=" ".join(prose[used:][-2:]))
            )
            used = len(prose)
    return Contents(tables, "\n".join(prose))


def _blocks(parent: "Element", in_table: bool = False) -> Iterator["Element"]:
    """Every table, and the paragraphs outside them."""
    for child in parent:
        if child.tag == "tbl" or (child.tag == "p" and not in_table):
            yield child
        if child.tag == "tbl" or child.tag not in _NOT_SHOWN:
            yield from _blocks(child, in_table or child.tag in ("tbl", "p"))


def _parts(parent: "Element", tag: str) -> Iterator["Element"]:
    """Rows and cells may stand inside a form's controls."""
    for child in parent:
        yield from [child] if child.tag == tag else _parts(child, tag)


def _rows(file: str, table: "Element") -> list[list[str]]:
    rows: list[list[str]] = []
    for row in _parts(table, "tr"):
        if row.find("trPr/del") is not None:
            continue
        cells, merged = [""] * _count(row, "trPr/gridBefore", 0), []
        for cell in _parts(row, "tc"):
            merge, text = cell.find("tcPr/vMerge"), _text(cell)
            if merge is not None and merge.get("val") != "restart":
                merged.append(len(cells))
                text = ""
            blanks = [""] * (_count(cell, "tcPr/gridSpan", 1) - 1)
            # A total that spans the last columns belongs under the amounts.
            cells += [*blanks, text] if cells and figure(text) else [text, *blanks]
            check_size(len(rows), len(cells), file)
        for at in merged if rows and any(map(figure, cells)) else ():
            cells[at] = rows[-1][at] if at < len(rows[-1]) and not figure(rows[-1][at]) else ""
        rows.append(cells)
    return rows


def _count(element: "Element", path: str, default: int) -> int:
    value = "" if (found := element.find(path)) is None else found.get("val", "")
    return int(value) if value.isdecimal() and len(value) < 4 else default


def _text(element: "Element") -> str:
    """The bar keeps figures on two lines from reading as one number."""
    lines = [" ".join(line.split()) for line in "".join(_pieces(element)).split("\n") if line.strip()]
    return (" | " if all(map(figure, lines)) else " ").join(lines)


def _pieces(element: "Element") -> Iterator[str]:
    for child in element:
        raised = child.find("rPr/vertAlign[@val='superscript']") is not None
        unseen = child.find("rPr/vanish")
        if child.tag in _NOT_SHOWN or (unseen is not None and unseen.get("val") not in ("0", "false")):
            continue
        if child.tag == "t":
            yield child.text or ""
        elif raised:  # A footnote's mark must not become a digit.
            yield "".join(_pieces(child)).translate(_RAISED)
        else:
            yield from _pieces(child)
            yield _MARKS.get(child.tag, "")
