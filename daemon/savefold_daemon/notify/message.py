"""The words of a notification. Of all that people have written, it holds only the names of folders.

Questions, troubles and proposals quote files, and any file may be confidential.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from savefold.common.text import plain
from savefold.common.words import counted
from savefold_daemon.ledger.news import News

_NAMED_AT_MOST = 10
_LONGEST_NAME = 80
_INERT = {ord(sign): ord(sign) + 0xFEE0 for sign in '!"#$%&*:;<=>@[\\]^`{|}~'}
"""Their full-width forms read the same, and no chat takes them for markup, a link or a mention."""


class Notification(NamedTuple):
    subject: str
    body: str


def notification(items: Sequence[News], folder_of: Callable[[str], str | None]) -> Notification:
    """`folder_of` gives None for a project that may be confidential."""
    troubles, questions, proposals = (
        Counter(item.project for item in items if item.project and item.kind == kind)
        for kind in ("trouble", "question", "proposal")
    )
    own = sorted(item.key for item in items if not item.project)
    topics, parts = [], []
    if troubles or own:
        topics.append("trouble")
        lines = [*(f"- {subject}" for subject in own), *_projects(troubles, folder_of)]
        parts.append(["savefold is in trouble with the following. `savefold status` says why.", *lines])
    if questions:
        topics.append(counted(len(questions), "project needs", "projects need") + " an answer")
        parts.append(["An answer is needed from the authors of:", *_projects(questions, folder_of)])
    if proposals:
        topics.append(f"new proposals in {counted(len(proposals), 'project')}")
        parts.append(["New proposals wait for a verdict in:", *_projects(proposals, folder_of, "proposal")])
    parts.append(["The overview, outbox/index.html, leads to each project."])
    return Notification(f"savefold: {', '.join(topics)}", "\n\n".join(map("\n".join, parts)))


def _projects(counts: Counter[str], folder_of: Callable[[str], str | None], noun: str = "") -> Iterator[str]:
    named = unnamed = 0
    for key in sorted(counts, key=lambda key: (-counts[key], key)):
        if named == _NAMED_AT_MOST:
            break
        if folder := folder_of(key):
            named += 1
            yield f"- {_as_text(folder)}" + (f" ({counted(counts[key], noun)})" if noun else "")
        else:
            unnamed += 1
    if named == _NAMED_AT_MOST and len(counts) > named:
        yield f"- {counted(len(counts) - named, 'more project')}"
    elif unnamed:
        yield f"- {counted(unnamed, 'project')} that may be confidential"


def _as_text(name: str) -> str:
    shown = "".join(letter if letter.isprintable() else " " for letter in name[:_LONGEST_NAME])
    return shown.translate(_INERT) + "…" * (len(name) > _LONGEST_NAME)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", plain(text)))


def quotes_any(secrets: Iterable[str]) -> Callable[[str], bool]:
    """Whether a folder's name holds one of these names, in any letter case and punctuation."""
    known = {f" {words} " for words in map(_words, secrets) if words}

    def quotes(folder: str) -> bool:
        words = f" {_words(folder)} "
        return any(secret in words for secret in known)

    return quotes
