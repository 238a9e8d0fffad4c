"""Amounts, counts and lists as they stand in sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

_MOST_NAMED = 6


def money(amount: float, currency: str | None = None) -> str:
    """`1,482,500 NOK`. Cents show only where they matter."""
    cents = abs(amount) < 1000 and round(amount, 2) != round(amount)
    number = f"{round(amount, 2 if cents else 0) + 0.0:,.{2 if cents else 0}f}"
    return f"{number} {currency}" if currency else number


def amounts(by_period: Mapping[Any, float], currency: str | None = None) -> str:
    """`1,200 NOK, 300 NOK a year`. One-off and yearly amounts are never added."""
    return ", ".join(
        money(x, currency) + (" a year" if per == "yearly" else "") for per, x in by_period.items()
    )


def period(per: str) -> str:
    return "a year" if per == "yearly" else "once"


def percent(fraction: float) -> str:
    return f"{round(fraction * 100, 1) + 0.0:g}%"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], joint: str = "and") -> str:
    """`A, B and C`. A long list is cut short, so that a message stays readable."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"]
    return f" {joint} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
