"""Builds the lines of a table, and the account of how each row was read."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, partial
from itertools import compress, repeat
from typing import Any

from savefold.baseline.columns.roles import ATTRIBUTES
from savefold.baseline.labels import ADD_ONS, add_on, mentions
from savefold.baseline.lines import NO_ATTRIBUTES, Account, ColumnUse, LeftOut, Line, Source
from savefold.baseline.reading import Ambiguous, listed
from savefold.baseline.rows.figures import Rows
from savefold.baseline.rows.outcome import CheckedTotals
from savefold.bundle.data import ReadingInstructions
from savefold.common.values import Per
from savefold.tables.dates import dates_of
from savefold.tables.table import Cell, packed, text_of
from savefold.tables.words import fold, word_list

CONFIDENCE = {"answer": 1.0, "arithmetic": 1.0, "memory": 0.9, "header": 0.8, "content": 0.6}
"""An order of trust in what settled a column, not a measured probability."""


def reasons(rows: Rows, outcome: CheckedTotals) -> dict[int, str]:
    found = rows.left | outcome.out
    for at, run in outcome.sums.runs.items():
        first, last = rows.numbers[run.first], rows.numbers[run.last]
        found[at] = f"total of rows {first} to {last}" if run.size else "total"
    for at in outcome.sums.unmatched:
        found[at] = "printed total that does not match" if at in outcome.gaps else "total"
    return found


def build_lines(
    rows: Rows, outcome: CheckedTotals, per: Per, times: Mapping[int, int], costs: ReadingInstructions
) -> tuple[list[Line], list[str]]:
    """The lines, each with its code as its id so far, and the sections that end in a total."""
    sections, closed = _sections(rows, outcome)
    dates = dates_of(rows.roles["date"].texts, costs.date_order)[0] if "date" in rows.roles else {}
    if section := costs.section:
        if fold(section) not in map(fold, set(sections)):
            raise Ambiguous(
                f"it has no section `{section}`. It has: {listed(sorted(set(sections) - {''}), 30)}."
            )
        for at, name in enumerate(sections):
            if fold(name) != fold(section):
                rows.left.setdefault(at, "outside the chosen section")
    counted = [True] * len(rows.amounts)
    for at in reasons(rows, outcome):
        counted[at] = False
    descriptions = rows.descriptions
    if "" in descriptions:
        descriptions = [
            text or (counted[at] and (rows.label(at) or rows.codes[at])) or ""
            for at, text in enumerate(descriptions)
        ]
    table, every = rows.grid.table, range(len(counted))
    # Building the tuples directly takes a third of the time that calling the classes does.
    sources = map(partial(tuple.__new__, Source), zip(repeat(table.file), rows.numbers, repeat(table.sheet)))
    fields: Iterable[Any] = zip(
        rows.codes,
        descriptions,
        rows.amounts,
        sources,
        rows.quantities,
        rows.units,
        rows.prices,
        rows.codes,
        _categories(rows, descriptions),
        ("yearly" if times.get(at) else "once" if at in times else per for at in every)
        if times
        else repeat(per),
        (float(times.get(at) or 1) for at in every) if times else repeat(1.0),
        _attributes(rows, sections, dates),
        map(dates.get, rows.texts("date")) if dates else repeat(None),
        strict=False,
    )
    return list(map(partial(tuple.__new__, Line), compress(fields, counted))), closed


def _sections(rows: Rows, outcome: CheckedTotals) -> tuple[Sequence[str], list[str]]:
    """The heading above each row. It holds until the next heading, or until its total."""
    if "section" in rows.roles:
        return rows.texts("section"), []
    marks = {at: rows.name(at).rstrip(":") for at, why in rows.left.items() if why == "heading or remark"}
    for at, run in outcome.sums.runs.items():
        marks[at] = rows.name(at) if run.first > at else ""
    if not any(marks.values()):
        return (), []
    sections, closed, current = [], [], ""
    for at in range(len(rows.amounts)):
        if at in marks:
            closed += [current] if current and at in outcome.sums.runs else []
            current = marks[at]
        sections.append(current)
    return sections, closed


@cache
def _category_names() -> dict[str, str]:
    return {
        name: category for category, names in word_list("headers")["categories"].items() for name in names
    }


def _categories(rows: Rows, descriptions: Sequence[str]) -> list[str]:
    texts = rows.texts("category")
    names = {
        text: _category_names().get(fold(text)) or (text and add_on(text)) or text for text in set(texts)
    }
    categories = list(map(names.__getitem__, texts))
    for at in mentions(descriptions, *ADD_ONS):
        categories[at] = add_on(descriptions[at]) or categories[at]
    return categories


def _attributes(
    rows: Rows, sections: Sequence[str], dates: Mapping[Cell, date]
) -> Iterable[Mapping[str, str]]:
    columns = {role: rows.texts(role) for role in ATTRIBUTES if role in rows.roles}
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


def account(rows: Rows, outcome: CheckedTotals, scale: Decimal) -> Account:
    grid, layout = rows.grid, rows.layout
    uses = [(role, column, layout.basis) for role, column in layout.roles.items()]
    named = [*rows.roles.items(), *(("description", column) for column in rows.words)]
    uses += [
        (role, column, "header" if column.role == role else "content")
        for role, column in dict.fromkeys(named)
    ]
    left = [
        LeftOut(rows.numbers[at], why, rows.name(at)[:200], rows.amounts[at])
        for at, why in sorted(reasons(rows, outcome).items())
        if why != "empty"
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
        frozenset(rows.numbers[at] for at in (*rows.wrong, *rows.computed)),
        outcome.confirmed,
    )
