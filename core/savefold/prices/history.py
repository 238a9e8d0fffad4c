"""Prices that were really agreed, joined from their files into columns."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from savefold.common.errors import InputError
from savefold.common.problems import Notice, Question
from savefold.common.text import name_words, plain
from savefold.common.values import digest
from savefold.common.words import counted
from savefold.prices.bids.tender import PriceInstructions
from savefold.prices.items import Item, item_codes, may_share_code, wording
from savefold.prices.notes import Matches, is_note, read_notes
from savefold.prices.numbering import numbered
from savefold.prices.price_file import (
    NUMBERS,
    AwardedPrices,
    PriceFile,
    Spelling,
    award_file,
    contract_keys,
    read_price_file,
)
from savefold.prices.price_file import Flags as Flags
from savefold.prices.price_file import Floats as Floats
from savefold.prices.price_file import Ints as Ints
from savefold.tables.currencies import currency_code, money_word
from savefold.tables.units import normal_unit

AWARDS = "bundles/"
MAX_ROWS = 1_500_000
MAX_BYTES = 300_000_000

K = TypeVar("K", str, Item)
T = TypeVar("T")

_ROW = np.dtype(
    [(name, np.intp) for name in ("item", "day", "project")]
    + [(name, np.int32) for name in ("file", "row", "project_name", "spelling")]
    + [(name, np.float64) for name in NUMBERS]
)
_LUMP_SUM = np.dtype(
    [("day", np.intp), ("project", np.intp), ("price", np.float64), ("estimate", np.float64)]
)
_TELLING_LINES = 3
"""So many equal quantities and prices show the same contract, even under another date."""


class Keeper(Protocol):
    """Gives what was made under a key before, or else makes it."""

    def __call__(self, key: str, make: Callable[[], T]) -> T: ...


def keep_nothing(key: str, make: Callable[[], T]) -> T:
    return make()


@dataclass(frozen=True)
class History:
    rows: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _ROW))
    """By item, newest first. `day` is a date's ordinal, and an unknown `estimate` is NaN."""
    lump_sums: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _LUMP_SUM))
    """Whole amounts. They are no comparables, but complete the contract of their day and project."""
    items: Sequence[Item] = ()
    projects: Mapping[str, int] = field(default_factory=dict)
    codes: Mapping[tuple[str, str], str] = field(default_factory=dict)
    matches: Matches = field(default_factory=dict)
    files: Sequence[str] = ()
    project_names: Sequence[str] = ()
    spellings: Sequence[Spelling] = ()
    """Like the files and the projects' names, they are for citing a row as its file has it."""
    titles: Sequence[tuple[str, str]] = ()
    """A project, and another name that it may go by."""
    marks: Mapping[int, str] = field(default_factory=dict)
    """The project of each contract that its figures identify."""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows are not used, by the reason."""
    notices: tuple[Notice, ...] = ()
    """About the rows and dates that a person may want to correct."""
    questions: tuple[Question, ...] = ()
    """About the files that are left out."""

    def where(self, keep: Flags) -> "History":
        return replace(self, rows=self.rows[keep])

    def usual(self, text: str, unit: str) -> str:
        """The wording that stands for this one, where a person has matched it with others."""
        return matched.wording if (matched := self.matches.get((text, unit))) else text


def is_among(project: str, names: Collection[str]) -> bool:
    """`names` are `name_words`. One of several words is also found with more around it, such as a year."""
    words = name_words(project)
    return any(
        words.replace(" ", "") == name.replace(" ", "") or (" " in name and f" {name} " in f" {words} ")
        for name in names
    )


def read_history(files: Mapping[str, bytes], keep: Keeper = keep_nothing) -> History:
    """`files` by their paths in the workspace: price files, notes, and each award's `AwardedPrices`.

    Raises `InputError` only past the limits. A file that is unclear is left out, with a question.
    """
    notes = read_notes(files)
    read: dict[str, PriceFile] = {}
    size, count = sum(map(len, files.values())), 0
    for file, data in sorted(files.items()):
        if is_note(file) or file in notes.in_doubt or (costs := notes.about(file)).ignore:
            continue
        # Line breaks are counted first, so that a text file past the limit is refused without being read.
        if size <= MAX_BYTES and count + data.count(b"\n") <= MAX_ROWS + 1:
            key = digest(file, data, costs.model_dump_json())
            read[file] = keep(key, partial(_read, file, data, costs))
            if (count := count + len(read[file].rows)) <= MAX_ROWS:
                continue
        limits = f"the limits are {MAX_ROWS:,} rows and {MAX_BYTES:,} bytes in all"
        raise InputError(f"the price history is too large: {limits}", "Remove the oldest years.", file=file)
    questions = (*notes.questions, *filter(None, (each.question for each in read.values())))
    history = _joined(_in_one_currency(_each_contract_once(dict(sorted(read.items())))), notes.matches)
    return replace(history, questions=questions, notices=(*history.notices, *_on_dates(read)))


def _read(file: str, data: bytes, costs: PriceInstructions) -> PriceFile:
    if file.startswith(AWARDS) and data.startswith(b"{"):
        return award_file(file, AwardedPrices.model_validate_json(data))
    return read_price_file(file, data, costs)[0]


def _on_dates(files: Mapping[str, PriceFile]) -> Iterator[Notice]:
    if titled := sum(each.dated_by_title for each in files.values()):
        yield Notice(
            message=f"For {counted(titled, 'bid tab')} the date is taken from the title, where it may be the "
            "day of saving. `savefold inspect shared/prices` shows each date, and how to correct it."
        )


def _each_contract_once(files: dict[str, PriceFile]) -> dict[str, PriceFile]:
    """An award goes before a tab of the same contract, and a tab before a list that has it."""
    awarded: set[int] = set()
    dated: set[tuple[int, int]] = set()
    for name in sorted(files, key=lambda name: ("award", "tab", "plain").index(files[name].kind)):
        file, contracts = files[name], files[name].contracts[["mark", "day", "lines"]].tolist()
        again = [(mark, day) in dated or mark in awarded for mark, day, _ in contracts]
        if any(again):
            gone = contract_keys(file.contracts[again])
            rows, lump_sums = (x[~np.isin(contract_keys(x), gone)] for x in (file.rows, file.lump_sums))
            left_out = {**file.left_out, "repeats another row": len(file.rows) - len(rows)}
            rest = file.contracts[~np.array(again)]
            files[name] = replace(file, rows=rows, lump_sums=lump_sums, contracts=rest, left_out=left_out)
        if file.kind != "plain":
            dated |= {(mark, day) for mark, day, _ in contracts}
        if file.kind == "award":
            awarded |= {mark for mark, _, lines in contracts if lines >= _TELLING_LINES}
    return files


def _in_one_currency(files: dict[str, PriceFile]) -> dict[str, PriceFile]:
    """An award has its project's currency, which must not part it from a history that states none."""
    awards = {name: file for name, file in files.items() if file.kind == "award"}
    own, others = (
        {each.currency for name, file in files.items() if (name in awards) is side for each in file.spellings}
        for side in (True, False)
    )
    if len(own - {""}) != 1 or others != {""}:
        return files
    return files | {
        name: replace(file, spellings=[each._replace(currency="") for each in file.spellings])
        for name, file in awards.items()
    }


