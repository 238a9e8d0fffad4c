"""What the report keeps of one project: an entry per saving, carried on from run to run.

A packet shows only today's proposals. An entry also knows when it was first proposed, approved and realised.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from zlib import crc32

from savefold.common.values import Per
from savefold.decide.proposal import PROMOTED, UNDECIDED, Proposal, State
from savefold.decide.verdict import Decision
from savefold.portfolio.project import counted_once, stated_in
from savefold.validate.combine import Relations, stacked
from savefold.validate.draws import LIKELY, rounded
from savefold.validate.stack import most_saved

_TURNED_DOWN: tuple[State, ...] = ("rejected", "deferred")
_EARLIEST = "2000"
"""A verdict that is dated before this has a slip in its year, or comes from a clock that was never set."""


class ReportEntry(NamedTuple):
    """Days are in UTC, as `2026-09-30`. Amounts are net of overlap, so they add up."""

    id: str
    title: str
    currency: str | None
    per: Per
    state: State
    forecast: float
    """The likely saving that its packet shows for it alone."""
    proposed_on: str
    proposed: float
    approved_on: str | None = None
    approved: float | None = None
    realised_on: str | None = None
    realised: float | None = None
    marks: str = ""
    """Those of `marks_of`, between spaces."""


class RunFacts(NamedTuple):
    """What the entries need of a packet."""

    at: str
    currency: str | None
    proposals: Sequence[Proposal]
    uncounted: Sequence[str]
    overtaken: frozenset[str]
    offering: bool
    """False while the project is closed, removed or unreadable, which withdraws all that is undecided."""


def marks_of(proposal: Proposal) -> set[str]:
    """Two versions of a proposal share one of these, whatever has become of its words, figures and id."""
    return {proposal.idea, *(f"{crc32(repr(tuple(claim)).encode()):x}" for claim in proposal.claims)}


def carried_on(before: Sequence[ReportEntry], run: RunFacts) -> list[ReportEntry]:
    """The project's entries after one more run."""
    shown = (p for p in run.proposals if p.state != "withdrawn" and not (p.headroom or p.suspicion))
    savings = stated_in(run.currency, [p for p in shown if p.gate != "block" or p.state in PROMOTED])
    known = {entry.id: entry for entry in before}
    first_day: dict[str, str] = {}
    for entry in sorted(before, key=lambda entry: entry.proposed_on, reverse=True):
        first_day |= dict.fromkeys((entry.id, *entry.marks.split()), entry.proposed_on)
    entries = {p.id: _dated(p, known.get(p.id), first_day, run) for p in savings}

    # The earlier takes its share of a line first, so that a later one leaves past quarters as they were.
    counted = sorted(_one_of_each_alternative(savings, run), key=lambda p: entries[p.id].proposed_on)
    proposed = _net_of_overlap(counted)
    if not run.offering:
        proposed |= {id: entry.proposed for id, entry in known.items()}
    promoted = [p.but(realised_saving=None) for p in savings if p.state in PROMOTED]
    promoted.sort(key=lambda p: (entries[p.id].approved_on, p.id))
    approved, realised = _net_of_overlap(list(counted_once(promoted))), _outcomes(savings)
    current = [
        entry._replace(
            proposed=proposed.get(id, 0.0),
            approved=approved.get(id, 0.0) if entry.approved_on else None,
            realised=realised.get(id, 0.0) if entry.realised_on else None,
        )
        for id, entry in entries.items()
    ]
    taken = {mark for entry in current if entry.proposed for mark in entry.marks.split()}
    shown_marks = {mark for entry in current for mark in entry.marks.split()}
    for entry in (entry for entry in before if entry.id not in entries):
        if entry.state in _TURNED_DOWN or not run.offering:
            if taken.isdisjoint(entry.marks.split()):
                current.append(_left_behind(entry, run))
        elif shown_marks.isdisjoint(entry.marks.split()):
            # It counts for nothing, but keeps its day in case a slip in the files is mended.
            current.append(_left_behind(entry, run)._replace(proposed=0.0))
    return current


