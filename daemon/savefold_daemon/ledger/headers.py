"""Answers about column meanings, remembered across bundles."""

import json
import os
from collections.abc import Mapping
from contextlib import closing

from savefold_daemon.ledger import projects
from savefold_daemon.ledger.database import Db, connect
from savefold_daemon.workspace import Workspace


def remembered(db: Db, reader: str = "") -> dict[str, dict[str, str]]:
    """What other projects have answered. The reader's own answers count only while they are in its bundle."""
    query = "SELECT signature, columns FROM headers WHERE project != ? ORDER BY rowid DESC"
    return {row[0]: json.loads(row[1]) for row in db.execute(query, (reader,))}


def remember(db: Db, project: str, learnt: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Forgets what the project no longer answers. Returns the projects to look at again."""
    now = {signature: json.dumps(dict(columns), sort_keys=True) for signature, columns in learnt.items()}
    query = "SELECT signature, columns FROM headers WHERE project = ?"
    before = {row[0]: row[1] for row in db.execute(query, (project,))}
    if now == before:
        return []
    gone = ((project, signature) for signature in before.keys() - now.keys())
    db.executemany("DELETE FROM headers WHERE project = ? AND signature = ?", gone)
    db.executemany(
        "INSERT INTO headers VALUES (?1, ?2, ?3) ON CONFLICT (project, signature) DO UPDATE SET columns = ?2",
        ((*row, project) for row in now.items()),
    )
    others = [
        row[0] for row in db.execute("SELECT name FROM projects WHERE name != ? AND NOT gone", (project,))
    ]
    projects.make_due(db, others, projects.IF_CHANGED)
    return others


def of(workspace: Workspace) -> dict[str, dict[str, str]]:
    """For commands that need no workspace, and use its ledger only where they can."""
    if not os.access(workspace.ledger, os.R_OK | os.W_OK):
        return {}
    with closing(connect(workspace.ledger)) as db:
        return remembered(db)
