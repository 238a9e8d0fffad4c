"""What a proposer hands to the validator."""

from dataclasses import dataclass

from savefold.common.problems import Notice, Question
from savefold.common.values import Per, Value
from savefold.validate.measure import Candidate
from savefold.validate.result import Rejection


class NearMiss(Value):
    """A rule that nearly fired, and why it did not."""

    kind: str
    title: str
    reason: str
    lines: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """The facts that it asks for. Unlike a question, this blocks nothing."""
    worth: float | None = None
    """What the answer could be worth."""
    per: Per = "once"


@dataclass(frozen=True)
class Offers:
    candidates: tuple[Candidate, ...] = ()
    near_misses: tuple[NearMiss, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    notices: tuple[Notice, ...] = ()
    questions: tuple[Question, ...] = ()

    def __add__(self, other: "Offers") -> "Offers":
        return Offers(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )
