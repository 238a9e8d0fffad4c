"""Did it come true? Sets the bills since an approval against those before it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property

from savefold.baseline.lines import Line
from savefold.baseline.payees import one_spelling, payee_of
from savefold.baseline.series.frames import as_rows
from savefold.baseline.series.monthly import Monthly
from savefold.baseline.series.months import month_name, month_number
from savefold.baseline.series.names import supplies_in, without_dates
from savefold.common.words import counted, listed, money
from savefold.decide.expected import YEAR, Expected, at_risen_price, expected_of
from savefold.decide.handover import cost_after_handover
from savefold.decide.measured import APPEARS_AT
from savefold.decide.overdue import months_between_bills, overdue
from savefold.decide.proposal import PROMOTED, Compared, Comparison, Proposal
from savefold.validate.evidence import ProjectEvidence

_AT_TODAYS_LEVEL = {"cost-jump": 3, "unit-price-rise": 1}
"""The kinds that undo a rise, with the months for which it has lasted at least."""
_SETTLED = 2
"""After so many months in a row that show a saving, the months before it began are left out."""
_TO_END = 0.75
"""A measure that was to save this share of a line is expected to end its bills."""
_REFUND_WITHIN = 3
"""In months. Until then, nothing is said of a refund that has not come."""


class LaterBills:
    def __init__(self, standing: Sequence[Proposal], evidence: ProjectEvidence) -> None:
        self._evidence = evidence
        self._promoted = [p for p in standing if p.state in PROMOTED] if evidence.baseline.series else []

    def comparison(self, proposal: Proposal) -> Comparison | None:
        baseline = self._evidence.baseline
        if not baseline.series or proposal.state not in PROMOTED:
            return None
        if proposal.currency not in (None, baseline.currency):
            return None
        if proposal.measure.one_off:
            return self._refund(proposal, month_number(baseline.series.last))
        return self._running(proposal, lines) if (lines := self._lines(proposal)) else None

    @cached_property
    def _monthly(self) -> Monthly:
        return Monthly(self._evidence.baseline.lines, self._evidence.baseline.year)

    def _lines(self, proposal: Proposal) -> dict[str, Line]:
        """Today's lasting lines, by id. There are none unless all of its lines have bills."""
        found = [self._lasting(key, proposal) for key in sorted(proposal.line_keys)]
        return {line.id: line for lines in found for line in lines} if all(found) else {}

    def _lasting(self, key: str, proposal: Proposal) -> list[Line]:
        line = self._evidence.series_line(key) or self._evidence.line_with(key)
        return ([line] if line and line.charges else []) + self._evidence.heirs(key, proposal.billed_to)

    def _seen_to(self, proposal: Proposal) -> int:
        """The last month that the expert had bills for."""
        rows = (self._evidence.line_with(key) for key in proposal.line_keys)
        day = proposal.billed_to or max((row.date for row in rows if row and row.date), default=None)
        return month_number(day) if day else _approved_in(proposal)

    @cached_property
    def _forecasts(self) -> Mapping[str, Mapping[str, tuple[int, float]]]:
        """By line and proposal, the last month that was seen and the share that was to be saved."""
        found: dict[str, dict[str, tuple[int, float]]] = defaultdict(dict)
        for proposal in (p.as_approved() for p in self._promoted if not p.measure.one_off):
            seen = self._seen_to(proposal)
            for impact in proposal.impacts:
                for line in self._lasting(impact.line_key, proposal):
                    _, share = found[line.id].get(proposal.id, (seen, 0.0))
                    found[line.id][proposal.id] = seen, share + abs(impact.reduction.likely)
        return found

    def _running(self, proposal: Proposal, lines: Mapping[str, Line]) -> Comparison | None:
        billed = [self._monthly.of(line) for line in lines.values()]
        months = sorted(set(billed[0]).intersection(*billed[1:]))
        paid = {month: math.fsum(each[month].amount for each in billed) for month in months}
        # Measures on one line are measured together, as the bills cannot tell them apart.
        begun = {
            id: {other: own for other, own in self._forecasts[id].items() if own[0] < max(months, default=0)}
            for id in lines
        }
        if any(proposal.id not in each for each in begun.values()):
            return None
        seen = [month for each in begun.values() for month, _ in each.values()]
        before = {month: paid[month] for month in months if month <= min(seen)}
        weights = [(lines[id].cost or 1, each) for id, each in begun.items()]
        own = math.fsum(cost * each[proposal.id][1] for cost, each in weights)
        whole = math.fsum(cost * share for cost, each in weights for _, share in each.values())
        forecast = whole / (sum(cost for cost, _ in weights) or 1)
        step = months_between_bills(before, self._billed_every(lines.values()))
        since = [month for month in months if month > max(seen)]
        moved, names = self._moved(proposal, lines, list(before)[-YEAR:], since)
        unbilled = [month for month in self._unbilled(lines, max(seen), whole) if not moved.get(month, 1)]
        later = _later([month for month in since if month not in unbilled], _approved_in(proposal), step)
        risen = _AT_TODAYS_LEVEL.get(proposal.kind or "", 0)
        if not later:
            return None
        used = {month: math.fsum(each[month].quantity or 0 for each in billed) for month in months}
        if proposal.kind == "unit-price-rise" and step == 1 and all(used[month] for month in later):
            expected = at_risen_price(before, later, used)
        else:
            expected = expected_of(before, later, step, risen, any(map(_is_supply, lines.values())))
        if not expected:
            return None
        rows = [
            Compared(subject=month_name(month), before=_cents(was), after=_cents(paid[month] + added))
            for month in later
            for was in (expected.by_month[month],)
            for added in (min(moved[month], max(was - paid[month], 0)) if paid[month] else moved[month],)
        ]
        waited = _months_until_begun(rows, forecast) if step == 1 else 0
        said = [f"The bills of {counted(len(later) - waited, 'later month')} are set against {expected.how}."]
        if waited:
            said.append(
                f"The saving began in {rows[waited].subject}, and the months until then are left out."
            )
        if lacking := [month_name(month) for month in unbilled if month >= later[waited] - step]:
            said.append(f"A bill may be late or lost in {listed(lacking)}, which is left out.")
        if any(row.after != _cents(paid[month]) for row, month in zip(rows, later, strict=True)):
            said.append(f"They include cost that seems to have moved to {listed(names)}.")
        chance = expected.chance([(row.after, row.before) for row in rows], waited, step, forecast)
        rows = rows[waited:]
        if expected.year_before:
            unscaled = math.fsum(expected.year_before[month] for month in later[waited:])
            said.append(f"As they were billed, those earlier months cost {unscaled:,.2f}.")
            if chance is not None and not risen:
                # The rise may have passed by itself.
                chance = max(chance, 1 - unscaled / (math.fsum(row.before for row in rows) or 1))
        return _scaled(proposal, rows, expected, own / whole if whole else 1.0, chance, said)

    def _billed_every(self, lines: Iterable[Line]) -> int:
        """In months, by the periods that their accounts' bills cover."""
        year = self._evidence.baseline.year
        return max((each.billed_every for each in year.accounts_of(lines)), default=1) if year else 1

    def _unbilled(self, lines: Mapping[str, Line], seen: int, forecast: float) -> list[int]:
        """The months in which overdue bills alone could pass for the `forecast` amount."""
        lacking: dict[int, float] = defaultdict(float)
        for id, line in lines.items():
            if _is_usage(line) or sum(share for _, share in self._forecasts[id].values()) >= _TO_END:
                continue
            bills = {
                at: each.amount if each.is_billed else None for at, each in self._monthly.of(line).items()
            }
            for month in overdue(bills, seen):
                lacking[month] += line.cost or 1
        return sorted(month for month, cost in lacking.items() if cost >= forecast * APPEARS_AT)

    def _moved(
        self, proposal: Proposal, lines: Mapping[str, Line], before: Sequence[int], later: Sequence[int]
    ) -> tuple[dict[int, float], list[str]]:
        """What like lines cost more than they did: another supplier, size or meter, or a commitment."""
        sorts = {sort for line in lines.values() for sort in _sorts(line, replaced=True)}
        cheaper = any(impact.lever == "price" for impact in proposal.impacts)
        moved, names = dict.fromkeys(later, 0.0), []
        alike = [line for sort in sorts for line in self._by_sort.get(sort, ())]
        alike += filter(None, map(self._new_meter, lines.values()))
        for line in {line.id: line for line in alike}.values():
            new = month_number(line.charges[0].start) > before[-1]
            if line.id in lines or line.id in self._forecasts or not (new or cheaper):
                continue
            amounts = {month: each.amount for month, each in self._monthly.of(line, purchases=True).items()}
            usual = math.fsum(amounts.get(month, 0) for month in before) / len(before)
            if math.fsum(amounts.get(month, 0) - usual for month in later) > 0:
                names.append(line.description)
                for month in later:
                    moved[month] += amounts.get(month, 0) - usual
        found = {month: max(amount, 0.0) for month, amount in moved.items()}, sorted(names)
        taken_over = cost_after_handover(lines.values(), self._monthly, before, later)
        return max(taken_over or found, found, key=lambda each: math.fsum(each[0].values()))

    def _new_meter(self, old: Line) -> Line | None:
        """A meter that was in use until its bills stopped may have been replaced by one that began then."""
        last = old.charges[-1]
        stopped = month_number(last.start)
        if "meter" not in old.attributes or last.quantity == 0 or stopped >= max(self._monthly.of(old)):
            return None
        begun = [
            line
            for line in self._monthly.lines
            if line.attributes.get("meter", last.resource) != last.resource
            and (line.supplier, line.unit) == (old.supplier, old.unit)
            and month_number(line.charges[0].start) - stopped in (0, 1)
        ]
        return min(
            begun,
            key=lambda line: (_place(line) != _place(old), abs(line.charges[0].amount - last.amount)),
            default=None,
        )

    @cached_property
    def _by_sort(self) -> Mapping[str, Sequence[Line]]:
        found = defaultdict(list)
        for line in self._monthly.lines:
            for sort in _sorts(line):
                found[sort].append(line)
        return found

    @cached_property
    def _refunds(self) -> Mapping[str, Line]:
        """By the id of a row that is to be recovered, the credit that pays it back. Each pays back one."""
        credits = defaultdict(list)
        rows = as_rows(self._evidence.baseline.rows)
        for row in sorted(rows[rows.numbers("amount") < 0], key=_day):
            credits[_cents(-row.amount)].append(row)
        found = {}
        claims = (self._claims(proposal) for proposal in self._promoted if proposal.measure.one_off)
        for row, amount in sorted((claim for each in claims for claim in each), key=lambda c: _day(c[0])):
            later = [each for each in credits[amount] if _day(each) >= _day(row)]
            spelling = one_spelling(map(_party, (row, *later)))
            if credit := next((c for c in later if spelling[_party(c)] == spelling[_party(row)]), None):
                credits[amount].remove(credit)
                found[row.id] = credit
        return found

    def _claims(self, proposal: Proposal) -> list[tuple[Line, float]]:
        kept = self._evidence.baseline.line_of_row
        rows = ((self._evidence.line_with(impact.line_key), impact) for impact in proposal.impacts)
        return [(row, _cents(i.cost * i.reduction.likely)) for row, i in rows if row and row.id in kept]

    def _refund(self, proposal: Proposal, last: int) -> Comparison | None:
        claims = self._claims(proposal)
        credits = [credit for row, _ in claims if (credit := self._refunds.get(row.id))]
        waited = last - self._seen_to(proposal)
        if not claims or (not credits and waited < _REFUND_WITHIN):
            return None
        rows = [
            Compared(subject=row.description, before=amount, after=amount * (row.id not in self._refunds))
            for row, amount in claims
        ]
        if credits:
            workings = f"It has been credited in {listed([str(credit.source) for credit in credits])}."
        else:
            workings = f"The bills of {counted(waited, 'later month')} hold no credit of that amount."
        saving = _cents(sum(row.before - row.after for row in rows))
        return Comparison(
            saving=saving, before="Not owed", after="Still paid", rows=tuple(rows), workings=workings
        )


