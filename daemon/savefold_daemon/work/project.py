"""Brings one project up to date: its run, its verdicts, and the files that show them."""

import json
import sqlite3
from dataclasses import replace
from functools import cache, cached_property, partial

from savefold import pipeline
from savefold.baseline.billing.summary import source_digest
from savefold.bundle.read import Bundle, normal_path
from savefold.decide.promotion import CurrentProject
from savefold.run.inputs import Inputs, Sources
from savefold.run.outcome import Outcome
from savefold.run.secrets import Secrets
from savefold_daemon.clock import Clock
from savefold_daemon.fs.folders import BundleSnapshot
from savefold_daemon.ledger import (
    awards,
    consultations,
    decisions,
    headers,
    learning,
    lineage,
    projects,
    reference_data,
    runs,
    secrecy,
)
from savefold_daemon.ledger.cache import LedgerCache
from savefold_daemon.ledger.database import Blobs, Db, sha256, transaction
from savefold_daemon.ledger.upkeep import prune
from savefold_daemon.publish.outbox import put_in_place
from savefold_daemon.publish.packets import views, write_packet
from savefold_daemon.publish.promoted import write_promoted
from savefold_daemon.work.jobs import JobResult, ProjectJob, own_fault
from savefold_daemon.work.look_ahead import note_secrets
from savefold_daemon.work.settlement import settle_project
from savefold_daemon.work.tracing import traced


