"""Income statements, and budgets that list income too. Only their costs are lines."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from savefold.baseline.labels import is_total, own_words, says, starts
from savefold.baseline.rows.figures import Rows

_LONGEST = 2_000
_BELOW_RESULT = "stands below the operating result"


class Statement(NamedTuple):
    result: int | None
    """The row of the operating result."""
    income: Decimal
    costs: frozenset[int]
    """Rows that are costs, although they have the words of a total."""


def _is_income(label: str) -> bool:
    return says(label, "income") and not says(label, "spending") and not starts(label, "result")


def _amount(rows: Rows, at: int) -> Decimal:
    return rows.amounts[at] or Decimal(0)


def near(one: Decimal, other: Decimal) -> bool:
    return abs(one - other) <= abs(other) / 1000


def set_income_aside(rows: Rows, kept: Collection[int]) -> Statement | None:
    """Leaves out income, results and whatever follows the operating result."""
    count = len(rows.amounts)
    if count > _LONGEST or "date" in rows.roles or not (rows.loose or rows.left):
        return None
    loose = set(rows.loose)
    names = {at: rows.name(at) for at in range(count) if at in loose or at in rows.left}
    titles = [text for text in rows.grid.titles[-1:] if not own_words(text, "income", "spending")]
    plain = titles + [
        name
        for at, name in names.items()
        if (at not in loose or is_total(name)) and not own_words(name, "income", "spending", "total")
    ]
    headed = any(map(_is_income, plain)) and any(says(name, "spending") for name in plain)
    first = next((at for at, name in names.items() if _is_income(name)), count)
    results = (at for at, name in names.items() if at in loose and starts(name, "result"))
    result = next((at for at in results if at > first or _is_all_loss(rows, at)), None)
    if result is None and not any(says(name, "inflow") for name in plain):
        # `Sales` beside `Marketing` is a department, and beside `Expenses` it is income.
        headings = [name for at, name in names.items() if at not in loose]
        headed = headed and any(says(name, "outflow") for name in headings)
    # `Sales tools` above `Net income report` is a list of costs.
    surely_income = (
        (result or 0) < first
        or rows.layout.money.role == "period"
        or any(
            _is_income(name) and (is_total(name) or not own_words(name, "income")) for name in names.values()
        )
    )
    if not headed and (result is None or not (surely_income or _by_arithmetic(rows, result))):
        return None
    for at in range(count):
        if at not in rows.left and at not in kept:
            if result is not None and at >= result:
                rows.left[at] = _BELOW_RESULT if at > result else "operating result"
            elif starts(names.get(at, ""), "gross_result"):
                rows.left[at] = "gross result"
    income = _by_arithmetic(rows, result)
    if not income and (net := _net_income(rows, result)) is not None:
        income, earned = [at for at in range(net + 1) if at not in rows.left], _amount(rows, net)
    else:
        income = income or _by_words(rows, names, any(map(_is_income, titles)), headed)
        earned = _sum_of(rows, income)
    rows.left.update(dict.fromkeys(set(income) - set(kept), "income"))
    costs = [at for at in range(count) if at not in rows.left]
    _leave_out_results(rows, costs, earned)
    if sum(_amount(rows, at) for at in costs if at not in rows.left) < 0 < earned:
        for at in costs:  # Some statements print every cost in brackets.
            rows.amounts[at] = -_amount(rows, at)
    return Statement(result, earned, _lone_totals(rows, costs, earned, result))


def _spent(rows: Rows, positions: Iterable[int]) -> Decimal:
    lines = _lines(rows, [at for at in positions if at not in rows.left])
    return abs(sum((_amount(rows, at) for at in lines), Decimal(0)))


def _is_all_loss(rows: Rows, result: int) -> bool:
    """A company without income loses just what it spends."""
    return near(-_spent(rows, range(result)), _amount(rows, result)) and _amount(rows, result) < 0


def _net_income(rows: Rows, result: int | None) -> int | None:
    """The income that the costs below it take to the result. A bank's is net of the interest that it pays."""
    for at in reversed(range(result or 0)):
        if result and rows.amounts[at] and says(rows.name(at), "inflow") and _is_income(rows.name(at)):
            spent = _spent(rows, range(at + 1, result))
            if spent and near(_amount(rows, at) - spent, _amount(rows, result)):
                return at
    return None


