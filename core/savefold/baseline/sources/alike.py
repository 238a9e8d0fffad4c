"""Monthly files that are alike count alike, and share one question, whose answer holds for later months."""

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

_DOWNLOAD = re.compile(r" ?\(\d{1,3}\)(?=\.\w+$)")
"""A browser numbers the files that it fetches under one name."""
_OF_ANY_MONTH = frozenset(
    ("file", "columns", "scale", "decimal", "overrides", "currency", "date_order", "negative", "where")
)
"""Other answers name rows or sheets, which the next file may lack."""


def questions_of(results: Mapping[str, ReadingOrQuestion], bills: Set[str]) -> Iterator[Question]:
    asking = defaultdict(list)
    fetched_again = {_DOWNLOAD.sub("", file) for file in results if _DOWNLOAD.search(file)}
    for file, result in results.items():
        if not result.reading:
            asking[pattern_for(file, fetched_again) if file in bills else file].append(result)
    for pattern, own in asking.items():
        named = [result for file, result in results.items() if matches(file, pattern)]
        lead = max(own, key=_breadth)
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
            ways = (
                ("Costs", costs.but(scale=(costs.scale or "")[1:])),
                ("Credits", costs),
                ("Neither: leave it out", costs.but(ignore=True)),
            )
            yield Question(
                message=f"{costs.file}: its amounts are positive, unlike those of the other files that "
                f"{costs.concept_file} is about. Are they costs or credits? Choose {HOW_TO_CHOOSE}.",
                file=costs.file,
                candidates=tuple(CandidateAnswer(label, answer, None).choice for label, answer in ways),
            )


def pattern_for(file: str, fetched_again: Set[str] = frozenset()) -> str:
    """A month's name may be any word, so it is left open only beside other words."""
    if (first := _DOWNLOAD.sub("", file)) in fetched_again:
        file = "*.".join(first.rsplit(".", 1))
    if DeliveryName(file).stem:
        file = re.sub(r"[^\W\d_]+", lambda word: word[0] if without_dates(word[0]) else "*", file)
    return re.sub(r"\d", "?", file)


def _share_their_answer(
    lead: ReadingOrQuestion, asking: Sequence[ReadingOrQuestion], named: Sequence[ReadingOrQuestion]
) -> bool:
    """Each file that the pattern names has the lead's choices, has made its own, or has no need of them."""
    offered = _choices(lead)
    keys = set().union(*offered)

    def fits(other: ReadingOrQuestion) -> bool:
        if not other.reading:
            own = _choices(other)
            return bool(own) and all(any(_settles(each, mine) for mine in own) for each in offered)
        alike = any(_headers(each) == _headers(other.reading) for each in lead.readings)
        unanswered = keys - keys_of(other.costs).keys()
        # Its columns may happen to be equal, or it may have as many refunds as charges.
        harmless = {"columns", "scale"} if other.reading.total < 0 else {"columns"}
        return unanswered <= harmless if alike else not (unanswered or _is_about_marks(lead))

    return (
        bool(offered)
        and all(each.costs.id == lead.costs.id for each in (named if lead.costs.id else asking))
        and all(map(fits, named))
        and sum(not each.reading for each in named) == len(asking)
    )


def _settles(answer: Mapping[str, object], other: Mapping[str, object]) -> bool:
    return all(answer.get(key) == value for key, value in other.items())


def _choices(result: ReadingOrQuestion) -> list[dict[str, object]]:
    """Those that could hold for any month, without what they say of marked rows."""
    answers = (each.costs for each in result.candidates if _is_for_any_month(each.costs))
    return [keys_of(each.but(file="any", negative={}, where={})) for each in answers]


def _is_for_any_month(costs: ReadingInstructions) -> bool:
    values = [value for each in costs.where.values() for value in each]
    by_marks = all(x == ANY_VALUE or (x.startswith("not ") and kind_of_mark(x[4:])) for x in values)
    return by_marks and keys_of(costs).keys() <= _OF_ANY_MONTH


def _is_about_marks(result: ReadingOrQuestion) -> bool:
    answers = (each.costs for each in result.candidates if _is_for_any_month(each.costs))
    return any(each.negative or each.where for each in answers)


def _breadth(result: ReadingOrQuestion) -> tuple[int, bool, int]:
    """The month that leaves most open asks for them all."""
    return len(set().union(*_choices(result))), _is_about_marks(result), len(result.candidates)


def _headers(reading: Reading) -> set[str]:
    return {use.header for account in reading.accounts for use in account.columns}


def _for_all(result: ReadingOrQuestion, pattern: str) -> Question:
    question = result.question
    candidates = (
        each._replace(costs=each.costs.but(file=pattern))
        if _is_for_any_month(each.costs)
        else each._replace(label=f"{each.label} (for this file only)")
        for each in result.candidates
    )
    return question.but(
        message=f"{question.message} The answer holds for every file named `{pattern}`, also later ones.",
        candidates=tuple(each.choice for each in candidates),
    )


def unlike_the_rest(doubtful: Sequence[str], results: Mapping[str, ReadingOrQuestion]) -> list[str]:
    """A round figure is a cost too, where another month with the same name and headers counts."""

    def kind(file: str) -> tuple[str, frozenset[str]] | None:
        reading = results[file].reading
        return (DeliveryName(file).stem, frozenset(_headers(reading))) if reading else None

    counted = set(map(kind, results.keys() - set(doubtful))) - {None} if doubtful else set()
    return [file for file in doubtful if kind(file) not in counted]
