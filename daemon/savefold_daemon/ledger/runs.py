"""Runs in the ledger: their inputs, their outcomes and the proposals that they issued."""

import json
from collections.abc import Callable, Collection, Mapping
from datetime import date
from functools import cache, lru_cache
from importlib.metadata import version
from platform import python_version
from typing import NamedTuple

from savefold import __version__
from savefold.baseline.lineage import PART_AS_JSON, RowContents
from savefold.baseline.lines import HeaderMemory
from savefold.common.cache import Cache
from savefold.common.values import Value
from savefold.decide.proposal import Proposal, TurnedAway
from savefold.learn.fold import Fold, FoldQuery
from savefold.method import Method
from savefold.run.inputs import Inputs, Sources
from savefold.run.outcome import Outcome
from savefold.validate.lineage import Lineage
from savefold_daemon.ledger import chain, consultations, history, projects, reference_data, summaries
from savefold_daemon.ledger.cache import LedgerCache
from savefold_daemon.ledger.database import Blobs, Db, blob, blob_for_later, sha256, transaction

TO_SEARCH = 2
"""A value of `published`: the run's records are written, but may tell of what has turned confidential."""


class StoredInputs(Value):
    """A run's inputs, with large ones named by their digests among the ledger's blobs."""

    files: Mapping[str, str]
    refused: tuple[str, ...]
    gone: bool
    shared: str
    headers: HeaderMemory
    method: Method
    today: date
    decided: tuple[str, ...]
    turned_away: tuple[TurnedAway, ...]
    previous: str | None
    consultation: str | None
    consultation_is_new: bool
    versions: Mapping[str, str]
    lineage: str | None = None
    """As of these files, so it serves both a replay and the next run."""
    lineage_parts: tuple[str, ...] = ()
    """The lines of a long one and the rows of a series, which runs share wherever those have not changed."""
    folder: str = ""
    folder_names: tuple[str, ...] = ()
    summarised: Mapping[str, str] = {}
    """The digests of the cloud exports themselves. For those, `files` names the summary."""
    withheld: tuple[str, ...] = ()
    """The names of confidential projects, whose prices the run did without."""
    reprice: bool = False

    def blobs(self, db: Db) -> set[str]:
        named = {
            self.previous,
            self.consultation,
            self.lineage,
            self.shared,
            *reference_data.manifest(db, self.shared).values(),
        }
        return {
            digest for digest in (*named, *self.files.values(), *self.decided, *self.lineage_parts) if digest
        }

    def sources(self, db: Db, project: str) -> Sources:
        files = {name: blob(db, digest) for name, digest in self.files.items()}
        data = reference_data.load(db, self.shared).without(self.withheld)
        return Sources(
            project,
            files,
            self.refused,
            self.gone,
            *data,
            self.headers,
            self.method,
            self.load_lineage(db),
            self.folder,
            self.folder_names,
            Cache()
            if db.in_transaction
            else LedgerCache(db),  # An audit holds the ledger still, and reads anew.
        )

    def load_lineage(self, db: Db) -> Lineage:
        lineage = Lineage.model_validate_json(blob(db, self.lineage)) if self.lineage else Lineage()
        rows = {digest: blob_for_later(db, digest) for digest in lineage.lines.rows.values()}
        parts = [
            PART_AS_JSON.validate_json(blob(db, each)) for each in self.lineage_parts if each not in rows
        ]
        lines = lineage.lines.but(contents=RowContents(rows))
        return lineage.but(lines=lines.with_parts(parts) if parts else lines)

    def with_lineage(self, lineage: Lineage, blobs: Blobs, stored: Collection[str]) -> "StoredInputs":
        """`stored` are parts that the ledger has already."""
        parts, rows = lineage.lines.parts(), lineage.lines.contents.stored
        dumped = {sha256(data): data for data in map(PART_AS_JSON.dump_json, parts if parts[1:] else ())}
        for digest in {*dumped, *rows}.difference(stored):
            blobs.add(dumped.get(digest) or rows[digest](), digest)
        rest = lineage.but(lines=lineage.lines.with_parts(())) if dumped else lineage
        text = rest.model_dump_json(indent=0)  # In many lines, so that runs share its unchanged pieces.
        return self.but(lineage=blobs.add(text), lineage_parts=(*dumped, *rows))

    def inputs(
        self,
        db: Db,
        sources: Sources,
        run: str,
        at: str,
        recall: Callable[[FoldQuery], Fold],
        previous: Outcome | None = None,
    ) -> Inputs:
        """A caller that holds the `previous` outcome already spares loading it again."""
        if previous is None and self.previous:
            previous = Outcome.model_validate_json(blob(db, self.previous))
        return Inputs(
            sources,
            self.today,
            run,
            at,
            recall,
            tuple(load_proposal(db, body) for body in self.decided),
            previous,
            consultations.load(db, self.consultation) if self.consultation else None,
            self.turned_away,
            self.reprice,
        )


