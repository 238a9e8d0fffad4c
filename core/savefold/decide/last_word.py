"""Which verdicts are their experts' last word. Only what a verdict says, and when it arrived, decide that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from savefold.decide.proposal import Proposal, StandingVerdict
from savefold.decide.verdict import Verdict
from savefold.validate.result import Claim

_NEVER = datetime.min.replace(tzinfo=UTC)
_RECEIVED_WITHIN = timedelta(seconds=1)
"""The time of arrival is cut to whole seconds."""


@dataclass(frozen=True, eq=False)
class ReceivedVerdict:
    """A verdict that the inbox accepted, and that has not been refused."""

    number: int
    verdict: Verdict
    seen: Proposal
    issued: str
    """When the figures that the expert saw were first shown."""
    received: str
    arrival: int
    """Files that were found together share this, and so have no order."""
    owner: str = ""
    authorised: bool = False
    """Experts were listed when it arrived, so its file's owner has been checked."""
    conflict_copy: bool = False
    """A sync tool kept it from a clash, so its arrival says nothing about when it was written."""
    word: str | None = None
    """The first word of its receipt so far. None while it is new."""
    promoted: bool = False
    """It has carried a promotion."""

    @property
    def approves(self) -> bool:
        return self.verdict.decision == "approved"

    @cached_property
    def said(self) -> StandingVerdict:
        words = self.verdict.model_dump(include={"expert", "decision", "rationale", "reason", "saving"})
        at = self.verdict.written(self.issued)
        return StandingVerdict(**words, at=at.isoformat() if at else self.received)


class Place(NamedTuple):
    """The greater is the later. Verdicts whose order is not known have the same."""

    time: datetime = _NEVER
    arrival: int = -1
    ahead: datetime = _NEVER
    """Orders files that arrive together from a clock that runs fast."""


def places(entries: Iterable[ReceivedVerdict]) -> Iterator[tuple[ReceivedVerdict, Place]]:
    """By `at`, where that tells when a verdict was written. Any other follows all that arrived before it."""
    top, top_is_dated, used = Place(), False, set[datetime]()
    for arrival, found in groupby(sorted(entries, key=lambda e: e.arrival), key=lambda e: e.arrival):
        written = {entry: entry.verdict.written(entry.issued) for entry in found}
        ahead = {e: at for e, at in written.items() if at and at > _latest_possible(e)}
        # A time that came before has been left unchanged in an edited file.
        dated = {e: at for e, at in written.items() if at and e not in ahead and at not in used}
        newest, before, before_is_dated = max([top.time, *dated.values()]), top, top_is_dated
        for entry in written:
            fast_clock = ahead[entry] if len(ahead) == len(written) else _NEVER
            place = Place(dated.get(entry, newest), arrival, fast_clock)
            if entry.conflict_copy and before != Place() and not (entry in dated and before_is_dated):
                place = min(place, before)
            if place > top:
                top, top_is_dated = place, entry in dated
            yield entry, place
        used.update(dated.values())


def _latest_possible(entry: ReceivedVerdict) -> datetime:
    return datetime.fromisoformat(entry.received) + _RECEIVED_WITHIN


class LastWords:
    """Among the opinions on proposals that share claims. An objection is any opinion but an approval.

    An approval is of one whole proposal. It falls to its expert's later objection on any of its claims, and
    to their later approval of that proposal. An objection holds on each claim until its expert speaks on it
    again.
    """

    def __init__(self, opinions: Sequence[ReceivedVerdict]) -> None:
        self._parts = _parts({entry.seen.id: entry.seen for entry in opinions}.values())
        self.standing: set[ReceivedVerdict] = set()
        self.revoked: set[ReceivedVerdict] = set()
        """The approvals that their own expert has objected to since."""
        self._objections: dict[int, list[ReceivedVerdict]] = defaultdict(list)
        by_signer: dict[str, list[ReceivedVerdict]] = defaultdict(list)
        for entry in opinions:
            by_signer[entry.verdict.signer].append(entry)
        for own in by_signer.values():
            self._add(list(places(own)))

    def objections_to(self, proposal: str) -> list[ReceivedVerdict]:
        """Those that hold on any of its claims, whichever version of it they were made about."""
        found = {entry for part in self._parts[proposal] for entry in self._objections[part]}
        return sorted(found, key=lambda entry: entry.number)

    def _add(self, placed: Sequence[tuple[ReceivedVerdict, Place]]) -> None:
        last_word: dict[int, Place] = {}
        last_objection: dict[int, Place] = {}
        last_approval: dict[str, Place] = {}
        for entry, place in sorted(placed, key=lambda pair: pair[1]):
            on_its_parts = dict.fromkeys(self._parts[entry.seen.id], place)
            last_word |= on_its_parts
            if entry.approves:
                last_approval[entry.seen.id] = place
            else:
                last_objection |= on_its_parts
        for entry, place in placed:
            parts = self._parts[entry.seen.id]
            if not entry.approves:
                for part in (part for part in parts if last_word[part] == place):
                    self.standing.add(entry)
                    self._objections[part].append(entry)
            elif any(last_objection.get(part, place) > place for part in parts):
                self.revoked.add(entry)
            elif last_approval[entry.seen.id] == place:
                self.standing.add(entry)


def _parts(proposals: Iterable[Proposal]) -> dict[str, set[int]]:
    """Claims that the very same proposals make are one part, so a thousand lines cost no more than one."""
    parts: dict[str, set[int]] = defaultdict(set)
    for part, ids in enumerate({tuple(ids) for ids in _claimants(proposals).values()}):
        for id in ids:
            parts[id].add(part)
    return parts


def _claimants(proposals: Iterable[Proposal]) -> dict[Claim, list[str]]:
    claimants: dict[Claim, list[str]] = defaultdict(list)
    for proposal in proposals:
        for claim in proposal.claims:
            claimants[claim].append(proposal.id)
    return claimants


def sharing_claims(entries: Sequence[ReceivedVerdict]) -> list[list[ReceivedVerdict]]:
    """The verdicts in groups, so that no two groups' proposals share a claim."""
    proposals = {entry.seen.id: entry.seen for entry in entries}
    claimants, first_of = _claimants(proposals.values()), dict[str, str]()
    groups: dict[str, list[ReceivedVerdict]] = defaultdict(list)
    for entry in entries:
        reached = [entry.seen.id]
        while reached:
            if (id := reached.pop()) not in first_of:
                first_of[id] = entry.seen.id
                reached += (other for claim in proposals[id].claims for other in claimants.pop(claim, ()))
        groups[first_of[entry.seen.id]].append(entry)
    return list(groups.values())
