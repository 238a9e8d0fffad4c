"""The fold: all that earlier verdicts have to say to one run."""

from collections.abc import Mapping, Sequence
from heapq import nlargest

from savefold.bundle.read import confidential_files
from savefold.common.values import Value
from savefold.learn import scopes
from savefold.learn.acceptance import Experience, Predictor, Traits, moved_by
from savefold.learn.lessons import Lesson, chosen
from savefold.learn.outcomes import Correction
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate
from savefold.validate.result import Adjustment, ValidatedProposal

__all__ = ["Assessment", "Fold", "FoldQuery", "Lesson"]

_MEASURES_ASKED = 60
_LINES_ASKED = 30
_FOR_READERS = {"kind": "this kind of measure", "size": "this kind of measure, on lines of this size"}
"""A kind's name is for files and the model. A reader knows the kind by the title that the lesson quotes."""


class FoldQuery(Value):
    """What a run wants to know about."""

    project: str
    confidential: bool = True
    confidential_files: tuple[str, ...] = ()
    currency: str = ""
    uncertainty: float = 0
    kinds: tuple[str, ...] = ()
    measures: Mapping[str, str] = {}
    """The candidates' scopes: their words, by key."""
    lines: Mapping[str, str] = {}
    """The scopes of the largest lines, for measures that are yet to be proposed."""

    @classmethod
    def about(cls, evidence: ProjectEvidence, candidates: Sequence[Candidate]) -> "FoldQuery":
        bundle, baseline, known = evidence.bundle, evidence.baseline, evidence.baseline.by_id
        measures = [
            (candidate.measure.kind, [known[e.line] for e in candidate.measure.effects if e.line in known])
            for candidate in candidates
        ]
        asked = [
            s for kind, lines in measures if kind for s in scopes.of_kind(kind, lines, baseline.currency)
        ]
        for _, lines in nlargest(_MEASURES_ASKED, measures, key=lambda m: sum(line.cost for line in m[1])):
            asked += scopes.of_lines(lines)
        return cls(
            project=bundle.name,
            confidential=bundle.secret,
            confidential_files=confidential_files(bundle),
            currency=baseline.currency or "",
            uncertainty=bundle.project.uncertainty,
            kinds=tuple(sorted({scope.name for scope in asked if scope.level == "kind"})),
            measures={scope.key: scope.words for scope in asked},
            lines={scope.key: scope.words for scope in scopes.of_lines(baseline.lines, _LINES_ASKED)},
        )


class Assessment(Value):
    acceptance: float = 0.5
    supported: bool = False
    moved_by: tuple[str, ...] = ()
    """Which verdicts moved the chance, in words."""


class Fold(Value):
    """It holds nothing confidential from another project."""

    project: str = ""
    lessons: tuple[Lesson, ...] = ()
    experience: Experience | None = None
    corrections: Mapping[str, Correction] = {}
    """By kind."""
    uncertainty: float = 0

    def adjustment(self, candidate: Candidate) -> Adjustment | None:
        found = self.corrections.get(scopes.kind_name(candidate.measure.kind))
        return found.adjustment(0 if candidate.fitted else self.uncertainty) if found else None

    def assess(self, proposal: ValidatedProposal) -> Assessment:
        """With learning switched off, every chance is even."""
        if self.experience is None:
            return Assessment()
        terms = Predictor(self.experience, proposal.currency or "").terms(Traits.of_proposal(proposal))
        reasons = moved_by(terms, proposal, self.experience, self.lessons)
        supported = self.experience.supports(scopes.kind_name(proposal.kind))
        return Assessment(acceptance=round(terms.chance, 4), supported=supported, moved_by=tuple(reasons))

    def lessons_for(self, proposals: Sequence[ValidatedProposal]) -> tuple[Lesson, ...]:
        """The project's own lessons, and those that share a scope with one of these proposals."""
        if not self.lessons:
            return ()
        keys = {scope.key for proposal in proposals for scope in scopes.of_proposal(proposal)}
        fitting = [
            lesson.but(scope=_FOR_READERS.get(lesson.level, lesson.scope))
            for lesson in self.lessons
            if lesson.level == "project" or lesson.key in keys
        ]
        return chosen(fitting, self.project)

    def for_model(self) -> tuple[Lesson, ...]:
        """The lessons that may leave the machine, with every request for a revision among them."""
        safe = [
            lesson.but(sources=sources)
            for lesson in self.lessons
            if (sources := tuple(source for source in lesson.sources if not source.confidential))
        ]
        asked = [lesson for lesson in safe if (lesson.level, lesson.stance) == ("project", "revise")]
        revisions = [one.but(sources=(s,)).quoting(s, self.project) for one in asked for s in one.sources]
        return (*revisions, *chosen([one for one in safe if one not in asked], self.project))