def _lone_totals(rows: Rows, costs: Sequence[int], earned: Decimal, result: int | None) -> frozenset[int]:
    """A total whose rows are not shown is a cost itself, where the result needs it."""
    if result is None:
        return frozenset()
    missing = earned - _amount(rows, result) - _spent(rows, costs)
    return frozenset(
        [at for at in costs if is_total(rows.name(at)) and missing and near(_amount(rows, at), missing)][:1]
    )


def _lines(rows: Rows, positions: Sequence[int]) -> list[int]:
    return [
        at
        for at in positions
        if (name := rows.name(at)) and not is_total(name) and not starts(name, "gross_result")
    ]


def _sum_of(rows: Rows, income: Sequence[int]) -> Decimal:
    totals = set(income) - set(_lines(rows, income))
    largest = max((_amount(rows, at) for at in totals), key=abs, default=None)
    return largest if largest is not None else sum((_amount(rows, at) for at in income), Decimal(0))


def _by_arithmetic(rows: Rows, result: int | None) -> list[int]:
    """The first rows are income if they, less the rest, make the result."""
    if result is None:
        return []
    above = [at for at in range(result) if at not in rows.left]
    lines = [at for at in _lines(rows, above) if _amount(rows, at)]
    running = list(accumulate(_amount(rows, at) for at in lines))
    for cut, earned in zip(lines[1:], running, strict=False):
        made, printed = 2 * earned - running[-1], _amount(rows, result)
        if near(made, printed) or (not says(rows.name(result), "income") and near(-made, printed)):
            income = [at for at in above if at < cut]
            return income if any(_is_income(rows.name(at)) for at in range(cut)) else []
    return []


def _by_words(rows: Rows, names: Mapping[int, str], in_income: bool, headed: bool) -> list[int]:
    income: list[int] = []
    block: list[int] = []
    seen_costs = False
    for at in range(len(rows.amounts)):
        name, has_amount = names.get(at, ""), at not in rows.left
        heading = rows.left.get(at) in ("heading or remark", "repeated header")
        if rows.left.get(at) == "gross result":
            in_income, seen_costs = False, True
        elif says(name, "spending") and (heading or not headed or starts(name, "spending") or not in_income):
            in_income, seen_costs = False, seen_costs or has_amount
        elif _is_income(name) and heading:
            in_income = True
        closes = has_amount and _is_income(name) and is_total(name)
        if has_amount and (in_income or closes or (_is_income(name) and not seen_costs)):
            # Without a heading, only its total shows that the rows above were income.
            income += [*(block if closes and not seen_costs else ()), at]
            in_income = in_income and not (is_total(name) and not own_words(name, "total", "income"))
            block = []
        elif has_amount:
            block.append(at)
        elif heading:
            block = []
    return income


def _leave_out_results(rows: Rows, costs: Sequence[int], earned: Decimal) -> None:
    """Under any name, a row that equals the income less the costs so far is a result."""
    spent = Decimal(0)
    for at in _lines(rows, costs):
        amount = _amount(rows, at)
        if spent and amount and amount == earned - abs(spent) and not says(rows.name(at), "spending"):
            rows.left[at] = "result so far"
        else:
            spent += amount


def costs_further_down(rows: Rows, missing: Decimal) -> list[int]:
    """Filings list some costs by segment below the statement. They count where they fill a total's gap."""
    below = [at for at, why in rows.left.items() if why == _BELOW_RESULT and rows.amounts[at]]
    starting = [at for at in below if starts(rows.name(at), "spending")]
    by_name: dict[str, list[int]] = {}
    for at in below:
        if says(rows.name(at), "spending"):
            by_name.setdefault(rows.name(at), []).append(at)
    for group in (*by_name.values(), starting, *([at] for named in by_name.values() for at in named)):
        if group and near(sum((_amount(rows, at) for at in group), Decimal(0)), missing):
            return group
    return []
