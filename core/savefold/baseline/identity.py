"""Ids that sorting, inserting rows and saving in another format do not change."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal
from hashlib import blake2b
from itertools import repeat
from operator import attrgetter

from savefold.baseline.lines import Charge, Line

DERIVED = "line-"
"""Begins the id of a line that has no code of its own."""
LASTING = "item-"
"""Begins the id of a line that a series of tables adds up to."""
METER = "Meter "
"""Begins the description of such a line if it is a meter's. Its number follows, and then a comma."""
BILLED = "cloud-"
"""Begins the id of a line of a billing export, which names its meter."""


def with_ids(lines: Sequence[Line], taken: Collection[str] = ()) -> Sequence[Line]:
    """Each line comes with its code as its id, and keeps it if no other line has that code."""
    # Unlike a set, a dict is freed in the order that its keys lie in memory.
    distinct = dict.fromkeys(map(attrgetter("id"), lines))
    if len(distinct) == len(lines) and distinct.keys().isdisjoint(("", *taken, *_spent_codes(lines))):
        return lines
    ids = _codes_or_content(lines, taken)
    counts, twins = Counter(ids), defaultdict(list)
    for at, name in enumerate(ids if len(counts) < len(ids) else ()):
        if counts[name] > 1:
            twins[name].append(at)
    for name, places in twins.items():
        for number, at in enumerate(_ranked(lines, places)[1:], 2):
            ids[at] = f"{name}-{number}"
    return _named(lines, ids)


def with_content_ids(lines: Sequence[Line]) -> list[Line]:
    """The part of `with_ids` that one file settles by itself, and that can be kept with its reading."""
    return _named(lines, _codes_or_content(lines, ()))


def _codes_or_content(lines: Sequence[Line], taken: Collection[str]) -> list[str]:
    ids = list(map(attrgetter("id"), lines))
    if not any(map(attrgetter("code"), lines)) and all(map(str.startswith, ids, repeat(DERIVED))):
        return ids
    counts = Counter([*ids, *taken, "", *_spent_codes(lines)])
    return [
        name if counts[name] == 1 or (name != line.code and name.startswith(DERIVED)) else content_id(line)
        for name, line in zip(ids, lines, strict=True)
    ]


def _spent_codes(lines: Sequence[Line]) -> set[str]:
    """A code that one file repeats is no id in any other."""
    coded = filter(attrgetter("code"), lines)
    return {line.code for line in coded if line.id != line.code and line.id.startswith(DERIVED)}


def _named(lines: Sequence[Line], ids: Sequence[str]) -> list[Line]:
    return [
        line if line.id is name else tuple.__new__(Line, (name, *line[1:]))
        for name, line in zip(ids, lines, strict=True)
    ]


def ids_by_file(line: Line) -> list[str]:
    """The ids that stored runs gave a meter which stands in several exports, one for each of them."""
    parts: dict[str, list[Charge]] = defaultdict(list)
    for charge in line.charges if line.id.startswith(BILLED) else ():
        parts[charge.source.file].append(charge)
    lines = [
        line._replace(
            amount=sum((each.amount for each in part), Decimal(0)),
            quantity=sum((each.quantity for each in part if each.quantity), Decimal(0)),
        )
        for part in parts.values()
    ]
    return [each.id for each in with_ids(lines)] if len(lines) > 1 else []


def content_id(line: Line) -> str:
    """Leaves out the date and the section: saving may respell the one, and sorting change the other."""
    known = line.attributes
    parties = f"{known.get('supplier', '')}|{known.get('reference', '')}" if known else "|"
    quantity = float(line.quantity or 0)
    text = f"{line.id}|{line.description}|{line.unit}|{quantity:.12g}|{float(line.amount) + 0:.14g}|{parties}"
    return f"{DERIVED}{blake2b(text.encode('utf-8', 'replace'), digest_size=5).hexdigest()}"


def _ranked(lines: Sequence[Line], places: Sequence[int]) -> list[int]:
    ranks = {at: _rank(lines[at]) for at in places}
    if len(set(ranks.values())) < len(ranks):  # Digests are slow, and seldom needed.
        ranks = {at: (*rank, lines[at].digest) for at, rank in ranks.items()}
    return sorted(places, key=ranks.__getitem__)


def _rank(line: Line) -> tuple[str, ...]:
    known = line.attributes
    return known.get("date", ""), line.category, known.get("section", ""), line.source.file
