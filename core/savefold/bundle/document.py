"""Text that can be searched, opened by page and quoted. A note is read in the same way as a document."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from typing import TYPE_CHECKING, NamedTuple

from savefold.common.cache import Cache

if TYPE_CHECKING:
    from savefold.tables.formats.text import ExtractedText

PAGE_CHARACTERS = 3000
"""Text without fixed pages is opened in pages of at most this size."""
AROUND = 400
"""How much of what stands before and after a passage comes with it."""

_SUFFIXES = (".pdf", ".docx", ".docm", ".html", ".htm", ".xhtml", ".txt", ".text")
_STAND_IN = b"\0savefold"
_MOST_RUNNING_LINES = 3
_MOST_TRIES = 200
_PAGE = re.compile(
    rf".{{1,{PAGE_CHARACTERS}}}\Z|.{{{PAGE_CHARACTERS // 2},{PAGE_CHARACTERS - 1}}}\n"
    rf"|.{{1,{PAGE_CHARACTERS - 1}}}\s|.{{{PAGE_CHARACTERS}}}",
    re.DOTALL,
)
_ALIKE = (("'", re.compile('["`‘’‚‛“”„‟«»‹›′]')), ("-", re.compile("[‐-―−]")))
_NO_DIFFERENCE = re.compile(r"-(?<=[^\W\d]-)|[|\xad\u200b-\u200d\u2060\ufeff]")
_DIGITS = re.compile(r"\d+")


def is_document_file(file: str, data: bytes = b"") -> bool:
    """Packing one or renaming it changes nothing. Without its `data`, any zip may hold one.

    The summary that stands in for a cloud export is none, whatever the export is called.
    """
    name = file.lower().removesuffix(".gz")
    if data and file.lower().endswith(".zip"):
        from savefold.tables.formats.packed import members  # The daemon starts without the readers.

        return any(is_document_file(member.filename) for member in members(data))
    return (name.endswith((*_SUFFIXES, ".zip")) or data.startswith(b"%PDF-")) and not is_stand_in(data)


def is_stand_in(data: bytes) -> bool:
    return data.startswith(_STAND_IN)


def comparable(text: str) -> str:
    """Without what typesetting changes: case, spaces, hyphens in words, ligatures and the shape of marks."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    for mark, others in _ALIKE:
        text = others.sub(mark, text)
    return "".join(_NO_DIFFERENCE.sub("", text).casefold().split())


class Passage(NamedTuple):
    """Words as they stand in a file."""

    before: str
    text: str
    after: str
    page: int | None = None
    """Only where the file has fixed pages."""
    where: str | None = None
    """Else a document's line, or its heading and paragraph."""

    def excerpt(self, around: int = AROUND) -> str:
        return " ".join(f"{self.before[-around:]}{self.text}{self.after[:around]}".split())


