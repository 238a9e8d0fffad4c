"""Adds the months up for the ordinary reader, and then parts each of its lines into the months again.

So totals, headings, credits, scales and answers about rows mean what they do in any other table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from savefold.baseline.answers import extended, named_columns
from savefold.baseline.by_month.columns import YEAR, MonthColumn, month_columns, years_in
from savefold.baseline.by_month.measures import ALL, cost_months, is_use, rows_of_use
from savefold.baseline.by_month.totals import Cells, check_cells, check_running_totals, totals_agree
from savefold.baseline.by_month.years import first_years, year_column, year_labels
from savefold.baseline.columns.meters import usage_unit
from savefold.baseline.columns.roles import OF_PERIODS
from savefold.baseline.lines import Account, ColumnUse, Line
from savefold.baseline.reading import Ambiguous, Reading, Remark, Topic
from savefold.baseline.resolve import Resolver
from savefold.baseline.rows.assemble import CONFIDENCE
from savefold.baseline.series.delivery import deliveries_in
from savefold.baseline.series.members import bills_or_phases
from savefold.baseline.series.months import first_day, month_name
from savefold.bundle.data import ReadingInstructions

_FIGURES = ("amount", "quantity", "unit_price")
_ALL_MONTHS = "all months"
"""As the `amount` in an answer: their sum, without dates."""
_FEWEST_MONTHS, _FILLED = 3, 0.75
"""Where nothing says that they are bills, so many months with this share of their cells filled may be."""
_FULL = 0.9
"""A job's phases start and stop, and leave more cells empty."""
_NO_YEAR = (
    "its months have no year. To read it month by month, put the year above the table or in the file's name, "
    "or give `year` in a `costs` concept."
)


