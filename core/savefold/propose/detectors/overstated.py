"""An amount that is more than its own quantity x price."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from savefold.baseline.lines import Line
from savefold.baseline.series.frames import as_rows
from savefold.common.frame import Frame
from savefold.common.words import counted, money
from savefold.propose.detectors.detection import Detection, Searched

_PERIODS = {12: "months", 52: "weeks", 365: "days"}
_PATTERN_FROM = 3
"""This many alike are a practice, not a slip."""
_HALF = Decimal("0.5")
_SLIVER = Decimal("0.005")


def overstated_amounts(searched: Searched) -> Iterator[Detection]:
    rows = as_rows(searched.baseline.as_read)
    priced = _priced(rows)
    amounts = priced.numbers("amount")
    # No rounding is held to explain less than this, so most rows need not be looked at.
    least = 0.99 * np.minimum(float(_HALF), amounts * float(_SLIVER))
    doubtful = priced[amounts - priced.numbers("quantity") * priced.numbers("unit_price") > least]
    above = [(line, product) for line in doubtful if (product := _product(line)) and is_overstated(line)]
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
                share = float(excess / line.amount)
                yield Detection(line.description, [(line, share)], f"{sum_} = {money(float(excess))}.")


def _priced(rows: Frame[Line]) -> Frame[Line]:
    rows = rows[(rows.numbers("quantity") > 0) & (rows.numbers("unit_price") > 0)]
    return rows[~rows.coded("@charge_category").test(bool)]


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


def _practice(above: Sequence[tuple[Line, Decimal]], doubt: str) -> Detection:
    stated, product = sum(line.amount for line, _ in above), sum(product for _, product in above)
    workings = f"On {counted(len(above), 'line')} the amount is above quantity x price."
    share = float(1 - product / Decimal(stated))
    return Detection("", [(line, share) for line, _ in above], workings, dismissed=doubt)
