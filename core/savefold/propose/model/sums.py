"""The figures that answer a question: its lines within its periods, and their sums by group."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from savefold.baseline.billing.usage import BilledUsage
from savefold.baseline.lines import Baseline, Charge, Line
from savefold.baseline.series.breakdown import UNNAMED, grouped, named, scaled_rows
from savefold.baseline.series.frames import charges_of
from savefold.baseline.series.months import last_day, month_name, month_number
from savefold.baseline.series.periods import Period
from savefold.common.words import counted, listed
from savefold.propose.model.question import TIMES, SumRequest, Unanswerable

_IN_EXPORTS = ("account", "resource")


class Group(NamedTuple):
    name: str
    total: Decimal
    lines: Sequence[Line]


class Sums(NamedTuple):
    lines: Sequence[Line] = ()
    groups: Sequence[Group] = ()
    periods: Sequence[Period] = ()
    notices: Sequence[str] = ()


def dated_span(baseline: Baseline) -> Period | None:
    lasting = [line for line in baseline.lines if line.charges]
    days = charges_of(lasting).frame.coded("date").distinct()
    days |= {line.date for line in baseline.lines if line.date}
    return Period(min(days), max(days)) if days else None


def sums_for(request: SumRequest, chosen: Sequence[Line], baseline: Baseline) -> Sums:
    """Raises `Unanswerable`."""
    lines, notices = _as_read(chosen, baseline), list[str]()
    periods: Sequence[Period] = ()
    if request.periods or request.by in TIMES:
        if (span := dated_span(baseline)) is None:
            raise Unanswerable("The cost lines have no dates, so nothing can be said of a period.")
        if undated := sum(not (line.date or line.charges) for line in lines):
            notices.append(f"Left out for want of a date: {counted(undated, 'line')}.")
        periods = [
            Period(
                span.start if each.start == date.min else each.start,
                span.end if each.end == date.max else each.end,
            )
            for each in request.periods
        ]
        notices += _gaps(periods or [span], span, baseline)
        lines = list(_within(lines, periods or [span]))
    if not request.by or not lines:
        return Sums(lines, (), periods, notices)
    if len({line.per for line in lines}) > 1:
        notices.append("One-off and yearly amounts are ranked together.")
    whole_months = all(
        each.start.day == 1 and each.end == last_day(month_number(each.end)) for each in request.periods
    )
    if request.by in _IN_EXPORTS and not whole_months and any(line.charges for line in lines):
        raise Unanswerable(f"An export's costs by {request.by} are kept for whole months only.")
    parts = [part for line in lines for part in _named_parts(line, request.by, baseline)]
    if not any(name for name, _ in parts):
        raise Unanswerable(f"The cost lines do not state their {request.by}.")
    by_name = (
        {f"{at}": [line] for at, (_, line) in enumerate(parts)} if request.by == "payment" else grouped(parts)
    )
    groups = [
        Group(
            parts[int(name)][0] if request.by == "payment" else name,
            sum((line.amount for line in own), Decimal(0)),
            own,
        )
        for name, own in by_name.items()
    ]
    groups.sort(key=lambda group: group.name)
    if request.top is not None or request.by not in TIMES:
        groups.sort(key=lambda group: group.total, reverse=not request.smallest_first)
    if request.top is not None:
        whole, count = sum(group.total for group in groups), len(groups)
        groups = [group for group in groups if group.name != UNNAMED][: request.top]
        lines = [line for group in groups for line in group.lines]
        if len(groups) < count:
            notices.append(f"That is {len(groups):,} of {count:,}. All of them come to {whole:,.2f}.")
    return Sums(lines, groups, periods, notices)


def _as_read(chosen: Sequence[Line], baseline: Baseline) -> list[Line]:
    """A series' line stands for its rows."""
    if not baseline.rows:
        return list(chosen)
    charges = charges_of([line for line in chosen if line.charges]).frame
    ids = {line.id for line in chosen} | {charge.row for charge in charges}
    return [line for line in scaled_rows(baseline) if line.id in ids]


def _of_charges(line: Line, charges: Sequence[Charge]) -> Line:
    amount = sum((charge.amount for charge in charges), Decimal(0))
    return line._replace(amount=amount, charges=tuple(charges), source=charges[0].source)


def _within(lines: Iterable[Line], periods: Sequence[Period]) -> Iterator[Line]:
    def inside(day: date) -> bool:
        return any(each.start <= day <= each.end for each in periods)

    for line in lines:
        if charges := [charge for charge in line.charges if inside(charge.start)]:
            yield _of_charges(line, charges)
        elif line.date and inside(line.date):
            yield line


def _gaps(periods: Sequence[Period], span: Period, baseline: Baseline) -> Iterator[str]:
    """A month that has no bills did not cost nothing."""
    first, last = map(month_number, span)
    asked = {
        month for each in periods for month in range(month_number(each.start), month_number(each.end) + 1)
    }
    held = f"The costs run from {span.start} to {span.end}"
    missing = {
        month for months in (baseline.series.missing.values() if baseline.series else ()) for month in months
    }
    billed = {month_number(charge.start) for line in baseline.lines for charge in line.charges}
    if not any(first <= month <= last for month in asked):
        raise Unanswerable(f"{held}, so there are none for that period.")
    if lacking := [name for name in map(month_name, sorted(asked)) if name in missing]:
        if asked.isdisjoint(billed):
            raise Unanswerable(f"The bills for {listed(lacking)} are missing.")
        yield f"Bills are missing for {listed(lacking)}."
    if min(asked) < first or max(asked) > last:
        yield f"{held}, which is only a part of that period."


def _time(day: date, by: str) -> str:
    if by == "quarter":
        return f"{day.year} Q{(day.month + 2) // 3}"
    return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[by]]


def _named_parts(line: Line, by: str, baseline: Baseline) -> Iterator[tuple[str, Line]]:
    """An export's line is divided where its charges fall into several groups."""
    if by in _IN_EXPORTS and (billed := list(BilledUsage(line.charges).resources())):
        amounts: dict[str, Decimal] = defaultdict(Decimal)
        for each in billed:
            name = (
                each.account_name or each.account if by == "account" else each.resource or each.resource_name
            )
            amounts[name] += Decimal(repr(each.amount))
        yield from ((name, line._replace(amount=amount)) for name, amount in amounts.items())
    elif line.charges and by in (*TIMES, *_IN_EXPORTS) and not named(line, by):
        parts: dict[str, list[Charge]] = {}
        for charge in line.charges:
            parts.setdefault(_time(charge.start, by) if by in TIMES else getattr(charge, by), []).append(
                charge
            )
        yield from ((name, _of_charges(line, charges)) for name, charges in parts.items())
    elif by in TIMES:
        yield _time(line.date, by) if line.date else "", line
    elif by in ("item", "payment"):
        whole = baseline.line_of_row.get(line.id, line) if by == "item" else line
        supplier = "" if whole.supplier in whole.description else whole.supplier
        day = str(line.date or "") if by == "payment" else ""
        yield ", ".join(filter(None, (day, supplier, whole.description))), line
    else:
        yield named(line, by), line
