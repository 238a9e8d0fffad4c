"""Matches today's lines to those of the version before, so that each keeps its key through revisions."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from hashlib import sha256
from itertools import chain, islice, pairwise, product
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from pydantic import ConfigDict, Field, InstanceOf, TypeAdapter

from savefold.baseline.identity import BILLED, DERIVED, LASTING, METER
from savefold.baseline.lines import Line
from savefold.common.collector import collector_paused
from savefold.common.text import plain
from savefold.common.values import Value
from savefold.tables.units import normal_unit

if TYPE_CHECKING:
    from savefold.baseline.series.kept_rows import KeptRows

REMEMBERED = 20_000
"""So many lines that are gone are kept, and as many former ids; more where the baseline itself is larger."""
_MOST_PAIRS = 400
"""Lines that look alike are compared each with each up to this many pairs, which keeps the time linear."""
_ONE_PART = 2_000
"""Up to so many lines are never split."""
PART_SIZE = 1_024
"""On average. A part begins at each id whose checksum this divides."""
_WORD = re.compile(r"\w+")


class LineTraits(NamedTuple):
    """What a line is recognised by."""

    code: str
    description: str
    unit: str
    quantity: float
    amount: float
    context: int
    """A checksum of its file, category and other columns, which tells twins apart."""


_Columns = tuple[
    tuple[str, ...], tuple[str, ...], tuple[str, ...], tuple[float, ...], tuple[float, ...], tuple[int, ...]
]


class HistoryPart(NamedTuple):
    """A run of lines that follow each other."""

    ids: tuple[str, ...]
    traits: _Columns


PART_AS_JSON = TypeAdapter(HistoryPart, config=ConfigDict(defer_build=True))


@dataclass(frozen=True)
class RowContents:
    """The parts that hold a series' rows stay as they were stored, unless one of them changes."""

    stored: Mapping[str, Callable[[], bytes]] = field(default_factory=dict, compare=False)
    """The JSON of each, by its SHA-256."""
    today: Mapping[str, Line] | None = field(default=None, compare=False)
    """The rows themselves by id, where they are at hand."""

    def part(self, digest: str) -> HistoryPart:
        return PART_AS_JSON.validate_json(self.stored[digest]())

    def code_of(self, id: str) -> str | None:
        if self.today is None:
            return self._codes.get(id)
        return _code(row) if (row := self.today.get(id)) else None

    @cached_property
    def _codes(self) -> Mapping[str, str]:
        parts = map(self.part, self.stored)
        return {id: code for ids, traits in parts for id, code in zip(ids, traits[0], strict=True)}


