"""What the validator returns, and the names by which decisions find a proposal again."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import Literal, NamedTuple

from savefold.baseline.lines import Line
from savefold.bundle.read import normal_path
from savefold.common.text import ascii_words, plain
from savefold.common.values import Band, Per, Range, Value, digest
from savefold.validate.measure import Candidate, Lever, Origin


class Rejection(Value):
    status: Literal["rejected"] = "rejected"
    title: str
    reason: str
    step: Literal["shape", "grounding", "claim", "check"]
    origin: Origin
    kind: str | None = None
    source: str = ""
    ceiling: float | None = None
    fact: str = ""
    """If it is a model-read fact that is rejected: its label, as a citation gives it."""


class Claim(NamedTuple):
    """A kind, or a person's note, on one line. It is decided once, and counted once."""

    subject: str
    line_key: str


class Impact(Value):
    """One effect, tied to its line. It holds all that is needed to simulate it again without the bundle."""

    line: str
    description: str
    code: str
    category: str
    cost: float
    """The line's amount, scaled to a year where it is yearly."""
    lever: Lever
    reduction: Range
    limit: float
    """The share of the line that counts towards this measure's ceiling."""
    cap: float = 1
    """The share that the bundle's constraints let all measures take together."""
    quantity_cap: float = 1
    units: float | None = None
    """The line's quantity, where it may fall by whole units only."""
    may_cost: bool = False
    """Its tail runs below zero even where its low value does not, as that of a fitted band does."""
    key: str = ""
    """The line's key, where that is not its id."""

    @property
    def line_key(self) -> str:
        """The same in every version of the line."""
        return self.key or self.line

    @property
    def constrained(self) -> bool:
        return self.cap < 1 or self.quantity_cap < 1 or bool(self.units)

    @property
    def most(self) -> float:
        """The largest share that the constraints allow its lever."""
        return min(self.cap, self.quantity_cap if self.lever == "quantity" else 1)


class Saving(Band):
    per: Per


class Economics(Value):
    """At the likely values, discounted to today."""

    years: int
    discount_rate: float
    saving_factor: float
    """What turns the saving into its present value."""
    other_costs: float
    """Upkeep and replacements, less residual value."""
    net_present_value: float
    payback_years: float | None
    sir: float | None
    airr: float | None
    chance_of_loss: float = 0


class Driver(Value):
    """The net value with one input at its P10 and at its P90, and the others at their likely values."""

    name: str
    low: float
    high: float


class Adjustment(Value):
    """What experts' figures and outcomes have taught about a kind's forecasts."""

    centre: float = 1
    """Multiplies the reductions."""
    width: float = 1
    """Multiplies their distance from the likely value."""
    least_spread: float = 0
    """The least such distance, as a share of the likely value."""
    note: str = ""


class ValidatedProposal(Candidate):
    status: Literal["validated"] = "validated"
    id: str
    idea: str
    """The same for every wording and figure of one kind, lever and set of lines in a project."""
    lines_digest: str
    project: str
    title: str
    kind: str | None
    lines: tuple[str, ...]
    currency: str | None
    saving: Saving
    net_value: Band
    likely_saving: float
    """The saving with every input at its likely value: the figure to redo in a spreadsheet."""
    ceiling: float
    implementation_cost: float
    formula: str
    notes: tuple[str, ...] = ()
    economics: Economics
    drivers: tuple[Driver, ...]
    curve: tuple[float, ...]
    """The saving at P5, P10, ... P95."""
    adjustment: Adjustment | None = None
    unadjusted: Band | None = None
    uncertainty: float
    impacts: tuple[Impact, ...]
    billed_to: date | None = None
    """The last day that its lines' accounts were billed for. Later bills show whether it came true."""

    @property
    def figures(self) -> str:
        """Names the figures that an expert sees. Learning or a new discount rate changes it, but not `id`."""
        bands = (self.saving, self.net_value)
        return digest(*(band.model_dump_json() for band in bands), self.currency or "")[:10]

    @property
    def unadjusted_saving(self) -> Band:
        """The saving before learning changed it."""
        return self.unadjusted or self.saving

    @property
    def claims(self) -> frozenset[Claim]:
        """What a decision on it covers."""
        return frozenset(claim for impact in self.impacts for claim in self.claims_of(impact))

    def claims_of(self, impact: Impact) -> list[Claim]:
        return [Claim(subject, impact.line_key) for subject in self.subjects(impact.lever)]

    @property
    def line_keys(self) -> frozenset[str]:
        return frozenset(impact.line_key for impact in self.impacts)

    @property
    def lines_cost(self) -> float:
        return sum({impact.line: impact.cost for impact in self.impacts}.values())

    @property
    def files(self) -> set[str]:
        """Those that it may rest on, as a name can lack its `.md`. A confidential one makes it so too."""
        paths = map(normal_path, {self.source, *(cited.file for cited in self.evidence)})
        return {file for path in paths for file in (path, f"{path}.md")}

    def candidate(self) -> Candidate:
        """As it was before validation."""
        given = tuple(cited for cited in self.evidence if cited.kind not in ("line", "quote"))
        return Candidate(**{name: getattr(self, name) for name in Candidate.model_fields}).but(evidence=given)


def lines_digest(lines: Iterable[Line]) -> str:
    return digest(*sorted({line.digest for line in lines}))[:24]


def proposal_id(project: str, candidate: Candidate, lines_digest: str, currency: str | None) -> str:
    """A few words of the title, then 64 bits over the project, the measure, its lines and their currency."""
    measure = candidate.measure
    ordered = measure.but(effects=tuple(sorted(measure.effects, key=lambda e: (e.line, e.lever))))
    slug = "-".join(ascii_words(measure.title)[:3])[:24].strip("-") or "measure"
    content = ordered.model_dump_json(exclude_defaults=True)
    return f"{slug}-{digest(project, content, lines_digest, currency or '')[:16]}"


def idea_of(project: str, candidate: Candidate, key_of: Callable[[str], str]) -> str:
    """Where a person names no kind, the note itself stands in for one."""
    measure = candidate.measure
    own = candidate.note_key or candidate.source if candidate.origin == "person" else ""
    kind = f"kind {plain(measure.kind)}" if measure.kind else f"note {own}"
    return digest(project, kind, *sorted(f"{e.lever} {key_of(e.line)}" for e in measure.effects))[:24]