@dataclass(frozen=True)
class Document:
    pages: Sequence[str]
    extracted: "ExtractedText | None" = None
    """None for a note or a cost file, which is cited by its name alone."""

    @classmethod
    def of_text(cls, text: str) -> "Document":
        return cls(_PAGE.findall(text))

    @classmethod
    def read(cls, file: str, data: bytes, cache: Cache) -> "Document":
        from savefold.tables.formats import text  # The daemon starts without the readers.

        suffix = file.rpartition(".")[2].lower()
        stored = cache.get(
            "text", file, data, suffix, lambda: text.extract_text(file, data).model_dump_json().encode()
        )
        found = text.ExtractedText.model_validate_json(stored)
        return cls(found.pages if found.counted_in == "pages" else _PAGE.findall("".join(found.pages)), found)

    @property
    def problem(self) -> str:
        return self.extracted.problem if self.extracted else ""

    @property
    def has_fixed_pages(self) -> bool:
        return self.extracted is not None and self.extracted.counted_in == "pages"

    @cached_property
    def text(self) -> str:
        return "".join(self.pages)

    @cached_property
    def comparable_pages(self) -> list[str]:
        return list(map(comparable, self.pages))

    def find(self, quote: str, page: int | None = None) -> Passage | None:
        """Its first place, from `page` on if it stands there or later. No number may be cut or regrouped."""
        if not (wanted := comparable(quote)):
            return None
        digits, start = _digits(quote), self._offsets[page - 1] if page and 0 < page <= len(self.pages) else 0
        for origin in dict.fromkeys((start, 0)):
            at = origin - 1
            for _ in range(_MOST_TRIES):
                if (at := self._comparable.find(wanted, at + 1)) < 0:
                    break
                passage = self._passage(at, at + len(wanted))
                if _digits(passage.text) == digits and not self._cuts_a_number(passage):
                    return passage
        return next(self._across_page_breaks(quote, wanted), None) if self.has_fixed_pages else None

    def passage_on(self, page: int, start: int, end: int) -> Passage:
        """`page` counts from 1, and the others count in its comparable text."""
        return self._passage(self._offsets[page - 1] + start, self._offsets[page - 1] + end)

    @cached_property
    def _comparable(self) -> str:
        return "".join(self.comparable_pages)

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self.comparable_pages))]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.pages))]

    def _passage(self, start: int, end: int) -> Passage:
        first, last, text = self._end_of(start + 1) - 1, self._end_of(end), self.text
        page = bisect_right(self._starts, first) if self.has_fixed_pages else None
        before, after = text[max(first - AROUND, 0) : first], text[last : last + AROUND]
        return Passage(before, text[first:last], after, page, None if page else self._where(first))

    def _end_of(self, count: int) -> int:
        """How much of the text it takes to give this many comparable characters."""
        index = bisect_left(self._offsets, count) - 1
        page, rest = self.pages[index], count - self._offsets[index]
        return self._starts[index] + bisect_left(
            range(len(page)), rest, key=lambda n: len(comparable(page[:n]))
        )

    def _where(self, at: int) -> str | None:
        if self.extracted is None:
            return None
        line, headings = self.text.count("\n", 0, at), self.extracted.headings
        if self.extracted.counted_in == "lines":
            return f"line {line + 1}"
        if not (above := bisect_right(headings, line)):
            return f"paragraph {line + 1}"
        heading = headings[above - 1]
        title = self.text.split("\n", heading + 1)[heading][:100]
        return f'paragraph {line - heading} under "{title}"' if line > heading else f'heading "{title}"'

    def _cuts_a_number(self, passage: Passage) -> bool:
        """In a cost file, a comma parts two cells."""
        mark = "[.,]?" if self.extracted else ""
        return bool(
            (passage.text[:1].isdecimal() and re.search(rf"\d{mark}\Z", passage.before[-2:]))
            or (passage.text[-1:].isdecimal() and re.match(rf"{mark}\d", passage.after))
        )

    def _across_page_breaks(self, quote: str, wanted: str) -> Iterator[Passage]:
        """A footer, a page number and a header may stand in the middle of a sentence."""
        keys = self.comparable_pages
        for index in range(len(keys) - 1):
            if wanted[: len(wanted) // 2] in keys[index] or wanted[len(wanted) // 2 :] in keys[index + 1]:
                ends = ["".join(lines[::-1]) for lines in self._bodies(self.pages[index], -1)]
                starts = ["".join(lines) for lines in self._bodies(self.pages[index + 1], 1)]
                for pair in product(ends, starts):
                    if wanted in comparable("".join(pair)) and (found := self._find_in(pair, quote)):
                        yield found._replace(page=index + 1)

    def _find_in(self, pages: Sequence[str], quote: str) -> Passage | None:
        found = Document(pages).find(quote)
        return None if found is None or self._cuts_a_number(found) else found

    def _bodies(self, page: str, direction: int) -> Iterator[list[str]]:
        """Its lines from one edge inwards: all of them, and then without each running line in turn."""
        lines = _lines(page)[::direction]
        yield lines
        for count, line in enumerate(lines[:_MOST_RUNNING_LINES], 1):
            if self._edges[_unnumbered(line)] < 2 and any(map(str.isalpha, line)):
                return
            yield lines[count:]

    @cached_property
    def _edges(self) -> Counter[str]:
        """On how many pages each line stands at the top or the bottom."""
        most = _MOST_RUNNING_LINES
        edges = ({*map(_unnumbered, lines[:most] + lines[-most:])} for lines in map(_lines, self.pages))
        return Counter(line for page in edges for line in page)


def _lines(page: str) -> list[str]:
    return [line for line in page.splitlines(keepends=True) if line.strip()]


def _unnumbered(line: str) -> str:
    return _DIGITS.sub("0", line.strip())


def _digits(text: str) -> list[str]:
    return _DIGITS.findall(unicodedata.normalize("NFKC", text))
