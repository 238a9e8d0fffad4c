"""Which columns describe a line: its code, words, unit, supplier and so on."""

from collections.abc import Mapping, Sequence

from savefold.baseline.columns.grid import Column, Grid, spread
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.meters import (
    account_column,
    meter_column,
    month_column,
    period_above,
    period_columns,
    supply_column,
    usage_unit,
)
from savefold.baseline.series.names import mentions_any
from savefold.tables.currencies import money_word
from savefold.tables.dates import readings
from savefold.tables.table import text_of
from savefold.tables.units import is_unit
from savefold.tables.words import normalise_words, word_list

ATTRIBUTES = ("supplier", "reference", "date", "section", "status")
OF_PERIODS = ("period_start", "period_end", "days")
OF_BILLS = ("meter", "account", *OF_PERIODS)
ROLES = (
    "code",
    "description",
    "quantity",
    "unit",
    "unit_price",
    "amount",
    "category",
    "currency",
    "frequency",
    *ATTRIBUTES,
    *OF_BILLS,
)


def text_roles(
    grid: Grid, layout: Layout, given: Mapping[str, Column | None]
) -> tuple[dict[str, Column], list[Column]]:
    """The column for each role, and the columns whose words make up the description."""
    taken = {*layout.roles.values(), *given.values()}
    free = [column for column in grid.columns if column not in taken and column.sample]
    deadlines = [column for column in free if _is_deadline(column)]
    free = [column for column in free if column not in deadlines]
    found: dict[str, Column | None] = {}
    for role in ("unit", "category", "currency", *ATTRIBUTES):
        named = [
            column
            for column in free
            if column.role == role and (role in (*ATTRIBUTES, "unit") or not column.numeric)
        ]
        named = [
            column
            for column in named
            if column.exact
            or role in ("category", "reference", "supplier")
            or (role == "date" and (not column.numeric or any(any(readings(x)) for x in column.sample)))
        ]
        found[role] = max(
            named, key=lambda each: (each.exact, role == "supplier" and not each.numeric), default=None
        )
    unnamed = [column for column in free if not column.exact and not column.numeric]
    paid = [column for column in free if column.role == "amount" and not column.numeric]
    # A table with a column for each service may have `Service` in its corner, over the dates.
    corner = [column for column in free[:1] if not column.index and column.role == "description"]
    found["date"] = found["date"] or next(
        (column for column in (*unnamed, *paid, *corner) if column.holds_dates), None
    )
    found["date"] = _chosen_by(found["date"], free) if found["date"] else month_column(grid, free)
    found["supplier"] = _supplier(found, free)
    if layout.quantity and not found["unit"]:
        found["unit"] = next((column for column in unnamed if _holds_units(column)), None)
    if not found["currency"] and not layout.quantity:
        beside = (each for each in grid.columns if not each.name or abs(each.index - layout.money.index) == 1)
        found["currency"] = next(filter(_holds_currencies, beside), None)
    found["code"] = _code(grid, [column for column in free if column not in found.values()])
    found["account"] = account_column(free)
    supplied = layout.quantity and usage_unit(layout.quantity)
    found["meter"] = meter_column(free) or (supply_column(free) if supplied else None)
    periods = period_columns(free + deadlines, bool(found["meter"] or found["account"] or layout.quantity))
    if (start := periods.get("period_start")) and (not found["date"] or found["date"].index == start.index):
        found["date"] = start
    found |= periods if found["date"] else period_above(grid)
    if found["code"] and found["meter"] and found["code"].index == found["meter"].index:
        found["code"] = found["meter"]  # It may have been respelt.
    roles = {role: column for role, column in (found | dict(given)).items() if column}
    if "description" in roles:
        return roles, [roles["description"]]
    used = ("code", "unit", "currency", "date", "reference", "period_start")
    others = {roles[role].index for role in used if role in roles}
    if billed := roles.get("meter") or roles.get("account"):
        others |= {column.index for column in free if _says_how_it_was_read(column)}
    if "supplier" in roles:
        payers = word_list("headers")["payers"]
        others |= {column.index for column in free if normalise_words(column.name) in payers}
    words = _description([each for each in free if each.index not in others], layout)
    return roles, words or ([billed] if billed else [])


def _supplier(found: Mapping[str, Column | None], free: Sequence[Column]) -> Column | None:
    """`Name` beside a supplier's number is its name. A `Contact` is one only in a list of invoices."""
    own, lists = found["supplier"], word_list("headers")
    if own:
        numbered = own.numeric or own.holds_codes
        names, near = (
            lists["party_names"],
            [each for each in free if numbered and each.index == own.index + 1],
        )
    else:
        invoiced = any(mentions_any(x.name, "billed") for x in (found["date"], found["reference"]) if x)
        names, near = lists["contacts"], list(free) if invoiced else []
    return next((each for each in near if normalise_words(each.name) in names and not each.numeric), own)