class Run(NamedTuple):
    project: str
    number: int
    id: str
    at: str
    status: str
    substance: str
    inputs: str
    outcome: str
    published: int = 0

    def load_inputs(self, db: Db) -> StoredInputs:
        return StoredInputs.model_validate_json(blob(db, self.inputs))

    def load_outcome(self, db: Db) -> Outcome:
        return Outcome.model_validate_json(blob(db, self.outcome))


@cache
def versions() -> Mapping[str, str]:
    libraries = {name: version(name) for name in ("numpy", "pulp", "highspy", "pydantic")}
    return {"savefold": __version__, "python": python_version(), **libraries}


def latest(db: Db, project: str) -> Run | None:
    row = db.execute(
        "SELECT * FROM runs WHERE project = ? ORDER BY number DESC LIMIT 1", (project,)
    ).fetchone()
    return Run(*row) if row else None


def of_project(db: Db, project: str) -> list[Run]:
    """Oldest first."""
    return [
        Run(*row) for row in db.execute("SELECT * FROM runs WHERE project = ? ORDER BY number", (project,))
    ]


def projects_with_run(db: Db, id: str) -> list[str]:
    """A run that has been pruned is still named in the chain."""
    query = """
        SELECT project FROM chain WHERE subject = ?1 AND kind = 'run'
        UNION SELECT project FROM runs WHERE id = ?1
    """
    return [row[0] for row in db.execute(query, (id,))]


def project_of_proposal(db: Db, proposal: str) -> str | None:
    """A proposal that has been pruned is still named in the chain."""
    issued = db.execute("SELECT project FROM proposals WHERE id = ?", (proposal,)).fetchone()
    query = (
        "SELECT project FROM chain WHERE kind = 'run' AND instr(body, ?) AND json_extract(body, ?) NOT NULL"
    )
    name = json.dumps(proposal)
    if not issued and name == f'"{proposal}"':
        issued = db.execute(query, (name, f"$.issued.{name}")).fetchone()
    return issued[0] if issued else None


def set_published(db: Db, project: str) -> None:
    with transaction(db):
        db.execute("UPDATE runs SET published = 1 WHERE project = ? AND published != 1", (project,))
        projects.update(db, project, unpublished=False)


class FinishedRun:
    """Packed beforehand, so that saving it holds the ledger only briefly."""

    def __init__(
        self, db: Db, project: str, number: int, inputs: StoredInputs, outcome: Outcome, blobs: Blobs
    ) -> None:
        packet = outcome.packet
        self._db, self._inputs, self._outcome, self._blobs = db, inputs, outcome, blobs
        stored = blobs.add(inputs.model_dump_json()), blobs.add(outcome.model_dump_json())
        self.run = Run(project, number, packet.run, packet.at, packet.status, outcome.substance, *stored)
        issued = "SELECT id, figures, body FROM proposals WHERE project = ? AND last_run = ?"
        known = {(row[0], row[1]): row[2] for row in db.execute(issued, (project, number - 1))}
        self._issued = [
            (p, known.get((p.id, p.figures)) or blobs.add(p.model_dump_json()))
            for shown in packet.proposals
            if (p := shown.approvable)
        ]
        self._summary = summaries.Summary(db, project, packet, inputs.method.simulation)
        self._history = history.History(db, project, packet)

    def save(self, previous: Outcome | None) -> None:
        db, run, packet = self._db, self.run, self._outcome.packet
        self._blobs.save()
        db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", run)
        needed = {run.inputs, run.outcome, *self._inputs.blobs(db)}
        db.executemany(
            "INSERT INTO run_blobs VALUES (?, ?, ?)", ((run.project, run.number, d) for d in needed)
        )
        db.executemany(
            "INSERT INTO proposals VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7, ?8)"
            " ON CONFLICT (id, figures) DO UPDATE SET last_run = ?5, confidential = ?7",
            (
                (p.id, p.figures, run.project, p.idea, run.number, run.at, self._secret(p), body)
                for p, body in self._issued
            ),
        )
        self._summary.save(db)
        self._history.save(db)
        facts = {"number": run.number, "status": run.status, "inputs": run.inputs, "outcome": run.outcome}
        chain.append(
            db, run.at, "run", run.project, run.id, **facts, issued={p.id: body for p, body in self._issued}
        )
        before = {p.id for p in previous.packet.proposals if p.state != "withdrawn"} if previous else set()
        for proposal in packet.proposals:
            if proposal.state == "withdrawn" and proposal.id in before:
                reason = proposal.state_reason
                chain.append(db, run.at, "withdrawal", run.project, proposal.id, of="proposal", reason=reason)

    def _secret(self, proposal: Proposal) -> bool:
        outcome = self._outcome
        return outcome.packet.confidential or not proposal.files.isdisjoint(outcome.confidential_files)


def load_proposal(db: Db, body: str) -> Proposal:
    return _parsed(blob(db, body))


@lru_cache(maxsize=256)
def _parsed(proposal: bytes) -> Proposal:
    """One job needs a judged proposal for its runs, its settlement and its promoted file."""
    return Proposal.model_validate_json(proposal)
