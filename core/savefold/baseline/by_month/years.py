"""The year of months whose headers have none."""

from collections.abc import Sequence
from itertools import pairwise

from savefold.baseline.by_month.columns import YEAR, MonthColumn, headings, names_of, years_in
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.labels import own_words
from savefold.baseline.series.names import mentions_any, periods_in
from savefold.tables.table import text_of
from savefold.tables.words import normalise_words, word_list

_LONGEST_GAP = 3


def year_column(grid: Grid) -> Column | None:
    named = (each for each in grid.columns if normalise_words(each.name) in word_list("bills")["years"])
    return next((each for each in named if each.sample and years_in(text_of(each.sample[0]))), None)


def year_labels(grid: Grid, months: Sequence[MonthColumn]) -> list[str]:
    """What gives each row its year, if anything: its cell or heading, or else that of the row above."""
    texts = column.texts if (column := year_column(grid)) else _dating(list(headings(grid, months)), grid)
    labels = [""]
    for text in texts:
        labels.append(text if years_in(text) else labels[-1])
    return labels[1:]


def _dating(headings: Sequence[str], grid: Grid) -> Sequence[str]:
    """`Power 2025` is a year beside `Power 2026`. Under a title of 2026, `Building 2010` is none."""
    titles = (title for title in grid.titles if not mentions_any(title, "not_the_date"))
    years = {year for text in {*headings, *titles} for year in years_in(text)}
    if all(later - year <= _LONGEST_GAP for year, later in pairwise(sorted(years))):
        return headings
    return [text if own_words(text) <= {*word_list("bills")["years"]} else "" for text in headings]


def first_years(
    grid: Grid, months: Sequence[MonthColumn], filled: Sequence[MonthColumn], label: str
) -> list[int]:
    """The years in which the first row, with this `label`, may begin. April to March of `2026` has two."""
    later_years = months[-1].month // YEAR
    for text in (label, months[0].column.group, *names_of(grid)):
        years = sorted(years_in(text))
        # `Printed 4 January 2027` does not date a table that goes on to December.
        dates = [day.month - 1 for _, _, day in periods_in(normalise_words(text))]
        too_early = not later_years and max(dates, default=YEAR) < filled[-1].month
        if years and not too_early and not mentions_any(text, "not_the_date"):
            exact = years[-1] - years[0] == later_years
            return years[:1] if exact else list(range(years[0] - later_years, years[-1] + 1))[-4:]
    return []
