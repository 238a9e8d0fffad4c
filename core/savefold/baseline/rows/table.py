"""A table's rows, with their figures and words. A position here counts the chosen rows, not the grid's."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from itertools import compress, count, filterfalse, repeat
from operator import eq
from typing import TypeVar

from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.settlements import Settlements
from savefold.baseline.labels import mentions
from savefold.baseline.rows.kinds import RowKind
from savefold.common.text import plain
from savefold.common.words import listed
from savefold.tables.numbers import figure
from savefold.tables.table import joined_blocks, text_of

T = TypeVar("T")
_NUMBER_CODE = re.compile(r"^(\d+),(\d+)$")
_DIGIT = re.compile(r"\d")
_MOST_CITED, _LONGEST_TEXT = 5, 400


@dataclass(frozen=True, eq=False)
class RowWords:
    grid: Grid
    layout: Layout
    roles: Mapping[str, Column]
    words: Sequence[Column]
    chosen: Sequence[int]
    settlements: Settlements

    def __len__(self) -> int:
        return len(self.chosen)

    def pick(self, values: Sequence[T]) -> Sequence[T]:
        return values if len(values) == len(self) else [values[at] for at in self.chosen]

    def texts(self, role: str) -> Sequence[str]:
        return self.pick(self.roles[role].texts) if role in self.roles else [""] * len(self)

    @cached_property
    def numbers(self) -> Sequence[int]:
        return self.pick(self.grid.numbers)

    @cached_property
    def codes(self) -> Sequence[str]:
        codes = self.texts("code")
        # A spreadsheet that holds the code 1.1 as a number saves it as `1,1` in many locales.
        commas = any(block is None or "," in block for block in joined_blocks(codes))
        return [_NUMBER_CODE.sub(r"\1.\2", code) for code in codes] if commas else codes

    @cached_property
    def descriptions(self) -> Sequence[str]:
        columns = [self.pick(column.texts) for column in self.words]
        if len(columns) < 2:
            return columns[0] if columns else [""] * len(self)
        return [" - ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]

    @cached_property
    def label(self) -> Callable[[int], str]:
        """All the words on a row."""
        grid, chosen = self.grid, self.chosen
        return cache(lambda at: grid.label(chosen[at]))

    def text(self, at: int) -> str:
        """The label with its figures, such as the `000` of `£000`."""
        return " ".join(
            text_of(cell) for cell in self.grid.rows[self.chosen[at]] if cell != "" and not figure(cell)
        )[:_LONGEST_TEXT]

    def name(self, at: int) -> str:
        return self.descriptions[at] or self.label(at)

    def cite(self, at: int) -> str:
        name = self.name(at)
        return f"row {self.numbers[at]}" + (f" ({name[:60]})" if name else "")

    def cited(self, positions: Iterable[int]) -> str:
        ordered = sorted(positions)
        return listed(
            [*map(self.cite, ordered[:_MOST_CITED]), *map(str, ordered[_MOST_CITED:])], most=_MOST_CITED
        )

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(plain(text) for at in range(len(self)) for text in {self.name(at), self.codes[at]})

    @cached_property
    def _full_names(self) -> list[str]:
        """`Extras with 400`, and `Extras with 400 (2)` for a second such row. No inserted row shifts them."""
        names, seen = [], Counter[str]()
        for at, text in enumerate(self.pick(self.layout.money.texts)):
            name = f"{self.name(at) or 'row'} with {text or 'no amount'}"
            seen[key := plain(name)] += 1
            names.append(f"{name} ({seen[key]})" if seen[key] > 1 else name)
        return names

    def calls(self, positions: Iterable[int], in_full: bool = False) -> tuple[str, ...]:
        """Names for an answer to use. One that is given in full holds only while the row's amount does."""
        names = ((at, "" if in_full else self.name(at)) for at in sorted(positions))
        return tuple(
            name if name and self._uses[plain(name)] == 1 else self._full_names[at] for at, name in names
        )

    def named(self, names: Sequence[str]) -> dict[str, list[int]]:
        """The rows that each name in an answer refers to: a description, a code, a full name or `row 12`."""
        index: dict[str, list[int]] = {}
        full = self._full_names if any(" with " in plain(name) for name in names) else [""] * len(self)
        for at in range(len(self)) if names else ():
            for key in {
                plain(self.name(at)),
                plain(self.codes[at]),
                plain(full[at]),
                f"row {self.numbers[at]}",
            }:
                index.setdefault(key, []).append(at)
        return {name: index.get(plain(name)) or index.get(f"row {name}", []) for name in names}


@dataclass(frozen=True, eq=False)
class Rows(RowWords):
    amounts: Sequence[Decimal | None]
    quantities: Sequence[Decimal | None]
    prices: Sequence[Decimal | None]
    units: Sequence[str]
    scale: float
    without_money: Mapping[int, RowKind]
    amount_only: frozenset[int]
    """Rows with an amount that no quantity and price of their own account for."""
    product_mismatch: frozenset[int]
    computed: frozenset[int]
    """Rows that state a quantity and a price, but no amount."""

    @cached_property
    def values(self) -> list[float]:
        return [float(amount) if amount else 0.0 for amount in self.amounts]

    @cached_property
    def largest(self) -> float:
        return max(map(abs, self.values))

    @cached_property
    def step(self) -> float:
        """What the amounts seem to be rounded to."""
        return next((step for step in (1e6, 1e3, 1) if not any(value % step for value in self.values)), 0.01)

    @cached_property
    def unpriced(self) -> frozenset[int]:
        """Rows that no product of their own shows to be lines. A chapter may be one of itself."""
        ones = compress(count(), map(eq, self.quantities, repeat(Decimal(1)))) if self.layout.price else ()
        return self.amount_only.union(self.product_mismatch, ones).difference(self.without_money)

    @cached_property
    def bare(self) -> frozenset[int]:
        """Rows with an amount, and no unit, date or invoice number that marks them as lines of their own."""
        found = (self.amount_only | self.product_mismatch).difference(self.without_money)
        for texts in (self.texts(role) for role in ("date", "reference") if role in self.roles):
            numbered = set(filter(_DIGIT.search, set(texts)))
            found = frozenset(at for at in found if texts[at] not in numbered)
        return frozenset(filterfalse(self.units.__getitem__, found))

    @cached_property
    def worded(self) -> list[int]:
        """The rows that may have words from the list for rows. Few do, so the rules look only at these."""
        found = set(mentions(self.descriptions))
        unpriced = sorted(self.bare.union(filterfalse(self.descriptions.__getitem__, self.unpriced)))
        for column in self.grid.columns if unpriced else ():
            if (
                column not in self.words and column is not self.layout.amount
            ):  # A total's label may be anywhere.
                cells = map(self.pick(column.cells).__getitem__, unpriced)
                texts = [cell.replace("\n", " ") if isinstance(cell, str) else "" for cell in cells]
                found.update(unpriced[at] for at in mentions(texts))
        return sorted(found)
