"""Charts as inline SVG. The page's style sheet colours them, so they follow dark mode and print."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date

from markupsafe import Markup, escape

from savefold.baseline.series.months import month_name, month_number
from savefold.common.values import Band
from savefold.portfolio.overview import Rung
from savefold.validate.result import Driver
from savefold_daemon.publish.amounts import Amounts

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 360, 38, 340, 8, 128
_WIDE, _MOST_MONTHS = 1000, 60
_LABEL_LENGTH = 56
_CURVE_Y = [round(_BOTTOM - (_BOTTOM - _TOP) * step / 20) for step in range(1, 20)]
_CHANCES = (
    "".join(
        f'<text x="{_LEFT - 6}" y="{_CURVE_Y[at] + 4}" class="e">{(at + 1) * 5}%</text>' for at in (1, 9, 17)
    )
    + f'<path class="grid" d="{"".join(f"M{_LEFT} {_CURVE_Y[at]}H{_RIGHT}" for at in (1, 9, 17))}"/>'
)

Scale = Callable[[float], int]


def s_curve(curve: Sequence[float], write: Amounts) -> Markup:
    """`curve` is the saving at P5, P10, ... P95. The axis takes in zero, so that no spread is magnified."""
    x, axis = _axis(min(0, curve[0]), max(0, curve[-1]), write)
    points = [f"{x(amount)} {y}" for amount, y in zip(curve, _CURVE_Y, strict=True)]
    band = f"M{x(curve[1])} {_BOTTOM}L{' '.join(points[1:18])}V{_BOTTOM}Z"
    marks, told = [], []
    for at in (1, 9, 17):
        across, y, words = x(curve[at]), _CURVE_Y[at], f"P{(at + 1) * 5}: {write.plain(curve[at])}"
        # The curve rises, so there is room above and to its left, and below and to its right.
        left = across > _LEFT + 6.5 * len(words)
        place = (
            f'x="{across - 7}" y="{y - 4}" class="e b"'
            if left
            else f'x="{across + 8}" y="{y + 10}" class="b"'
        )
        marks.append(f'<circle cx="{across}" cy="{y}" r="3.5"/><text {place}>{words}</text>')
        told.append(words)
    line = f'<path class="area" d="{band}"/><path class="line" d="M{" ".join(points)}"/>'
    return _svg(148, f"S-curve of the saving: {', '.join(told)}", _CHANCES, line, axis, *marks)


def tornado(drivers: Sequence[Driver], centre: float, write: Amounts) -> Markup:
    """Each bar runs from the worse net value to the better, and changes colour at the likely one."""
    ends = [sorted((driver.low, driver.high)) for driver in drivers]
    least, most = min(centre, *(low for low, _ in ends)), max(centre, *(high for _, high in ends))
    margin = 8 + 6 * max(len(write.plain(least)), len(write.plain(most)))
    x = _scale(least, most, margin, _WIDTH - margin)
    middle, parts, told = x(centre), [], []
    for row, (driver, (low, high)) in enumerate(zip(drivers, ends, strict=True)):
        y, left, right, worse, better = row * 40 + 18, x(low), x(high), write.plain(low), write.plain(high)
        name = driver.name if len(driver.name) <= _LABEL_LENGTH else f"{driver.name[: _LABEL_LENGTH - 1]}…"
        parts.append(
            f'<text y="{y - 6}" class="n">{escape(name)}</text>'
            f'<path class="worse" d="M{left} {y}H{min(middle, right)}v14H{left}Z"/>'
            f'<path class="better" d="M{right} {y}H{max(middle, left)}v14H{right}Z"/>'
            f'<path class="rule" d="M{middle} {y - 2}v18"/>'
            f'<text x="{left - 5}" y="{y + 11}" class="e">{worse}</text>'
            f'<text x="{right + 5}" y="{y + 11}">{better}</text>'
        )
        told.append(f"{driver.name}: {worse} to {better}")
    bottom = len(drivers) * 40 + 8
    place = f'x="{min(max(middle, 90), 270)}" y="{bottom}"'
    likely = f'<text {place} class="m b">At likely values: {write.plain(centre)}</text>'
    return _svg(bottom + 6, f"Tornado of the net value. {'; '.join(told)}", *parts, likely)


def span(band: Band, scale: tuple[float, float], outcome: float | None = None) -> Markup:
    """A range in a table's row, on a scale that takes in zero. The row has the figures in words."""
    x = _scale(min(0, scale[0]), max(0, scale[1]), 4, 116)
    mark = "" if outcome is None else f'<path class="outcome" d="M{x(outcome)} 0v12"/>'
    return Markup(
        f'<svg class="span" viewBox="0 0 120 12" aria-hidden="true"><path class="grid" d="M4 6H116"/>'
        f'<path class="range" d="M{x(band.p10)} 6H{x(band.p90)}"/><circle cx="{x(band.p50)}" cy="6" r="3.5"/>'
        f'<path class="axis" d="M{x(0)} 1v10"/>{mark}</svg>'
    )


