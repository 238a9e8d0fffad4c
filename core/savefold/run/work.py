"""The work in progress that steps hand on, and the function that walks them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from savefold.common.problems import Question
from savefold.learn.fold import Fold
from savefold.propose.admit import Admitted
from savefold.propose.model.consultation import Stop
from savefold.propose.offers import Offers
from savefold.review.findings import Review
from savefold.run.inputs import Inputs
from savefold.run.outcome import Traced
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.solver import SolverError


@dataclass(frozen=True)
class Work:
    inputs: Inputs
    evidence: ProjectEvidence | None = None
    minimum: float = 0
    offers: Offers = field(default_factory=Offers)
    fold: Fold = field(default_factory=Fold)
    admitted: Admitted = field(default_factory=lambda: Admitted((), (), ()))
    review: Review = field(default_factory=Review)
    trace: tuple[Traced, ...] = ()
    questions: tuple[Question, ...] = ()
    failure: Stop | None = None


class Done(NamedTuple):
    """What a step hands back. Any question ends the run."""

    work: Work
    summary: str
    questions: tuple[Question, ...] = ()


Step = Callable[[Work], Done]
Observer = Callable[[str], AbstractContextManager[object]]


def walk(work: Work, steps: Sequence[Step], observe: Observer = nullcontext) -> Work:
    """Stops at the first step that asks a question or finds no solver."""
    for step in steps:
        with observe(step.__name__):
            try:
                work, summary, questions = step(work)
            except SolverError as error:
                summary, questions = str(error), ()
                work = replace(work, failure=Stop(cause="solver", message=summary))
        trace = (*work.trace, Traced(step=step.__name__, summary=summary))
        work = replace(work, trace=trace, questions=questions)
        if questions or work.failure:
            break
    return work
