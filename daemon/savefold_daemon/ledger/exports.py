"""Which summary each cloud export gave, so that no file is read twice."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from savefold_daemon.ledger.database import Db, blob, connect, sha256, transaction
from savefold_daemon.workspace import Workspace

_KEPT = "SELECT summary FROM exports JOIN blobs ON digest = summary WHERE {} = ? AND recipe = ?"


class StoredSummaries:
    """The summaries themselves are among the inputs of runs, and go when the last such run is pruned."""

    def __init__(self, db: Db) -> None:
        self._db = db

    def by_stamp(self, stamp: str, recipe: str) -> bytes | None:
        return self._find("stamp", stamp, recipe)

    def has_any(self, recipe: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM exports WHERE recipe = ?", (recipe,)).fetchone())

    def by_digest(self, source: str, recipe: str) -> bytes | None:
        return self._find("source", source, recipe)

    def remember(self, stamp: str, source: str, recipe: str, summary: bytes) -> None:
        with transaction(self._db):
            row = (source, recipe, stamp, sha256(summary))
            self._db.execute("INSERT OR REPLACE INTO exports VALUES (?, ?, ?, ?)", row)

    def _find(self, column: str, value: str, recipe: str) -> bytes | None:
        row = self._db.execute(_KEPT.format(column), (value, recipe)).fetchone()
        return blob(self._db, row[0]) if row else None


@contextmanager
def summaries_in(workspace: Workspace) -> Iterator[StoredSummaries | None]:
    """For commands that use the ledger only where they can."""
    if os.access(workspace.ledger, os.R_OK | os.W_OK):
        with closing(connect(workspace.ledger)) as db:
            yield StoredSummaries(db)
    else:
        yield None
