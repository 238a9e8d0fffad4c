"""One project's totals."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from savefold.common.values import Band, Per, Value
from savefold.decide.cover import counted_elsewhere
from savefold.decide.proposal import PROMOTED, UNDECIDED, Proposal
from savefold.method import Simulation
from savefold.validate.combine import at_figure, band, compatible, stacked
from savefold.validate.draws import Draws, chance, rounded
from savefold.validate.stack import most_saved, unconstrained

Bands = Mapping[Per, Band]
Life = Literal["active", "closed", "removed"]
"""A closed project is finished or archived. A removed one has lost its folder. Both keep their decisions."""
Part = Literal["realised", "approved", "evidenced", "generic", "headroom"]

PERS: tuple[Per, ...] = ("once", "yearly")
SUMS: Mapping[str, tuple[Part, ...]] = {
    "combined": ("realised", "approved", "evidenced", "generic"),
    "proposed": ("evidenced", "generic"),
    "approved": ("approved",),
    "evidenced": ("evidenced",),
    "generic": ("generic",),
    "headroom": ("headroom",),
}
"""The parts that each band of `Savings` is made of."""


class Savings(Value):
    """In one currency, net of overlap and alternatives. Each saving is in one of the first three."""

    currency: str | None = None
    proposed: Bands = {}
    """What the undecided proposals that are not blocked add to the approved and the realised."""
    approved: Bands = {}
    """Approved and not yet realised, at the expert's own figure where one was given."""
    realised: Mapping[Per, float] = {}
    """The outcomes that experts have reported."""
    evidenced: Bands = {}
    """The part of `proposed` that rests on the project's own evidence."""
    generic: Bands = {}
    """The rest of `proposed`: what the proposals on generic starting values add."""
    combined: Bands = {}
    """Proposed, approved and realised together."""
    headroom: Bands = {}
    """Price checks on an estimate, whether undecided or promoted. They are in no other total."""


class Totals(Savings):
    uncounted: tuple[str, ...] = ()
    """Undecided proposals that are in no total: the lesser alternatives, those without a prerequisite,
    a quote's price checks after its award, and what is held while the bundle has questions."""
    other_currencies: tuple[Savings, ...] = ()
    """What was approved before the project changed its currency."""


class PartKey(NamedTuple):
    currency: str | None
    per: Per
    part: Part


class PartSaving(NamedTuple):
    draws: Draws
    proposals: list[Proposal]


def project_totals(
    project: str, proposals: Sequence[Proposal], simulation: Simulation, set_aside: Collection[str] = ()
) -> Totals:
    """`set_aside` names those that cannot be saved as things stand, unless they are promoted already."""
    # A packet lists today's offers first, and they are in today's currency.
    today = next((p.currency for p in proposals if p.currency and p.state != "withdrawn"), None)
    proposals = stated_in(today, proposals)
    waiting = _waiting(proposals)
    settled = _promoted(proposals)
    # Headroom never displaces a saving.
    possible = [p for p in waiting if not p.headroom and p.id not in set_aside]
    savings = {p.id for p in compatible(possible, settled)}
    settled += [p for p in waiting if p.id in savings]
    counted = savings | {p.id for p in compatible([p for p in waiting if p.headroom], settled)}
    uncounted = tuple(sorted(p.id for p in waiting if p.id not in counted))
    parts = simulate(project, proposals, uncounted, simulation)
    currencies = dict.fromkeys([today, *(key.currency for key in parts)])
    first, *others = (_savings(currency, parts) for currency in currencies)
    return Totals(**dict(first), uncounted=uncounted, other_currencies=tuple(others))


def stated_in(currency: str | None, proposals: Sequence[Proposal]) -> list[Proposal]:
    """What was judged before a project stated its currency is in that currency."""
    return [p.but(currency=currency) if currency and not p.currency else p for p in proposals]