class ProjectUpdate:
    """Only one job works on a project at a time, so nothing here races with another run or settlement."""

    def __init__(
        self, db: Db, job: ProjectJob, snapshot: BundleSnapshot, state: projects.ProjectState
    ) -> None:
        self._db, self._job, self._snapshot, self._name = db, job, snapshot, job.project
        self._clock, self._folder = job.workspace.clock, state.folder
        self._folder_names = tuple(state.names.split("/"))
        self._latest = runs.latest(db, job.project)
        self._result = JobResult(job.project, state.folder)
        # A job may run twice and settle verdicts, but reads its files once.
        self._read = cache(pipeline.read)
        self._cache = LedgerCache(db, job.project)
        self._unsettled = False

    def reconcile(self) -> JobResult:
        """Verdicts are settled against a run on today's files, and then lead to a run of their own."""
        db = self._db
        due = self._job.due(db, projects.state(db, self._name), self._snapshot.digest)
        # Any run may free a held verdict, bring a stale one back or end an objection.
        judged = self._unsettled = any(due) and projects.has_verdicts(db, self._name)
        self._run_if_due()
        if judged:
            self._settle_once()
            self._run_if_due()
        secrets = secrecy.kept_from(db, self._name)
        try:
            if not self._snapshot.gone:
                write_promoted(db, self._job.workspace.bundles, self._name, self._folder, secrets)
        finally:
            self._publish(secrets)
        if secrecy.kept_from(db, self._name) != secrets:  # Another job has learnt of one meanwhile.
            secrecy.show_anew(db, [self._name])
            self._affect([self._name])
        return self._result

    def _settle_once(self) -> None:
        if self._unsettled and self._latest:
            settle_project(self._db, self._name, self._current_project(), self._clock.timestamp())
            self._unsettled = False

    @cached_property
    def _outcome(self) -> Outcome | None:
        return self._latest.load_outcome(self._db) if self._latest else None

    @cached_property
    def _withheld(self) -> tuple[str, ...]:
        """The names of confidential projects that the price history has, or has had from an award."""
        prices, awarded = (
            reference_data.load(self._db, self._job.shared).prices,
            awards.secret_names(self._db),
        )
        names = secrecy.kept_from(self._db, self._name).names
        return tuple(name for name in names if name in awarded or prices.projects_named([name]))

    @cached_property
    def _sources(self) -> Sources:
        snapshot, method = self._snapshot, self._job.settings.method
        data = reference_data.load(self._db, self._job.shared).without(self._withheld)
        return Sources(
            self._name,
            snapshot.files,
            snapshot.refused,
            snapshot.gone,
            *data,
            headers.remembered(self._db, self._name),
            method,
            lineage.latest(self._db, self._name),
            self._folder,
            self._folder_names,
            self._cache,
        )

    def _current_project(self) -> CurrentProject:
        outcome = self._outcome
        readable = outcome is not None and outcome.packet.status in ("complete", "stopped")
        evidence = self._read(self._sources) if readable else None
        offered, settings = outcome.offered if outcome else {}, self._job.settings
        today, removed = self._clock.today(), self._snapshot.gone
        return CurrentProject(
            evidence, offered, settings.policy, settings.experts, self._folder, today, removed
        )

    def _run_if_due(self) -> None:
        db, job, snapshot = self._db, self._job, self._snapshot
        state, method = projects.state(db, self._name), job.settings.method_digest
        if not (due := job.due(db, state, snapshot.digest).run):
            return
        stored, inputs = self._inputs(state.run + 1)
        outcome = self._outcome_of(inputs)
        if outcome.packet.status != "failed":
            self._share(outcome, first_run=not state.run)
        elif not snapshot.gone:
            self._affect(note_secrets(db, job.workspace, [state]))
        wake_on = outcome.wake_on.isoformat() if outcome.wake_on else None
        answered = {"bundle": snapshot.digest, "method": method, "shared": job.shared, "wake_on": wake_on}
        same = self._latest and self._latest.substance == outcome.substance
        if due == projects.IF_CHANGED and same and not stored.reprice:
            self._settle_once()  # After a crash, no unpublished run would show that this is still owed.
            with transaction(db):
                projects.record_run(db, state, **answered)
            return
        blobs, known = Blobs(db), self._previous_inputs.files if self._previous_inputs else {}
        for name, content in snapshot.digests.items():
            if known.get(name) != content:
                blobs.add(snapshot.files[name], content)
        stored = self._with_lineage(stored, outcome, blobs)
        record = runs.FinishedRun(db, self._name, state.run + 1, stored, outcome, blobs)
        packet, held = outcome.packet, {**stored.files, **stored.summarised}.items()
        with transaction(db):
            record.save(inputs.previous)
            self._cache.keep_only({normal_path(name): digest for name, digest in held})
            facts = {"run": record.run.number, "status": packet.status, "confidential": packet.confidential}
            facts |= {"gone": snapshot.gone, "closed": packet.life == "closed"}
            projects.record_run(db, state, **answered, **facts, unpublished=True)
            if snapshot.files:
                projects.add_revision(db, self._name, snapshot.digest)
        self._latest, self._outcome, self._previous_inputs = record.run, outcome, stored
        self._result = replace(
            self._result,
            run=packet.run,
            status=packet.status,
            open_proposals=sum(proposal.state == "open" for proposal in packet.proposals),
        )

    def _share(self, outcome: Outcome, first_run: bool) -> None:
        """Records what other projects may take from this one, and what they may not."""
        db, key = self._db, self._name
        prices = reference_data.load(db, self._job.shared).prices
        bundle = None if self._snapshot.gone else self._read(self._sources).bundle
        names = self._known_as(bundle) if bundle and bundle.secret else set()
        with transaction(db):
            self._affect(headers.remember(db, key, outcome.learnt_headers))
            if bundle and awards.record(db, key, *self._award(outcome)):
                self._result = replace(self._result, history_changed=True)
            concealed = learning.conceal(db, key, outcome.confidential_files)
            # A project that has gone stays as secret as it was.
            changed = bundle is not None and secrecy.record_names(db, key, names)
            if concealed or (changed and (not first_run or prices.projects_named(names))):
                self._affect(secrecy.tell_others(db, key))

    def _known_as(self, bundle: Bundle) -> set[str]:
        """With the name that the history has for its contract, unless that is another project's folder."""
        own = {self._name, *self._folder_names, bundle.project.title}
        if twins := set(bundle.folder_names) - own:
            twins -= {state.folder.rpartition("/")[2] for state in projects.states(self._db).values()}
        return own | twins

    def _award(self, outcome: Outcome) -> tuple[str, str]:
        if not (outcome.packet.award and outcome.awarded_prices):
            return "", ""
        path = f"{awards.PREFIX}{self._folder}/{outcome.packet.award.file}"
        return path, outcome.awarded_prices.model_dump_json()

    def _affect(self, others: list[str]) -> None:
        self._result = replace(self._result, affected_projects=(*self._result.affected_projects, *others))

    def _with_lineage(self, stored: runs.StoredInputs, outcome: Outcome, blobs: Blobs) -> runs.StoredInputs:
        """Most runs change no line and no note, and share the lineage of the run before."""
        before = self._previous_inputs
        if before and before.lineage and outcome.lineage == self._sources.lineage:
            return stored.but(lineage=before.lineage, lineage_parts=before.lineage_parts)
        return stored.with_lineage(outcome.lineage, blobs, before.lineage_parts if before else ())

    @cached_property
    def _previous_inputs(self) -> runs.StoredInputs | None:
        return self._latest.load_inputs(self._db) if self._latest else None

    def _inputs(self, number: int) -> tuple[runs.StoredInputs, Inputs]:
        db, sources, before = self._db, self._sources, self._previous_inputs
        consultation = consultations.current(db, self._name)
        stored = runs.StoredInputs(
            files=self._snapshot.digests,
            summarised={name: own for name, data in sources.files.items() if (own := source_digest(data))},
            refused=sources.refused,
            gone=sources.gone,
            shared=self._job.shared,
            headers=sources.headers,
            method=sources.method,
            today=self._clock.today(),
            decided=tuple(decisions.standings(db, self._name)),
            turned_away=decisions.turned_away(db, self._name),
            previous=self._latest.outcome if self._latest else None,
            consultation=consultation,
            consultation_is_new=consultation != (before.consultation if before else None),
            versions=runs.versions(),
            folder=sources.folder,
            folder_names=sources.folder_names,
            withheld=self._withheld,
            reprice=before is not None and not set(self._withheld) <= set(before.withheld),
        )
        run = f"{number:05d}-{sha256(json.dumps([self._name, self._snapshot.digest]).encode())[:8]}"
        at, recall = self._clock.timestamp(), partial(learning.recall, db)
        return stored, stored.inputs(db, sources, run, at, recall, self._outcome)

    def _outcome_of(self, inputs: Inputs) -> Outcome:
        """A fault in one bundle's run fails that run, and nothing else."""
        message = self._job.fail_because
        if not message:
            try:
                with traced(self._job.settings.otlp_endpoint, inputs.run) as observe:
                    return pipeline.run(inputs, observe, self._read)
            except (OSError, sqlite3.Error):
                raise
            except Exception as error:
                message = own_fault(error)
        return pipeline.failed(inputs, message)

    def _publish(self, secrets: Secrets) -> None:
        db, outbox = self._db, self._job.workspace.outbox
        state = projects.state(db, self._name)
        if self._latest and self._outcome and self._job.due(db, state, self._snapshot.digest).publish:
            put_in_place(outbox, state)
            prune(db, outbox / state.folder, self._name, state.run - self._job.settings.keep_runs)
            write_packet(
                db,
                outbox,
                self._latest,
                self._outcome,
                replace(secrets, priced=self._withheld) if secrets else secrets,
            )
            runs.set_published(db, self._name)


def warm_up(shared: reference_data.Shared, clock: Clock) -> None:
    """Pays for imports and caches when the daemon starts, so that the first edit does not."""
    files = {
        "costs.csv": b"code,description,quantity,unit,unit_price,amount\n1,Sand,10,t,10,100\n",
        "less.md": b"---\ntype: measure\neffects: {line: 1, reduction: 0.1}\n---\n",
    }
    sources = Sources("warm-up", files, catalogue=shared.catalogue, prices=shared.prices)
    views(pipeline.run(Inputs(sources, clock.today(), at=clock.timestamp())).packet)
