"""The paragraphs that a reader sees on a web page. No script is run, and no other file is fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from savefold.tables.formats.word import RAISED, Paragraph

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_MOST_RULES = 500
_UNSEEN = (
    "head, script, style, template, noscript, iframe, object, title, desc, datalist, "
    "dialog:not([open]), [hidden]"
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
    r"|(?:left|top|text-indent|margin-left)\s*:\s*-\d{4}|clip\s*:\s*rect\(\s*[01]\b)"
    r"|^(?=.*overflow\s*:\s*hidden).*(?<![\w-])(?:max-)?(?:height|width)\s*:\s*0(?![.\d])",
    re.IGNORECASE | re.DOTALL,
)
_WHITE_TEXT = re.compile(rf"(?<![\w-])color\s*:\s*{_WHITE}{_END}", re.IGNORECASE)
_BACKGROUND = re.compile(
    rf"(?:background[\w-]*\s*:|bgcolor\s*=)[\s\"']*+(?!{_WHITE}|none|transparent)", re.IGNORECASE
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_CONDITIONAL = re.compile(r"@media[^{};]{0,200}?(?:print|\()[^{};]*+\{(?:[^{}]*+\{[^{}]*+\})*+")
_RULE = re.compile(r"(?:^|(?<=[{};]))([^{};]++)\{([^{}]*+)\}")


def html_paragraphs(text: str) -> Iterator[Paragraph]:
    """A table's row is one paragraph."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(text)
    unseen = {node.mem_id for node in _unseen(page, on_white=not _BACKGROUND.search(text))}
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


def _unseen(page: "LexborHTMLParser", on_white: bool) -> Iterator["LexborNode"]:
    from selectolax.lexbor import SelectolaxError

    def hides(style: str) -> bool:
        return bool(_HIDING.search(style[:2000]) or (on_white and _WHITE_TEXT.search(style[:2000])))

    yield from page.css(_UNSEEN)
    yield from (node for node in page.css("[style]") if hides(node.attributes.get("style") or ""))
    yield from (node for node in page.css("font[color]") if hides(f"color:{node.attributes['color']}"))
    sheets = (node.text() for node in page.css("style:not([media=print])"))
    rules = _RULE.findall(_CONDITIONAL.sub("", _COMMENT.sub("", "\n".join(sheets))))
    for selector in islice((selector for selector, style in rules if hides(style)), _MOST_RULES):
        with suppress(SelectolaxError):  # A browser passes over a rule that it cannot read, too.
            yield from page.css(selector.strip())
