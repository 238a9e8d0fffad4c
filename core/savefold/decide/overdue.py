"""How often a line is billed, and the months whose bill may be late or lost."""

from collections.abc import Mapping
from itertools import groupby

from savefold.decide.expected import RECENT, YEAR

_LATEST = 2
"""In months. A line whose bill is overdue for longer has stopped."""
_MADE_UP = 1.25
"""A bill that is so many times the one before the gap pays for the gap too."""


def months_between_bills(before: Mapping[int, float], stated: int = 1) -> int:
    """What is bought now and then has not been saved just because a month passes without it."""
    months = list(before)[-YEAR:]
    billed = [month for month in months if before[month]]
    if len(billed) < 2 and stated > 1:
        return stated
    if len(billed) < 2:
        return 1 if billed == months[-1:] and len(months) < RECENT else YEAR
    return (months.index(billed[-1]) - months.index(billed[0])) // (len(billed) - 1)


def overdue(bills: Mapping[int, float | None], seen: int) -> set[int]:
    """The months after `seen` that lack their bill, if the bills came on time until then.

    `bills` has None for a month without one.
    """
    step = months_between_bills({month: bill or 0 for month, bill in bills.items() if month <= seen})
    runs = [list(run) for _, run in groupby(bills, key=lambda month: bills[month] is None)]
    found: set[int] = set()
    for earlier, gap, following in zip(runs, runs[1:], [*runs[2:], []], strict=False):
        last, due = bills[earlier[-1]], gap[step - 1 :]
        if last is None or not due or due[-1] <= seen - YEAR:
            continue
        if due[0] <= seen:
            return set()
        made_up = following and (bills[following[0]] or 0) >= last * _MADE_UP
        if len(due) <= _LATEST and not made_up:
            found.update(due)
    return found
