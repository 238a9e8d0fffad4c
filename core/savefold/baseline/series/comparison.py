"""What two deliveries for one month are to each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import product
from statistics import mode
from typing import NamedTuple

from savefold.baseline.series.delivered_month import MOST, DeliveredMonth
from savefold.baseline.series.delivery import Delivery
from savefold.baseline.series.items import differ, item_of
from savefold.baseline.series.months import month_number
from savefold.baseline.series.names import mentions_any
from savefold.baseline.series.partners import Clue

_NEARLY_ALL = 0.8
_SCRAP = 0.05
_FEWEST_SHARED = 3
"""Fewer rows that stand in two months' files are repeated payments, and no sign of overlapping exports."""


class Relation(Enum):
    APART = auto()
    """Both count."""
    COPY = auto()
    REPLACES = auto()
    DOUBT = auto()
    """They hold the same charges with other amounts, and nothing shows which counts."""


class Compared(NamedTuple):
    relation: Relation
    later: DeliveredMonth
    earlier: DeliveredMonth
    places: Sequence[int] = ()
    """Those of the earlier's entries that do not count."""


class Naming:
    """What the names of all the deliveries show, and no two of them could."""

    def __init__(
        self, months: Sequence[Sequence[DeliveredMonth]], stems: Mapping[str, int], both_count: set[str]
    ) -> None:
        """`stems` are the months under each name, and `both_count` the files that a person has added up."""
        self.stems, self._both_count = stems, both_count
        self._named: dict[str, dict[int, list[DeliveredMonth]]] = defaultdict(lambda: defaultdict(list))
        self._months: dict[Delivery, dict[int, DeliveredMonth]] = defaultdict(dict)
        for at, rivals in enumerate(months):
            for each in rivals:
                self._months[each.delivery][at] = each
                if each.own_name:
                    self._named[each.delivery.name.stem][at].append(each)
        self._two_accounts: dict[frozenset[str], bool] = {}

    def are_apart(self, one: DeliveredMonth, other: DeliveredMonth) -> bool:
        """Two accounts stay so, also in a month when their bills happen to be equal."""
        return self._are_answered(one, other) or self._are_two_accounts(stems_of(one, other))

    def share_at_odds(self, one: DeliveredMonth, other: DeliveredMonth) -> float:
        """Of the months that two files of different names share, where no numbers tell their bills apart."""
        if one.is_numbered or other.is_numbered or len(stems_of(one, other)) == 1:
            return 0
        first, second = self._months[one.delivery], self._months[other.delivery]
        pairs = [(first[at].amounts, second[at].amounts) for at in first.keys() & second.keys()]
        return sum(bool(mine - theirs and theirs - mine) for mine, theirs in pairs) / len(pairs)

    def _are_two_accounts(self, stems: frozenset[str]) -> bool:
        if len(stems) == 1 or not self._named.keys() >= stems:
            return False
        if stems not in self._two_accounts:
            first, second = (self._named[stem] for stem in stems)
            pairs = (pair for at in first.keys() & second.keys() for pair in product(first[at], second[at]))
            self._two_accounts[stems] = any(self._show_two_accounts(*pair) for pair in pairs)
        return self._two_accounts[stems]

    def _are_answered(self, one: DeliveredMonth, other: DeliveredMonth) -> bool:
        return self._both_count.issuperset((*one.delivery.files, *other.delivery.files))

    def _show_two_accounts(self, one: DeliveredMonth, other: DeliveredMonth) -> bool:
        """`north` and `south` bill different amounts for the month that they name."""
        if not _named_apart(one, other):
            return False
        if self._are_answered(one, other):
            return True
        if not (one.amounts - other.amounts and other.amounts - one.amounts):
            return False
        # Under one account number, another name may be a corrected bill's. It is not so month after month.
        lasting = min(self.stems[each.delivery.name.stem] for each in (one, other)) > 1
        alike = (one.figures & other.figures).total() > MOST * min(len(one.entries), len(other.entries))
        return not (one.is_numbered or other.is_numbered) or (lasting and not alike)


