"""What one project offers the catalogue: its lines in groups, and its facts."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from savefold.baseline.billing.patterns import Shown, UsagePatterns
from savefold.baseline.lines import Baseline, Line
from savefold.bundle.data import fact_name
from savefold.bundle.read import Bundle
from savefold.catalogue import facts
from savefold.catalogue.case import WorkedKind
from savefold.catalogue.kinds import UNTOUCHABLE, Catalogue
from savefold.catalogue.schema import Fact, Rule
from savefold.common.errors import InputError, nearest
from savefold.common.problems import Notice
from savefold.common.values import Per, Range
from savefold.tables.units import normal_unit

OWN_COSTS = "implementation_costs"
"""The fact in which a project puts its own implementation cost, by kind."""

_MONEY = Fact.model_construct(type="money", means="what it costs to carry out")
_LOOKS_LIKE = 0.85


class _FactValue(NamedTuple):
    """What one fact comes to on a kind's lines. It is empty while the fact is missing."""

    whole: Range | None = None
    by_line: Mapping[str, float] = {}
    shown: Mapping[str, Shown] = {}
    read: Sequence[facts.GroundedFact] = ()


@dataclass
class TriggerMatch:
    """A kind's trigger has matched these lines."""

    whole: WorkedKind
    by_line: dict[str, dict[str, Range]] = field(default_factory=dict)
    """By line id, the facts that are stated for it alone."""
    obstacle: str = ""
    """Why the kind cannot be worked out on them."""
    shown: dict[str, Mapping[str, Shown]] = field(default_factory=dict)
    """By fact and line id, what a cloud export shows in place of a stated fact."""
    read: tuple[facts.GroundedFact, ...] = ()
    """The model-read facts that it rests on."""

    def cases(self) -> list[WorkedKind]:
        """One for each line where the facts are by line, else one for all."""
        whole, group = self.whole, next(iter(self.whole.rule.kind.reduces))
        if not self.by_line:
            return [whole]
        return [
            WorkedKind(
                whole.rule,
                {**whole.groups, group: [x]},
                {**whole.stated, **self.by_line[x.id]},
                whole.currency,
            )
            for x in whole.lines
        ]


