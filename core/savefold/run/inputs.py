"""Everything that a run depends on. The same inputs give the same outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial

from savefold.baseline.lines import HeaderMemory
from savefold.baseline.read import read_baseline
from savefold.bundle.read import Bundle, read_bundle
from savefold.catalogue.kinds import Catalogue
from savefold.decide.proposal import Proposal, TurnedAway
from savefold.learn.fold import Fold, FoldQuery
from savefold.prices.reference import PriceReference
from savefold.propose.model.consultation import Consultation
from savefold.review.review import option_limit
from savefold.run.method import Method
from savefold.run.outcome import Outcome
from savefold.validate.evidence import ProjectEvidence


@dataclass(frozen=True)
class Sources:
    """A project's files and the shared data. They are read once, however many runs and checks follow."""

    project: str
    files: Mapping[str, bytes]
    refused: tuple[str, ...] = ()
    gone: bool = False
    """The project's folder has been removed."""
    catalogue: Catalogue = field(default_factory=Catalogue)
    prices: PriceReference = field(default_factory=PriceReference)
    headers: HeaderMemory = field(default_factory=dict)
    method: Method = field(default_factory=Method)

    @cached_property
    def bundle(self) -> Bundle:
        return read_bundle(self.project, self.files, self.refused)

    @cached_property
    def evidence(self) -> ProjectEvidence:
        bundle = self.bundle
        baseline = read_baseline(bundle, self.headers)
        limits = (
            partial(self.prices.limit, bundle, baseline),
            partial(option_limit, bundle),
            partial(self.catalogue.limit, bundle, baseline=baseline),
        )
        return ProjectEvidence(bundle, baseline, limits, self.method.simulation)


@dataclass(frozen=True)
class Inputs:
    sources: Sources
    today: date
    run: str = ""
    at: str = ""
    recall: Callable[[FoldQuery], Fold] = lambda query: Fold()
    decided: tuple[Proposal, ...] = ()
    """Where each of this project's judged ideas stands."""
    previous: Outcome | None = None
    consultation: Consultation | None = None
    turned_away: tuple[TurnedAway, ...] = ()

    @property
    def shown_before(self) -> tuple[Proposal, ...]:
        return self.previous.packet.proposals if self.previous else ()
