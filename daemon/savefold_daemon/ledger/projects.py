"""What the ledger knows of each project: where it is, and which inputs its last run answers for."""

import json
import secrets
from collections.abc import Container, Iterable, Sequence
from itertools import accumulate, count
from typing import Any, NamedTuple

from savefold.common.errors import InputError
from savefold_daemon.ledger import chain
from savefold_daemon.ledger.database import Db, set_note

IF_CHANGED, ALWAYS = 1, 2
"""The values of `due`: keep the new run only if its result differs, or keep it in any case."""

_AWAITING = """
    SELECT project FROM verdicts INDEXED BY verdicts_unsettled WHERE word IS NULL
    UNION ALL SELECT project FROM promoted_files JOIN projects ON projects.name = project
    WHERE state != 'written' AND state = 'due' AND NOT gone
"""


class ProjectState(NamedTuple):
    key: str
    """What all `project` columns hold. It never changes."""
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
    folder: str = ""
    """Today's name: its path in bundles/ and in the outbox."""
    names: str = ""
    """Those that its folder has had, the first one first, between slashes."""
    identity: str = ""
    present: bool = False
    """Its folder holds it. `gone` follows with its next run."""
    marked: bool = False
    """Its verdicts/ has told whose it is, so a folder that does not is in doubt."""
    sighting: str = ""
    newest: int = 0
    """The latest ctime among the files that were last read."""
    first_seen: int = 0
    copy_of: str = ""
    closed: bool = False
    dropped: bool = False

    @property
    def inode(self) -> int:
        return int(self.sighting.partition(" ")[0] or 0)

    @property
    def place(self) -> tuple[str, bool]:
        return self.folder, bool(self.present)

    @property
    def left_unidentified(self) -> bool:
        """It was removed under a version that knew projects by their names alone."""
        return not self.present and not self.sighting

    def at(self, folder: str) -> "ProjectState":
        names = dict.fromkeys(filter(None, (*self.names.split("/"), folder.rpartition("/")[2])))
        return self._replace(folder=folder, names="/".join(names), present=True, dropped=False)


def new(folder: str, keys: Container[str], first_seen: int) -> ProjectState:
    name = folder.rpartition("/")[2]
    key = next(key for n in count(1) if (key := name if n == 1 else f"{name}~{n}") not in keys)
    return ProjectState(key, identity=secrets.token_hex(16), first_seen=first_seen)


def save_place(db: Db, project: ProjectState) -> None:
    columns = ("folder", "names", "identity", "present", "sighting", "first_seen", "copy_of", "dropped")
    update(db, project.key, **{column: getattr(project, column) for column in columns})


def drop(db: Db, at: str, project: ProjectState, reason: str) -> None:
    """It leaves the portfolio. Its runs and verdicts stay, as the audit trail rests on them."""
    update(db, project.key, dropped=True, gone=True, confidential=True, stamp="gone", unpublished=False)
    chain.append(db, at, "drop", project.key, project.folder, reason=reason)
    set_note(db, "overview_due", True)


def require_kept(db: Db, key: str) -> None:
    if (project := state(db, key)).dropped:
        cure = "If it lives on in another folder, judge what that folder's packet proposes."
        raise InputError(f"the project `{project.folder}` has been dropped from the portfolio", cure)


def key_of(db: Db, folder: str) -> str | None:
    """The project that goes by this name. An archived one also answers to its name alone."""
    query = """
        SELECT name FROM projects WHERE folder = ?1 OR substr(folder, -length(?1) - 1) = '/' || ?1
        ORDER BY dropped, folder != ?1, first_seen DESC LIMIT 1
    """
    row = db.execute(query, (folder,)).fetchone()
    return row[0] if row else None


def holder(db: Db, path: str) -> str | None:
    """The project whose folder a path from bundles/ lies in."""
    names = [name for name in accumulate(path.split("/"), "{}/{}".format) if name.isprintable()]
    query = f"SELECT name FROM projects WHERE present AND folder IN ({','.join('?' * len(names))})"
    row = db.execute(query, names).fetchone()
    return row[0] if row else None


def archived(db: Db) -> list[str]:
    return [row[0] for row in db.execute("SELECT folder FROM projects WHERE present AND instr(folder, '/')")]


def folders_by_name(db: Db) -> list[tuple[str, str]]:
    """Each name that a project in bundles/ has had, with its folder today."""
    rows = db.execute("SELECT names, folder FROM projects WHERE present")
    return [(name, folder) for names, folder in rows for name in names.split("/")]


