"""Faults in single rows: some stop the reading, and others deserve a notice."""

from collections.abc import Collection
from decimal import Decimal

from savefold.baseline.extract.table import text_of
from savefold.baseline.layouts import Money
from savefold.baseline.numbers import figure
from savefold.baseline.products import is_adjusted
from savefold.baseline.reading import Ambiguous, exact, listed
from savefold.baseline.rows import Rows
from savefold.baseline.totals import Outcome
from savefold.common.words import counted

_MOST_CITED = 10


def check_cells(rows: Rows, outcome: Outcome, kept: Collection[int]) -> None:
    """Asks about a row whose money cannot be read, unless a printed total shows that it has none."""
    if outcome.confirmed:
        return
    grid, column = rows.grid, rows.layout.amount or rows.layout.price
    assert column
    width = len(grid.header.names)
    if grid.table.separator and width and grid.columns[-1].index >= width:
        for at in (*rows.loose, *rows.wrong, *rows.unreadable):
            row = grid.rows[rows.chosen[at]]
            spills = any(map(text_of, row[width:])) and column.index + 1 < len(row)
            if spills and at not in kept and rows.left.get(at) != "left out by an answer":
                if (
                    at in rows.unreadable
                    or (figure(row[column.index + 1])
                    and len(row) > min(map(len, filter(any, grid.rows[:50]))))
                ):
                    raise Ambiguous(
                        f"{rows.cite(at)} has more cells than the header, so its figures may have shifted. "
                        f"Put quotes around any text or number that holds `{grid.table.separator}`."
                    )
    printed = [at for at in (*outcome.sums.runs, *outcome.sums.unmatched)]
    last_line = next((at for at in range(len(rows.amounts) - 1, -1, -1) if at not in rows.left), -1)
    broken = [at for at in rows.unreadable if rows.descriptions[at] or rows.codes[at] or rows.quantities[at]]
    broken = [at for at in broken if at < last_line or last_line not in printed]
    broken = [at for at in broken if rows.name(at) != text_of(column.cells[rows.chosen[at]])]
    if broken:
        cited = [
            f"{column.letter}{rows.numbers[at]} is {text_of(column.cells[rows.chosen[at]])[:40]!r}"
            for at in broken[:200]
        ]
        raise Ambiguous(
            f"the amount in {rows.cite(broken[0])} is not a number: cell {listed(cited, 5)}. Correct it, or leave the row out.",
            [(f"Leave out {counted(len(broken), 'row')}", {"leave_out": tuple(map(rows.call, broken))})]
            if len(broken) <= 200
            else [],
        )


def check_priced(rows: Rows, outcome: Outcome, answered: bool) -> None:
    skipped = {*rows.left, *outcome.out, *outcome.sums.runs, *outcome.sums.unmatched}
    priced = sum(map(bool, rows.amounts)) - sum(bool(rows.amounts[at]) for at in skipped)
    unpriced = sum(why == "no price" for why in rows.left.values())
    if rows.layout.quantity and priced < len(rows.amounts) / 2:
        unpriced += sum(
            amount == 0 and bool(quantity)
            for amount, quantity in zip(rows.amounts, rows.quantities, strict=True)
        )
    if not priced:
        raise Ambiguous(
            "it has no prices or amounts, so it is an unpriced form. Fill them in, or add the priced file.",
            weak=not answered,
        )
    if unpriced > priced and not answered and not outcome.confirmed:
        columns = {role: rows.grid.call(column) for role, column in rows.layout.roles.items()}
        raise Ambiguous(
            f"only {priced:,} of its {priced + unpriced:,} items have a price, so it looks like an unpriced form. "
            "Fill in the rest, or confirm that these are all the costs.",
            [("The priced rows alone", {"columns": columns})],
        )


def notices_on_rows(rows: Rows, money: Money, outcome: Outcome) -> list[str]:
    skipped = {*rows.left, *outcome.out, *outcome.sums.runs, *outcome.sums.unmatched}
    notices = _wrong_products(
        rows, money, [at for at in rows.wrong if at not in skipped], len(rows.amounts) - len(skipped)
    )
    if computed := [at for at in rows.computed if at not in skipped]:
        notices.append(f"no amount is stated, so quantity x price is used, in {_cited(rows, computed)}.")
    for why in ("no price",) if outcome.confirmed else ("no price", "no quantity"):
        if missing := [at for at, reason in rows.left.items() if reason == why]:
            notices.append(f"not counted, having {why} and no amount: {_cited(rows, missing)}.")
    if rows.unreadable:
        notices.append(f"not counted, since the amount is not a number: {_cited(rows, rows.unreadable)}.")
    column = rows.layout.amount
    if not outcome.confirmed and column and not rows.layout.price:
        # In a list where every other row has an amount, a named row without one is more likely a gap than a heading.
        filled = [role for role in ("date", "supplier", "reference") if role in rows.roles]
        gaps = [
            at
            for at, why in rows.left.items()
            if why == "heading or remark" and any(rows.roles[role].texts[rows.chosen[at]] for role in filled)
        ]
        if gaps:
            notices.append(f"not counted, having no amount: {_cited(rows, gaps)}.")
    above = [
        row for row in rows.grid.above if column and column.index < len(row) and figure(row[column.index])
    ]
    if len(above) > 1 and not outcome.confirmed:
        notices.append(f"{counted(len(above), 'row')} with figures above the header are not counted.")
    return notices


def _cited(rows: Rows, positions: list[int]) -> str:
    more = f" and {len(positions) - 5:,} more" if len(positions) > 5 else ""
    return ", ".join(map(rows.cite, positions[:5])) + more


def _wrong_products(rows: Rows, money: Money, wrong: list[int], lines: int) -> list[str]:
    quantity, price, amount = rows.layout.quantity, rows.layout.price, rows.layout.amount
    if not (wrong and quantity and price and amount):
        return []
    sampled = all(column in money.figures for column in (quantity, price, amount))
    adjusting = is_adjusted(money.figures, quantity, price, amount) if sampled else None
    if adjusting or len(wrong) > max(3, 0.7 * lines):
        # The price really paid, so that no rule takes a discount or a duration for a slip.
        for at in wrong:
            rows.prices[at] = round((rows.amounts[at] or Decimal(0)) / (rows.quantities[at] or 1), 8)
        rows.wrong = []
        cause = (
            f"they also reflect `{adjusting.title or adjusting.letter}`"
            if adjusting
            else "most are not quantity x price"
        )
        return [f"the stated amounts are used, and unit prices are worked out from them, because {cause}."]
    notices = []
    for at in wrong[:_MOST_CITED]:
        count, each = rows.quantities[at] or 0, rows.prices[at] or 0
        notices.append(
            f"{rows.cite(at)} states {exact(rows.amounts[at] or 0)}, but its quantity x price is "
            f"{count:,f} x {each:,f} = {exact(count * each)}. The stated amount is used."
        )
    if len(wrong) > _MOST_CITED:
        notices.append(f"in {len(wrong) - _MOST_CITED:,} more rows the amount is not quantity x price.")
    return notices
