"""Tables in Markdown and HTML."""

import re
from typing import TYPE_CHECKING

from savefold.tables.formats.align import Span, align, whole_figures
from savefold.tables.formats.captions import caption_of
from savefold.tables.table import Table, check_size

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_DIVIDER = re.compile(r"-[ :]*\||\|[ :]*-")
_BREAK = re.compile(r"(?=<br\b|</(?:p|div|td|th|h\d)>)", re.IGNORECASE)
_LINE_END = "\u2028"
"""White space that tells a break on the page from one in its source."""
_SPACES = re.compile(rf"[^\S{_LINE_END}]+")
_NODES_BEFORE = 12
_BLOCK_END = re.compile(r"(?=</(?:p|div|tr|li|h\d)>)", re.IGNORECASE)


def markdown_tables(file: str, text: str) -> list[Table]:
    if not _DIVIDER.search(text):
        return []
    from markdown_it import MarkdownIt

    tables: list[Table] = []
    rows: list[list[str]] = []
    numbers: list[int] = []
    before: list[str] = []
    for token in MarkdownIt().enable("table").parse(text):
        if token.type == "tr_open":
            rows.append([])
            numbers.append(token.map[0] + 1 if token.map else 0)
        elif token.type == "inline":
            parts = (" " if part.type == "html_inline" else part.content for part in token.children or ())
            (rows[-1] if rows else before).append("".join(parts))
        elif token.type == "table_close":
            name = f"table {len(tables) + 1}"
            tables.append(Table(file, name, rows.copy, caption=caption_of(before), numbers=numbers))
            rows, numbers, before = [], [], []
    return tables


def _page(text: str) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(_BREAK.sub(_LINE_END, text))
    page.strip_tags(["script", "style", "sup", "head", "del", "s", "strike"])
    return page


def html_prose(text: str) -> str:
    """The prose of a page, a paragraph a line."""
    page = _page(_BLOCK_END.sub("\n", " ".join(text.split())))
    page.strip_tags(["table"])
    return page.text().replace(_LINE_END, " ")


def html_tables(file: str, text: str) -> list[Table]:
    tables: list[Table] = []
    for node in _page(text).css("table"):
        lines = _lines(node, file)
        if any(span.right - span.left > 1 or span.text in ("$", ")") for line in lines for span in line):
            rows = align([whole_figures(line) for line in lines], file)
        else:
            width = int(max((span.right for line in lines for span in line), default=0))
            check_size(len(lines), width, file)
            cells = ({span.left: span.text for span in line} for line in lines)
            rows = [[row.get(at, "") for at in range(width)] for row in cells]
        if len(rows) > 1:
            tables.append(Table(file, f"table {len(tables) + 1}", rows.copy, caption=_caption(node)))
    return tables


def _children(node: "LexborNode", *tags: str) -> list["LexborNode"]:
    return [child for child in node.iter() if child.tag in tags]


def _lines(table: "LexborNode", file: str) -> list[list[Span]]:
    lines: list[list[Span]] = []
    taken_until: dict[int, int] = {}
    for group in _children(table, "thead", "tbody") + _children(table, "tfoot"):
        for row in _children(group, "tr"):
            line, at = [], 0
            for cell in _children(row, "td", "th"):
                while taken_until.get(at, 0) > len(lines):
                    at += 1
                width, height = _extent(cell, "colspan"), _extent(cell, "rowspan")
                check_size(len(lines), at + width, file)
                if height > 1:
                    taken_until.update(dict.fromkeys(range(at, at + width), len(lines) + height))
                text = "" if cell.css_first("table") else " ".join(cell.text().replace("\u200b", "").split())
                if text:
                    line.append(Span(at, at + width, text))
                at += width
            lines.append(line)
    return lines


def _extent(cell: "LexborNode", name: str) -> int:
    value = (cell.attributes.get(name) or "").strip()
    return min(max(int(value), 1), 200) if value.isdecimal() and len(value) < 6 else 1


def _caption(table: "LexborNode") -> str:
    near = [" ".join(caption.text().split()) for caption in _children(table, "caption")]
    further: list[str] = []
    node: LexborNode | None = table
    for step in range(2 * _NODES_BEFORE):
        if node is None:
            break
        if node.prev is None:
            node = node.parent
            continue
        node = node.prev
        if node.tag == "table" or (node.is_element_node and node.css_first("table")):
            break
        is_near = step < _NODES_BEFORE and sum(map(len, near)) <= 200
        if text := _SPACES.sub(" ", node.text() or "").strip(" ")[-300:]:
            (near if is_near else further).insert(0, text)
    lines = _paragraphs(near)
    return caption_of([*_paragraphs(further), *lines], len(lines))


def _paragraphs(texts: list[str]) -> list[str]:
    return list(filter(None, map(str.strip, " ".join(texts).split(_LINE_END))))
