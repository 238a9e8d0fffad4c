"""Amounts, counts and lists as they stand in sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

STATUSES = {
    "failed": "Failed",
    "needs_input": "Has questions",
    "stopped": "Stopped early",
    "complete": "Complete",
}
"""A run's statuses, the most urgent first."""

_MOST_NAMED = 6


def money(amount: float, currency: str | None = None) -> str:
    """`1,482,500 NOK`. Cents show only where they matter."""
    cents = abs(amount) < 1000 and round(amount, 2) != round(amount)
    number = f"{round(amount, 2 if cents else 0) + 0.0:,.{2 if cents else 0}f}"
    return f"{number} {currency}" if currency else number


def exact(number: float, least_decimals: int = 0) -> str:
    """A quantity, a unit price or a ratio, which may be far below a cent."""
    whole, _, fraction = f"{number:,.6f}".partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(least_decimals, '0')}".rstrip(".")


def amounts(by_period: Mapping[Any, float], currency: str | None = None) -> str:
    """`1,200 NOK, 300 NOK a year`. One-off and yearly amounts are never added."""
    return ", ".join(money(amount, currency) + a_year(per) for per, amount in by_period.items())


def a_year(per: str) -> str:
    """What follows an amount. Nothing follows a one-off one."""
    return " a year" if per == "yearly" else ""


def period(per: str) -> str:
    return "a year" if per == "yearly" else "once"


def payback(years: float | None) -> str:
    if years is None:
        return "never"
    if years < 1.5:
        return counted(max(1, round(years * 12)), "month") if years else "at once"
    return f"{round(years, 1):g} years"


def spoken(name: str) -> str:
    """A name from a file format, such as `needs_input`, as words."""
    return name.replace("_", " ")


def percent(fraction: float) -> str:
    return f"{round(fraction * 100, 1) + 0.0:g}%"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], joint: str = "and", most: int = _MOST_NAMED) -> str:
    """`A, B and C`. A long list is cut short, so that a message stays readable."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f" {joint} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
