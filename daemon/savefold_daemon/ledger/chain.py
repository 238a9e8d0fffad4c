"""The audit trail. Each entry's hash covers the entry before it."""

import json
from typing import Any, Literal, NamedTuple

from savefold_daemon.ledger.database import Db, sha256

Kind = Literal["run", "verdict", "refusal", "promotion", "withdrawal", "move", "drop"]


class ChainEntry(NamedTuple):
    number: int
    at: str
    kind: str
    project: str
    subject: str
    facts: dict[str, Any]


def entry_hash(previous: str, at: str, kind: str, project: str, subject: str, body: str) -> str:
    return sha256(json.dumps([previous, at, kind, project, subject, body]).encode())


def append(db: Db, at: str, kind: Kind, project: str, subject: str, **body: object) -> None:
    """Call it inside the transaction that makes the entry true."""
    fields = (at, kind, project, subject, json.dumps(body, sort_keys=True))
    db.execute(
        "INSERT INTO chain (at, kind, project, subject, body, hash) VALUES (?, ?, ?, ?, ?, ?)",
        (*fields, entry_hash(head(db)[0] or "", *fields)),
    )


def head(db: Db) -> tuple[str | None, int]:
    """The last entry's hash and number."""
    last = db.execute("SELECT hash, number FROM chain ORDER BY number DESC LIMIT 1").fetchone()
    return (last[0], last[1]) if last else (None, 0)


def entries(db: Db, project: str) -> list[ChainEntry]:
    """Oldest first. Refused files belong to the project without a name."""
    query = "SELECT number, at, kind, project, subject, body FROM chain WHERE project = ? ORDER BY number"
    return [ChainEntry._make((*row[:5], json.loads(row[5]))) for row in db.execute(query, (project,))]


def counts(db: Db) -> dict[str, int]:
    return dict(db.execute("SELECT kind, count(*) FROM chain GROUP BY kind").fetchall())
