"""From one table to its lines, or to a choice for a person."""

from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from savefold.baseline.columns.grid import Grid
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.settled import settle_columns
from savefold.baseline.labels import is_total
from savefold.baseline.lines import HeaderMemory
from savefold.baseline.reading import Ambiguous, Reading, Remark, Topic
from savefold.baseline.rows import questions, remarks
from savefold.baseline.rows.assemble import (
    account,
    build_lines,
    in_section,
    sections_of,
    with_final_amounts,
    with_paid_prices,
)
from savefold.baseline.rows.choice import RowChoice, RowReading, choose
from savefold.baseline.rows.figures import read_rows
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.recurrence import on_scaling, recurrence, split_by_period
from savefold.baseline.rows.scales import scale_of_totals
from savefold.baseline.rows.statements import find_statement
from savefold.baseline.rows.table import Rows, RowWords
from savefold.baseline.series.names import is_credit_note, is_only_a_credit_note, mentions_any
from savefold.bundle.data import ReadingInstructions
from savefold.common.values import Per
from savefold.tables.currencies import currencies_in


class Resolver:
    """Reads one grid, as often as there are answers to try."""

    def __init__(self, grid: Grid, remembered: HeaderMemory, recurs: Per | None) -> None:
        self.grid, self.remembered, self.recurs = grid, remembered, recurs
        self._numeric: dict[str | None, NumericColumns] = {}

    def numeric(self, costs: ReadingInstructions) -> NumericColumns:
        if costs.decimal not in self._numeric:
            self._numeric[costs.decimal] = NumericColumns(self.grid, costs.decimal)
        return self._numeric[costs.decimal]

    def read(self, costs: ReadingInstructions, uses: Collection[int] = ()) -> Reading:
        """`uses` are the rows that are known to hold quantities."""
        numeric = self.numeric(costs)
        columns = settle_columns(numeric, costs, self.remembered)
        words = RowWords(
            self.grid, columns.layout, columns.roles, columns.words, columns.chosen, columns.settlements
        )
        scale, currencies = columns.scale, columns.currencies
        choice = _label(read_rows(words, numeric, scale), costs, uses)
        is_unscaled = scale == -1 or (scale == 1 and not costs.scale)
        if is_unscaled and abs(scale := scale * scale_of_totals(choice.reading)) > 1:
            choice = _label(read_rows(words, numeric, scale), costs, uses)
            currencies = currencies or set(currencies_in(words.text(choice.reading.table.totals[-1])))
        chosen = choice.reading
        if not chosen.confirmed:
            questions.ask_about_cells(chosen.table)
        questions.ask_about_prices(chosen, answered=bool(costs.columns))
        source = self.grid.table
        name, title = source.member or source.file, "\n".join(self.grid.titles)
        unsigned = not costs.scale and sum(chosen.table.counted) > 0 and not source.signed
        money = columns.layout.money
        credits = columns.layout.basis == "header" and money in numeric.credits
        noted = credits and any(mentions_any(column.name, "credit_note") for column in self.grid.columns)
        if unsigned and (noted or is_only_a_credit_note(name, title)):
            credit = self.read(costs.but(scale=str(-scale)), uses)
            text = f"{self.grid.place}: it is a credit note, so its amounts are taken off."
            return replace(credit, notices=[*credit.notices, Remark(Topic.COLUMNS, text)])
        if unsigned and credits:
            raise Ambiguous(
                f"its only money is under `{money.title}`. Does it lower the costs? If it is income, "
                "remove the file.",
                [("Credits, which are taken off", {"scale": str(-scale)}), ("Costs", {"scale": str(scale)})],
            )
        if not costs.scale and not (source.signed or noted or is_credit_note(name, title)):
            questions.ask_about_signs(chosen.table)
        elif scale < 0:
            questions.ask_about_new_income(chosen.table)
        table = with_final_amounts(chosen.table, _named(words, costs, "trust_total"))
        times, periods = ({}, []) if costs.recurs == "once" else recurrence(table, numeric, columns.given)
        if costs.recurs:
            times = {at: count for at, count in times.items() if count}
        if repriced := remarks.why_repriced(table, numeric):
            table = with_paid_prices(table)
        yearly = chosen.statement is not None and chosen.statement.result is not None
        sections, closed = sections_of(table)
        table = in_section(table, sections, costs.section) if costs.section else table
        per = costs.recurs or self.recurs or ("yearly" if yearly else "once")
        lines = build_lines(table, sections, per, times, costs.but(date_order=columns.date_order))
        if times:
            lines = split_by_period(lines, table.rows, numeric, per, costs.recurs)
        said = {
            Topic.COLUMNS: columns.notices(scale, costs),
            Topic.TOTALS: () if costs.trust_total else remarks.on_totals(chosen),
            Topic.ROWS: (*remarks.on_products(chosen.table, repriced), *remarks.on_rows(chosen)),
            Topic.ROWS_ASIDE: remarks.on_rows_aside(chosen.table),
            Topic.PERIODS: (*on_scaling(lines, table.rows, times), *periods),
            Topic.DATES: columns.open_dates(),
        }
        reading = Reading(
            lines,
            [account(table, chosen, scale, columns.date_order)],
            currencies,
            [Remark(topic, f"{self.grid.place}: {text}") for topic in said for text in said[topic]],
            [table.rows.amounts[at] or Decimal(0) for at in table.totals],
            vague=columns.vague and not (currencies or chosen.confirmed or chosen.statement),
            statement=yearly,
            sections=closed if yearly and not costs.section else (),
            learnt=columns.learnt,
            choices=frozenset(columns.learnt if columns.learnt and columns.chose_between_offers else ()),
        )
        questions.ask_about_choice(choice, reading)
        return reading


def _named(rows: RowWords, costs: ReadingInstructions, key: str) -> list[int]:
    """The rows that a key of an answer names."""
    names = getattr(costs, key) or ()
    found = rows.named([names] if isinstance(names, str) else names)
    for name in found:
        if not found[name]:
            raise Ambiguous(
                f"{costs.concept_file} names the row `{name}`, which is not there. If it has changed or "
                "gone, remove the name. Otherwise give a description, a code, or `row 12`."
            )
    return [at for positions in found.values() for at in positions]


def _label(rows: Rows, costs: ReadingInstructions, uses: Collection[int]) -> RowChoice:
    dropped, trusted = _named(rows, costs, "leave_out"), _named(rows, costs, "trust_total")
    # A total that is left out still closes its rows, so the tax below it stays on top of them.
    totals = [at for at in dropped if at in rows.unpriced and is_total(rows.label(at))]
    fixed = dict.fromkeys(dropped, RowKind.ANSWERED) | dict.fromkeys(totals + trusted, RowKind.TOTAL)
    fixed |= {at: RowKind.USE for at, row in enumerate(rows.chosen if uses else ()) if row in uses}
    for key, kind in (("keep", RowKind.LINE), ("credits", RowKind.CREDIT)):
        fixed |= {at: kind for at in _named(rows, costs, key) if rows.amounts[at] is not None}
    statement = find_statement(rows)
    if statement and statement.in_brackets:
        amounts = [each if at in statement.labels else each and -each for at, each in enumerate(rows.amounts)]
        rows = replace(rows, amounts=amounts)
    return choose(RowReading(rows, fixed, {*dropped, *trusted}, statement))