class Survey:
    def __init__(
        self,
        catalogue: Catalogue,
        bundle: Bundle,
        baseline: Baseline,
        protected: Callable[[Line], bool],
        read: Sequence[facts.GroundedFact] = (),
    ) -> None:
        self._read = read
        self._catalogue, self._baseline, self._protected = catalogue, baseline, protected
        self.file = bundle.project.concept_file if bundle.project.id else "project.md"
        self.stated, self.muted = facts.stated_facts(bundle.project), bundle.project.muted
        self.files = {fact_name(name): f"{note}.md" for name, note in bundle.fact_notes.items()}
        """The note that states each fact."""
        self.notices: dict[str, Notice] = {}
        by_per: dict[Per, list[Line]] = defaultdict(list)
        for line in baseline.lines:
            if line.amount > 0 < line.to_year and not line.has_stopped:
                by_per[line.per].append(line)
        self._found = [catalogue.matcher.sort(lines) for _, lines in sorted(by_per.items())]
        self._untouchable = {line.id for found in self._found for line in found.get(UNTOUCHABLE, ())}
        self._check_spelling()

    def notice(self, message: str, file: str) -> None:
        self.notices[message] = Notice(message=f"{file}: {message}", file=file)

    def missing(self, match: TriggerMatch) -> list[str]:
        known = {*self.stated, *match.whole.starts, *match.shown, *(fact.name for fact in match.read)}
        return [name for name in match.whole.rule.facts if name not in known]

    def matches(self, rule: Rule) -> Iterator[TriggerMatch]:
        """One-off and yearly lines are never in one match."""
        for found in self._found:
            groups = {group: self._catalogue.lines_of(group, found) for group in rule.groups}
            if not all(groups.values()):
                continue
            # The project's own facts outweigh a sign in the lines.
            if not found.keys().isdisjoint(rule.kind.not_with) and not rule.begun(self.stated):
                continue
            for group in rule.kind.reduces:
                groups[group] = [line for line in groups[group] if line.id not in self._untouchable]
            if all(groups.values()) and (match := self._match(rule, groups)):
                yield match

    def own_cost(self, rule: Rule) -> float | None:
        stated = self.stated.get(OWN_COSTS)
        if stated is None:
            return None
        try:
            return facts.by_name(_MONEY.but(by_line=True), stated, self._baseline.currency).get(rule.name)
        except InputError:
            cure = f"Write plain amounts by kind, as in `{OWN_COSTS}: {{{rule.name}: 50000}}`."
            self.notice(
                f"the fact `{OWN_COSTS}` cannot be read, so it is not used. {cure}", self.files[OWN_COSTS]
            )
            return None

    def _match(self, rule: Rule, groups: dict[str, list[Line]]) -> TriggerMatch | None:
        """Each fact that names lines narrows those that the next one is looked for on."""
        values: dict[str, _FactValue] = {}
        by_line: dict[str, dict[str, Range]] = defaultdict(dict)
        first, obstacle = rule.groups[0], ""
        for name, fact in rule.facts.items():
            if (value := self._value(name, fact, groups[first])) is None:
                return None
            values[name], kept = value, [line for line in groups[first] if line.id in value.by_line]
            if value.by_line and not kept:
                obstacle = f"The fact {name} names none of the lines that this kind is for."
            groups[first] = kept or groups[first]
            for line in kept if fact.by_line or value.shown else ():
                by_line[line.id][name] = Range.exactly(value.by_line[line.id])
        if (own_obstacle := self._narrow(rule, groups)) is None:
            return None
        whole = {name: value.whole for name, value in values.items() if value.whole}
        return TriggerMatch(
            WorkedKind(rule, groups, whole, self._baseline.currency),
            dict(by_line),
            obstacle or own_obstacle,
            {name: value.shown for name, value in values.items() if value.shown},
            tuple(one for value in values.values() for one in value.read),
        )

    def _narrow(self, rule: Rule, groups: dict[str, list[Line]]) -> str | None:
        """Keeps the lines that are free and comparable. Returns any obstacle, or None if it is no match."""
        obstacle = ""
        for group in rule.kind.reduces:
            if not (free := [line for line in groups[group] if not self._protected(line)]):
                obstacle = "A constraint protects the lines."
            groups[group] = free or groups[group]
        if not rule.measured or _measure_alike(rule, groups):
            return obstacle
        if not all(any(map(_counted, groups[group])) for group in rule.measured):
            return None
        return obstacle or "Its lines are in different units, so their quantities cannot be compared."

    def _value(self, name: str, fact: Fact, lines: Sequence[Line]) -> _FactValue | None:
        """As it is stated, else as a bill shows it, else as the model read it."""
        if name in self.stated:
            return self._stated(name, fact)
        if shown := self._shown(fact, lines):
            return _FactValue(by_line={line_id: each.value for line_id, each in shown.items()}, shown=shown)
        read = self._supplied(name, fact, lines)
        if read and not fact.names_lines:
            return _FactValue(Range.exactly(read[0].value), read=read)
        return _FactValue(by_line={one.line: one.value for one in read}, read=read)

    def _stated(self, name: str, fact: Fact) -> _FactValue | None:
        """None, with a notice, if it cannot be read or names no line."""
        try:
            if not fact.names_lines:
                return _FactValue(facts.as_range(fact, self.stated[name], self._baseline.currency))
            return _FactValue(by_line=by_line) if (by_line := self._by_line(name, fact)) else None
        except InputError as error:
            cure = f"Write it as in `{name}: {facts.example(fact)}`."
            self.notice(f"the fact `{name}` cannot be used: {error.cause}. {cure}", self.files[name])
            return None

    def _supplied(self, name: str, fact: Fact, lines: Sequence[Line]) -> list[facts.GroundedFact]:
        """A model-read fact only fills a gap: it takes the place of no starting value."""
        start = fact.start
        if not self._read or (start and start.currency in (None, self._baseline.currency)):
            return []
        ids = {line.id for line in lines} if fact.names_lines else {""}
        return [one for one in self._read if one.name == name and one.line in ids]

    @cached_property
    def _patterns(self) -> UsagePatterns | None:
        series = self._baseline.series
        return UsagePatterns(self._baseline.lines, series) if series else None

    def _shown(self, fact: Fact, lines: Sequence[Line]) -> dict[str, Shown]:
        if not fact.shown_by or not self._patterns:
            return {}
        show = {"usage_floor": self._patterns.usage_floor, "weekly_hours": self._patterns.weekly_hours}
        left_out = {x.id for found in self._found for name in fact.not_shown_for for x in found.get(name, ())}
        found = {line.id: show[fact.shown_by](line) for line in lines if line.id not in left_out}
        return {line_id: each for line_id, each in found.items() if each}

    def _by_line(self, name: str, fact: Fact) -> dict[str, float]:
        values: dict[str, float] = {}
        for key, value in facts.by_name(fact, self.stated[name], self._baseline.currency).items():
            if line := self._baseline.by_id.get(key):
                values[line.id] = value
            elif lines := facts.named(key, self._baseline.lines):
                values = {line.id: value for line in lines} | values
            else:
                cure = "Correct it; `savefold inspect` lists the ids."
                self.notice(
                    f"the fact `{name}` names `{key[:60]}`, which is no cost line. {cure}", self.files[name]
                )
        return values

    def _check_spelling(self) -> None:
        known, kinds = self._catalogue.fact_names | {OWN_COSTS}, self._catalogue.kinds
        costs = self.stated.get(OWN_COSTS)
        for what, names, right in (
            ("fact", self.stated.keys() - known, known - self.stated.keys()),
            ("kind", {*self.muted, *(costs if isinstance(costs, dict) else ())} - kinds.keys(), kinds),
        ):
            for name in sorted(names):
                if meant := nearest(name, right, _LOOKS_LIKE):
                    cause = f"the {what} `{name}` is not known, so it has no effect"
                    self.notice(f"{cause}. Did you mean `{meant}`?", self.files.get(name, self.file))


def _counted(line: Line) -> bool:
    return line.quantity is not None and line.quantity > 0


def _measure_alike(rule: Rule, groups: dict[str, list[Line]]) -> bool:
    """Keeps the lines in the unit that carries the most cost, of those units that every group has."""
    by_unit = [_by_unit(groups[group]) for group in rule.measured]
    if rule.by_line and len(by_unit) == 1:
        counted = [line for lines in by_unit[0].values() for line in lines]
        groups[rule.measured[0]] = counted or groups[rule.measured[0]]
        return bool(counted)
    if not (shared := sorted(set(by_unit[0]).intersection(*by_unit[1:]))):
        return False
    unit = max(shared, key=lambda unit: math.fsum(line.cost for line in by_unit[0][unit]))
    groups.update((group, lines[unit]) for group, lines in zip(rule.measured, by_unit, strict=True))
    return True


def _by_unit(lines: Sequence[Line]) -> dict[str, list[Line]]:
    found = defaultdict(list)
    for line in filter(_counted, lines):
        found[normal_unit(line.unit)].append(line)
    return found
