"""A kind with every name in its formulas resolved, so that a mistake shows when the catalogue loads."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from savefold.catalogue.schema import SUMS, Fact, Kind
from savefold.common.errors import InputError, nearest

SAVING = "saving"
"""The likely saving, which an implementation cost or an upkeep may be a share of."""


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
        if fact.start:
            require(fact.start.names, sums, f"facts.{key}.start", "It may read only sums over lines.")
            used.update(fact.start.names)
    if len(kind.reduces) > 1 and any(fact.names_lines for fact in own.values()):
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
