"""Which lines a question is about: by its words, or by the model's choice. Code adds them up."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated, NamedTuple

from pydantic import Field

from savefold.baseline.lines import Baseline, Line
from savefold.common.packaged import packaged_yaml
from savefold.common.words import listed
from savefold.propose.model.conversation import Conversation, Rounds
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.interface import Answer, as_data
from savefold.propose.model.tools import Tools, clip, line_table
from savefold.tables.words import normalise_words

LINES_SHOWN = 80
_INSIDE_FROM = 5
"""A word this long is also found inside a compound, as `asfalt` in `slitelagsasfalt`."""
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ies|es|ed|y)$|(?<=\w{2}[^s])s$")
_INITIALS = re.compile(r"\b[a-z](?: [a-z]\b)+")
"""`B.B.C.` is asked for as `BBC`."""


class AskedLines(NamedTuple):
    lines: tuple[Line, ...]
    notices: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    """The question's words that no line holds."""


class _Listed(Answer):
    lines: tuple[Annotated[str, Field(description="A cost line's id")], ...]


class _Matched(_Listed):
    matching: tuple[str, ...] | None = Field(
        None, description="Phrases. Every line that holds all the words of one is added"
    )


def by_words(question: str, baseline: Baseline) -> AskedLines:
    """A line must hold all the words of one part of the question. `and`, `or` and commas part it."""
    texts = [(line, _text(line)) for line in (*baseline.lines, *baseline.rows)]
    tokens = [token.strip("?!.,;:\"'") for token in question.split()]
    ids = {token for token in tokens if token in baseline.by_id and not token.isalpha()}
    rest = " ".join(raw for raw, token in zip(question.split(), tokens, strict=True) if token not in ids)
    parts = [words for part in _parts(rest) if (words := [w for w in part if w not in _listed("ignored")])]
    if not parts and not ids:
        return AskedLines(
            baseline.lines, ("The question names nothing in particular, so every line counts.",)
        )
    notices, unknown = [], list[str]()
    for words in parts:
        holding = {word: {line.id for line, text in texts if _holds(text, word)} for word in words}
        for word in (word for word, found in holding.items() if not found):
            holding[word] = _by_file(word, baseline)
        known = [found for found in holding.values() if found]
        notices += [f'No line mentions "{word}".' for word, found in holding.items() if not found]
        unknown += [word for word, found in holding.items() if not found]
        if known and not set.intersection(*known):
            notices.append(
                f'No line holds all of "{" ".join(words)}". Join the words by "or" to add them up.'
            )
        ids |= set.intersection(*known) if known else set()
    notices += filter(None, (_others_in_files(words[0], ids, baseline) for words in parts if not words[1:]))
    return AskedLines(tuple(line for line, _ in texts if line.id in ids), tuple(notices), tuple(unknown))


def _by_file(word: str, baseline: Baseline) -> set[str]:
    """A bill's rows may not say what its file or folder does, as in `water/2026-01.csv`."""
    rows = baseline.rows if word.isalpha() else ()
    files = {row.source.file for row in rows}
    named = {file for file in files if _holds(f" {normalise_words(file.rpartition('.')[0])} ", word)}
    return {row.id for row in rows if row.source.file in named}


def _others_in_files(word: str, chosen: set[str], baseline: Baseline) -> str:
    """The grid fee in `power/` may be meant too."""
    named = _by_file(word, baseline) - chosen
    others = [
        row for row in baseline.rows if row.id in named and baseline.line_of_row[row.id].id not in chosen
    ]
    names = listed(list(dict.fromkeys(row.description for row in others)), most=3)
    return f'Files that are named for "{word}" also hold {names}, which is not counted.' if others else ""


def names_nothing(words: str) -> bool:
    return all(word in _listed("ignored") for part in _parts(words) for word in part)


def by_model(question: str, disclosure: Disclosure, rounds: Rounds) -> AskedLines:
    """Raises `StoppedError`."""
    baseline = disclosure.baseline
    many = len(baseline.lines) > LINES_SHOWN
    likely = {line.id for line in by_words(question, baseline).lines} if many else set()
    shown = sorted(baseline.lines, key=lambda line: (line.id not in likely, -line.cost))[:LINES_SHOWN]
    facts = {"question": question, "version": disclosure.version, "line_count": len(baseline.lines)}
    form, tools = (_Matched, Tools(disclosure, "find_lines")) if many else (_Listed, None)
    conversation = Conversation(rounds, "ask", form, tools)
    choice = conversation.answer(as_data({**facts, "lines": line_table(shown, disclosure)}))
    ids, matching = set(choice.lines), choice.matching if isinstance(choice, _Matched) else None
    phrases = [words for text in (matching or ())[:20] if (words := normalise_words(text).split())]
    notices = [
        f"The model named `{clip(id)}`, which is no line." for id in sorted(ids - baseline.by_id.keys())
    ]
    lines = tuple(line for line in baseline.lines if line.id in ids or _fits(line, phrases))
    return AskedLines(lines, tuple(notices[:5]))


@cache
def _listed(name: str) -> frozenset[str]:
    words = packaged_yaml(__package__, "question_words.yaml")
    return frozenset(normalise_words(words[name]).split())


def _parts(question: str) -> Iterable[list[str]]:
    for clause in re.split("[,;&+]", question):
        part: list[str] = []
        for word in normalise_words(clause).split():
            if word in _listed("parting"):
                yield part
                part = []
            else:
                part.append(word)
        yield part


def _text(line: Line) -> str:
    text = " ".join((line.description, line.category, line.code, *line.attributes.values()))
    words = normalise_words(text)
    return " ".join(("", words, *(found.replace(" ", "") for found in _INITIALS.findall(words)), ""))


def _holds(text: str, word: str) -> bool:
    stem = _ENDING.sub("", word)
    if len(stem) >= _INSIDE_FROM and stem.isalpha():
        return stem in text
    return any(f" {stem}{ending} " in text for ending in ("", "s", "e", "es", "ed", "ing", "y", "ies"))


def _fits(line: Line, phrases: Sequence[Sequence[str]]) -> bool:
    return any(all(_holds(_text(line), word) for word in words) for words in phrases)
