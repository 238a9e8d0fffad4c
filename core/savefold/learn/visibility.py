"""Who may see what a verdict has taught. What may reach a model is narrower still: see `Fold.for_model`."""

from collections.abc import Collection
from typing import NamedTuple

from savefold.decide.verdict import Decision, Reason
from savefold.learn.lessons import LessonSource, Teaching, Vote, stance_of
from savefold.learn.scopes import Scope, of_proposal


class StoredSource(NamedTuple):
    source: LessonSource
    files: Collection[str]
    """Those that its proposal rests on."""
    confidential: bool
    """It has been confidential at some time, and so stays."""
    project_confidential: bool
    """As of its project's last run. A project that is unknown counts as confidential."""

    def is_secret(self, confidential_files: Collection[str]) -> bool:
        """A note can turn confidential after its verdict."""
        return self.confidential or any(file in confidential_files for file in self.files)

    def seen_by(self, project: str, confidential: bool, files: Collection[str]) -> LessonSource | None:
        """A project sees all its own verdicts, marked by what it keeps confidential today."""
        if self.source.project != project:
            return None if self.confidential or self.project_confidential else self.source
        return self.source.but(confidential=True) if confidential or self.is_secret(files) else self.source


def is_local(decision: Decision, reason: Reason | None) -> bool:
    """Whether a verdict is about its project's circumstances, and so says nothing of other projects."""
    return decision not in ("approved", "realised") and reason in ("already_done", "wrong_data")


def votes_of(teaching: Teaching) -> dict[Scope, Vote]:
    """A local verdict reaches its own project alone, and a confidential one is quoted nowhere else."""
    number, verdict, proposal, confidential = teaching
    stance, local = stance_of(verdict, proposal), is_local(verdict.decision, verdict.reason)
    return {
        scope: Vote(number, stance, bool(verdict.rationale) and (at_home or not confidential))
        for scope in of_proposal(proposal)
        if (at_home := scope.level == "project") or not local
    }
