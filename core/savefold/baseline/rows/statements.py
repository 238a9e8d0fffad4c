"""Income statements, and budgets that list income too. Only their costs are lines."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from savefold.baseline.labels import is_like_income, is_total, only_says, own_words, says, starts
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Labelling, Labels, RowClaim, Weight, claim, is_near
from savefold.baseline.rows.printed import Gap
from savefold.baseline.rows.table import Rows

_ROUNDING = 0.001


@dataclass(frozen=True)
class Statement:
    labels: Labels
    result: int | None
    """The row of the operating result."""
    income: float
    in_brackets: bool
    """It prints every cost as a negative amount."""

    def gaps(self, table: Labelling) -> list[Gap]:
        """The income less the result is a total of the costs. A loss may be printed without its sign."""
        if self.result is None:
            return []
        result, spent = table.rows.values[self.result], table.above[-1]
        if any(is_near(self.income + sign * result, spent, _ROUNDING) for sign in (1, -1)):
            return []
        return [Gap(self.result, self.income - result, spent, range(len(table.rows)))]

    def costs_further_down(self, table: Labelling) -> Iterator[RowClaim]:
        """Filings list some costs by segment below the statement."""
        below = {at: table.rows.name(at) for at in table.of(RowKind.BELOW_RESULT)}
        yield claim(Weight.POSSIBLE, RowKind.LINE, (at for at in below if starts(below[at], "spending")))
        by_name: dict[str, list[int]] = {}
        for at in (at for at in below if says(below[at], "spending")):
            by_name.setdefault(below[at], []).append(at)
        yield from (claim(Weight.POSSIBLE, RowKind.LINE, group) for group in by_name.values() if group[1:])


def _is_income(label: str) -> bool:
    return says(label, "income") and not says(label, "spending") and not starts(label, "result")


def find_statement(rows: Rows) -> Statement | None:
    """Labels income, results and whatever follows the operating result."""
    blank = rows.without_money
    telling = [*rows.grid.titles[-1:], *map(rows.name, {*rows.amount_only.intersection(rows.worded), *blank})]
    if "date" in rows.roles or not any(_is_income(name) or starts(name, "result") for name in telling):
        return None
    names = {at: rows.name(at) for at in sorted({*rows.amount_only, *blank})}
    titles = [text for text in rows.grid.titles[-1:] if not own_words(text, "income", "spending")]
    first = next((at for at, name in names.items() if _is_income(name)), len(rows))
    money = [at for at in range(len(rows)) if at not in blank]
    results = [at for at, name in names.items() if at not in blank and starts(name, "result")]
    all_loss = bool(results) and _is_all_loss(rows, money, results[0])
    result = next((at for at in results if at > first or all_loss), None)
    headed = _has_both_sides(rows, names, titles, result is not None)
    # `Sales tools` above `Net income report` is a list of costs.
    surely_income = rows.layout.money.role == "period" or any(
        _is_income(name) and (is_total(name) or only_says(name, "income")) for name in names.values()
    )
    above = [at for at in money if result is None or at < result]
    income = [] if result is None else _by_arithmetic(rows, above, result)
    if not headed and (result is None or not (surely_income or result < first or income)):
        return None
    if result is not None and not income and (net := _net_income(rows, above, result)) is not None:
        income, earned = [at for at in above if at <= net], rows.values[net]
    else:
        income = income or list(_by_words(rows, names, above, any(map(_is_income, titles)), headed))
        lines = _lines(rows, income)
        totals = (rows.values[at] for at in set(income).difference(lines) if not _is_gross(rows, at))
        earned = max(totals, key=abs, default=sum(rows.values[at] for at in lines))
    other = [at for at in _lines(rows, set(above).difference(income)) if is_like_income(rows.name(at))]
    other = [at for at in other if rows.values[at] > 0 and not starts(rows.name(at), "result")]
    costs = sorted(set(above).difference(income, other))
    labels = dict.fromkeys(money[len(above) :], RowKind.BELOW_RESULT) | dict.fromkeys(
        income + other, RowKind.INCOME
    )
    labels |= dict.fromkeys(_interim_results(rows, costs, earned), RowKind.INTERIM_RESULT)
    labels |= {} if result is None else {result: RowKind.RESULT}
    return Statement(
        labels,
        result,
        earned + _spent(rows, other),
        sum(rows.values[at] for at in costs if at not in labels) < 0 < earned,
    )


def _has_both_sides(rows: Rows, names: Mapping[int, str], titles: Sequence[str], has_result: bool) -> bool:
    """Whether headings or totals name income and spending. `Sales` beside `Marketing` is a department."""
    headings = [name for at, name in names.items() if at in rows.without_money]
    named = [*titles, *headings, *filter(is_total, names.values())]
    plain = [name for name in named if not own_words(name, "income", "spending", "total")]
    sure = (
        has_result
        or any(says(name, "inflow") for name in plain)
        or any(says(name, "outflow") for name in headings)
    )
    return sure and any(map(_is_income, plain)) and any(says(name, "spending") for name in plain)


def _is_gross(rows: Rows, at: int) -> bool:
    return starts(rows.name(at), "gross_result")


def _lines(rows: Rows, positions: Iterable[int]) -> list[int]:
    return [
        at for at in positions if (name := rows.name(at)) and not is_total(name) and not _is_gross(rows, at)
    ]


def _spent(rows: Rows, positions: Iterable[int]) -> float:
    return abs(sum(rows.values[at] for at in _lines(rows, positions)))


def _is_all_loss(rows: Rows, money: Sequence[int], result: int) -> bool:
    """A company without income loses just what it spends."""
    loss = -rows.values[result]
    return loss > 0 and is_near(_spent(rows, (at for at in money if at < result)), loss, _ROUNDING)


def _net_income(rows: Rows, above: Sequence[int], result: int) -> int | None:
    """The income that the costs below it take to the result. A bank's is net of the interest that it pays."""
    spent = 0.0
    for at in reversed(above):
        earns = rows.values[at] and says(rows.name(at), "inflow") and _is_income(rows.name(at))
        if earns and spent and is_near(rows.values[at] - abs(spent), rows.values[result], _ROUNDING):
            return at
        spent += rows.values[at] * len(_lines(rows, [at]))
    return None


