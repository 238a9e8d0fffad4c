"""Calendar months as whole numbers, so that they can be counted and compared."""

from calendar import monthrange
from datetime import date


def month_number(day: date) -> int:
    return day.year * 12 + day.month - 1


def first_day(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def last_day(month: int) -> date:
    return first_day(month).replace(day=monthrange(month // 12, month % 12 + 1)[1])


def month_name(month: int) -> str:
    return f"{month // 12:04}-{month % 12 + 1:02}"
