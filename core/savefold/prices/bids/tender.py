"""The bids for one contract, and which of them was agreed."""

import datetime
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from typing import Literal

from savefold.baseline.lines import Line
from savefold.baseline.reading import Ambiguous, exact
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.common.words import listed
from savefold.prices.items import words
from savefold.tables.words import normalise_words

UNNAMED = "the priced bill"

Standing = Literal["won", "lost", "incomplete", "not valid"]


class PriceInstructions(ReadingInstructions):
    """A person's answers about a bid tab or a priced bill."""

    date: datetime.date | None = None
    project: str | None = None
    winner: str | None = None
    estimate: str | None = None
    """Whose figures are the estimate, where the name does not say so."""


@cache
def phrases(kind: str) -> tuple[str, ...]:
    return tuple(map(normalise_words, words()["phrases"][kind]))


def has_phrase(text: str, kind: str) -> bool:
    padded = f" {normalise_words(text)} "
    return any(f" {phrase} " in padded for phrase in phrases(kind))


def is_estimate(name: str) -> bool:
    """`Engineer's` is the owner's, while `Acme Engineers` bids."""
    spelt = normalise_words(name)
    firm = "engineers" in spelt.split()[1:] and not has_phrase(spelt.replace("engineers", ""), "estimate")
    return spelt in ("engineer", "ee") or (has_phrase(name, "estimate") and not firm)


@dataclass(frozen=True, eq=False)
class Bid:
    name: str
    lines: Mapping[Hashable, Line]
    """By a key that the other bids have for the same item."""
    rank: int | None = None
    """As the file states it."""
    void: bool = False

    @cached_property
    def total(self) -> Decimal:
        return sum((line.amount for line in self.lines.values()), Decimal(0))


@dataclass(frozen=True)
class Tender:
    project: str
    date: datetime.date | None
    bids: tuple[Bid, ...]
    """The lowest first."""
    winner: Bid
    estimate: Bid | None = None
    currency: str = ""

    def standing(self, bid: Bid) -> Standing:
        if bid is self.winner:
            return "won"
        if bid.void:
            return "not valid"
        return "lost" if _required(self.bids) <= bid.lines.keys() else "incomplete"


def tender_of(
    project: str, date: datetime.date | None, offers: Sequence[Bid], currency: str, costs: PriceInstructions
) -> Tender | None:
    """None if the file itself shows that none of these bids won."""
    estimates = [each for each in offers if plain(each.name) == plain(costs.estimate or "\0")] or [
        each for each in offers if (each.rank == 0 or is_estimate(each.name)) and each.name != costs.winner
    ]
    bids = sorted((each for each in offers if each not in estimates), key=lambda bid: (bid.total, bid.name))
    if not (winner := _winner(project, bids, costs)):
        return None
    return Tender(project, date, tuple(bids), winner, next(iter(estimates), None), currency)


def _required(bids: Sequence[Bid]) -> set[Hashable]:
    """An item that most bidders pass over is an option."""
    priced = Counter(key for bid in bids for key, line in bid.lines.items() if line.amount)
    return {key for key, count in priced.items() if 2 * count >= len(bids)}


def _winner(project: str, bids: Sequence[Bid], costs: PriceInstructions) -> Bid | None:
    if costs.winner:
        named = [bid for bid in bids if plain(costs.winner) == plain(bid.name)]
        named = named or [bid for bid in bids if plain(costs.winner) in plain(bid.name)]
        if len(named) == 1:
            return named[0]
        if not costs.project or plain(costs.project) == plain(project):
            raise _whose(f"`winner: {costs.winner}` in {costs.concept_file} is not one of its bids", bids)
    valid = [bid for bid in bids if not bid.void]
    if any(bid.rank for bid in valid):
        # The publisher's rank also knows of rules that the prices do not show.
        passed_over = {bid.rank for bid in bids if bid.void}
        first = next(rank for rank in range(1, len(bids) + 2) if rank not in passed_over)
        if len(valid := [bid for bid in valid if bid.rank == first]) == 1:
            return valid[0]
    if not valid:
        return None
    required = _required(valid)
    complete = [bid for bid in valid if required <= bid.lines.keys()]
    if not complete:
        raise _whose(f"no bid for {project} prices every item", valid, project)
    lowest, *others = complete
    if others and others[0].total == lowest.total:
        raise _whose(f"the lowest bids for {project} are equal", complete, project)
    if others and not all(lowest.lines[key].amount for key in required):
        raise _whose(f"the lowest bid for {project} has a zero, so it may be incomplete", complete, project)
    return lowest


def _whose(problem: str, bids: Sequence[Bid], project: str = "") -> Ambiguous:
    about = {"project": project} if project else {}
    return Ambiguous(
        f"{problem}. The bids are {listed([f'{bid.name} ({exact(bid.total)})' for bid in bids])}. Which won?",
        [(f"{bid.name} won", {"winner": bid.name, **about}) for bid in bids],
    )
