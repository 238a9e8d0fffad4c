"""Lessons: what experts and outcomes have said about one scope, with a counter for how well it holds."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from savefold.common.values import Value
from savefold.common.words import counted, money
from savefold.decide.verdict import Decision, Reason, Verdict
from savefold.learn.scopes import LEVELS, Level
from savefold.validate.result import ValidatedProposal

Stance = Literal["for", "against", "revise", "wait"]

VOTES_COUNTED = 50
"""A scope's lessons follow its latest verdicts, so that an old habit can be unlearnt."""
SOURCES_KEPT = 3
LESSONS_SHOWN = 12
LONGEST_RATIONALE = 2000

_FIRST_COUNTER = 2
_DISAPPOINTING = 0.5
"""An outcome under this share of the forecast speaks against a measure."""
_CONTRADICTS: Mapping[Stance, tuple[Stance, ...]] = {
    "for": ("against", "revise", "wait"),
    "against": ("for",),
}
_STANCES: Mapping[Decision, Stance] = {"rejected": "against", "revise": "revise", "deferred": "wait"}
HEADINGS: Mapping[Stance, str] = {
    "for": "In favour",
    "against": "Against",
    "revise": "To revise",
    "wait": "Put off",
}
_VERBS: Mapping[Decision, str] = {"revise": "sent back", "realised": "reported on"}


class LessonSource(Value):
    """A verdict that a lesson rests on."""

    verdict: int
    """Its number in the ledger."""
    project: str
    proposal: str
    title: str
    expert: str
    decision: Decision
    reason: Reason | None = None
    rationale: str = ""
    figure: str = ""
    """The expert's figure or the outcome beside the forecast, in words."""
    confidential: bool = False
    folder: str = ""
    """Its project's name today, where that is not `project`."""

    @classmethod
    def of(cls, number: int, verdict: Verdict, proposal: ValidatedProposal) -> "LessonSource":
        figure, cut = "", "…" if len(verdict.rationale) > LONGEST_RATIONALE else ""
        if verdict.saving is not None and verdict.decision in ("approved", "realised"):
            amount, expected = money(verdict.saving, proposal.currency), money(proposal.saving.p50)
            figure = f"{'outcome' if verdict.decision == 'realised' else 'at'} {amount}, forecast {expected}"
        return cls(
            verdict=number,
            project=proposal.project,
            proposal=proposal.id,
            title=proposal.title,
            rationale=verdict.rationale[:LONGEST_RATIONALE] + cut,
            figure=figure,
            **verdict.model_dump(include={"expert", "decision", "reason"}),
        )

    def act(self, home: str = "") -> str:
        """Who did what. `home` is the reader's own project, which needs no naming."""
        where = "" if self.project == home else f" in {self.folder or self.project}"
        remark = self.figure or (self.reason or "").replace("_", " ")
        did = f'{self.expert} {_VERBS.get(self.decision, self.decision)} "{self.title}"{where}'
        return f"{did} ({remark})" if remark else did

    def with_rationale(self, home: str = "") -> str:
        return f"{self.act(home)}: {self.rationale}" if self.rationale else f"{self.act(home)}."


class Lesson(Value):
    text: str = ""
    level: Level
    scope: str
    """What it is about, in words."""
    key: str
    stance: Stance
    counter: int
    """Starts at 2, gains 1 when confirmed and loses 1 when contradicted. At 0 the lesson is dropped."""
    verdicts: int
    """How many verdicts have supported it."""
    sources: tuple[LessonSource, ...]
    """A few of those, the newest first."""

    @property
    def quoted_source(self) -> LessonSource:
        """The newest source that gave a rationale."""
        return next((source for source in self.sources if source.rationale), self.sources[0])

    def quoting(self, source: LessonSource, home: str = "") -> "Lesson":
        where = "in" if self.level == "project" else "on"
        about = f"{where} {self.scope}, {counted(self.verdicts, 'verdict')}"
        return self.but(text=f"{HEADINGS[self.stance]} ({about}): {source.with_rationale(home)}")


class Vote(NamedTuple):
    verdict: int
    stance: Stance
    quotable: bool
    """It has a rationale that other projects may read."""


class Teaching(NamedTuple):
    """A verdict that counts, with the proposal as its expert saw it."""

    number: int
    """The verdict's number in the ledger."""
    verdict: Verdict
    proposal: ValidatedProposal
    confidential: bool
    """The project, or a concept that the proposal rests on, is confidential."""


def stance_of(verdict: Verdict, proposal: ValidatedProposal) -> Stance:
    if (
        verdict.decision == "realised"
        and (verdict.saving or 0) < _DISAPPOINTING * proposal.unadjusted_saving.p50
    ):
        return "against"
    return _STANCES.get(verdict.decision, "for")


def count(votes: Iterable[Vote]) -> Iterator[tuple[Stance, int, int, list[int]]]:
    """Each lesson that survives one scope's votes, oldest first: its stance, counter, votes and sources."""
    counters: dict[Stance, int] = {}
    support: dict[Stance, list[Vote]] = {}
    for vote in votes:
        counters[vote.stance] = counters.get(vote.stance, _FIRST_COUNTER - 1) + 1
        support.setdefault(vote.stance, []).append(vote)
        for other in _CONTRADICTS.get(vote.stance, ()):
            if other in counters:
                counters[other] -= 1
                if not counters[other]:
                    del counters[other], support[other]
    for stance, agreeing in support.items():
        # The newest votes, but never so many silent ones that they push out the last rationale.
        kept = {*agreeing[-SOURCES_KEPT:], *[vote for vote in agreeing if vote.quotable][-1:]}
        yield stance, counters[stance], len(agreeing), sorted((vote.verdict for vote in kept), reverse=True)


def chosen(lessons: Sequence[Lesson], home: str) -> tuple[Lesson, ...]:
    """Each level's newest lesson goes before any level's second, and no verdict is quoted twice."""
    taken = Counter[Level]()
    turns = []
    for lesson in sorted(lessons, key=lambda lesson: -lesson.sources[0].verdict):
        turns.append((taken[lesson.level], LEVELS.index(lesson.level), lesson))
        taken[lesson.level] += 1
    quoted: dict[int, Lesson] = {}
    for *_, lesson in sorted(turns, key=lambda turn: turn[:2]):
        source = lesson.quoted_source
        if source.verdict not in quoted or lesson.counter > quoted[source.verdict].counter:
            quoted[source.verdict] = lesson.quoting(source, home)
    return tuple(sorted(list(quoted.values())[:LESSONS_SHOWN], key=lambda lesson: LEVELS.index(lesson.level)))
