"""What people have said in notes beside the price files: how to read one, and which wordings are one item."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from savefold.baseline.answers import both
from savefold.baseline.sources.files import find_file
from savefold.bundle.concept import Concept, parse_concept
from savefold.bundle.keys import own_keys
from savefold.common.documents import dump_yaml
from savefold.common.errors import InputError, nearest
from savefold.common.problems import Question, typed
from savefold.common.text import decode
from savefold.common.values import Many, Value
from savefold.prices.bids.tender import PriceInstructions
from savefold.prices.items import wording
from savefold.tables.units import normal_unit

_TYPES = ("costs", "match")


class Match(Value):
    """A person's word that several wordings are one item."""

    item: str
    same_as: Many[str]
    unit: str = ""

    @property
    def concept(self) -> str:
        keys = {"type": "match", "item": self.item, "unit": self.unit, "same_as": list(self.same_as)}
        return f"---\n{dump_yaml(keys)}---\n"


class Matched(NamedTuple):
    wording: str
    """The one that stands for all of its item's wordings."""
    file: str


Matches = Mapping[tuple[str, str], Matched]
"""By wording and unit."""


@dataclass
class PriceNotes:
    answers: dict[str, PriceInstructions] = field(default_factory=dict)
    """By the file that they are about."""
    matches: Matches = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    in_doubt: set[str] = field(default_factory=set)
    """The files whose answer cannot be read."""

    def about(self, file: str) -> PriceInstructions:
        return self.answers.get(file) or PriceInstructions(file=posixpath.basename(file))


def is_note(file: str) -> bool:
    return file.lower().endswith(".md")


def read_notes(files: Mapping[str, bytes]) -> PriceNotes:
    concepts, questions = [], []
    for file in filter(is_note, sorted(files)):
        try:
            concepts.append(parse_concept(file, decode(files[file], file)))
        except InputError as error:
            questions.append(Question.about(error))
    notes = notes_in(concepts, [file for file in files if not is_note(file)])
    notes.questions += questions
    return notes


def notes_in(concepts: Iterable[Concept], files: Sequence[str]) -> PriceNotes:
    notes, matches = PriceNotes(), []
    for concept in (each for each in concepts if not each.deprecated):
        try:
            if concept.type == "match":
                matches.append(
                    (concept.file, typed(Match, own_keys(concept, Match.model_fields), concept.file))
                )
            elif concept.type == "costs":
                _add_answer(concept, files, notes)
            elif meant := nearest(concept.type, _TYPES, 0.75):
                cause = f"the type `{concept.type}` is not known, but looks like `{meant}`"
                raise InputError(cause, f"Write `type: {meant}`.", file=concept.file)
        except InputError as error:
            notes.questions.append(Question.about(error))
    notes.matches = _joined(matches)
    return notes


def _add_answer(concept: Concept, files: Sequence[str], notes: PriceNotes) -> None:
    name = str(concept.meta.get("file", ""))
    if not (file := find_file(name, PriceInstructions(id=concept.id, file=name), files)):
        cause = f"it names the file `{name}`, which is not there"
        raise InputError(cause, "Correct or remove it.", file=concept.file)
    try:
        keys = own_keys(concept, PriceInstructions.model_fields)
        answer = typed(PriceInstructions, keys | {"id": concept.id}, concept.file)
        answer = answer.but(file=posixpath.basename(file))
        if earlier := notes.answers.get(file):
            if not (merged := both(earlier, answer)):
                cause = f"it and {earlier.concept_file} say different things about {file}"
                raise InputError(cause, "Keep one.", file=concept.file)
            answer = merged
    except InputError as error:
        notes.in_doubt.add(file)
        raise InputError(
            error.cause, f"{error.cure} {file} is left out until then.", file=error.file
        ) from None
    notes.answers[file] = answer


def _joined(matches: Iterable[tuple[str, Match]]) -> Matches:
    """Two wordings that each match a third match each other."""
    groups: dict[tuple[str, str], set[str]] = {}
    said_in: dict[tuple[str, str], str] = {}
    for file, match in matches:
        unit, texts = normal_unit(match.unit), set(map(wording, (match.item, *match.same_as)))
        group = texts.union(*(groups.get((text, unit), ()) for text in texts))
        groups |= {(text, unit): group for text in group}
        said_in = {(text, unit): file for text in texts} | said_in
    return {key: Matched(min(group), said_in[key]) for key, group in groups.items()}
