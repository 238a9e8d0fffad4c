"""The bids in one table, whether they stand side by side or have a row each."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice, pairwise
from math import log
from statistics import median
from typing import NamedTuple

from savefold.baseline.answers import named_columns
from savefold.baseline.columns.alternatives import chosen_rows
from savefold.baseline.columns.currency import row_currencies, table_currency, table_scale
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.roles import text_roles
from savefold.baseline.labels import add_on, is_total
from savefold.baseline.lines import Line, Source
from savefold.baseline.reading import Ambiguous
from savefold.prices.bids.rivals import are_rivals, marks_winners
from savefold.prices.bids.tender import UNNAMED, Bid, PriceInstructions, has_phrase, is_estimate, phrases
from savefold.prices.items import is_lump_sum, wording, words
from savefold.tables.currencies import currencies_in, currency_code
from savefold.tables.numbers import number
from savefold.tables.units import is_unit, priced_per
from savefold.tables.words import normalise_words

_MOSTLY, _FEWEST_SHARED, _FIRST_ROWS = 0.8, 3, 5_000
_ERROR = re.compile(r"#(?:REF!|N/A|VALUE!|NAME\?)")
_SAME_AS_A_SUM = Decimal("0.01")


class Offer(NamedTuple):
    """A bid, with the cells that tell which contract it is for."""

    project: str
    date: str
    bid: Bid


def priced_again(prices: Iterable[tuple[Hashable, object]]) -> bool:
    """Whether most of the first rows give an item that also has another price, as only rival bids do."""
    counts = Counter(item for item, price in set(islice(prices, _FIRST_ROWS)) if price)
    again = [count for count in counts.values() if count > 1]
    return len(again) >= _FEWEST_SHARED and sum(again) > _MOSTLY * counts.total()


def header_key(name: str) -> str:
    return normalise_words(name).replace(" ", "")


def tab_headers(kind: str) -> list[str]:
    return list(map(header_key, words()["tab_columns"][kind]))


def _owner(column: Column) -> str:
    """Whose figures a column holds: what its headings say beside `Unit price` or `Total`."""
    for heading in (column.group, column.name):
        parts = heading.split()
        for end in (-1, 0):
            while parts and _says_price(parts[end]):
                parts.pop(end)
        if parts:
            return heading if heading is column.group or len(parts[0]) < 3 else " ".join(parts)
    return ""


def _says_price(word: str) -> bool:
    spelt = normalise_words(word)
    return all(part in phrases("price") for part in spelt.split()) or bool(
        currencies_in(word) and word == word.upper()
    )


class BidTable:
    """The columns are found as in any cost file. Where a baseline takes one offer, this takes them all."""

    def __init__(self, grid: Grid, costs: PriceInstructions) -> None:
        self.grid, self._costs = grid, costs
        self._numeric = numeric = NumericColumns(grid, costs.decimal)
        self._given = named_columns(grid, costs)
        products = sorted(numeric.products, key=lambda product: -product.hits)
        self._quantity = self._given.get("quantity") or (
            products[0].quantity if products else numeric.quantity
        )
        self.unreadable: list[int] = []
        """The rows that have prices, and a spreadsheet's error in place of their item."""

    def named(self, kind: str) -> Iterator[Column]:
        for key in tab_headers(kind):
            yield from (each for each in self.grid.columns if each.sample and header_key(each.name) == key)

    @property
    def is_tab(self) -> bool:
        """Whether it holds more than one party's prices, or names a contract on each row."""
        if len(self._layouts) != 1:
            return bool(self._layouts)
        return self._bidder is not None or any(self.named("project"))

    @cached_property
    def _layouts(self) -> dict[str, Layout]:
        """By whose they are."""
        numeric, quantity = self._numeric, self._quantity
        price, amount = self._given.get("unit_price"), self._given.get("amount")
        if price or amount:
            return {_owner(price or amount or self.grid.columns[0]): Layout(amount, quantity, price)}
        if not quantity:
            return {}
        found = {
            each.price: Layout(each.amount, quantity, each.price)
            for each in numeric.products
            if each.quantity is quantity and each.amount
        }
        amounts = [each for each in numeric.named("amount", "cost") if each is not quantity]
        for price in numeric.named("unit_price", "price"):
            own = (each for each in amounts if _owner(each) in ("", _owner(price)))
            beside = next((each for each in own if each.index == price.index + 1), None)
            if not any(price is layout.amount for layout in found.values()):
                found.setdefault(price, Layout(beside, quantity, price))
        layouts = [*found.values(), *self._lone(list(found.values()))]
        owners: dict[str, Layout] = {}
        for layout in sorted(layouts, key=lambda layout: layout.money.index):
            column = layout.price or layout.money
            name = _owner(column) or _owner(layout.money)
            if not column.group and normalise_words(name) in phrases("part_of_a_price"):
                return {}
            if not _is_statistic(name):
                owners[f"{name or 'the bid'} in column {column.letter}" if name in owners else name] = layout
        return owners

    def _lone(self, known: Sequence[Layout]) -> Iterator[Layout]:
        """Columns that are headed by nothing but a party's name, or that hold its amounts alone."""
        numeric, quantity = self._numeric, self._quantity
        assert quantity
        taken = {column for layout in known for column in layout.roles.values()} | {quantity}
        others = {each for kind in words()["tab_columns"] for each in self.named(kind) if kind != "bidder"}
        beside_one = len(known) == 1 and not _owner(known[0].price or known[0].money)
        for column in numeric.named(*{each.role for each in numeric.marks} - {"code", "date", "tax"}):
            name = _owner(column)
            if column in taken or column in others or column.index < quantity.index or not name:
                continue
            if (beside_one and not is_estimate(name)) or _is_for_a_whole_contract(column):
                continue
            each = self._holds_prices(column, known)
            yield Layout(None, quantity, column) if each else Layout(column, quantity)

    def _holds_prices(self, column: Column, known: Sequence[Layout]) -> bool:
        """Rather than amounts. Other parties' prices show it, or else a printed total, or the header."""
        values, counts = self._numbers(column), self._numbers(self._quantity)
        prices = self._numbers(known[0].price if known else None)
        rows = [row for row in zip(values, counts, prices, strict=True) if all(x and x > 0 for x in row)]
        leaning = [abs(log(v / p)) - abs(log(v / p / q)) for v, q, p in rows if v and p and q and q != 1]
        if leaning:
            return median(leaning) < 0
        pairs = list(zip(values, counts, strict=True))
        plain_sum = sum(value for value, count in pairs if value and count)
        if any(value and not count and abs(value - plain_sum) < 1 for value, count in pairs):
            return False
        return is_estimate(column.name) or column.role not in ("amount", "cost")

    def _numbers(self, column: Column | None) -> Sequence[Decimal | None]:
        return column.numbers(self._numeric.mark(column)) if column else [None] * len(self.grid.rows)

    def _texts(self, column: Column | None) -> Sequence[str]:
        return column.texts if column else [""] * len(self.grid.rows)

    @cached_property
    def _roles(self) -> tuple[dict[str, Column], list[Column]]:
        figures = ("quantity", "unit_price", "amount")
        given = {role: column for role, column in self._given.items() if role not in figures}
        roles, described = text_roles(self.grid, next(iter(self._layouts.values())), given)
        # Errors in a column of codes make it look like words.
        sound = [each for each in described if each.role != "code" or not any(map(_ERROR.match, each.texts))]
        parties = {*self.named("bidder"), *self.named("project")}
        return roles, [each for each in sound or described if each not in parties]

    @cached_property
    def _descriptions(self) -> Sequence[str]:
        columns = [column.texts for column in self._roles[1]] or [self._texts(None)]
        return [" ".join(filter(None, cells)) for cells in zip(*columns, strict=True)]

    @cached_property
    def _contracts(self) -> list[tuple[str, str]]:
        dates = self._given.get("date") or next(self.named("date"), None) or self._roles[0].get("date")
        return list(
            zip(
                _one_spelling(self._texts(next(self.named("project"), None))), self._texts(dates), strict=True
            )
        )

    @cached_property
    def _bidder(self) -> Column | None:
        """The column that parts the rows into bids, if the same items stand under several of its values."""
        items = list(zip(self._contracts, self._descriptions, self._numbers(self._quantity), strict=True))
        rows = [at for at, (_, text, count) in enumerate(items) if text or count]
        loose = [
            column
            for column in self.grid.columns
            if not column.numeric and {"bidder", "contractor"} & set(normalise_words(column.name).split())
        ]
        contracts = [self._contracts[at] for at in rows]
        for column in (*self.named("bidder"), *loose, *self.named("rank")):
            if are_rivals(contracts, (items[at] for at in rows), (column.texts[at] for at in rows)):
                return column
        prices = self._numbers(next(iter(self._layouts.values())).money)
        if priced_again(zip(items, prices, strict=True)) and not self._costs.winner:
            return self._unnamed_bidder(items)
        won = (column for column in self.named("won") if marks_winners(column.texts))
        stated = next(filter(_is_rank, self.named("rank")), None) or next(won, None)
        return next(self.named("bidder"), stated) if stated else None

    def _unnamed_bidder(self, items: Sequence[Hashable]) -> Column:
        """The one column of words that tells an item's rows apart, and is the same on many items."""
        found = [
            column
            for column in self.grid.columns
            if column.role in ("", "supplier", "variant")
            and not column.numeric
            and len(set(zip(items, column.texts, strict=True))) > _MOSTLY * len(items)
            and 2 * len(set(column.texts)) <= len(items)
        ]
        if len(found) != 1:
            raise Ambiguous(
                "most items have several prices in one contract, as in a bid tab, but no column names the "
                "bidder. Head one `bidder`, or keep the winner's rows only. Or were they all agreed?",
                [("All of these prices were agreed", {"winner": UNNAMED})],
            )
        return found[0]

    def _ranks(self, bidders: Sequence[str]) -> dict[tuple[tuple[str, str], str], int]:
        """`Pos` is a rank only where each bid has one of its own."""
        bids = list(zip(self._contracts, bidders, strict=True))
        for column in self.named("won"):
            won = {
                bid for bid, text in zip(bids, column.texts, strict=True) if text.lower() in phrases("yes")
            }
            if won and len(set(column.texts)) <= 3:
                return {bid: 1 if bid in won else 2 for bid in bids}
        for column in self.named("rank"):
            stated = {(bid, number(text)) for bid, text in set(zip(bids, column.texts, strict=True)) if text}
            if len(stated) == len(dict(stated)):
                return {bid: int(rank) for bid, rank in stated if rank is not None}
        return {}

    @cached_property
    def currency(self) -> str:
        layout = next(iter(self._layouts.values()))
        by_row = row_currencies(self.grid, layout, self._roles[0].get("currency"))
        found = table_currency(self.grid, layout, by_row, self._chosen, self._costs.currency)
        return (currency_code(min(found)) or "") if found else ""

    @cached_property
    def _chosen(self) -> Sequence[int]:
        return chosen_rows(self.grid, self._costs, ())[0]

    def offers(self) -> Iterator[Offer]:
        bidders = _one_spelling(self._texts(self._bidder))
        ranks, status = (
            self._ranks(bidders) if self._bidder else {},
            self._texts(self._roles[0].get("status")),
        )
        priced = [name for name in self._layouts if not is_estimate(name)]
        for owner, layout in self._layouts.items():
            by_row = self._bidder is not None and owner in priced[:1]
            if self._bidder and not by_row and owner in priced:
                continue
            bids: defaultdict[tuple[tuple[str, str], str], dict[Hashable, Line]] = defaultdict(dict)
            seen, void = Counter[Hashable](), set()
            for at, line in self._lines(layout):
                bid = self._contracts[at], bidders[at] if by_row else owner
                item = self._contracts[at], line.code, wording(line.description), line.quantity
                seen[bidders[at], item] += 1
                key = (item, seen[bidders[at], item]) if self._bidder else at
                bids[bid][self.grid.name, key] = line
                if status[at] and by_row and has_phrase(status[at], "void"):
                    void.add(bid)
            notes = "" if by_row else " ".join(self._notes(layout))
            for bid, lines in bids.items():
                refused = bid in void or has_phrase(f"{bid[1]} {notes}", "void")
                yield Offer(*bid[0], Bid(bid[1] or UNNAMED, lines, ranks.get(bid), refused))

    def _notes(self, layout: Layout) -> Iterator[str]:
        """What is written in a party's columns on rows without an item, as below its total."""
        counts = self._numbers(self._quantity)
        for column in filter(None, (layout.price, layout.amount)):
            yield from (text for text, count in zip(column.texts, counts, strict=True) if text and not count)

    def _lines(self, layout: Layout) -> Iterator[tuple[int, Line]]:
        grid, roles = self.grid, self._roles[0]
        self._numeric.check_marks([*layout.roles.values()])
        scale = table_scale(grid, layout.money, self._costs)
        counts, prices, amounts = map(self._numbers, (layout.quantity, layout.price, layout.amount))
        units, codes = (self._texts(roles.get(role)) for role in ("unit", "code"))
        sums = {"section": Decimal(0), "all": Decimal(0)}
        for at in self._chosen:
            text, count, price, amount = self._descriptions[at], counts[at], prices[at], amounts[at]
            amount = amount and amount * scale
            if _ERROR.match(text):
                self.unreadable += [grid.numbers[at]] if price else []
                continue
            if count is None or not (count or is_unit(units[at])):
                count = None
                amount = amount or price
                if not amount:
                    continue
                label = grid.label(at)
                is_sum = any(abs(amount - each) <= _SAME_AS_A_SUM for each in sums.values())
                if not is_unit(units[at]) and (
                    is_sum or not text or is_total(label) or add_on(label) == "tax"
                ):
                    sums["section"] = Decimal(0)
                    continue
                if not (units[at] or codes[at] or price or amount < 0 or add_on(label)):
                    continue  # A closing remark, such as the bid as it was read out.
            else:
                price, amount = _extended(count, units[at], price, amount)
            if amount is not None:
                sums = {name: each + amount for name, each in sums.items()}
                source = Source(grid.table.file, grid.numbers[at], grid.table.sheet)
                yield at, Line("", text, amount, source, count, units[at], price, codes[at])


