"""From a published file to its tenders, or to a question."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from savefold.baseline.answers import concept_text, extended
from savefold.baseline.columns.grid import Grid, grids_of
from savefold.baseline.columns.headers import meaning
from savefold.baseline.lines import Line
from savefold.baseline.reading import Ambiguous, Unpriced
from savefold.baseline.sources.sheets import parts_of, read_file
from savefold.bundle.data import ReadingInstructions
from savefold.common.errors import InputError
from savefold.common.problems import Choice, Question
from savefold.common.text import plain
from savefold.common.words import counted, listed
from savefold.prices.bids.dating import file_date, settled
from savefold.prices.bids.offers import BidTable, Offer
from savefold.prices.bids.tender import (
    UNNAMED,
    Bid,
    PriceInstructions,
    Tender,
    has_phrase,
    is_estimate,
    tender_of,
)
from savefold.tables.currencies import currency_code
from savefold.tables.table import Contents, Table, text_of

_MARKS = "*^†‡#+"
_FOOTNOTE = re.compile(rf"([{_MARKS}]+) ?(\w.*)")
_MOST_TITLES = 12
_REPEATED = 0.8
"""A sheet with this share of an earlier one's lines is another copy of it."""


@dataclass(frozen=True)
class Tab:
    """What a file says."""

    tenders: tuple[Tender, ...] = ()
    titles: tuple[str, ...] = ()
    dated_by: str = ""
    """Where the date stands, unless it is in a column or an answer."""
    remarks: tuple[str, ...] = ()


class Unclear(Exception):
    """A file is left out until a person answers."""

    def __init__(self, question: Question) -> None:
        self.question = question


@contextmanager
def asking(file: str, costs: PriceInstructions) -> Iterator[None]:
    """Turns whatever is unclear or wrong in a file into `Unclear`."""
    try:
        yield
    except Ambiguous as doubt:
        choices = [_choice(label, extended(costs, keys)) for label, keys in doubt.options]
        raise _unclear(file, f"{file}: {doubt.message}", costs, choices) from None
    except InputError as error:
        raise _unclear(file, str(error.within(file)), costs) from None
    except ArithmeticError:
        message = f"{file}: it holds a number too large or too fine to work with. Correct it."
        raise _unclear(file, message, costs) from None


def read_tab(file: str, contents: Contents, costs: PriceInstructions, is_award: bool = False) -> Tab:
    """Call it within `asking`. An award is known to be agreed, and needs no date."""
    try:
        return _tab(file, contents.tables, contents.prose, costs, is_award)
    except Unpriced:
        return Tab(remarks=("It is a form without prices, so nothing is taken from it.",))


def _choice(label: str, costs: ReadingInstructions) -> Choice:
    return Choice(label=label, concept=concept_text(costs))


def _unclear(file: str, message: str, costs: PriceInstructions, choices: Sequence[Choice] = ()) -> Unclear:
    leave = _choice("Leave it out", PriceInstructions(file=costs.file, ignore=True))
    message += " It is not used until it is corrected, or you choose a candidate."
    return Unclear(Question(message=message, file=file, candidates=(*choices, leave)))


