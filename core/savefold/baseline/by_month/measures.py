"""Which of the figures under the months are costs, where others are a budget or what was used."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from savefold.baseline.by_month.columns import MonthColumn, headings, names_of
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import MONEY, meaning, versions_in
from savefold.baseline.labels import own_words
from savefold.baseline.reading import Ambiguous, Option
from savefold.baseline.series.names import mentions_any
from savefold.bundle.data import ReadingInstructions
from savefold.common.words import listed
from savefold.tables.currencies import currencies_in
from savefold.tables.numbers import figure
from savefold.tables.words import normalise_words, word_list

ALL = "all"
"""As `months` in an answer: every month's column holds costs."""
_NO_COSTS = ("other", "unit_price", "quantity", "tax")
_FEW = 6
"""A column with more values than this names things, and not what is counted of them."""


@lru_cache(maxsize=1024)
def is_use(text: str) -> bool:
    return any(mentions_any(text, kind) for kind in ("usage_units", "counts")) and not _says_money(text)


@lru_cache(maxsize=1024)
def _says_money(text: str) -> bool:
    words = normalise_words(text).split()
    said = (word for word in words if word not in word_list("headers")["vague"] and not versions_in(word))
    return (
        bool(currencies_in(text))
        or mentions_any(text, "billed_amounts")
        or any(meaning(word).role in MONEY - {"period"} for word in said)
    )


def cost_months(runs: Mapping[str, list[MonthColumn]], costs: ReadingInstructions) -> list[MonthColumn]:
    """Empty if no measure can be a cost."""
    money = {name: run for name, run in runs.items() if meaning(name).role not in _NO_COSTS}
    money = {name: run for name, run in money.items() if not is_use(name)} or money
    every = sorted((each for run in money.values() for each in run), key=lambda each: each.month)
    choices = {name or "unmarked": run for name, run in money.items()}
    if len({each.month for each in every}) == len(every):
        choices[ALL] = every
    if chosen := choices.get(normalise_words(costs.months or "")):
        return chosen
    if not costs.months and len(money) < 2:
        return every
    options: list[Option] = [(f"The months of: {name}", {"months": name}) for name in choices]
    wrong = f"`months: {costs.months}` in {costs.concept_file} fits none. " * bool(costs.months)
    named = listed([name for name in choices if name != ALL])
    raise Ambiguous(f"its months stand under {named}. {wrong}Which are the costs?", options * (not wrong))


def rows_of_use(grid: Grid, months: Sequence[MonthColumn], costs: ReadingInstructions) -> set[int]:
    """Use is laid out just as cost is, and often stands on the next row, or in the next section or sheet."""
    said = {at: text for at, text in enumerate(_measures(grid, months)) if _has_figures(months, at)}
    used = [at for at, text in said.items() if is_use(text) and not _has_currency(months, at)]
    unclear = [at for at in used if not mentions_any(said[at], "usage_units")]
    if used and (unclear or not any(map(_says_money, said.values()))):
        if costs.months == ALL:
            return set()
        raise Ambiguous(
            f"its months seem to hold quantities and not money, as it says `{said[(unclear or used)[0]]}`. "
            "If so, name their unit and the currency of its costs. If they are all costs, give "
            f"`months: {ALL}` in a `costs` concept.",
            weak=len(used) == len(said),
        )
    return set(used)


def _measures(grid: Grid, months: Sequence[MonthColumn]) -> Iterator[str]:
    """For each row, the nearest words that say whether it is money: its own, its heading or a title."""
    table = next(filter(_is_telling, (months[0].measure, *names_of(grid))), "")
    marking = [each for each in grid.columns if _marks_rows(each, _says_money(table))]
    for at, heading in enumerate(headings(grid, months)):
        own = (column.texts[at] for column in marking)
        yield next(filter(_is_telling, (*own, heading)), table)


def _marks_rows(column: Column, in_money: bool) -> bool:
    """In a table of money, a column of nothing but units says what was bought."""
    values = set() if column.numeric else set(column.texts)
    words = word_list("bills")
    known = {word for name in (*words["usage_units"], *words["counts"]) for word in name.split()}
    marked = len(values) <= _FEW and any(
        is_use(text) and own_words(text, "total") <= known for text in values
    )
    return marked and (not in_money or any(map(_says_money, values)))


def _is_telling(text: str) -> bool:
    return is_use(text) or _says_money(text)


def _has_figures(months: Sequence[MonthColumn], at: int) -> bool:
    return any(figure(each.column.cells[at]) for each in months)


def _has_currency(months: Sequence[MonthColumn], at: int) -> bool:
    figures = (figure(each.column.cells[at]) for each in months)
    shown = (each.column.formats[at] for each in months if each.column.formats)
    return any(each.currency for each in figures if each) or any(currencies_in(x.text) for x in shown if x)
