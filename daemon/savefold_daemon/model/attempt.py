"""One attempt at a project's consultation: from the ledger, through the model, and back into the ledger."""

import math
import sqlite3
import threading
from collections.abc import Mapping
from dataclasses import replace

from savefold import pipeline
from savefold.bundle.document import is_document_file
from savefold.bundle.read import Bundle, read_bundle
from savefold.common.errors import InputError
from savefold.common.values import Value
from savefold.decide.proposal import Proposal
from savefold.learn.fold import FoldQuery, Lesson
from savefold.learn.lessons import LessonSource
from savefold.method import Method
from savefold.prices.reference import PriceReference
from savefold.propose.model.briefing import Briefing, brief
from savefold.propose.model.budget import Stop
from savefold.propose.model.consultation import Consultation
from savefold.propose.model.conversation import Rounds
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.interface import StoppedError
from savefold.propose.model.labels import suggest
from savefold.propose.model.loop import ProposalLoop
from savefold_daemon.fs.bundles import project_stamp, sight
from savefold_daemon.fs.folders import read_bundle_folder
from savefold_daemon.ledger import (
    consultations,
    decisions,
    learning,
    projects,
    reference_data,
    requests,
    runs,
    secrecy,
)
from savefold_daemon.ledger.cache import LedgerCache
from savefold_daemon.ledger.consultations import Progress
from savefold_daemon.ledger.database import Db, transaction
from savefold_daemon.model.access import persona
from savefold_daemon.model.budgeted import INTERRUPTED, BudgetedModel
from savefold_daemon.model.client import Claude
from savefold_daemon.model.due import DueConsultation, Visit
from savefold_daemon.model.retry import Retries
from savefold_daemon.work.jobs import own_fault
from savefold_daemon.workspace import Workspace

_PREPARING = threading.Lock()
"""One thread at a time reads a bundle, so that the reconciler keeps its share of the interpreter."""


class _StoredBriefing(Value):
    """A briefing, with the other projects' verdicts that it quotes and their bundles as they were."""

    briefing: Briefing
    lenders: Mapping[int, tuple[str, str]] = {}
    secret: frozenset[str] = frozenset()
    """The projects whose prices it did without."""
    consent: bool = True
    """Whether it may tell of documents."""


