"""Checks the hash chain, and that the ledger's tables and contents still say what the chain says."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from savefold.common.errors import InputError
from savefold.common.text import plain
from savefold.decide.proposal import PROMOTED, Proposal
from savefold.decide.verdict import Verdict, read_verdict
from savefold_daemon.ledger import chain, inbox, projects, runs
from savefold_daemon.ledger.chain import ChainEntry, entry_hash
from savefold_daemon.ledger.database import Db, blob, damage, sha256

_CUT = "It was added by hand, or the chain's end was cut off."
_PROJECTS = """
    SELECT project FROM chain UNION SELECT project FROM runs UNION SELECT project FROM proposals
    UNION SELECT project FROM verdicts UNION SELECT project FROM standings UNION SELECT name FROM projects
"""
_LINKS = """
    SELECT c.*, CASE c.number WHEN 1 THEN '' ELSE b.hash END AS previous
    FROM chain c LEFT JOIN chain b ON b.number = c.number - 1 {} ORDER BY c.number
"""
_MISLINKED = """
    SELECT e.path, e.verdict FROM inbox_entries e LEFT JOIN verdicts v ON v.number = e.verdict
    WHERE e.verdict IS NOT NULL AND v.digest IS NOT e.digest
"""


class Verified(NamedTuple):
    fault: str | None
    """The first that was found."""
    head: str | None
    entries: int
    checked: Mapping[str, int]


class _Fault(Exception):
    pass


def verify(db: Db, project: str | None = None, kept_head: str | None = None) -> Verified:
    """The whole ledger, or all that concerns one project. `kept_head` is a hash from an earlier audit."""
    audit, fault, head, count = _Audit(db), None, None, 0
    try:
        head, count = chain.head(db)
        audit.links(project)
        if kept_head and not db.execute("SELECT 1 FROM chain WHERE hash = ?", (kept_head,)).fetchone():
            raise _Fault(f"The chain never had the head {kept_head}: it has been cut short or rewritten.")
        for name in [row[0] for row in db.execute(_PROJECTS)] if project is None else [project]:
            audit.project(name)
        if project is None:
            audit.rest()
    except _Fault as found:
        fault = str(found)
    except (ValueError, LookupError, TypeError, InputError, sqlite3.DatabaseError) as error:
        fault = f"{audit.place} cannot be read ({type(error).__name__}: {str(error)[:200]})."
    return Verified(fault, head, count, audit.checked)


class _Audit:
    def __init__(self, db: Db) -> None:
        self._db, self._sound = db, set[str]()
        self.place = "The chain"
        self.checked = Counter(dict.fromkeys(("runs", "pruned_runs", "verdicts", "promotions"), 0))

    def _rows(self, table: str, project: str) -> list[sqlite3.Row]:
        return self._db.execute(f"SELECT * FROM {table} WHERE project = ?", (project,)).fetchall()

    def _same(self, row: sqlite3.Row, witness: str, **expected: object) -> None:
        for column, value in expected.items():
            if row[column] != value:
                raise _Fault(f"{self.place} has been changed: its `{column}` is not what {witness} says.")

    def _content(self, digests: Iterable[str]) -> None:
        for digest in sorted(set(digests) - self._sound):
            try:
                intact = sha256(blob(self._db, digest)) == digest
            except InputError:
                raise _Fault(f"{self.place} has lost its stored content {digest[:12]}.") from None
            except (zlib.error, TypeError):
                intact = False
            if not intact:
                raise _Fault(f"{self.place} has stored content that has been changed: {digest[:12]}.")
            self._sound.add(digest)

    def _proposal(self, digest: str) -> Proposal:
        self._content([digest])
        return runs.load_proposal(self._db, digest)

    def links(self, project: str | None) -> None:
        where, values = ("", ()) if project is None else ("WHERE c.project = ?", (project,))
        for row in self._db.execute(_LINKS.format(where), values):
            fields = [row[name] for name in ("previous", "at", "kind", "project", "subject", "body")]
            if row["previous"] is None:
                raise _Fault(f"Entry {row['number'] - 1} of the chain has been deleted.")
            if entry_hash(*fields) != row["hash"]:
                what = f"Entry {row['number']} of the chain ({row['kind']} {row['subject']})"
                raise _Fault(f"{what} does not match its hash: it, or the entry before it, has been changed.")

    def project(self, name: str) -> None:
        self.place = f"The record of {name}"
        chained = chain.entries(self._db, name)
        made = {entry.facts["number"]: entry for entry in chained if entry.kind == "run"}
        self._verdicts(name, [entry for entry in chained if entry.kind == "verdict"])
        latest = self._runs(name, made)
        self._proposals(name, made, latest)
        self._standings(name, chained, latest)
        if projects.state(self._db, name).dropped and not any(entry.kind == "drop" for entry in chained):
            raise _Fault(f"The dropping of {name} has no entry in the chain. {_CUT}")
        if latest:
            self._withdrawals(latest, chained)

    def _runs(self, project: str, made: Mapping[int, ChainEntry]) -> runs.Run | None:
        """A run whose row is gone has been pruned, unless it is the one that the project stands on."""
        rows, state = self._rows("runs", project), projects.state(self._db, project)
        for row in rows:
            self.place = f"Run {project}/{row['id']}"
            if (entry := made.get(row["number"])) is None:
                raise _Fault(f"{self.place} has no entry in the chain. {_CUT}")
            facts = {name: entry.facts[name] for name in ("status", "inputs", "outcome")}
            self._same(row, f"entry {entry.number}", id=entry.subject, at=entry.at, **facts)
            self._content([row["inputs"], row["outcome"]])
            inputs = runs.Run(*row).load_inputs(self._db)
            self._content([inputs.shared])
            self._content(inputs.blobs(self._db))
        if state.run != (last := max(made, default=0)):
            raise _Fault(f"The last run of {project} is number {state.run}, but in the chain it is {last}.")
        latest = next((runs.Run(*row) for row in rows if row["number"] == last), None)
        if made and not latest and not state.gone:
            raise _Fault(f"Run {project}/{made[last].subject}, the project's latest, has been deleted.")
        self.checked.update(runs=len(rows), pruned_runs=len(made) - len(rows))
        return latest

    def _proposals(self, project: str, made: Mapping[int, ChainEntry], latest: runs.Run | None) -> None:
        rows = self._rows("proposals", project)
        for row in rows:
            self.place = f"Proposal {row['id']}"
            first, last = made.get(row["first_run"]), made.get(row["last_run"])
            if not (first and last and all(row["id"] in run.facts["issued"] for run in (first, last))):
                raise _Fault(f"{self.place} was not issued by the runs that its row names. {_CUT}")
            self._same(row, f"entry {first.number}", body=first.facts["issued"][row["id"]], issued=first.at)
            issued = self._proposal(row["body"])
            self._same(row, "its stored content", figures=issued.figures, idea=issued.idea)
        if latest and (lost := made[latest.number].facts["issued"].keys() - {row["id"] for row in rows}):
            raise _Fault(f"Proposal {min(lost)}, which is open, has been deleted.")

    def _verdicts(self, project: str, chained: Sequence[ChainEntry]) -> None:
        rows = {row["number"]: row for row in self._rows("verdicts", project)}
        for entry in chained:
            facts, witness = entry.facts, f"entry {entry.number}"
            self.place = f"Verdict {facts['number']} on {entry.subject}"
            if (row := rows.pop(facts["number"], None)) is None:
                raise _Fault(f"{self.place}, which {witness} records, has been deleted.")
            if not isinstance(row["raw"], bytes) or sha256(row["raw"]) != facts["content"]:
                raise _Fault(
                    f"{self.place} has been changed: its bytes are not those that {witness} records."
                )
            recorded = {
                name: facts[name] for name in ("owner", "figures", "roles", "arrival", "conflict_copy")
            }
            self._same(row, witness, proposal=entry.subject, received=entry.at, **recorded)
            dropped = read_verdict(row["raw"])
            if Verdict.model_validate_json(row["body"]) != dropped:
                raise _Fault(f"{self.place} has been changed: its `body` is not what the dropped file says.")
            self._same(row, "the dropped file", expert=plain(dropped.expert), digest=dropped.digest)
            query = "SELECT idea FROM proposals WHERE id = ? AND figures = ?"
            if (judged := self._db.execute(query, (row["proposal"], row["figures"])).fetchone()) is None:
                raise _Fault(f"{self.place} has lost the figures that its expert saw.")
            self._same(row, "its proposal", idea=judged["idea"])
            if row["word"] == "promoted" and dropped.decision != "approved":
                raise _Fault(f"{self.place} has been changed: it is marked promoted, but is no approval.")
        for number, row in rows.items():
            raise _Fault(f"Verdict {number} on {row['proposal']} has no entry in the chain. {_CUT}")
        self.checked.update(verdicts=len(chained))

    def _standings(self, project: str, chained: Sequence[ChainEntry], latest: runs.Run | None) -> None:
        promotions = _standing_promotions(chained)
        self.checked.update(promotions=len(promotions))
        rows = self._rows("standings", project)
        query = "SELECT proposal FROM verdicts WHERE project = ? AND word = 'promoted'"
        approvals = {row[0] for row in self._db.execute(query, (project,))}
        for row in rows:
            self.place = f"The standing of {row['proposal']}"
            p = self._proposal(row["body"])
            self._same(
                row, "its stored content", proposal=p.id, state=p.state, idea=p.idea, lines=p.lines_digest
            )
            if p.state in PROMOTED:
                if (promotion := promotions.pop(p.id, None)) is None:
                    raise _Fault(f"{self.place} is {p.state}, but the chain holds no such promotion. {_CUT}")
                self._same(row, f"entry {promotion.number}", body=promotion.facts["standing"])
                if p.id not in approvals:
                    raise _Fault(
                        f"{self.place} is {p.state}, but no verdict is marked as having promoted it."
                    )
                approvals.remove(p.id)
        for id, entry in promotions.items():
            raise _Fault(f"The promotion of {id}, in entry {entry.number}, has gone without a withdrawal.")
        for id in sorted(approvals):
            raise _Fault(f"A verdict on {id} is marked promoted, but no promotion stands.")
        if latest and not projects.state(self._db, project).due:
            self._as_last_seen(project, {row["body"] for row in rows}, latest)

    def _as_last_seen(self, project: str, standings: set[str], latest: runs.Run) -> None:
        """A change of standing makes a run due, and each run records the standings that it saw."""
        if differing := standings ^ set(latest.load_inputs(self._db).decided):
            changed = self._proposal(min(differing)).id
            raise _Fault(f"The standing of {changed} is not the one that run {project}/{latest.id} saw.")

    def _withdrawals(self, latest: runs.Run, chained: Sequence[ChainEntry]) -> None:
        recorded = {entry.subject for entry in chained if entry.kind == "withdrawal"}
        outcome = blob(self._db, latest.outcome)
        for proposal in json.loads(outcome)["packet"]["proposals"] if b'"withdrawn"' in outcome else ():
            if proposal["state"] == "withdrawn" and proposal["id"] not in recorded:
                raise _Fault(f"The withdrawal of {proposal['id']} has no entry in the chain. {_CUT}")

    def rest(self) -> None:
        db, self.place = self._db, "The ledger"
        refused = {(entry.subject, entry.facts.get("content")) for entry in chain.entries(db, "")}
        for path, content, *_ in inbox.refusals(db):
            if ((name := path.decode(errors="backslashreplace")), content) not in refused:
                raise _Fault(f"The refusal of inbox/{name} has no entry in the chain. {_CUT}")
        for path, number in db.execute(_MISLINKED):
            name = path.decode(errors="backslashreplace")
            raise _Fault(
                f"inbox/{name} is taken for verdict {number}, which does not say what that file said."
            )
        self._content(row[0] for row in db.execute("SELECT digest FROM blobs"))
        if found := damage(db):
            raise _Fault(f"The ledger's file is damaged: {found}")


def _standing_promotions(chained: Sequence[ChainEntry]) -> dict[str, ChainEntry]:
    """By proposal, those that have not been withdrawn."""
    promotions: dict[str, ChainEntry] = {}
    for entry in chained:
        if entry.kind == "promotion":
            promotions[entry.subject] = entry
        elif entry.kind == "withdrawal" and entry.facts["of"] == "promotion":
            promotions.pop(entry.subject, None)
    return promotions
