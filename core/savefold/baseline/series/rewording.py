"""An item stays the same when a later bill words it otherwise, or spells its supplier another way."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from savefold.baseline.payees import one_spelling, payee_named
from savefold.baseline.series.delivery import Entry
from savefold.baseline.series.frames import months_in
from savefold.baseline.series.items import Item, differ
from savefold.baseline.series.names import supplies_in
from savefold.common.coded import Array, Coded, numbered
from savefold.common.frame import Frame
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
    places: list[int]
    """Those of its wordings among all items."""
    months: dict[int, float]

    @property
    def first(self) -> int:
        return min(self.months)


def first_wordings(entries: Frame[Entry], items: Coded[Item]) -> Array:
    """For each of the entries' items, the place of the one that it is a later wording of, or else its own.

    An item that begins takes the place of a like one that stops, and the two never share a month.
    """
    found, months = np.arange(len(items.values)), months_in(entries)
    begun = np.full(len(found), months.max())
    np.minimum.at(begun, items.codes, months)
    if begun.min() == begun.max():
        return found
    firsts = numbered(items.codes)[0]
    payees = list(map(payee_named, entries.coded("@supplier").at(firsts)))
    spelling = one_spelling(set(payees))
    billers: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, (item, payee) in enumerate(zip(items.values, payees, strict=True)):
        billers[item.meter, "" if item.meter else spelling[payee]].append(at)
    rivals = [own for own in billers.values() if own[1:]]
    places = [at for own in rivals for at in own]
    has_code = entries[firsts].numbers("code checksum") != 0
    coded = [at for at in places if has_code[at]]
    codes = dict(zip(coded, (line.code for line, _ in entries[firsts[coded]]), strict=True))
    things = {at: _Thing(items.values[at], codes.get(at, ""), [at], {}) for at in places}
    chosen = np.isin(items.codes, places)
    owners, months = items.codes[chosen], months[chosen]
    heads, sums = numbered(owners, months)
    amounts = np.bincount(sums, entries.numbers("amount")[chosen])
    for at, month, amount in zip(*(x.tolist() for x in (owners[heads], months[heads], amounts)), strict=True):
        things[at].months[month] = amount
    for own in rivals:
        followers = set(_join([things[at] for at in own]))
        for at in (at for at in own if things[at] not in followers):
            found[things[at].places] = at
    return found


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
                old.places += new.places
                old.months |= new.months
        for new in begun:
            worded[new.wording.words] = whole = joined.get(new, new)
            for own in new.months:
                billed[own].append(whole)
        yield from joined


def _may_be_one(old: _Thing, new: _Thing) -> bool:
    """Quantities in two units cannot be added, two codes name two items, and gas never becomes power."""
    if differ(supplies_in(old.wording.words), supplies_in(new.wording.words)):
        return False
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
