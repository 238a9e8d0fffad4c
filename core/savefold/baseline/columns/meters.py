"""The columns that bills have and estimates lack: the period, the meter, the account and what was used."""

from collections.abc import Collection, Iterable
from itertools import product

from savefold.baseline.by_month.columns import only_year, years_in
from savefold.baseline.columns.fiscal import fiscal_months
from savefold.baseline.columns.grid import Column, Grid
from savefold.tables.dates import date_parts, month_of, named_month, readings
from savefold.tables.numbers import figure
from savefold.tables.spans import span_in, span_of
from savefold.tables.table import text_of
from savefold.tables.words import normalise_words, word_list

_SHORTEST_NUMBER = 4
"""A shorter figure under `Meter` is a length."""


def _headed(columns: Iterable[Column], names: str) -> list[Column]:
    known = word_list("bills")[names]
    return [_whole(column) for column in columns if normalise_words(column.name) in known and column.sample]


def _whole(column: Column) -> Column:
    """Data tools write a column of whole numbers as `202305.0` once it has a gap."""
    if not all(text_of(cell).endswith(".0") for cell in column.sample):
        return column
    return _respelt(column, (text.removesuffix(".0") for text in column.texts))


def _month_in(text: str) -> int | None:
    if text.isdecimal():
        return int(text) if len(text) < 3 and int(text) <= 12 else None
    return month_of(normalise_words(text))


def month_column(grid: Grid, columns: Collection[Column]) -> Column | None:
    """It may hold figures, such as 202305, or take its year from another column or from the title."""
    years = next((each.texts for each in _headed(columns, "years") if each.numeric), ())
    fiscal = None if years else fiscal_months(list(columns))
    if fiscal:
        return _respelt(fiscal.months, dates) if (dates := fiscal.dates) else None
    for column in _headed(columns, "months"):
        sample = list(map(text_of, column.sample[:-1] or column.sample))
        if all(any(readings(text)) for text in sample):
            return column
        if all(map(named_month, sample)) and not all(map(_is_fiscal_year, sample)):
            return _respelt(column, (f"{day:%Y-%m}" if day else "" for day in map(named_month, column.texts)))
        if all(map(_month_in, sample)) and (own := years or _in_one_year(column, only_year(grid))):
            pairs = zip(own, map(_month_in, column.texts), strict=True)
            return _respelt(column, (f"{each}-{month:02}" if month else "" for each, month in pairs))
    return None


def _is_fiscal_year(text: str) -> bool:
    """`2010/11`."""
    return len(years_in(text)) > 1


def _in_one_year(months: Column, year: str) -> list[str]:
    """Months that go on from December to January are of two. Bare figures may count a project's months."""
    order = list(dict.fromkeys(filter(None, map(_month_in, months.texts))))
    return [year] * len(months.texts) if year and not months.numeric and order == sorted(order) else []


def _respelt(column: Column, texts: Iterable[str]) -> Column:
    return Column(column.index, column.name, column.group, list(texts))


def is_monthly(dates: Column, meters: Column | None) -> bool:
    """Whether its dates stand for months, or are those of several bills for each meter."""
    words, lists = set(normalise_words(dates.name).split()), word_list("bills")
    if words.intersection(lists["months"]).difference(lists["period_words"]):
        return True
    if not meters or words.isdisjoint((*lists["billed"], *lists["period_start"])):
        return False
    return len(set(zip(meters.texts, dates.texts, strict=True))) > 2 * len(set(meters.texts))


def meter_column(columns: Iterable[Column]) -> Column | None:
    for column in _headed(columns, "meters"):
        texts = [text_of(cell) for cell in column.sample if figure(cell)]
        if not column.numeric or all(
            len(text) >= _SHORTEST_NUMBER and not {*text} & {*".,"} for text in texts
        ):
            return column
    return None


def account_column(columns: Iterable[Column]) -> Column | None:
    return next(iter(_headed(columns, "accounts")), None)


