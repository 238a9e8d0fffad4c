"""Cloud billing exports in the FOCUS format, grouped into lines. The rows are read as a stream."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from savefold.baseline.answers import stated_scale
from savefold.baseline.identity import BILLED
from savefold.baseline.lines import Account, ColumnUse, Line, Source
from savefold.baseline.reading import Ambiguous, Reading, Remark, Topic, exact, listed
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.common.values import digest
from savefold.tables.dates import dates_of
from savefold.tables.numbers import is_blank, marks_in, number
from savefold.tables.table import MAX_ROWS, Cell, Table, check_size, letter, text_of
from savefold.tables.words import normalise_words

# What a line's rows have in common, each under the names that versions of the format use.
_KEYS = {
    "description": ("chargedescription",),
    "provider": ("serviceprovidername", "providername", "provider"),
    "service": ("servicename",),
    "resource_type": ("resourcetype",),
    "sku": ("skuid",),
    "region": ("regionid", "regionname", "region"),
    "pricing_category": ("pricingcategory",),
    "charge_category": ("chargecategory", "chargetype"),
    "commitment": ("commitmentdiscounttype", "commitmentdiscountcategory"),
    "commitment_status": ("commitmentdiscountstatus",),
    "category": ("servicecategory",),
    "unit": ("pricingunit", "consumedunit", "usageunit"),
    "frequency": ("chargefrequency",),
    "currency": ("billingcurrency",),
}
_COSTS = ("billedcost", "effectivecost")
_ENVIRONMENT_TAGS = ("environment", "env", "stage")


def _key(cell: Cell) -> str:
    return normalise_words(text_of(cell)[:100]).replace(" ", "")


def focus_header(table: Table) -> int | None:
    for at, row in enumerate(islice(table.scan(), 10)):
        names = set(map(_key, row)) if any("cost" in str(cell).lower() for cell in row) else set()
        if names & set(_COSTS) and names & {"chargeperiodstart", "billingperiodstart"}:
            return at
    return None


@lru_cache(maxsize=4096)
def _environment(tags: Cell) -> str:
    if not isinstance(tags, str) or not any(name in tags.lower() for name in _ENVIRONMENT_TAGS):
        return ""
    try:
        found = {
            key.lower().replace("/", ":").split(":")[-1].strip(): value
            for key, value in json.loads(tags).items()
        }
    except (ValueError, AttributeError, RecursionError):
        return ""
    return next((str(found[name]) for name in _ENVIRONMENT_TAGS if found.get(name)), "")


@dataclass(slots=True)
class _BilledItem:
    row: int
    count: int = 0
    amount: Decimal = Decimal(0)
    other: Decimal = Decimal(0)
    quantity: Decimal = Decimal(0)


class Billing:
    def __init__(self, table: Table, header: int) -> None:
        self.table, self.header = table, header
        self.names = [text_of(cell) for cell in next(islice(table.scan(), header, None))]
        self.places = {_key(name): at for at, name in enumerate(self.names)}
        self.mark = self._decimal_mark()

    def _decimal_mark(self) -> str:
        """Exports have no thousands separators, so `1.125` and `1,125` each show theirs."""
        places = [self.places[name] for name in _COSTS if name in self.places]
        rows = islice(self.table.scan(), self.header + 1, self.header + 200)
        cells = [row[at] for row in rows for at in places if at < len(row)]
        marks = marks_in(cells)
        if marks == {"?"} and self.table.separator != ",":
            marks = {mark for mark in ".," if any(mark in cell for cell in cells if isinstance(cell, str))}
        marks -= {"?"}
        return min(marks) if len(marks) == 1 else "," if self.table.separator == ";" else "."

    def _find(self, *names: str) -> int:
        """An absent column reads from an empty cell that is added to each row."""
        return next((self.places[name] for name in names if name in self.places), -1)

    def _named(self, name: str, costs: ReadingInstructions) -> int:
        places = {letter(at): at for at in range(len(self.names))} | {
            str(at + 1): at for at in range(len(self.names))
        }
        at = self._find(_key(name), *_KEYS.get(_key(name), ()))
        if at < 0 and name.upper() not in places:
            raise Ambiguous(
                f"`{name}` in {costs.concept_file} is not a column here. The columns are: "
                f"{listed(self.names, 80)}."
            )
        return at if at >= 0 else places[name.upper()]

    def _figure(self, cell: Cell, row: int) -> Decimal:
        try:
            value = (
                Decimal(cell) if type(cell) is str and (self.mark == "." or "." not in cell[-4:-3]) else None
            )
        except InvalidOperation:
            value = None
        if value is None or not value.is_finite() or value.adjusted() > 17:
            value = number(cell, self.mark)
        if value is None and not is_blank(cell):
            raise Ambiguous(
                f"row {row} has {text_of(cell)[:40]!r} where a number belongs. Export the file again."
            )
        return value or Decimal(0)

    def read(self, costs: ReadingInstructions) -> Reading:
        chosen = [
            name
            for pair in costs.columns.items()
            if "amount" in map(plain, pair)
            for name in pair
            if plain(name) != "amount"
        ]
        amount = self._named(chosen[0], costs) if chosen else self._find(*_COSTS)
        other = self._find(*(name for name in _COSTS if self.places.get(name) != amount))
        self.mark = costs.decimal or self.mark
        groups, periods, passed = self._group(costs, amount, other)
        currencies = {normalise_words(key[len(_KEYS) - 1]).upper() for key in groups} - {""}
        if len(currencies) > 1:
            options = [
                (f"The rows in {each}", {"where": {"BillingCurrency": (each,)}})
                for each in sorted(currencies)
            ]
            raise Ambiguous(
                f"it bills in {listed(sorted(currencies))}, and currencies are never added together.", options
            )
        if not groups:
            raise Ambiguous(
                "it has no billing rows"
                + (f" that `where` in {costs.concept_file} selects." if passed else ".")
            )
        days = _days(periods)
        if not days and costs.recurs != "once":
            raise Ambiguous("the period that it covers cannot be read. Write its dates as 2024-01-31.")
        lines = [self._line(key, group, costs, days) for key, group in groups.items()]
        count = sum(group.count for group in groups.values())
        notice = (
            f"{self.table.file}: {count:,} billing rows are grouped into {len(lines):,} lines, by "
            f"`{self.names[amount]}`."
        )
        if other >= 0:
            notice += (
                f" By `{self.names[other]}` the total would be "
                f"{exact(sum(group.other for group in groups.values()))}."
            )
        if costs.recurs != "once":
            notice += f" They cover {len(days)} days from {min(days)}, by which savings are scaled to a year."
        use = ColumnUse("amount", letter(amount), self.names[amount], "answer" if chosen else "format", 1.0)
        account = Account(self.table.file, self.table.sheet, (use,), unselected=passed)
        return Reading(
            lines,
            [account],
            {costs.currency} if costs.currency else currencies,
            [Remark(Topic.PERIODS, notice)],
            days=days,
        )

    def _group(
        self, costs: ReadingInstructions, amount: int, other: int
    ) -> tuple[dict[tuple[str, ...], _BilledItem], Counter[tuple[Cell, ...]], int]:
        key_of = itemgetter(*(self._find(*names) for names in _KEYS.values()))
        period_of = itemgetter(
            self._find("chargeperiodstart", "billingperiodstart"),
            self._find("chargeperiodend", "billingperiodend"),
            self._find(*_KEYS["charge_category"]),
        )
        quantity, tags = (
            self._find("pricingquantity", "consumedquantity", "usagequantity"),
            self._find("tags"),
        )
        filters = [
            (self._named(name, costs), set(map(plain, values))) for name, values in costs.where.items()
        ]
        by_spelling: dict[tuple[object, str], _BilledItem] = {}
        groups: dict[tuple[str, ...], _BilledItem] = {}
        periods: Counter[tuple[Cell, ...]] = Counter()
        passed, width = 0, len(self.names)
        for at, cells in enumerate(islice(self.table.scan(), self.header + 1, None), self.header + 2):
            if at > MAX_ROWS:
                check_size(at, 1, self.table.file)
            row = [*cells, ""]
            if len(cells) != width or row[amount] in ("", self.names[amount]):
                if not any(map(text_of, cells)) or list(cells) == self.names:
                    continue
                if any(cells[width:]) or len(cells) <= amount:
                    raise Ambiguous(
                        f"row {at} has {len(cells)} cells, where the header has {width}. Export the "
                        "file again."
                    )
                row += [""] * (width - len(cells))
            period = period_of(row)
            if not period[0] and not any(key_of(row)):
                continue  # A total that someone has added below the rows.
            periods[period] += 1
            if filters and not all(plain(text_of(row[place])) in values for place, values in filters):
                passed += 1
                continue
            spelling = key_of(row), _environment(row[tags])
            if (group := by_spelling.get(spelling)) is None:
                key = (
                    *("" if text.lower() == "null" else text for text in map(text_of, spelling[0])),
                    spelling[1],
                )
                group = by_spelling[spelling] = groups.setdefault(key, _BilledItem(at))
            group.count += 1
            group.amount += self._figure(row[amount], at)
            group.other += self._figure(row[other], at)
            group.quantity += self._figure(row[quantity], at)
        return groups, periods, passed

    def _line(
        self, key: Sequence[str], group: _BilledItem, costs: ReadingInstructions, days: frozenset[date]
    ) -> Line:
        values = dict(zip((*_KEYS, "environment"), key, strict=True))
        words, unit, category, frequency, _ = map(
            values.pop, ("description", "unit", "category", "frequency", "currency")
        )
        amount = group.amount * (stated_scale(costs) or 1)
        context = [values["region"], values["environment"]]
        description = ": ".join(filter(None, (values["service"], words))) or values["sku"] or "Cloud charge"
        # A purchase made once does not come back each month.
        recurs = costs.recurs != "once" and _key(frequency) != "onetime"
        return Line(
            id=f"{BILLED}{digest(*key)[:10]}",
            description=description + (f" ({', '.join(filter(None, context))})" if any(context) else ""),
            amount=amount,
            source=Source(self.table.file, group.row, self.table.sheet),
            quantity=group.quantity or None,
            unit=unit,
            unit_price=Decimal(f"{amount / group.quantity:.10g}") if abs(group.quantity) > 1e-18 else None,
            category="tax" if _key(values["charge_category"]) == "tax" else category,
            per=costs.recurs or "yearly",
            to_year=365 / len(days) if recurs else 1.0,
            attributes={name: value for name, value in values.items() if value} | {"rows": str(group.count)},
        )


def _days(periods: Counter[tuple[Cell, ...]]) -> frozenset[date]:
    """From the first to the last day of usage, without any month that has none, or only late corrections."""
    usage = {period: count for period, count in periods.items() if _key(period[2]) == "usage"} or periods
    known, _ = dates_of(cell for period in usage for cell in period[:2])
    covered: set[date] = set()
    months: Counter[tuple[int, int]] = Counter()
    for (start, end, _), count in usage.items():
        if start in known:
            last = known.get(end, known[start])
            # The end is exclusive, so midnight belongs to the day before.
            within_day = any(
                char in "123456789" for char in text_of(end).replace("T", " ").partition(" ")[2][:5]
            )
            length = min(max((last - known[start]).days + within_day, 1), 1100)
            for day in (
                date.fromordinal(min(known[start].toordinal() + at, date.max.toordinal()))
                for at in range(length)
            ):
                covered.add(day)
                months[day.year, day.month] += count
    busy = {month for month, count in months.items() if count * 200 >= max(months.values())}
    covered = {day for day in covered if (day.year, day.month) in busy}
    if not covered:
        return frozenset()
    first = min(covered)
    span = (first + timedelta(at) for at in range((max(covered) - first).days + 1))
    return frozenset(day for day in span if (day.year, day.month) in busy)
