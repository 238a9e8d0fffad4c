"""What one file gives: its costs or a question, and the amounts in its prose. A bill is read only once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from savefold.baseline.identity import with_content_ids
from savefold.baseline.lines import HeaderMemory, StatedAmount
from savefold.baseline.reading import Reading, Unpriced
from savefold.baseline.series.delivery import deliveries_in
from savefold.baseline.series.frames import as_rows
from savefold.baseline.sources.choices import ReadingOrQuestion
from savefold.baseline.sources.contents import FileContents, contents_of
from savefold.baseline.sources.facts import facts_in
from savefold.baseline.sources.sheets import export_parts, parts_of, read_file
from savefold.baseline.sources.stored import FileReading, packed, unpacked, with_origin
from savefold.bundle.data import ReadingInstructions
from savefold.common.cache import Cache
from savefold.common.errors import InputError
from savefold.common.values import Per, digest
from savefold.tables.formats import is_document
from savefold.tables.formats.markup import markdown_tables


class FileResult(NamedTuple):
    costs: ReadingOrQuestion | None
    """None for a document that holds no costs."""
    amounts: Sequence[StatedAmount] = ()
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class FileReader:
    """All that a file's result depends on, besides its content."""

    file: str
    answers: Sequence[ReadingInstructions]
    remembered: HeaderMemory
    recurs: Per | None
    as_report: bool = False
    """If it shows no money, only a notice is wanted of it, and no question with candidates."""

    def result(self, content: bytes | str, kept: Cache) -> FileResult:
        """Text is that of a note which no concept names."""
        if isinstance(content, str):
            return self._read(content, kept)
        fresh = cache(lambda: self._read(content, kept))
        stored = kept.get("bill", self.file, content, self.recipe, lambda: self._to_store(fresh()))
        if not stored:
            return fresh()
        if fresh.cache_info().currsize and (costs := fresh().costs) and costs.reading:
            reading = replace(costs.reading, lines=with_origin(costs.reading.lines, stored))
            return fresh()._replace(costs=replace(costs, reading=reading))
        reading, amounts, remarks = unpacked(stored)
        return FileResult(ReadingOrQuestion(self.file, self._blank, reading), amounts, remarks)

    @property
    def _blank(self) -> ReadingInstructions:
        return ReadingInstructions(file=self.file)

    @property
    def recipe(self) -> str:
        answers = [(each.model_dump(mode="json"), sorted(each.model_fields_set)) for each in self.answers]
        memory = {header: dict(columns) for header, columns in self.remembered.items()}
        return digest(json.dumps([self.file, answers, memory, self.recurs], sort_keys=True))

    def _to_store(self, result: FileResult) -> bytes:
        """Other files change more often than they are joined by new ones, and are not worth keeping."""
        costs = result.costs
        if costs and costs.reading and not (costs.weak or costs.unproven) and self._is_bill(costs.reading):
            return packed(FileReading(costs.reading, result.amounts, result.remarks))
        return b""

    def _is_bill(self, reading: Reading) -> bool:
        dated = list(deliveries_in({self.file: reading}))
        return bool(dated) and not any(each.is_export or each.has_versions for each in dated)

    def _read(self, content: bytes | str, kept: Cache) -> FileResult:
        found = FileContents([])
        try:
            if isinstance(content, str):
                found = FileContents(markdown_tables(self.file, content), facts_in(self.file, content))
            elif exports := export_parts(self.file, content, self.answers):
                return FileResult(read_file(self.file, exports, self.answers))
            else:
                found = contents_of(self.file, content, kept)
            costs = self._costs_in(found)
        except InputError as error:
            place = f"{self.file}, {error.place}" if error.place else self.file
            message = str(InputError(error.cause, error.cure))
            costs = ReadingOrQuestion(place, self._blank, message=message, weak=self._may_be_prose)
        except ArithmeticError:
            message = "it holds a number too large or too fine to work with. Correct it."
            costs = ReadingOrQuestion(self.file, self._blank, message=message)
        return FileResult(costs, found.amounts, found.remarks)

    @property
    def _may_be_prose(self) -> bool:
        return not self.answers and is_document(self.file)

    def _costs_in(self, found: FileContents) -> ReadingOrQuestion | None:
        if self._may_be_prose and not found.tables:
            return None
        parts = parts_of(found.tables, self._blank, self.remembered, self.recurs)
        is_report = self._may_be_prose and all(part.in_report for part in parts)
        shows_money = any(part.shows_money(found.subject) for part in parts) if is_report else None
        untried = []
        if self.as_report and shows_money is False:
            untried = [part.without_guesses for part in parts if part.without_guesses.is_guesswork]
            parts = [part for part in parts if not part.without_guesses.is_guesswork]
        costs = replace(read_file(self.file, parts, self.answers), shows_money=shows_money)
        if self._may_be_prose and costs.weak and not costs.readings:
            if untried:
                return replace(untried[0], shows_money=False)
            if not isinstance(costs.doubt, Unpriced):
                return None
        if costs.reading and self._is_bill(costs.reading):
            rows = as_rows(with_content_ids(costs.reading.lines))
            return replace(costs, reading=replace(costs.reading, lines=rows))
        return costs