class LineHistory(Value):
    ids: tuple[str, ...] = ()
    traits: _Columns = ((), (), (), (), (), ())
    """Today's lines, in columns: those are quick to build, compare and store."""
    keys: Mapping[str, str] = {}
    """By id, where the key is not the id."""
    gone: Mapping[str, LineTraits] = {}
    """By key, the most recent first."""
    former_ids: Mapping[str, str] = {}
    """The key of the line that last had each."""
    rows: Mapping[str, str] = {}
    """The rows of a series are not among the lines. These are the digests of their parts, by their stamps."""
    row_count: int = 0
    contents: InstanceOf[RowContents] = Field(default_factory=RowContents, exclude=True, repr=False)

    def key_of(self, id: str) -> str:
        return self.keys.get(id, id)

    def has(self, id: str) -> bool:
        return self._code_of(id) is not None

    def all_coded(self, ids: Iterable[str], code: str) -> bool:
        return all(self._code_of(id) == code for id in ids)

    def id_of(self, key: str) -> str | None:
        """None if that line is gone."""
        return self._other_ids.get(key, key if self.has(key) and key not in self.keys else None)

    def meant_by(self, id: str) -> str | None:
        """The key of the line that has this id, or else last had it."""
        return self.key_of(id) if self.has(id) else self.former_ids.get(id)

    def _code_of(self, id: str) -> str | None:
        return self._codes[id] if id in self._codes else self.contents.code_of(id)

    @cached_property
    def _codes(self) -> Mapping[str, str]:
        return dict(zip(self.ids, self.traits[0], strict=True))

    @cached_property
    def _other_ids(self) -> Mapping[str, str]:
        return {key: id for id, key in self.keys.items()}

    def parts(self) -> Sequence[HistoryPart]:
        """Today's lines, in runs of about a thousand. Their ids say where a run begins, so that an edit
        leaves the other runs as they were. Those are neither matched nor stored again."""
        ids = (id.encode("utf-8", "surrogatepass") for id in self.ids if len(self.ids) > _ONE_PART)
        starts = [at for at, checksum in enumerate(map(zlib.crc32, ids)) if not checksum % PART_SIZE]
        spans = pairwise([0, *starts, len(self.ids)])
        return [
            HistoryPart(self.ids[a:b], cast(_Columns, tuple(x[a:b] for x in self.traits)))
            for a, b in spans
            if a < b
        ]

    def with_parts(self, parts: Sequence[HistoryPart]) -> "LineHistory":
        ids, traits = _joined(parts)
        return self._with(ids=ids, traits=traits)

    def _with(self, **changes: Any) -> "LineHistory":
        """Unlike `but`, it keeps nothing that was worked out from the fields."""
        fields: dict[str, Any] = {name: getattr(self, name) for name in LineHistory.model_fields}
        return LineHistory.model_construct(**fields | changes)

    @collector_paused()
    def followed_by(self, lines: Sequence[Line], kept: "KeptRows | None" = None) -> "LineHistory":
        """Of the `kept` rows, only those are looked at whose part has a new stamp."""
        parts, stored = kept.parts if kept else {}, dict(self.contents.stored)
        fresh = {stamp: _part(list(own)) for stamp, own in parts.items() if stamp not in self.rows}
        digests = dict(self.rows)
        for stamp, data in zip(fresh, map(PART_AS_JSON.dump_json, fresh.values()), strict=True):
            digests[stamp] = sha256(data).hexdigest()
            stored[digests[stamp]] = partial(bytes, data)
        rows = {stamp: digests[stamp] for stamp in parts}
        contents = RowContents(
            {digest: stored[digest] for digest in rows.values()}, kept.by_id if kept else {}
        )
        ids, traits = _part(lines)
        count = sum(map(len, parts.values()))
        today = self._with(ids=ids, traits=traits, rows=rows, row_count=count, contents=contents)
        if (ids, traits, rows) == (self.ids, self.traits, self.rows):
            return today if rows else self
        if not self.ids and not self.gone:
            return today._with(keys={}, former_ids={})
        lost = (self.contents.part(digest) for stamp, digest in self.rows.items() if stamp not in rows)
        return self._matched(today, [*self.parts(), *lost], [*today.parts(), *fresh.values()])

    def _matched(
        self, today: "LineHistory", then: Sequence[HistoryPart], since: Sequence[HistoryPart]
    ) -> "LineHistory":
        """Today's, with its keys. The parts are those of either version that may have changed."""
        earlier, later = ({part.ids[0]: part for part in parts} for parts in (then, since))
        old, was = _joined([part for id, part in earlier.items() if later.get(id) != part])
        new, now = _joined([part for id, part in later.items() if earlier.get(id) != part])
        known = [*map(self.key_of, old), *self.gone]
        before = [*zip(*was, strict=True), *self.gone.values()]
        rows = list(zip(*now, strict=True))
        for at, place in _lasting_pairs(HistoryPart(old, was), HistoryPart(new, now)).items():
            before[place] = rows[at] = (new[at], *rows[at][1:])
        origins = same_lines(before, rows, len(old))
        changed = set(old)
        keys = {id: key for id, key in self.keys.items() if id not in changed}
        taken = {*map(self.keys.get, self.ids, self.ids), *self.keys.values(), *known}
        for at, id in enumerate(new):
            if at in origins:
                key = known[origins[at]]
            else:
                taken.add(key := unused(id, taken))
            if key != id:
                keys[id] = key
        found, present = set(origins.values()), {*today.ids, *new}
        most = max(REMEMBERED, *(len(each.ids) + each.row_count for each in (self, today)))
        gone = ((key, LineTraits(*before[at])) for at, key in enumerate(known) if at not in found)
        named = chain(zip(old, known, strict=False), self.former_ids.items())
        former = ((id, key) for id, key in named if id not in present)
        return today._with(keys=keys, gone=dict(islice(gone, most)), former_ids=dict(islice(former, most)))


