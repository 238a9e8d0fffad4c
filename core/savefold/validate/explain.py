"""Shows the arithmetic behind a proposal, so that it can be redone by hand."""

import heapq
import math
from collections.abc import Sequence
from decimal import Decimal

from savefold.baseline.lines import Line
from savefold.common.words import counted, money, percent
from savefold.validate.draws import Z90, rounded
from savefold.validate.measure import Citation, Measure
from savefold.validate.result import Driver, Economics, Impact

_TERMS_SHOWN = 6


def _spelt(number: Decimal) -> str:
    """The same however the file spelt it."""
    return f"{number.normalize():,f}"


def cite(line: Line) -> Citation:
    sum_ = ""
    if line.charges and line.quantity:  # Its unit price is an average, which no bill states.
        sum_ = f"{_spelt(line.quantity)} {line.unit or 'units'} for "
    elif line.quantity is not None and line.unit_price is not None:
        sum_ = f"{f'{_spelt(line.quantity)} {line.unit}'.strip()} x {_spelt(line.unit_price)} = "
    also = f", with {line.attributes['also_in']}" if "also_in" in line.attributes else ""
    if line.charges:
        first, last = line.charges[0].month, line.charges[-1].month
        also = f" in {first}" if first == last else f" from {first} to {last}"
        also += f", which makes {money(line.cost)} a year"
    return Citation(
        kind="line",
        file=line.source.file,
        sheet=line.source.sheet,
        row=line.source.row,
        line=line.id,
        quote=f"{line.description}: {sum_}{_spelt(line.amount)}{also}",
    )


def formula(
    impacts: Sequence[Impact], takes: Sequence[float], measure: Measure, saving: float, currency: str | None
) -> str:
    """Each share is the one that counts, after constraints and after any other lever on the same line."""
    ranked = sorted(zip(impacts, takes, strict=True), key=lambda pair: -abs(pair[1]))
    terms = [
        f"{money(impact.cost)} x {take / impact.cost * 100:.4g}%" for impact, take in ranked[:_TERMS_SHOWN]
    ]
    if rest := ranked[_TERMS_SHOWN:]:
        terms.append(f"{money(sum(take for _, take in rest))} on {counted(len(rest), 'more line')}")
    lost = f" - {money(measure.value_lost)} of value lost" if measure.value_lost else ""
    return f"{' + '.join(terms)}{lost} = {money(saving, currency)}"


def notes(impacts: Sequence[Impact], takes: Sequence[float]) -> tuple[str, ...]:
    """Where a constraint cut a stated share."""
    return tuple(
        f"Line {impact.line}: the bundle's constraints let {percent(take / impact.cost)} count, "
        f"not the {percent(impact.reduction.likely)} proposed."
        for impact, take in zip(impacts, takes, strict=True)
        if impact.constrained and take / impact.cost < impact.reduction.likely - 1e-4
    )


def drivers(
    impacts: Sequence[Impact], takes: Sequence[float], measure: Measure, uncertainty: float, sums: Economics
) -> tuple[Driver, ...]:
    """The inputs that move the net value most, widest first."""
    swings, factor = [], sums.saving_factor
    for impact, take in zip(impacts, takes, strict=True):
        low, likely, high = (min(share, impact.most) for share in _shares(impact))
        worth = (take / likely if likely else impact.cost) * factor
        name = f"{impact.lever.capitalize()} cut on {impact.line} {impact.description}"
        swings.append((name, (low - likely) * worth, (high - likely) * worth))
    low, high = (
        sum(
            min(take * level, impact.cap * impact.cost) - take
            for impact, take in zip(impacts, takes, strict=True)
        )
        for level in (math.exp(-Z90 * uncertainty), math.exp(Z90 * uncertainty))
    )
    cost = measure.implementation_cost
    swings.append(("The project's cost level", low * factor, high * factor))
    swings.append(("Implementation cost", cost.likely - cost.low, cost.likely - cost.high))
    widest = heapq.nlargest(_TERMS_SHOWN, swings, key=lambda swing: abs(swing[2] - swing[1]))
    centre = sums.net_present_value
    return tuple(
        Driver(name=name, low=rounded(centre + low), high=rounded(centre + high))
        for name, low, high in widest
        if abs(high - low) > 1e-9
    )


def _shares(impact: Impact) -> tuple[float, float, float]:
    return impact.reduction.low, impact.reduction.likely, impact.reduction.high
