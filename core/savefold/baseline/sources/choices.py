"""Tries each answer to a question, so that a candidate shows the total that saving it will give."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from savefold.baseline.answers import concept_text, extended
from savefold.baseline.reading import Ambiguous, Provable, Reading, Remark, Topic, Unreconciled, exact
from savefold.bundle.data import ReadingInstructions
from savefold.common.problems import HOW_TO_CHOOSE, Choice, Question

MAX_CANDIDATES = 64
_ROWS_TRIED = 1_000_000
"""Beyond this many rows in all, further candidates are offered without their totals."""


class CandidateAnswer(NamedTuple):
    label: str
    costs: ReadingInstructions
    reading: Reading | None
    leads_from: str = ""
    """The label of the answer that this one goes on from, where it answers a further question."""

    @property
    def choice(self) -> Choice:
        reading = self.reading
        return Choice(
            label=self.label,
            total=float(reading.total) if reading else None,
            line_count=len(reading.lines) if reading else None,
            concept=concept_text(self.costs),
        )


def distinct(candidates: Iterable[CandidateAnswer]) -> tuple[CandidateAnswer, ...]:
    """Those that give the same money for the same time are one. Those with a negative total come last."""
    found: dict[object, CandidateAnswer] = {}
    for each in candidates:
        key: object = each.label
        if reading := each.reading:
            yearly = round(sum(line.cost for line in reading.lines if line.per == "yearly"), 2)
            last = max((line.date for line in reading.lines if line.date), default=None)
            key = reading.total, yearly, frozenset(reading.currencies), last
        found.setdefault(key, each)
    return tuple(sorted(found.values(), key=lambda each: bool(each.reading and each.reading.total <= 0)))


def is_confirmed(reading: Reading | None) -> bool:
    """Whether a printed total equals the lines."""
    return reading is not None and all(account.total_confirmed for account in reading.accounts)


def has_cents(reading: Reading) -> bool:
    """Whether the amounts look like money: some have two decimals, and none has more."""
    return {1 if line.amount * 100 % 1 else 2 for line in reading.lines if line.amount * 10 % 1} == {2}


@dataclass(frozen=True)
class ReadingOrQuestion:
    """A reading, or else a question with its candidates."""

    place: str
    costs: ReadingInstructions
    reading: Reading | None = None
    message: str = ""
    candidates: tuple[CandidateAnswer, ...] = ()
    weak: bool = False
    """The file or the table may hold no costs at all."""
    doubt: Ambiguous | None = None
    shows_money: bool | None = None
    """For a report: whether one of its tables shows that its figures are money."""

    @property
    def unproven(self) -> bool:
        return self.shows_money is False

    @property
    def is_guesswork(self) -> bool:
        """Nothing shows which of several columns holds the amounts, if any does."""
        return self.weak and self.doubt is not None and len(self.doubt.options) > 1

    @property
    def may_be_no_costs(self) -> bool:
        if self.shows_money is not None:
            return not self.shows_money
        return self.weak or bool(self.reading and self.reading.vague)

    @property
    def why_not_counted(self) -> str:
        """For one that `may_be_no_costs`."""
        total = f", which add up to {exact(self.reading.total)}," if self.reading else ""
        why = f"{self.place}: {self.message}"
        if self.readings or (self.unproven and (self.is_guesswork or not self.weak)):
            why = f"{self.costs.file}: nothing shows that its figures{total} are costs."
        elif not self.doubt:  # It cannot be read, and no concept would help.
            return f"{why} It is not counted."
        return f"{why} It is not counted; to count it, name it in a `costs` concept."

    @property
    def as_it_stands(self) -> Reading | None:
        """The reading, even if a printed total disagrees with it."""
        return self.doubt.reading if isinstance(self.doubt, Unreconciled) else self.reading

    @property
    def readings(self) -> list[Reading]:
        return [self.reading] if self.reading else [each.reading for each in self.candidates if each.reading]

    @property
    def question(self) -> Question:
        message = f"{self.place}: {self.message}"
        if self.candidates:
            message += f" Choose {HOW_TO_CHOOSE}."
        return Question(
            message=message, file=self.costs.file, candidates=tuple(each.choice for each in self.candidates)
        )


@dataclass
class _Trial:
    read: Callable[[ReadingInstructions], Reading]
    tries: int

    def candidates(
        self, before: str, costs: ReadingInstructions, doubt: Ambiguous, depth: int
    ) -> Iterator[CandidateAnswer]:
        """An answer that leads to another question is offered with each answer to that one."""
        for label, keys in doubt.options:
            label, answer = f"{before}; {label}" if before else label, extended(costs, keys)
            self.tries -= 1
            try:
                reading = self.read(answer) if self.tries >= 0 else None
            except Ambiguous as further:
                if isinstance(doubt, Provable) and isinstance(further, Unreconciled):
                    further.options = further.options[:1]  # Another answer may agree with the total as it is.
                if (
                    further.options
                    and depth < 2
                    and len(further.options) * len(doubt.options) <= MAX_CANDIDATES
                ):
                    yield from self.candidates(label, answer, further, depth + 1)
                else:
                    yield CandidateAnswer(label, answer, None)
                continue
            if reading and reading.sections:
                for section in reading.sections:
                    if (part := self.read(answer.but(section=section))).total != reading.total:
                        yield CandidateAnswer(f"{label}: {section}", answer.but(section=section), part)
                label += ": all operating costs"
            yield CandidateAnswer(label, answer, reading, before)


def explore(
    place: str,
    read: Callable[[ReadingInstructions], Reading],
    costs: ReadingInstructions,
    size: int,
    guesses: bool = True,
) -> ReadingOrQuestion:
    """Without `guesses`, a question that is guesswork has no candidates."""
    try:
        return ReadingOrQuestion(place, costs, read(costs))
    except Ambiguous as doubt:
        question = ReadingOrQuestion(place, costs, None, doubt.message, (), doubt.weak, doubt)
        if question.is_guesswork and not guesses:
            return question
        trial = _Trial(read, max(_ROWS_TRIED // max(size, 1), 3))
        found = tuple(islice(trial.candidates("", costs, doubt, 0), MAX_CANDIDATES))
        if settled := _needs_no_answer(place, doubt, found, costs):
            return ReadingOrQuestion(place, costs, settled)
        return replace(question, candidates=distinct(found))


def _needs_no_answer(
    place: str, doubt: Ambiguous, found: Sequence[CandidateAnswer], costs: ReadingInstructions
) -> Reading | None:
    """The reading to use where every answer gives the same, or the table itself proves one."""
    different = distinct(found)
    if len(found) != len(doubt.options) or isinstance(doubt, Unreconciled):
        return None
    direct = [extended(costs, keys) for _, keys in doubt.options]
    proved = [each for each in different if is_confirmed(each.reading)]
    if len(found) > 1 and len(different) == 1 and not doubt.weak:
        taken = max(found, key=lambda each: is_confirmed(each.reading))
        why = "every other reading gives the same total"
    elif isinstance(doubt, Provable) and len(proved) == 1 and all(each.reading for each in found):
        (taken,), why = proved, "only that agrees with its printed total"
    elif (
        doubt.weak
        and len(found) == 1
        and (only := found[0].reading)
        and (costs.sheets or (proved and has_cents(only)))
    ):
        (taken,), why = found, "no other column could hold its amounts"
    else:
        return None
    if not (reading := taken.reading) or taken.costs not in direct:  # It led to a further question.
        return None
    # No person gave this answer, so it is not credited to one, and other files do not learn it.
    basis, confidence = ("arithmetic", 1.0) if proved else ("content", 0.6)
    accounts = [
        account._replace(
            columns=tuple(
                use._replace(basis=basis, confidence=confidence)
                if use.basis == "answer" and not costs.columns
                else use
                for use in account.columns
            )
        )
        for account in reading.accounts
    ]
    remark = Remark(Topic.COLUMNS, f'{place}: it is read as "{taken.label}", since {why}.')
    learnt = reading.learnt if costs.columns else {}
    return replace(reading, accounts=accounts, notices=[remark, *reading.notices], learnt=learnt)
