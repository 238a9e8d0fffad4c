"""One file's costs, where its sheets or tables may repeat, summarise or add to each other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from savefold.baseline.answers import keys_of
from savefold.baseline.billing import Billing, focus_header
from savefold.baseline.columns.grid import grids_of
from savefold.baseline.lines import HeaderMemory
from savefold.baseline.reading import Reading, Remark, Topic, exact, listed
from savefold.baseline.resolve import Resolver
from savefold.baseline.sources.choices import MAX_CANDIDATES, CandidateAnswer, ReadingOrQuestion, explore
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.common.values import Per
from savefold.tables.formats import Table, is_document


@dataclass(eq=False)
class Part:
    """One table of a file."""

    table: Table
    name: str
    read: Callable[[ReadingInstructions], Reading]
    size: int
    blank: ReadingInstructions

    def result(self, costs: ReadingInstructions) -> ReadingOrQuestion:
        place = f"{self.table.file}, sheet {self.name}" if self.name else self.table.file
        return explore(place, self.read, costs, self.size)

    @cached_property
    def unaided(self) -> ReadingOrQuestion:
        return self.result(self.blank)

    @property
    def holds_costs(self) -> bool:
        return not self.unaided.weak and not (self.unaided.reading and self.unaided.reading.vague)


def parts_of(
    tables: Sequence[Table], blank: ReadingInstructions, remembered: HeaderMemory, recurs: Per | None
) -> list[Part]:
    parts = []
    for table in tables:
        if (header := focus_header(table)) is not None:
            parts.append(Part(table, table.sheet or "", Billing(table, header).read, 200_000, blank))
            continue
        for grid in grids_of(table):
            if grid.columns:
                parts.append(
                    Part(
                        table, grid.name or "", Resolver(grid, remembered, recurs).read, len(grid.rows), blank
                    )
                )
    return parts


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
        days=frozenset().union(*(reading.days for reading in readings)),
    )


def content(reading: Reading) -> Counter[tuple[str, Decimal]]:
    return Counter((line.description, line.amount) for line in reading.lines if line.amount)


def read_file(file: str, parts: Sequence[Part], answers: Sequence[ReadingInstructions]) -> ReadingOrQuestion:
    """`answers` has at most one concept for each sheet, or one for the whole file."""
    blank = ReadingInstructions(file=file)
    dropped = [part for costs in answers if costs.ignore for part in _named(parts, costs)]
    for costs in answers:
        if missing := [name for name in costs.sheets if not _named(parts, costs.but(sheet=name))]:
            names = listed([f"`{part.name}`" for part in parts], 40)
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
        return _together([part.result(costs) for part, costs in chosen.items()], notices)
    costs = answers[0] if answers else blank
    if len(parts) == 1:
        return parts[0].result(costs)
    live, notices, add_up = _live_parts(file, parts)
    results = [part.result(costs) if len(keys_of(costs)) > 1 else part.unaided for part in live]
    if costs.columns or costs.where:
        fitting = [at for at, result in enumerate(results) if result.readings]
        live, results = (
            [live[at] for at in fitting] or live[:1],
            [results[at] for at in fitting] or results[:1],
        )
    if len(live) == 1 or add_up:
        return _together(results, notices, live if len(live) > 1 else ())
    return _which_sheets(file, costs, live, results)


def _named(parts: Sequence[Part], costs: ReadingInstructions) -> list[Part]:
    if len(parts) == 1 and not parts[0].name:
        return list(parts)
    names = set(map(plain, costs.sheets))
    found = [part for part in parts if names & {plain(part.name), plain(part.table.sheet or "")}]
    return found or [part for at, part in enumerate(parts, 1) if str(at) in names]


def _together(
    results: Sequence[ReadingOrQuestion], notices: Sequence[str], parts: Sequence[Part] = ()
) -> ReadingOrQuestion:
    for at, result in enumerate(results):
        if not result.reading:
            if parts:  # An answer that named one sheet would drop the others.
                sheets = tuple(part.name for part in parts)
                named = [
                    each._replace(costs=each.costs.but(sheet=sheets), reading=None)
                    for each in result.candidates
                ]
                return replace(results[at], candidates=tuple(named))
            return result
    whole = joined([result.reading for result in results if result.reading], notices)
    # A total of all the tables does not match the one that it happens to stand in.
    matched = f"prints a total of {exact(whole.total)}, but" if len(results) > 1 else None
    whole.notices = [notice for notice in whole.notices if not matched or matched not in notice.text]
    return replace(results[0], reading=whole)


def _live_parts(file: str, parts: Sequence[Part]) -> tuple[list[Part], list[str], bool]:
    """The parts whose money is their own, why others are left out, and whether they are known to add up."""
    live = [part for part in parts if part.holds_costs]
    live = [part for part in live if not part.table.hidden] or live
    if is_document(file):  # A report's balance sheet and notes hold no costs beyond its income statement.
        live = [part for part in live if any(each.statement for each in part.unaided.readings)] or live
    if not live:
        possible = [part for part in parts if part.unaided.readings]
        live = (
            [part for part in possible if part.unaided.reading]
            or possible
            or [max(parts, key=lambda part: part.size)]
        )
    why = {part: _why_not(part) for part in parts if part not in live}
    add_up = False
    contents = {part: [content(reading) for reading in part.unaided.readings] for part in live}
    # The smallest first, and of two equal sheets the later.
    for part in sorted(live, key=lambda part: (max(map(len, contents[part]), default=0), -parts.index(part))):
        others = [other for other in live if other is not part]
        copied = next((other for other in others if _within(contents[part], contents[other])), None)
        if copied:
            why[part] = f"it repeats `{copied.name}`"
        elif others and (summed := _summarises(part, others)):
            why[part], add_up = "it only sums up the others", add_up or summed == "all"
        else:
            continue
        live.remove(part)
    readings = [part.unaided.reading for part in live if part.unaided.reading]
    if len(readings) == len(live) > 1:
        whole = sum(reading.total for reading in readings)
        add_up |= any(abs(printed - whole) < 1 for reading in readings for printed in reading.printed)
    by_reason: dict[str, list[str]] = {}
    for part, reason in why.items():
        by_reason.setdefault(reason, []).append(f"`{part.name}`")
    notices = [
        f"{file}: not counted, since {reason}: {listed(names)}." for reason, names in by_reason.items()
    ]
    return live, notices, add_up


def _why_not(part: Part) -> str:
    if not part.holds_costs:
        return "no priced costs were found in it"
    return "it is hidden" if part.table.hidden else "the income statement holds the costs"


def _within(
    mine: Sequence[Counter[tuple[str, Decimal]]], theirs: Sequence[Counter[tuple[str, Decimal]]]
) -> bool:
    def amounts(lines: Counter[tuple[str, Decimal]]) -> Counter[Decimal]:
        return Counter(amount for _, amount in lines.elements())

    return bool(mine) and all(
        any(
            one <= other or (len(one) > 4 and len(one) >= len(other) / 2 and amounts(one) <= amounts(other))
            for other in theirs
        )
        for one in mine
    )


def _summarises(part: Part, others: Sequence[Part]) -> str:
    """`all` if a part's lines are the totals of all the others, `some` if of some, and nothing otherwise."""
    readings = [reading for other in others for reading in other.unaided.readings]
    known = {round(total) for reading in readings for total in (reading.total, *reading.printed)}
    for reading in readings:
        sums: dict[object, Decimal] = defaultdict(Decimal)
        for line in reading.lines:
            sums["category", line.category] += line.amount
            sums["section", line.attributes.get("section")] += line.amount
        known |= {round(total) for total in sums.values()}
    whole = sum(reading.total for reading in readings)
    single = all(other.unaided.reading for other in others)
    for reading in part.unaided.readings:
        amounts = [line.amount for line in reading.lines if line.amount]
        if len(amounts) > sum(len(other.lines) for other in readings):
            continue
        if single and abs(reading.total - whole) < 1:
            return "all"
        if all({round(amount) + step for step in (-1, 0, 1)} & known for amount in amounts):
            return "some"
    return ""


