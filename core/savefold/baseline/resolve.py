"""From one table to its lines, or to a choice for a person."""

from decimal import Decimal

from savefold.baseline.columns.grid import Grid
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.settled import settle_columns
from savefold.baseline.lines import HeaderMemory
from savefold.baseline.reading import Ambiguous, Reading, Remark, Topic, exact, listed
from savefold.baseline.rows.assemble import account, build_lines
from savefold.baseline.rows.checks import check_cells, check_priced, check_repeated, notices_on_rows
from savefold.baseline.rows.figures import Rows, read_rows
from savefold.baseline.rows.outcome import CheckedTotals
from savefold.baseline.rows.recurrence import recurrence
from savefold.baseline.rows.scales import scale_of_totals
from savefold.baseline.rows.statements import Statement, costs_further_down, near, set_income_aside
from savefold.baseline.rows.totals import TotalsCheck
from savefold.bundle.data import ReadingInstructions
from savefold.common.values import Per


class Resolver:
    """Reads one grid, as often as there are answers to try."""

    def __init__(self, grid: Grid, remembered: HeaderMemory, recurs: Per | None) -> None:
        self.grid, self.remembered, self.recurs = grid, remembered, recurs
        self._money: dict[str | None, NumericColumns] = {}

    def read(self, costs: ReadingInstructions) -> Reading:
        if costs.decimal not in self._money:
            self._money[costs.decimal] = NumericColumns(self.grid, costs.decimal)
        grid, money = self.grid, self._money[costs.decimal]
        columns = settle_columns(money, costs, self.remembered)
        layout, given, roles, words = columns.layout, columns.given, columns.roles, columns.words
        chosen, currencies, scale = columns.chosen, columns.currencies, columns.scale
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
            costs,
        )
        if lines and sum(line.amount < 0 for line in lines[:200]) > 0.8 * len(lines[:200]):
            notices.append(
                "its amounts are negative. If they are costs, give `scale: -1` in a `costs` concept."
            )
        return Reading(
            lines,
            [account(rows, outcome, scale)],
            currencies,
            [Remark(Topic.COLUMNS, f"{grid.place}: {text}") for text in columns.notices(scale, costs)]
            + [Remark(Topic.ROWS, f"{grid.place}: {text}") for text in notices],
            [rows.amounts[at] or Decimal(0) for at in (*outcome.sums.runs, *outcome.sums.unmatched)],
            vague=columns.vague and not (currencies or outcome.confirmed or statement),
            statement=yearly,
            sections=closed if yearly and not costs.section else (),
            learnt=columns.learnt,
        )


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
