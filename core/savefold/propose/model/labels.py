"""The model's suggested answers to a baseline's questions. A suggestion changes no figure."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Literal, NamedTuple, get_args

from pydantic import Field, SkipValidation

from savefold.baseline.confirm import columns_confirmed
from savefold.baseline.read import read_baseline
from savefold.bundle.concept import parse_concept
from savefold.bundle.data import ReadingInstructions
from savefold.bundle.keys import own_keys
from savefold.bundle.read import Bundle
from savefold.common.errors import InputError
from savefold.common.problems import Choice, Notice, Question, typed
from savefold.common.text import plain
from savefold.common.words import counted, money
from savefold.propose.model.consultation import Consultation
from savefold.propose.model.conversation import Conversation, Rounds
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.interface import Answer, StoppedError, as_data
from savefold.propose.model.tools import clip
from savefold.tables.formats import read_tables
from savefold.tables.table import letter, text_of

_QUESTIONS, _CHOICES, _SHEETS, _ROWS, _CELLS, _CITED = 3, 20, 3, 15, 120, 6

_Meaning = Literal["code", "description", "quantity", "unit", "unit_price", "amount", "category"]
Cells = Mapping[str, Mapping[str, str]]
"""Text by sheet and by cell."""


class _ColumnMeaning(Answer):
    column: str = Field(description="Its letter")
    meaning: SkipValidation[_Meaning]


class _Cited(Answer):
    cell: str = Field(description="Such as B2")
    quote: str = Field(description="Its text")


class _Suggestion(Answer):
    reason: str = ""
    choice: int = Field(0, description="The number of a choice, or 0")
    columns: tuple[_ColumnMeaning, ...] = ()
    cells: tuple[_Cited, ...]


class _Offer(NamedTuple):
    choice: Choice
    costs: ReadingInstructions


def suggest(disclosure: Disclosure, rounds: Rounds) -> Consultation:
    notices, stop = [], None
    try:
        for question, cells in islice(_askable(disclosure), _QUESTIONS):
            facts = {
                "question": clip(question.message, 1000),
                "version": disclosure.version,
                "choices": [
                    {"number": number, "label": clip(choice.label, 200), "total": choice.total}
                    for number, choice in enumerate(question.candidates[:_CHOICES], 1)
                ],
                "first_cells": cells,
            }
            suggestion = Conversation(rounds, "labels", _Suggestion).answer(as_data(facts))
            message = _message(suggestion, question, cells, disclosure.bundle)
            notices.append(Notice(message=message, file=question.file))
    except StoppedError as error:
        stop = error.stop
    return Consultation(notices=tuple(notices), stop=stop, trace=tuple(rounds.trace))


def _askable(disclosure: Disclosure) -> Iterator[tuple[Question, Cells]]:
    """The questions about a readable file that touch nothing that stays on the machine."""
    for question in disclosure.whole.baseline.questions:
        words = [question.message, *(f"{one.label}\n{one.concept}" for one in question.candidates)]
        data = disclosure.bundle.assets.get(question.file)
        if data and all(map(disclosure.may_repeat, words)):
            try:
                if cells := _first_cells(question.file, data):
                    yield question, cells
            except InputError:
                continue


def _first_cells(file: str, data: bytes) -> Cells:
    sheets = {}
    for table in islice((table for table in read_tables(file, data) if not table.hidden), _SHEETS):
        cells = (
            (f"{letter(column)}{table.number(at)}", clip(text, 60))
            for at, row in enumerate(islice(table.scan(), _ROWS))
            for column, text in enumerate(map(text_of, row))
            if text
        )
        if found := dict(islice(cells, _CELLS)):
            sheets[clip(table.sheet or file)] = found
    return sheets


def _message(suggestion: _Suggestion, question: Question, cells: Cells, bundle: Bundle) -> str:
    about = f"On the question about {question.file}, the model"
    if (offer := _offer(suggestion, question, bundle)) is None:
        return f"{about} has no answer to suggest."
    cited = [_cited(one, cells) for one in suggestion.cells[:_CITED]]
    if not cited or not all(cited):
        return f"{about} cited no cells, or cells that are not in the file. Its suggestion is left out."
    choice = offer.choice
    total = (
        f", which gives {money(choice.total, bundle.project.currency)}" if choice.total is not None else ""
    )
    count = f" in {counted(choice.line_count, 'line')}" if choice.line_count else ""
    sentences = [
        f'{about} suggests "{choice.label}"{total}{count}.',
        f'Its reason: "{clip(suggestion.reason, 400)}". It cites {", ".join(cited)}.',
    ]
    if "unit_price" in offer.costs.columns or choice not in question.candidates:
        confirms = "confirms" if columns_confirmed(bundle, offer.costs) else "does not confirm"
        sentences.append(f"Quantity x unit price = amount {confirms} these columns.")
    sentences.append("Nothing is used until you save that answer in the bundle.")
    if choice not in question.candidates:
        columns = ", ".join(f"{meaning}: {column}" for meaning, column in offer.costs.columns.items())
        sentences.append(
            f"Write a note with `type: costs`, `file: {question.file}` and `columns: {{{columns}}}`."
        )
    return " ".join(sentences)


def _cited(cited: _Cited, cells: Cells) -> str:
    name, quote = cited.cell.rpartition("!")[2].strip().upper(), plain(cited.quote)
    texts = (sheet.get(name, "") for sheet in cells.values())
    return next((f'{name} "{text}"' for text in texts if quote and quote in plain(text)), "")


def _offer(suggestion: _Suggestion, question: Question, bundle: Bundle) -> _Offer | None:
    """One of the question's own candidates, or else a mapping of columns that the reader can follow."""
    if 1 <= suggestion.choice <= len(question.candidates[:_CHOICES]):
        choice = question.candidates[suggestion.choice - 1]
        keys = own_keys(parse_concept("answer.md", choice.concept), ReadingInstructions.model_fields)
        return _Offer(choice, typed(ReadingInstructions, {"file": question.file, **keys}))
    columns: dict[str, str] = {
        one.meaning: one.column.upper()
        for one in suggestion.columns
        if one.meaning in get_args(_Meaning) and re.fullmatch("[A-Za-z]{1,3}", one.column)
    }
    if not columns:
        return None
    costs = ReadingInstructions(id="answer", file=question.file, columns=columns)
    alone = Bundle(bundle.name, bundle.project, assets={question.file: bundle.assets[question.file]})
    baseline = read_baseline(replace(alone, data=(costs,)))
    if baseline.questions or baseline.total is None:
        return None
    label = ", ".join(f"column {column} as {meaning}" for meaning, column in columns.items())
    figures = {"total": float(baseline.total), "line_count": len(baseline.lines)}
    return _Offer(Choice.model_validate({"label": label, **figures}), costs)
