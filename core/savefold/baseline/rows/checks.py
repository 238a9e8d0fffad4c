"""Faults in single rows: some stop the reading, and others deserve a notice."""

from collections.abc import Collection
from decimal import Decimal

from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import is_adjusted
from savefold.baseline.labels import mentions, says, starts
from savefold.baseline.reading import Ambiguous, Unpriced, exact, listed
from savefold.baseline.rows.figures import Rows
from savefold.baseline.rows.outcome import CheckedTotals
from savefold.common.words import counted
from savefold.tables.numbers import figure, number
from savefold.tables.table import text_of

_MOST_CITED = 10


def check_cells(rows: Rows, outcome: CheckedTotals, kept: Collection[int]) -> None:
    """Asks about a row whose money cannot be read, unless a printed total shows that it has none."""
    if outcome.confirmed:
        return
    column = rows.layout.money
    _check_spills(rows, kept)
    printed = {*outcome.sums.runs, *outcome.sums.unmatched}
    last = next((at for at in range(len(rows.amounts) - 1, -1, -1) if at not in rows.left), -1)
    # Below the total, or after an empty row at the end, text in the amount column is a signature or a remark.
    end = last if last in printed or rows.left.get(last + 1) == "empty" else len(rows.amounts)
    broken = [
        at
        for at in rows.unreadable
        if (at < end or rows.quantities[at] or rows.units[at])
        and (rows.descriptions[at] or rows.codes[at] or rows.quantities[at])
    ]
    if broken:
        cited = [
            f"{column.letter}{rows.numbers[at]} is {text_of(column.cells[rows.chosen[at]])[:40]!r}"
            for at in broken[:200]
        ]
        raise Ambiguous(
            f"the amount in {rows.cite(broken[0])} is not a number: cell {listed(cited, 5)}. Correct "
            "it, or leave the row out.",
            [(f"Leave out {counted(len(broken), 'row')}", {"leave_out": tuple(map(rows.call, broken))})]
            if len(broken) <= 200
            else [],
        )


def _check_spills(rows: Rows, kept: Collection[int]) -> None:
    grid, column = rows.grid, rows.layout.money
    for at in rows.computed:
        if figure(rows.units[at]) and len(grid.rows[rows.chosen[at]]) <= column.index and at not in rows.left:
            raise Ambiguous(
                f"{rows.cite(at)} has fewer cells than the header, so its figures have shifted. Add "
                "the missing one."
            )
    if not grid.table.separator or not 0 < (width := len(grid.header.names)) <= grid.columns[-1].index:
        return
    for at in sorted({*rows.loose, *rows.wrong, *rows.unreadable} - set(kept)):
        row = grid.rows[rows.chosen[at]]
        spills = column.index < width and any(map(text_of, row[width:]))
        if (
            spills
            and rows.left.get(at) != "left out by an answer"
            and any(map(figure, row[column.index + 1 : column.index + 1 + len(row) - width]))
        ):
            raise Ambiguous(
                f"{rows.cite(at)} has more cells than the header, so its figures may have shifted. "
                f"Put quotes around any text or number that holds `{grid.table.separator}`."
            )


def check_priced(rows: Rows, outcome: CheckedTotals, answered: bool) -> None:
    skipped = outcome.skipped(rows)
    priced = sum(map(bool, rows.amounts)) - sum(bool(rows.amounts[at]) for at in skipped)
    unpriced = sum(why == "no price" for why in rows.left.values())
    if rows.layout.quantity and priced < len(rows.amounts) / 2:
        unpriced += sum(
            amount == 0 and bool(quantity)
            for amount, quantity in zip(rows.amounts, rows.quantities, strict=True)
        )
    if not priced:
        raise Unpriced(
            "it has no prices or amounts, so it is an unpriced form. Fill them in, or add the priced file.",
            weak=not answered,
        )
    if unpriced > priced and not answered and not outcome.confirmed:
        columns = {role: rows.grid.call(column) for role, column in rows.layout.roles.items()}
        raise Ambiguous(
            f"only {priced:,} of its {priced + unpriced:,} items have a price, so it looks like an "
            "unpriced form. "
            "Fill in the rest, or confirm that these are all the costs.",
            [("The priced rows alone", {"columns": columns})],
        )