def clues_among(rivals: Sequence[DeliveredMonth], naming: Naming) -> list[Clue[DeliveredMonth]]:
    """Two for which none of these holds are not compared, so each way to be other than apart needs one."""
    tables = [each for each in rivals if not each.delivery.is_export]
    exports = Clue[DeliveredMonth](lambda _: [None], lambda x: x.delivery.is_export)
    if len(tables) < 2:
        return [exports]
    # Of two that differ in these, one differs from the most.
    version, columns = mode(x.delivery.name.version for x in tables), mode(x.columns for x in tables)
    return [
        exports,
        # `_match_only_in_outline`
        Clue(lambda x: x.outline.slot_set, lambda x: x.columns != columns),
        # `_are_equal`
        Clue(lambda x: [frozenset(x.figures.items())], lambda x: not x.is_numbered),
        # `_same_charges`
        Clue(lambda x: [x.delivery.name.stem], lambda x: x.delivery.name.version != version),
        Clue(lambda x: x.slot_set, lambda x: x.is_numbered, lambda x: x.is_numbered),
        Clue(lambda x: product([x.delivery.name.stem], x.slot_set), lambda x: not x.is_numbered),
        Clue(lambda x: x.amounts, lambda x: naming.stems[x.delivery.name.stem] == 1),
    ]


def compare(one: DeliveredMonth, other: DeliveredMonth, naming: Naming) -> Compared:
    """Of two copies, `one` counts."""
    apart, doubt = Compared(Relation.APART, one, other), Compared(Relation.DOUBT, one, other)
    if naming.are_apart(one, other) or not _parts_agree(one, other) or _add_up(one, other):
        return apart
    if _match_only_in_outline(one, other):
        one, other = one.outline, other.outline
    if _are_equal(one, other):
        if at_odds := naming.share_at_odds(one, other):  # Two sites may be billed alike in some months.
            return apart if at_odds >= MOST else doubt
        copy = Compared(Relation.COPY, one, other, range(len(other.entries)))
        return apart if _may_be_paid_twice(one, other) else copy
    if (same := _same_charges(one, other, naming.stems)) is False:
        return apart
    if same is None or (order := _in_order(one, other)) is None:
        return doubt
    earlier, later = order
    return Compared(Relation.REPLACES, later, earlier, list(_replaced(earlier, later)))


def stems_of(one: DeliveredMonth, other: DeliveredMonth) -> frozenset[str]:
    return frozenset((one.delivery.name.stem, other.delivery.name.stem))


