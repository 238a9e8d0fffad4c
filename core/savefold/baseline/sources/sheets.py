"""One file's costs, where its sheets or tables may repeat, summarise or add to each other."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from savefold.baseline.answers import extended, keys_of
from savefold.baseline.billing.files import summarise_table, summary_of
from savefold.baseline.billing.read import read_export
from savefold.baseline.billing.resaved import header_of
from savefold.baseline.billing.summary import ExportSummary, Wanted
from savefold.baseline.by_month.read import ByMonth
from savefold.baseline.columns.grid import Grid, grids_of
from savefold.baseline.lines import HeaderMemory, Source
from savefold.baseline.reading import Reading, Remark, Topic, exact
from savefold.baseline.resolve import Resolver
from savefold.baseline.series.members import bills_among
from savefold.baseline.sources.choices import (
    MAX_CANDIDATES,
    CandidateAnswer,
    ReadingOrQuestion,
    distinct,
    explore,
)
from savefold.baseline.sources.evidence import Subject, shows_money
from savefold.baseline.sources.overlap import TableReading, own_money, reconciled
from savefold.bundle.data import Project, ReadingInstructions, TableInstructions
from savefold.common.text import plain
from savefold.common.values import Per
from savefold.common.words import listed
from savefold.tables.currencies import one_currency
from savefold.tables.formats import Table, is_document, is_in_report

_NEW_ITEMS = 0.8
"""Tables are likelier parts than versions if more than this share of their descriptions differ."""


@dataclass(frozen=True, eq=False)
class Part:
    """One table of a file."""

    table: Table
    name: str
    read: Callable[[ReadingInstructions], Reading]
    size: int
    blank: ReadingInstructions
    grid: Grid | None = None
    """None for a cloud export."""

    @property
    def in_report(self) -> bool:
        return self.grid is not None and is_in_report(self.table)

    def shows_money(self, subject: Subject) -> bool:
        is_read = not self.without_guesses.weak
        return self.grid is not None and shows_money(
            self.grid, lambda: self.unaided.readings, subject, is_read
        )

    def result(self, costs: ReadingInstructions) -> ReadingOrQuestion:
        for name, own in costs.per_sheet.items():
            if plain(name) == plain(self.name):
                return replace(self._explore(extended(costs, keys_of(own))), costs=costs)
        return self.unaided if costs == self.blank else self._explore(costs)

    @cached_property
    def without_guesses(self) -> ReadingOrQuestion:
        return self._explore(self.blank, guesses=False)

    @cached_property
    def unaided(self) -> ReadingOrQuestion:
        return self._explore(self.blank) if self.without_guesses.is_guesswork else self.without_guesses

    def _explore(self, costs: ReadingInstructions, guesses: bool = True) -> ReadingOrQuestion:
        place = f"{self.table.file}, sheet {self.name}" if self.name else self.table.file
        return explore(place, self.read, costs, self.size, guesses)


def parts_of(
    tables: Sequence[Table], blank: ReadingInstructions, remembered: HeaderMemory, recurs: Per | None
) -> list[Part]:
    parts = []
    for table in tables:
        if header_of(table):
            parts.append(_export(table, cache(partial(summarise_table, table)), blank))
            continue
        for grid in grids_of(table):
            if grid.columns:
                read = ByMonth(Resolver(grid, remembered, recurs)).read
                parts.append(Part(table, grid.name or "", read, len(grid.rows), blank, grid))
    return parts


def export_parts(file: str, data: bytes, answers: Sequence[ReadingInstructions]) -> list[Part]:
    """One part if the file is a cloud export, or the summary of one. Its rows never become cells."""
    blank, summary_for = ReadingInstructions(file=file), cache(partial(summary_of, file, data))
    if summary_for(Wanted.by(answers[0] if answers else blank)) is None:
        return []
    return [_export(Table(file, None, tuple), summary_for, blank)]


def _export(
    table: Table, summary_for: Callable[[Wanted], ExportSummary | None], blank: ReadingInstructions
) -> Part:
    read = partial(read_export, Source(table.file, None, table.sheet), summary_for)
    return Part(table, table.sheet or "", read, 20_000, blank)


def joined(readings: Sequence[Reading], notices: Sequence[str] = ()) -> Reading:
    remarks = [Remark(Topic.SHEETS, text) for text in notices]
    if len(readings) == 1:
        return replace(readings[0], notices=[*readings[0].notices, *remarks])
    return Reading(
        [line for reading in readings for line in reading.lines],
        [account for reading in readings for account in reading.accounts],
        set().union(*(reading.currencies for reading in readings)),
        [*(notice for reading in readings for notice in reading.notices), *remarks],
        learnt={key: value for reading in readings for key, value in reading.learnt.items()},
        choices=frozenset().union(*(reading.choices for reading in readings)),
    )


def read_file(file: str, parts: Sequence[Part], answers: Sequence[ReadingInstructions]) -> ReadingOrQuestion:
    """`answers` has at most one concept for each sheet, or one for the whole file."""
    blank = ReadingInstructions(file=file)
    dropped = [part for costs in answers if costs.ignore for part in _named(parts, costs)]
    for costs in answers:
        if missing := [
            name for name in (*costs.sheets, *costs.per_sheet) if not _named(parts, costs.but(sheet=name))
        ]:
            names = listed([f"`{part.name}`" for part in parts], most=40)
            return ReadingOrQuestion(
                file,
                costs,
                message=f"it has no sheet `{missing[0]}`, as {costs.concept_file} says. It has: {names}.",
            )
    answers = [costs for costs in answers if not costs.ignore]
    parts = [part for part in parts if part not in dropped]
    if not parts:
        return ReadingOrQuestion(file, blank, message="it holds no table.", weak=not answers)
    if any(costs.sheets for costs in answers):
        chosen = {part: costs for costs in answers for part in _named(parts, costs)}
        others = [f"`{part.name}`" for part in parts if part not in chosen]
        notices = (
            [f"{file}: not counted, since no `costs` concept names them: {listed(others)}."] if others else []
        )
        return _together({part: part.result(costs) for part, costs in chosen.items()}, notices)
    costs = answers[0] if answers else blank
    if len(parts) == 1:
        return _together({parts[0]: parts[0].result(costs)})
    if months := _month_by_month(file, parts, answers):
        return months
    tables = {TableReading(part.name, part.table.hidden, part.size, part.unaided): part for part in parts}
    overlap = own_money(list(tables), is_document(file))
    results = {tables[each]: tables[each].result(costs) for each in overlap.counted}
    if costs.columns or costs.where:
        fitting = {part: result for part, result in results.items() if result.readings}
        results = fitting or dict([*results.items()][:1])
    if len(results) > 1 and not overlap.add_up:
        return _which_sheets(file, costs, results)
    notices = [
        f"{file}: not counted, since {why}: {listed(names)}." for why, names in overlap.reasons.items()
    ]
    return _together(results, notices)


def _month_by_month(
    file: str, parts: Sequence[Part], answers: Sequence[ReadingInstructions]
) -> ReadingOrQuestion | None:
    """A zip of bills, or a workbook with a sheet for each month, is read as a folder of them would be."""
    groups: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        if not part.table.hidden:
            groups[part.table.member or part.table.sheet or ""].append(part)
    if len(groups) < 2 or (is_document(file) and not parts[0].table.member):
        return None
    results = {own[0]: read_file(file, own, answers) for own in groups.values()}
    counted = {part: result for part, result in results.items() if not result.weak}
    readings = [result.readings[0] for result in counted.values() if result.readings]
    if len(readings) < max(len(counted), 2):
        return None
    if len(bills_among({file: joined(readings)}, Project())) < len(readings):
        return None
    others = [f"`{part.name}`" for part in results if part not in counted]
    notice = f"{file}: not counted, since no priced costs were found in it: {listed(others)}."
    return _together(counted, [notice] if others else [])


def _named(parts: Sequence[Part], costs: ReadingInstructions) -> list[Part]:
    if len(parts) == 1 and not parts[0].name:
        return list(parts)
    names = set(map(plain, costs.sheets))
    found = [part for part in parts if names & {plain(part.name), plain(part.table.sheet or "")}]
    return found or [part for at, part in enumerate(parts, 1) if str(at) in names]


def _together(results: Mapping[Part, ReadingOrQuestion], notices: Sequence[str] = ()) -> ReadingOrQuestion:
    """The sum of these tables, or the first one's question, with candidates that answer for them all."""
    results = dict(zip(results, reconciled(list(results.values())), strict=True))
    doubtful = [result for result in results.values() if not result.reading]
    if not doubtful:
        whole = joined([result.reading for result in results.values() if result.reading], notices)
        return replace(next(iter(results.values())), reading=whole)
    first = doubtful[0]
    if len(results) == 1 and not first.costs.per_sheet:
        return first
    candidates = []
    for candidate in first.candidates:
        label, answer, readings = candidate.label, first.costs, []
        for part, result in results.items():
            # Sheets that ask the same, such as which year, get the same answer.
            same = [each for each in result.candidates if each.label == candidate.label]
            further = [each for each in result.candidates if candidate.label == each.leads_from]
            earlier = [each for each in result.candidates if candidate.leads_from == each.label]
            alike = next(iter(same or further or earlier), None)
            if alike and result.costs == first.costs:
                keys = {
                    key: value for key, value in keys_of(alike.costs).items() if value != getattr(answer, key)
                }
                keys.pop("per_sheet", None)
                own = answer.per_sheet.get(part.name, TableInstructions())
                answer = extended(answer, {"per_sheet": {part.name: extended(own, keys)}})
                readings.append(alike.reading)
                label += f"; sheet {part.name}{alike.label.removeprefix(candidate.label)}" if further else ""
            else:
                readings.append(result.reading)
        candidates.append(CandidateAnswer(label, answer, sum_of(readings)))
    return replace(first, candidates=distinct(candidates))