def _says_how_it_was_read(column: Column) -> bool:
    """A meter is the same line whether its reading is actual or estimated."""
    if column.role == "description":
        return False
    kinds = word_list("bills")["reading_kinds"]
    said = sum(normalise_words(text_of(cell)) in kinds for cell in column.sample)
    return normalise_words(column.name) in kinds or 2 * said >= len(column.sample)


def _chosen_by(first: Column, free: Sequence[Column]) -> Column:
    """A month's payments are for invoices of several months, and a month's invoices are paid in several."""
    booked = (
        column
        for column in free
        if mentions_any(column.name, "booked")
        and column.holds_dates
        and column.cells.count("") <= first.cells.count("")
    )
    return min((first, *booked), key=_months_spanned) if not mentions_any(first.name, "booked") else first


def _months_spanned(column: Column) -> int:
    both = list(map(readings, set(column.texts)))
    return min(
        len({(day.year, day.month) for pair in both if (day := pair[at] or pair[not at])}) for at in (0, 1)
    )


def _is_deadline(column: Column) -> bool:
    """`Contract end` and `Due date` do not say when a cost arose. `Billing period end` does."""
    words, lists = set(normalise_words(column.name).split()), word_list("headers")
    if words.isdisjoint(lists["deadlines"]) or not words.isdisjoint(lists["billed_spans"]):
        return False
    return column.role == "date" or column.holds_dates


def _holds_units(column: Column) -> bool:
    return 2 * sum(is_unit(text_of(cell)) for cell in column.sample) > len(column.sample)


def _holds_currencies(column: Column) -> bool:
    texts = [text_of(cell) for cell in column.cells[:16] if cell != ""]
    return (
        not column.sample
        and bool(texts)
        and all(money_word(text.lower()) and not is_unit(text) for text in texts)
    )


def _code(grid: Grid, free: Sequence[Column]) -> Column | None:
    named = [column for column in free if column.role == "code" and column.exact]
    usual = word_list("headers")["roles"]["code"]
    for column in sorted(
        named, key=lambda column: [*usual, normalise_words(column.name)].index(normalise_words(column.name))
    ):
        if normalise_words(column.name) == "code" or column.holds_codes:
            return column
    # Under a header that is not known, a first column of distinct codes is the code.
    for column in free[:1]:
        texts = [text for at in spread(len(column.cells)) if (text := text_of(column.cells[at]))]
        counts_rows = not column.name and texts[:1] == ["0"]
        usable = column is grid.columns[0] and column.role in ("", "label") and not counts_rows
        if usable and column.holds_codes and not column.has_currency and len(set(texts)) > 0.9 * len(texts):
            return column
    return None


def _description(free: Sequence[Column], layout: Layout) -> list[Column]:
    """One named column where there is one. Otherwise the columns of words, left to right.

    Only headers and kinds of content choose, since a choice by counts would change ids when rows are added.
    """
    words = [
        column
        for column in free
        if not column.numeric and not column.holds_dates and "://" not in text_of(column.sample[0])
    ]
    named = [column for column in words if column.role == "description" and _is_filled(column)]
    items = [column for column in words if column.role == "code" and not column.holds_codes]
    if named or items:
        first = max(
            named, key=lambda column: (column.exact, "descr" in normalise_words(column.name)), default=None
        )
        # Two tables side by side each have their own descriptions.
        twins = [column for column in named if first and column.name == first.name]
        left = [column for column in twins if layout.amount and column.index < layout.amount.index]
        second = [
            column
            for column in named
            if column not in twins and first and normalise_words(first.name) != "description"
        ]
        chosen = (items or second)[-1:] + (left[-1:] or twins[:1])
        return sorted(chosen, key=lambda column: column.index)
    words = [column for column in words if column.role not in ("other", "status")] or words
    words = [column for column in words if column.name] or words
    telling = [column for column in words if not column.holds_codes] or words
    for role in ("category", "supplier"):
        if len(telling) > 3 and any(column.role == role for column in telling):
            start = next(at for at, column in enumerate(telling) if column.role in ("category", "supplier"))
            return telling[start : start + 3]
    return telling[-3:]


def _is_filled(column: Column) -> bool:
    return column.exact or column.cells.count("") < len(column.cells) / 2
