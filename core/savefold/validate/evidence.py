"""What a measure is checked against: the project's own lines, notes and constraints."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from savefold.baseline.lines import Baseline, Line
from savefold.bundle.data import Constraint
from savefold.bundle.read import Bundle
from savefold.bundle.renames import files_after, renamed, replaced, versions_after
from savefold.common.problems import Question
from savefold.method import Simulation
from savefold.validate.lineage import Lineage, lines_named
from savefold.validate.measure import Lever
from savefold.validate.result import lines_digest
from savefold.validate.written_ids import with_todays_ids

if TYPE_CHECKING:  # It loads the readers and numpy, which the daemon must start without.
    from savefold.prices.bids.award_file import AwardFile

DEFAULT_LIMIT = 0.30

KindLimit = Callable[[str, Line, Lever], float | None]
"""The share of a line that a kind may take with a lever, or None where its trigger does not match."""


@dataclass(frozen=True)
class Bounds:
    """All of a line's constraints together."""

    max_reduction: float | None = None
    quantity_cap: float = 1.0
    units: float | None = None
    files: tuple[str, ...] = ()

    @property
    def cap(self) -> float:
        return 1.0 if self.max_reduction is None else self.max_reduction

    def most(self, lever: Lever) -> float:
        return min(self.cap, self.quantity_cap if lever == "quantity" else 1.0)

    def tightened(self, constraint: Constraint, line: Line) -> "Bounds":
        caps = (self.max_reduction, constraint.max_reduction, 0.0 if constraint.protected else None)
        quantity = abs(float(line.quantity or 1))
        return Bounds(
            min((cap for cap in caps if cap is not None), default=None),
            min(self.quantity_cap, max(0.0, 1 - (constraint.min_quantity or 0) / quantity)),
            quantity if constraint.whole_units else self.units,
            (*self.files, constraint.concept_file),
        )


_FREE = Bounds()


@dataclass(frozen=True)
class ProjectEvidence:
    bundle: Bundle
    baseline: Baseline
    kind_limits: tuple[KindLimit, ...] = ()
    simulation: Simulation = Simulation()  # noqa: RUF009 (frozen)
    lineage: Lineage = field(default_factory=Lineage)
    award: "AwardFile | None" = None

    def line_with(self, key: str) -> Line | None:
        """Today's version of a line, or None if it is gone."""
        lines = self.lineage.lines
        return self.baseline.by_id.get((lines.id_of(key) if lines.ids else key) or "")

    def heirs(self, key: str, since: date | None) -> list[Line]:
        """The other lines of a cloud export that its resources have gone to, under a new wording or tag."""
        lines = self.lineage.lines
        id = lines.id_of(key) or (lines.gone[key].code if key in lines.gone else key)
        return self.baseline.heirs(id, since)

    def series_line(self, key: str) -> Line | None:
        """The line of a series that a row is part of, or was before its file was removed."""
        if not self.baseline.rows:
            return None
        row = self.line_with(key)
        return (
            self.baseline.line_of_row.get(row.id)
            if row
            else self.line_with(self.lineage.absorbed.get(key, ""))
        )

    def bounds(self, line: Line) -> Bounds:
        """What holds for one month's row holds for its line in the series, and for each of its rows."""
        bounds = _FREE
        for constraint in self._constraints.get(self._whole(line).id, ()) if self._constraints else ():
            bounds = bounds.tightened(constraint, line)
        return bounds

    def limit(self, kind: str | None, line: Line, lever: Lever, otherwise: float | None = None) -> float:
        """The share of a line that one measure may take. Nothing that a proposer writes can raise it."""
        if (stated := self.bounds(line).max_reduction) is not None:
            return stated
        for kind_limit in self.kind_limits:
            if kind and (limit := kind_limit(kind, line, lever)) is not None:
                return max(0.0, min(limit, 1.0))
        return DEFAULT_LIMIT if otherwise is None else otherwise

    def digest_of(self, ids: Iterable[str]) -> str | None:
        """Today's digest of these lines, or None if one of them is gone."""
        try:
            return lines_digest(self.baseline.by_id[line] for line in ids)
        except KeyError:
            return None

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """All that must be settled before a measure is checked against this evidence."""
        if asked := self.bundle.questions + self.baseline.questions:
            return asked
        return tuple(
            Question(
                message=f"{constraint.concept_file}: no cost line has the id `{name}`, so the constraint "
                "would protect nothing. Correct it; `savefold inspect` lists the ids.",
                file=constraint.concept_file,
            )
            for constraint in self.bundle.all(Constraint)
            for name in constraint.lines
            if not lines_named(name, self.baseline)
        )

    @cached_property
    def _constraints(self) -> Mapping[str, Sequence[Constraint]]:
        """By line."""
        found: dict[str, list[Constraint]] = defaultdict(list)
        for constraint in self.bundle.all(Constraint):
            for name in constraint.lines or ("*",):
                for id in dict.fromkeys(self._whole(line).id for line in lines_named(name, self.baseline)):
                    found[id].append(constraint)
        return found

    def _whole(self, line: Line) -> Line:
        return line if line.charges else self.baseline.line_of_row.get(line.id, line)


def project_evidence(
    bundle: Bundle, baseline: Baseline, before: Lineage, line_facts: Collection[str] = ()
) -> ProjectEvidence:
    """Today's files in the light of earlier ones: each id in a note leads to the line that it meant."""
    lineage = before.followed_by(bundle, baseline, line_facts)
    if lineage is not before:
        meanings = {note.id: note.meanings for note in lineage.notes}
        bundle = with_todays_ids(bundle, meanings, lineage.lines, line_facts)
    files = files_after(before.files, bundle)
    versions = versions_after(before.versions, before.files, files, bundle)
    bundle = replace(bundle, renamed=renamed(files, bundle), replaced=replaced(versions, files, bundle))
    return ProjectEvidence(bundle, baseline, lineage=lineage.but(files=files, versions=versions))
