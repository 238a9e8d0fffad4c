"""Statements that are fetched one after another, and that only their rows' dates tell apart."""

from savefold.baseline.series.delivery import ORDERS, Delivery
from savefold.baseline.series.items import Item, is_worded_as_regular
from savefold.baseline.series.months import last_day, month_number
from savefold.baseline.series.names import mentions_any, supplies_in
from savefold.baseline.series.periods import Period
from savefold.common.values import DateOrder

_LONGEST_STATEMENT = 35
_POSTED_LATE = 5
"""A purchase may be booked so many days later, and so stand in the next statement."""


def are_in_turn(one: Delivery, other: Delivery) -> bool:
    """Whether two files of one name each hold their own time, which need not be a calendar month."""
    first, second = one.name, other.name
    if (first.stem, first.version) != (second.stem, second.version):
        return False
    orders = set(ORDERS).intersection(*filter(None, (one.proven_orders, other.proven_orders)))
    return bool(one.spellings and other.spellings) and any(_in_turn(one, other, each) for each in orders)


def _in_turn(one: Delivery, other: Delivery, order: DateOrder) -> bool:
    days = [set(each.days(order).values()) for each in (one, other)]
    early, late = sorted(Period(min(each), max(each)) for each in days)
    numbered = one.name.download != other.name.download
    if all(day.day == 1 or day == last_day(month_number(day)) for each in days for day in each):
        return numbered and early.end < late.start
    if early.days == late.days == 1:  # It may be the day on which an estimate was made.
        next_month = month_number(late.start) == month_number(early.end) + 1
        return numbered and next_month and _has_running_costs(one)
    if not numbered and (max(early.days, late.days) > _LONGEST_STATEMENT or 1 in (early.days, late.days)):
        return False
    shared = (early.end - late.start).days + 1
    if shared <= 0:
        return True
    rows = [{(x.attributes.get("date"), x.description) for x in each.lines} for each in (one, other)]
    return shared <= min(_POSTED_LATE, early.days / 4, late.days / 4) and rows[0].isdisjoint(rows[1])


def _has_running_costs(delivery: Delivery) -> bool:
    """For most of its money, as an estimate has its `Electric` and `Water` too."""
    words = delivery.lines.coded("item").map(lambda key: Item.with_key(key).words)
    running = words.test(lambda x: is_worded_as_regular(x) or mentions_any(x, "services") or supplies_in(x))
    amounts = abs(delivery.lines.numbers("amount"))
    is_a_job = any(mentions_any(each, "jobs") for each in words.distinct())
    return bool(2 * amounts[running].sum() > amounts.sum()) and not is_a_job
