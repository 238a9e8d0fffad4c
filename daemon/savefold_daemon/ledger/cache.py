"""What has been read from a file, kept for as long as a project's latest run has needed it."""

import os
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import savefold
from savefold.common.cache import TEXT_RECIPE, Cache
from savefold.common.errors import InputError
from savefold_daemon.ledger.database import Blobs, Db, blob, connect, sha256, transaction
from savefold_daemon.workspace import Workspace

_ENTRY = "SELECT summary FROM exports WHERE source = ? AND recipe = ?"
_DROP = "DELETE FROM blobs WHERE digest = ?"


@cache
def _code_digest() -> str:
    """Of the core's code and word lists, as a checkout changes them without changing its version."""
    files = (path for path in Path(savefold.__file__).parent.rglob("*") if path.suffix in (".py", ".yaml"))
    return sha256(b"".join(path.read_bytes() for path in sorted(files)))[:16]


class LedgerCache(Cache):
    def __init__(self, db: Db, project: str = "") -> None:
        """Without a project it stores nothing, since only a project's run drops what is no longer needed."""
        self._db, self._owner = db, project and f"cached for {project}"
        self._used: set[tuple[str, str]] = set()

    def get(self, data: bytes, recipe: str, make: Callable[[], bytes]) -> bytes:
        db, key = self._db, (sha256(data), f"cached {_code_digest()} {recipe}")
        self._used.add(key)
        # With this before it, an entry shares its blob with nothing else, and cannot be taken for another.
        label = sha256(" ".join(key).encode()).encode()
        found = [row[0] for row in db.execute(_ENTRY, key)]
        for digest in found:
            with suppress(InputError, zlib.error):
                if sha256(kept := blob(db, digest)) == digest and kept.startswith(label):
                    return kept[len(label) :]
        made = make()
        if made and self._owner:
            blobs = Blobs(db)
            digest = blobs.add(label + made)
            with transaction(db):
                db.executemany(_DROP, zip(found))  # They are damaged.
                blobs.save()
                db.execute("INSERT OR REPLACE INTO exports VALUES (?, ?, ?, ?)", (*key, self._owner, digest))
        return made

    def forget_unused(self, files: Collection[str]) -> None:
        """Inside a transaction, once a run has read the project's files, which have these digests."""
        texts = f"cached {_code_digest()} {TEXT_RECIPE}"
        own = self._db.execute("SELECT source, recipe, summary FROM exports WHERE stamp = ?", (self._owner,))
        unused = [
            (digest,)
            for source, recipe, digest in own
            if (source, recipe) not in self._used and not (source in files and recipe.startswith(texts))
        ]
        self._db.executemany(_DROP, unused)


@contextmanager
def cache_in(workspace: Workspace) -> Iterator[Cache]:
    """For commands that use the ledger only where they can."""
    if os.access(workspace.ledger, os.R_OK | os.W_OK):
        with closing(connect(workspace.ledger)) as db:
            yield LedgerCache(db)
    else:
        yield Cache()