class ByMonth:
    """Reads a table whose columns may be months. Any other is left to the ordinary reader."""

    def __init__(self, ordinary: Resolver) -> None:
        self._ordinary, self._grid = ordinary, ordinary.grid

    @cached_property
    def _runs(self) -> dict[str, list[MonthColumn]]:
        """Beside a price or a quantity, the months hold the other of the two."""
        runs = month_columns(self._grid)
        months = {each.column for run in runs.values() for each in run}
        others = (each for each in self._grid.columns if runs and each not in months)
        priced = any(each.role in ("unit_price", "price") and each.numeric for each in others)
        return {} if priced else runs

    def read(self, costs: ReadingInstructions) -> Reading:
        if self._runs and costs.columns.get("amount") == _ALL_MONTHS:
            amount = _sum_of(self._cells(cost_months(self._runs, costs), costs))
            return self._ordinary.read(extended(costs, {"columns": {"amount": amount}}))
        if not self._runs or not named_columns(self._grid, costs).keys().isdisjoint(_FIGURES):
            return self._ordinary.read(costs)
        months = cost_months(self._runs, costs)
        if not (cells := self._cells(months, costs)):
            return self._ordinary.read(costs)
        uses = rows_of_use(self._grid, months, costs)
        if not (years := self._first_years(months, cells, costs)):
            return self._without_year(months, costs)
        whole = self._added_up(cells, costs, uses)
        dated = replace(whole, lines=list(self._parted(whole, cells, years[0], costs)))
        if not (costs.months or costs.year or self._are_bills(dated, len(whole.lines) * len(cells), costs)):
            return self._undated(months, costs)
        if years[1:]:
            starts = {month_name(YEAR * year + months[0].month): year for year in years}
            options = [(f"It begins in {start}", {"year": year}) for start, year in starts.items()]
            raise Ambiguous("its months have no year of their own. In which year do they begin?", options)
        rows = self._positions(whole)
        check_cells(self._grid, months, rows)
        checked = costs.months != ALL
        proved = checked and totals_agree(self._ordinary.numeric(costs), cells, rows)
        if checked and not proved:
            check_running_totals(self._grid, cells, rows)
        account = _with_dates(whole.accounts[0], list(cells), proved)
        text = f"the columns {account.columns[0].header} are read as dated costs"
        remark = Remark(Topic.COLUMNS, f"{self._grid.place}: {text}{', which give its totals' * proved}.")
        return replace(dated, accounts=[account], notices=[remark, *whole.notices])

    def _cells(self, months: Sequence[MonthColumn], costs: ReadingInstructions) -> Cells:
        """Months that are still to come are empty, or hold the zeros of a formula."""
        numeric = self._ordinary.numeric(costs)
        found = {each: each.column.numbers(numeric.mark(each.column)) for each in months}
        filled = [each.month for each in months if any(found[each])]
        return {
            each: own for each, own in found.items() if filled and min(filled) <= each.month <= max(filled)
        }

    def _first_years(
        self, months: Sequence[MonthColumn], cells: Cells, costs: ReadingInstructions
    ) -> list[int]:
        """Those in which the first row may begin. It is 0 where the headers have their own years."""
        if months[0].has_year:
            return [0]
        label = year_labels(self._grid, months)[_first_row(cells)]
        return [costs.year] if costs.year else first_years(self._grid, months, list(cells), label)

    def _undated(self, months: Sequence[MonthColumn], costs: ReadingInstructions) -> Reading:
        """An answer that named each month's column would leave out those that are added later."""
        try:
            return self._ordinary.read(costs)
        except Ambiguous as doubt:
            filled = {each.column.letter for each, own in self._cells(months, costs).items() if any(own)}
            every = {each.column.letter for each in months}
            doubt.options = [
                (label, {**keys, "columns": {**keys["columns"], "amount": _ALL_MONTHS}})
                if filled <= set(keys.get("columns", {}).get("amount", "").split(" + ")) <= every
                else (label, keys)
                for label, keys in doubt.options
            ]
            raise

    def _without_year(self, months: Sequence[MonthColumn], costs: ReadingInstructions) -> Reading:
        try:
            reading = self._undated(months, costs)
        except Ambiguous as doubt:
            doubt.message = f"{_NO_YEAR} Otherwise: {doubt.message}"
            raise
        remark = Remark(Topic.COLUMNS, f"{self._grid.place}: {_NO_YEAR}")
        return replace(reading, notices=[*reading.notices, remark])

    def _added_up(self, cells: Cells, costs: ReadingInstructions, uses: set[int]) -> Reading:
        amount = _sum_of(cells)
        columns = {"amount": amount, **dict.fromkeys(("quantity", "frequency", "date", *OF_PERIODS), "none")}
        # Bills of several years or suppliers add up, where an estimate's would be alternatives.
        parts = filter(
            None, [year_column(self._grid), *(x for x in self._grid.columns if x.role == "supplier")]
        )
        where = {self._grid.call(each): ("any value",) for each in parts} | dict(costs.where)
        reading = self._ordinary.read(extended(costs, {"columns": columns, "where": where}), uses)
        # No person gave this answer, so other files do not learn it.
        return replace(reading, learnt={}, choices=frozenset())

    def _positions(self, reading: Reading) -> list[int]:
        """Of its lines, among the table's rows."""
        by_number = {number: at for at, number in enumerate(self._grid.numbers)}
        return [by_number[line.source.row or 0] for line in reading.lines]

    def _parted(self, whole: Reading, cells: Cells, year: int, costs: ReadingInstructions) -> Iterator[Line]:
        uses = [run for measure, run in self._runs.items() if is_use(measure) and run[0] not in cells]
        used = {
            each.month: (usage_unit(each.column), own)
            for each, own in self._cells(uses[0] if len(uses) == 1 else (), costs).items()
        }
        own_years = [min(years_in(label), default=0) for label in year_labels(self._grid, list(cells))]
        # A fiscal year may be named after its end.
        lag = (own_years[_first_row(cells)] or year) - year
        for line, at in zip(whole.lines, self._positions(whole), strict=True):
            amounts = {each: value for each, own in cells.items() if (value := own[at]) is not None}
            # The reader has applied the table's scale, and the sign of a credit.
            factor = line.amount / total if (total := sum(amounts.values())) else whole.accounts[0].scale
            known = {name: text for name, text in line.attributes.items() if name != "reference"}
            begins = own_years[at] - lag if own_years[at] else year
            for each, amount in amounts.items():
                month = each.month + (0 if each.has_year else YEAR * begins)
                unit, quantities = used.get(each.month, (line.unit, None))
                yield line._replace(
                    description="Charges" if line.description == str(own_years[at]) else line.description,
                    amount=amount * factor,
                    quantity=quantities[at] if quantities else None,
                    unit=unit,
                    attributes=known | _dates(month, each.length),
                    date=first_day(month),
                )

    def _are_bills(self, dated: Reading, cells: int, costs: ReadingInstructions) -> bool:
        """An estimate may be spread over its months too, and is not paid again each year."""
        deliveries = list(deliveries_in({self._grid.table.file: dated}))
        if self._ordinary.recurs == "once" or not deliveries or deliveries[0].has_versions:
            return False
        if (
            "yearly" in (self._ordinary.recurs, costs.recurs)
            or deliveries[0].is_billed
            or deliveries[0].supplies
        ):
            return True
        to_suppliers = any(line.supplier for line in dated.lines)
        paid = sum(bool(line.amount) for line in dated.lines)
        filled, lasts = paid >= _FILLED * cells, len({line.date for line in dated.lines}) >= _FEWEST_MONTHS
        if (to_suppliers and filled) or (lasts and paid >= _FULL * cells):
            return True
        doubtful = to_suppliers or (filled and lasts)
        if doubtful and not costs.recurs:
            raise bills_or_phases()
        return doubtful


def _sum_of(cells: Cells) -> str:
    return " + ".join(each.column.letter for each in cells if any(cells[each]))


def _first_row(cells: Cells) -> int:
    return next(at for at, row in enumerate(zip(*cells.values(), strict=True)) if any(row))


def _dates(month: int, length: int) -> dict[str, str]:
    period = {"period_start": month_name(month), "period_end": month_name(month + length - 1)}
    return {"date": str(first_day(month))} | (period if length > 1 else {})


def _with_dates(account: Account, months: Sequence[MonthColumn], proved: bool) -> Account:
    first, last = months[0].column, months[-1].column
    letters, titles = f"{first.letter} to {last.letter}", f"{first.title} to {last.title}"
    basis = "arithmetic" if proved or account.total_confirmed else "header"
    roles = ("amount", "date", *(["period_end"] if months[0].length > 1 else []))
    uses = [ColumnUse(role, letters, titles, basis, CONFIDENCE[basis]) for role in roles]
    return account._replace(columns=(*uses, *(use for use in account.columns if use.role != "amount")))
