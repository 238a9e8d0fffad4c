"""From one table to its lines, or to a choice for a person."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from savefold.baseline.answers import named_columns, stated_scale
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import MONEY
from savefold.baseline.columns.layouts import Layout, answered_layout, find_layout
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.refunds import with_refunds
from savefold.baseline.columns.roles import text_roles
from savefold.baseline.lines import HeaderMemory
from savefold.baseline.reading import Ambiguous, Reading, Remark, Topic, exact, listed
from savefold.baseline.rows.alternatives import check_alternatives
from savefold.baseline.rows.assemble import account, build_lines
from savefold.baseline.rows.checks import check_cells, check_priced, check_repeated, notices_on_rows
from savefold.baseline.rows.figures import Rows, read_rows
from savefold.baseline.rows.outcome import CheckedTotals
from savefold.baseline.rows.recurrence import recurrence
from savefold.baseline.rows.scales import scale_of_totals
from savefold.baseline.rows.selection import check_one_currency, chosen_rows, row_currencies
from savefold.baseline.rows.statements import Statement, costs_further_down, near, set_income_aside
from savefold.baseline.rows.totals import TotalsCheck
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.common.values import Per
from savefold.tables.currencies import currencies_in, one_currency, scale_in
from savefold.tables.words import fold, word_list

_FIGURES = ("quantity", "unit_price", "amount")


class Resolver:
    """Reads one grid, as often as there are answers to try."""

    def __init__(self, grid: Grid, remembered: HeaderMemory, recurs: Per | None) -> None:
        self.grid, self.remembered, self.recurs = grid, remembered, recurs
        self._money: dict[str | None, NumericColumns] = {}

    def read(self, costs: ReadingInstructions) -> Reading:
        if costs.decimal not in self._money:
            self._money[costs.decimal] = NumericColumns(self.grid, costs.decimal)
        grid, money = self.grid, self._money[costs.decimal]
        given, layout = self._layout(money, costs)
        if unsettled := [
            part
            for column in layout.roles.values()
            for part in column.parts or (column,)
            if part in money.unsettled and (layout.price or column is layout.amount)
        ]:
            raise _which_mark(grid, unsettled[-1])
        roles, words = text_roles(
            grid, layout, {role: column for role, column in given.items() if role not in _FIGURES}
        )
        currencies, by_row = row_currencies(layout, roles.get("currency"))
        chosen, settled = chosen_rows(grid, costs, by_row)
        if by_row:
            currencies = check_one_currency(by_row, chosen)
        check_alternatives(grid, layout, roles, words, chosen, settled)
        title_scale = next(
            (found for text in reversed(grid.titles) if (found := scale_in(text, True)) > 1), 1
        )
        scale = stated_scale(costs) or Decimal(layout.money.scale if layout.money.scale > 1 else title_scale)
        rows = Rows(grid, layout, roles, words, chosen)
        kept, statement, outcome, notices = _sorted_out(rows, money, scale, costs)
        if scale == 1 and not costs.scale and (stated := scale_of_totals(rows, outcome))[0] > 1:
            scale, currencies = Decimal(stated[0]), currencies or stated[1]
            rows = Rows(grid, layout, roles, words, chosen)
            kept, statement, outcome, notices = _sorted_out(rows, money, scale, costs)
        check_cells(rows, outcome, kept)
        check_priced(rows, outcome, answered=bool(costs.columns))
        check_repeated(rows, outcome, kept)
        times, remarks = ({}, []) if costs.recurs == "once" else recurrence(rows, money, outcome, given)
        if costs.recurs:
            times = {at: count for at, count in times.items() if count}
        notices += notices_on_rows(rows, money, outcome) + remarks
        yearly = statement is not None and statement.result is not None
        lines, closed = build_lines(
            rows,
            outcome,
            costs.recurs or self.recurs or ("yearly" if yearly else "once"),
            times,
            costs.section,
        )
        if lines and sum(line.amount < 0 for line in lines[:200]) > 0.8 * len(lines[:200]):
            notices.append(
                "its amounts are negative. If they are costs, give `scale: -1` in a `costs` concept."
            )
        reading = Reading(
            lines,
            [account(rows, outcome, scale)],
            {costs.currency} if costs.currency else currencies or _title_currency(grid),
            [Remark(Topic.COLUMNS, f"{grid.place}: {text}") for text in _notices(grid, layout, scale, costs)]
            + [Remark(Topic.ROWS, f"{grid.place}: {text}") for text in notices],
            [rows.amounts[at] or Decimal(0) for at in (*outcome.sums.runs, *outcome.sums.unmatched)],
            vague=_is_vague(layout, roles, words) and not (currencies or outcome.confirmed or statement),
            statement=yearly,
            sections=closed if yearly and not costs.section else (),
        )
        if layout.basis == "answer" and grid.signature:
            reading.learnt[grid.signature] = {
                role: grid.call(column) if column else "none" for role, column in given.items()
            }
        return reading

    def _layout(
        self, money: NumericColumns, costs: ReadingInstructions
    ) -> tuple[Mapping[str, Column | None], Layout]:
        given = named_columns(self.grid, costs)
        basis = "answer"
        if not given and (known := self.remembered.get(self.grid.signature)):
            try:
                if find_layout(money).basis == "arithmetic":
                    known = {role: name for role, name in known.items() if role not in _FIGURES}
            except Ambiguous:
                pass
            given, basis = named_columns(self.grid, costs.but(columns=known)), "memory"
        figures = {role: column for role in _FIGURES if (column := given.get(role))}
        layout = (
            answered_layout(money, figures, basis) if figures else with_refunds(money, find_layout(money))
        )
        if ("quantity" in given and not given["quantity"]) or (
            "unit_price" in given and not given["unit_price"]
        ):
            layout = replace(layout, price=None, quantity=None) if layout.amount else layout
        return given, layout


def _sorted_out(
    rows: Rows, money: NumericColumns, scale: Decimal, costs: ReadingInstructions
) -> tuple[set[int], Statement | None, CheckedTotals, list[str]]:
    read_rows(rows, money, scale)
    kept = _apply(rows, costs)
    statement = set_income_aside(rows, kept)
    kept |= statement.costs if statement else set()
    return kept, statement, *_settle(rows, kept, statement)


def _apply(rows: Rows, costs: ReadingInstructions) -> set[int]:
    """Leaves out the rows that a person has named, and returns those that they keep."""
    dropped, kept = rows.named(costs.leave_out), rows.named(costs.keep)
    for name, found in (dropped | kept).items():
        if not found:
            raise Ambiguous(
                f"{costs.concept_file} names the row `{name}`, which is not there. Give a "
                "description, a code, or `row 12`."
            )
    for found in dropped.values():
        rows.left.update(dict.fromkeys(found, "left out by an answer"))
    rows.unreadable = [at for at in rows.unreadable if rows.left[at] != "left out by an answer"]
    return {at for found in kept.values() for at in found}


def _settle(rows: Rows, kept: set[int], statement: Statement | None) -> tuple[CheckedTotals, list[str]]:
    totals = TotalsCheck(rows, kept)
    outcome = totals.settle()
    if statement is None:
        return outcome, totals.notices
    below = "" if statement.result is None else f", as is everything from {rows.cite(statement.result)} down"
    notices = [f"only its costs are lines. Income is left out{below}."]
    gaps = [
        (at, rows.amounts[at] or Decimal(0), Decimal(f"{added:.15g}")) for at, added in outcome.gaps.items()
    ]
    result = None if statement.result is None else rows.amounts[statement.result] or Decimal(0)
    missing = [printed - added for _, printed, added in gaps]
    missing += [] if result is None else [statement.income - result - _counted(rows, outcome)]
    if further := next(filter(None, (costs_further_down(rows, gap) for gap in missing if gap)), None):
        for row in further:
            del rows.left[row]
        notices += [
            f"{rows.cite(at)} prints a total of {exact(printed)}, but the rows above it add up to "
            f"{exact(added)}."
            for at, printed, added in gaps[:3]
        ]
        amounts = listed([f"{rows.cite(row)} {exact(rows.amounts[row] or 0)}" for row in further])
        notices.append(f"some of its costs stand further down, and are counted: {amounts}.")
        totals = TotalsCheck(rows, kept | set(further))
        outcome = totals.settle()
    spent = _counted(rows, outcome)
    if result is not None and not any(near(statement.income + sign * result, spent) for sign in (1, -1)):
        notices.append(
            f"its income of {exact(statement.income)} less these costs of {exact(spent)} is not its printed "
            f"result of {exact(result)}, so check which rows are costs."
        )
    return outcome, notices + totals.notices


def _counted(rows: Rows, outcome: CheckedTotals) -> Decimal:
    skipped = outcome.skipped(rows)
    return sum((amount for at, amount in enumerate(rows.amounts) if amount and at not in skipped), Decimal(0))


def _which_mark(grid: Grid, column: Column) -> Ambiguous:
    at = next(at for at, text in enumerate(column.texts) if re.search(r"\d[.,]\d{3}(?![\d.,]\d)", text))
    return Ambiguous(
        f"{column.texts[at]!r} in cell {column.letter}{grid.numbers[at]} could have either a decimal "
        "mark or a "
        "thousands separator. Which is the decimal mark?",
        [
            ("The decimal mark is a comma", {"decimal": ","}),
            ("The decimal mark is a point", {"decimal": "."}),
        ],
    )


def _title_currency(grid: Grid) -> set[str]:
    """In a title, `Ron` is a name and `RON` a currency."""
    words = [
        word
        for text in grid.titles
        for word in text.split()
        if not re.fullmatch(r"\W*[A-Z]?[a-z]{1,3}\W*", word)
    ]
    found = one_currency(set(currencies_in(" ".join(words))))
    return found if len(found) == 1 else set()


def _notices(grid: Grid, layout: Layout, scale: Decimal, costs: ReadingInstructions) -> list[str]:
    notices = []
    if layout.basis == "memory":
        columns = listed([f"{role} is `{grid.call(column)}`" for role, column in layout.roles.items()])
        notices.append(f"its columns are read as was answered for another file with this header: {columns}.")
    if layout.passed_over and layout.amount:
        others = listed([f"`{column.title}`" for column in layout.passed_over])
        notices.append(f"the amounts are those of `{layout.amount.title}`, not of {others}.")
    if layout.money.net and layout.basis == "header":
        notices.append(f"the refunds in `{layout.money.parts[1].title}` are taken off its costs.")
    if scale != 1 and not costs.scale:
        notices.append(f"it states its amounts in units of {scale:,}, so they are multiplied by that.")
    return notices


def _is_vague(layout: Layout, roles: Mapping[str, Column], words: Sequence[Column]) -> bool:
    if layout.basis != "header" or not layout.amount or layout.price or "supplier" in roles:
        return False
    said = set(fold(layout.amount.name).split())
    telling = any(
        column.role in ("description", "category", "code", *MONEY) and plain(column.name) != "name"
        for column in words
    )
    return not telling and (layout.amount.role == "period" or said <= set(word_list("headers")["vague"]))
