"""Puts the projects' extracts together."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from savefold.decide.proposal import State
from savefold.portfolio.attention import AUTHORS
from savefold.portfolio.awards import awaited, award_record, portfolio_outlook
from savefold.portfolio.extract import JointTotal, summed
from savefold.portfolio.overview import (
    LISTED,
    CurrencyTotals,
    Opportunity,
    Portfolio,
    ProjectRow,
    Realised,
    Waiting,
)
from savefold.portfolio.plan.options import ladder
from savefold.portfolio.project import PERS
from savefold.validate.draws import rounded

Largest = Callable[[str | None], tuple[Sequence[Opportunity], Sequence[Realised]]]
"""The largest of each in a currency."""


class _CurrencyGroup:
    def __init__(self) -> None:
        self.rows: list[ProjectRow] = []
        self.total, self.steps = JointTotal(), bytearray()
        self.forecast = JointTotal()
        """Of the projects in the portfolio's outlook."""


def assemble(extracts: Iterable[tuple[ProjectRow, bytes, bytes]], largest: Largest) -> Portfolio:
    """Takes each project's row, draws and steps, by name."""
    groups, rows = defaultdict[str | None, _CurrencyGroup](_CurrencyGroup), []
    for row, draws, steps in extracts:
        group = groups[row.currency]
        rows.append(row)
        group.rows.append(row)
        group.total.add(row, draws)
        group.steps += steps
        if row.headroom and (outlook := awaited(row)) and outlook.award:
            group.forecast.add(row, draws)
    currencies = [
        _totals(currency, group, largest)
        for currency, group in groups.items()
        # A project that is left out may have nothing to add up.
        if any(row.baseline or row.proposals for row in group.rows)
    ]
    return Portfolio(
        as_of=max((row.at for row in rows), default=None),
        currencies=tuple(sorted(currencies, key=lambda c: (-c.projects, c.currency or "~"))),
        waiting=_waiting(rows),
        projects=tuple(rows),
    )


def _totals(currency: str | None, group: _CurrencyGroup, largest: Largest) -> CurrencyTotals:
    rows, proposals = group.rows, Counter[State]()
    for row in rows:
        proposals.update(row.proposals)
    opportunities, outcomes = largest(currency)
    return CurrencyTotals(
        currency=currency,
        **group.total.fields(),
        projects=len(rows),
        left_out=sum(row.left_out is not None for row in rows),
        baseline={
            per: rounded(math.fsum(amounts))
            for per in PERS
            if (amounts := [row.baseline[per] for row in rows if per in row.baseline])
        },
        outlook=portfolio_outlook(rows, group.forecast.fields()["headroom"]),
        awards=award_record(rows),
        proposals=dict(sorted(proposals.items())),
        opportunities=tuple(opportunities),
        outcomes=tuple(outcomes),
        track_record=summed(row.track_record for row in rows),
        ladder=ladder(np.frombuffer(group.steps, "<f8").reshape(-1, 3)),
    )


def _waiting(rows: Iterable[ProjectRow]) -> tuple[Waiting, ...]:
    counts = defaultdict[str, Counter[str]](Counter)
    for row in rows:
        for who, count in (*row.waiting_for.items(), (AUTHORS, row.questions)):
            if count:
                counts[who][row.project] += count
    found = [
        Waiting(
            who=who,
            count=projects.total(),
            project_count=len(projects),
            projects=tuple(name for name, _ in projects.most_common(LISTED)),
        )
        for who, projects in counts.items()
    ]
    return tuple(sorted(found, key=lambda waiting: (-waiting.count, waiting.who)))
