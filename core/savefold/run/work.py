"""The record of a run in progress: what each step has found, and where the run stopped."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Literal

from savefold.common.problems import Question
from savefold.common.words import counted
from savefold.decide.cover import Cover
from savefold.learn.fold import Fold
from savefold.portfolio.project import Life
from savefold.propose.admit import Admitted
from savefold.propose.model.budget import Stop
from savefold.propose.offers import Offers
from savefold.review.findings import Review
from savefold.run.inputs import Inputs
from savefold.run.outcome import StepSummary
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.solver import SolverError

StepName = Literal["read", "propose", "fold", "validate", "review"]
Observer = Callable[[str], AbstractContextManager[object]]


class Halted(Exception):
    """A step asked a question, or found no solver or a closed project, so no later step is taken."""


@dataclass
class Work:
    inputs: Inputs
    evidence: ProjectEvidence | None = None
    cover: Cover | None = None
    minimum: float = 0
    offers: Offers = field(default_factory=Offers)
    fold: Fold = field(default_factory=Fold)
    admitted: Admitted = field(default_factory=lambda: Admitted((), (), ()))
    review: Review = field(default_factory=Review)
    trace: tuple[StepSummary, ...] = ()
    questions: tuple[Question, ...] = ()
    failure: Stop | None = None

    @property
    def finished(self) -> bool:
        return not self.questions and not self.failure and self.life == "active"

    @property
    def life(self) -> Life:
        sources = self.inputs.sources
        if sources.gone:
            return "removed"
        archived = "/" in sources.folder
        return (
            "closed"
            if archived or (self.evidence and self.evidence.bundle.project.stage == "closed")
            else "active"
        )

    @contextmanager
    def step(self, name: StepName, observe: Observer) -> Iterator[None]:
        with observe(name):
            try:
                yield
            except SolverError as error:
                self.failure = Stop(cause="solver", message=str(error))
        summary = self.failure.message if self.failure else self._summary(name)
        self.trace += (StepSummary(step=name, summary=summary),)
        if not self.finished:
            raise Halted

    def _summary(self, name: StepName) -> str:
        match name:
            case "read":
                assert self.evidence
                notes, lines = len(self.evidence.bundle.concepts), len(self.evidence.baseline.lines)
                return f"{counted(notes, 'note')}, {counted(lines, 'cost line')}"
            case "propose":
                return counted(len(self.offers.candidates), "measure")
            case "fold":
                judged = f"{counted(len(self.inputs.decided), 'idea')} judged in this project"
                return judged if self.inputs.sources.method.learning else "learning is switched off"
            case "validate":
                passed, rejected, small = map(len, self.admitted)
                return f"{passed} validated, {rejected} rejected, {small} too small"
            case "review":
                return counted(len(self.review.findings), "finding")
