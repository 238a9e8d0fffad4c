"""Amounts and counts as they stand in sentences."""


def money(amount: float, currency: str | None = None) -> str:
    """`1,482,500 NOK`. Cents show only where they matter."""
    cents = abs(amount) < 1000 and round(amount, 2) != round(amount)
    number = f"{round(amount, 2 if cents else 0) + 0.0:,.{2 if cents else 0}f}"
    return f"{number} {currency}" if currency else number


def percent(fraction: float) -> str:
    return f"{round(fraction * 100, 1) + 0.0:g}%"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