def _joined(files: Mapping[str, PriceFile], matches: Matches) -> History:
    names = [name for file in files.values() for name in file.projects]
    spellings = [spelling for file in files.values() for spelling in file.spellings]
    rows, lump_sums = (_stacked(files.values(), part) for part in ("rows", "lump_sums"))
    projects, rows["project"] = _numbered(rows["project_name"], lambda at: plain(names[at]))
    codes = _codes(spellings, rows)
    items, rows["item"] = _numbered(rows["spelling"], lambda at: _item(spellings[at], codes, matches))
    left_out = sum((Counter(file.left_out) for file in files.values()), Counter[str]())
    order = _ordered_once(rows)
    left_out += {"repeats another row": len(rows) - order.size}
    places = {name: at for at, name in enumerate(projects)}
    lump_sums["project"] = np.array([places.get(plain(name), -1) for name in names], np.intp)[
        lump_sums["project_name"]
    ]
    lump_sums["item"] = _numbered(lump_sums["spelling"], lambda at: wording(spellings[at].description))[1]
    return History(
        rows=rows[order],
        lump_sums=_whole_amounts(lump_sums[lump_sums["project"] >= 0]),
        items=items,
        projects=places,
        codes=codes,
        matches=matches,
        files=list(files),
        project_names=names,
        spellings=spellings,
        titles=[(plain(name), title) for x in files.values() for title in x.titles for name in x.projects],
        marks={
            mark: file.projects[project]
            for file in files.values()
            for mark, project, lines in file.contracts[["mark", "project", "lines"]].tolist()
            if lines >= _TELLING_LINES
        },
        left_out=dict(left_out),
        notices=tuple(notice for file in files.values() for notice in file.notices),
    )


