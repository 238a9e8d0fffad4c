"""Builds the lines of a table, and the account of how each row was read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache, partial
from itertools import compress, repeat
from typing import Any

from savefold.baseline.columns.roles import ATTRIBUTES, OF_BILLS
from savefold.baseline.labels import add_on
from savefold.baseline.lines import NO_ATTRIBUTES, Account, ColumnUse, LeftOut, Line, Source
from savefold.baseline.reading import Ambiguous
from savefold.baseline.rows.choice import RowReading
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Labelling
from savefold.baseline.rows.table import Rows
from savefold.bundle.data import ReadingInstructions
from savefold.common.values import DateOrder, Per
from savefold.common.words import listed
from savefold.tables.dates import dates_of
from savefold.tables.table import Cell, packed, text_of
from savefold.tables.words import normalise_words, word_list

_TITLE = 2000
CONFIDENCE = {"answer": 1.0, "arithmetic": 1.0, "memory": 0.9, "header": 0.8, "content": 0.6}
"""An order of trust in what settled a column, not a measured probability."""


def with_final_amounts(table: Labelling, trusted: Sequence[int]) -> Labelling:
    """Credits get their signs, and a total that an answer trusts becomes a line for what its rows lack."""
    rows, credits = table.rows, table.of(RowKind.CREDIT)
    if not (credits or trusted):
        return table
    amounts, prices, labels = list(rows.amounts), list(rows.prices), dict(table.labels)
    for at in credits:
        amounts[at], prices[at] = (each and -abs(each) for each in (amounts[at], prices[at]))
    added = sum((each for at, each in enumerate(amounts) if each and at not in table.excluded), Decimal(0))
    for at in trusted[-1:]:
        if rest := (amounts[at] or added) - added:
            amounts[at], prices[at], labels[at] = rest, None, RowKind.REMAINDER
    return replace(table, rows=replace(rows, amounts=amounts, prices=prices), labels=labels)


def with_paid_prices(table: Labelling) -> Labelling:
    """Prices from the amounts, so that no rule takes a discount or a duration for a slip."""
    rows, prices = table.rows, list(table.rows.prices)
    for at in rows.product_mismatch:
        prices[at] = round((rows.amounts[at] or Decimal(0)) / (rows.quantities[at] or 1), 8)
    return replace(table, rows=replace(rows, prices=prices, product_mismatch=frozenset()))


def in_section(table: Labelling, sections: Sequence[str], section: str) -> Labelling:
    if normalise_words(section) not in map(normalise_words, set(sections)):
        raise Ambiguous(
            f"it has no section `{section}`. It has: {listed(sorted(set(sections) - {''}), most=30)}."
        )
    others = {
        at for at, name in enumerate(sections) if normalise_words(name) != normalise_words(section)
    } - table.excluded
    return replace(table, labels={**table.labels, **dict.fromkeys(others, RowKind.OTHER_SECTION)})


def build_lines(
    table: Labelling, sections: Sequence[str], per: Per, times: Mapping[int, int], costs: ReadingInstructions
) -> list[Line]:
    """The lines, each with its code as its id so far."""
    rows = table.rows
    dates = dates_of(rows.roles["date"].texts, costs.date_order)[0] if "date" in rows.roles else {}
    counted = [True] * len(rows)
    for at in table.excluded:
        counted[at] = False
    descriptions = rows.descriptions
    if "" in descriptions:
        descriptions = [
            text or (counted[at] and (rows.label(at) or rows.codes[at])) or ""
            for at, text in enumerate(descriptions)
        ]
    for at in table.of(RowKind.REMAINDER):
        descriptions = [
            *descriptions[:at],
            f"Not itemised in {rows.name(at) or 'the total'}",
            *descriptions[at + 1 :],
        ]
    file, every = rows.grid.table, range(len(counted))
    # Building the tuples directly takes a third of the time that calling the classes does.
    sources = map(partial(tuple.__new__, Source), zip(repeat(file.file), rows.numbers, repeat(file.sheet)))
    fields: Iterable[Any] = zip(
        rows.codes,
        descriptions,
        rows.amounts,
        sources,
        rows.quantities,
        rows.units,
        rows.prices,
        rows.codes,
        _categories(table, descriptions),
        ("yearly" if times.get(at) else "once" if at in times else per for at in every)
        if times
        else repeat(per),
        (float(times.get(at) or 1) for at in every) if times else repeat(1.0),
        _attributes(rows, sections, dates),
        map(dates.get, rows.texts("date")) if dates else repeat(None),
        repeat(()),
        strict=False,
    )
    return list(map(partial(tuple.__new__, Line), compress(fields, counted)))


def sections_of(table: Labelling) -> tuple[Sequence[str], list[str]]:
    """The heading above each row, which holds until the next or until its total. And those that end so."""
    rows = table.rows
    if "section" in rows.roles:
        return rows.texts("section"), []
    marks = {at: rows.name(at).rstrip(":") for at in table.of(RowKind.HEADING)}
    marks |= {at: rows.name(at) if span.start > at else "" for at, span in table.covers.items()}
    if not any(marks.values()):
        return (), []
    sections, closed, current = [], [], ""
    for at in range(len(rows)):
        if at in marks:
            closed += [current] if current and at in table.covers else []
            current = marks[at]
        sections.append(current)
    return sections, closed


@cache
def _category_names() -> dict[str, str]:
    return {
        name: category for category, names in word_list("headers")["categories"].items() for name in names
    }


def _categories(table: Labelling, descriptions: Sequence[str]) -> list[str]:
    texts = table.rows.texts("category")
    names = {
        text: _category_names().get(normalise_words(text)) or (text and add_on(text)) or text
        for text in set(texts)
    }
    categories = list(map(names.__getitem__, texts))
    for at in set(table.rows.worded) - table.excluded:
        categories[at] = add_on(descriptions[at]) or categories[at]
    return categories


def _attributes(
    rows: Rows, sections: Sequence[str], dates: Mapping[Cell, date]
) -> Iterable[Mapping[str, str]]:
    columns = {role: rows.texts(role) for role in (*ATTRIBUTES, *OF_BILLS) if role in rows.roles}
    if "date" in columns:
        spelt = {cell: day.isoformat() for cell, day in dates.items()}
        columns["date"] = [spelt.get(text, text) for text in columns["date"]]
    if sections:
        columns["section"] = sections
    if not columns:
        return repeat(NO_ATTRIBUTES)
    names = tuple(columns)
    return (
        dict(
            zip(names, values, strict=True)
            if all(values)
            else compress(zip(names, values, strict=True), values)
        )
        for values in zip(*columns.values(), strict=True)
    )


def account(table: Labelling, reading: RowReading, scale: Decimal, order: DateOrder | None) -> Account:
    rows, grid, layout = table.rows, table.rows.grid, table.rows.layout
    reasons = {gap.at: "printed total that does not match" for gap in reading.mismatches} | {
        at: f"total of rows {rows.numbers[span[0]]} to {rows.numbers[span[-1]]}"
        for at, span in table.covers.items()
    }
    uses = [(role, column, layout.basis) for role, column in layout.roles.items()]
    named = [*rows.roles.items(), *(("description", column) for column in rows.words)]
    uses += [
        (role, column, "header" if column.role == role else "content")
        for role, column in dict.fromkeys(named)
    ]
    left = [
        LeftOut(
            rows.numbers[at], reasons.get(at, table.kind(at).value), rows.name(at)[:200], rows.amounts[at]
        )
        for at in sorted(table.excluded)
        if table.kind(at) is not RowKind.EMPTY
    ]
    top = [
        LeftOut(grid.table.number(at), "header" if at >= grid.header.top else "title", text[:200])
        for at in range(0 if grid.header.top == len(grid.above) else grid.header.top, grid.header.body)
        if (text := " | ".join(filter(None, map(text_of, grid.table.rows[at]))))
    ]
    return Account(
        grid.table.file,
        grid.table.sheet,
        tuple(
            ColumnUse(
                role,
                column.letter,
                column.title,
                basis,
                CONFIDENCE[basis],
                packed(column.cells) if role in layout.roles and not column.parts else (),
            )
            for role, column, basis in uses
        ),
        tuple(top + left),
        grid.numbers,
        scale,
        len(grid.rows) - len(rows.chosen),
        frozenset(rows.numbers[at] for at in rows.product_mismatch | rows.computed),
        reading.confirmed,
        "\n".join((grid.table.caption[:_TITLE], *(" | ".join(map(text_of, row)) for row in grid.above[:40]))),
        grid.table.member,
        order,
    )
