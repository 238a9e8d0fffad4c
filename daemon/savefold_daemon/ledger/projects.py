"""What the ledger knows of each project: which inputs its last run answers for."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from savefold_daemon.ledger.database import Db

IF_CHANGED, ALWAYS = 1, 2
"""The values of `due`: keep the new run only if its result differs, or keep it in any case."""

_AWAITING = """
    SELECT project FROM verdicts WHERE word IS NULL
    UNION ALL SELECT project FROM promoted_files JOIN projects ON projects.name = project
    WHERE state != 'written' AND state = 'due' AND NOT gone
"""


class ProjectState(NamedTuple):
    name: str
    stamp: str = ""
    bundle: str = ""
    method: str = ""
    shared: str = ""
    due: int = 0
    wake_on: str | None = None
    unpublished: bool = False
    gone: bool = False
    run: int = 0
    status: str = ""
    confidential: bool = True
    calls: int = 0
    """How often it has been made due. This shows whether that happened again during a run."""


def state(db: Db, name: str) -> ProjectState:
    row = db.execute("SELECT * FROM projects WHERE name = ?", (name,)).fetchone()
    return ProjectState(*row) if row else ProjectState(name)


def states(db: Db) -> dict[str, ProjectState]:
    return {row[0]: ProjectState(*row) for row in db.execute("SELECT * FROM projects")}


def update(db: Db, name: str, **columns: object) -> None:
    assignments = ", ".join(f"{column} = :{column}" for column in columns)
    db.execute("INSERT OR IGNORE INTO projects (name) VALUES (?)", (name,))
    db.execute(f"UPDATE projects SET {assignments} WHERE name = :name", {**columns, "name": name})


def make_due(db: Db, names: Iterable[str], due: int = ALWAYS) -> None:
    query = "UPDATE projects SET due = max(due, ?), calls = calls + 1 WHERE name = ?"
    db.executemany(query, ((due, name) for name in names))


def judged_since_run(db: Db, name: str) -> bool:
    """Whether any verdict, in any project, came in after this one's last run."""
    query = """
        SELECT 1 FROM chain WHERE kind = 'verdict'
        AND number > (SELECT max(number) FROM chain WHERE project = ? AND kind = 'run') LIMIT 1
    """
    return db.execute(query, (name,)).fetchone() is not None


def record_run(db: Db, before: ProjectState, **columns: object) -> None:
    """The project stays due if it was made so again while the run was under way."""
    update(db, before.name, **columns)
    db.execute("UPDATE projects SET due = 0 WHERE name = ? AND calls = ?", (before.name, before.calls))


def awaiting(db: Db) -> set[str]:
    """The projects that have verdicts to settle or promoted files to write."""
    return {row[0] for row in db.execute(f"SELECT DISTINCT project FROM ({_AWAITING})")}


def awaits(db: Db, name: str) -> bool:
    return db.execute(f"SELECT 1 FROM ({_AWAITING}) WHERE project = ?", (name,)).fetchone() is not None


def has_promoted_files(db: Db, name: str) -> bool:
    return db.execute("SELECT 1 FROM promoted_files WHERE project = ?", (name,)).fetchone() is not None


def edited_promoted_files(db: Db) -> list[str]:
    query = "SELECT project, name FROM promoted_files WHERE state != 'written' AND state = 'edited'"
    return [f"bundles/{project}/verdicts/{name}" for project, name in db.execute(query)]


def summaries(db: Db) -> list[dict[str, Any]]:
    """Each live project's last run, by name."""
    query = "SELECT summary FROM summaries JOIN projects ON name = project WHERE NOT gone ORDER BY name"
    return list(json.loads(f"[{','.join(row[0] for row in db.execute(query))}]"))
