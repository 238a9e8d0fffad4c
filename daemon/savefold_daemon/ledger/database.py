"""The SQLite file that has the last word on what was run, decided and spent."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from isal import isal_zlib

from savefold.common.errors import InputError
from savefold_daemon.ledger.pieces import pieces_of

Db = sqlite3.Connection

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
"""The schema's version is the number of these that have been applied. A released one is never edited."""
OLDEST_SQLITE = (3, 34)

_CONTENT = """
    SELECT data, place FROM blob_pieces LEFT JOIN pieces ON id = piece WHERE blob_pieces.digest = ?1
    UNION ALL SELECT data, NULL FROM blobs WHERE digest = ?1 ORDER BY place NULLS LAST
"""
"""One statement, so that pruning cannot come between a blob and its pieces."""


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        cause = f"this Python has SQLite {sqlite3.sqlite_version}, and the ledger needs {needed} or newer"
        raise InputError(cause, "Upgrade SQLite, or install savefold under a newer Python.")


def connect(path: Path, *, create: bool = False) -> Db:
    """Opens the ledger and brings its schema up to date."""
    require_sqlite()
    if not create and not path.exists():
        raise InputError("there is no ledger yet", "Start with `savefold run`.", file=str(path))
    try:
        mode = "rwc" if create else "rw"
        db = sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, isolation_level=None, timeout=60)
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        _migrate(db, path)
    except sqlite3.DatabaseError as error:
        cure = "Check its permissions and the free space, or restore it from a backup."
        raise InputError(f"the ledger cannot be opened ({error})", cure, file=str(path)) from None
    return db


def _migrate(db: Db, path: Path) -> None:
    def version() -> int:
        return int(db.execute("PRAGMA user_version").fetchone()[0])

    if version() > len(MIGRATIONS):
        raise InputError("a newer savefold wrote this ledger", "Upgrade savefold.", file=str(path))
    if version() < len(MIGRATIONS):
        # All or nothing, and safe beside another process. `executescript` would commit half-way.
        with transaction(db):
            for script in MIGRATIONS[version() :]:
                statement = ""
                for line in script.read_text().splitlines(keepends=True):
                    if sqlite3.complete_statement(statement := statement + line):
                        db.execute(statement)
                        statement = ""
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


@contextmanager
def transaction(db: Db) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def snapshot(db: Db) -> Iterator[None]:
    """All that is read in it is of one moment, while others go on writing. One may stand inside another."""
    db.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        db.execute("RELEASE snapshot")


@contextmanager
def reading(path: Path) -> Iterator[Db]:
    """The ledger as it is at one moment, while the daemon goes on writing."""
    with closing(connect(path)) as db:
        db.execute("BEGIN")
        yield db


def damage(db: Db) -> str | None:
    found: str = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    return None if found == "ok" else found


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Blobs:
    """Content on its way into the ledger. It is compressed first, so that the transaction stays short."""

    def __init__(self, db: Db) -> None:
        self._db = db
        self._packed: dict[str, tuple[list[tuple[str, bytes]], bytes]] = {}

    def add(self, content: bytes | str, digest: str = "") -> str:
        data = content.encode() if isinstance(content, str) else content
        digest = digest or sha256(data)
        *shared, own = pieces_of(data)
        self._packed[digest] = [(sha256(each), _packed(each)) for each in shared], _packed(own)
        return digest

    def save(self) -> None:
        db = self._db
        for digest, (pieces, own) in self._packed.items():
            # One that is there already may have been cut in other places, or not at all.
            if db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, own)).rowcount:
                db.executemany("INSERT OR IGNORE INTO pieces (digest, data) VALUES (?, ?)", pieces)
                links = ((digest, place, piece) for place, (piece, _) in enumerate(pieces))
                db.executemany("INSERT INTO blob_pieces SELECT ?, ?, id FROM pieces WHERE digest = ?", links)
        self._packed.clear()


def _packed(data: bytes) -> bytes:
    """In zlib's format, in a fraction of zlib's time."""
    return bytes(isal_zlib.compress(data))


def blob(db: Db, digest: str) -> bytes:
    return blob_for_later(db, digest)()


def blob_for_later(db: Db, digest: str) -> Callable[[], bytes]:
    """It is fetched now, and unpacked only if it is needed."""
    packed = [row[0] for row in db.execute(_CONTENT, (digest,))]
    if not packed or None in packed:
        raise InputError(f"the ledger lacks the content {digest[:12]}", "Restore it from a backup.")
    return lambda: b"".join(map(zlib.decompress, packed))


def has_blob(db: Db, digest: str) -> bool:
    return db.execute("SELECT 1 FROM blobs WHERE digest = ?", (digest,)).fetchone() is not None


def changes_seen(db: Db) -> tuple[int, int]:
    """It differs after any write, by this connection or another."""
    return db.total_changes, db.execute("PRAGMA data_version").fetchone()[0]


def note(db: Db, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
    return default if row is None else json.loads(row[0])


def set_note(db: Db, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, json.dumps(value)))


def empty() -> Db:
    """A ledger in memory, for reporting on a workspace that has none yet."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.row_factory = sqlite3.Row
    _migrate(db, Path())
    return db


def connect_or_empty(path: Path) -> Db:
    return connect(path) if path.exists() else empty()
