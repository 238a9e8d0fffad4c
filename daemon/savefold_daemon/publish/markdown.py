"""Markdown from templates, with users' text kept as text."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment

from savefold.common.words import exact, money, percent
from savefold_daemon.publish.templating import environment
from savefold_daemon.publish.view import NAME_IN_TICKS

_MARKUP = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=]|^-(?!\d)")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_SUSPECT = re.compile(r"[\\`*\[\]<>|~_&#+=\x00-\x1f\x7f-\x9f\u2028\u2029]")
_BLANK_LINES = re.compile(r"\n\n\n+")
_WIDEST_PADDING = 60


class _Verbatim(str):
    """What needs no escaping: it has had it, or it is one line of an indented code block."""


def escaped(value: object) -> str:
    """On one line, and with nothing that Markdown would read as a link, a tag or a table cell."""
    if isinstance(value, _Verbatim):
        return value
    text = "" if value is None else str(value)
    if not _SUSPECT.search(text) and not text.startswith("-"):
        return text
    return _MARKUP.sub(r"\\\g<0>", _CONTROLS.sub(" ", text))


def _prose(message: str) -> _Verbatim:
    """Names in backticks stay so, and all else is escaped."""
    parts = NAME_IN_TICKS.split(message)
    return _Verbatim("".join(part if at % 2 else escaped(part) for at, part in enumerate(parts)))


def _table(rows: Iterable[Sequence[object]], headers: Sequence[str]) -> _Verbatim:
    """With its columns lined up, for those who read the plain text. A header after `>` is set right."""
    cells = [[header.lstrip(">") for header in headers], *([escaped(cell) for cell in row] for row in rows)]
    widths = [min(max(2, *map(len, column)), _WIDEST_PADDING) for column in zip(*cells, strict=True)]
    rights = [header.startswith(">") for header in headers]
    layout = "".join(f"| {{:{'<>'[right]}{width}}} " for right, width in zip(rights, widths, strict=True))
    rule = ["-" * (width - 1) + "-:"[right] for right, width in zip(rights, widths, strict=True)]
    return _Verbatim("\n".join(f"{layout.format(*row)}|" for row in (cells[0], rule, *cells[1:])))


def _amounts(currency: str | None, _locale: None = None) -> SimpleNamespace:
    """What `Amounts` is to a page. Markdown has no locale."""
    return SimpleNamespace(
        money=partial(money, currency=currency), plain=money, percent=percent, exact=exact, respelt=str
    )


@cache
def _templates() -> Environment:
    templates = environment("parts.md", finalize=escaped, keep_trailing_newline=True)
    # What a macro returns has been escaped piece by piece.
    templates.concat = lambda pieces: _Verbatim("".join(pieces))  # type: ignore[method-assign]
    templates.filters.update(verbatim=_Verbatim, prose=_prose, table=_table)
    templates.globals.update(amounts=_amounts)
    return templates


def render(template: str, **values: Any) -> str:
    """Each block puts blank lines around itself, and one is left between any two."""
    return _BLANK_LINES.sub("\n\n", _templates().get_template(template).render(values))
