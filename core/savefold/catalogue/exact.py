"""Errors that the lines prove by themselves: a charge entered twice, and an amount that does not multiply."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from savefold.baseline.lines import Line
from savefold.catalogue.triggers import words_of
from savefold.common.text import plain
from savefold.common.words import counted, money

_PERIODS = {12: "months", 52: "weeks", 365: "days"}
_PATTERN_FROM = 3
"""This many alike are a practice, not a slip."""
_HALF = Decimal("0.5")
_SLIVER = Decimal("0.005")


@dataclass(frozen=True)
class BillingError:
    """An error, or something that looks like one and has an innocent reading."""

    lines: tuple[Line, ...]
    share: float
    """Of each line's cost."""
    workings: str
    doubt: str = ""
    original: Line | None = None


def duplicates(lines: Iterable[Line]) -> Iterator[BillingError]:
    charges: dict[tuple[str, str, Decimal], list[Line]] = defaultdict(list)
    credits: Counter[tuple[str, Decimal]] = Counter()
    for line in lines:
        if supplier := line.supplier:
            supplier, reference = " ".join(words_of(supplier)), plain(line.attributes.get("reference", ""))
            if line.amount < 0:
                credits[supplier, -line.amount] += 1
            # A reference with no digit is a placeholder such as `n/a` or `direct debit`.
            elif line.amount and any(digit in reference for digit in "123456789"):
                charges[supplier, reference, line.amount].append(line)
    for (supplier, _, amount), alike in charges.items():
        if len(alike) > 1:
            first, *repeats = sorted(alike, key=lambda x: (x.date or date.max, len(x.id), x.id))
            yield BillingError(
                tuple(repeats),
                1.0,
                f"{first.supplier} charged {money(float(amount))} under the reference "
                f"{first.attributes['reference']} {len(alike)} times.",
                _innocent(alike, credits[supplier, amount]),
                first,
            )


def _innocent(alike: Sequence[Line], credits: int) -> str:
    if credits:
        return "A credit of that amount from the same supplier seems to have put it right."
    barest, *others = sorted((Counter(words_of(line.description)) for line in alike), key=Counter.total)
    # An added word may be `reminder` or `copy`, but an added number tells parts apart.
    same = all(barest <= other and all(map(str.isalpha, other - barest)) for other in others)
    booked = {(line.category, line.attributes.get("section")) for line in alike}
    if len(booked) > 1 or not same:
        return "The rows are described or booked differently, so they look like equal parts of one invoice."
    if len({line.attributes.get("date") for line in alike}) >= _PATTERN_FROM:
        return "The dates differ each time, so they look like instalments."
    return ""


def overstated_amounts(lines: Iterable[Line]) -> Iterator[BillingError]:
    priced = [(line, product) for line in lines if (product := _product(line))]
    above = [(line, product) for line, product in priced if is_overstated(line)]
    by_ratio: dict[Decimal, list[tuple[Line, Decimal]]] = defaultdict(list)
    for line, product in above:
        by_ratio[Decimal(f"{line.amount / product:.3g}")].append((line, product))
    if len(by_ratio) >= _PATTERN_FROM and 2 * len(above) > len(priced):
        yield _practice(
            above, "Most amounts are, so they probably hold a part that the unit price leaves out."
        )
        return
    for ratio, alike in by_ratio.items():
        if ratio in _PERIODS:
            yield _practice(
                alike, f"The factor is {ratio:f}, which looks like a year's {_PERIODS[int(ratio)]}."
            )
        elif len(alike) >= _PATTERN_FROM or 1 < len(alike) == len(priced):
            yield _practice(alike, f"All are {ratio:f} times as much, which looks like tax or a mark-up.")
        else:
            for line, product in alike:
                sum_ = f"{line.amount:,f} - {line.quantity:,f} x {line.unit_price:,f}"
                excess = line.amount - product
                yield BillingError((line,), float(excess / line.amount), f"{sum_} = {money(float(excess))}.")


def is_overstated(line: Line) -> bool:
    """By more than the rounding of the three figures, as they are written, could explain."""
    product = _product(line)
    if not (product and line.quantity and line.unit_price) or line.amount <= product:
        return False
    most = (line.quantity + _rounding(line.quantity)) * (line.unit_price + _rounding(line.unit_price))
    to_thousands = min(
        _HALF * 10 ** min(max(_exponent(line.amount.normalize()), 0), 3), line.amount * _SLIVER
    )
    return line.amount > most + max(to_thousands, _HALF.scaleb(min(_exponent(line.amount), 0)))


def _product(line: Line) -> Decimal | None:
    """A cloud bill's amounts are sums over tiers and discounts, so they need not multiply."""
    if line.quantity and line.unit_price and line.quantity > 0 < line.unit_price:
        return None if "charge_category" in line.attributes else line.quantity * line.unit_price
    return None


def _rounding(number: Decimal) -> Decimal:
    """Half of the last digit. A small whole number is a count, and 1 lump sum is not 1.4."""
    half = _HALF.scaleb(min(_exponent(number), 0))
    return min(half, number * _SLIVER) if number == number.to_integral_value() else half


def _exponent(number: Decimal) -> int:
    return int(number.as_tuple().exponent)


def _practice(above: Sequence[tuple[Line, Decimal]], doubt: str) -> BillingError:
    stated, product = sum(line.amount for line, _ in above), sum(product for _, product in above)
    workings = f"On {counted(len(above), 'line')} the amount is above quantity x price."
    return BillingError(
        tuple(line for line, _ in above), float(1 - product / Decimal(stated)), workings, doubt
    )


FINDERS = {"duplicates": duplicates, "overstated_amounts": overstated_amounts}
