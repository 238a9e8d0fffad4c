"""One project's totals."""

from collections.abc import Mapping, Sequence

from savefold.common.values import Band, Per, Value
from savefold.learn.proposal import PROMOTED, UNDECIDED, Proposal
from savefold.validate.combine import combined, compatible
from savefold.validate.draws import chance
from savefold.validate.ground import Simulation

Bands = Mapping[Per, Band]


class Totals(Value):
    """Net of overlap and alternatives."""

    combined: Bands = {}
    """All that is approved or may still be."""


def project_totals(project: str, proposals: Sequence[Proposal], simulation: Simulation) -> Totals:
    approved = [p.as_approved() for p in proposals if p.state in PROMOTED]
    waiting = compatible([p for p in proposals if p.state in UNDECIDED and p.gate != "block"], approved)
    return Totals(combined=combined([*approved, *waiting], chance(simulation, project)))