class Attempt:
    def __init__(self, db: Db, workspace: Workspace, claude: Claude, due: DueConsultation) -> None:
        self._db, self._workspace, self._claude, self._due = db, workspace, claude, due
        self._name, self._progress = due.state.key, due.progress
        self._earlier = consultations.load(db, due.progress.result)
        self._account = requests.RunAccount(self._name, str(due.progress.number))
        self._retries = Retries(db, claude, self._name, due.progress.strikes, due.fresh)

    def make(self) -> Visit:
        try:
            result = self._consult() if self._still_current() else None
        except (OSError, sqlite3.Error):
            raise
        except Exception as error:
            result = self._earlier.carried().but(stop=Stop(cause="fault", message=own_fault(error)))
        if result is None or self._claude.closed.is_set():
            return Visit(None)
        return self._store(result)

    def _consult(self) -> Consultation:
        db = self._db
        model = BudgetedModel(db, self._claude, self._account, self._retries, self._still_current)
        rounds = Rounds(model, self._claude.access.budget)
        with _PREPARING:
            run = next(run for run in runs.of_project(db, self._name) if run.number == self._due.state.run)
            inputs = run.load_inputs(db)
            shared = reference_data.adopted(db).digest
            sources, reference = (
                inputs.but(shared=shared).sources(db, self._name),
                reference_data.load(db, shared),
            )
            secret = _secret_names(db, self._workspace, self._name, reference.prices)
            evidence = pipeline.read(replace(sources, cache=LedgerCache(db, self._name)))
            consent, briefing = self._claude.access.model.documents, None
            disclosure = Disclosure(evidence, sources.catalogue, consent, reference.prices.without(secret))
            if self._due.state.status != "needs_input":
                offered = list(run.load_outcome(db).offered.values())
                briefing = self._briefing(disclosure, offered, inputs.method, secret)
            consultations.save(self._db, self._progress._replace(state="begun"))
            self._claude.client  # noqa: B018 (its slow import must not eat a request's time)
        if briefing is None:
            return suggest(disclosure, rounds).after(self._earlier)
        return ProposalLoop(disclosure, briefing, self._earlier, rounds, self._persona).run()

    def _persona(self) -> str:
        try:
            return persona(self._workspace)
        except InputError as error:
            raise StoppedError("persona", str(error)) from None

    def _still_current(self) -> bool:
        return _is_current(self._db, self._workspace, self._due.state)

    def _briefing(
        self, disclosure: Disclosure, offered: list[Proposal], method: Method, secret: frozenset[str]
    ) -> Briefing:
        db, lessons = self._db, self._lessons(disclosure, offered, method)
        sources = {source.verdict: source.project for lesson in lessons for source in lesson.sources}
        if self._progress.briefing and requests.used(db, self._account).requests:
            kept = _StoredBriefing.model_validate_json(self._progress.briefing)
            # A lesson that left the fold as its project changed may have turned confidential.
            allowed = secret <= kept.secret and disclosure.consent >= kept.consent
            if allowed and all(
                verdict in sources
                or _is_current(
                    self._db, self._workspace, projects.state(db, project)._replace(stamp="", bundle=bundle)
                )
                for verdict, (project, bundle) in kept.lenders.items()
            ):
                return kept.briefing
        briefing = brief(
            disclosure,
            earlier=self._earlier.passed,
            read_before=self._earlier.facts,
            offered=offered,
            decided=[runs.load_proposal(db, body) for body in decisions.standings(db, self._name)],
            lessons=lessons,
            minimum=method.minimum_saving,
            revise=self._due.revise,
            only_revise=self._due.only_revise,
        )
        lenders = {
            n: (name, projects.state(db, name).bundle) for n, name in sources.items() if name != self._name
        }
        kept = _StoredBriefing(briefing=briefing, lenders=lenders, secret=secret, consent=disclosure.consent)
        self._progress = self._progress._replace(briefing=kept.model_dump_json())
        return briefing

    def _lessons(self, disclosure: Disclosure, offered: list[Proposal], method: Method) -> list[Lesson]:
        """With learning switched off, only the rationales of this attempt's revisions are left."""
        offered = list(filter(disclosure.shows, offered))
        query = FoldQuery.about(disclosure.evidence, offered).but(confidential_files=tuple(disclosure.unsent))
        lessons = learning.recall(self._db, query).for_model()
        lenders = {source.project for lesson in lessons for source in lesson.sources} - {self._name}
        closed = {
            name
            for name in lenders
            if not _may_be_quoted(self._db, self._workspace, projects.state(self._db, name))
        }
        return [
            lesson
            for lesson in lessons
            if closed.isdisjoint(source.project for source in lesson.sources)
            and not any(self._rests_on_unsent_document(source, disclosure) for source in lesson.sources)
            and (method.learning or lesson.sources[0].proposal in self._due.revise)
        ]

    def _rests_on_unsent_document(self, source: LessonSource, disclosure: Disclosure) -> bool:
        """Its title and its rationale may repeat what the document says, even one that is gone."""
        if disclosure.consent and source.project == self._name:
            return False  # The fold has left out those on the files that stay.
        return any(map(is_document_file, learning.files_of(self._db, source.verdict)))

    def _store(self, result: Consultation) -> Visit:
        db, progress = self._db, self._next(result.stop)
        interrupted = progress.state == "begun"
        result = result.but(stop=None) if interrupted else result
        with transaction(db):
            usage, sent = requests.hand_over(db, self._name)
            shown = {"passed", "facts", "matches", "rejections", "notices", "stop"}
            news = bool(sent) or result.model_dump(include=shown) != self._earlier.model_dump(include=shown)
            if news:
                at = self._workspace.clock.timestamp()
                consultations.publish(db, progress, result.but(at=at, usage=usage, sent=sent))
            else:
                consultations.save(db, progress)
        again_at = progress.retry_at if progress.state == "waiting" else math.inf
        return Visit(None if interrupted else self._due.state.bundle, news, again_at)

    def _next(self, stop: Stop | None) -> Progress:
        progress = self._progress._replace(terms=self._claude.access.terms, strikes=self._retries.strikes)
        if stop is None:
            answered = f"{progress.answered} {progress.asked}".strip()
            return progress._replace(state="done", asked="", answered=answered, briefing="")
        if stop.cause == INTERRUPTED:
            return progress._replace(state="begun")
        at, strikes = self._retries.after(stop.cause)
        if at == math.inf:
            return progress._replace(state="parked")
        return progress._replace(state="waiting", retry_at=at, strikes=strikes)


def _is_current(db: Db, workspace: Workspace, state: projects.ProjectState) -> bool:
    """Whether the files are still those of the last run. An edit since then may say `confidential`."""
    path = workspace.bundles / state.folder
    try:
        if state.stamp and project_stamp(path) == state.stamp:
            return True
        return read_bundle_folder(path, LedgerCache(db)).digest == state.bundle
    except OSError:
        return False


def _secret_names(db: Db, workspace: Workspace, reader: str, prices: PriceReference) -> frozenset[str]:
    """Those of the price history's projects that are confidential, or may have turned so since their run."""
    names = set(secrecy.kept_from(db, reader).names)
    for key, state in projects.states(db).items() if prices.size else ():
        if key == reader or not state.present:
            continue
        known = {key, state.folder.rpartition("/")[2], *state.names.split("/")}
        if _is_current(db, workspace, state):
            names |= known if state.confidential else set()
        elif (bundle := _as_it_is(db, workspace, state)) is None or _holds_secrets(bundle):
            names |= {*known, bundle.project.title} if bundle else known
    return frozenset(name for name in names if prices.projects_named([name]))


def _may_be_quoted(db: Db, workspace: Workspace, state: projects.ProjectState) -> bool:
    """Whether the fold's view of another project holds, or its files hold nothing confidential anyway."""
    if _is_current(db, workspace, state):
        return True
    return (bundle := _as_it_is(db, workspace, state)) is not None and not _holds_secrets(bundle)


def _holds_secrets(bundle: Bundle) -> bool:
    notes = (*bundle.concepts.values(), *bundle.indexes.values())
    return bundle.closed or any(note.confidential for note in notes)


def _as_it_is(db: Db, workspace: Workspace, state: projects.ProjectState) -> Bundle | None:
    """None if its folder cannot be read, or may hold another project now."""
    if not state.present or str(sight(workspace.bundles / state.folder)) != state.sighting:
        return None
    try:
        folder = read_bundle_folder(workspace.bundles / state.folder, LedgerCache(db))
    except OSError:
        return None
    return read_bundle(state.key, folder.files, folder.refused)
