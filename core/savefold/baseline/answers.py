"""A person's `costs` concept: what its names refer to, and how one is written."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, TypeVar

from savefold.baseline.columns.grid import OPERATORS, Column, Grid, combined, constant
from savefold.baseline.columns.headers import MONEY, meaning
from savefold.baseline.columns.roles import ROLES
from savefold.baseline.reading import Ambiguous
from savefold.bundle.data import ReadingInstructions, TableInstructions
from savefold.common.documents import dump_yaml
from savefold.common.text import plain
from savefold.common.words import listed
from savefold.tables.currencies import money_word, scale_in
from savefold.tables.numbers import number
from savefold.tables.words import normalise_words

Instructions = TypeVar("Instructions", bound=TableInstructions)
FileInstructions = TypeVar("FileInstructions", bound=ReadingInstructions)

_MOST_TERMS = 200
LISTS = ("keep", "leave_out", "credits", "alongside", "instead_of", "overrides")
"""The keys whose names add up when answers are combined."""


def one_column(grid: Grid, name: str, costs: ReadingInstructions, role: str = "") -> Column:
    matches = matching_columns(grid, name, role)
    if len(matches) != 1:
        columns = [f"{column.letter} `{column.title}`" for column in matches or grid.columns]
        problem = "fits several columns" if matches else "is not a column here. The columns are"
        raise Ambiguous(
            f"`{name}` in {costs.concept_file} {problem}: {listed(columns, most=40)}. Use one of them."
        )
    return matches[0]


def _worked_out(grid: Grid, formula: str, role: str) -> list[Column]:
    """The column that a formula such as `D + E` or `C / 100` gives, if it is one."""
    for operator in OPERATORS:
        terms = formula.split(operator if operator == "+" else f" {operator} ")
        if 1 < len(terms) <= _MOST_TERMS:
            parts = [
                [constant(int(term), len(grid.rows))]
                if operator == "/" and at and re.fullmatch("10{1,6}", term.strip())
                else matching_columns(grid, term, role)
                for at, term in enumerate(terms)
            ]
            return [combined([part[0] for part in parts], operator)] if {*map(len, parts)} == {1} else []
    return []


def matching_columns(grid: Grid, name: str, role: str = "") -> list[Column]:
    """By header, letter or number, then by the heading above it, then by a part of its header."""
    columns, wanted = grid.columns, normalise_words(name)
    kinds = {"amount": MONEY - {"unit_price", "price"}, "unit_price": {"unit_price", "price"}}.get(
        role, {role}
    )
    within = [
        column for column in columns if wanted and f" {wanted} " in f" {normalise_words(column.title)} "
    ]
    for found in (
        [column for column in columns if plain(name) in (plain(column.title), plain(column.name))],
        [
            column
            for column in columns
            if wanted and wanted in (normalise_words(column.title), normalise_words(column.name))
        ],
        [column for column in columns if name.strip().upper() in (column.letter, str(column.index + 1))],
        _worked_out(grid, name, role),
        [column for column in within if column.role in kinds],
        [column for column in within if column.numeric],
        within,
    ):
        if found:
            return found
    return []


def _role(word: str) -> str | None:
    name = normalise_words(word).replace(" ", "_")
    name = {"price": "unit_price", "rate": "unit_price", "cost": "amount", "id": "code"}.get(name, name)
    role, exact = meaning(word)
    return name if name in ROLES else role if exact and role in ROLES else None


def named_columns(grid: Grid, costs: ReadingInstructions) -> dict[str, Column | None]:
    """The columns by role. `amount: Plan 2017` and `Plan 2017: amount` say the same; `none` drops a role."""
    found: dict[str, Column | None] = {}
    for key, value in costs.columns.items():
        ways = [(role, name) for word, name in ((key, value), (value, key)) if (role := _role(word))]
        if len(ways) == 2 and normalise_words(key).replace(" ", "_") not in ROLES:
            ways.reverse()
        if not ways and plain(value) in ("ignore", "none", "skip"):
            continue
        if not ways:
            raise Ambiguous(
                f"`{key}: {value}` in {costs.concept_file} names no meaning. Use one of {', '.join(ROLES)}."
            )
        role, name = next((way for way in ways if matching_columns(grid, way[1], way[0])), ways[0])
        dropped = plain(name) == "none" and not matching_columns(grid, name, role)
        found[role] = None if dropped else one_column(grid, name, costs, role)
    return found


def stated_scale(costs: ReadingInstructions) -> Decimal | None:
    if costs.scale is None:
        return None
    word = plain(costs.scale)
    short = {"k": 1000, "m": 10**6, "units": 1, "unit": 1, "none": 1, "ones": 1}.get(word)
    named = (money_word(word) or (None, 1))[1] if money_word(word) else scale_in(word)
    scale = short or (
        named if named > 1 else number(re.sub(r"[._,](?=000)", "", word) if word[:1] != "0" else word)
    )
    if not scale or abs(Decimal(scale)) > 10**12:
        raise Ambiguous(
            f"`scale: {costs.scale}` in {costs.concept_file} is not a scale. Write 1000, thousands or "
            "millions."
        )
    return Decimal(scale)


def extended(costs: Instructions, keys: Mapping[str, Any]) -> Instructions:
    """An answer with one more choice made."""
    merged = dict(keys)
    for key, value in keys.items():
        earlier = getattr(costs, key)
        if isinstance(value, dict):
            merged[key] = {**earlier, **value}
        elif key in LISTS:
            merged[key] = tuple(dict.fromkeys((*earlier, *value)))
    return costs.but(**merged)


def keys_of(costs: TableInstructions) -> dict[str, Any]:
    return {key: value for key, value in costs if value and key not in ("id", "title")}


def both(first: FileInstructions, second: FileInstructions) -> FileInstructions | None:
    """Two answers about one file as one. None if they disagree, and neither overrides the other."""
    for earlier, later in ((first, second), (second, first)):
        if earlier.id in later.overrides:
            return extended(earlier, keys_of(later)).but(id=later.id, ignore=later.ignore)
    # They agree if it does not matter which is laid over the other.
    one, other = extended(first, keys_of(second)), extended(second, keys_of(first))
    same = all(value == getattr(other, key) for key, value in keys_of(one).items() if key not in LISTS)
    return one if same else None


def concept_text(costs: ReadingInstructions) -> str:
    """An answer that goes on from a saved one overrides it, so that it can be saved as a new file."""

    def simple(value: Any) -> Any:
        if isinstance(value, TableInstructions):
            return simple(keys_of(value))
        if isinstance(value, Mapping):
            return {key: simple(item) for key, item in value.items()}
        return (value[0] if len(value) == 1 else list(value)) if isinstance(value, tuple) else value

    costs = extended(costs, {"overrides": [costs.id]}) if costs.id else costs
    first = {"type": "costs", "file": costs.file} | ({"sheet": costs.sheet} if costs.sheet else {})
    return f"---\n{dump_yaml(simple(first | keys_of(costs)))}---\n"
