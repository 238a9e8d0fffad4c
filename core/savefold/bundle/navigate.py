"""Finds context the way a reader does: from the index, through links."""

import posixpath
import unicodedata
from collections import deque
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from savefold.bundle.concept import Concept
from savefold.bundle.read import Bundle

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().enable("table")


def links(concept: Concept) -> list[str]:
    """Where a note's links lead inside the bundle, as paths from its root. A target need not exist."""
    found = []
    for block in _markdown().parse(concept.body):
        for token in block.children or ():
            if token.type == "link_open" and (path := _resolve(concept.file, str(token.attrs["href"]))):
                found.append(path)
    return list(dict.fromkeys(found))


def _resolve(file: str, href: str) -> str | None:
    try:
        url = urlsplit(href)
    except ValueError:
        return None
    if url.scheme or url.netloc or not url.path:
        return None
    target = unicodedata.normalize("NFC", unquote(url.path))
    start = "" if target.startswith("/") else posixpath.dirname(file)
    path = posixpath.normpath(posixpath.join(start, target.lstrip("/")))
    return None if path.split("/")[0] == ".." else path


def index(bundle: Bundle, folder: str = "") -> Concept:
    """A folder's `index.md`, or one made up from what the folder holds."""
    file = posixpath.normpath(posixpath.join(folder, "index.md"))
    if file in bundle.indexes:
        return bundle.indexes[file]
    prefix = file.removesuffix("index.md")
    entries: dict[str, str] = {}
    for concept in bundle.concepts.values():
        if concept.file.startswith(prefix):
            name, slash, _ = concept.file.removeprefix(prefix).partition("/")
            title = " ".join((name if slash else concept.title).replace("[", "(").replace("]", ")").split())
            entries[name] = f"* [{title}]({quote(name)}{'/index.md' if slash else ''})"
    body = "\n".join(entries.values())
    return Concept(file, {}, body, body)


def context(bundle: Bundle) -> list[Concept]:
    """The concepts that can be reached from the root index, nearest first."""
    queue, seen, reached = deque([index(bundle)]), {"index.md"}, []
    while queue:
        for path in links(queue.popleft()):
            concept = bundle.concepts.get(path.removesuffix(".md"))
            if concept is None and path not in bundle.assets:
                concept = index(bundle, path.removesuffix("index.md"))
            if concept and concept.file not in seen:
                seen.add(concept.file)
                queue.append(concept)
                if concept.id in bundle.concepts:
                    reached.append(concept)
    return reached
