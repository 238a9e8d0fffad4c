"""What has been decided: each verdict's receipt, and the standing of each judged proposal."""

from collections.abc import Mapping
from sqlite3 import Row

from savefold.decide.proposal import Proposal, TurnedAway
from savefold_daemon.ledger.database import Blobs, Db
from savefold_daemon.ledger.runs import load_proposal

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


def in_play(db: Db, project: str, idea: str) -> list[Row]:
    """The verdicts that were not turned away. `seen` is the digest of the proposal that the expert saw."""
    return db.execute(_IN_PLAY, (project, idea)).fetchall()


def approved(db: Db, project: str) -> list[Proposal]:
    query = "SELECT body FROM standings WHERE project = ? AND state IN ('approved', 'realised') ORDER BY idea"
    return [load_proposal(db, row[0]) for row in db.execute(query, (project,)).fetchall()]


def standing_of_proposal(db: Db, project: str, id: str) -> Proposal | None:
    row = db.execute(
        "SELECT body FROM standings WHERE project = ? AND proposal = ?", (project, id)
    ).fetchone()
    return load_proposal(db, row[0]) if row else None


def standings_of_idea(db: Db, project: str, idea: str) -> dict[str, Proposal]:
    """By the digest of their lines."""
    rows = db.execute("SELECT lines, body FROM standings WHERE project = ? AND idea = ?", (project, idea))
    return {lines: load_proposal(db, body) for lines, body in rows.fetchall()}


def save_standings(db: Db, project: str, idea: str, by_lines: Mapping[str, Proposal]) -> dict[str, str]:
    """Returns the digest that each is stored under."""
    blobs = Blobs(db)
    bodies = {lines: blobs.add(proposal.model_dump_json()) for lines, proposal in by_lines.items()}
    blobs.save()
    db.execute("DELETE FROM standings WHERE project = ? AND idea = ?", (project, idea))
    db.executemany(
        "INSERT INTO standings VALUES (?, ?, ?, ?, ?, ?)",
        ((project, idea, lines, p.id, p.state, bodies[lines]) for lines, p in by_lines.items()),
    )
    return bodies


def save_receipt(db: Db, number: int, word: str, message: str, taught: bool) -> None:
    db.execute(
        "UPDATE verdicts SET word = ?1, message = ?2, taught = ?3, promoted = promoted OR ?1 = 'promoted'"
        " WHERE number = ?4",
        (word, message, taught, number),
    )
    db.execute("UPDATE inbox SET receipt_due = present WHERE verdict = ?", (number,))
