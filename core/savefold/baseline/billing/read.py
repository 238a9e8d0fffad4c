"""From an export's summary to its lines: one for each thing that is billed, with a charge for each day."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import zip_longest
from operator import attrgetter

from savefold.baseline.answers import stated_scale
from savefold.baseline.billing.deliveries import delivery_of
from savefold.baseline.billing.layouts import bare
from savefold.baseline.billing.summary import BilledItem, ExportSummary, Wanted
from savefold.baseline.identity import BILLED
from savefold.baseline.lines import (
    Account,
    Charge,
    ChargeKind,
    ColumnUse,
    ItemDetail,
    Line,
    RepeatedRows,
    Source,
)
from savefold.baseline.reading import Ambiguous, Reading, Remark, Topic, exact
from savefold.baseline.series.months import first_day, last_day, month_number
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.common.values import digest
from savefold.common.words import counted, listed
from savefold.tables.table import letter

# What a line's rows have in common. Its id is derived from these, in this order.
_KEYS = (
    "description", "provider", "service", "resource_type", "sku", "region", "pricing_category",
    "charge_category", "commitment", "commitment_status", "category", "unit", "frequency", "currency",
    "environment",
)  # fmt: skip
_LONGEST_MONTHLY_FEE = 62
_LONGEST_TERM = 120
_YEARS = {"one": 1, "two": 2, "three": 3, "five": 5}
_TERM = re.compile(rf"\b(\d{{1,3}}|{'|'.join(_YEARS)})[- ]?(y(?:ea)?rs?|y|months?)\b", re.IGNORECASE)
_PAID_UP_FRONT = re.compile(r"(?<!no )(?<!no-)\b(up-?front|prepa(id|y)|sign.?up)", re.IGNORECASE)
_PAID_MONTHLY = re.compile(r"\b(monthly|recurring|hourly)\b", re.IGNORECASE)

_day = lru_cache(maxsize=4096)(date.fromordinal)


def read_export(
    source: Source, summary_for: Callable[[Wanted], ExportSummary | None], costs: ReadingInstructions
) -> Reading:
    wanted = Wanted.by(costs)
    summary = summary_for(wanted) or ExportSummary(problem="it is no cloud export.")
    if summary.problem:
        raise Ambiguous(summary.problem)
    items = [item for item in summary.items if _selected(item, costs)]
    passed = sum(item.rows for item in summary.items) - sum(item.rows for item in items)
    currencies = {plain(item.fields.get("currency", "")).upper() for item in items} - {""}
    if len(currencies) > 1:
        raise Ambiguous(
            f"it bills in {listed(sorted(currencies))}, and currencies are never added together.",
            [(f"The rows in {each}", {"where": {"BillingCurrency": (each,)}}) for each in sorted(currencies)],
        )
    if not items and passed:
        raise Ambiguous(f"it has no billing rows that `where` in {costs.concept_file} selects.")
    if not items:
        raise Ambiguous("it has no billing rows.", weak=True)
    by_key: dict[tuple[str, ...], list[BilledItem]] = defaultdict(list)
    for item in items:
        by_key[tuple(item.fields.get(key, "") for key in _KEYS)].append(item)
    one_day = len({first for item in items for first, *_ in item.days}) == 1
    lines = [_line(key, each, source, costs, one_day) for key, each in by_key.items()]
    at, name = summary.amount_column
    rows = counted(sum(item.rows for item in items), "billing row")
    notice = f"{source.file}: {rows}, grouped into {counted(len(lines), 'line')}, by `{name}`."
    other = sum(Decimal(item.effective) for item in items)
    if summary.other_column and exact(other) != exact(sum(line.amount for line in lines)):
        notice += f" By {summary.other_column} the total would be {exact(other)}."
    use = ColumnUse("amount", letter(at), name, "answer" if wanted.amount else "format", 1.0)
    return Reading(
        lines,
        [Account(source.file, source.sheet, (use,), unselected=passed)],
        {costs.currency} if costs.currency else currencies,
        [Remark(Topic.GROUPING, notice)],
        delivery=delivery_of(source.file, summary.layout),
    )


def on_grouping(readings: Iterable[Reading], lines: Iterable[Line]) -> str:
    """For a series of several exports, in place of what each says of itself."""
    accounts = [account for each in readings for account in each.accounts]
    names = sorted({f"`{use.header}`" for account in accounts for use in account.columns})
    grouped = counted(sum(line.id.startswith(BILLED) for line in lines), "line")
    return f"The billing rows of {len(accounts):,} exports are grouped into {grouped}, by {listed(names)}."


def _selected(item: BilledItem, costs: ReadingInstructions) -> bool:
    return all(
        plain(item.selectors.get(name, item.fields.get("currency", ""))) in map(plain, values)
        for name, values in costs.where.items()
    )


def _line(
    key: Sequence[str], items: Sequence[BilledItem], source: Source, costs: ReadingInstructions, one_day: bool
) -> Line:
    values = dict(zip(_KEYS, key, strict=True))
    words, unit, category, frequency, _ = map(
        values.pop, ("description", "unit", "category", "frequency", "currency")
    )
    if bare(frequency) == "recurring" and bare(values["charge_category"]) not in ("", "usage", "purchase"):
        values["frequency"] = frequency  # Such as the tax on a fee, which does not grow with the use.
    scale = stated_scale(costs) or Decimal(1)
    charges = [charge for item in items for charge in _charges(item, source, scale, one_day)]
    amount = sum(map(attrgetter("amount"), charges), Decimal(0))
    quantity = sum((charge.quantity for charge in charges if charge.quantity), Decimal(0))
    context = ", ".join(filter(None, (values["region"], values["environment"])))
    description = ": ".join(filter(None, (values["service"], words))) or values["sku"] or "Cloud charge"
    return Line(
        id=f"{BILLED}{digest(*key)[:10]}",
        description=description + (f" ({context})" if context else ""),
        amount=amount,
        source=charges[0].source,
        quantity=quantity or None,
        unit=unit,
        unit_price=Decimal(f"{amount / quantity:.10g}") if abs(quantity) > 1e-18 else None,
        category="tax" if bare(values["charge_category"]) == "tax" else category,
        per=costs.recurs or "yearly",
        attributes={name: value for name, value in values.items() if value}
        | {"rows": str(sum(item.rows for item in items))},
        charges=tuple(sorted(charges, key=attrgetter("start"))),
    )


def _charges(item: BilledItem, source: Source, scale: Decimal, one_day: bool) -> list[Charge]:
    fields, kind, source = item.fields, _kind(item), source._replace(row=item.row)
    unit, provider = fields.get("unit", ""), fields.get("provider", "")
    # Azure spells one id in several cases, and each spelling would get a run rate of its own.
    number = plain(fields.get("billing_account", "").rpartition("/")[2]).rstrip(".")
    account = f"{fields.get('biller', provider)} {number}".strip()
    detail = ItemDetail(item.resources, item.hours, number)
    repeats = {
        day: RepeatedRows(Decimal(amount) * scale, count, row) for day, amount, count, row in item.repeats
    }
    charges = [
        Charge(
            _day(first), Decimal(amount) * scale, source, _day(last), Decimal(quantity) or None,
            unit, provider, "", account, "", kind, "", detail, repeats.pop(first, None),
            Decimal(effective) * scale if effective else None,
        )
        for (first, last, amount, quantity), effective in zip_longest(item.days, _amortised(item))
    ]  # fmt: skip
    if kind == "purchase" and bare(fields.get("charge_category", "")) == "purchase":
        return [_for_its_term(charge, _term(fields)) for charge in charges]
    if kind == "regular" and _is_monthly_fee(item, charges) and not (one_day and item.hours != "[]"):
        months = [month_number(charge.start) for charge in charges]
        return [
            charge._replace(start=first_day(month), end=last_day(month))
            for charge, month in zip(charges, months, strict=True)
        ]
    return charges


def _amortised(item: BilledItem) -> Sequence[str]:
    """Other discounts that an effective cost may hold are no matter of when something is paid."""
    fields = item.fields
    committed = "commitment" in fields or "commitment_status" in fields
    committed = committed or bare(fields.get("pricing_category", "")) == "committed"
    billed = any(Decimal(amount) for _, _, amount, _ in item.days) if item.amortised else True
    prepaid = bare(fields.get("charge_category", "")) == "purchase" and not Decimal(item.effective)
    return item.amortised if committed or prepaid or not billed else ()


def _kind(item: BilledItem) -> ChargeKind:
    fields = item.fields
    frequency, category = bare(fields.get("frequency", "")), bare(fields.get("charge_category", ""))
    if bare(fields.get("class", "")) == "correction" or _is_for_an_earlier_bill(item, category):
        return "correction"
    if frequency == "onetime":
        return "purchase"
    if category != "purchase":
        return "regular"
    longest = max(last - first + 1 for first, last, *_ in item.days)
    if longest > _LONGEST_MONTHLY_FEE:
        return "purchase"
    words = fields.get("description", "")
    if frequency or _PAID_MONTHLY.search(words):
        return "regular"
    # Nothing says how often it is paid. A fee would span its month, or come day after day.
    once = _PAID_UP_FRONT.search(words) or (len(item.days) == 1 and (longest == 1 or _term(fields)))
    return "purchase" if once else "regular"


def _is_for_an_earlier_bill(item: BilledItem, category: str) -> bool:
    """Before FOCUS had `ChargeClass`, a correction was known by its date alone."""
    billed_from = item.fields.get("billing_start", "")
    before = _day(max(last for _, last, *_ in item.days)).isoformat() < billed_from
    return before and category in ("adjustment", "credit", "refund")


def _is_monthly_fee(item: BilledItem, charges: Sequence[Charge]) -> bool:
    """Some providers date a month's fee by the day on which it falls due."""
    frequency, words = bare(item.fields.get("frequency", "")), item.fields.get("description", "")
    purchase = bare(item.fields.get("charge_category", "")) == "purchase"
    recurs = frequency == "recurring" or (purchase and not frequency and "monthly" in words.lower())
    return (
        recurs
        and all(charge.start == charge.end for charge in charges)
        and len({charge.month for charge in charges}) == len(charges)
    )


def _term(fields: Mapping[str, str]) -> int:
    """The months that a purchase pays for, or 0 if nothing says."""
    stated = fields.get("term_months", "").partition(".")[0]
    if stated.isdecimal() and len(stated) < 4:
        return min(int(stated), _LONGEST_TERM)
    if not (found := _TERM.search(f"{fields.get('term', '')} {fields.get('description', '')}")):
        return 0
    count = _YEARS.get(found[1].lower()) or int(found[1])
    return min(count * (12 if found[2][0] in "yY" else 1), _LONGEST_TERM)


def _for_its_term(charge: Charge, months: int) -> Charge:
    """A period longer than a month is the term itself."""
    if not months or (charge.end and (charge.end - charge.start).days > _LONGEST_MONTHLY_FEE):
        return charge
    return charge._replace(end=charge.start + timedelta(round(months * 365.25 / 12) - 1))
