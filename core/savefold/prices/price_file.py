"""One file of agreed prices as columns, whether it is a plain history, a bid tab or a project's award."""

import datetime
import posixpath
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.baseline.lines import Line
from savefold.baseline.records import RecordHeader, Records, UnsettledDates, find_header, read_records
from savefold.common.errors import InputError
from savefold.common.problems import Notice, Question
from savefold.common.values import Value
from savefold.common.words import counted
from savefold.prices.bids.dating import order_by_name
from savefold.prices.bids.offers import header_key, priced_again, tab_headers
from savefold.prices.bids.read import Tab, Unclear, asking, read_tab
from savefold.prices.bids.rivals import are_rivals, marks_winners
from savefold.prices.bids.tender import PriceInstructions, Tender
from savefold.prices.items import is_lump_sum, wording, words
from savefold.prices.numbering import numbered
from savefold.tables.formats import read_document
from savefold.tables.table import Contents, text_of

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

NUMBERS = ("quantity", "price", "estimate")
_REQUIRED = ("date", "project", "description", "unit", "quantity", "price")
_UNREADABLE = -1.0
"""A word in place of a number, such as `withdrawn`, costs its row and not the file."""
_IS_LUMP_SUM = "is a lump sum or an allowance"
_ROW = np.dtype(
    [(name, np.int32) for name in ("day", "project", "spelling", "row")]
    + [(name, np.float64) for name in NUMBERS]
)
_CONTRACT = np.dtype([("day", np.int32), ("project", np.int32), ("lines", np.intp), ("mark", np.uint64)])
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_NUMBERED_PARTY = re.compile(r"(?:bidder|bid|contractor|vendor|tenderer)(?:\d|[a-f]$)|\d.*bid")


class Spelling(NamedTuple):
    """An item in the words of its file."""

    description: str
    unit: str
    code: str
    currency: str
    sheet: str


class AgreedPrice(NamedTuple):
    date: datetime.date | None
    project: str
    row: int
    quantity: float | None
    price: float | None
    estimate: float | None
    spelling: Spelling


class AwardedPrices(Value):
    """What a project's award adds to the history."""

    titles: tuple[str, ...]
    prices: tuple[AgreedPrice, ...]


@dataclass(frozen=True)
class PriceFile:
    kind: Literal["award", "tab", "plain"] = "plain"
    rows: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _ROW))
    """`day` is a date's ordinal, and an unknown `estimate` is NaN."""
    lump_sums: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _ROW))
    contracts: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _CONTRACT))
    """`mark` is the same for the same quantities at the same prices, whichever file holds them."""
    projects: Sequence[str] = ()
    spellings: Sequence[Spelling] = ()
    titles: tuple[str, ...] = ()
    """Other names that its project may go by."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()
    dated_by_title: bool = False
    question: Question | None = None


def read_price_file(
    file: str, data: bytes, costs: PriceInstructions, is_award: bool = False
) -> tuple[PriceFile, Tab | None]:
    """Never raises on bad content. The tab is None for a plain history."""
    try:
        with asking(file, costs):
            contents = read_document(file, data)
            if not is_award and (records := _plain_records(file, contents, costs)):
                return _in_columns(file, records), None
            tab = read_tab(file, contents, costs, is_award)
    except Unclear as unclear:
        return PriceFile(question=unclear.question), None
    read = _in_columns(file, _as_records(row for tender in tab.tenders for row in agreed_prices(tender)))
    titles = (posixpath.basename(file).rpartition(".")[0], *tab.titles) if len(read.projects) == 1 else ()
    return replace(read, kind="tab", titles=titles, dated_by_title=tab.dated_by == "its title"), tab


def award_file(file: str, awarded: AwardedPrices) -> PriceFile:
    read = _in_columns(file, _as_records(awarded.prices))
    return replace(read, kind="award", titles=awarded.titles, notices=())


def agreed_prices(tender: Tender, estimates: Mapping[Hashable, Line] | None = None) -> Iterator[AgreedPrice]:
    """`estimates` go before the tender's own."""
    estimates = {**(tender.estimate.lines if tender.estimate else {}), **(estimates or {})}
    for key, line in tender.winner.lines.items():
        quantity = float(1 if line.quantity is None else line.quantity)
        estimate = estimates.get(key)
        spelling = Spelling(line.description, line.unit, line.code, tender.currency, line.source.sheet or "")
        yield AgreedPrice(
            tender.date,
            tender.project,
            line.source.row or 0,
            quantity,
            price_of(line),
            price_of(estimate) if estimate else None,
            spelling if line.quantity is not None else spelling._replace(unit=""),
        )


def price_of(line: Line) -> float:
    """What one unit costs after any discount. For a line without a quantity it is the amount."""
    if not line.quantity:
        return float(line.amount if line.quantity is None else line.unit_price or 0)
    stated = line.unit_price and abs(line.unit_price * line.quantity - line.amount) < 1
    return float(line.unit_price or 0) if stated else float(line.amount / line.quantity)


