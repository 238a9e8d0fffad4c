"""Reads the facts that a project states, as the kinds that ask for them type them."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from savefold.baseline.lines import Line
from savefold.bundle.data import Project, fact_name
from savefold.bundle.document import Passage
from savefold.catalogue.schema import MAX_VALUE, Fact
from savefold.catalogue.triggers import words_of
from savefold.common.errors import InputError
from savefold.common.text import plain
from savefold.common.values import Range
from savefold.tables.numbers import figure

Stated = str | tuple[str, ...] | Mapping[str, str]

_ANSWERS = {"yes": 1.0, "true": 1.0, "ja": 1.0, "no": 0.0, "false": 0.0, "nei": 0.0}
_EXAMPLES = {"number": "120", "share": "25%", "money": "AMOUNT", "yes_no": "yes", "lines": "[LINE_ID]"}
"""An amount that suits one currency would mislead in another, so none is shown."""


class GroundedFact(NamedTuple):
    """A model-read fact whose quote stands in today's files."""

    name: str
    line: str
    """The id of the line that it is about, for a fact that names lines."""
    value: float
    label: str
    file: str
    quote: str
    passage: Passage
    in_new_context: bool = False
    """The words around its quote are not those that the checker saw."""


def stated_facts(project: Project) -> dict[str, Stated]:
    return {fact_name(name): value for name, value in project.facts.items()}


def example(fact: Fact) -> str:
    value = fact.example or _EXAMPLES[fact.type]
    return f"{{LINE_ID: {value}}}" if fact.by_line else value


def as_written(stated: Stated) -> str:
    if isinstance(stated, Mapping):
        return f"{{{', '.join(f'{key}: {value}' for key, value in stated.items())}}}"
    return stated if isinstance(stated, str) else f"[{', '.join(stated)}]"


def as_range(fact: Fact, stated: Stated, currency: str | None) -> Range:
    """One value, or the project's own low, likely and high."""
    if isinstance(stated, str):
        return Range.exactly(_as_number(fact, stated, currency))
    if not isinstance(stated, Mapping) or set(stated) != {"low", "likely", "high"}:
        raise InputError("it should be one value, or `low`, `likely` and `high`")
    low, likely, high = (_as_number(fact, stated[key], currency) for key in ("low", "likely", "high"))
    if not low <= likely <= high:
        raise InputError("its `low`, `likely` and `high` are not in rising order")
    return Range(low=low, likely=likely, high=high)


def by_name(fact: Fact, stated: Stated, currency: str | None) -> dict[str, float]:
    """For a fact that names lines: its value under each name."""
    if isinstance(stated, Mapping) != fact.by_line:
        raise InputError("it should give a value for each line" if fact.by_line else "it should list lines")
    if isinstance(stated, Mapping):
        return {name: _as_number(fact, value, currency) for name, value in stated.items()}
    return dict.fromkeys([stated] if isinstance(stated, str) else stated, 1.0)


def _as_number(fact: Fact, written: str, currency: str | None) -> float:
    quoted = f"`{written[:60]}`"
    if fact.type == "yes_no":
        if plain(written) not in _ANSWERS:
            raise InputError(f"{quoted} is neither yes nor no")
        return _ANSWERS[plain(written)]
    found = figure(written)
    if found is None or found.value < 0 or (found.percent and fact.type != "share"):
        raise InputError(f"{quoted} is not a number of zero or more, with no unit")
    if found.mark == "?" and not found.percent:
        raise InputError(f"the mark in {quoted} could part either thousands or decimals")
    if currency and found.currency not in (None, currency) and re.search("[A-Z]{3}|[€£]", written):
        raise InputError(f"{quoted} is not in the project's currency, {currency}")
    number = float(found.value / (100 if found.percent else 1))
    most = fact.most or (1 if fact.type == "share" else MAX_VALUE)
    if number > most:
        raise InputError(f"{quoted} is above {f'{most:.0%}' if fact.type == 'share' else f'{most:g}'}")
    return number


def named(name: str, lines: Iterable[Line]) -> list[Line]:
    """The lines with this id or code; failing that, those that hold all of its words.

    Words serve where ids are derived, as in a cloud bill. A bare number or initial is never taken for one.
    """
    lines = list(lines)
    if exact := [line for line in lines if name in (line.id, line.code)]:
        return exact
    if sum(map(str.isalpha, name)) < 3:
        return []
    words = _word_set(name)
    return [
        x for x in lines if words <= _word_set(" ".join((x.description, x.category, *x.attributes.values())))
    ]


@lru_cache(1 << 14)
def _word_set(text: str) -> frozenset[str]:
    return frozenset(words_of(text))
