"""Says which verdicts moved a proposal's chance, and by how much."""

from collections.abc import Iterable, Iterator, Sequence

from savefold.common.words import counted
from savefold.learn.acceptance import Experience, LogOdds
from savefold.learn.lessons import Lesson, LessonSource
from savefold.learn.scopes import kind_name
from savefold.learn.tallies import ALL, kind_key
from savefold.validate.result import ValidatedProposal

_NAMED = 2
_ENOUGH = 20
"""With fewer verdicts, the starting belief about payback says more than they do."""


def moved_by(
    terms: LogOdds, proposal: ValidatedProposal, experience: Experience, lessons: Sequence[Lesson]
) -> Iterator[str]:
    """Each sentence compares the chance with what it would be without that one term."""
    key, home = kind_key(kind_name(proposal.kind)), proposal.project
    if change := _change(terms, terms._replace(kind=0)):
        sources = (source for lesson in lessons if lesson.key == key for source in lesson.sources)
        said = _verdicts(*experience.tallies[key][:2])
        yield f"{change} by {said} of this kind{_latest(sources, terms.kind > 0, home)}."
    if change := _change(terms, terms._replace(project=0)):
        sources = (source for lesson in lessons if lesson.level == "project" for source in lesson.sources)
        said = _verdicts(len(experience.own), sum(judgement.approved for judgement in experience.own))
        yield f"{change} by {said} in this project{_latest(sources, terms.project > 0, home)}."
    count = experience.tallies.get(ALL, (0,))[0]
    if count >= _ENOUGH and (change := _change(terms, terms._replace(economics=0))):
        yield f"{change} by its payback and size, after {counted(count, 'verdict')} in all projects."


def _change(terms: LogOdds, without: LogOdds) -> str:
    points = round(100 * (terms.chance - without.chance))
    return f"Chance {'raised' if points > 0 else 'lowered'} {counted(abs(points), 'point')}" if points else ""


def _verdicts(count: int, approved: int) -> str:
    parts = ((approved, "approval"), (count - approved, "rejection"))
    return " and ".join(counted(*part) for part in parts if part[0])


def _latest(sources: Iterable[LessonSource], raised: bool, home: str) -> str:
    pulling = {s.verdict: s for s in sources if s.decision == ("approved" if raised else "rejected")}
    named = [f"verdict {n}, {pulling[n].act(home)}" for n in sorted(pulling, reverse=True)[:_NAMED]]
    return f". Latest: {'; '.join(named)}" if named else ""
