"""Word documents. python-docx is not used, as it passes over tracked insertions and the cells of forms."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from savefold.common.errors import InputError
from savefold.tables.formats.captions import caption_of
from savefold.tables.formats.packed import DAMAGE, Room, members, read_member
from savefold.tables.formats.xml import MAX_XML_BYTES, parse_xml
from savefold.tables.numbers import figure
from savefold.tables.table import Contents, Table, check_size

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# Tracked deletions, the old copy of a text box, and a table inside a cell, which is a table of its own.
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "tbl", "pPr")
_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "p": "\n", "noBreakHyphen": "-"}
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_HEADING = re.compile(r"heading \d|title", re.IGNORECASE)
"""Word keeps these names for its own styles in every language."""
_TINY = ("0", "1", "2", "3")
"""Sizes, in half points."""


class Paragraph(NamedTuple):
    text: str
    is_heading: bool


def _members(file: str, data: bytes, name: str, required: bool = False) -> list["Element"]:
    try:
        found = [each for each in members(data) if re.fullmatch(rf"word/(?:{name})\d*\.xml", each.filename)]
        if required and len(found) != 1:
            raise zipfile.BadZipFile
        Room(file, data, MAX_XML_BYTES).take(sum(each.file_size for each in found))
        archive = zipfile.ZipFile(io.BytesIO(data))
        parts = [read_member(archive, each) for each in found]
    except DAMAGE:
        cause = "it is not a Word document that can be read: it is damaged, locked or still being written"
        raise InputError(cause, "Save it again as DOCX, without a password.", file=file) from None
    return [parse_xml(file, xml) for xml in parts]


def word_paragraphs(file: str, data: bytes) -> Iterator[Paragraph]:
    """Those that a reader sees, with the footnotes last. A table's row is one paragraph."""
    (body,) = _members(file, data, "document", required=True)
    styles = [style for part in _members(file, data, "styles") for style in part.iter("style")]
    headings = {
        style.get("styleId")
        for style in styles
        if _HEADING.fullmatch(_value(style, "name")) or _has_outline_level(style)
    }
    hiding = {style.get("styleId", "") for style in styles if _is_hidden(style)} - {""}
    for part in (body, *_members(file, data, "footnotes|endnotes")):
        _drop_unseen(part, hiding, on_white=body.find("background") is None)
        blocks = [(block, text) for block in _blocks(part) for text in _block_texts(block) if text]
        if blocks and part is not body:
            yield Paragraph(part.tag.capitalize(), True)
        for block, text in blocks:
            style = _value(block, "pPr/pStyle")
            yield Paragraph(
                text, style in headings or style.startswith("Heading") or _has_outline_level(block)
            )


def word_margins(file: str, data: bytes) -> str:
    parts = _members(file, data, "header|footer")
    watermarks = (shape.get("string", "") for part in parts for shape in part.iter("textpath"))
    return "\n".join((*(_text(block) for part in parts for block in part.iter("p")), *watermarks))


def _block_texts(block: "Element") -> list[str]:
    if block.tag == "p":
        return [_text(block)]
    rows = (row for row in _parts(block, "tr") if row.find("trPr/del") is None)
    return [" | ".join(filter(None, map(_text, _parts(row, "tc")))) for row in rows]


def _drop_unseen(parent: "Element", hiding: set[str], on_white: bool, by_style: bool = False) -> None:
    """White text may be seen in a table, a drawing or on shading, as any of them can have a colour."""
    for child in list(parent):
        shaded = any(
            _value(child, f"{of}/shd", "fill") not in ("", "auto", "FFFFFF") for of in ("pPr", "rPr")
        )
        white = on_white and not shaded and child.tag not in ("tbl", "drawing", "pict")
        if child.tag == "r" and (
            by_style
            or _value(child, "rPr/rStyle") in hiding
            or _value(child, "rPr/sz") in _TINY
            or (white and _value(child, "rPr/color") == "FFFFFF" and child.find("rPr/highlight") is None)
        ):
            parent.remove(child)
        elif len(child) and not child.tag.endswith("Pr"):
            _drop_unseen(child, hiding, white, by_style or _value(child, "pPr/pStyle") in hiding)


def _value(element: "Element", path: str, name: str = "val") -> str:
    return "" if (found := element.find(path)) is None else found.get(name, "")


def _has_outline_level(element: "Element") -> bool:
    return _value(element, "pPr/outlineLvl") not in ("", "9")


def _is_hidden(element: "Element") -> bool:
    """What is struck through counts as deleted."""
    styles = element.find("rPr")
    return styles is not None and any(
        each.tag in ("vanish", "strike", "dstrike") and each.get("val") not in ("0", "false")
        for each in styles
    )


def read_word(file: str, data: bytes) -> Contents:
    (body,) = _members(file, data, "document", required=True)
    tables: list[Table] = []
    prose: list[str] = []
    used = 0
    for block in _blocks(body):
        if block.tag == "p":
            prose += filter(None, [_text(block)])
        elif len(rows := _rows(file, block)) > 1:
            tables.append(
                Table(file, f"table {len(tables) + 1}", rows.copy, caption=caption_of(prose[used:]))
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
    value = _value(element, path)
    return int(value) if value.isdecimal() and len(value) < 4 else default


def _text(element: "Element") -> str:
    """The bar keeps figures on two lines from reading as one number."""
    lines = [" ".join(line.split()) for line in "".join(_pieces(element)).split("\n") if line.strip()]
    return (" | " if all(map(figure, lines)) else " ").join(lines)


def _pieces(element: "Element") -> Iterator[str]:
    for child in element:
        raised = child.find("rPr/vertAlign[@val='superscript']") is not None
        if child.tag in _NOT_SHOWN or _is_hidden(child):
            continue
        if child.tag == "t":
            yield child.text or ""
        elif raised:  # A footnote's mark must not become a digit.
            yield "".join(_pieces(child)).translate(RAISED)
        else:
            yield from _pieces(child)
            yield _MARKS.get(child.tag, "")