def check_repeated(rows: Rows, outcome: CheckedTotals, kept: Collection[int]) -> None:
    """Asks about a table that has been pasted below itself, with its headings and all."""
    if outcome.confirmed or kept or len(rows.chosen) < 6:
        return
    table = rows.pick(rows.grid.rows)
    start = next((at for at in range(len(table)) if rows.left.get(at) != "empty"), 0)
    if table.count(table[start]) != 2 or "left out by an answer" in rows.left.values():
        return
    again = table.index(table[start], start + 1)
    first, second = (
        [at for at in half if rows.left.get(at) not in ("empty", "repeated header")]
        for half in (range(again), range(again, len(table)))
    )
    if len(first) > 2 and [table[at] for at in first] == [table[at] for at in second]:
        names = tuple(f"row {rows.numbers[at]}" for at in second)
        line = next((at for at in second if at not in outcome.skipped(rows)), again)
        raise Ambiguous(
            f"from {rows.cite(again)} on, it repeats every row above. Is that a copy, or do both count?",
            [("A copy", {"leave_out": names}), ("Both count", {"keep": (rows.call(line),)})],
        )


def notices_on_rows(rows: Rows, money: NumericColumns, outcome: CheckedTotals) -> list[str]:
    skipped = outcome.skipped(rows)
    notices = _wrong_products(
        rows, money, [at for at in rows.wrong if at not in skipped], len(rows.amounts) - len(skipped)
    )
    if computed := [at for at in rows.computed if at not in skipped]:
        notices.append(f"no amount is stated, so quantity x price is used, in {rows.cited(computed)}.")
    for why in ("no price",) if outcome.confirmed else ("no price", "no quantity"):
        if missing := [at for at, reason in rows.left.items() if reason == why]:
            notices.append(f"not counted, having {why} and no amount: {rows.cited(missing)}.")
    if rows.unreadable:
        notices.append(f"not counted, since the amount is not a number: {rows.cited(rows.unreadable)}.")
    if not (rows.layout.quantity or "supplier" in rows.roles) and (income := _like_income(rows, skipped)):
        notices.append(
            f"counted as costs, although they read like income: {rows.cited(income)}. "
            "If they are, name them under `leave_out` in a `costs` concept."
        )
    column = rows.layout.amount
    last = len(rows.amounts) - 1
    if (
        rows.left.get(last) in ("heading or remark", "no amount")
        and any(map(str.isdigit, rows.codes[last]))
        and len(rows.codes[last]) < 12
    ):
        notices.append(f"the last row, {rows.cite(last)}, has no amount. Is the file cut short?")
    if not outcome.confirmed and (passed := _without_amounts(rows)):
        notices.append(
            f"not counted, since column {rows.layout.money.letter} is empty: {rows.cited(passed)}."
        )
    above = [
        row for row in rows.grid.above if column and column.index < len(row) and figure(row[column.index])
    ]
    if len(above) > 1 and not outcome.confirmed:
        notices.append(f"{counted(len(above), 'row')} with figures above the header are not counted.")
    return notices


def _like_income(rows: Rows, skipped: Collection[int]) -> list[int]:
    names = rows.descriptions
    return [
        at
        for at in mentions(names, "inflow")
        if at not in skipped
        and (rows.amounts[at] or 0) > 0
        and starts(names[at], "inflow")
        and not (says(names[at], "outflow") or says(names[at], "tax") or "taxes" in names[at].lower())
    ]


def _without_amounts(rows: Rows) -> list[int]:
    """Rows that look like more than headings: they have a date or a supplier, or figures elsewhere."""
    marks = [rows.roles[role] for role in ("date", "supplier", "reference") if role in rows.roles]
    others = [column for column in rows.grid.columns if column.role not in ("code", "label") and column.index]
    return [
        at
        for at, why in rows.left.items()
        if why in ("heading or remark", "no amount", "empty")
        and (
            any(column.cells[rows.chosen[at]] != "" for column in marks)
            or any(
                number(column.cells[rows.chosen[at]])
                for column in others
                if column not in rows.roles.values()
            )
        )
    ]


def _wrong_products(rows: Rows, money: NumericColumns, wrong: list[int], lines: int) -> list[str]:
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