def supply_column(columns: Collection[Column]) -> Column | None:
    """Many a utility's bills name the connection or the account that used the power, and no meter."""
    return next(iter(_headed(columns, "connections")), None) or account_column(columns)


def period_columns(columns: Collection[Column], metered: bool) -> dict[str, Column]:
    """By role, those that say which days a row pays for. `Contract end` is none of them."""
    words = word_list("bills")
    quarters = (
        _respelt(quarter, map("Q{} {}".format, (text[-1:] for text in quarter.texts), years.texts))
        for quarter, years in product(_headed(columns, "quarters"), _headed(columns, "years"))
    )
    if spans := next(filter(_holds_spans, (*columns, *quarters)), None):
        return _both_ends(spans)
    found = {
        role: column
        for column in columns
        for own in [set(normalise_words(column.name).split()).difference(words["period_words"])]
        for role in ("period_start", "period_end")
        if len(own) == 1 and own.issubset(words[role]) and _holds_days(column)
    }
    if len(found) == 2:
        return found
    # Beside no meter, days are as often what was bought.
    days = _headed(columns, "days") if metered else []
    return found | {"days": days[0]} if days else {}


def period_above(grid: Grid) -> dict[str, Column]:
    """The same roles for a whole bill, from `Billing period: 1 to 31 March 2026` above its table."""
    span = next(filter(None, (span_in(line) for title in grid.titles for line in title.splitlines())), ())
    roles = zip(("period_start", "period_end"), span, strict=False)
    return {role: Column(-1, "above the table", "", [text] * len(grid.rows)) for role, text in roles}


def _holds_spans(column: Column) -> bool:
    """A `Contract period` is not what a bill pays for. Among plain months, one bill may be for several."""
    lists, own = word_list("bills"), set(normalise_words(column.name).split())
    known = (lists[kind] for kind in ("period_words", "period_start", "period_end", "months", "quarters"))
    if column.numeric or not own or own.difference(*known):
        return False
    texts = list(map(text_of, column.sample))
    if 2 * sum(bool(span_of(text) or any(readings(text))) for text in texts) <= len(texts):
        return False
    return any(map(span_of, texts if column.role == "date" else set(column.texts)))


def _both_ends(spans: Column) -> dict[str, Column]:
    """A cell with one date is its own start. It is its own end too if it names only a month."""
    ends = {text: span_of(text) or (text, text * (len(date_parts(text)) == 2)) for text in set(spans.texts)}
    return {
        role: _respelt(spans, (ends[text][at] for text in spans.texts))
        for at, role in enumerate(("period_start", "period_end"))
    }


def _holds_days(column: Column) -> bool:
    """45000 is a spreadsheet's day number under `Period from`, and a reading under `From`."""
    named = column.role == "date" or normalise_words(column.name).startswith("period")
    return column.holds_dates or (named and all(any(readings(cell)) for cell in column.sample))


def usage_unit(column: Column) -> str:
    words = f" {normalise_words(column.title)} "
    return next(
        (unit.replace(" ", "") for unit in word_list("bills")["usage_units"] if f" {unit} " in words), ""
    )


def usage_column(columns: Iterable[Column]) -> Column | None:
    """`KWH Usage` goes before `On KWH` and `KW Usage`. Of several that fit as well, none is taken."""

    def fit(column: Column) -> int:
        words, lists = set(normalise_words(column.name).split()), word_list("bills")
        if (
            column.has_currency
            or column.role == "label"
            or not words.isdisjoint(("per", *lists["billed_amounts"]))
        ):
            return 0
        return 2 * bool(usage_unit(column)) + (not words.isdisjoint(lists["usage"]))

    ranked = sorted((column for column in columns if fit(column)), key=fit, reverse=True)
    return ranked[0] if ranked and (not ranked[1:] or fit(ranked[1]) < fit(ranked[0])) else None
