"""The chain's entries, as the audit reads them."""

import json
from typing import Any, NamedTuple

from savefold_daemon.ledger.database import Db


class ChainEntry(NamedTuple):
    number: int
    at: str
    kind: str
    project: str
    subject: str
    facts: dict[str, Any]


def of_project(db: Db, project: str) -> list[ChainEntry]:
    """Oldest first. Refused files belong to the project without a name."""
    query = "SELECT number, at, kind, project, subject, body FROM chain WHERE project = ? ORDER BY number"
    return [ChainEntry._make((*row[:5], json.loads(row[5]))) for row in db.execute(query, (project,))]