def _by_arithmetic(rows: Rows, above: Sequence[int], result: int) -> list[int]:
    """The first rows are income if they, less the rest, make the result."""
    lines = [at for at in _lines(rows, above) if rows.values[at]]
    running = list(accumulate(rows.values[at] for at in lines))
    signs = (1,) if says(rows.name(result), "income") else (1, -1)
    for cut, earned in zip(lines[1:], running, strict=False):
        if any(is_near(sign * (2 * earned - running[-1]), rows.values[result], _ROUNDING) for sign in signs):
            return (
                [at for at in above if at < cut] if any(map(_is_income, map(rows.name, range(cut)))) else []
            )
    return []


def _by_words(
    rows: Rows, names: Mapping[int, str], above: Sequence[int], in_income: bool, headed: bool
) -> Iterator[int]:
    block: list[int] = []
    seen_costs = False
    for at in range(max(above, default=-1) + 1):
        name, has_amount = names.get(at, ""), at not in rows.without_money
        heading = rows.without_money.get(at) in (RowKind.HEADING, RowKind.HEADER)
        if has_amount and starts(name, "gross_result"):
            in_income, seen_costs = False, True
        elif says(name, "spending") and (heading or not headed or starts(name, "spending") or not in_income):
            in_income, seen_costs = False, seen_costs or has_amount
        elif _is_income(name) and heading:
            in_income = True
        closes = _is_income(name) and is_total(name)
        if has_amount and (in_income or closes or (_is_income(name) and not seen_costs)):
            # Without a heading, only its total shows that the rows above were income.
            yield from (*(block if closes and not seen_costs else ()), at)
            in_income = in_income and not (is_total(name) and not own_words(name, "total", "income"))
            block = []
        elif has_amount:
            block.append(at)
        elif heading:
            block = []


def _interim_results(rows: Rows, costs: Sequence[int], earned: float) -> Iterator[int]:
    """Under any name, a row that equals the income less the costs so far is a result."""
    yield from (at for at in costs if _is_gross(rows, at))
    spent = 0.0
    for at in _lines(rows, costs):
        value = rows.values[at]
        if (
            spent
            and value
            and not round(earned - abs(spent) - value, 2)
            and not says(rows.name(at), "spending")
        ):
            yield at
        else:
            spent += value
