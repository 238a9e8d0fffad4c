"""The pages. Each is one file that loads nothing, and in which users' text stays text."""

import base64
import hashlib
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment
from markupsafe import Markup, escape
from rcssmin import cssmin
from rjsmin import jsmin

from savefold.bundle.names import ARCHIVE
from savefold.decide.amount import shown_limit
from savefold.tables.currencies import signs_of
from savefold_daemon.publish import charts
from savefold_daemon.publish.amounts import amounts
from savefold_daemon.publish.sitting import is_service, sitting_facts
from savefold_daemon.publish.templating import environment, source
from savefold_daemon.publish.view import NAME_IN_TICKS

AT_ONCE = 200
"""A page lays out this many rows or proposals when it opens, and the others when they are asked for."""

SHORT_LIST = 10
"""A list of no more rows needs no field to find one."""

_SAVING = ("dom.js", "save.js", "amount.js")
_DRAFTING = (*_SAVING, "drafts.js")
_NEEDS = {
    "<svg": ("charts.css",),
    "<div class=latest": ("months.css",),
    "<ul class=findings": ("findings.css",),
    "<div class=measured": ("measured.css",),
    '<table class="rows tight': ("tight.css",),
    '<section id="options"': ("options.css",),
    "<span class=tag>alternative": (*_DRAFTING, "alternatives.js"),
    '<section id="sitting"': (*_DRAFTING, "sitting.js", "form.css"),
    '<template id="verdict"': ("verdict.js", "cards.js"),
    '<div class="panel ask"': ("questions.css",),
    "<form class=answer": (*_SAVING, "answers.js", "answers.css"),
    "<form class=answer data-signs": ("facts.js",),
    '<input type="search"': ("tables.js",),
}
"""What each part of a packet's page needs. Users' text cannot pass for a part, as its `<` is escaped."""


def _needed_by(body: str) -> tuple[list[str], list[str]]:
    """The scripts and the styles."""
    names = dict.fromkeys(name for part, needs in _NEEDS.items() if part in body for name in needs)
    return [n for n in names if n.endswith(".js")], ["packet.css", *(n for n in names if n.endswith(".css"))]


@cache
def asset(*names: str) -> tuple[Markup, Markup]:
    """The product's own styles or scripts, minified, and the hash by which a page's policy lets them in."""
    text = (cssmin if "".join(names).endswith(".css") else jsmin)("".join(map(source, names)))
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Markup(text), Markup(f"'sha256-{digest}'")


def _moment(at: str) -> str:
    moment = datetime.fromisoformat(at)
    # The first and last days of the calendar cannot be moved to another time zone.
    moment = moment.astimezone(UTC) if 1 < moment.year < 9999 else moment
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"


def prose(message: str) -> str:
    if "`" not in message:
        return message
    return Markup(NAME_IN_TICKS.sub(lambda name: f"<code>{name[0][1:-1]}</code>", str(escape(message))))


def segment(name: str) -> str:
    """Part of a relative address. With `:` and `/` encoded, a name leads only to its own folder."""
    top, slash, rest = name.partition("/")
    parts = (top, *rest.split("/")) if slash and top.lower() == ARCHIVE else (name,)
    return "/".join(quote(part, safe="", errors="surrogateescape") for part in parts)


@cache
def _templates() -> Environment:
    templates = environment("parts.html", autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters.update(moment=_moment, prose=prose, segment=segment, shown_limit=shown_limit)
    templates.globals.update(
        asset=asset,
        signs_of=signs_of,
        amounts=amounts,
        charts=charts,
        AT_ONCE=AT_ONCE,
        SHORT_LIST=SHORT_LIST,
        sitting_facts=sitting_facts,
        is_service=is_service,
        needed_by=_needed_by,
    )
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def live(page: bytes, stamp: str, top: str) -> bytes:
    """A page as `serve` sends it: it may ask its server for news. `top` leads from it to the overview."""
    script, digest = asset("live.js")
    tag = Markup('<script data-stamp="{}" data-top="{}">{}</script>').format(stamp, top, script)
    allowed = page.replace(b"script-src ", f"connect-src 'self'; script-src {digest} ".encode(), 1)
    return allowed.replace(b"</body>", f"{tag}</body>".encode(), 1)
