"""What makes two measures similar: their structure, and never the words of a rationale."""

import math
from collections.abc import Iterable, Iterator
from heapq import nlargest
from typing import Literal, NamedTuple, get_args

from savefold.baseline.lines import Line
from savefold.common.text import plain
from savefold.common.words import money
from savefold.prices.items import may_share_code, wording
from savefold.validate.result import Impact, ValidatedProposal

Level = Literal["project", "item", "code", "size", "kind", "category"]
LEVELS: tuple[Level, ...] = get_args(Level)
"""The closest match first."""

LINES_OF_A_MEASURE = 5
_LONGEST = 200


class Scope(NamedTuple):
    level: Level
    name: str
    words: str = ""

    @property
    def key(self) -> str:
        return f"{self.level}:{self.name}"


def kind_name(kind: str | None) -> str:
    return plain(kind or "")


def of_kind(kind: str, lines: Iterable[Line | Impact], currency: str | None) -> list[Scope]:
    """Size is that of the largest line, which is known before any forecast is."""
    name, least = kind_name(kind), 10 ** math.floor(math.log10(max([1, *(line.cost for line in lines)])))
    sized = f"the kind {kind} on lines of {money(least)} to {money(least * 10, currency)}"
    return [Scope("size", f"{least} {currency or ''} {name}", sized), Scope("kind", name, f"the kind {kind}")]


def of_lines(lines: Iterable[Line | Impact], most: int = LINES_OF_A_MEASURE) -> Iterator[Scope]:
    """The scopes of the largest lines."""
    for line in nlargest(most, lines, key=lambda line: line.cost):
        description, code, category = line.description[:_LONGEST], plain(line.code), line.category[:_LONGEST]
        if item := wording(description):
            yield Scope("item", item, f'the item "{description}"')
        if code:
            # A code that may be a mere position in a table counts only with the item's first word.
            name = code if may_share_code(code, "", item) else f"{code} {item.partition(' ')[0]}"
            yield Scope("code", name[:_LONGEST], f"the cost code {line.code[:_LONGEST]}")
        if category:
            yield Scope("category", plain(category), f'the category "{category}"')


def of_proposal(proposal: ValidatedProposal) -> list[Scope]:
    """The first is the proposal's own idea, which no other project shares."""
    scopes = [Scope("project", proposal.idea, "this project"), *of_lines(proposal.impacts)]
    if proposal.kind:
        scopes += of_kind(proposal.kind, proposal.impacts, proposal.currency)
    return list({scope.key: scope for scope in scopes}.values())
