"""Pruning old runs, and copies of the ledger. Pruning keeps the chain, and all that a verdict refers to."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from savefold.common.errors import InputError
from savefold_daemon.ledger import projects, reference_data
from savefold_daemon.ledger.database import Db, connect, set_note, transaction
from savefold_daemon.workspace import Workspace

_OLD_RUNS = """
    SELECT number, id FROM runs WHERE project = :project AND number <= :last AND number NOT IN (
        SELECT first_run FROM judged UNION SELECT last_run FROM judged)
"""
_JUDGED = """
    WITH judged AS (SELECT * FROM proposals p WHERE project = :project
                    AND EXISTS (SELECT 1 FROM verdicts WHERE proposal = p.id))
"""
_UNJUDGED_PROPOSALS = """proposals WHERE project = ? AND last_run <= ?
    AND NOT EXISTS (SELECT 1 FROM verdicts WHERE proposal = proposals.id)"""
_UNUSED_BLOB = """
    DELETE FROM blobs WHERE digest = :digest
    AND NOT EXISTS (SELECT 1 FROM run_blobs WHERE digest = :digest)
    AND NOT EXISTS (SELECT 1 FROM proposals WHERE project = :project AND body = :digest)
    AND NOT EXISTS (SELECT 1 FROM chain WHERE project = :project AND kind = 'promotion'
                    AND instr(body, :digest))
    AND NOT EXISTS (SELECT 1 FROM standings WHERE project = :project AND body = :digest)
"""


def prune(db: Db, published: Path, project: str, last: int) -> None:
    """Drops the runs up to number `last`. Their published folders go first, so that a crash leaves none."""
    names = {"project": project, "last": last}
    old = db.execute(_JUDGED + _OLD_RUNS, names).fetchall() if last > 0 else []
    if not old:
        return
    for _, run in old:
        with suppress(FileNotFoundError):
            shutil.rmtree(published / "runs" / run)
    with transaction(db):
        digests: set[str] = set()
        # Asked again, since a verdict may have come in meanwhile.
        for number, _ in db.execute(_JUDGED + _OLD_RUNS, names).fetchall():
            db.execute("DELETE FROM runs WHERE project = ? AND number = ?", (project, number))
            digests |= _delete(db, "digest", "run_blobs WHERE project = ? AND number = ?", project, number)
        digests |= _delete(db, "body", _UNJUDGED_PROPOSALS, project, last)
        adopted = reference_data.adopted(db).digest
        digests -= {adopted, *reference_data.manifest(db, adopted).values()}
        db.executemany(_UNUSED_BLOB, ({"project": project, "digest": digest} for digest in digests))


def _delete(db: Db, column: str, rows: str, *values: object) -> set[str]:
    """Returns what that column held. SQLite 3.34 cannot do both in one statement."""
    held = {row[0] for row in db.execute(f"SELECT {column} FROM {rows}", values)}
    db.execute(f"DELETE FROM {rows}", values)
    return held


def back_up(workspace: Workspace, file: Path) -> None:
    """The copy is of one moment, appears whole, and is readable by its owner alone."""
    if os.path.lexists(file):
        raise InputError("it exists already", "Choose a new name.", file=str(file))
    with (
        closing(connect(workspace.ledger)) as db,
        tempfile.NamedTemporaryFile(dir=file.parent, prefix=".") as aside,
    ):
        try:
            db.execute("VACUUM INTO ?", (aside.name,))
        except sqlite3.Error as error:
            raise InputError(f"the copy failed ({error})", "Check the free space.", file=str(file)) from None
        os.fsync(aside.fileno())
        os.link(aside.name, file)


def put_back(workspace: Workspace, file: Path) -> Path | None:
    """Returns the folder that now holds the ledger that was there before. Needs the workspace's lock."""
    with tempfile.TemporaryDirectory(dir=workspace.state) as scratch:
        fresh = Path(scratch, "ledger")
        shutil.copyfile(file, fresh)
        try:
            with closing(sqlite3.connect(fresh)) as db:
                sound = db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok"
                db.execute("SELECT count(*) FROM chain")
        except sqlite3.Error:
            sound = False
        if not sound:
            raise InputError("it is not a sound backup of a ledger", "Nothing was changed.", file=str(file))
        with closing(connect(fresh)) as db, transaction(db):
            # The folders may be older or newer than the backup, so every view is written again.
            db.execute("UPDATE projects SET unpublished = 1, stamp = '' WHERE run")
            db.execute("UPDATE runs SET published = 0")
            db.execute("UPDATE inbox SET stamp = ''")
            set_note(db, "overview_due", True)
            set_note(db, "afresh", True)  # A backup from before the first project is meant to be empty.
        old = sorted(workspace.state.glob(f"{workspace.ledger.name}*"))
        aside = Path(tempfile.mkdtemp(prefix="replaced-", dir=workspace.state)) if old else None
        for path in old if aside else ():
            shutil.move(path, str(aside))
        fresh.rename(workspace.ledger)
    return aside


def start_afresh(workspace: Workspace) -> None:
    """Makes an empty ledger that is meant to be so. Needs the workspace's lock."""
    with closing(connect(workspace.ledger, create=True)) as db:
        if projects.any_known(db):
            cure = "Move it away first, if you mean to do without its decisions."
            raise InputError("there is a ledger, so nothing was changed", cure, file=str(workspace.ledger))
        set_note(db, "afresh", True)


class StoredVerdict(NamedTuple):
    proposal: str
    expert: str
    decision: str
    saving: str
    project: str


def effective_verdicts(db: Db) -> set[StoredVerdict]:
    query = """
        SELECT proposal, expert, json_extract(body, '$.decision'),
            coalesce(json_extract(body, '$.saving'), '') || '', project
        FROM verdicts WHERE coalesce(word, '') NOT IN ('stale', 'refused')
    """
    return {StoredVerdict(*row) for row in db.execute(query)}


def effective_verdicts_in(ledger: Path) -> set[StoredVerdict]:
    """None where it is missing or too damaged to tell, which is why most ledgers are replaced."""
    try:
        with closing(sqlite3.connect(f"{ledger.as_uri()}?mode=ro", uri=True)) as db:
            return effective_verdicts(db)
    except sqlite3.Error:
        return set()
