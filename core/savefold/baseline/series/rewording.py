"""An item stays the same when a later bill words it otherwise, or spells its supplier another way."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from savefold.baseline.payees import one_spelling, payee_of
from savefold.baseline.series.delivery import Entry, Item
from savefold.baseline.series.months import month_number
from savefold.tables.units import normal_unit

_MOST_PAIRS = 2_500
"""Of one supplier's items in one month. Beyond it, only the same words are followed, to keep time linear."""
_SHARED_WORDS = 0.25
_ROUGHLY, _NEAR = 0.5, 0.9
"""The smaller month's amount as a share of the larger: with that share of words in common, and without."""
_SAME_CODE = 3
"""Above any likeness of words and amounts."""
_QUARTER = 3


@dataclass(eq=False)
class _Thing:
    """Its wording is the latest so far."""

    wording: Item
    code: str
    entries: list[Entry]
    months: dict[int, float]

    @property
    def first(self) -> int:
        return min(self.months)


def under_first_wording(groups: Mapping[Item, list[Entry]]) -> dict[Item, list[Entry]]:
    """An item that begins takes the place of a like one that stops, and the two never share a month."""
    firsts = {month_number(min(map(attrgetter("charge.start"), entries))) for entries in groups.values()}
    if len(firsts) < 2:
        return dict(groups)
    payees = {item: payee_of(entries[0].line) for item, entries in groups.items()}
    spelling = one_spelling(set(payees.values()))
    billers: dict[tuple[str, str], list[Item]] = defaultdict(list)
    for item in groups:
        billers[item.meter, "" if item.meter else spelling[payees[item]]].append(item)
    joined = dict(groups)
    for own in (own for own in billers.values() if own[1:]):
        things = {item: _thing(item, groups[item]) for item in own}
        followers = set(_join(list(things.values())))
        for item, thing in things.items():
            joined[item] = [] if thing in followers else thing.entries
    return {item: entries for item, entries in joined.items() if entries}


def _thing(item: Item, entries: list[Entry]) -> _Thing:
    months: dict[int, float] = defaultdict(float)
    for _, charge in entries:
        months[month_number(charge.start)] += float(charge.amount)
    return _Thing(item, entries[0].line.code, list(entries), dict(months))


def _join(things: Sequence[_Thing]) -> Iterator[_Thing]:
    """Adds each of one supplier's or meter's things to the one that it follows, and gives those."""
    months = sorted({month for thing in things for month in thing.months})
    before = dict(zip(months[1:], months, strict=False))
    billed: dict[int, list[_Thing]] = defaultdict(list)
    worded: dict[str, _Thing] = {}
    for month, group in groupby(sorted(things, key=lambda x: (x.first, x.wording)), key=lambda x: x.first):
        begun, last = list(group), before.get(month, month)
        stopped = [old for old in billed[last] if month not in old.months]
        pairs = [(worded[new.wording.words], new) for new in begun if new.wording.words in worded]
        if len(stopped) * len(begun) <= _MOST_PAIRS:
            alone = len(stopped) == len(begun) == 1
            scores = {(old, new): _likeness(old, new, last, alone) for old in stopped for new in begun}
            pairs += sorted(filter(scores.__getitem__, scores), key=lambda pair: -scores[pair])
        joined: dict[_Thing, _Thing] = {}
        for old, new in pairs:
            if new not in joined and old.months.keys().isdisjoint(new.months) and _may_be_one(old, new):
                joined[new] = old
                old.wording, old.code = new.wording, new.code
                old.entries += new.entries
                old.months |= new.months
        for new in begun:
            worded[new.wording.words] = whole = joined.get(new, new)
            for own in new.months:
                billed[own].append(whole)
        yield from joined


def _may_be_one(old: _Thing, new: _Thing) -> bool:
    """Quantities in two units cannot be added, and two codes name two items."""
    units, codes = ({old.wording.unit, new.wording.unit} - {""}), ({old.code, new.code} - {""})
    return len(set(map(normal_unit, units))) < 2 and (
        len(codes) < 2 or old.wording.words == new.wording.words
    )


def _likeness(old: _Thing, new: _Thing, last: int, alone: bool) -> float:
    """0 where they are two things. `alone` says that nothing else stopped or began."""
    if old.code and old.code == new.code:
        return _SAME_CODE
    if alone and new.wording.meter and not (old.wording.words and new.wording.words):
        return _SAME_CODE  # A column of descriptions has come or gone.
    if len(old.months) == 1 and new.first - last > _QUARTER:  # It was a single purchase.
        return 0
    then, now = old.months[last], new.months[new.first]
    nearness = min(then / now, now / then) if then and now else float(then == now)
    words = [{word for word in each.wording.words.split() if len(word) > 3} for each in (old, new)]
    shared = len(words[0] & words[1]) / max(len(words[0] | words[1]), 1)
    if shared < _SHARED_WORDS:
        return nearness if nearness >= (_NEAR if alone else 1) else 0
    extended = words[0] <= words[1] or words[1] <= words[0]
    return shared + nearness if nearness >= _ROUGHLY or (extended and nearness > 0) else 0