def _stacked(files: Collection[PriceFile], part: str) -> NDArray[np.void]:
    rows = np.zeros(sum(len(getattr(file, part)) for file in files), _ROW)
    start = names = spellings = 0
    for at, file in enumerate(files):
        own = getattr(file, part)
        block = rows[start : start + len(own)]
        for name in ("day", "row", *NUMBERS):
            block[name] = own[name]
        block["file"], block["project_name"] = at, own["project"] + names
        block["spelling"] = own["spelling"] + spellings
        start, names, spellings = (
            start + len(own),
            names + len(file.projects),
            spellings + len(file.spellings),
        )
    return rows


def _whole_amounts(rows: NDArray[np.void]) -> NDArray[np.void]:
    """Each once, with its estimate if any copy has one. Two items of the same amount are two."""
    quantity = np.nan_to_num(rows["quantity"], nan=1)
    for name in ("price", "estimate"):
        rows[name] = np.nan_to_num(quantity * rows[name])
    found = set(rows[["day", "project", "item", "price", "estimate"]].tolist())
    found -= {(*each[:-1], 0) for each in found if each[-1]}
    whole = [(day, project, price, estimate or np.nan) for day, project, _, price, estimate in sorted(found)]
    return np.array(whole, _LUMP_SUM)


def _numbered(places: Ints, key: Callable[[int], K]) -> tuple[list[K], Ints]:
    """The distinct keys of these places in order, and each one's position among them."""
    counts = np.bincount(places)
    keys = {at: key(at) for at in np.flatnonzero(counts).tolist()}
    position = {each: at for at, each in enumerate(sorted(set(keys.values())))}
    positions = np.zeros(counts.size, np.intp)
    positions[list(keys)] = [position[each] for each in keys.values()]
    return list(position), positions[places]


def _codes(spellings: Sequence[Spelling], rows: NDArray[np.void]) -> Mapping[tuple[str, str], str]:
    coded = np.array([bool(each.code) for each in spellings], bool)[rows["spelling"]]
    if not coded.any():
        return {}
    uses, use = numbered((plain(x.code), normal_unit(x.unit), wording(x.description)) for x in spellings)
    codes, code = numbered(each[0] for each in uses)
    use, project = use[rows["spelling"][coded]], rows["project"][coded]
    by_use, by_code = (np.bincount(np.unique(x << 32 | project) >> 32).tolist() for x in (use, code[use]))
    return item_codes(
        {uses[at]: count for at, count in enumerate(by_use) if count},
        {codes[at] for at, count in enumerate(by_code) if count > 1},
    )


def _item(spelling: Spelling, codes: Mapping[tuple[str, str], str], matches: Matches) -> Item:
    text, unit = wording(spelling.description), normal_unit(spelling.unit)
    code, currency = plain(spelling.code), plain(spelling.currency).strip(".")
    if (usual := codes.get((code, unit))) and may_share_code(code, usual, text):
        text = usual
    if matched := matches.get((text, unit)):
        text = matched.wording
    sign = (money_word(currency) or (None,))[0]
    return Item(text, unit, (currency_code(sign) or "") if sign else currency.upper())


def _ordered_once(rows: NDArray[np.void]) -> Ints:
    """An order that the files' own order does not affect. A copied file or row counts once."""
    if not len(rows):
        return np.empty(0, np.intp)
    contract = np.unique(-rows["day"] << 32 | rows["project"], return_inverse=True)[1]
    key = rows["item"] << 32 | contract
    order = np.argsort(key)
    same = np.diff(key[order]) == 0
    # Few items stand twice in a contract, so only those are sorted by their figures.
    tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
    at = order[tied]
    order[tied] = at[
        np.lexsort([at, *(rows[name][at] for name in ("estimate", "price", "quantity")), key[at]])
    ]
    for name in ("price", "quantity"):
        same &= np.diff(rows[name][order]) == 0
    return np.asarray(order[np.append(True, ~same)])
