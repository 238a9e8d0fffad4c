"""What the model may look at. Each tool only reads, and its result has a fixed largest size."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from urllib.parse import unquote

from pydantic import Field, ValidationError

from savefold.baseline.lines import Line
from savefold.bundle.concept import Concept
from savefold.bundle.navigate import index
from savefold.bundle.read import normal_path
from savefold.common.text import plain
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.interface import Answer, Call, Json, as_data, phrase, schema_of

PAGE_CHARACTERS = 3000
TURN_CHARACTERS = 12_000
LINES_A_PAGE = 25
NOTES_FOUND = 8
LABEL_CHARACTERS = 100


class _OpenConcept(Answer):
    """Read a note, or a folder's index. A long one comes in pages."""

    file: str = Field(description="Its path from the project's root")
    page: int | None = None


class _SearchNotes(Answer):
    """Find the notes that hold all of these words."""

    words: str


class _FindLines(Answer):
    """Find cost lines by id or words, largest first. No words: all lines."""

    words: str
    page: int | None = None


TOOLS: Mapping[str, type[Answer]] = {
    "open_concept": _OpenConcept,
    "search_notes": _SearchNotes,
    "find_lines": _FindLines,
}
"""The input of each method of `Tools` that the model may call. Its docstring is what the model reads."""


def clip(text: str, most: int = LABEL_CHARACTERS) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def excerpt(text: str, words: str, around: int) -> str:
    """The words with what stands before and after them, or nothing if they are not there."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).split())
    folded, wanted = spaced.casefold(), plain(words)
    if (at := folded.find(wanted)) < 0:
        return ""
    shown = spaced if len(spaced) == len(folded) else folded
    return shown[max(0, at - around) : at + min(len(wanted), around) + around]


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
        """The notes that have been shown, whole or in part."""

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

    def open_concept(self, file: str, page: int = 1, size: int = PAGE_CHARACTERS) -> Json:
        """A hidden note gets the same answer as a missing one."""
        file, page = file[:1000], max(page, 1)
        if (note := self._concept(file) or self._concept(unquote(file))) is None:
            return {"error": "There is no such note. Cost files are read with find_lines."}
        self.read.add(note.file)
        text = self._disclosure.scrub(note.text)
        shown = {"file": note.file, "text": text[(page - 1) * size : page * size]}
        return shown if len(text) <= size else {**shown, "pages": math.ceil(len(text) / PAGE_CHARACTERS)}

    def _concept(self, file: str) -> Concept | None:
        bundle = self._disclosure.bundle
        path = normal_path(file.lstrip("/"))
        if note := bundle.note(path):
            return note
        listing = index(bundle, path.removesuffix("index.md"))
        return listing if listing.text or listing.file == "index.md" else None

    def search_notes(self, words: str) -> Json:
        found, wanted = [], plain(words[:200]).split()
        for note, whole in self._notes:
            if wanted and all(word in whole for word in wanted):
                text = self._disclosure.scrub(note.text)
                if all(word in f"{plain(note.file)} {plain(text)}" for word in wanted):
                    self.read.add(note.file)
                    found.append({"file": clip(note.file, 500), "excerpt": excerpt(text, wanted[0], 100)})
            if len(found) == NOTES_FOUND:
                return {"notes": found, "more": "There may be more. Add a word."}
        return {"notes": found}

    def find_lines(self, words: str, page: int = 1) -> Json:
        exact, wanted = self._disclosure.baseline.by_id.get(words.strip()), plain(words[:200]).split()
        found = [exact] if exact else [line for line, text in self._lines if all(w in text for w in wanted)]
        shown = found[max(page - 1, 0) * LINES_A_PAGE :][:LINES_A_PAGE]
        return {"found": len(found), **line_table(shown, self._disclosure)}

    @cached_property
    def _notes(self) -> Sequence[tuple[Concept, str]]:
        notes: Mapping[str, Concept] = self._disclosure.bundle.concepts
        return [(note, plain(f"{note.file} {note.text}")) for note in notes.values()]

    @cached_property
    def _lines(self) -> Sequence[tuple[Line, str]]:
        lines = sorted(self._disclosure.baseline.lines, key=lambda line: -line.cost)
        return [(line, plain(f"{line.id} {line.description} {line.category}")) for line in lines]
