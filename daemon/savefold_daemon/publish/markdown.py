"""Markdown from templates, with users' text kept as text."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from savefold.common.words import counted, money, percent

_MARKUP = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=]|^-(?!\d)")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


class _Verbatim(str):
    """One line of an indented code block, where Markdown reads nothing."""


def escaped(value: object) -> str:
    """On one line, and with nothing that Markdown would read as a link, a tag or a table cell."""
    if isinstance(value, _Verbatim):
        return value
    return _MARKUP.sub(r"\\\g<0>", _CONTROLS.sub(" ", "" if value is None else str(value)))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        finalize=escaped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    templates.filters.update(money=money, percent=percent, counted=counted, verbatim=_Verbatim)
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)
