"""What is kept of an export: its rows added up by item and day, by resource and month, and by hour."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import ConfigDict, TypeAdapter

from savefold.bundle.data import TableInstructions
from savefold.common.text import plain
from savefold.common.values import DateOrder

SUMMARY = b"\0savefold export summary 1\n"
"""Begins a packed summary, which can stand in a bundle in place of its file."""


class Wanted(NamedTuple):
    """What a person's answers change about summarising a file."""

    amount: str = ""
    columns: tuple[str, ...] = ()
    """Those that rows are selected by."""
    decimal: str | None = None
    date_order: DateOrder | None = None

    @classmethod
    def by(cls, costs: TableInstructions) -> "Wanted":
        pairs = (pair for pair in costs.columns.items() if "amount" in map(plain, pair))
        amount = next((name for pair in pairs for name in pair if plain(name) != "amount"), "")
        # Rows are always kept apart by currency, so the choice of one needs no second reading.
        columns = tuple(sorted(costs.where.keys() - {"BillingCurrency"}))
        return cls(amount, columns, costs.decimal, costs.date_order)


class BilledItem(NamedTuple):
    """The rows that bill the same thing, on the same terms, in one billing period."""

    fields: Mapping[str, str]
    """By the meanings in `layouts.yaml`, in FOCUS's words."""
    selectors: Mapping[str, str]
    """The text of the wanted columns."""
    row: int | None
    """The first of them. A large file is read by several threads at once, which count no rows."""
    rows: int
    effective: str
    days: Sequence[tuple[int, int, str, str]]
    """The first and last day as ordinals, with the amount and the quantity."""
    resources: str
    """JSON, as it is seldom needed: month, account and its name, resource and its name, and amount."""
    hours: str
    """JSON, for what is billed hour by hour: a day, and the quantity in each of its 24 hours."""
    repeats: Sequence[tuple[int, str, int, int | None]] = ()
    """The rows that equal an earlier one in every column: a day, their amount, how many, and one of them."""
    amortised: Sequence[str] = ()
    """The effective cost of each of the `days`, where the amounts are billed costs and that differs."""


class ExportSummary(NamedTuple):
    layout: str = ""
    amount_column: tuple[int, str] = (0, "")
    other_column: str = ""
    """What the items' `effective` is the sum of, if anything."""
    items: Sequence[BilledItem] = ()
    problem: str = ""
    """Why the file could not be summarised."""

    def packed(self, source: str) -> bytes:
        """`source` is the SHA-256 of the file."""
        return SUMMARY + f"{source}\n{json.dumps(self, separators=(',', ':'))}".encode()


_SUMMARY = TypeAdapter(ExportSummary, config=ConfigDict(defer_build=True))


def unpacked(data: bytes) -> ExportSummary:
    try:
        return _SUMMARY.validate_json(data[data.index(b"\n", len(SUMMARY)) :])
    except ValueError:
        return ExportSummary(problem="it is not text, or it is still being written. Save it again.")


def source_digest(data: bytes) -> str | None:
    """Of the file that these bytes summarise, if they are a summary."""
    return data[len(SUMMARY) : len(SUMMARY) + 64].decode() if data.startswith(SUMMARY) else None