def sum_of(readings: Sequence[Reading | None]) -> Reading | None:
    """None if one is still in doubt, or if they are in several currencies."""
    known = [reading for reading in readings if reading]
    currencies = one_currency(set().union(*(reading.currencies for reading in known)))
    return joined(known) if len(known) == len(readings) and len(currencies) < 2 else None


def _once_named(part: Part, result: ReadingOrQuestion, answer: ReadingInstructions) -> ReadingOrQuestion:
    """Naming a sheet says that it holds costs. It changes nothing else, so most need not be read again."""
    if result.weak:
        return part.result(answer)
    candidates = tuple(each._replace(costs=each.costs.but(sheet=answer.sheet)) for each in result.candidates)
    return replace(result, costs=answer, candidates=candidates)


def _which_sheets(
    file: str, costs: ReadingInstructions, results: Mapping[Part, ReadingOrQuestion]
) -> ReadingOrQuestion:
    def candidates(label: str, parts: Sequence[Part]) -> list[CandidateAnswer]:
        answer = costs.but(sheet=tuple(part.name for part in parts))
        whole = _together({part: _once_named(part, results[part], answer) for part in parts})
        named = [each._replace(label=f"{label}: {each.label}") for each in whole.candidates]
        mixed = whole.reading and not sum_of([whole.reading])
        return named or ([] if mixed else [CandidateAnswer(label, answer, whole.reading)])

    singles = [each for part in results for each in candidates(f"Sheet {part.name}", [part])]
    sums = candidates("All of these, added together", list(results))
    likeliest = {part: result.readings[0] for part, result in results.items() if result.readings}
    totals = {part: round(each.total) for part, each in likeliest.items() if len(each.lines) > 1}
    # A sheet that shows another's total is a summary, and would count that money again.
    shown = {
        part: {*map(round, (*each.printed, *(line.amount for line in each.lines)))}
        for part, each in likeliest.items()
    }
    details = [
        part
        for part in results
        if not any(total in shown.get(part, ()) for total in totals.values() if total != totals.get(part))
    ]
    if 1 < len(details) < len(results):
        sums = candidates(f"Sheets {listed([part.name for part in details])}, added together", details) + sums
    # Versions and quotes describe the same items, and parts do not.
    described = [{line.description for line in each.lines} for each in likeliest.values()]
    parts_likelier = len(details) == len(results) and len(set().union(*described)) > _NEW_ITEMS * sum(
        map(len, described)
    )
    sums = sums[: MAX_CANDIDATES // 2]
    singles = singles[: MAX_CANDIDATES - len(sums)]
    names = [
        f"`{part.name}`" + (f" ({exact(result.reading.total)})" if result.reading else "")
        for part, result in results.items()
    ]
    message = f"it holds several tables of costs: {listed(names)}. Do they add up, or is one the baseline?"
    found = distinct(sums + singles if parts_likelier else singles + sums)
    return ReadingOrQuestion(
        file, costs, None, message, found, weak=all(each.may_be_no_costs for each in results.values())
    )
