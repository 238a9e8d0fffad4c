"""What has been decided: each verdict's receipt, and the standing of each judged proposal."""

from sqlite3 import Row

from savefold.decide.proposal import Proposal, TurnedAway
from savefold_daemon.ledger.database import Blobs, Db
from savefold_daemon.ledger.runs import load_proposal

_IN_PLAY = """
    SELECT v.number, v.body, v.owner, v.received, v.arrival, v.conflict_copy, v.roles, v.word, v.message,
           v.promoted, v.taught, p.body AS seen, p.issued, p.confidential
    FROM verdicts v JOIN proposals p ON p.id = v.proposal AND p.figures = v.figures
    WHERE v.project = ? AND v.word IS NOT 'refused' ORDER BY v.number
"""


def standings(db: Db, project: str) -> list[str]:
    """The digests of the project's judged proposals."""
    return [
        row[0] for row in db.execute("SELECT body FROM standings WHERE project = ? ORDER BY 1", (project,))
    ]


def turned_away(db: Db, project: str) -> tuple[TurnedAway, ...]:
    query = """
        SELECT proposal, json_extract(body, '$.expert') AS expert, word, message, idea,
               coalesce(json_extract(body, '$.at'), received) AS at FROM verdicts
        WHERE project = ? AND word IN ('stale', 'refused') ORDER BY number DESC LIMIT 200
    """
    return tuple(TurnedAway(**row) for row in db.execute(query, (project,)))


def in_play(db: Db, project: str) -> list[Row]:
    """The verdicts that were not refused. `seen` is the digest of the proposal that the expert saw."""
    return db.execute(_IN_PLAY, (project,)).fetchall()


def standing_of_proposal(db: Db, project: str, id: str) -> Proposal | None:
    row = db.execute(
        "SELECT body FROM standings WHERE project = ? AND proposal = ?", (project, id)
    ).fetchone()
    return load_proposal(db, row[0]) if row else None


def save_standing(db: Db, project: str, proposal: Proposal) -> str:
    """Returns the digest that it is stored under."""
    blobs = Blobs(db)
    body = blobs.add(proposal.model_dump_json())
    blobs.save()
    row = (project, proposal.idea, proposal.lines_digest, proposal.id, proposal.state, body)
    db.execute("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?)", row)
    return body


def drop_standing(db: Db, project: str, id: str) -> None:
    db.execute("DELETE FROM standings WHERE project = ? AND proposal = ?", (project, id))


def save_receipt(db: Db, number: int, word: str, message: str, taught: bool) -> None:
    db.execute(
        "UPDATE verdicts SET word = ?1, message = ?2, taught = ?3, promoted = promoted OR ?1 = 'promoted'"
        " WHERE number = ?4",
        (word, message, taught, number),
    )
    files = "SELECT path FROM inbox_entries WHERE verdict = ?"
    db.execute(f"UPDATE inbox SET receipt_due = present WHERE path IN ({files})", (number,))