def simulate(
    project: str, proposals: Sequence[Proposal], uncounted: Collection[str], simulation: Simulation
) -> dict[PartKey, PartSaving]:
    """The surer a saving, the earlier it takes its share of a line. Headroom is of what is left."""
    left_out = set(uncounted)
    waiting = [p for p in _waiting(proposals) if p.id not in left_out]
    ordered = [*_promoted(proposals), *sorted(waiting, key=lambda p: (p.basis == "generic", p.id))]
    ordered.sort(key=lambda p: p.headroom)
    parts: dict[PartKey, PartSaving] = {}
    for proposal, saving in zip(ordered, stacked(ordered, chance(simulation, project)), strict=True):
        key = PartKey(proposal.currency, proposal.saving.per, _part(proposal))
        before, members = parts.get(key) or PartSaving(0.0, [])
        members.append(proposal)
        parts[key] = PartSaving(before + saving, members)
    return {key: _reported(a.proposals) if key.part == "realised" else a for key, a in parts.items()}


def as_it_counts(proposal: Proposal) -> Proposal:
    """At its outcome, else at the expert's own figure, else as it was forecast."""
    outcome = proposal.realised_saving
    if outcome is None:
        return proposal.as_approved()
    if outcome >= (nothing_taken := -proposal.measure.value_lost):
        return at_figure(proposal, outcome)
    # A loss must not leave more of its lines for other measures to save.
    return at_figure(proposal, outcome).but(impacts=at_figure(proposal, nothing_taken).impacts)


def years_counted(proposal: Proposal) -> int:
    """The years that its net value covers. 0 if all of it falls at once."""
    sums = proposal.economics
    return sums.years if proposal.saving.per == "yearly" or sums.other_costs else 0


def counted_once(proposals: Sequence[Proposal]) -> Iterator[Proposal]:
    """The promoted ones as they count, each without the lines on which another has its claim."""
    promoted = [proposal for proposal in proposals if proposal.state in PROMOTED]
    elsewhere = counted_elsewhere(promoted)
    for proposal in map(as_it_counts, promoted):
        if proposal.id not in elsewhere:
            yield proposal
        elif impacts := tuple(i for i in proposal.impacts if i.line_key not in elsewhere[proposal.id]):
            weight = max(0.0, min(unconstrained(impacts) / (unconstrained(proposal.impacts) or 1), 1.0))
            yield proposal.but(
                impacts=impacts,
                measure=proposal.measure.but(value_lost=proposal.measure.value_lost * weight),
                implementation_cost=proposal.implementation_cost * weight,
                realised_saving=proposal.realised_saving and proposal.realised_saving * weight,
            )


def _waiting(proposals: Sequence[Proposal]) -> list[Proposal]:
    return [p for p in proposals if p.state in UNDECIDED and p.gate != "block" and not p.suspicion]


def _promoted(proposals: Sequence[Proposal]) -> list[Proposal]:
    return sorted(counted_once(proposals), key=lambda p: (p.state != "realised", p.id))


def _part(proposal: Proposal) -> Part:
    if proposal.headroom:
        return "headroom"
    if proposal.state in UNDECIDED:
        return "generic" if proposal.basis == "generic" else "evidenced"
    return "realised" if proposal.state == "realised" else "approved"


def _reported(realised: list[Proposal]) -> PartSaving:
    """An outcome is money that was counted, so outcomes add up: but never to more than their lines cost."""
    most = most_saved(impact.but(cap=1.0) for proposal in realised for impact in proposal.impacts)
    return PartSaving(min(math.fsum(p.realised_saving or 0 for p in realised), most), realised)


def _savings(currency: str | None, parts: Mapping[PartKey, PartSaving]) -> Savings:
    fields: dict[str, dict[Per, Band | float]] = {name: {} for name in ("realised", *SUMS)}
    for per in PERS:
        found = {key.part: amount for key, amount in parts.items() if key[:2] == (currency, per)}
        realised = found["realised"].draws if "realised" in found else 0.0
        if "realised" in found:
            fields["realised"][per] = rounded(realised)
        bands: dict[tuple[Part, ...], Band] = {}
        for name, wanted in SUMS.items():
            if present := tuple(part for part in wanted if part in found):
                if present not in bands:
                    most = most_saved(i for part in present for p in found[part].proposals for i in p.impacts)
                    draws = sum(found[part].draws for part in present)
                    bands[present] = band(draws, most + max(realised, 0.0) * ("realised" in present))
                fields[name][per] = bands[present]
    return Savings.model_validate({"currency": currency, **fields})
