"""The paragraphs that a reader sees on a web page. No script is run, and no other file is fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from savefold.tables.formats.word import RAISED, Paragraph

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_MOST_RULES, _LONGEST_STYLE, _DEEPEST = 500, 2000, 100
_UNSEEN = (
    "head, script, style, template, noscript, iframe, object, title, desc, datalist, "
    "dialog:not([open]), [hidden], del, s, strike"
)
_BLOCKS = frozenset(
    ("address", "article", "aside", "blockquote", "caption", "dd", "details", "div", "dl", "dt", "figcaption",
     "figure", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "summary",
     "table", "tr", "ul", "h1", "h2", "h3", "h4", "h5", "h6")
)  # fmt: skip
_MARKS = {"br": " ", "td": " | ", "th": " | "}
_END = r"\s*(?:!important\s*)?(?:;|$)"
_WHITE = r"(?:white|#fff(?:fff)?|rgb\(\s*255\W+255\W+255\s*\))"
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|color\s*:\s*transparent"
    rf"|opacity\s*:\s*0(?:\.0\d*)?{_END}|font-size\s*:\s*(?:0[a-z%]*|[01](?:\.\d+)?p[xt]){_END}"
    r"|text-decoration[^;]*line-through"
    r"|(?:left|top|text-indent|margin-left)\s*:\s*-\d{4}|clip\s*:\s*rect\(\s*[01]\b)"
    r"|^(?=.*overflow\s*:\s*hidden).*(?<![\w-])(?:max-)?(?:height|width)\s*:\s*0(?![.\d])",
    re.IGNORECASE | re.DOTALL,
)
_WHITE_TEXT = re.compile(rf"(?<![\w-])color\s*:\s*{_WHITE}{_END}", re.IGNORECASE)
_BACKGROUND = re.compile(
    rf"background(?:-color|-image)?\s*:\s*+(?!{_WHITE}{_END}|none|transparent)", re.IGNORECASE
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_CONDITIONAL = re.compile(r"@media[^{};@]{0,200}?(?:print|\()[^{};@]*+\{(?:[^{}]*+\{[^{}]*+\})*+")
_RULE = re.compile(r"(?:^|(?<=[{};]))([^{};]++)\{([^{}]*+)\}")


def html_paragraphs(text: str) -> Iterator[Paragraph]:
    """A table's row is one paragraph."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(text)
    unseen = {node.mem_id for node in _unseen(page)}
    pieces: list[str] = []
    is_heading, cells = False, 0
    stack = [(page.root, True)] if page.root else []
    while stack:
        node, entering = stack.pop()
        if (tag := node.tag or "") == "-text":
            piece = node.text_content or ""
            pieces.append(piece.translate(RAISED) if node.parent and node.parent.tag == "sup" else piece)
        elif node.mem_id not in unseen:
            if tag in ("td", "th"):
                cells += 1 if entering else -1
            if tag == "tr" or (tag in _BLOCKS and not cells):
                if words := re.sub(r"(?: \|)+", " |", " ".join("".join(pieces).split())).strip("| "):
                    yield Paragraph(words, is_heading)
                pieces, is_heading = [], entering and bool(re.fullmatch(r"h\d", tag))
            else:
                pieces.append(_MARKS.get(tag, " " * (tag in _BLOCKS)))
            if entering:
                children = reversed(list(node.iter(include_text=True)))
                stack += [(node, False), *((child, True) for child in children)]
    if words := " ".join("".join(pieces).split()):
        yield Paragraph(words, False)


def _unseen(page: "LexborHTMLParser") -> Iterator["LexborNode"]:
    yield from page.css(_UNSEEN)
    styled = list(_styled(page))
    yield from (node for node, style in styled if _HIDING.search(style))
    # A style sheet in another file may put a colour behind anything.
    if not page.css_first("link[rel=stylesheet]"):
        coloured = {node.mem_id for node, style in styled if _BACKGROUND.search(style)}
        for node in (node for node, style in styled if _WHITE_TEXT.search(style)):
            if coloured.isdisjoint(islice(_lineage(node), _DEEPEST)):
                yield node


def _lineage(node: "LexborNode | None") -> Iterator[int]:
    while node is not None:
        yield node.mem_id
        node = node.parent


def _styled(page: "LexborHTMLParser") -> Iterator[tuple["LexborNode", str]]:
    """Each element with each of its styles that bears on whether it is seen."""
    from selectolax.lexbor import SelectolaxError

    for attribute, name in (("style", ""), ("color", "color:"), ("bgcolor", "background:")):
        for node in page.css(f"[{attribute}]"):
            yield node, name + (node.attributes[attribute] or "")[:_LONGEST_STYLE]
    sheets = (node.text() for node in page.css("style:not([media=print])"))
    rules = _RULE.findall(_CONDITIONAL.sub("", _COMMENT.sub("", "\n".join(sheets))))
    rules = [(selector, style[:_LONGEST_STYLE]) for selector, style in rules]
    bearing = (
        rule for rule in rules if any(each.search(rule[1]) for each in (_HIDING, _WHITE_TEXT, _BACKGROUND))
    )
    for selector, style in islice(bearing, _MOST_RULES):
        with suppress(SelectolaxError):  # A browser passes over a rule that it cannot read, too.
            yield from ((node, style) for node in page.css(selector.strip()))
