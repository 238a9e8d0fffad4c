"""The year of months whose headers have none."""

from collections.abc import Sequence

from savefold.baseline.by_month.columns import YEAR, MonthColumn, headings, names_of, years_in
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.series.names import mentions_any, periods_in
from savefold.tables.table import text_of
from savefold.tables.words import normalise_words, word_list


def year_column(grid: Grid) -> Column | None:
    named = (each for each in grid.columns if normalise_words(each.name) in word_list("bills")["years"])
    return next((each for each in named if each.sample and years_in(text_of(each.sample[0]))), None)


def years_of_rows(grid: Grid, months: Sequence[MonthColumn]) -> list[int]:
    """From a column of years or a heading, or else as the row above. It is 0 until there is one."""
    years = [0]
    for text in column.texts if (column := year_column(grid)) else headings(grid, months):
        years.append(min(years_in(text), default=years[-1]))
    return years[1:]


def first_years(grid: Grid, months: Sequence[MonthColumn], filled: Sequence[MonthColumn]) -> list[int]:
    """The years in which the table may begin. April to March of `2026` may begin or end in it."""
    later_years = months[-1].month // YEAR
    for text in (months[0].column.group, *names_of(grid)):
        years = sorted(years_in(text))
        # `Printed 4 January 2027` does not date a table that goes on to December.
        dates = [day.month - 1 for _, _, day in periods_in(normalise_words(text))]
        too_early = not later_years and max(dates, default=YEAR) < filled[-1].month
        if years and not too_early and not mentions_any(text, "not_the_date"):
            exact = years[-1] - years[0] == later_years
            return years[:1] if exact else list(range(years[0] - later_years, years[-1] + 1))[-4:]
    return []
