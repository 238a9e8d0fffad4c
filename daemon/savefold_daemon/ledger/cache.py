"""What has been read from a file, kept for as long as the ledger has the file itself."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from savefold import __version__
from savefold.common.cache import Cache
from savefold_daemon.ledger.database import Blobs, Db, connect, sha256, transaction
from savefold_daemon.ledger.exports import StoredSummaries
from savefold_daemon.workspace import Workspace

_PREFIX = "cached"
_FORGET = f"""
    DELETE FROM blobs WHERE NOT EXISTS (SELECT 1 FROM blobs WHERE digest = ?1)
    AND digest IN (SELECT summary FROM exports WHERE source = ?1 AND recipe GLOB '{_PREFIX} *')
"""


class LedgerCache(Cache):
    def __init__(self, db: Db, *, stores: bool = True) -> None:
        """Only a caller whose files are among a run's inputs `stores`, since nothing else is pruned."""
        self._db, self._stores = db, stores

    def get(self, data: bytes, recipe: str, make: Callable[[], bytes]) -> bytes:
        db, source, recipe = self._db, sha256(data), f"{_PREFIX} {__version__} {recipe}"
        if kept := StoredSummaries(db).by_digest(source, recipe):
            return kept[len(source) :]
        made = make()
        if self._stores:
            blobs = Blobs(db)
            # With its file's digest before it, no entry shares a blob with another file's.
            row = (source, recipe, "", blobs.add(source.encode() + made))
            with transaction(db):
                blobs.save()
                db.execute("INSERT OR REPLACE INTO exports VALUES (?, ?, ?, ?)", row)
        return made


def forget(db: Db, files: Iterable[str]) -> None:
    """Inside a transaction. Drops what was read from those of these digests that the ledger no longer has."""
    db.executemany(_FORGET, ((digest,) for digest in files))


@contextmanager
def cache_in(workspace: Workspace) -> Iterator[Cache]:
    """For commands that use the ledger only where they can."""
    if os.access(workspace.ledger, os.R_OK | os.W_OK):
        with closing(connect(workspace.ledger)) as db:
            yield LedgerCache(db, stores=False)
    else:
        yield Cache()
