"""A new supplier takes over a whole account, and words every item in its own way."""

import math
from collections.abc import Collection, Sequence

from savefold.baseline.lines import Line
from savefold.baseline.series.monthly import Monthly
from savefold.baseline.series.months import month_number


def cost_after_handover(
    lines: Collection[Line], monthly: Monthly, before: Sequence[int], later: Sequence[int]
) -> tuple[dict[int, float], list[str]] | None:
    """By month, these lines' share of what the new ones cost, and their names. None without a handover."""
    ends = {month_number(line.charges[-1].start) for line in lines}
    accounts = {line.charges[-1].account for line in lines}
    if not later or max(ends) >= later[-1] or len(accounts) > 1:
        return None
    own = [line for line in monthly.lines if line.has_rows and line.charges[-1].account in accounts]
    old = [line for line in own if month_number(line.charges[0].start) <= max(ends)]
    new = [line for line in own if month_number(line.charges[0].start) > max(ends)]
    if not new or any(month_number(line.charges[-1].start) > max(ends) for line in old):
        return None

    def paid(some: Collection[Line], months: Sequence[int]) -> float:
        billed = (monthly.of(line).get(month) for line in some for month in months)
        return math.fsum(each.amount for each in billed if each)

    share = paid(lines, before) / (paid(old, before) or math.inf)
    return {month: share * paid(new, [month]) for month in later}, sorted(line.description for line in new)
