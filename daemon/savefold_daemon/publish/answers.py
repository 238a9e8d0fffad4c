"""What is asked, and the file that gives each answer. The pages and `savefold answer` both list these."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from savefold.common.documents import dump_yaml
from savefold.common.problems import Choice, Question
from savefold.common.text import ascii_words
from savefold.common.values import digest
from savefold.prices.suggest import UncheckedLine
from savefold.run.packet import Packet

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


class Asked(NamedTuple):
    question: str
    choices: Sequence[tuple[Choice, AnswerFile]]


class PacketAnswers(NamedTuple):
    folder: str
    """The project's own, which also takes its facts."""
    costs: Sequence[Asked]
    award: Sequence[Asked]
    """As in the price history, an answer stands beside the file that it is about."""
    matches: Sequence[Asked]
    """One for each of the packet's `unchecked` lines."""


def in_packet(packet: Packet) -> PacketAnswers:
    folder, award = f"bundles/{packet.project}", packet.award.questions if packet.award else ()
    return PacketAnswers(
        folder,
        [_question(folder, each) for each in packet.baseline.questions],
        [_question(posixpath.dirname(f"{folder}/{each.file}"), each) for each in award],
        [_match(line) for line in packet.unchecked],
    )


def in_price_history(stored: Iterable[Mapping[str, Any]]) -> list[Asked]:
    """`stored` has the questions as the ledger keeps them, each with its file's path in the workspace."""
    questions = (Question(**{key: each[key] for key in Question.model_fields}) for each in stored)
    return [_question(posixpath.dirname(each.file), each) for each in questions]


def for_facts(folder: str, facts: Mapping[str, object]) -> AnswerFile:
    """`facts.js` writes the same from a form."""
    text = dump_yaml({"type": "facts", "facts": facts})
    return AnswerFile(folder, f"facts-{next(iter(facts))}.md", f"---\n{text}---\n")


def _question(folder: str, question: Question) -> Asked:
    """All candidates share one name, so that a second cannot be saved beside the first.

    The message is no part of it, since a page writes that for its locale.
    """
    name = _name("answer", posixpath.basename(question.file), *(c.concept for c in question.candidates))
    return Asked(question.message, [(c, AnswerFile(folder, name, c.concept)) for c in question.candidates])


def _match(line: UncheckedLine) -> Asked:
    choices = [(c, AnswerFile(PRICES, _name("match", c.label, c.concept), c.concept)) for c in line.nearest]
    return Asked(f'Is "{line.description}" the same item as one of these?', choices)


def _name(kind: str, about: str, *concepts: str) -> str:
    words = (word[:20] for word in ascii_words(about)[:4])
    return f"{'-'.join((kind, *words, digest(*concepts)[:6]))}.md"
