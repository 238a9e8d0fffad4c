"""Finds the pages of notes and documents that hold some words."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from savefold.bundle.document import Document, Passage, comparable

_NEAR = 120
"""In comparable characters, on each side of a word."""
_MOST_PLACES = 5
_MOST_OF_ONE_FILE = 3
_MOST_PARTIAL = 100
_DIGIT = re.compile(r"\d")


class Hit(NamedTuple):
    file: str
    page: int
    passage: Passage


class _Place(NamedTuple):
    rank: tuple[float, float]
    file: str
    page: int
    start: int
    end: int


def search(documents: Mapping[str, Document], words: str, most: int) -> tuple[list[Hit], int]:
    """The best pages, and how many hold all the words. If none does, the best hold the rarest of them.

    A word may also stand in the file's name.
    """
    wanted = list(dict.fromkeys(filter(None, map(comparable, words.split()))))
    held = {
        (file, number): found
        for file, document in documents.items()
        for number, found in _words_held(file, document, wanted)
    }
    pages_with = Counter(word for found in held.values() for word in found)

    def weight(page: tuple[str, int]) -> float:
        return sum(math.log1p(len(held) / pages_with[word]) for word in held[page])

    whole = [page for page, found in held.items() if found == wanted]
    places: dict[str, list[_Place]] = defaultdict(list)
    for file, number in whole or heapq.nlargest(_MOST_PARTIAL, held, key=weight):
        closeness, start, end = _closest(documents[file].comparable_pages[number - 1], wanted)
        places[file].append(_Place((weight((file, number)), closeness), file, number, start, end))
    best = (place for some in places.values() for place in heapq.nlargest(_MOST_OF_ONE_FILE, some, key=_rank))
    hits = [
        Hit(file, page, documents[file].passage_on(page, start, end))
        for _, file, page, start, end in heapq.nlargest(most, best, key=_rank)
    ]
    return hits, len(whole)


def _rank(place: _Place) -> tuple[float, float]:
    return place.rank


def _words_held(file: str, document: Document, wanted: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    """The name alone finds only the first page."""
    name = comparable(file)
    for number, page in enumerate(document.comparable_pages, 1):
        found = [word for word in wanted if word in page or word in name]
        if page and found and (number == 1 or any(word in page for word in found)):
            yield number, found


def _closest(page: str, wanted: Sequence[str]) -> tuple[float, int, int]:
    """Best is where the words stand together, and beside a figure."""
    best = (0.0, 0, 1)
    if rarest := min((word for word in wanted if word in page), key=page.count, default=""):
        for match in islice(re.finditer(re.escape(rarest), page), _MOST_PLACES):
            near = page[max(match.start() - _NEAR, 0) : match.end() + _NEAR]
            closeness = sum(word in near for word in wanted) + ("".join(wanted) in near) / 2
            closeness += bool(_DIGIT.search(near)) / 4
            if closeness > best[0]:
                best = (closeness, *match.span())
    return best
