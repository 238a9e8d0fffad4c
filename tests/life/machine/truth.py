"""What really happened: which line, note and project is which, and who said what.

Each thing is its own identity, whatever it is called today. Nothing here uses savefold's keys or digests.
"""

from dataclasses import dataclass, field
from datetime import date

PROMOTED = ("approved", "realised")


@dataclass(eq=False)
class Line:
    code: str
    material: str
    """The words that the catalogue looks for. Rewording keeps them."""
    place: str
    """The rest of the description. No two lines ever have the same."""
    quantity: int
    price: int

    @property
    def description(self):
        return f"{self.material} {self.place}"

    @property
    def cost(self):
        return self.quantity * self.price

    def __repr__(self):
        return f"<{self.code} {self.description}>"


@dataclass(eq=False)
class Note:
    """A person's measure."""

    path: str
    title: str
    lines: list[Line]
    percent: int
    kind: str | None = None
    saved_at: int = 0
    copies: list[str] = field(default_factory=list)
    """The paths of a sync tool's copies."""

    def __repr__(self):
        return f"<{self.path}>"


@dataclass(eq=False)
class Project:
    folder: str
    lines: list[Line]
    notes: list[Note]
    removed: bool = False
    removed_lines: list[Line] = field(default_factory=list)
    promoted_at_removal: list["Offer"] = field(default_factory=list)
    undo: tuple[Line, dict] | None = None
    """The line that was edited last, and its fields before that."""
    offers: dict[str, "Offer"] = field(default_factory=dict)
    """All that its packets have ever shown, by id."""

    @property
    def active(self):
        return not self.removed and not self.folder.startswith("archive/")

    def __repr__(self):
        return f"<{self.folder}{', removed' * self.removed}>"


@dataclass(eq=False)
class Offer:
    """A proposal as an expert saw it."""

    project: Project
    id: str
    subjects: frozenset[str | Note]
    """Its kind, its note, or both."""
    costs: dict[Line, int]
    saving: float = 0
    """As it was last offered."""
    ever_promoted: bool = False

    @property
    def claims(self):
        return {(subject, line) for subject in self.subjects for line in self.costs}

    def costs_today(self):
        return {line: line.cost if line in self.project.lines else 0 for line in self.costs}

    def moved_by_a_quarter(self):
        then, now = sum(self.costs.values()), sum(self.costs_today().values())
        return 4 * abs(now - then) >= then

    def __repr__(self):
        return f"<{self.id} on {list(self.costs)} of {self.project}>"


@dataclass(eq=False)
class Verdict:
    offer: Offer
    expert: str
    decision: str
    files: list[str]
    """Where it was dropped, and its copies."""
    until: date | None = None
    saving: float | None = None
    on_offer: bool = False
    """Whether the packet showed its proposal as open when it was given."""
    on_promotion: bool = False
    """Whether its proposal stood promoted when it was given."""
    may_have_lapsed: bool = False
    """Whether the cost of its lines has been a quarter away at any time since."""

    @property
    def is_opinion(self):
        return self.decision != "realised"

    def __repr__(self):
        return f"<{self.files[0]}: {self.expert} {self.decision} {self.offer.id}>"


@dataclass(frozen=True)
class Backup:
    file: str
    made_at: int
    offers: set[Offer]
    """Those that had been shown by then."""


@dataclass
class Truth:
    projects: list[Project] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    """In the order that they were given."""

    def present(self):
        return [project for project in self.projects if not project.removed]

    def on(self, offer):
        return [verdict for verdict in self.verdicts if verdict.offer is offer]

    def opinions_about(self, offer):
        """On the proposal itself, and on any other that shares a kind or note on a line with it."""
        return [v for v in self.verdicts if v.is_opinion and v.offer.claims & offer.claims]

    def later_words(self, verdict):
        """What the same expert has said about the same saving since."""
        opinions = self.opinions_about(verdict.offer)
        return [later for later in opinions[opinions.index(verdict) + 1 :] if later.expert == verdict.expert]

    def standing_claims(self, verdict):
        """Those on which it is still its expert's last word."""
        return verdict.offer.claims.difference(*(later.offer.claims for later in self.later_words(verdict)))

    def outcome(self, offer, refused):
        """The last one that was recorded."""
        outcomes = [v for v in self.on(offer) if not v.is_opinion and v not in refused]
        return outcomes[-1].saving if outcomes else None