def _cents(amount: float | Decimal) -> float:
    return round(float(amount), 2) + 0.0


def _day(row: Line) -> date:
    return row.date or date.min


def _party(row: Line) -> str:
    return payee_of(row) or row.attributes.get("meter", "")


def _approved_in(proposal: Proposal) -> int:
    days = (date.fromisoformat(said.at[:10]) for said in proposal.verdicts if said.decision == "approved")
    return month_number(min(days, default=date.max))


def _sorts(line: Line, replaced: bool = False) -> Iterable[str]:
    """What a line shares with those that could take its place. A meter has none."""
    known = line.attributes
    if _is_usage(line):
        yield f"service {known.get('service')} {line.unit}"
        if replaced or known.get("charge_category", "").lower() == "purchase":
            yield f"commitment {line.charges[-1].account}"
    elif line.supplier and (item := without_dates(line.description.replace(line.supplier, ""))):
        yield f"item {item}"


def _is_usage(line: Line) -> bool:
    return "charge_category" in line.attributes or "service" in line.attributes


def _is_supply(line: Line) -> bool:
    return "meter" in line.attributes or bool(supplies_in(line.description))


def _place(line: Line) -> str:
    return line.description.replace(line.attributes["meter"], "")


def _months_until_begun(rows: Sequence[Compared], forecast: float) -> int:
    """Work is seldom done on the day of its approval. `forecast` is the share that was to be saved."""
    shares = [1 - row.after / row.before if row.before > 0 else 0.0 for row in rows]
    waited = next((at for at, share in enumerate(shares) if share >= forecast * APPEARS_AT), 0)
    # A month or two that happen to be low must not pass for the saving.
    lasting = len(rows) - waited >= _SETTLED and min(shares[waited + 1 :]) >= forecast / 2
    return waited if lasting else 0


