"""The audit trail. Each entry's hash covers the entry before it."""

import json
from typing import Literal

from savefold_daemon.ledger.database import Db, sha256

Kind = Literal["run", "verdict", "refusal", "promotion", "withdrawal"]


def entry_hash(previous: str, at: str, kind: str, project: str, subject: str, body: str) -> str:
    return sha256(json.dumps([previous, at, kind, project, subject, body]).encode())


def append(db: Db, at: str, kind: Kind, project: str, subject: str, **body: object) -> None:
    """Call it inside the transaction that makes the entry true."""
    last = db.execute("SELECT hash FROM chain ORDER BY number DESC LIMIT 1").fetchone()
    fields = (at, kind, project, subject, json.dumps(body, sort_keys=True))
    db.execute(
        "INSERT INTO chain (at, kind, project, subject, body, hash) VALUES (?, ?, ?, ?, ?, ?)",
        (*fields, entry_hash(last[0] if last else "", *fields)),
    )
