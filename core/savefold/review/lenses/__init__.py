"""The six lenses. Each looks at a programme and at a proposal, and yields findings."""

from collections.abc import Iterator
from typing import Protocol

from savefold.method import Policy
from savefold.review.case import ProgrammeUnderReview, ProposalUnderReview
from savefold.review.findings import Finding
from savefold.review.lenses import architecture, dependency, economics, governance, premortem, strategy


class LensModule(Protocol):
    def on_programme(self, programme: ProgrammeUnderReview, policy: Policy) -> Iterator[Finding]: ...

    def on_proposal(self, case: ProposalUnderReview) -> Iterator[Finding]: ...


LENSES: tuple[LensModule, ...] = (strategy, architecture, dependency, governance, economics, premortem)
