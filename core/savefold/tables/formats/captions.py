"""Which of the paragraphs above a table belong to it."""

import re
from collections.abc import Sequence

from savefold.tables.words import normalise_words, word_list

_LETTERHEAD, _SHORT_LINE = 12, 80
_LABELS = ("billed", "invoice", "invoice_number", "accounts", "period", "own_date")
_VALUE = re.compile(r"[:\d]")


def caption_of(paragraphs: Sequence[str], near: int = 2) -> str:
    """The nearest before a table, and those further up that give a bill's number, date or period.

    Any other may be about something else, such as the scale of an earlier table.
    """
    lines = _labelled(paragraphs[-near:] if near else ())
    further = _labelled(paragraphs[: max(len(paragraphs) - near, 0)][-_LETTERHEAD:])
    return "\n".join((*filter(_is_about_the_bill, further), *lines))


def _labelled(paragraphs: Sequence[str]) -> list[str]:
    """`Due date` stays with the date below it."""
    lines = [""]
    for text in paragraphs:
        is_label = not _VALUE.search(lines[-1]) and _VALUE.search(text) and ":" not in text
        if is_label or lines[-1].endswith(":"):
            lines[-1] = f"{lines[-1]} {text}".lstrip()
        else:
            lines.append(text)
    return list(filter(None, lines))


def _is_about_the_bill(line: str) -> bool:
    label, *value = _VALUE.split(line, maxsplit=1)
    known = {word for kind in _LABELS for name in word_list("bills")[kind] for word in name.split()}
    words = set(normalise_words(label).split())
    return bool(value and words) and len(line) <= _SHORT_LINE and words <= known
