"""What the portfolio needs of one project. It is taken when the project is run."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from savefold.common.values import Per
from savefold.decide.proposal import Proposal, State
from savefold.portfolio import joint
from savefold.portfolio.overview import LISTED, Opportunity, ProjectRow, Realised, TrackRecord
from savefold.portfolio.plan.ladder import step_table
from savefold.portfolio.plan.menu import Menu, project_menu
from savefold.portfolio.project import PERS, Savings, Totals, simulate, stated_in
from savefold.validate.draws import rounded
from savefold.validate.evidence import Simulation


class Extract(NamedTuple):
    """In one currency."""

    row: ProjectRow
    draws: bytes
    steps: bytes
    opportunities: list[tuple[float, Opportunity]]
    outcomes: list[tuple[float, Realised]]
    """Each with its rank among all the projects'."""
    menu: Menu


def extracts(
    about: ProjectRow, proposals: Sequence[Proposal], totals: Totals, simulation: Simulation
) -> Iterator[Extract]:
    """`about` holds the facts of the run. The savings and all that comes from proposals are filled in."""
    totals = totals.but(currency=totals.currency or about.currency)
    proposals = stated_in(totals.currency, proposals)
    if not about.baseline:
        about = about.but(currency=totals.currency)
    parts = simulate(about.project, proposals, totals.uncounted, simulation)
    savings = {s.currency: s for s in (totals, *totals.other_currencies) if s.combined}
    for currency in dict.fromkeys([about.currency, *savings]):
        own = [p for p in proposals if p.currency == currency and p.state != "withdrawn"]
        saved = savings.get(currency) or Savings(currency=currency)
        row = about if currency == about.currency else about.but(baseline={}, questions=0)
        menu = project_menu(about.project, own)
        yield Extract(
            row.but(
                **{name: getattr(saved, name) for name in Savings.model_fields},
                proposals=dict(Counter[State](proposal.state for proposal in own)),
                waiting_for=waiting_for(own),
                track_record=_track_record(own),
            ),
            joint.pack({(k.per, k.part): a.draws for k, a in parts.items() if k.currency == currency}),
            step_table(menu.clusters).astype("<f8").tobytes(),
            _opportunities(own, set(totals.uncounted)),
            _outcomes(own),
            menu,
        )


def waiting_for(proposals: Iterable[Proposal]) -> dict[str, int]:
    undecided = (p for p in proposals if p.state in ("open", "held") and p.gate != "block")
    return dict(Counter(role for proposal in undecided for role in proposal.roles or ("any expert",)))


def _opportunities(proposals: Sequence[Proposal], uncounted: set[str]) -> list[tuple[float, Opportunity]]:
    offered = [p for p in proposals if p.state == "open" and p.gate != "block" and p.net_value.p50 > 0]
    copied = Opportunity.model_fields.keys() - {"counted"}
    return [
        (
            p.expected_value,
            Opportunity(**{name: getattr(p, name) for name in copied}, counted=p.id not in uncounted),
        )
        for p in sorted(offered, key=lambda p: p.expected_value, reverse=True)[:LISTED]
    ]


def _outcomes(proposals: Sequence[Proposal]) -> list[tuple[float, Realised]]:
    copied = Realised.model_fields.keys() - {"forecast"}
    return [
        (
            max(p.saving.p50, abs(p.realised_saving or 0)),
            Realised(**{name: getattr(p, name) for name in copied}, forecast=p.saving),
        )
        for p in proposals
        if p.state == "realised"
    ]


def _track_record(proposals: Sequence[Proposal]) -> dict[Per, TrackRecord]:
    return summed(
        {
            p.saving.per: TrackRecord(
                measures=1,
                within_band=int(p.saving.p10 <= p.realised_saving <= p.saving.p90),
                forecast=p.saving.p50,
                realised=p.realised_saving,
            )
        }
        for p in proposals
        if p.realised_saving is not None
    )


def summed(records: Iterable[Mapping[Per, TrackRecord]]) -> dict[Per, TrackRecord]:
    listed = [record for record in records if record]
    return {
        per: TrackRecord(
            measures=sum(record.measures for record in found),
            within_band=sum(record.within_band for record in found),
            forecast=rounded(math.fsum(record.forecast for record in found)),
            realised=rounded(math.fsum(record.realised for record in found)),
        )
        for per in PERS
        if (found := [record[per] for record in listed if per in record])
    }
