"""What has been read from each file, kept for as long as its project holds that file."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from isal import isal_zlib

from savefold.common.cache import Cache
from savefold_daemon.fs.seen import CacheKey
from savefold_daemon.installed import code_digest
from savefold_daemon.ledger.database import Db, connect, empty, sha256, transaction
from savefold_daemon.workspace import Workspace


class LedgerCache(Cache):
    def __init__(self, db: Db, project: str = "") -> None:
        """It finds what any project has kept. Without a project of its own, it changes nothing."""
        self._db, self._project = db, project

    def get(self, kind: str, file: str, data: bytes, recipe: str, make: Callable[[], bytes]) -> bytes:
        key, source = CacheKey(kind, file, recipe), sha256(data)
        if found := self.by_source(key, source) or make():
            self.keep(key, source, "", found)
        return found

    def by_source(self, key: CacheKey, source: str) -> bytes | None:
        return self._find(key, "source", source)

    def by_stamp(self, key: CacheKey, stamp: str) -> bytes | None:
        return self._find(key, "stamp", stamp)

    def has_any(self, key: CacheKey) -> bool:
        return bool(self._db.execute("SELECT 1 FROM cache WHERE recipe = ?", (_recipe(key),)).fetchone())

    def keep(self, key: CacheKey, source: str, stamp: str, data: bytes) -> None:
        row = (self._project, key.file, key.kind, source, stamp, _recipe(key))
        same = "SELECT 1 FROM cache WHERE (project, file, kind, source, stamp, recipe) = (?, ?, ?, ?, ?, ?)"
        if self._project and not self._db.execute(same, row).fetchone():
            packed = isal_zlib.compress(data, 1)
            with transaction(self._db):
                self._db.execute("INSERT OR REPLACE INTO cache VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, packed))

    def keep_only(self, sources: Mapping[str, str]) -> None:
        """Inside a transaction. `sources` has the digest of each of the project's files."""
        own = self._db.execute("SELECT rowid, file, source FROM cache WHERE project = ?", (self._project,))
        gone = [(row,) for row, file, source in own if sources.get(file) != source]
        self._db.executemany("DELETE FROM cache WHERE rowid = ?", gone)

    def _find(self, key: CacheKey, column: str, value: str) -> bytes | None:
        where, values = f"recipe = ? AND {column} = ?", (_recipe(key), value)
        if not (row := self._db.execute(f"SELECT data FROM cache WHERE {where}", values).fetchone()):
            return None
        with suppress(isal_zlib.error):
            found: bytes = isal_zlib.decompress(row[0])
            return found
        if self._project:  # It is damaged, and must make way for what is read anew.
            self._db.execute(f"DELETE FROM cache WHERE {where}", values)
        return None


def _recipe(key: CacheKey) -> str:
    return f"{code_digest()} {key.kind} {key.recipe}"


@contextmanager
def cache_in(workspace: Workspace) -> Iterator[LedgerCache]:
    """For commands that use the ledger only where they can."""
    usable = os.access(workspace.ledger, os.R_OK | os.W_OK)
    with closing(connect(workspace.ledger) if usable else empty()) as db:
        yield LedgerCache(db)
