"""A person's `costs` concept: what its names refer to, and how one is written."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from savefold.baseline.columns.grid import Column, Grid, combined
from savefold.baseline.columns.headers import MONEY, meaning
from savefold.baseline.columns.roles import ROLES
from savefold.baseline.reading import Ambiguous, listed
from savefold.bundle.data import ReadingInstructions
from savefold.common.documents import dump_yaml
from savefold.common.text import plain
from savefold.tables.currencies import money_word, scale_in
from savefold.tables.numbers import number
from savefold.tables.words import fold

LISTS = ("keep", "leave_out", "credits", "alongside", "instead_of")
"""The keys whose names add up when answers are combined."""


class NoSuchColumn(Ambiguous):
    def __init__(
        self, grid: Grid, name: str, costs: ReadingInstructions, matches: Sequence[Column] = ()
    ) -> None:
        columns = [f"{column.letter} `{column.title}`" for column in matches or grid.columns]
        problem = "fits several columns" if matches else "is not a column here. The columns are"
        super().__init__(
            f"`{name}` in {costs.concept_file} {problem}: {listed(columns, 40)}. Use one of them."
        )


def matching_columns(grid: Grid, name: str, role: str = "") -> list[Column]:
    """By header, letter or number, then by the heading above it, then by a part of its header."""
    columns, wanted = grid.columns, fold(name)
    net = "+" not in name and name.count(" - ") == 1
    terms = name.split(" - " if net else "+")
    parts = [matching_columns(grid, term, role) for term in terms] if len(terms) > 1 else []
    kinds = {"amount": MONEY - {"unit_price", "price"}, "unit_price": {"unit_price", "price"}}.get(
        role, {role}
    )
    within = [column for column in columns if wanted and f" {wanted} " in f" {fold(column.title)} "]
    for found in (
        [column for column in columns if plain(name) in (plain(column.title), plain(column.name))],
        [column for column in columns if wanted and wanted in (fold(column.title), fold(column.name))],
        [column for column in columns if name.strip().upper() in (column.letter, str(column.index + 1))],
        [combined([part[0] for part in parts], net)]
        if parts and all(len(part) == 1 for part in parts)
        else [],
        [column for column in within if column.role in kinds],
        [column for column in within if column.numeric],
        within,
    ):
        if found:
            return found
    return []


def _role(word: str) -> str | None:
    name = fold(word).replace(" ", "_")
    name = {"price": "unit_price", "rate": "unit_price", "cost": "amount", "id": "code"}.get(name, name)
    role, exact = meaning(word)
    return name if name in ROLES else role if exact and role in ROLES else None


def named_columns(grid: Grid, costs: ReadingInstructions) -> dict[str, Column | None]:
    """The columns by role. `amount: Plan 2017` and `Plan 2017: amount` say the same; `none` drops a role."""
    found: dict[str, Column | None] = {}
    for key, value in costs.columns.items():
        ways = [(role, name) for word, name in ((key, value), (value, key)) if (role := _role(word))]
        if len(ways) == 2 and fold(key).replace(" ", "_") not in ROLES:
            ways.reverse()
        if not ways and plain(value) in ("ignore", "none", "skip"):
            continue
        if not ways:
            raise Ambiguous(
                f"`{key}: {value}` in {costs.concept_file} names no meaning. Use one of {', '.join(ROLES)}."
            )
        tries = [(role, name, matching_columns(grid, name, role)) for role, name in ways]
        role, name, matches = next((each for each in tries if each[2]), tries[0])
        if len(matches) != 1 and plain(name) != "none":
            raise NoSuchColumn(grid, name, costs, matches)
        found[role] = matches[0] if matches else None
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


def extended(costs: ReadingInstructions, keys: Mapping[str, Any]) -> ReadingInstructions:
    """An answer with one more choice made."""
    merged = dict(keys)
    for key, value in keys.items():
        earlier = getattr(costs, key)
        if isinstance(value, dict):
            merged[key] = {**earlier, **value}
        elif key in LISTS:
            merged[key] = tuple(dict.fromkeys((*earlier, *value)))
    return costs.but(**merged)


def keys_of(costs: ReadingInstructions) -> dict[str, Any]:
    return {key: value for key, value in costs if value and key not in ("id", "title")}


def concept_text(costs: ReadingInstructions) -> str:
    def simple(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: simple(item) for key, item in value.items()}
        return (value[0] if len(value) == 1 else list(value)) if isinstance(value, tuple) else value

    return f"---\n{dump_yaml({'type': 'costs', **simple(keys_of(costs))})}---\n"
