"""Which lines of an offer an earlier decision speaks for."""

import math

from savefold.validate.evidence import ProjectEvidence
from savefold.validate.result import ValidatedProposal

LAPSES_AT = 0.25
"""The share by which the cost of its lines must move before a rejection no longer holds."""


def cost_today(judged: ValidatedProposal, evidence: ProjectEvidence) -> float:
    """What its lines cost now. One that is gone costs nothing."""
    return math.fsum(line.cost for key in judged.line_keys if (line := evidence.line_with(key)))


def lapsed(rejected: ValidatedProposal, evidence: ProjectEvidence) -> bool:
    """Whether a rejection no longer holds. `rejected` is the proposal as its expert saw it."""
    return abs(cost_today(rejected, evidence) - rejected.lines_cost) >= rejected.lines_cost * LAPSES_AT - 1e-9
