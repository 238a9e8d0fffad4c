"""What a catalogue file holds."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, StringConstraints, model_validator

from savefold.catalogue.formula import Formula, parse_formula
from savefold.common.values import AnyCase, Many, Per, Range, Share, Value

WrittenFormula = Annotated[Formula, PlainValidator(parse_formula)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Stage = Annotated[Literal["estimate", "contracted", "operating"], AnyCase]

MAX_VALUE = 1e15
SUMS = ("cost", "quantity", "price", "count", "suppliers")
"""What a formula may read from a group of lines, as in `asphalt.cost`."""


class Start(Range):
    """A generic figure: a range, as a multiple of a formula where it depends on the project's size."""

    low: float = Field(ge=-MAX_VALUE)
    high: float = Field(le=MAX_VALUE)
    of: WrittenFormula | None = None
    currency: Annotated[str, StringConstraints(to_upper=True, pattern="^[A-Za-z]{3}$")] | None = None

    @property
    def names(self) -> frozenset[str]:
        return self.of.names if self.of else frozenset()

    def at(self, sums: Mapping[str, float]) -> Range:
        return self.times(self.of.value(sums) if self.of else 1)


def _start(value: object) -> object:
    return value if isinstance(value, dict) else {"low": 1, "likely": 1, "high": 1, "of": value}


Starting = Annotated[Start, BeforeValidator(_start)]


class Fact(Value):
    """Something that a project can state. Without a starting value, a rule has to ask for it."""

    type: Annotated[Literal["number", "share", "money", "yes_no", "lines"], AnyCase]
    means: Text
    example: Text | None = None
    start: Starting | None = None
    by_line: bool = False
    """Stated for single lines. The kind is then worked out for each of them alone."""
    most: float | None = None

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.start and self.names_lines:
            raise ValueError("a fact that names lines cannot have a `start`")
        if self.by_line and self.type == "lines":
            raise ValueError("a fact of type `lines` is a list, so it cannot be `by_line`")
        if self.type == "money" and self.start and not (self.start.currency or self.start.names):
            raise ValueError("a `start` in money needs its `currency`, or a cost to be a share `of`")
        return self

    @property
    def names_lines(self) -> bool:
        return self.by_line or self.type == "lines"


class Kind(Value):
    """One way to save."""

    title: Annotated[Text, StringConstraints(max_length=200)]
    description: Text
    sources: Text
    """Where the figures come from."""
    lever: Annotated[Literal["quantity", "price"], AnyCase]
    limit: Share
    reduces: Mapping[str, WrittenFormula] = {}
    """By group of lines, the share of their cost that is saved."""
    finder: Annotated[Literal["duplicates", "overstated_amounts"], AnyCase] | None = None
    """In place of `reduces`: a search for exact errors."""
    facts: Mapping[str, Fact] = {}
    steps: Mapping[str, WrittenFormula] = {}
    when: Mapping[WrittenFormula, Text] = {}
    """Tests that must hold, each with what to say if it does not."""
    typical: Share | None = None
    """The share of its lines that it often saves, to say what a missing fact could be worth."""
    quiet: bool = False
    """Its lines are no sign that it applies, so it asks for nothing until one of its own facts is stated."""
    not_with: Many[str] = ()
    """Groups of lines which show that the project does this already."""
    stages: Many[Stage] = ("estimate", "contracted", "operating")
    per: Annotated[Per, AnyCase] | None = None
    implementation_cost: Starting | None = None
    upkeep: WrittenFormula | None = None
    one_off: bool = False
    life_years: int | None = Field(None, ge=1, le=200)
    irreversible: bool = False
    excludes: Many[str] = ()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.reduces) == bool(self.finder):
            raise ValueError("give either `reduces`, with a formula for a group of lines, or a `finder`")
        if self.finder and (self.facts or self.steps or self.when or self.implementation_cost or self.upkeep):
            raise ValueError("a kind with a `finder` takes no facts and no formulas")
        if (cost := self.implementation_cost) and (cost.currency or not cost.names or cost.low < 0):
            raise ValueError(
                "`implementation_cost` must hold in any currency and not be negative: make it a share of "
                "`saving` or of a cost, or a fact of type `money`"
            )
        return self


class CatalogueFile(Value):
    """Entries are typed one by one, so that an error can name the one that it is in."""

    lines: Mapping[str, Any] = {}
    facts: Mapping[str, Any] = {}
    kinds: Mapping[str, Any] = {}
    without: Many[str] = ()
    """Kinds to switch off in the whole workspace."""