def _later(months: Sequence[int], approved: int, step: int) -> Sequence[int]:
    """Whole periods of billing. Once there are some after the month of the approval, only those count."""
    since = [month for month in months if month > approved]
    months = (since if len(since) >= step else months)[-YEAR:]
    return months[len(months) % step :]


def _scaled(
    proposal: Proposal,
    rows: Sequence[Compared],
    expected: Expected,
    own: float,
    chance: float | None,
    said: list[str],
) -> Comparison | None:
    """From the share that was saved in the later months to the forecast's period."""
    was, now = math.fsum(row.before for row in rows), math.fsum(row.after for row in rows)
    if was <= 0:
        return None
    yearly = proposal.saving.per == "yearly"
    cost = _cents(expected.yearly if yearly else proposal.lines_cost)
    saving, sum_ = (1 - now / was) * cost * own, f"(1 - {now:,.2f} / {was:,.2f}) x {cost:,.2f}"
    sum_ += " a year" * yearly
    if own < 1:
        said.append(
            f"Other approved measures cut the same lines, and this one has {own:.2%} of their forecasts."
        )
        sum_ += f" x {own:.2%}"
    if lost := proposal.measure.value_lost:
        saving, sum_ = saving - lost, f"{sum_} - {money(lost)} of value lost"
    said.append(f"{sum_} = {_cents(saving):,.2f}.")
    if abs(_cents(saving)) > proposal.lines_cost:
        saving = math.copysign(math.floor(proposal.lines_cost * 100 + 1e-6) / 100, saving)
        said.append("That is held to what its lines cost when it was approved, as any outcome is.")
    margin = None if chance is None else _cents(chance * cost * own)
    if margin:
        said.append(f"By the scatter of the bills, chance alone could move that by {margin:,.2f} either way.")
    return Comparison(
        saving=_cents(saving),
        margin=margin,
        before=expected.heading,
        after="Billed",
        rows=tuple(rows),
        workings=" ".join(said),
    )
