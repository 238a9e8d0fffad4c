"""One question for monthly files that all raise it, with an answer that holds for later months too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from savefold.baseline.answers import keys_of
from savefold.baseline.series.names import DeliveryName, without_dates
from savefold.baseline.sources.choices import ReadingOrQuestion
from savefold.bundle.names import matches
from savefold.common.problems import Question

_OF_ANY_MONTH = frozenset(("file", "columns", "scale", "decimal", "negative", "currency", "date_order"))
"""Other answers name rows or sheets, which the next file may lack."""


def questions_of(results: Mapping[str, ReadingOrQuestion], bills: Set[str]) -> Iterator[Question]:
    asking = defaultdict(list)
    for file, result in results.items():
        if not result.reading:
            asking[_pattern(file) if file in bills else file].append(result)
    for pattern, own in asking.items():
        named = [result for file, result in results.items() if matches(file, pattern)]
        if named[1:] and _share_their_answer(own, named):
            yield _for_all(own[0], pattern)
        else:
            yield from (result.question for result in own)


def _pattern(file: str) -> str:
    """A month's name may be any word, so it is left open only beside other words."""
    if DeliveryName(file).stem:
        file = re.sub(r"[^\W\d_]+", lambda word: word[0] if without_dates(word[0]) else "*", file)
    return re.sub(r"\d", "?", file)


def _share_their_answer(asking: Sequence[ReadingOrQuestion], named: Sequence[ReadingOrQuestion]) -> bool:
    """Each file that the pattern names has the same choices, or has made its own."""

    def choices(result: ReadingOrQuestion) -> list[dict[str, object]]:
        return [keys_of(each.costs.but(file="any")) for each in result.candidates]

    offered = choices(asking[0])
    keys = set().union(*offered)
    return (
        bool(offered)
        and keys <= _OF_ANY_MONTH
        and not any(each.costs.id for each in asking)
        and all(
            keys <= keys_of(each.costs).keys() if each.reading else choices(each) == offered for each in named
        )
        and sum(not each.reading for each in named) == len(asking)
    )


def _for_all(result: ReadingOrQuestion, pattern: str) -> Question:
    question = result.question
    return question.but(
        message=f"{question.message} The answer holds for every file named `{pattern}`, also later ones.",
        candidates=tuple(
            each._replace(costs=each.costs.but(file=pattern)).choice for each in result.candidates
        ),
    )
