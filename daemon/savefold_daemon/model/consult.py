"""One attempt at a project's consultation: from the ledger, through the model, and back into the ledger."""

import math
import sqlite3
import threading
from collections.abc import Mapping
from functools import cached_property

from savefold import pipeline
from savefold.common.errors import InputError
from savefold.common.values import Value
from savefold.learn.fold import FoldQuery, Lesson
from savefold.propose.model.briefing import Briefing, brief
from savefold.propose.model.consultation import Consultation, Stop
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.interface import StoppedError
from savefold.propose.model.labels import suggest
from savefold.propose.model.loop import consult
from savefold.propose.model.talk import Rounds
from savefold.run.outcome import Outcome
from savefold_daemon.ledger import (
    consultations,
    decisions,
    learning,
    projects,
    reference_data,
    requests,
    runs,
)
from savefold_daemon.ledger.consultations import Progress
from savefold_daemon.ledger.database import Db, now, transaction
from savefold_daemon.model.access import persona
from savefold_daemon.model.due import Due, Turn
from savefold_daemon.model.folders import is_current, may_lend
from savefold_daemon.model.meter import INTERRUPTED, BudgetedModel, Connection
from savefold_daemon.work.jobs import own_fault
from savefold_daemon.workspace import Workspace

_PREPARING = threading.Lock()
"""One thread at a time reads a bundle, so that the reconciler keeps its share of the interpreter."""


class _Kept(Value):
    """A briefing, with the other projects' verdicts that it quotes and their bundles as they were."""

    briefing: Briefing
    lenders: Mapping[int, tuple[str, str]] = {}


class Attempt:
    def __init__(self, db: Db, workspace: Workspace, connection: Connection, due: Due) -> None:
        self._db, self._workspace, self._connection, self._due = db, workspace, connection, due
        self._name, self._progress = due.mark.name, due.progress
        self._earlier = consultations.load(db, due.progress.result)
        self._account = requests.RunAccount(self._name, str(due.progress.number))
        self._meter = BudgetedModel(
            db,
            connection,
            self._account,
            strikes=due.progress.strikes,
            fresh=due.fresh,
            wanted=self._still_current,
        )

    def make(self) -> Turn:
        try:
            result = self._consult() if self._still_current() else None
        except (OSError, sqlite3.Error):
            raise
        except Exception as error:
            result = self._earlier.carried().but(stop=Stop(cause="fault", message=own_fault(error)))
            self._meter.try_later()
        if result is None or self._connection.closed.is_set():
            return Turn(None)
        return self._store(result)

    def _consult(self) -> Consultation:
        rounds = Rounds(self._meter, self._connection.access.budget)
        with _PREPARING:
            disclosure = self._disclosure
            briefing = None if self._due.mark.status == "needs_input" else self._briefing()
            consultations.save(self._db, self._progress._replace(state="begun"))
            self._connection.claude.client  # noqa: B018 (its slow import must not eat a request's time)
        if briefing is None:
            return suggest(disclosure, rounds).but(passed=self._earlier.passed)
        earlier = [one for one in self._earlier.passed if one.id not in briefing.dropped]
        return consult(disclosure, briefing, earlier, rounds, self._persona)

    def _persona(self) -> str:
        try:
            return persona(self._workspace)
        except InputError as error:
            self._meter.try_later()
            raise StoppedError("persona", str(error)) from None

    def _still_current(self) -> bool:
        return is_current(self._workspace, self._due.mark)

    @cached_property
    def _run(self) -> runs.Run:
        return next(run for run in runs.of_project(self._db, self._name) if run.number == self._due.mark.run)

    @cached_property
    def _inputs(self) -> runs.StoredInputs:
        return self._run.load_inputs(self._db)

    @cached_property
    def _outcome(self) -> Outcome:
        return self._run.load_outcome(self._db)

    @cached_property
    def _disclosure(self) -> Disclosure:
        db, inputs = self._db, self._inputs
        sources = inputs.but(shared=reference_data.adopted(db).digest).sources(db, self._name)
        return Disclosure(pipeline.read(sources), sources.catalogue)

    def _briefing(self) -> Briefing:
        db, lessons = self._db, self._lessons()
        sources = {source.verdict: source.project for lesson in lessons for source in lesson.sources}
        if self._progress.briefing and requests.used(db, self._account).requests:
            kept = _Kept.model_validate_json(self._progress.briefing)
            # A lesson that left the fold as its project changed may have turned confidential.
            if all(
                verdict in sources
                or is_current(self._workspace, projects.ProjectState(project, bundle=bundle))
                for verdict, (project, bundle) in kept.lenders.items()
            ):
                return kept.briefing
        briefing = brief(
            self._disclosure,
            earlier=self._earlier.passed,
            offered=list(self._outcome.offered.values()),
            decided=[runs.load_proposal(db, body) for body in decisions.standings(db, self._name)],
            lessons=lessons,
            minimum=self._inputs.method.minimum_saving,
            revise=self._due.revise,
            only_revise=self._due.only_revise,
        )
        lenders = {
            n: (name, projects.mark(db, name).bundle) for n, name in sources.items() if name != self._name
        }
        kept = _Kept(briefing=briefing, lenders=lenders)
        self._progress = self._progress._replace(briefing=kept.model_dump_json())
        return briefing

    def _lessons(self) -> list[Lesson]:
        """With learning switched off, only the rationales of this attempt's revisions are left."""
        disclosure = self._disclosure
        offered = [proposal for proposal in self._outcome.offered.values() if disclosure.shows(proposal)]
        query = FoldQuery.about(disclosure.evidence, offered).but(confidential_files=tuple(disclosure.hidden))
        lessons = learning.recall(self._db, query).for_model()
        lenders = {source.project for lesson in lessons for source in lesson.sources} - {self._name}
        closed = {name for name in lenders if not may_lend(self._workspace, projects.mark(self._db, name))}
        return [
            lesson
            for lesson in lessons
            if closed.isdisjoint(source.project for source in lesson.sources)
            and (self._inputs.method.learning or lesson.sources[0].proposal in self._due.revise)
        ]

    def _store(self, result: Consultation) -> Turn:
        db, progress = self._db, self._next(result.stop)
        interrupted = progress.state == "begun"
        result = result.but(stop=None) if interrupted else result
        with transaction(db):
            usage, sent = requests.hand_over(db, self._name)
            shown = {"passed", "rejections", "notices", "stop"}
            news = bool(sent) or result.model_dump(include=shown) != self._earlier.model_dump(include=shown)
            if news:
                consultations.publish(db, progress, result.but(at=now(), usage=usage, sent=sent))
            else:
                consultations.save(db, progress)
        again_at = progress.retry_at if progress.state == "waiting" else math.inf
        return Turn(None if interrupted else self._due.mark.bundle, news, again_at)

    def _next(self, stop: Stop | None) -> Progress:
        meter = self._meter
        progress = self._progress._replace(terms=self._connection.access.terms, strikes=meter.strikes)
        if stop is None:
            answered = f"{progress.answered} {progress.asked}".strip()
            return progress._replace(state="done", asked="", answered=answered, briefing="")
        if stop.cause == INTERRUPTED:
            return progress._replace(state="begun")
        if meter.retry_at == math.inf:
            return progress._replace(state="parked")
        return progress._replace(state="waiting", retry_at=meter.retry_at)
