"""The numbers that belong to people's names for things, such as the 2.5 of `Pipe 2.5`.

A packet's sentences hold such names beside the product's own figures, and a page writes only the figures for
its locale. A run has the project's files before it, so it records which numbers are theirs.
"""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

from savefold.run.inputs import Inputs
from savefold.run.packet import Packet
from savefold.validate.evidence import ProjectEvidence

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD = re.compile(rf"{_NUMBER.pattern}|[^\W\d_]+")
_LIKE_A_FIGURE = re.compile(r"[.,]\d|-(?<!\w-)\d| [-x/+=] \d| (?<=\d )[A-Z]{3}\b")
"""A number with a mark or a sign, in a sum, or before a currency. Every locale writes others alike."""
_NEAR = 40


def phrases_at(text: str, start: int, end: int) -> list[str]:
    """A number with the word before it, and with the word after it. A sentence may cut a name short."""
    number = text[start:end]
    before = [f"{word} {number}" for word in _WORD.findall(text, max(0, start - _NEAR), start)[-1:]]
    after = [f"{number} {word}" for word in _WORD.findall(text, end, end + _NEAR)[:1]]
    return [phrase.casefold() for phrase in before + after] or [number]


def phrases_in(names: Iterable[str]) -> set[str]:
    return {
        phrase
        for name in filter(_LIKE_A_FIGURE.search, set(names))
        for number in _NUMBER.finditer(name)
        for phrase in phrases_at(name, *number.span())
    }


def named_numbers(packet: Packet, inputs: Inputs, evidence: ProjectEvidence | None) -> tuple[str, ...]:
    """The phrases whose number the packet has. A decided proposal may hold a name of earlier files."""
    rules = (inputs.sources.catalogue.kinds.get(miss.kind) for miss in packet.near_misses)
    reasons = [reason for rule in rules if rule for reason in rule.kind.when.values()]
    earlier = inputs.previous.named_numbers if inputs.previous else ()
    names = list(filter(_LIKE_A_FIGURE.search, {*reasons, *(_names(evidence) if evidence else ())}))
    held = set(_NUMBER.findall(packet.model_dump_json())) if names or earlier else set()

    def in_packet(text: str) -> bool:
        return not held.isdisjoint(_NUMBER.findall(text))

    return tuple(sorted(filter(in_packet, phrases_in(filter(in_packet, names)).union(earlier))))


def _names(evidence: ProjectEvidence) -> Iterator[str]:
    bundle, baseline = evidence.bundle, evidence.baseline
    yield from (*bundle.assets, *bundle.folder_names)
    for note in bundle.concepts.values():
        yield from (note.id, note.title, note.description)
    for table in baseline.accounts:
        yield from (table.sheet or "", table.member, *(column.header for column in table.columns))
    for field in ("description", "category", "unit"):
        yield from set(map(attrgetter(field), baseline.lines))
    # A column that was not needed may hold figures, which are no names.
    others = {text for line in baseline.lines if line.attributes for text in line.attributes.values()}
    yield from (text for text in others if not _NUMBER.fullmatch(text))
