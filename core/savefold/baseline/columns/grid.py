"""One table under one header, as columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import islice, zip_longest
from operator import add, mul, sub

from savefold.baseline.columns.headers import MONEY, Header, find_headers, meaning
from savefold.baseline.labels import is_total, says
from savefold.common.values import digest
from savefold.tables.currencies import HUNDREDTH, currencies_in, hundredths_in, scale_in
from savefold.tables.dates import readings
from savefold.tables.frequency import has_word
from savefold.tables.numbers import figure, is_blank, marks_in, numbers_of
from savefold.tables.table import Cell, CellFormat, Row, Table, columns_of, letter, text_of, texts_of
from savefold.tables.units import is_unit, priced_per
from savefold.tables.words import normalise_words, word_list

OPERATORS: Mapping[str, Callable[[Decimal, Decimal], Decimal]] = {
    "+": add,
    "-": sub,
    "less": lambda value, share: value * (1 - share),
    "plus": lambda value, share: value * (1 + share),
    "*": mul,
    "/": lambda value, count: value / (count or 1),
}
"""What a formula of columns may use, the loosest first."""

_SAMPLE, _FEW = 80, 7
_MOST_MARKS, _FIRST_ROWS = 12, 200
_YEARS = range(1990, 2061)
_DIGITS_OF_A_CODE = 10
_CODE = re.compile(r"(?=.*\d)\S{1,24}(?: \S{1,8})?|[A-Z]{1,4}\.?|[a-z]\)?")
_RAND_OR_CODE = re.compile(r"R[ -]?\d+(?:\.\d)*")
"""`R12` is money only under a header that says so."""
_LETTER = re.compile(r"(?i)[(\[]([a-z])[)\]]")
_BESIDE_P = frozenset("oq")


def spread(count: int, most: int = _SAMPLE) -> Sequence[int]:
    """Up to about `most` positions from start to end. The step is odd, so that it misses no period."""
    return range(0, count, count // most | 1)


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    name: str
    group: str
    cells: Sequence[Cell]
    formats: Sequence[CellFormat | None] = ()
    """How a workbook shows each cell. It is empty where no cell has a currency or a scale."""
    parts: tuple["Column", ...] = ()
    """The columns that this one is worked out from."""
    operator: str = "+"
    credited: frozenset[int] = frozenset()
    """The rows that another column marks as credits."""
    debited: frozenset[int] = frozenset()
    """The rows that another column marks as costs, whatever their signs."""
    letters: frozenset[str] = frozenset()
    """Those that stand alone in brackets anywhere in the table's header."""
    _numbers: dict[str, list[Decimal | None]] = field(default_factory=dict)

    @property
    def letter(self) -> str:
        own = letter(self.index) if self.index >= 0 else self.name
        return f" {self.operator} ".join(part.letter for part in self.parts) or own

    @property
    def net(self) -> bool:
        """Whether its second part is taken off the first."""
        return self.operator == "-"

    @property
    def formula(self) -> str:
        """As a person would name it."""
        return f" {self.operator} ".join(part.formula for part in self.parts) or self.title or self.letter

    @property
    def title(self) -> str:
        return f"{self.group} {self.name}".strip()

    @property
    def role(self) -> str:
        return meaning(self.name).role

    @property
    def exact(self) -> bool:
        return meaning(self.name).exact

    @cached_property
    def scale(self) -> int:
        return min(self.scales(1))

    @property
    def is_divided(self) -> bool:
        """Whether an answer has made whole units of it already."""
        return self.operator == "/" and self.parts[-1].title == "100"

    @cached_property
    def in_hundredths(self) -> bool | None:
        """None where the header leaves a doubt: `(c)` may number its column, and `(P)` may be pesos."""
        word = hundredths_in(self.title)
        if not word or self.is_divided:
            return False
        if word.lower() not in word_list("money")["short_hundredths"]:
            # `25.50` under `£ (pence)` may be pounds and pence.
            split = any(found.value % 1 for found in filter(None, map(figure, self.sample)))
            return None if split and (self.has_currency or currencies_in(self.title)) else True
        numbered = {"c": self.letters - {"c"}, "p": self.letters & _BESIDE_P}.get(word.lower())
        if self.has_currency or numbered or word == "C":
            return False
        return None if word.isupper() or word == "c" or currencies_in(self.title) else True

    @property
    def unit_value(self) -> Decimal:
        return HUNDREDTH if self.in_hundredths else Decimal(1)

    def scales(self, in_title: int) -> set[int]:
        """The scales that the header, or else the cell formats or the title, give its figures."""
        own = scale_in(self.title)
        formats = set(self.formats) - {None} or {CellFormat()}
        declared = {each: own if own > 1 else scale_in(each.text) for each in formats if each}
        return {
            max((scale if scale > 1 else in_title) // each.divisor, 1) for each, scale in declared.items()
        }

    @cached_property
    def sample(self) -> list[Cell]:
        """A few of the filled cells."""
        if self.role == "currency":
            return list(islice(filter(None, self.cells), 16))
        found = [cell for at in spread(len(self.cells), 12) if not is_blank(cell := self.cells[at])]
        if len(found) < 8:
            found = list(islice((cell for cell in self.cells if cell != "" and not is_blank(cell)), 16))
        return [cell for cell in found if text_of(cell) != self.name] or found

    @cached_property
    def numeric(self) -> bool:
        cells = [cell for cell in self.sample if self.role in MONEY or not _RAND_OR_CODE.fullmatch(str(cell))]
        count = sum(figure(cell) is not None for cell in cells)
        return count > 0 and count >= len(self.sample) * (0.3 if self.exact else 0.6)

    @cached_property
    def percent(self) -> bool:
        return ("%" in self.name and self.role == "other") or 2 * sum(
            bool((found := figure(cell)) and found.percent) for cell in self.sample
        ) > len(self.sample)

    @property
    def has_currency(self) -> bool:
        shown = any(currencies_in(each.text) for each in set(self.formats) if each)
        return shown or any((found := figure(cell)) and found.currency for cell in self.sample)

    @cached_property
    def holds_codes(self) -> bool:
        return self._mostly([bool(_CODE.fullmatch(text_of(cell))) for cell in self.sample])

    @cached_property
    def holds_dates(self) -> bool:
        cells = [cell for cell in self.sample if not is_total(text_of(cell))]
        return self._mostly([not figure(cell) and any(readings(cell)) for cell in cells])

    @cached_property
    def holds_identifiers(self) -> bool:
        """Whether its numbers are years, dates, row numbers or account codes, which nobody adds up."""
        texts = [text_of(cell) for cell in self.sample if figure(cell)]
        if self.exact or len(texts) < 2 or not all(text.isascii() and text.isdecimal() for text in texts):
            return False
        # Several rows may share the number of a day or a stage, but quantities do not come sorted.
        steps = [int(text[:18]) for text in texts]
        rises = len(steps) > _FEW and steps[0] == 1 < steps[-1] and steps == sorted(steps)
        counts = self.index == 0 and (
            [text_of(cell) for cell in self.cells[:3]] == ["1", "2", "3"]
            or (rises and len(set(steps)) > 2 and not has_word(self.name, "things"))
        )
        years = len(texts) > 2 and all(int(text) in _YEARS for text in texts)
        dates = all(len(text) == 8 and any(readings(text)) for text in texts)
        long = len({*map(len, texts)}) == 1 and len(texts[0]) >= _DIGITS_OF_A_CODE
        return counts or years or dates or long or any(len(text) > 1 and text[0] == "0" for text in texts)

    @property
    def counts_things(self) -> bool:
        """Whether its header is something that is counted or measured, such as `Users` or `kWh`."""
        return has_word(self.name, "things") or is_unit(self.name)

    @staticmethod
    def _mostly(votes: list[bool]) -> bool:
        return bool(votes) and sum(votes) >= 0.7 * len(votes)

    @cached_property
    def marks(self) -> set[str]:
        return marks_in(self.cells) if self.numeric else set()

    @cached_property
    def texts(self) -> Sequence[str]:
        return texts_of(self.cells)

    @cached_property
    def few_values(self) -> list[str]:
        """Its distinct texts, if they are few enough to be marks, such as `Invoice` and `Credit note`."""
        if len(set(self.cells[:_FIRST_ROWS])) > _MOST_MARKS or len(set(self.cells)) > _MOST_MARKS:
            return []
        return [text for text in dict.fromkeys(self.texts) if text != self.name]

    def numbers(self, mark: str) -> list[Decimal | None]:
        """As written, before any scale."""
        if mark not in self._numbers:
            own = (
                self._worked_out(mark)
                if self.parts
                else numbers_of(self.cells, mark, self.role == "quantity")
            )
            self._numbers[mark] = own
        return self._numbers[mark]

    def _worked_out(self, mark: str) -> list[Decimal | None]:
        first, *others = self.parts
        values = list(first.numbers(mark))
        for part in others:
            terms = part.numbers(mark)
            if (
                self.operator == "-" and sum(filter(None, terms)) < 0
            ):  # Some ledgers print the minus themselves.
                terms = [term and -term for term in terms]
            elif self.operator == "/" and not part.numeric:
                terms = [Decimal(priced_per(text)) for text in part.texts]
            elif self.operator in ("less", "plus"):
                signed = any("%" in text for text in part.texts)
                whole = 100 if signed or any(abs(term) >= 1 for term in terms if term) else 1
                terms = [term and abs(term) / whole for term in terms]
            adds, work = self.operator in ("+", "-"), OPERATORS[self.operator]
            if adds and (factor := part.unit_value / first.unit_value) != 1:
                terms = [term and term * factor for term in terms]
            values = [
                value if term is None or (value is None and not adds) else work(value or Decimal(0), term)
                for value, term in zip(values, terms, strict=True)
            ]
        for at in self.credited:
            values[at] = (value := values[at]) and -abs(value)
        for at in self.debited:
            values[at] = (value := values[at]) and abs(value)
        return values


def constant(value: int, rows: int) -> Column:
    return Column(-1, str(value), "", [value] * rows)


def combined(parts: Sequence[Column], operator: str) -> Column:
    first = parts[0]
    rows = zip(*(part.cells for part in (parts if operator in ("+", "-") else parts[:1])), strict=True)
    cells = [next((cell for cell in row if not is_blank(cell)), row[0]) for row in rows]
    where = first.index, first.name, first.group
    return Column(*where, cells, first.formats, tuple(parts), operator, letters=first.letters)


@dataclass(frozen=True, eq=False)
class Grid:
    table: Table
    name: str | None
    """The sheet's name, numbered where the sheet holds several tables."""
    header: Header
    end: int
    above: Sequence[Row]

    @cached_property
    def rows(self) -> Sequence[Row]:
        return self.table.rows[self.header.body : self.end]

    @cached_property
    def numbers(self) -> Sequence[int]:
        return (self.table.numbers or range(1, self.end + 1))[self.header.body : self.end]

    @cached_property
    def columns(self) -> list[Column]:
        names, groups = self.header.names, self.header.groups
        cells = columns_of(self.rows, len(names))
        letters = frozenset(map(str.lower, _LETTER.findall(" ".join((*groups, *names)))))
        return [
            Column(at, name, group, column, self._formats(at), letters=letters)
            for at, (name, group, column) in enumerate(zip_longest(names, groups, cells, fillvalue=""))
            if name or column.count("") < len(column)
        ]

    def _formats(self, column: int) -> Sequence[CellFormat | None]:
        formats = self.table.formats(column)
        return list(map(formats.get, range(self.header.body, self.end))) if formats else ()

    @cached_property
    def titles(self) -> list[str]:
        """The text around the header that may give a scale or a currency."""
        above = [" | ".join(filter(None, map(text_of, row))) for row in self.above[-15:]]
        corner = [column.title for column in self.columns[:1] if not column.numeric]
        corner += [column.title for column in self.columns if column.role == "period" and column.scale > 1][
            :1
        ]
        # A footnote must say what it scales, since the total in words stands there too.
        notes = [text for text in _remarks(self.rows[-6:]) if says(text, "figures")]
        below = [text for text in (*_remarks(self.rows[:3]), *notes) if scale_in(text, True) > 1]
        return [text[:400] for text in (self.table.caption[-400:], *above, *corner, *below) if text]

    @cached_property
    def signature(self) -> str:
        """The same for the same header, wherever it starts and however it is cased."""
        names = [normalise_words(column.title) for column in self.columns if column.name]
        # An answer names such columns by letter, which holds only where they stand in the same place.
        places = [str(column.index) for column in self.columns if len(set(names)) < len(self.columns)]
        return digest(*names, *places)[:16] if names else ""

    def is_spill(self, column: Column) -> bool:
        """Whether a column exists only because a few rows hold an unquoted separator."""
        beyond = bool(self.table.separator) and 0 < len(self.header.names) <= column.index
        return beyond and 2 * column.cells.count("") >= len(column.cells)

    def label(self, at: int) -> str:
        """All the words on a row."""
        texts = (text_of(cell) for cell in self.rows[at] if isinstance(cell, str) and cell)
        return " ".join(text for text in texts if (not figure(text) or "%" in text) and not is_blank(text))

    def call(self, column: Column) -> str:
        """What a `costs` concept should call a column: its header if no other has it, else its letter."""
        if column.parts:
            return column.letter
        titles = [normalise_words(other.title) for other in self.columns]
        unique = column.name and len(column.title) < 70 and titles.count(normalise_words(column.title)) == 1
        return column.title if unique else column.letter

    @property
    def place(self) -> str:
        return f"{self.table.file}, sheet {self.name}" if self.name else self.table.file


def _remarks(rows: Sequence[Row]) -> list[str]:
    return [" ".join(map(text_of, row)).strip() for row in rows if not any(map(figure, row))]


def grids_of(table: Table) -> list[Grid]:
    headers = list(find_headers(table.rows))
    grids = []
    for at, header in enumerate(headers):
        end = headers[at + 1].top if at + 1 < len(headers) else len(table.rows)
        name = table.sheet if len(headers) == 1 else f"{table.sheet or 'table'} #{at + 1}"
        grids.append(Grid(table, name, header, end, table.rows[: headers[0].top]))
    return grids
