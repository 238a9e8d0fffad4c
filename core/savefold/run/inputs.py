"""Everything that a run depends on. The same inputs give the same outcome."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from savefold.baseline.lines import HeaderMemory
from savefold.catalogue.kinds import Catalogue
from savefold.common.cache import Cache
from savefold.decide.cover import Cover
from savefold.decide.proposal import Proposal, TurnedAway
from savefold.learn.fold import Fold, FoldQuery
from savefold.method import Method
from savefold.prices.reference import PriceReference
from savefold.propose.detectors.detection import Searched
from savefold.propose.model.consultation import Consultation
from savefold.propose.offers import ProposerInputs
from savefold.run.outcome import Outcome
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.lineage import Lineage


@dataclass(frozen=True, eq=False)
class Sources:
    """A project's files and the shared data. Compared by identity, so that a caller can cache its reading."""

    project: str
    """Its key, from which ids and draws are derived."""
    files: Mapping[str, bytes]
    refused: tuple[str, ...] = ()
    gone: bool = False
    """The project's folder has been removed."""
    catalogue: Catalogue = field(default_factory=Catalogue)
    prices: PriceReference = field(default_factory=PriceReference)
    headers: HeaderMemory = field(default_factory=dict)
    method: Method = field(default_factory=Method)
    lineage: Lineage = field(default_factory=Lineage)
    """What earlier runs know of the project's lines and notes."""
    folder: str = ""
    """Where it lies in bundles/, if that is not its key."""
    folder_names: tuple[str, ...] = ()
    """Those that its folder has had. A price history may know it by any of them."""
    cache: Cache = field(default_factory=Cache)

    @property
    def shown_name(self) -> str:
        return self.folder or self.project

    @cached_property
    def _searches(self) -> dict[int, Searched]:
        """Shared, so that proposing and validating search the lines once between them."""
        return {}

    def for_proposers(
        self,
        evidence: ProjectEvidence,
        minimum: float = 0,
        consultation: Consultation | None = None,
        cover: Cover | None = None,
    ) -> ProposerInputs:
        is_set = self.method.minimum_saving is not None
        return ProposerInputs(
            evidence,
            self.catalogue,
            self.prices,
            self.method.policy,
            minimum,
            consultation,
            cover,
            is_set,
            self._searches,
        )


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
    reprice: bool = False
    """A project in the price history has turned confidential, so no price check keeps its old workings."""

    @property
    def shown_before(self) -> tuple[Proposal, ...]:
        return self.previous.packet.proposals if self.previous else ()