def _tab(file: str, tables: Sequence[Table], prose: str, costs: PriceInstructions, is_award: bool) -> Tab:
    if not tables and is_award:
        return Tab()
    grids = [grid for table in tables for grid in grids_of(table) if grid.columns and grid.rows]
    wanted = set(map(plain, costs.sheets))
    named = [each for each in grids if wanted & {plain(each.name or ""), plain(each.table.sheet or "")}]
    shown = named or [each for each in grids if not each.table.hidden] or grids
    tabs = [table for grid in shown if (table := BidTable(grid, costs)).is_tab]
    remarks: list[str] = []
    if tabs and (named or not wanted):
        tabs = tabs if named else _without_alternates(tabs, remarks)
        offers, currency = _joined(tabs, set(_void_bidders(grids)), remarks), tabs[0].currency
        titles, headers = _titles([table.grid for table in tabs], prose), list[str]()
    else:
        titles = _titles(shown, prose)
        offers, currency, headers = _priced_bill(file, tables, costs, is_award)
    if not (is_award or costs.winner) and len({offer.bid.name for offer in offers}) == 1:
        _require_agreed(file, [*titles, *headers], [offer.bid for offer in offers])
    dates = {} if costs.date else settled({offer.date for offer in offers}, file, costs)
    day, dated_by = (costs.date, "") if costs.date or dates else file_date(file, titles, costs)
    if not (day or dates or is_award):
        raise Ambiguous(
            "no column, title or name gives its date. When were its prices agreed?",
            [("On the day that you give", {"date": "YYYY-MM-DD"})],
        )
    own_name = costs.project or costs.file.rpartition(".")[0] or costs.file
    contracts: dict[tuple[str, date | None], list[Bid]] = {}
    for project, cell, bid in offers:
        contracts.setdefault((project or own_name, dates.get(cell, day)), []).append(bid)
    found = {key: tender_of(*key, bids, currency, costs) for key, bids in contracts.items()}
    if not any(found.values()):
        raise Ambiguous(
            "none of its prices is that of a winning bid. Were any agreed?",
            [(f"Those of {each.bid.name} were", {"winner": each.bid.name}) for each in offers[:8]],
        )
    if void := sorted({offer.bid.name for offer in offers if offer.bid.void}):
        remarks.append(f"It marks the bid of {listed(void)} as not valid.")
    if lost := [project for (project, _), tender in found.items() if not tender]:
        remarks.append(f"It has no winning bid for {listed(lost)}, so nothing is taken from there.")
    return Tab(tuple(filter(None, found.values())), tuple(titles), dated_by, tuple(remarks))


def _titles(grids: Sequence[Grid], prose: str) -> list[str]:
    rows = (row for grid in grids for row in grid.above[:_MOST_TITLES])
    above = (" ".join(filter(None, map(text_of, row[:4]))) for row in rows)
    wide = (
        " ".join(filter(None, map(text_of, row[4:]))) for grid in grids for row in grid.above[:_MOST_TITLES]
    )
    captions = (line for grid in grids for line in grid.table.caption.splitlines()[-_MOST_TITLES:])
    texts = (*above, *wide, *captions, *prose.splitlines()[:_MOST_TITLES])
    return list(dict.fromkeys(text[:300] for text in texts if text.strip()))


def _without_alternates(tabs: list[BidTable], remarks: list[str]) -> list[BidTable]:
    """A tab does not say whether an alternate was taken up."""
    base = [each for each in tabs if not has_phrase(each.grid.name or "", "alternate")] or tabs
    if others := [f"`{each.grid.name}`" for each in tabs if each not in base]:
        remarks.append(
            f"Only the base bid is taken, and not {listed(others)}. "
            "If that was awarded too, list all the sheets that count under `sheet`."
        )
    return base


def _joined(tabs: Sequence[BidTable], void: set[str], remarks: list[str]) -> list[Offer]:
    """A bidder's schedules add up to one bid."""
    offers: dict[tuple[str, str, str], Offer] = {}
    for table in tabs:
        for offer in table.offers():
            bid, key = offer.bid, (offer.project, offer.date, _bare(offer.bid.name))
            if earlier := offers.get(key):
                known = {(line.description, line.amount) for line in earlier.bid.lines.values()}
                again = sum((line.description, line.amount) in known for line in bid.lines.values())
                lines = {} if again >= _REPEATED * len(bid.lines) else bid.lines
                bid = replace(
                    earlier.bid, lines={**earlier.bid.lines, **lines}, void=bid.void or earlier.bid.void
                )
            offers[key] = offer._replace(bid=replace(bid, void=True) if key[2] in void else bid)
        if rows := sorted(set(table.unreadable)):
            remarks.append(
                f"{counted(len(rows), 'row')} of `{table.grid.name or 'the table'}`, from row {rows[0]}, "
                "have an error in place of their item. They count in no bid."
            )
    return [offer for offer in offers.values() if offer.bid.total > 0]


