"""What the ledger knows of each project: which inputs its last run answers for, and what is due."""

from collections.abc import Iterable
from typing import NamedTuple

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

    def outdated(self, method: str, shared: str, today: str) -> bool:
        """Whether a run is due even if the project's own files are as they were."""
        if self.due:
            return True
        return not self.gone and (
            (self.method, self.shared) != (method, shared) or (self.wake_on or "9") <= today
        )


def mark(db: Db, name: str) -> ProjectState:
    row = db.execute("SELECT * FROM projects WHERE name = ?", (name,)).fetchone()
    return ProjectState(*row) if row else ProjectState(name)


def marks(db: Db) -> dict[str, ProjectState]:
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


def answer(db: Db, before: ProjectState, **columns: object) -> None:
    """Records a run. The project stays due if it was made so again while the run was under way."""
    update(db, before.name, **columns)
    db.execute("UPDATE projects SET due = 0 WHERE name = ? AND calls = ?", (before.name, before.calls))


def awaiting(db: Db) -> set[str]:
    """The projects that have verdicts to settle or promoted files to write."""
    return {row[0] for row in db.execute(f"SELECT DISTINCT project FROM ({_AWAITING})")}


def awaits(db: Db, name: str) -> bool:
    return db.execute(f"SELECT 1 FROM ({_AWAITING}) WHERE project = ?", (name,)).fetchone() is not None


def has_promoted_files(db: Db, name: str) -> bool:
    return db.execute("SELECT 1 FROM promoted_files WHERE project = ?", (name,)).fetchone() is not None