def _lasting_pairs(before: HistoryPart, today: HistoryPart) -> dict[int, int]:
    """A series has followed its own lines through their wordings and codes. Where all its files have come
    again with other columns, a line is still known by its meter."""
    old, new = ({id: at for at, id in enumerate(x.ids) if id.startswith(LASTING)} for x in (before, today))
    pairs = {new.pop(id): old.pop(id) for id in old.keys() & new.keys()}
    was, now = (
        [at for at in places.values() if part.traits[1][at].startswith(METER)]
        for places, part in ((old, before), (new, today))
    )
    meters = ([x.traits[1][at].partition(", ")[0] for at in own] for x, own in ((before, was), (today, now)))
    return pairs | {now[at]: was[place] for at, place in _only_matches(*meters).items()}


def _joined(parts: Sequence[HistoryPart]) -> HistoryPart:
    columns = (
        chain.from_iterable(part.traits[at] for part in parts) for at in range(len(LineTraits._fields))
    )
    return HistoryPart(
        tuple(chain.from_iterable(part.ids for part in parts)), cast(_Columns, tuple(map(tuple, columns)))
    )


def unused(name: str, taken: Container[str]) -> str:
    """A key is never given out twice, or a new line would inherit the decisions on an old one."""
    key, number = name, 1
    while key in taken:
        number += 1
        key = f"{name}#{number}"
    return key


def _part(lines: Sequence[Line]) -> HistoryPart:
    return HistoryPart(tuple(map(attrgetter("id"), lines)), _traits(lines))


def _code(line: Line) -> str:
    return line.code or ("" if line.id.startswith(DERIVED) else line.id)


def _traits(lines: Sequence[Line]) -> _Columns:
    contexts = ("|".join((line.source.file, line.category, *line.attributes.values())) for line in lines)
    return (
        tuple(map(_code, lines)),
        tuple(map(attrgetter("description"), lines)),
        tuple(map(attrgetter("unit"), lines)),
        tuple([float(line.quantity or 0) for line in lines]),
        tuple(map(float, map(attrgetter("amount"), lines))),
        tuple([zlib.crc32(context.encode("utf-8", "replace")) for context in contexts]),
    )


def _words(line: LineTraits) -> set[str]:
    return set(line.description.split())


def _share_a_word(one: LineTraits, other: LineTraits) -> bool:
    return any(len(word) > 2 for word in _words(one) & _words(other))


def _measure_the_same(one: LineTraits, other: LineTraits) -> bool:
    """A quantity of 1 says nothing, as every lump sum has it."""
    return (one.unit, one.quantity) == (other.unit, other.quantity) and one.quantity not in (0, 1)


def _alike(one: LineTraits, other: LineTraits) -> bool:
    return _share_a_word(one, other) or _measure_the_same(one, other)


def _extends(one: LineTraits, other: LineTraits) -> bool:
    shorter, longer = sorted((_words(one), _words(other)), key=len)
    return bool(shorter) and shorter <= longer and not (one.code and other.code)


def _relabelled(one: LineTraits, other: LineTraits) -> bool:
    """A cloud export has come again, with another price in a description or another tag at its end."""
    if not (one.code.startswith(BILLED) and other.code.startswith(BILLED)):
        return False
    words = ([word for word in each.description.split() if not word.isdigit()] for each in (one, other))
    shorter, longer = sorted(words, key=len)
    return len(shorter) > 1 and longer[:-1] in (shorter, shorter[:-1])


class _Likeness(NamedTuple):
    """Two lines are the same if these traits are equal, and the test, if there is one, holds too."""

    traits: tuple[str, ...]
    test: Callable[[LineTraits, LineTraits], bool] | None = None
    comes_back: bool = True
    """Whether it is enough for a line that went in an earlier version."""


_FIGURES = ("unit", "quantity", "amount")
_LIKENESSES = (
    # A series has followed its own lines through their wordings.
    _Likeness(("code",), lambda one, other: one.code.startswith((LASTING, BILLED))),
    _Likeness(("code", "description", *_FIGURES, "context")),
    _Likeness(("code", "description", *_FIGURES)),
    # Renumbered. This goes before the code, which another item may have taken.
    _Likeness(("description", *_FIGURES, "context")),
    _Likeness(("description", *_FIGURES)),
    # Given other figures.
    _Likeness(("code", "description", "unit", "quantity", "context")),
    _Likeness(("code", "description", "unit", "context")),
    _Likeness(("code", "description", "unit")),
    _Likeness(("description", "unit", "quantity")),
    # Reworded, and perhaps renumbered.
    _Likeness(("code", *_FIGURES), lambda one, other: bool(one.code)),
    _Likeness(_FIGURES, _alike),
    # Reworded and repriced.
    _Likeness(
        ("code", "unit", "quantity"), lambda one, other: bool(one.code) and _measure_the_same(one, other)
    ),
    _Likeness(("description", "unit")),
    _Likeness(("code",), lambda one, other: bool(one.code) and _alike(one, other)),
    _Likeness(("description",)),
    _Likeness(("code", "unit"), lambda one, other: bool(one.code), comes_back=False),
    _Likeness(_FIGURES, comes_back=False),
    # Reworded and repriced, with no code to go by.
    _Likeness(("unit", "quantity"), lambda *both: _measure_the_same(*both) and _share_a_word(*both)),
    _Likeness(("unit",), _relabelled, comes_back=False),
    _Likeness(("unit",), _extends, comes_back=False),
)
"""The surest first."""

