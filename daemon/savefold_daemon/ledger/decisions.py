"""Settles a project's verdicts in the ledger: standings, promotions, receipts and what is taught."""

import json
import sqlite3

from savefold.decide.promotion import CurrentProject
from savefold.decide.proposal import PROMOTED, Proposal, TurnedAway
from savefold.decide.settle import ReceivedVerdict, Settlement, settle
from savefold.decide.verdict import Verdict
from savefold.learn.fold import Teaching
from savefold_daemon.ledger import chain, learning, projects
from savefold_daemon.ledger.database import Blobs, Db, now, transaction
from savefold_daemon.ledger.runs import load_proposal
from savefold_daemon.publish import promoted

_IN_PLAY = """
    SELECT v.*, p.body AS seen, p.confidential FROM verdicts v
    JOIN proposals p ON p.id = v.proposal AND p.figures = v.figures
    WHERE v.project = ? AND v.idea = ? AND coalesce(v.word, '') NOT IN ('stale', 'refused') ORDER BY v.number
"""


def unsettled_ideas(db: Db, project: str) -> list[str]:
    """Those with new verdicts, in order of arrival; then the held ones, which today's files may free."""
    query = "SELECT idea FROM verdicts INDEXED BY {} WHERE project = ? AND word {} ORDER BY number"
    new = db.execute(query.format("verdicts_unsettled", "IS NULL"), (project,)).fetchall()
    held = db.execute(query.format("verdicts_held", "= 'held'"), (project,)).fetchall()
    return list(dict.fromkeys(row[0] for row in new + held))


def standings(db: Db, project: str) -> list[str]:
    """The digests of the project's judged proposals."""
    return [
        row[0] for row in db.execute("SELECT body FROM standings WHERE project = ? ORDER BY 1", (project,))
    ]


def turned_away(db: Db, project: str) -> tuple[TurnedAway, ...]:
    query = """
        SELECT proposal, json_extract(body, '$.expert') AS expert, word, message,
               coalesce(json_extract(body, '$.at'), received) AS at FROM verdicts
        WHERE project = ? AND word IN ('stale', 'refused') ORDER BY number DESC LIMIT 10
    """
    return tuple(TurnedAway(**row) for row in db.execute(query, (project,)))


def settle_project(db: Db, project: str, today: CurrentProject) -> None:
    """An idea is settled in one transaction, so a crash leaves it either undecided or decided in full."""
    query = "SELECT body FROM standings WHERE project = ? AND state IN ('approved', 'realised') ORDER BY idea"
    approved = [load_proposal(db, row[0]) for row in db.execute(query, (project,)).fetchall()]
    # Rejections go first, so that one which retires a promotion makes room for its alternative.
    retirable = {proposal.idea for proposal in approved}
    for idea in sorted(unsettled_ideas(db, project), key=lambda idea: idea not in retirable):
        rows = db.execute(_IN_PLAY, (project, idea)).fetchall()
        seen = {body: load_proposal(db, body) for body in {row["seen"] for row in rows}}
        entries = [_entry(row, seen[row["seen"]]) for row in rows]
        found = db.execute(
            "SELECT lines, body FROM standings WHERE project = ? AND idea = ?", (project, idea)
        )
        before = {row[0]: load_proposal(db, row[1]) for row in found.fetchall()}
        approved = [proposal for proposal in approved if proposal.idea != idea]
        settlement = settle(entries, before, approved, today)
        approved += [proposal for proposal in settlement.standings.values() if proposal.state in PROMOTED]
        with transaction(db):
            changed = [
                _save_receipt(db, row, entry, settlement) for row, entry in zip(rows, entries, strict=True)
            ]
            if settlement.standings != before:
                _save_standings(db, project, idea, before, settlement)
            if any(changed) or settlement.standings != before:
                projects.make_due(db, [project])


def _entry(row: sqlite3.Row, seen: Proposal) -> ReceivedVerdict:
    return ReceivedVerdict(
        number=row["number"],
        verdict=Verdict.model_validate_json(row["body"]),
        seen=seen,
        received=row["received"],
        arrival=row["arrival"],
        roles=None if row["roles"] is None else tuple(json.loads(row["roles"])),
        conflict_copy=bool(row["conflict_copy"]),
        promoted=bool(row["promoted"]),
    )


def _save_receipt(db: Db, row: sqlite3.Row, entry: ReceivedVerdict, settlement: Settlement) -> bool:
    """Returns whether anything changed."""
    word, message = settlement.receipts[entry.number]
    teaches = entry.number in settlement.teaching
    if (word, message, teaches) == (row["word"], row["message"], row["taught"]):
        return False
    db.execute(
        "UPDATE verdicts SET word = ?, message = ?, taught = ?, promoted = ? WHERE number = ?",
        (word, message, teaches, entry.promoted or word == "promoted", entry.number),
    )
    db.execute("UPDATE inbox SET receipt_due = present WHERE verdict = ?", (entry.number,))
    if teaches != row["taught"]:
        teaching = Teaching(entry.number, entry.verdict, entry.seen, bool(row["confidential"]))
        (learning.teach if teaches else learning.unteach)(db, teaching)
    return True


def _save_standings(
    db: Db, project: str, idea: str, before: dict[str, Proposal], settlement: Settlement
) -> None:
    blobs, at = Blobs(db), now()
    bodies = {
        lines: blobs.add(proposal.model_dump_json()) for lines, proposal in settlement.standings.items()
    }
    blobs.save()
    db.execute("DELETE FROM standings WHERE project = ? AND idea = ?", (project, idea))
    db.executemany(
        "INSERT INTO standings VALUES (?, ?, ?, ?, ?, ?)",
        ((project, idea, lines, p.id, p.state, bodies[lines]) for lines, p in settlement.standings.items()),
    )
    for lines, old in before.items():
        new = settlement.standings.get(lines)
        if old.state in PROMOTED and not (new and new.state in PROMOTED):
            reason = new.state_reason if new else "Its approval no longer stands."
            chain.append(
                db, at, "withdrawal", project, old.id, of="promotion", title=old.title, reason=reason
            )
            promoted.stage(db, old, retired=reason)
    for lines, new in settlement.standings.items():
        if new.state in PROMOTED and new != before.get(lines):
            amended = lines in before and before[lines].state in PROMOTED
            saving = promoted.saving_words(new)
            chain.append(
                db,
                at,
                "promotion",
                project,
                new.id,
                title=new.title,
                saving=saving,
                amended=amended,
                standing=bodies[lines],
            )
            promoted.stage(db, new)
