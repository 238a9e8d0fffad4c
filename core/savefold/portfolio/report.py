"""The report for management: the projects' entries, added up by quarter, year and project."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from savefold.common.values import Per
from savefold.decide.proposal import UNDECIDED
from savefold.portfolio.entries import ReportEntry
from savefold.portfolio.project import PERS, Life
from savefold.validate.draws import rounded


class ReportedProject(NamedTuple):
    folder: str
    title: str
    life: Life
    confidential: bool
    entries: Sequence[ReportEntry]


class Stages(NamedTuple):
    """One saving can be in all three, so they are never added to each other."""

    proposed: float = 0.0
    approved: float = 0.0
    realised: float = 0.0


class ReportYear(NamedTuple):
    year: int
    total: Stages
    quarters: dict[int, Stages]

    @property
    def largest(self) -> float:
        return max(map(max, self.quarters.values()))


class Statement(NamedTuple):
    """The savings of one currency that are either all one-off or all yearly."""

    currency: str | None
    per: Per
    total: Stages
    years: list[ReportYear]
    projects: list[tuple[ReportedProject, Stages]]
    """Those that have approved most come first. Each holds only this statement's entries."""
    undecided: float
    """The part of the proposed that still waits for a decision."""
    unrealised: float
    """The part of the approved that has no outcome yet."""


def quarter_of(day: str) -> tuple[int, int]:
    return int(day[:4]), (int(day[5:7]) + 2) // 3


def statements(projects: Iterable[ReportedProject], today: str) -> list[Statement]:
    """The currency with the most projects comes first."""
    groups = defaultdict[str | None, dict[Per, list[ReportedProject]]](lambda: {per: [] for per in PERS})
    for project in projects:
        for currency, per in {(entry.currency, entry.per) for entry in project.entries}:
            own = [entry for entry in project.entries if (entry.currency, entry.per) == (currency, per)]
            groups[currency][per].append(project._replace(entries=own))
    order = sorted(groups, key=lambda currency: (-sum(map(len, groups[currency].values())), currency or "~"))
    return [
        _statement(currency, per, members, today)
        for currency in order
        for per, members in groups[currency].items()
        if members
    ]


def _statement(currency: str | None, per: Per, projects: list[ReportedProject], today: str) -> Statement:
    entries = [entry for project in projects for entry in project.entries]
    by_project = [(project, added(map(_stages, project.entries))) for project in projects]
    return Statement(
        currency,
        per,
        added(total for _, total in by_project),
        _years(entries, quarter_of(today)),
        sorted(by_project, key=lambda pair: (-pair[1].approved, -pair[1].proposed, pair[0].folder)),
        rounded(math.fsum(entry.proposed for entry in entries if entry.state in UNDECIDED)),
        rounded(math.fsum(entry.approved or 0 for entry in entries if entry.state == "approved")),
    )


def _years(entries: Iterable[ReportEntry], now: tuple[int, int]) -> list[ReportYear]:
    """Each quarter from the first entry until now, the empty ones too."""
    amounts = defaultdict[tuple[int, int], list[Stages]](list)
    for entry in entries:
        amounts[quarter_of(entry.proposed_on)].append(Stages(proposed=entry.proposed))
        if entry.approved_on:
            amounts[quarter_of(entry.approved_on)].append(Stages(approved=entry.approved or 0))
        if entry.realised_on:
            amounts[quarter_of(entry.realised_on)].append(Stages(realised=entry.realised or 0))
    first, last, years = min(amounts), max(now, *amounts), []
    for year in range(first[0], last[0] + 1):
        quarters = {n: added(amounts[year, n]) for n in (1, 2, 3, 4) if first <= (year, n) <= last}
        years.append(ReportYear(year, added(quarters.values()), quarters))
    return years


def _stages(entry: ReportEntry) -> Stages:
    return Stages(entry.proposed, entry.approved or 0, entry.realised or 0)


def added(amounts: Iterable[Stages]) -> Stages:
    return Stages(*(round(math.fsum(column), 2) for column in zip(*amounts, strict=True)))