_Row = tuple[str, str, str, float, float, int]


def same_lines(before: Sequence[_Row], today: Sequence[_Row], present: int) -> dict[int, int]:
    """The place in `before` of each of today's lines that is known. From `present` on, they had gone."""
    # Most lines are as they were but for their figures, and have words of their own. That needs no search.
    worded = _only_matches([row[1] for row in before], [row[1] for row in today])
    origins = {at: was for at, was in worded.items() if today[at][1] and today[at][:3] == before[was][:3]}
    if len(origins) not in (len(today), len(before)):
        origins |= _only_matches(before, today)
    if len(origins) in (len(today), len(before)):
        return origins
    found, spelling = set(origins.values()), cache(_spelling)
    old = {at: _comparable(row, spelling) for at, row in enumerate(before) if at not in found}
    new = {at: _comparable(row, spelling) for at, row in enumerate(today) if at not in origins}
    gone = {at: old.pop(at) for at in range(present, len(before)) if at in old}
    for likeness in _LIKENESSES:
        for among in (old, gone) if likeness.comes_back else (old,):
            for was, now in list(_pairs(among, new, likeness)) if among and new else ():
                origins[now] = was
                del among[was], new[now]
    return origins


def _only_matches(before: Sequence[Hashable], today: Sequence[Hashable]) -> dict[int, int]:
    """The place in `before` of each of today's values that stands once on both sides."""
    places = dict(zip(before, range(len(before)), strict=True))
    for values in (before, today):
        for value in [value for value, count in Counter(values).items() if count > 1]:
            places.pop(value, None)
    return {at: was for at, was in enumerate(map(places.get, today)) if was is not None}


_unit = lru_cache(1024)(normal_unit)


def _spelling(text: str) -> str:
    return " ".join(_WORD.findall(text.lower() if text.isascii() else plain(text)))


def _comparable(row: _Row, spelling: Callable[[str], str]) -> LineTraits:
    """Without what saving in another format may change."""
    code, description, unit, quantity, amount, context = row
    return LineTraits(code.lower(), spelling(description), _unit(unit), quantity, round(amount, 2), context)


def _pairs(
    old: Mapping[int, LineTraits], new: Mapping[int, LineTraits], likeness: _Likeness
) -> Iterator[tuple[int, int]]:
    sign = itemgetter(*map(LineTraits._fields.index, likeness.traits))
    shared = set(map(sign, old.values())).intersection(map(sign, new.values()))
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    # Lines without words have nothing in common for that.
    by_words = "description" in likeness.traits and "amount" not in likeness.traits
    for side, lines in enumerate((old, new)) if shared else ():
        for at, line in lines.items():
            if (signed := sign(line)) in shared and (line.description or not by_words):
                groups[signed][side].append(at)
    for olds, news in groups.values():
        pairs: Iterable[tuple[int, int]]
        if len(olds) == len(news) == 1 and not likeness.test:
            yield olds[0], news[0]
            continue
        if len(olds) * len(news) > _MOST_PAIRS or (len(olds) == len(news) and not likeness.test):
            olds.sort(key=lambda at: old[at].amount)
            pairs = zip(olds, sorted(news, key=lambda at: new[at].amount), strict=False)
        else:
            pairs = sorted(
                product(olds, news),
                key=lambda p: (abs(old[p[0]].amount - new[p[1]].amount), abs(p[0] - p[1])),
            )
        used_old, used_new = set(), set()
        for was, now in pairs:
            free = was not in used_old and now not in used_new
            if free and (not likeness.test or likeness.test(old[was], new[now])):
                used_old.add(was)
                used_new.add(now)
                yield was, now
