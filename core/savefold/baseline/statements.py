"""Income statements, and budgets that list income too. Only their costs are lines."""

from collections.abc import Collection
from dataclasses import dataclass, field

from savefold.baseline.labels import is_total, own_words, says, starts
from savefold.baseline.rows import Rows

_LONGEST = 2_000
BELOW_RESULT = "stands below the operating result"


@dataclass
class Statement:
    result: int | None = None
    """The row of the operating result."""
    income: list[int] = field(default_factory=list)


def _is_income(label: str) -> bool:
    return says(label, "income") and not says(label, "spending") and not starts(label, "result")


def set_income_aside(rows: Rows, kept: Collection[int]) -> Statement | None:
    """Leaves out income, results and whatever follows the operating result."""
    count = len(rows.amounts)
    if count > _LONGEST or "date" in rows.roles or not (rows.loose or rows.left):
        return None
    loose = set(rows.loose)
    names = {at: rows.name(at) for at in range(count) if at in loose or at in rows.left}
    above = [text for text in rows.grid.titles[-2:] if not own_words(text, "income", "spending")]
    opens_with_income = bool(above) and _is_income(above[-1])
    first = next((at for at, name in names.items() if _is_income(name)), None)
    result = next((at for at, name in names.items() if at in loose and starts(name, "result") and at), None)
    plain = [
        at
        for at, name in names.items()
        if (at not in loose or is_total(name)) and not own_words(name, "income", "spending", "total")
    ]
    both = (opens_with_income or any(_is_income(names[at]) for at in plain)) and (
        any(says(names[at], "spending") for at in plain) or (bool(above) and says(above[-1], "spending"))
    )
    if not both and (first is None or result is None or first > result):
        return None
    statement = Statement(result)
    in_income = opens_with_income
    block: list[int] = []
    seen_costs = False
    for at in range(count):
        name, has_amount = names.get(at, ""), at not in rows.left
        heading = not has_amount and rows.left[at] != "no amount"
        if result is not None and at >= result:
            if has_amount and at not in kept:
                rows.left[at] = BELOW_RESULT if at > result else "operating result"
            continue
        if starts(name, "gross_result"):
            in_income = False
            rows.left.setdefault(at, "gross result")
            continue
        if says(name, "spending") and (heading or not in_income or not both or starts(name, "spending")):
            in_income, seen_costs = False, seen_costs or has_amount
        elif _is_income(name) and heading:
            in_income, block = True, []
        closes = has_amount and _is_income(name) and is_total(name)
        if has_amount and (in_income or closes or (_is_income(name) and not seen_costs)):
            # Without a heading, only its total shows that the rows above were income.
            statement.income += [at, *(block if closes and not in_income and not seen_costs else ())]
            in_income = in_income and not closes and not (is_total(name) and not own_words(name, "total"))
            block = []
        elif has_amount:
            block.append(at)
        elif heading and name:
            block = []
    for at in set(statement.income) - set(kept):
        rows.left[at] = "income"
    costs = [at for at in range(count) if at not in rows.left]
    if sum(rows.amounts[at] or 0 for at in costs) < 0 < sum(rows.amounts[at] or 0 for at in statement.income):
        for at in costs:  # Some statements print every cost in brackets.
            rows.amounts[at] = -(rows.amounts[at] or 0) + 0  # type: ignore[assignment]
    return statement


def costs_further_down(rows: Rows, missing: float) -> list[int]:
    """Filings list some costs by segment below the statement. They count where they fill a total's gap."""
    below = [at for at, why in rows.left.items() if why == BELOW_RESULT and rows.amounts[at]]
    costs = [at for at in below if says(rows.name(at), "spending") and not says(rows.name(at), "income")]
    costs += [at for at in below if starts(rows.name(at), "spending") and at not in costs]
    by_name: dict[str, list[int]] = {}
    for at in costs:
        by_name.setdefault(rows.name(at), []).append(at)
    starting = [at for at in costs if starts(rows.name(at), "spending")]
    for group in (*by_name.values(), starting, *([at] for at in costs)):
        if group and abs(float(sum(rows.amounts[at] or 0 for at in group)) - missing) <= abs(missing) / 5000:
            return group
    return []
