"""Which tables of a file hold money of their own, and which repeat, sum up or continue the others."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from savefold.baseline.columns.headers import meaning
from savefold.baseline.reading import Reading, Unreconciled
from savefold.baseline.sources.choices import ReadingOrQuestion, has_cents, is_confirmed
from savefold.tables.dates import month_of
from savefold.tables.words import normalise_words

Content = Counter[tuple[str, Decimal]]

_ROUNDING = 1
"""Totals that differ by less are the same, since a summary often drops the cents."""
_TRIFLE = Decimal("0.005")
_AMOUNTS_TELL = 5
"""From this many lines on, equal amounts show a copy even under other descriptions."""


def content(reading: Reading) -> Content:
    return Counter((line.description, line.amount) for line in reading.lines if line.amount)


@dataclass(frozen=True, eq=False)
class TableReading:
    """One table of a file, as it reads without an answer."""

    name: str
    hidden: bool
    size: int
    result: ReadingOrQuestion

    @cached_property
    def contents(self) -> list[Content]:
        return [content(reading) for reading in self.result.readings]

    @cached_property
    def amounts(self) -> list[Counter[Decimal]]:
        return [Counter(map(itemgetter(1), lines.elements())) for lines in self.contents]

    @cached_property
    def totals(self) -> set[int]:
        """Of the whole, as added or as printed, and of each section and category."""
        found = set[int]()
        for reading in self.result.readings:
            sums: dict[object, Decimal] = defaultdict(Decimal)
            for line in reading.lines:
                sums["category", line.category] += line.amount
                sums["section", line.attributes.get("section")] += line.amount
            found.update(map(round, (reading.total, *reading.printed, *sums.values())))
        return found

    @cached_property
    def periods(self) -> set[object]:
        """Its dates, or else the month and year in its name."""
        dates: set[object] = {line.date for reading in self.result.readings[:1] for line in reading.lines}
        named = [
            word
            for word in normalise_words(self.name).split()
            if month_of(word) or meaning(word).role == "period"
        ]
        return dates - {None} or ({tuple(named)} if named else set())


class Overlap(NamedTuple):
    counted: Sequence[TableReading]
    reasons: Mapping[str, Sequence[str]]
    """The names of the other tables, by why they do not count."""
    add_up: bool
    """A summary or a printed total shows that those counted are parts of one whole."""


def own_money(tables: Sequence[TableReading], in_document: bool) -> Overlap:
    counted = _with_costs(tables, in_document)
    reasons = defaultdict(list)
    for table in tables:
        if table not in counted:
            other = "it is hidden" if table.hidden else "the income statement holds the costs"
            reasons["no priced costs were found in it" if table.result.may_be_no_costs else other].append(
                f"`{table.name}`"
            )
    add_up = False
    wholes = [
        each for each in counted if _is_whole_of(each, [other for other in counted if other is not each])
    ]
    # A summary goes before its parts can be taken for copies of its rows. Then the smallest, and the later.
    for table in sorted(
        counted,
        key=lambda each: (each not in wholes, max(map(len, each.contents), default=0), -tables.index(each)),
    ):
        others = [other for other in counted if other is not table]
        # The same rent in January and in February is no copy.
        alike = [
            each for each in others if not (table.periods and each.periods) or table.periods & each.periods
        ]
        if copied := next((other for other in alike if _within(table, other)), None):
            why = f"it repeats `{copied.name}`"
        elif _is_whole_of(table, others) and (alike or len(others) > 1):
            why, add_up = "it only sums up the others", True
        elif _lists_totals_of(table, alike):
            why = "it only sums up the others"
        else:
            continue
        reasons[why].append(f"`{table.name}`")
        counted.remove(table)
    readings = [reading for table in counted if (reading := table.result.as_it_stands)]
    if len(readings) == len(counted) > 1:
        whole = sum(reading.total for reading in readings)
        add_up |= any(abs(printed - whole) < _ROUNDING for each in readings for printed in each.printed)
    return Overlap(counted, reasons, add_up)


def _with_costs(tables: Sequence[TableReading], in_document: bool) -> list[TableReading]:
    sure = [table.result for table in tables if not table.result.may_be_no_costs]
    found = [
        table for table in tables if not table.result.may_be_no_costs or looks_like_money(table.result, sure)
    ]
    found = [table for table in found if not table.hidden] or found
    if in_document:  # A report's balance sheet and notes hold no costs beyond its income statement.
        found = [table for table in found if any(each.statement for each in table.result.readings)] or found
    return (
        found
        or [table for table in tables if table.result.reading]
        or [table for table in tables if table.result.readings]
        or [max(tables, key=lambda table: table.size)]
    )


def looks_like_money(result: ReadingOrQuestion, sure: Sequence[ReadingOrQuestion]) -> bool:
    """Whether a table that was not understood has figures that could be costs, and enough to matter."""
    counted = [each.readings[0] for each in sure if each.readings]
    if not counted or not result.readings:
        return False
    reading = result.readings[0]
    headers = _amount_headers(reading)
    if not headers or any(
        meaning(header).role in ("quantity", "unit_price", "label", "other") for header in headers
    ):
        return False
    shared = any(headers & _amount_headers(each) - {""} for each in counted)
    cents = len(result.readings) == 1 and has_cents(reading)
    matters = abs(reading.total) > _TRIFLE * sum(abs(each.total) for each in counted)
    return matters and (shared or cents or is_confirmed(reading))


def _amount_headers(reading: Reading) -> set[str]:
    return {use.header for account in reading.accounts for use in account.columns if use.role == "amount"}


def reconciled(results: Sequence[ReadingOrQuestion]) -> list[ReadingOrQuestion]:
    """Drops the doubt about a printed total that covers a run of tables, and not just its own."""
    totals = [reading.total if (reading := result.as_it_stands) else Decimal(0) for result in results]
    found = list(results)
    for at, result in enumerate(results):
        if isinstance(doubt := result.doubt, Unreconciled):
            runs = (sum(totals[:at]), *accumulate(totals[at::-1]), *accumulate(totals[at:]), sum(totals))
            if any(run != totals[at] and abs(run - doubt.printed) < _ROUNDING for run in runs):
                found[at] = replace(result, reading=doubt.reading, candidates=(), doubt=None)
    return found


def _within(table: TableReading, other: TableReading) -> bool:
    return bool(table.contents) and all(
        any(
            mine <= theirs or (len(mine) >= max(_AMOUNTS_TELL, len(theirs) / 2) and amounts <= their_amounts)
            for theirs, their_amounts in zip(other.contents, other.amounts, strict=True)
        )
        for mine, amounts in zip(table.contents, table.amounts, strict=True)
    )


def _is_whole_of(table: TableReading, others: Sequence[TableReading]) -> bool:
    """Whether a table gives the total of all the others, in fewer lines."""
    readings = [reading for other in others if (reading := other.result.as_it_stands)]
    whole, count = sum(each.total for each in readings), sum(len(each.lines) for each in readings)
    return len(readings) == len(others) > 0 and any(
        abs(reading.total - whole) < _ROUNDING and 0 < lines.total() < count + (len(others) > 1)
        for reading, lines in zip(table.result.readings, table.contents, strict=True)
    )


def _lists_totals_of(table: TableReading, others: Sequence[TableReading]) -> bool:
    """Whether each of a table's lines is the total of another table, or of a section or category in one."""
    readings = [reading for other in others for reading in other.result.readings]
    known = set().union(*(other.totals for other in others))
    return any(
        0 < lines.total() <= sum(len(reading.lines) for reading in readings)
        and all({round(amount) + step for step in (-1, 0, 1)} & known for _, amount in lines)
        for lines in table.contents
    )