def _dated(
    proposal: Proposal, before: ReportEntry | None, first_day: dict[str, str], run: RunFacts
) -> ReportEntry:
    """A corrected approval or outcome keeps its day."""
    marks, today = marks_of(proposal), _day(run.at)
    entry = ReportEntry(
        proposal.id,
        proposal.title,
        proposal.currency,
        proposal.saving.per,
        "withdrawn" if proposal.id in run.overtaken else proposal.state,
        proposal.saving.p50,
        min((first_day[mark] for mark in (proposal.id, *marks) if mark in first_day), default=today),
        0.0,
        marks=" ".join(sorted(marks)),
    )
    approved_on, realised_on = (before.approved_on, before.realised_on) if before else (None, None)
    if proposal.state in PROMOTED:
        entry = entry._replace(approved_on=approved_on or _decided_on(proposal, "approved", today))
    if proposal.state == "realised":
        entry = entry._replace(realised_on=realised_on or _decided_on(proposal, "realised", today))
    return entry


def _day(at: str) -> str:
    return datetime.fromisoformat(at).astimezone(UTC).date().isoformat()


def _decided_on(proposal: Proposal, decision: Decision, today: str) -> str:
    """The day of the last verdict that it took, but never a day to come."""
    times = (said.at for said in proposal.verdicts if said.decision == decision)
    return min(today, max((_day(at) if _EARLIEST < at < "9" else today for at in times), default=today))


def _one_of_each_alternative(savings: Sequence[Proposal], run: RunFacts) -> list[Proposal]:
    """The approved one, else the one in the packet's totals, else the largest."""
    left_out = set(run.uncounted) - run.overtaken
    ordered = sorted(
        (p for p in savings if p.id not in left_out),
        key=lambda p: (
            p.state not in PROMOTED,
            p.state not in UNDECIDED or p.id in run.overtaken,
            -p.saving.p50,
            p.id,
        ),
    )
    losers: set[int] = set()
    for one, other in sorted(Relations(ordered).alternatives()):
        if one not in losers:
            losers.add(other)
    return [proposal for position, proposal in enumerate(ordered) if position not in losers]


def _net_of_overlap(proposals: Sequence[Proposal]) -> dict[str, float]:
    """Each one's likely saving, less the share that those before it have taken from its lines."""
    users = Counter(key for proposal in proposals for key in proposal.line_keys)
    sharing = [p for p in proposals if any(users[key] > 1 for key in p.line_keys)]
    amounts = {proposal.id: proposal.saving.p50 for proposal in proposals}
    for proposal, added in zip(sharing, stacked(sharing, LIKELY), strict=True):
        if proposal.likely_saving > 0:
            amounts[proposal.id] = rounded(proposal.saving.p50 * min(added / proposal.likely_saving, 1.0))
    return amounts


def _outcomes(savings: Sequence[Proposal]) -> dict[str, float]:
    """As in the totals, outcomes add up, but never to more than their lines cost."""
    groups = defaultdict[tuple[str | None, Per], list[Proposal]](list)
    for proposal in counted_once([p for p in savings if p.state == "realised"]):
        groups[proposal.currency, proposal.saving.per].append(proposal)
    amounts: dict[str, float] = {}
    for group in groups.values():
        most = most_saved(impact.but(cap=1.0) for proposal in group for impact in proposal.impacts)
        reported = math.fsum(proposal.realised_saving or 0 for proposal in group)
        share = most / reported if reported > most else 1.0
        amounts |= {proposal.id: rounded((proposal.realised_saving or 0) * share) for proposal in group}
    return amounts


def _left_behind(entry: ReportEntry, run: RunFacts) -> ReportEntry:
    """It was proposed, and that stays true although the packet no longer shows it."""
    return entry._replace(
        currency=entry.currency or run.currency,
        state=entry.state if entry.state in _TURNED_DOWN else "withdrawn",
        approved_on=None,
        approved=None,
        realised_on=None,
        realised=None,
    )
