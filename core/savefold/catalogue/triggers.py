"""Which cost lines a kind is about, told from their wording."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from graphlib import TopologicalSorter
from typing import Annotated

from pydantic import PlainValidator

from savefold.baseline.lines import Line
from savefold.common.text import plain
from savefold.common.values import Many, Value
from savefold.tables.units import normal_unit

_WORD = re.compile(r"[^\W_]+")
_PATTERN = re.compile(r"\*?(?:[^\W_]|#)+\*?|\*")
_DIGITS = re.compile(r"\d+")
_REMEMBERED = 1 << 15
_WORDING = ""
"""Stands for a line's description, unit, service and resource type together, where a column's name could."""

Term = tuple[str, frozenset[str]]
"""A column, and the words that must all stand in it."""


def words_of(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def _phrase(written: object) -> frozenset[str]:
    if not isinstance(written, str) or not (patterns := _PATTERN.findall(plain(written))):
        raise ValueError("a phrase is one or more words, such as `hot mix` or `asfalt*`")
    if re.search(r"\w\*+\w", written):
        raise ValueError(f"`{written}` has a `*` inside a word; it may only begin or end one")
    return frozenset(patterns)


Phrases = Many[Annotated[frozenset[str], PlainValidator(_phrase)]]


class LineGroup(Value):
    """Lines of one sort. A line must pass every test that is given."""

    words: Phrases = ()
    also: Phrases = ()
    """A second list, of which one phrase must stand in the line as well."""
    unless: Phrases = ()
    units: Many[str] = ()
    where: Mapping[str, Phrases] = {}
    """Phrases for `category`, or for another column that the readers keep."""
    within: Many[str] = ()
    """Groups of which the line must be in at least one."""
    outside: Many[str] = ()
    otherwise: str | None = None
    """The group to use in a project that has no line of this one."""


class Matcher:
    """Sorts lines into groups. Projects repeat each other's wording, so every stage is remembered."""

    def __init__(self, groups: Mapping[str, LineGroup]) -> None:
        """Raises `graphlib.CycleError` if groups rest on each other."""
        order = TopologicalSorter({name: group.within + group.outside for name, group in groups.items()})
        self._tests = [(name, groups[name], *_tests(groups[name])) for name in order.static_order()]
        self._columns = sorted({column for group in groups.values() for column in group.where} - {"category"})
        self._terms: dict[tuple[str, str], set[Term]] = defaultdict(set)
        patterns: set[str] = set()
        for _, _, wanted, unwanted, _ in self._tests:
            for column, phrase in unwanted.union(*wanted):
                self._terms[column, max(phrase)].add((column, phrase))
                patterns |= phrase
        self._whole = {pattern for pattern in patterns if "*" not in pattern}
        self._open: dict[str, list[tuple[str, str, bool, bool]]] = defaultdict(list)
        """By the first letter of the stem, so that a number or a code is tried against few of them."""
        for p in patterns - self._whole:
            self._open[p.strip("*")[:1]].append((p, p.strip("*"), p[0] == "*", p[-1] == "*"))
        self._patterns_of = lru_cache(_REMEMBERED)(self._find_patterns)
        self._groups_with = lru_cache(_REMEMBERED)(self._find_groups)
        self._groups_of = lru_cache(_REMEMBERED)(self._read)

    def groups_of(self, line: Line) -> frozenset[str]:
        if not (more := line.attributes):
            return self._groups_of(line.description, line.unit, line.category)
        # A supplier's name says nothing of the item: gas companies sell electricity.
        item = line.description.replace(line.supplier, "")
        wording = f"{item} {more.get('service', '')} {more.get('resource_type', '')}"
        return self._groups_of(wording, line.unit, line.category, *(more.get(c, "") for c in self._columns))

    def sort(self, lines: Iterable[Line]) -> dict[str, list[Line]]:
        found: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            for name in self.groups_of(line):
                found[name].append(line)
        return dict(found)

    def _read(self, wording: str, unit: str, category: str, *others: str) -> frozenset[str]:
        texts = {_WORDING: f"{wording} {unit}", "category": category}
        texts.update(zip(self._columns, others, strict=False))
        terms: set[Term] = set()
        for column, text in texts.items():
            if text:
                present = frozenset().union(*map(self._patterns_of, words_of(text)))
                terms.update(t for p in present for t in self._terms.get((column, p), ()) if t[1] <= present)
        return self._groups_with(frozenset(terms), normal_unit(unit))

    def _find_patterns(self, word: str) -> frozenset[str]:
        forms = {word, _DIGITS.sub("#", word)}
        return frozenset(forms & self._whole).union(
            pattern
            for form in forms
            for letter in self._open.keys() & {"", *form}
            for pattern, stem, any_start, any_end in self._open[letter]
            if stem in form and (any_start or form.startswith(stem)) and (any_end or form.endswith(stem))
        )

    def _find_groups(self, terms: frozenset[Term], unit: str) -> frozenset[str]:
        found: set[str] = set()
        for name, group, wanted, unwanted, units in self._tests:
            if (
                not any(map(terms.isdisjoint, wanted))
                and terms.isdisjoint(unwanted)
                and (not units or unit in units)
                and not (group.within and found.isdisjoint(group.within))
                and found.isdisjoint(group.outside)
            ):
                found.add(name)
        return frozenset(found)


def _tests(group: LineGroup) -> tuple[list[frozenset[Term]], frozenset[Term], frozenset[str]]:
    """The lists from each of which a line needs one term, the terms that rule it out, and its units."""
    lists = [(_WORDING, group.words), (_WORDING, group.also), *group.where.items()]
    return (
        [frozenset((column, phrase) for phrase in phrases) for column, phrases in lists if phrases],
        frozenset((_WORDING, phrase) for phrase in group.unless),
        frozenset(map(normal_unit, group.units)),
    )
