"""The file that gives each answer. The page's buttons and `savefold answer` save the same one."""

import posixpath
import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from savefold.common.documents import dump_yaml
from savefold.common.problems import Choice, Question
from savefold.common.values import digest

PRICES = "shared/prices"
NO_DATE = "YYYY-MM-DD"
"""Stands in a candidate that a person has to give a date for."""


class AnswerFile(NamedTuple):
    folder: str
    """From the top of the workspace."""
    name: str
    text: str

    @property
    def id(self) -> str:
        """It holds only while the question does, so an earlier command cannot answer another."""
        return digest(*self)[:6]


def for_question(top: str, question: Question, choice: Choice, beside: bool = False) -> AnswerFile:
    """`top` is a bundle or `PRICES`. An answer about a price file or an award stands `beside` that file.

    All candidates share one name, so that a second cannot be saved beside the first.
    """
    folder, file = posixpath.split(question.file)
    name = f"answer-{_slug(file)}{digest(question.message, *(c.concept for c in question.candidates))[:6]}.md"
    return AnswerFile(f"{top}/{folder}" if beside and folder else top, name, choice.concept)


def for_match(item: Choice) -> AnswerFile:
    return AnswerFile(PRICES, f"match-{_slug(item.label)}{digest(item.concept)[:6]}.md", item.concept)


def for_facts(top: str, facts: Mapping[str, object]) -> AnswerFile:
    """`answers.js` writes the same from a form."""
    text = dump_yaml({"type": "facts", "facts": facts})
    return AnswerFile(top, f"facts-{next(iter(facts))}.md", f"---\n{text}---\n")


def _slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "".join(f"{word[:20]}-" for word in re.findall("[a-z0-9]+", letters)[:4])
