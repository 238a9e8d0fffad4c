"""The one shape in which rules, the model and people propose a saving."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from savefold.baseline.lines import Source
from savefold.common.text import plain
from savefold.common.values import AnyCase, Estimate, Many, Name, Range, Value

Lever = Literal["quantity", "price"]
Origin = Literal["rule", "model", "person"]
Basis = Literal["project", "generic", "suspected"]
"""What figures rest on: the project's own evidence, generic starting values, or rows that only look wrong."""


NOTHING = Range.exactly(0)
MAX_AMOUNT = 1e15
MAX_GROWTH = 1000


class Effect(Value):
    """A share of one cost line. A negative share adds cost."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    line: Name
    lever: Annotated[Lever, AnyCase] = "quantity"
    reduction: Estimate | None = None

    @model_validator(mode="after")
    def _a_share(self) -> Self:
        if self.reduction and self.reduction.high > 1:
            raise ValueError(f"a reduction of {self.reduction.high:g} is above 1; write 12% as 0.12")
        if self.reduction and self.reduction.low < -MAX_GROWTH:
            raise ValueError(f"a reduction of {self.reduction.low:g} is below -{MAX_GROWTH}")
        return self


class Quote(Value):
    """Words that stand in one of the bundle's files."""

    file: Name
    quote: str = ""
    page: int | None = None
    """Which one is meant, where the words stand on several. The citation gives the page that has them."""


class Flow(Value):
    """Money in one later year, against doing nothing. A negative amount is a cost that is avoided."""

    kind: Annotated[Literal["upkeep", "replacement", "residual"], AnyCase]
    year: int = Field(ge=0, le=200)
    amount: float = Field(ge=-MAX_AMOUNT, le=MAX_AMOUNT)


class Measure(Value):
    """A way to save, as shares of the project's own cost lines."""

    title: Name
    kind: Name | None = None
    description: str = ""
    effects: Many[Effect]
    implementation_cost: Estimate = NOTHING
    claimed_saving: float | None = Field(None, gt=0)
    evidence: Many[Quote] = ()
    excludes: Many[str] = ()
    """Alternatives to this measure, by concept id, kind, title or proposal id."""
    requires: Many[str] = ()
    upkeep: float = Field(0, ge=-MAX_AMOUNT, le=MAX_AMOUNT)
    """Added running cost, each year."""
    value_lost: float = Field(0, ge=0, le=MAX_AMOUNT)
    """What is given up, for the same period as the saving. The saving is stated net of it."""
    flows: Many[Flow] = ()
    life_years: int | None = Field(None, ge=1, le=200)
    """How long the measure works, where that is shorter than the project's horizon."""
    escalation: float = Field(0, ge=-0.5, le=0.05)
    """Real growth of a yearly saving."""
    one_off: bool = False
    """The saving comes once although its lines recur: a refund, say."""
    irreversible: bool = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.effects:
            raise ValueError("`effects` is empty; name at least one line")
        if len({(effect.line, effect.lever) for effect in self.effects}) < len(self.effects):
            raise ValueError("two effects name the same line and lever; join them into one")
        if self.claimed_saving is None and any(effect.reduction is None for effect in self.effects):
            raise ValueError("an effect has no `reduction`; give it one, or give a `claimed_saving` to share")
        if not 0 <= self.implementation_cost.low <= self.implementation_cost.high <= MAX_AMOUNT:
            raise ValueError(f"`implementation_cost` must lie between 0 and {MAX_AMOUNT:g}")
        return self


class Citation(Value):
    """Where a figure or a statement comes from."""

    kind: Literal["line", "row", "quote", "price", "fact", "source", "concept"]
    file: str
    quote: str = ""
    row: int | None = None
    sheet: str | None = None
    line: str | None = None
    project: str | None = None
    """For a comparable price: where, when, how much and at what price."""
    date: str | None = None
    quantity: float | None = None
    price: float | None = None
    page: int | None = None
    """Where a quote starts in a PDF, counted from the file's first page."""
    where: str | None = None
    """Where it starts in a document without fixed pages: its line, or its paragraph and heading."""
    fact: str | None = None
    """The fact that the model read in this quote, as in `rap_allowed: 30%`."""

    @property
    def place(self) -> str:
        within = f"page {self.page}" if self.page else self.where
        return f"{self.file}, {within}" if within else str(Source(self.file, self.row, self.sheet))


class Candidate(Value):
    """A measure, with what only the product's own code may say about it."""

    measure: Measure
    origin: Origin
    source: str = ""
    """The concept id of a person's measure, or the file that holds a rule."""
    note_key: str = ""
    """What a person's note is known by, where that is not its `source`: it was moved, or is a copy."""
    basis: Basis = "project"
    innocent_readings: tuple[str, ...] = ()
    """For a suspicion: the ways in which its rows could be right."""
    fitted: bool = False
    """The range is fitted to outcomes, or exact, so the cost level's uncertainty is not added to it."""
    workings: str = ""
    """How the proposer came to the reductions, with the numbers filled in."""
    evidence: tuple[Citation, ...] = ()
    beside: tuple[str, ...] = ()
    """Where this is part of a measure: the ids of the decided proposals that cover its other lines."""
    kind_limit: float | None = None
    """Its kind's limit, where a model-read fact and no stated one names its lines."""

    def subjects(self, lever: Lever) -> tuple[str, ...]:
        """What a decision on it is about. A note that names a kind is both that note and that kind."""
        kind = (f"kind {plain(self.measure.kind)}",) if self.measure.kind else ()
        note = (f"note {self.note_key or self.source}",) if self.origin == "person" else ()
        return (*kind, *note) or (f"lever {lever}",)