def _which_sheets(
    file: str, costs: ReadingInstructions, parts: Sequence[Part], results: Sequence[ReadingOrQuestion]
) -> ReadingOrQuestion:
    candidates = []
    for part, result in zip(parts, results, strict=True):
        found = result.candidates or (CandidateAnswer("", costs, result.reading),)
        candidates += [
            CandidateAnswer(
                f"Sheet {part.name}{': ' if label else ''}{label}", answer.but(sheet=part.name), reading
            )
            for label, answer, reading in found
        ]
    candidates = candidates[: MAX_CANDIDATES - 1]
    readings = [result.reading for result in results if result.reading]
    if len(readings) == len(results) and len(set().union(*(each.currencies for each in readings))) < 2:
        # A sheet that has another's total among its lines is a summary, and would count that money again.
        own = {
            part.name: reading
            for part, reading in zip(parts, readings, strict=True)
            if not {line.amount for line in reading.lines}
            & {other.total for other in readings if len(other.lines) > 1 and other is not reading}
        }
        label = "All of these" if len(own) == len(parts) else f"Sheets {listed(list(own))}"
        if len(own) > 1:
            candidates.append(
                CandidateAnswer(
                    f"{label}, added together", costs.but(sheet=tuple(own)), joined(list(own.values()))
                )
            )
    totals = [
        f"`{part.name}`" + (f" ({exact(result.reading.total)})" if result.reading else "")
        for part, result in zip(parts, results, strict=True)
    ]
    message = (
        f"it holds several tables of costs: {listed(totals)}. Are they parts that add up, or is one the "
        "baseline?"
    )
    return ReadingOrQuestion(
        file, costs, None, message, tuple(candidates), weak=not any(part.holds_costs for part in parts)
    )
