"""Answers about column meanings, remembered across bundles."""

import json
import os
from collections.abc import Mapping
from contextlib import closing

from savefold_daemon.ledger import projects
from savefold_daemon.ledger.database import Db, connect
from savefold_daemon.workspace import Workspace


def remembered(db: Db) -> dict[str, dict[str, str]]:
    return {row[0]: json.loads(row[1]) for row in db.execute("SELECT * FROM headers")}


def remember(db: Db, project: str, learnt: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Returns the projects to look at again. Only the project that gave an answer can change it."""
    rows = [(signature, json.dumps(dict(columns), sort_keys=True)) for signature, columns in learnt.items()]
    changed = sum(
        db.execute(
            "INSERT INTO headers VALUES (?1, ?2, ?3) ON CONFLICT (signature) DO UPDATE SET columns = ?2"
            " WHERE project = ?3 AND columns != ?2",
            (*row, project),
        ).rowcount
        for row in rows
    )
    if not changed:
        return []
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
