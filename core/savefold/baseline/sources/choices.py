"""Tries each answer to a question, so that a candidate shows the total that saving it will give."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from savefold.baseline.answers import concept_text, extended
from savefold.baseline.reading import Ambiguous, Reading
from savefold.bundle.data import ReadingInstructions
from savefold.common.problems import Choice, Question

MAX_CANDIDATES = 64
_ROWS_TRIED = 1_000_000
"""Beyond this many rows in all, further candidates are offered without their totals."""


class CandidateAnswer(NamedTuple):
    label: str
    costs: ReadingInstructions
    reading: Reading | None

    @property
    def choice(self) -> Choice:
        reading = self.reading
        return Choice(
            label=self.label,
            total=float(reading.total) if reading else None,
            line_count=len(reading.lines) if reading else None,
            concept=concept_text(self.costs),
        )


@dataclass
class ReadingOrQuestion:
    """A reading, or else a question with its candidates."""

    place: str
    costs: ReadingInstructions
    reading: Reading | None = None
    message: str = ""
    candidates: tuple[CandidateAnswer, ...] = ()
    weak: bool = False

    @property
    def readings(self) -> list[Reading]:
        return [self.reading] if self.reading else [each.reading for each in self.candidates if each.reading]

    @property
    def question(self) -> Question:
        message = f"{self.place}: {self.message}"
        if self.candidates:
            answer = (
                f"in place of {self.costs.concept_file}" if self.costs.id else "as a .md file in the bundle"
            )
            message += f" Save one candidate's concept {answer}."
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
            label, answer = f"{before}{label}", extended(costs, keys)
            self.tries -= 1
            try:
                reading = self.read(answer) if self.tries >= 0 else None
            except Ambiguous as further:
                if (
                    further.options
                    and depth < 2
                    and len(further.options) * len(doubt.options) <= MAX_CANDIDATES
                ):
                    yield from self.candidates(f"{label}; ", answer, further, depth + 1)
                else:
                    yield CandidateAnswer(label, answer, None)
                continue
            if reading and reading.sections:
                for section in reading.sections:
                    if (part := self.read(answer.but(section=section))).total != reading.total:
                        yield CandidateAnswer(f"{label}: {section}", answer.but(section=section), part)
                label += ": all operating costs"
            yield CandidateAnswer(label, answer, reading)


def explore(
    place: str, read: Callable[[ReadingInstructions], Reading], costs: ReadingInstructions, size: int
) -> ReadingOrQuestion:
    try:
        return ReadingOrQuestion(place, costs, read(costs))
    except Ambiguous as doubt:
        trial = _Trial(read, max(_ROWS_TRIED // max(size, 1), 3))
        found = tuple(islice(trial.candidates("", costs, doubt, 0), MAX_CANDIDATES))
        return ReadingOrQuestion(place, costs, None, doubt.message, found, doubt.weak)