def ladder(rungs: Sequence[Rung], write: Amounts) -> Markup:
    """Net value against the money spent on implementation."""
    x, axis = _axis(0, rungs[-1].cost, write)
    y = _scale(0, rungs[-1].net_value, _BOTTOM, _TOP + 14)
    steps = "".join(f"H{x(rung.cost)}V{y(rung.net_value)}" for rung in rungs)
    dots = "".join(f'<circle cx="{x(rung.cost)}" cy="{y(rung.net_value)}" r="3"/>' for rung in rungs)
    end, best = x(rungs[-1].cost), write.plain(rungs[-1].net_value)
    return _svg(
        148,
        f"Net value rises to {best} for an implementation cost of {write.plain(rungs[-1].cost)}",
        f'<path class="area" d="M{_LEFT} {_BOTTOM}{steps}V{_BOTTOM}Z"/>',
        f'<path class="line" d="M{_LEFT} {_BOTTOM}{steps}"/>{axis}{dots}',
        f'<text x="{end + 3}" y="{_TOP + 6}" class="e b">{best}</text>',
    )


def months(amounts: Mapping[str, float], write: Amounts) -> Markup:
    """A bar for each of the latest months. One that is missing leaves a gap."""
    numbers = {month_number(date.fromisoformat(f"{month}-01")): amount for month, amount in amounts.items()}
    shown = range(max(min(numbers), max(numbers) - _MOST_MONTHS + 1), max(numbers) + 1)
    sizes = [numbers.get(month, 0.0) for month in shown]
    y = _scale(min(0, *sizes), max(0, *sizes), _BOTTOM, _TOP + 14)
    step = min(_WIDE / len(shown), 100)
    every, highest = math.ceil(60 / step), sizes.index(max(sizes))
    parts = [f'<path class="axis" d="M0 {y(0)}H{step * len(shown):.0f}"/>']
    for at, (month, size) in enumerate(zip(shown, sizes, strict=True)):
        left, middle, top = step * (at + 0.15), step * (at + 0.5), min(y(size), y(0))
        if month in numbers:
            place = (
                f'x="{left:.0f}" y="{top}" width="{step * 0.7:.0f}" height="{max(abs(y(size) - y(0)), 1)}"'
            )
            parts.append(
                f'<rect class="better" {place}><title>{month_name(month)}: {write.plain(size)}</title></rect>'
            )
        middle = min(max(middle, 26), _WIDE - 26)
        if month in numbers and (every == 1 or at == highest):
            parts.append(f'<text x="{middle:.0f}" y="{top - 5}" class="m n">{write.plain(size)}</text>')
        if (len(shown) - 1 - at) % every == 0:
            parts.append(f'<text x="{middle:.0f}" y="{_BOTTOM + 16}" class="m">{month_name(month)}</text>')
    label = f"Spend by month, from {month_name(shown[0])} to {month_name(shown[-1])}"
    return _svg(148, label, *parts, wide=True)


def _scale(low: float, high: float, start: int, end: int) -> Scale:
    factor = (end - start) / ((high - low) or 1)
    return lambda value: round(start + (min(max(value, low), high) - low) * factor)


def _axis(low: float, high: float, write: Amounts) -> tuple[Scale, str]:
    """Round ticks, few enough that their labels do not touch."""
    rough = max(high - low, 0.05) / (4 if max(high, -low) < 1e7 else 2)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * multiple for multiple in (1, 2, 2.5, 5, 10, 20) if power * multiple >= rough)
    x = _scale(low, high, _LEFT, _RIGHT - 14)
    ticks = [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    labels = "".join(
        f'<text x="{x(tick)}" y="{_BOTTOM + 16}" class="m">{write.plain(tick)}</text>' for tick in ticks
    )
    notches = "".join(f"M{x(tick)} {_BOTTOM}v4" for tick in ticks)
    return x, f'<path class="axis" d="M{_LEFT} {_BOTTOM}H{_RIGHT}{notches}"/>{labels}'


def _svg(height: int, label: str, *parts: str, wide: bool = False) -> Markup:
    style, width = ("chart months", _WIDE) if wide else ("chart", _WIDTH)
    opening = f'<svg class="{style}" viewBox="0 0 {width} {height}" role="img" aria-label="{escape(label)}">'
    return Markup(f"{opening}{''.join(parts)}</svg>")
