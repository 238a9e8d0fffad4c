"""Finds the pages of notes and documents that hold some words."""

import heapq
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from savefold.bundle.document import Document, Passage, comparable

_NEAR = 120
"""In comparable characters, on each side of a word."""
_MOST_PLACES = 5
_MOST_OF_ONE_FILE = 3
_DIGIT = re.compile(r"\d")


class Hit(NamedTuple):
    file: str
    page: int
    passage: Passage


class _Place(NamedTuple):
    closeness: float
    file: str
    page: int
    start: int
    end: int


def search(documents: Mapping[str, Document], words: str, most: int) -> tuple[list[Hit], int]:
    """The best pages that hold all the words, and how many do. A word may also stand in the file's name."""
    wanted = list(filter(None, map(comparable, words.split())))
    places = [list(_places(file, document, wanted)) for file, document in documents.items() if wanted]
    best = (place for some in places for place in heapq.nlargest(_MOST_OF_ONE_FILE, some, key=_closeness))
    hits = [
        Hit(file, page, documents[file].passage_on(page, start, end))
        for _, file, page, start, end in heapq.nlargest(most, best, key=_closeness)
    ]
    return hits, sum(map(len, places))


def _closeness(place: _Place) -> float:
    return place.closeness


def _places(file: str, document: Document, wanted: Sequence[str]) -> Iterator[_Place]:
    """Best is where the words stand together, and beside a figure."""
    name = comparable(file)
    needed = [word for word in wanted if word not in name]
    for number, page in enumerate(document.comparable_pages, 1):
        if not all(word in page for word in needed):
            continue
        if present := [word for word in wanted if word in page]:
            rarest = min(present, key=page.count)
            found = []
            for match in islice(re.finditer(re.escape(rarest), page), _MOST_PLACES):
                near = page[max(match.start() - _NEAR, 0) : match.end() + _NEAR]
                closeness = sum(word in near for word in wanted) + ("".join(wanted) in near) / 2
                found.append(_Place(closeness + bool(_DIGIT.search(near)) / 4, file, number, *match.span()))
            yield max(found, key=_closeness)
        elif page and number == 1:
            yield _Place(0, file, number, 0, 1)