def _marks(text: str) -> set[str]:
    """`**^` at its end is two marks."""
    return {"".join(run) for _, run in groupby(text[len(text.rstrip(_MARKS)) :])}


def _bare(name: str) -> str:
    return plain(name).strip(f"{_MARKS} ")


def _void_bidders(grids: Sequence[Grid]) -> Iterator[str]:
    """Those whose name, or row in a summary, carries a footnote or a remark such as `non-responsive`."""
    for grid in grids:
        rows = [*grid.above[:_MOST_TITLES], *grid.table.rows[grid.header.top : grid.header.body]]
        body = [[text for cell in row if (text := text_of(cell))] for row in grid.rows[-4 * _MOST_TITLES :]]
        notes = [note for row in body if row and (note := _FOOTNOTE.fullmatch(row[0]))]
        # A form may still carry an unused footnote under a mark that has since been given another meaning.
        marks = {note[1] for note in notes} - {note[1] for note in notes if not has_phrase(note[2], "void")}
        names = [[text_of(cell)] for row in rows for cell in row]
        for row in (*names, *(body if grid.columns[0].role in ("variant", "supplier") else ())):
            marked = any(marks & _marks(text) for text in row)
            if marked or (len(row) > 1 and has_phrase(" ".join(row[1:]), "void")):
                yield _bare(row[0])


def _priced_bill(
    file: str, tables: Sequence[Table], costs: PriceInstructions, is_award: bool
) -> tuple[list[Offer], str, list[str]]:
    """Its lines as one offer for each date, its currency, and the headers of its money."""
    blank = PriceInstructions(file=costs.file)
    parts = parts_of(tables, blank, {}, None)
    priced = any(part.unaided.readings for part in parts)
    if not priced and any(isinstance(part.unaided.doubt, Unpriced) for part in parts):
        raise Unpriced("it has no prices")
    result = read_file(costs.file, parts, [costs])
    if not (reading := result.reading):
        message = f"{file}{result.place.removeprefix(file).removeprefix(costs.file)}: {result.message}"
        raise _unclear(file, message, costs, result.question.candidates)
    by_date: defaultdict[str, dict[Hashable, Line]] = defaultdict(dict)
    for at, line in enumerate(reading.lines):
        by_date[line.date.isoformat() if line.date and not is_award else ""][at] = line
    currency = currency_code(min(reading.currencies)) if reading.currencies else None
    uses = (use for account in reading.accounts for use in account.columns)
    headers = [use.header for use in uses if use.role in ("unit_price", "amount")]
    unmeasured = not any(line.quantity for line in reading.lines) and not costs.columns
    if is_award and unmeasured and any(meaning(each).role in ("price", "unit_price") for each in headers):
        raise Ambiguous(
            "it has prices and no quantities. Add them, or say that each price is its line's whole amount.",
            [("They are whole amounts", {"columns": {"amount": headers[0]}})],
        )
    return [Offer("", day, Bid(UNNAMED, lines)) for day, lines in by_date.items()], currency or "", headers


def _require_agreed(file: str, titles: Sequence[str], bids: Sequence[Bid]) -> None:
    """One set of prices may as well be an estimate, or an offer that nobody took."""
    lines = [line for bid in bids for line in bid.lines.values()]
    if not any(line.quantity for line in lines):
        raise Ambiguous("it has no quantities, so it gives no unit prices. Add them.")
    sheets = {line.source.sheet or "" for line in lines}
    for text in (posixpath.basename(file), *sorted(sheets), *titles) if not bids[0].rank else ():
        if is_estimate(text) or has_phrase(text, "not_agreed"):
            raise Ambiguous(
                f"it says {text[:80]!r}, so its prices may never have been agreed. Were they?",
                [("They were agreed", {"winner": bids[0].name})],
            )
