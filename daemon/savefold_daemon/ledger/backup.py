"""Copies of the ledger."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from savefold.common.errors import InputError
from savefold_daemon.ledger.database import connect, set_note, transaction
from savefold_daemon.workspace import Workspace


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
        old = sorted(workspace.state.glob(f"{workspace.ledger.name}*"))
        aside = Path(tempfile.mkdtemp(prefix="replaced-", dir=workspace.state)) if old else None
        for path in old if aside else ():
            shutil.move(path, str(aside))
        fresh.rename(workspace.ledger)
    return aside
