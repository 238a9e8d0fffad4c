"""The fold: all that earlier verdicts have to say to one run."""

from collections.abc import Sequence
from dataclasses import dataclass

from savefold.common.values import Value
from savefold.learn.verdict import Verdict
from savefold.validate.ground import Ground
from savefold.validate.measure import Candidate
from savefold.validate.result import Adjustment, ValidatedProposal


@dataclass(frozen=True)
class Teaching:
    """A verdict that counts, with the proposal as its expert saw it."""

    number: int
    """The verdict's number in the ledger."""
    verdict: Verdict
    proposal: ValidatedProposal
    confidential: bool
    """The project, or a concept that the proposal rests on, is confidential."""


class Query(Value):
    """What a run wants to know about."""

    project: str

    @classmethod
    def about(cls, ground: Ground, candidates: Sequence[Candidate]) -> "Query":
        return cls(project=ground.bundle.name)


class Lesson(Value):
    text: str


class Assessment(Value):
    acceptance: float = 0.5
    moved_by: tuple[str, ...] = ()
    """Which verdicts moved the chance, in words."""


class Fold(Value):
    def adjustment(self, candidate: Candidate) -> Adjustment | None:
        return None

    def assess(self, proposal: ValidatedProposal) -> Assessment:
        return Assessment()

    def lessons_for(self, proposals: Sequence[ValidatedProposal]) -> tuple[Lesson, ...]:
        return ()
