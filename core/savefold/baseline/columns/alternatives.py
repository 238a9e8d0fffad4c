"""Rows that are alternatives, one for each bidder, year or version, and those that an answer selects."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from savefold.baseline.answers import one_column
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import versions_in
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.marks import ANY_VALUE, kind_of_mark, with_like_marks
from savefold.baseline.labels import is_total, only_says, own_words, says
from savefold.baseline.reading import Ambiguous, Option
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.common.words import listed
from savefold.tables.numbers import number
from savefold.tables.table import Cell
from savefold.tables.words import normalise_words, word_list

_MOST_VALUES = 60
_FIRST_ROWS = 5000
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[-/](?:20)?\d\d$(?<!-0\d)(?<!-1[0-2]))?(?!\d)")
_CHOOSERS = ("variant", "supplier")


def _same(text: str) -> object:
    """`1`, `1.0` and `01` are one rank."""
    return value if (value := number(text)) is not None else plain(text)


def chosen_rows(
    grid: Grid, costs: ReadingInstructions, currencies: Sequence[str]
) -> tuple[Sequence[int], set[Column]]:
    """The positions that `where` selects, and the columns that it names."""
    rows: Sequence[int] = range(len(grid.rows))
    used = set()
    for name, values in costs.where.items():
        if normalise_words(name) == "currency" and len(set(currencies) - {""}) > 1:
            texts = currencies
        else:
            column = one_column(grid, name, costs)
            texts = column.texts
            used.add(column)
        present = list(dict.fromkeys(texts))
        keys = {text: _same(text) for text in present}
        known = set(keys.values())
        barred = {value: value[4:] for value in values if value[:4] == "not " and _same(value) not in known}
        for value in values:
            may_be_absent = value == ANY_VALUE or (value in barred and kind_of_mark(barred[value]))
            if not may_be_absent and _same(barred.get(value, value)) not in known:
                raise Ambiguous(
                    f"no row has `{name}: {barred.get(value, value)}`, as {costs.concept_file} asks. "
                    f"That column holds: {listed(list(filter(None, present)), most=30)}."
                )
        left_out = with_like_marks(barred.values(), present)
        wanted = known - {*map(_same, left_out)} if barred or ANY_VALUE in values else {*map(_same, values)}
        rows = [at for at in rows if keys[texts[at]] in wanted]
    return rows, used


def check_alternatives(
    grid: Grid,
    layout: Layout,
    roles: Mapping[str, Column],
    words: Sequence[Column],
    rows: Sequence[int],
    settled: set[Column],
) -> None:
    """Asks where the rows hold the same items more than once, or hold income as well as spending."""
    skipped = {*layout.roles.values(), *settled, *map(roles.get, ("code", "unit", "reference"))}
    dates = {roles["date"].index: roles["date"]} if "date" in roles else {}  # They may have been respelt.
    columns = [
        column
        for column in (dates.get(each.index, each) for each in grid.columns)
        if column not in skipped
        and (list(words) != [column] or _names_choices(column))
        and (not column.numeric or column.role in ("variant", "label", ""))
        and len(set(column.cells[:_FIRST_ROWS])) <= _MOST_VALUES
    ]
    # A bidder's name makes a better question than the bidder's rank.
    for column in sorted(columns, key=lambda column: (column.numeric, column.role not in _CHOOSERS)):
        present = tuple(dict.fromkeys(map(column.texts.__getitem__, rows)))
        values = [value for value in present if value and value != column.name]
        if not 2 <= len(values) <= _MOST_VALUES or any(_goes_with(column, other, rows) for other in settled):
            continue
        if (column.holds_dates or column is roles.get("date")) and not _are_years(values):
            continue
        name = grid.call(column)
        income, spending = _sides(column, values)
        options: list[Option]
        # Headings for income and spending stand on rows of their own, and are left to the rules for rows.
        marked = 2 * sum(column.cells[at] != "" for at in rows[:_FIRST_ROWS]) > len(rows[:_FIRST_ROWS])
        if income and spending and marked and not _mostly_negative(layout.money, column, rows, income):
            problem = f"the column `{column.title}` marks both income and spending"
            label = f"{column.title}: {listed(spending, most=3)}"
            keys: dict[str, object] = {"where": {name: tuple(f"not {value}" for value in income)}}
            if _mostly_negative(layout.money, column, rows, spending):
                label, keys["scale"] = f"{label}, as positive amounts", "-1"
            options = [(label, keys)]
        elif column.role == "status" and (void := [value for value in values if only_says(value, "void")]):
            problem = f"the column `{column.title}` marks some rows as {listed(void)}"
            options = [("The other rows", {"where": {name: tuple(f"not {value}" for value in void)}})]
        elif list(words) == [column] or _holds_alternatives(column, values, layout, roles, words, rows):
            problem = f"it gives the costs once for each `{column.title}`"
            options = [(f"{column.title}: {value}", {"where": {name: (value,)}}) for value in values]
        else:
            continue
        if column.numeric or not layout.quantity or column.role not in _CHOOSERS:
            options.append(("All of the rows, added together", {"where": {name: (ANY_VALUE,)}}))
        raise Ambiguous(f"{problem}. Which rows are the baseline?", options)


def _names_choices(column: Column) -> bool:
    """A table that ends in a total has added them up itself."""
    return normalise_words(column.name) in word_list("headers")["choices"] and not is_total(column.texts[-1])


def _are_years(values: Sequence[str]) -> bool:
    """Whether they differ in nothing but a year, as `2024/25` and `2025/26` do, or two New Year's Days."""
    return all(map(_YEAR.search, values)) and len({_YEAR.sub("", value) for value in values}) == 1


