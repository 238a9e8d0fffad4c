"""One question for monthly files that all raise it, with an answer that holds for later months too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from savefold.baseline.answers import keys_of
from savefold.baseline.columns.marks import ANY_VALUE, kind_of_mark
from savefold.baseline.reading import Reading
from savefold.baseline.series.names import DeliveryName, without_dates
from savefold.baseline.sources.choices import CandidateAnswer, ReadingOrQuestion
from savefold.bundle.data import ReadingInstructions
from savefold.bundle.names import matches
from savefold.common.problems import HOW_TO_CHOOSE, Question

_OF_ANY_MONTH = frozenset(("file", "columns", "scale", "decimal", "overrides", "currency", "date_order"))
"""Other answers name rows or sheets, which the next file may lack."""


def questions_of(results: Mapping[str, ReadingOrQuestion], bills: Set[str]) -> Iterator[Question]:
    asking = defaultdict(list)
    for file, result in results.items():
        if not result.reading:
            asking[_pattern(file) if file in bills else file].append(result)
    for pattern, own in asking.items():
        named = [result for file, result in results.items() if matches(file, pattern)]
        lead = max(own, key=_is_about_marks)
        more_to_come = lead.costs.file in bills and DeliveryName(lead.costs.file).date
        if (named[1:] or more_to_come) and _share_their_answer(lead, own, named):
            yield _for_all(lead, pattern)
        else:
            yield from (result.question for result in own)
    yield from _with_other_signs(results)


def _with_other_signs(results: Mapping[str, ReadingOrQuestion]) -> Iterator[Question]:
    """An answer that turns the signs of all months makes credits of one that comes without the minus."""
    turned = [
        (each.costs, each.reading.total)
        for each in results.values()
        if each.reading and (each.costs.scale or "").startswith("-")
    ]
    giving_costs = {costs.id for costs, total in turned if total > 0}
    for costs, total in turned:
        if total < 0 and costs.id in giving_costs:
            ways = ("Costs", costs.but(scale=(costs.scale or "")[1:])), ("Credits", costs)
            yield Question(
                message=f"{costs.file}: its amounts are positive, unlike those of the other files that "
                f"{costs.concept_file} is about. Are they costs or credits? Choose {HOW_TO_CHOOSE}.",
                file=costs.file,
                candidates=tuple(CandidateAnswer(label, answer, None).choice for label, answer in ways),
            )


def _pattern(file: str) -> str:
    """A month's name may be any word, so it is left open only beside other words."""
    if DeliveryName(file).stem:
        file = re.sub(r"[^\W\d_]+", lambda word: word[0] if without_dates(word[0]) else "*", file)
    return re.sub(r"\d", "?", file)


def _share_their_answer(
    lead: ReadingOrQuestion, asking: Sequence[ReadingOrQuestion], named: Sequence[ReadingOrQuestion]
) -> bool:
    """Each file that the pattern names has the same choices, has made its own, or only lacks the marks."""
    offered = _choices(lead)
    keys = set().union(*offered)

    def fits(other: ReadingOrQuestion) -> bool:
        if not other.reading:
            own = _choices(other)
            return all(each in offered for each in own) and all(each in own for each in offered)
        alike = any(_headers(each) == _headers(other.reading) for each in lead.readings)
        return keys <= keys_of(other.costs).keys() and (alike or not _is_about_marks(lead))

    return (
        bool(offered)
        and keys <= _OF_ANY_MONTH
        and all(each.costs.id == lead.costs.id for each in (named if lead.costs.id else asking))
        and all(map(fits, named))
        and sum(not each.reading for each in named) == len(asking)
    )


def _choices(result: ReadingOrQuestion) -> list[dict[str, object]]:
    """Without what they say of marked rows."""
    answers = (each.costs.but(file="any", negative={}) for each in result.candidates)
    return [keys_of(each.but(where={}) if _selects_by_marks(each) else each) for each in answers]


def _selects_by_marks(costs: ReadingInstructions) -> bool:
    values = [value for each in costs.where.values() for value in each]
    return all(x == ANY_VALUE or (x.startswith("not ") and kind_of_mark(x[4:])) for x in values)


def _is_about_marks(result: ReadingOrQuestion) -> bool:
    return any(each.costs.negative or each.costs.where for each in result.candidates)


def _headers(reading: Reading) -> set[str]:
    return {use.header for account in reading.accounts for use in account.columns}


def _for_all(result: ReadingOrQuestion, pattern: str) -> Question:
    question = result.question
    return question.but(
        message=f"{question.message} The answer holds for every file named `{pattern}`, also later ones.",
        candidates=tuple(
            each._replace(costs=each.costs.but(file=pattern)).choice for each in result.candidates
        ),
    )
