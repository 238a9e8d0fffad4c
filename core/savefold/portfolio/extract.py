"""What the portfolio needs of one project, taken when the project is run.

That includes its draws. Projects add up draw by draw, so that no percentile is ever a sum of percentiles.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple, get_args

import numpy as np

from savefold.common.values import Band, Per
from savefold.decide.proposal import Proposal, State
from savefold.method import Simulation
from savefold.portfolio.attention import passed_over
from savefold.portfolio.overview import Opportunity, ProjectRow, Realised, TrackRecord
from savefold.portfolio.plan.menu import Menu, project_menu
from savefold.portfolio.plan.options import step_table
from savefold.portfolio.project import PERS, SUMS, Part, Savings, Totals, simulate, stated_in, years_counted
from savefold.validate.combine import band
from savefold.validate.draws import DRAWS, Draws, rounded

KEPT = 2000
"""The same draws of each project are kept, in two bytes each, so that 10,000 projects stay quick to add."""

_PARTS: tuple[Part, ...] = get_args(Part)
_SAID_ONCE = {
    name: ProjectRow.model_fields[name].default
    for name in (
        *("baseline", "outlook", "questions", "left_out", "former_currency"),
        *("waiting_for", "to_decide", "waits", "blocked"),
    )
}
"""What a row for an earlier currency leaves to the project's first row."""
_LEVELS = 65535
_HEAD = np.dtype([("per", "u1"), ("part", "u1"), ("low", "<f8"), ("step", "<f8")])


class Extract(NamedTuple):
    """In one currency."""

    row: ProjectRow
    draws: bytes
    steps: bytes
    opportunities: list[tuple[float, Opportunity]]
    outcomes: list[tuple[float, Realised]]
    """Each with the amount by which it is looked up among all the projects'."""
    menu: Menu


def extracts(
    key: str,
    about: ProjectRow,
    proposals: Sequence[Proposal],
    totals: Totals,
    simulation: Simulation,
    overtaken: Set[str] = frozenset(),
) -> Iterator[Extract]:
    """`about` holds the facts of the run and what needs people. The first extract keeps those."""
    totals = totals.but(currency=totals.currency or about.currency)
    proposals = stated_in(totals.currency, proposals)
    if not about.baseline:
        about = about.but(currency=totals.currency)
    parts = simulate(key, proposals, totals.uncounted, simulation)
    not_chosen = passed_over(proposals)
    savings = {s.currency: s for s in (totals, *totals.other_currencies) if s.combined or s.headroom}
    for currency in dict.fromkeys([about.currency, *savings]):
        own = [p for p in proposals if p.currency == currency and p.state != "withdrawn"]
        own = [p if p.project == about.project else p.but(project=about.project) for p in own]
        saved = savings.get(currency) or Savings(currency=currency)
        row = about if currency == about.currency else about.but(**_SAID_ONCE)
        current = [p for p in own if p.id not in overtaken]
        menu = project_menu(about.project, current if about.life == "active" else [])
        yield Extract(
            row.but(
                **{name: getattr(saved, name) for name in Savings.model_fields},
                proposals=dict(Counter[State](proposal.state for proposal in own)),
                track_record=_track_record(own),
            ),
            pack({(k.per, k.part): a.draws for k, a in parts.items() if k.currency == currency}),
            step_table(menu.clusters).astype("<f8").tobytes(),
            _opportunities([p for p in current if p.id not in not_chosen], set(totals.uncounted)),
            _outcomes(own),
            menu,
        )


def _opportunities(proposals: Sequence[Proposal], uncounted: set[str]) -> list[tuple[float, Opportunity]]:
    savings = (p for p in proposals if not p.suspicion and not p.headroom)
    offered = [p for p in savings if p.state == "open" and p.gate != "block" and p.net_value.p50 > 0]
    copied = Opportunity.model_fields.keys() - {"counted", "years"}
    return [
        (
            p.net_value.p50,
            Opportunity(
                **{name: getattr(p, name) for name in copied},
                counted=p.id not in uncounted,
                years=years_counted(p),
            ),
        )
        for p in offered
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
        if p.realised_saving is not None and not p.headroom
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


def pack(parts: Mapping[tuple[Per, Part], Draws]) -> bytes:
    """Each part is a head, and then its levels unless it is exact."""
    packed = []
    for (per, part), draws in sorted(parts.items()):
        kept = _thinned(draws) if np.ndim(draws) else np.array([draws])
        low, step = kept.min(), np.ptp(kept) / _LEVELS
        packed.append(np.array((PERS.index(per), _PARTS.index(part), low, step), _HEAD).tobytes())
        if step:
            packed.append(np.rint((kept - low) / step).astype("<u2").tobytes())
    return b"".join(packed)


def _thinned(draws: Draws) -> Draws:
    """The kept draws give the ranks, which tie a project to the others. All the draws give the amounts."""
    every = DRAWS // KEPT
    kept = np.empty(KEPT)
    kept[np.argsort(draws[:, : KEPT // 2], axis=None)] = np.sort(draws, axis=None)[every // 2 :: every]
    return kept


def _unpack(data: bytes) -> Iterator[tuple[Per, Part, float, Draws]]:
    start = 0
    while start < len(data):
        per, part, low, step = np.frombuffer(data, _HEAD, 1, start).item()
        start += _HEAD.itemsize
        yield PERS[per], _PARTS[part], low, np.frombuffer(data, "<u2", KEPT, start) * step if step else None
        start += 2 * KEPT if step else 0


class JointTotal:
    """The projects of one currency."""

    def __init__(self) -> None:
        self._rows: list[Savings] = []
        self._sums: dict[tuple[Per, Part], Draws] = {}
        self._uncertain: dict[tuple[Per, Part], set[int]] = {}

    def add(self, savings: Savings, packed: bytes) -> None:
        for per, part, low, above in _unpack(packed):
            self._sums[per, part] = self._sums.get((per, part), 0.0) + low
            if above is not None:
                self._sums[per, part] += above
                self._uncertain.setdefault((per, part), set()).add(len(self._rows))
        self._rows.append(savings)

    def fields(self) -> dict[str, Any]:
        """Those of `Savings`, but for the currency."""
        found: dict[str, Any] = {
            name: {per: self._band(name, per, parts) for per in PERS if self._has(per, parts)}
            for name, parts in SUMS.items()
        }
        found["realised"] = {
            per: rounded(math.fsum(row.realised.get(per, 0) for row in self._rows))
            for per in PERS
            if self._has(per, ("realised",))
        }
        return found

    def _has(self, per: Per, parts: Sequence[Part]) -> bool:
        return any((per, part) in self._sums for part in parts)

    def _band(self, name: str, per: Per, parts: Sequence[Part]) -> Band:
        if len(set().union(*(self._uncertain.get((per, part), ()) for part in parts))) > 1:
            return band(sum(self._sums.get((per, part), 0.0) for part in parts))
        # Exact amounts only shift the one uncertain project's band, which comes from all of its draws.
        bands = [each for row in self._rows if (each := getattr(row, name).get(per))]
        return Band(**{p: rounded(math.fsum(getattr(each, p) for each in bands)) for p in Band.model_fields})
