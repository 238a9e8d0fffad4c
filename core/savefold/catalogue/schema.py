"""What a catalogue file holds, with every name resolved so that a mistake shows when it loads."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, StringConstraints, model_validator

from savefold.catalogue.formula import Formula, parse_formula
from savefold.common.errors import InputError, nearest
from savefold.common.values import AnyCase, Many, Per, Range, Share, Value

WrittenFormula = Annotated[Formula, PlainValidator(parse_formula)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Stage = Annotated[Literal["estimate", "contracted", "operating"], AnyCase]
Finder = Literal[
    "duplicates", "overstated_amounts", "no_use", "price_rises", "prices_above_peers", "cost_jumps"
]

MAX_VALUE = 1e15
SUMS = ("cost", "quantity", "price", "count", "suppliers")
"""What a formula may read from a group of lines, as in `asphalt.cost`."""
SAVING = "saving"
"""The likely saving, which an implementation cost or an upkeep may be a share of."""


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


FactType = Literal["number", "share", "money", "yes_no", "lines"]


class Fact(Value):
    """Something that a project can state. Without a starting value, a rule has to ask for it."""

    type: Annotated[FactType, AnyCase]
    means: Text
    example: Text | None = None
    start: Starting | None = None
    by_line: bool = False
    """Stated for single lines. The kind is then worked out for each of them alone."""
    most: float | None = None
    shown_by: Annotated[Literal["usage_floor", "weekly_hours"], AnyCase] | None = None
    """What a cloud export shows of it for each line. That is used where the project does not state it."""
    not_shown_for: Many[str] = ()
    """Groups of lines that are left out then."""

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
    finder: Annotated[Finder, AnyCase] | None = None
    """In place of `reduces`: one of the detectors."""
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

    def suits(self, stage: str) -> bool:
        """Until a quote is accepted, all that could be changed in an estimate still can be."""
        return ("estimate" if stage == "quoted" else stage) in self.stages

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


@dataclass(frozen=True)
class Rule:
    name: str
    file: str
    kind: Kind
    facts: Mapping[str, Fact]
    """The kind's own facts, and the shared ones that it reads."""
    sums: frozenset[str]
    """The sums over lines that it reads, such as `asphalt.cost`."""

    @property
    def title(self) -> str:
        return self.kind.title

    @cached_property
    def groups(self) -> tuple[str, ...]:
        """The trigger: a project needs a line in each of these. Those that it reduces come first."""
        return tuple(dict.fromkeys([*self.kind.reduces, *sorted(s.partition(".")[0] for s in self.sums)]))

    @cached_property
    def measured(self) -> tuple[str, ...]:
        """The groups whose quantities it adds up or compares."""
        return tuple(g for g in self.groups if {f"{g}.quantity", f"{g}.price"} & self.sums)

    @cached_property
    def by_line(self) -> bool:
        return any(fact.by_line for fact in self.facts.values())

    def begun(self, stated: Collection[str]) -> bool:
        """Whether a project has stated a fact for this kind in particular."""
        return any(name in stated for name in self.kind.facts)

    def awake(self, stated: Collection[str]) -> bool:
        return not self.kind.quiet or self.begun(stated)

    def inputs(self, names: Iterable[str]) -> set[str]:
        """The facts and sums behind these names, through any steps."""
        found = set(names)
        for step, formula in reversed(list(self.kind.steps.items())):
            if step in found:
                found = found - {step} | formula.names
        return found


def resolve(name: str, file: str, kind: Kind, shared: Mapping[str, Fact], groups: Collection[str]) -> Rule:
    facts = {**shared, **kind.facts}
    sums = {f"{group}.{total}" for group in groups for total in SUMS}
    numbers = {name for name, fact in facts.items() if fact.type != "lines"}
    used: set[str] = set()

    def read(names: Iterable[str], known: Collection[str], where: str) -> None:
        require(names, known, where, "Declare it under `facts`, `steps` or `lines`.")
        used.update(names)

    require(kind.reduces, groups, "reduces", "Declare that group under `lines`.")
    require(kind.not_with, groups, "not_with", "Declare that group under `lines`.")
    known = sums | numbers
    for step, formula in kind.steps.items():
        if step in known:
            raise InputError(f"`{step}` is both a step and a fact", "Rename one.")
        read(formula.names, known, f"steps.{step}")
        known.add(step)
    for where, formulas in (("reduces", kind.reduces.values()), ("when", kind.when)):
        read({name for formula in formulas for name in formula.names}, known, where)
    whole = sums | {SAVING} | {name for name in numbers if not facts[name].by_line}
    for where, cost in (("implementation_cost", kind.implementation_cost), ("upkeep", kind.upkeep)):
        names = cost.names if cost else frozenset()
        require(names, whole, where, "It may read `saving`, sums over lines, and facts that are not by line.")
        used.update(names)
    if idle := [key for key, fact in kind.facts.items() if key not in used and fact.type != "lines"]:
        raise InputError(f"no formula reads the fact `{idle[0]}`", "Use it or remove it.")
    own = {**kind.facts, **{key: fact for key, fact in facts.items() if key in used}}
    for key, fact in own.items():
        require(fact.not_shown_for, groups, f"facts.{key}.not_shown_for", "Declare that group under `lines`.")
        if fact.start:
            require(fact.start.names, sums, f"facts.{key}.start", "It may read only sums over lines.")
            used.update(fact.start.names)
    if len(kind.reduces) > 1 and any(fact.names_lines or fact.shown_by for fact in own.values()):
        raise InputError("a kind whose facts name lines can reduce only one group", "Make two kinds of it.")
    return Rule(name, file, kind, own, frozenset(used & sums))


def require(names: Iterable[str], known: Collection[str], where: str, cure: str) -> None:
    for name in sorted(names):
        if name not in known:
            meant = nearest(name, known)
            raise InputError(
                f"`{where}` uses `{name}`, which is not known there",
                f"Did you mean `{meant}`?" if meant else cure,
            )
