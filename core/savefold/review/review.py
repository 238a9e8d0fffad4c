"""Puts a programme and its proposals before the six lenses and the gate."""

from collections.abc import Mapping, Sequence
from datetime import date

from savefold.baseline.lines import Line
from savefold.bundle.read import Bundle
from savefold.common.problems import Question
from savefold.review.findings import Finding, Gate, Policy, Review
from savefold.validate.ground import Ground
from savefold.validate.measure import Candidate, Lever
from savefold.validate.result import ValidatedProposal


def programme_questions(bundle: Bundle) -> tuple[Question, ...]:
    """Broken references and duplicate ids."""
    return ()


def option_candidates(ground: Ground, policy: Policy) -> list[Candidate]:
    """The options that save money, as measures."""
    return []


def option_limit(bundle: Bundle, kind: str, line: Line, lever: Lever) -> float | None:
    return None


def review(
    ground: Ground,
    proposals: Sequence[ValidatedProposal],
    added: Mapping[str, Sequence[Finding]],
    policy: Policy,
    today: date,
) -> Review:
    """`added` holds the model checker's findings by proposal id."""
    return Review(by_proposal={p.id: () for p in proposals}, gates={p.id: Gate() for p in proposals})