def _holds_alternatives(
    column: Column,
    values: Sequence[str],
    layout: Layout,
    roles: Mapping[str, Column],
    words: Sequence[Column],
    rows: Sequence[int],
) -> bool:
    code = roles.get("code")
    keys = [other for other in words if other is not column] or ([code] if code else [])
    if "date" in roles and len(set(roles["date"].cells)) > len(values):
        return False  # Payments on many dates add up.
    versions = all(map(versions_in, values))
    if column.role == "variant" or versions or _are_years(values):
        return bool(_twins(column, keys, rows, 0.5))
    if not keys or "reference" in roles or column.role in ("category", "section"):
        return False
    if column.role != "supplier" and (
        not layout.quantity or "date" in roles or (code and len(set(code.cells)) == len(code.cells))
    ):
        return False
    twins = _twins(column, [*keys, layout.quantity] if layout.quantity else keys, rows, 0.6)
    count = sum(map(len, twins))
    # Bids give most items once each, at other prices. A column that merely varies does not.
    once = sum(len({column.cells[at] for at in group}) for group in twins) >= 0.8 * count
    repriced = sum(len({(layout.price or layout.money).cells[at] for at in group}) > 1 for group in twins)
    return once and count >= 0.6 * len(twins) * len(values) and repriced >= len(twins) / 2 >= 1


def _twins(column: Column, keys: Sequence[Column], rows: Sequence[int], share: float) -> list[list[int]]:
    """Groups of rows that give one item under several values of the column, if they are that share."""
    groups = defaultdict(list)
    for row in zip(rows, _of(column, rows), *(_of(key, rows) for key in keys), strict=True):
        if row[1] != "":
            groups[row[2:]].append(row[0])
    shared = [group for group in groups.values() if len(group) > 1 and len(set(_of(column, group))) > 1]
    return shared if sum(map(len, shared)) >= share * sum(map(len, groups.values())) else []


def _of(column: Column, rows: Sequence[int]) -> Iterator[Cell]:
    return map(column.cells.__getitem__, rows)


def _goes_with(column: Column, other: Column, rows: Sequence[int]) -> bool:
    """A bidder's rank says no more than the bidder's name."""
    return len({(column.cells[at], other.cells[at]) for at in rows}) == len({other.cells[at] for at in rows})


def _mostly_negative(money: Column, column: Column, rows: Sequence[int], values: Sequence[str]) -> bool:
    amounts = [number(money.cells[at]) for at in rows[:_FIRST_ROWS] if column.texts[at] in values]
    return sum(amount < 0 for amount in amounts if amount) > sum(map(bool, amounts)) / 2


def _sides(column: Column, values: Sequence[str]) -> tuple[list[str], list[str]]:
    """The values that mark income, and those that mark spending, if that is what the column is for."""
    if normalise_words(column.name) in word_list("headers")["sides"]:  # `E/A` over `E` and `A`
        letters = normalise_words(column.name).split()
        income, spending = ([value for value in values if normalise_words(value) == each] for each in letters)
        return income, spending
    # A code such as `AUSG.PERS` has its side first.
    words = {value: value if " " in value else value.partition(".")[0] for value in values}
    income, spending = (
        [value for value, word in words.items() if says(word, side) and not own_words(word, side)]
        for side in ("inflow", "outflow")
    )
    return (income, spending) if len(income) + len(spending) >= len(values) - 2 else ([], [])