def _extended(
    count: Decimal, unit: str, price: Decimal | None, amount: Decimal | None
) -> tuple[Decimal | None, Decimal | None]:
    """An item's price and amount. Where a bidder's extension is wrong, the unit price holds."""
    if amount and (price is None or is_lump_sum(unit, float(count)) or priced_per(unit) > 1):
        return amount / count if count else price, amount
    return price, None if price is None else count * price


def _one_spelling(names: Sequence[str]) -> list[str]:
    """A name typed in another way must not split a contract, or a part of a losing bid would stand alone."""
    usual: dict[str, str] = {}
    spellings = {
        name: usual.setdefault(wording(name) or name, name) for name, _ in Counter(names).most_common()
    }
    return list(map(spellings.__getitem__, names))


def _is_statistic(name: str) -> bool:
    """`High Desert Paving` is a bidder."""
    own = set(normalise_words(name).split()) - {*phrases("price"), "of", "all", "bids", "bidders"}
    return has_phrase(name, "statistic") and (own <= {*phrases("statistic")} or is_estimate(name))


def _is_rank(column: Column) -> bool:
    return "ran" in normalise_words(column.name)


def _is_for_a_whole_contract(column: Column) -> bool:
    """Such a figure is repeated down the rows."""
    cells = column.cells
    return len(cells) > 3 and sum(a == b != "" for a, b in pairwise(cells)) > 0.8 * len(cells)
