"""Price files as they were read, and histories as they were fitted, in a folder beside the ledger.

One worker makes them and the others load them. The ledger has the files that they come from, so any of
them may be deleted, and none is backed up.
"""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast
from zipfile import BadZipFile

import savefold
from savefold_daemon.ledger.database import Db, sha256

T = TypeVar("T")


@cache
def _code_digest() -> str:
    """What is stored follows the classes, word lists and constants, which can change within one version."""
    files = (path for path in Path(savefold.__file__).parent.rglob("*") if path.suffix in (".py", ".yaml"))
    return sha256(b"".join(path.read_bytes() for path in sorted(files)))


class FittedStore:
    def __init__(self, db: Db, saving: bool = False) -> None:
        ledger = db.execute("PRAGMA database_list").fetchone()[2]
        self._folder, self._saving = Path(ledger).with_name("prices"), saving and bool(ledger)
        self._used: set[str] = set()

    def __call__(self, key: str, make: Callable[[], T]) -> T:
        from savefold.prices import stored

        path = self._folder / f"{sha256(f'{_code_digest()} {key}'.encode())}.npz"
        self._used.add(path.name)
        with suppress(OSError, EOFError, ValueError, LookupError, BadZipFile), path.open("rb") as stream:
            return cast(T, stored.restore(stream))
        value = make()
        if self._saving:
            with suppress(OSError):  # A full disk costs only time.
                self._folder.mkdir(mode=0o700, exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as aside:
                    stored.save(value, aside)
                os.replace(aside.name, path)
        return value

    def drop_others(self) -> None:
        """After a history has been made anew, which asks for each of its files."""
        with suppress(OSError):
            for path in self._folder.iterdir() if self._saving and len(self._used) > 1 else ():
                if path.name not in self._used:
                    path.unlink()