def with_identity(db: Db, identity: str) -> list[str]:
    query = "SELECT name FROM projects WHERE identity = ? AND identity != ''"
    return [row[0] for row in db.execute(query, (identity,))]


def with_revision(db: Db, bundle: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT project FROM revisions WHERE bundle = ?", (bundle,))]


def revisions(db: Db, keys: Sequence[str]) -> dict[str, list[str]]:
    """These projects, by the digest of each state that their files have been in."""
    query = "SELECT * FROM revisions WHERE project IN (SELECT value FROM json_each(?))"
    found: dict[str, list[str]] = {}
    for bundle, key in db.execute(query, (json.dumps(keys),)) if keys else ():
        found.setdefault(bundle, []).append(key)
    return found


def has_revision(db: Db, key: str, bundle: str) -> bool:
    query = "SELECT 1 FROM revisions WHERE bundle = ? AND project = ?"
    return db.execute(query, (bundle, key)).fetchone() is not None


def add_revision(db: Db, key: str, bundle: str) -> None:
    db.execute("INSERT OR IGNORE INTO revisions VALUES (?, ?)", (bundle, key))


def is_copy_of(db: Db, copy: ProjectState, original: ProjectState) -> bool:
    """Whether it was copied from the original, and has files that the original has had.

    One without an identity to carry can only be told by coming later.
    """
    came_later = not original.marked and not original.dropped and original.first_seen < copy.first_seen
    return (copy.copy_of == original.key or came_later) and has_revision(db, original.key, copy.bundle)


def outlives_original(db: Db, copy: ProjectState) -> bool:
    return not has_verdicts(db, copy.key) and any(
        is_copy_of(db, copy, each) for each in missing_with(db, copy.bundle)
    )


def missing_with(db: Db, bundle: str) -> list[ProjectState]:
    query = """
        SELECT p.* FROM projects p INDEXED BY projects_missing CROSS JOIN revisions r ON r.project = p.name
        WHERE NOT present AND dropped = 0 AND r.bundle = ?
    """
    return [ProjectState(*row) for row in db.execute(query, (bundle,))]


def has_verdicts(db: Db, key: str) -> bool:
    return db.execute("SELECT 1 FROM verdicts WHERE project = ? LIMIT 1", (key,)).fetchone() is not None


def state(db: Db, name: str) -> ProjectState:
    row = db.execute("SELECT * FROM projects WHERE name = ?", (name,)).fetchone()
    return ProjectState(*row) if row else ProjectState(name)


def states(db: Db) -> dict[str, ProjectState]:
    rows = db.execute("SELECT * FROM projects")
    rows.row_factory = None  # Plain tuples take half the time.
    return {row[0]: ProjectState._make(row) for row in rows}


def statuses(db: Db) -> dict[str, str]:
    """Of the projects in bundles/, by folder."""
    return dict(db.execute("SELECT folder, status FROM projects WHERE present").fetchall())


def not_run(db: Db) -> list[str]:
    query = "SELECT folder FROM projects WHERE present AND NOT run ORDER BY folder"
    return [row[0] for row in db.execute(query)]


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
    update(db, before.key, **columns)
    db.execute("UPDATE projects SET due = 0 WHERE name = ? AND calls = ?", (before.key, before.calls))


def awaiting(db: Db) -> set[str]:
    """The projects that have verdicts to settle or promoted files to write."""
    return {row[0] for row in db.execute(f"SELECT DISTINCT project FROM ({_AWAITING})")}


def awaits(db: Db, name: str) -> bool:
    return db.execute(f"SELECT 1 FROM ({_AWAITING}) WHERE project = ?", (name,)).fetchone() is not None


def has_promoted_files(db: Db, name: str) -> bool:
    return db.execute("SELECT 1 FROM promoted_files WHERE project = ?", (name,)).fetchone() is not None


def edited_promoted_files(db: Db) -> list[str]:
    query = """
        SELECT folder, f.name FROM promoted_files f CROSS JOIN projects p ON p.name = project
        WHERE state != 'written' AND state = 'edited' AND present
    """
    return [f"bundles/{folder}/verdicts/{name}" for folder, name in db.execute(query)]


def summaries(db: Db) -> list[dict[str, Any]]:
    """The last run of each project in the portfolio, by name."""
    query = "SELECT summary FROM summaries JOIN projects ON name = project WHERE NOT dropped ORDER BY folder"
    return list(json.loads(f"[{','.join(row[0] for row in db.execute(query))}]"))


def any_known(db: Db) -> bool:
    return db.execute("SELECT 1 FROM projects").fetchone() is not None