def _plain_records(file: str, contents: Contents, costs: PriceInstructions) -> Records | None:
    """None unless the file has a history's own columns, and one party's prices."""
    if costs.columns or costs.where or costs.sheet or costs.winner or costs.decimal:
        return None
    parties = {kind: words()["tab_columns"][kind] for kind in ("bidder", "rank", "won")}
    try:
        header = find_header(file, contents.tables, words()["columns"] | parties, _REQUIRED)
    except InputError:
        return None
    if _side_by_side(header) or _ranks_bids(header):
        return None
    read = partial(read_records, header, _REQUIRED, NUMBERS, ("date",), _UNREADABLE)
    try:
        records = read(costs.date_order)
    except UnsettledDates as doubt:
        records = read(order_by_name(doubt.spellings, file))
    if _has_rivals(records):
        return None
    answers = {"currency": costs.currency, "date": costs.date}
    stated = {name: [value] * len(records.rows) for name, value in answers.items() if value}
    return replace(records, columns={**records.columns, **stated})


def _side_by_side(header: RecordHeader) -> bool:
    keys = [header_key(text_of(cell)) for cell in header.names]
    return keys.count(keys[header.places["price"]]) > 1 or any(map(_NUMBERED_PARTY.match, keys))


def _ranks_bids(header: RecordHeader) -> bool:
    keys = {header_key(text_of(cell)) for cell in header.names}
    return any("ran" in key for key in keys.intersection(tab_headers("rank")))


def _has_rivals(records: Records) -> bool:
    """Whether some prices lost: by a mark, by their bidders, or as items stand at several prices."""
    columns = records.columns
    same = [columns[name] for name in ("date", "project", "description", "quantity")]
    if marks_winners(columns.get("won", ())):
        return True
    return priced_again(zip(zip(*same, strict=True), columns["price"], strict=True)) or any(
        are_rivals(zip(*same[:2], strict=True), zip(*same[2:], strict=True), columns[kind])
        for kind in ("bidder", "rank", "won")
        if len(set(columns.get(kind, ()))) > 1
    )


def _as_records(prices: Iterable[AgreedPrice]) -> Records:
    rows = [(*each[:-1], *each.spelling) for each in prices]
    names = (*AgreedPrice._fields[:-1], *Spelling._fields)
    columns: dict[str, list[Any]] = {name: [row[at] for row in rows] for at, name in enumerate(names)}
    return Records(columns, columns["row"])


def _in_columns(file: str, records: Records) -> PriceFile:
    columns, rows = records.columns, np.zeros(len(records.rows), _ROW)
    rows["row"] = records.rows
    rows["day"] = [day.toordinal() if day else 0 for day in columns["date"]]
    for name in NUMBERS:
        values = np.array(columns.get(name, np.nan), float)
        rows[name] = np.where(values > 1e-12, values, np.nan)
    projects, rows["project"] = numbered(columns["project"])
    spelt, rows["spelling"] = numbered(
        zip(*(columns.get(name) or [""] * len(rows) for name in Spelling._fields), strict=True)
    )
    spellings = list(map(Spelling._make, spelt))
    keep, notices, left_out = np.ones(len(rows), bool), [], {}
    reasons = _unusable(spellings, rows)
    for reason, bad in reasons.items():
        if (gone := rows["row"][bad & keep]).size:
            left_out[reason] = gone.size
            if reason != _IS_LUMP_SUM:
                notices.append(_notice(file, f"is left out because it {reason}", gone))
        keep &= ~bad
    if (odd := rows["row"][keep & (np.array(columns.get("estimate", 0), float) < 0)]).size:
        notices.append(_notice(file, "counts without its `estimate`, which is no price", odd))
    lump_sums, rows = rows[reasons[_IS_LUMP_SUM] & ~np.isnan(rows["price"])], rows[keep]
    return PriceFile(
        "plain", rows, lump_sums, _contracts(rows), projects, spellings, (), left_out, tuple(notices)
    )


def _unusable(spellings: Sequence[Spelling], rows: NDArray[np.void]) -> dict[str, Flags]:
    """Each reason to leave a row out, and the rows that it holds for."""
    facts = [(is_lump_sum(each.unit, 0), not each.unit, not wording(each.description)) for each in spellings]
    lump, unmeasured, unnamed = np.array(facts, bool).reshape(-1, 3)[rows["spelling"]].T
    return {
        _IS_LUMP_SUM: lump | (unmeasured & (rows["quantity"] == 1)),
        "has no price above zero": np.isnan(rows["price"]),
        "has no quantity above zero": np.isnan(rows["quantity"]),
        "has no description": unnamed,
        "has no date": rows["day"] == 0,
    }


def _notice(file: str, remark: str, rows: Ints) -> Notice:
    more = f", and {counted(rows.size - 1, 'other row')} like it" if rows.size > 1 else ""
    return Notice(message=f"{file}: row {rows[0]} {remark}{more}.", file=file)


def contract_keys(rows: NDArray[np.void]) -> Ints:
    return np.asarray(rows["project"].astype(np.intp) << 32 | rows["day"])


def _contracts(rows: NDArray[np.void]) -> NDArray[np.void]:
    keys, contract, lines = np.unique(contract_keys(rows), return_inverse=True, return_counts=True)
    contracts = np.zeros(keys.size, _CONTRACT)
    contracts["project"], contracts["day"], contracts["lines"] = keys >> 32, keys & 0xFFFFFFFF, lines
    marks = np.zeros(len(rows), np.uint64)
    for name in ("quantity", "price"):
        marks = (marks ^ np.round(rows[name], 4).view(np.uint64)) * _MIXER
        marks ^= marks >> np.uint64(29)
    np.add.at(contracts["mark"], contract, marks)
    return contracts