def may_be_two_sites(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    """Of two copies: nothing but their names tells them apart, and neither is named as a copy."""
    plain = not (one.is_numbered or other.is_numbered)
    return plain and _named_apart(one, other) and not any(map(_named_as_copy, (one, other)))


def _add_up(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    return (
        _other_resources(one, other)
        or _other_supply(one, other)
        or _amends(one, other)
        or _amends(other, one)
    )


def _may_be_paid_twice(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    """A lone row without a number, which strays into another month's file, is no copy of that month."""
    return one.is_all and not other.is_all and not one.is_numbered and len(other.entries) == 1


def _named_apart(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    return bool(one.own_name - other.own_name and other.own_name - one.own_name)


def _named_as_copy(month: DeliveredMonth) -> bool:
    return mentions_any(month.delivery.name.stem, "copies")


def _amends(late: DeliveredMonth, billed: DeliveredMonth) -> bool:
    """Whether it holds only corrections or late scraps for a month, which add to that month's own bill."""
    if not (late.is_correction or late.size < _SCRAP * min(late.usual_size, billed.size)):
        return False
    if late.amounts <= billed.amounts:
        return False
    # Each later bill of a cloud may bring corrections of its own.
    two_bills = month_number(late.last_of_all) != month_number(billed.last_of_all)
    return not billed.is_correction or (two_bills and late.delivery.is_export and not billed.is_all)


def _are_equal(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    """A copy may have been saved without its invoice or account numbers."""
    if one.is_numbered != other.is_numbered and len(one.entries) > 1:
        return one.figures == other.figures
    return one.amounts == other.amounts


def _is_reissued(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    """A corrected bill may have other dates or another number, but not both."""
    marks = [
        [
            (
                (charge.reference, charge.supplier, charge.account),
                (charge.start, charge.account, item_of(line)),
            )
            for line, charge in each.entries
        ]
        for each in (one, other)
    ]
    known = {mark for pair in marks[0] for mark in pair if mark[0]}
    return sum(not known.isdisjoint(pair) for pair in marks[1]) >= MOST * min(map(len, marks))


def _other_resources(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    """Exports of two subscriptions, or parts not named so, bill the same items on the same days."""
    exports = one.delivery.is_export and other.delivery.is_export
    return exports and one.usage.is_apart_from(other.usage)


def _other_supply(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    """Gas and power may share their account number, their dates, their invoice and their wording."""
    if one.delivery.is_export or other.delivery.is_export:
        return False
    is_other = differ(one.delivery.supplies, other.delivery.supplies) or differ(one.units, other.units)
    return is_other and one.figures != other.figures


def _match_only_in_outline(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    """A delivery may come again with more columns, or with tags that were set since."""
    if len(one.slot_set & other.slot_set) >= MOST * min(len(one.slot_set), len(other.slot_set)):
        return False
    if one.delivery.is_export or other.delivery.is_export:
        if not (one.usage.names_resources and other.usage.names_resources):
            return False
    elif one.columns == other.columns:
        return False
    mine, theirs = one.outline.slot_set, other.outline.slot_set
    return len(mine & theirs) >= max(_FEWEST_SHARED, _NEARLY_ALL * min(len(mine), len(theirs)))


def _parts_agree(one: DeliveredMonth, other: DeliveredMonth) -> bool:
    names = one.delivery.name, other.delivery.name
    return names[0].part == names[1].part or not (names[0].part and names[1].part)


def _same_charges(one: DeliveredMonth, other: DeliveredMonth, stems: Mapping[str, int]) -> bool | None:
    """Whether they are two deliveries of one thing, and not two parts or accounts. None if it is unclear."""
    first, second = one.delivery.name, other.delivery.name
    if first.stem == second.stem and first.version != second.version:
        if not one.is_numbered:
            suppliers = [{entry.charge.supplier for entry in each.entries} for each in (one, other)]
            return not suppliers[0].isdisjoint(suppliers[1])
        if not one.delivery.is_export and _is_reissued(one, other):
            return True
    shared = len(one.slot_set & other.slot_set)
    fewest = min(len(one.slot_set), len(other.slot_set))
    # Exports of the last thirty days overlap only at their ends.
    since = max(one.first, other.first)
    ends = [{slot for slot in each.slot_set if slot[0] >= since} for each in (one, other)]  # type: ignore[operator]
    if shared < MOST * fewest and (shared < _FEWEST_SHARED or shared < _NEARLY_ALL * min(map(len, ends))):
        return False
    if one.is_numbered and other.is_numbered:
        return True
    equal = (one.amounts & other.amounts).total() / min(len(one.entries), len(other.entries))
    if first.stem == second.stem:
        # `store 101` and `store 102` may be two stores, as `export 1` and `export 2` may be one export.
        one_name = first.numbers == second.numbers or (first.is_stamped and second.is_stamped)
        return True if one_name or equal >= _NEARLY_ALL else None
    if equal < MOST or (stems[first.stem] > 1 and stems[second.stem] > 1):
        return False
    longer = one.last_of_all != other.last_of_all and shared == fewest
    return True if equal == 1 or longer or (equal >= _NEARLY_ALL and shared > _FEWEST_SHARED) else None


def _in_order(one: DeliveredMonth, other: DeliveredMonth) -> tuple[DeliveredMonth, DeliveredMonth] | None:
    """The earlier and the later. When a file was saved says nothing, as copying changes that."""
    first, second = one.delivery.name, other.delivery.name
    signs: Sequence[tuple[object, object]] = (
        (first.version, second.version),
        (one.last_of_all, other.last_of_all),
        (other.amounts <= one.amounts, one.amounts <= other.amounts),
        (first.numbers, second.numbers) if first.stem == second.stem else (0, 0),
        (first.download, second.download),
    )
    for mine, theirs in signs:
        if mine != theirs:
            return (other, one) if mine > theirs else (one, other)  # type: ignore[operator]
    return None


def _replaced(earlier: DeliveredMonth, later: DeliveredMonth) -> Iterator[int]:
    """The places of the earlier's entries that the later speaks for."""
    reissued = later.is_all and earlier.is_all and later.delivery.name.version > earlier.delivery.name.version
    rolling = later.first > earlier.first and later.last_of_all > earlier.last_of_all and not reissued
    within = [
        at for at, entry in enumerate(earlier.entries) if not rolling or entry.charge.start >= later.first
    ]
    shared = [at for at in within if earlier.slots[at] in later.slot_set]
    if rolling and len(shared) < min(_FEWEST_SHARED, len(earlier.entries)):
        return
    if len(shared) >= MOST * len(within) or len(later.entries) >= _NEARLY_ALL * len(within):
        yield from within
    elif later.is_all and not later.delivery.is_export:  # It corrects a few rows, and leaves the rest.
        yield from shared
