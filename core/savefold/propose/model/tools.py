"""What the model may look at. Each tool only reads, and its result has a fixed largest size."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from pydantic import Field, ValidationError

from savefold.baseline.lines import Line
from savefold.bundle.concept import Concept
from savefold.bundle.document import Document
from savefold.bundle.navigate import index
from savefold.bundle.read import normal_path
from savefold.bundle.search import search
from savefold.common.text import plain
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.instructions import instruction_in
from savefold.propose.model.interface import Answer, Call, Json, as_data, phrase, schema_of
from savefold.propose.model.items import items_like

PART_CHARACTERS = 4500
"""A page of a PDF that has more comes in parts."""
TURN_CHARACTERS = 12_000
LINES_A_PAGE = 25
PAGES_FOUND = 6
_EXCERPT = 110
_ITEMS_FOUND = 15
LABEL_CHARACTERS = 100


class _OpenConcept(Answer):
    """Read a page of a note, a document or a folder's index."""

    file: str = Field(description="Its path from the project's root")
    page: int | None = None
    part: int | None = None


class _SearchNotes(Answer):
    """Find the pages of notes and documents that hold these words."""

    words: str


class _FindLines(Answer):
    """Find cost lines by id or words, largest first. No words: all lines."""

    words: str
    page: int | None = None


class _FindItems(Answer):
    """Find the price history's items in this line's unit that are like these words, with their prices."""

    line: str
    words: str


TOOLS: Mapping[str, type[Answer]] = {
    "open_concept": _OpenConcept,
    "search_notes": _SearchNotes,
    "find_lines": _FindLines,
    "find_items": _FindItems,
}
"""The input of each method of `Tools` that the model may call. Its docstring is what the model reads."""


def clip(text: str, most: int = LABEL_CHARACTERS) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def line_table(lines: Iterable[Line], disclosure: Disclosure) -> Json:
    """Rows under one header take half the tokens of named fields. An empty column is left out."""
    rows = [
        {
            "id": clip(line.id, 500),
            "description": clip(line.description),
            "quantity": _number(line.quantity and float(line.quantity)),
            "unit": clip(line.unit, 20),
            "unit_price": _number(line.unit_price and float(line.unit_price)),
            "cost": _number(line.cost),
            "per": line.per if len(disclosure.baseline.totals) > 1 else None,
            "category": clip(line.category, 40),
            "max_reduction": disclosure.evidence.bounds(line).max_reduction,
        }
        for line in lines
    ]
    columns = [name for name in (rows[0] if rows else ()) if any(row[name] not in (None, "") for row in rows)]
    return {"columns": columns, "rows": [[row[name] for name in columns] for row in rows]}


def _number(value: object) -> float | None:
    if value is None:
        return None
    number = float(f"{value:.10g}")
    return int(number) if number.is_integer() else number


class Tools:
    def __init__(self, disclosure: Disclosure, *names: str) -> None:
        self._disclosure, self._names = disclosure, names
        self.described: tuple[Json, ...] = tuple(
            {"name": name, "description": TOOLS[name].__doc__, "input_schema": schema_of(TOOLS[name])}
            for name in names
        )
        self.read: set[str] = set()
        """The files that have been shown, whole or in part."""
        self.instruction = ""
        """The first words among them that were addressed to a model."""

    def answer(self, calls: Sequence[Call]) -> tuple[tuple[str, str], ...]:
        results, room = [], TURN_CHARACTERS
        for call in calls:
            result = as_data(self._use(call) if room > 0 else {"error": phrase("no_more_tools")})
            room -= max(len(result), TURN_CHARACTERS // 12)
            results.append((call.id, result))
        return tuple(results)

    def _use(self, call: Call) -> Json:
        if call.name not in self._names:
            return {"error": f"There is no such tool. Use {' or '.join(self._names)}."}
        try:
            given = TOOLS[call.name].model_validate(call.input).model_dump(exclude_none=True)
        except ValidationError:
            return {"error": "The input does not follow the tool's schema."}
        tool: Callable[..., Json] = getattr(self, call.name)
        return tool(**given)

    def open_concept(self, file: str, page: int = 1, part: int = 1, size: int = PART_CHARACTERS) -> Json:
        """A hidden file gets the same answer as a missing one."""
        file, page, part = file[:1000], max(page, 1), max(part, 1)
        if (found := self._file(file) or self._file(unquote(file))) is None:
            return {"error": "There is no such note or document. Cost files are read with find_lines."}
        path, pages = found[0], found[1].pages
        if page > max(len(pages), 1):
            return {"error": f"Its last page is {len(pages)}."}
        text = pages[page - 1] if pages else ""
        shown = {"file": path, "text": self._shown(path, text[(part - 1) * size : part * size])}
        counts = {"pages": len(pages), "parts": math.ceil(len(text) / size)}
        return shown | {name: count for name, count in counts.items() if count > 1}

    def _shown(self, file: str, text: str) -> str:
        self.read.add(file)
        self.instruction = self.instruction or instruction_in(text)
        return text

    def _file(self, file: str) -> tuple[str, Document] | None:
        if (path := normal_path(file.lstrip("/"))) in self._disclosure.bundle.documents:
            return path, self._disclosure.text(path)
        note = self._concept(file)
        return (note.file, Document.of_text(self._disclosure.scrub(note.text))) if note else None

    def _concept(self, file: str) -> Concept | None:
        bundle = self._disclosure.bundle
        path = normal_path(file.lstrip("/"))
        if note := bundle.note(path):
            return note
        listing = index(bundle, path.removesuffix("index.md"))
        return listing if listing.text or listing.file == "index.md" else None

    def search_notes(self, words: str) -> Json:
        hits, count = search(self._texts, words[:200], PAGES_FOUND)
        found = [
            {"file": clip(file, 500), "page": page, "excerpt": self._shown(file, passage.excerpt(_EXCERPT))}
            for file, page, passage in hits
        ]
        if hits and not count:
            return {"notes": found, "more": "No page holds all the words. These hold some."}
        return {
            "notes": found,
            **({"more": f"{count} pages hold them. Add a word."} if count > len(hits) else {}),
        }

    def find_items(self, line: str, words: str) -> Json:
        if (found := self._disclosure.baseline.by_id.get(line.strip())) is None:
            return {"error": "There is no such line."}
        items = islice(items_like(found, words[:200], self._disclosure), _ITEMS_FOUND)
        return {"items": [[clip(item.label, 200), _number(item.median)] for item in items]}

    def find_lines(self, words: str, page: int = 1) -> Json:
        exact, wanted = self._disclosure.baseline.by_id.get(words.strip()), plain(words[:200]).split()
        found = [exact] if exact else [line for line, text in self._lines if all(w in text for w in wanted)]
        shown = found[max(page - 1, 0) * LINES_A_PAGE :][:LINES_A_PAGE]
        return {"found": len(found), **line_table(shown, self._disclosure)}

    @cached_property
    def _texts(self) -> Mapping[str, Document]:
        bundle = self._disclosure.bundle
        files = (*(note.file for note in bundle.concepts.values()), *bundle.documents)
        return {file: self._disclosure.text(file) for file in files}

    @cached_property
    def _lines(self) -> Sequence[tuple[Line, str]]:
        lines = sorted(self._disclosure.baseline.lines, key=lambda line: -line.cost)
        return [(line, plain(f"{line.id} {line.description} {line.category}")) for line in lines]
