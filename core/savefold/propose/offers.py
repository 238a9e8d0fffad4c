"""What a proposer works from, and what it hands to the validator."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from savefold.catalogue.kinds import Catalogue
from savefold.catalogue.schema import FactType
from savefold.common.problems import Notice, Question
from savefold.common.values import Per, Value
from savefold.decide.cover import Cover
from savefold.method import Policy
from savefold.prices.reference import PriceReference
from savefold.prices.suggest import UncheckedLine
from savefold.propose.detectors.detection import Searched
from savefold.propose.model.consultation import Consultation
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate
from savefold.validate.result import Rejection


@dataclass(frozen=True)
class ProposerInputs:
    evidence: ProjectEvidence
    catalogue: Catalogue
    prices: PriceReference
    policy: Policy
    minimum: float = 0
    """A smaller saving is not worth offering."""
    consultation: Consultation | None = None
    cover: Cover | None = None
    minimum_is_set: bool = False
    """The settings state it, so no proposer may use a lower one of its own."""
    searches: dict[int, Searched] = field(default_factory=dict)
    """What the detectors have found so far, by the identity of the baseline that they searched."""


class WantedFact(Value):
    """A fact that a rule waits for, with what it takes to ask a person for it."""

    name: str
    type: FactType
    means: str
    example: str
    most: float | None = None
    by_line: bool = False
    lines: Mapping[str, str] = {}
    """Where it names lines: the descriptions of the largest that it can name, by id."""


class NearMiss(Value):
    """A rule that nearly fired, and why it did not."""

    kind: str
    title: str
    reason: str
    lines: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """The lines' descriptions that stand in `reason`."""
    needs: tuple[str, ...] = ()
    """The facts that it asks for. Unlike a question, this blocks nothing."""
    wanted: tuple[WantedFact, ...] = ()
    """The same facts, described."""
    worth: float | None = None
    """What the answer could be worth."""
    worth_basis: str = ""
    per: Per = "once"


@dataclass(frozen=True)
class Offers:
    candidates: tuple[Candidate, ...] = ()
    near_misses: tuple[NearMiss, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    notices: tuple[Notice, ...] = ()
    questions: tuple[Question, ...] = ()
    own_minimum: tuple[str, ...] = ()
    """The kinds whose proposer has held them to a lower minimum saving."""
    unchecked: tuple[UncheckedLine, ...] = ()
    without_comparables: tuple[str, ...] = ()
    """The ids of the largest lines that a match could give a price check."""

    def __add__(self, other: "Offers") -> "Offers":
        return Offers(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )
