"""DuckDB, shut in with one file: it reaches no network, no other file and no extension."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, Any

import duckdb

from savefold.common.errors import InputError

FILE = "getvariable('file')"
"""What queries call the file. Its own name, which may hold quotes or pattern characters, never enters."""
MAX_MEMORY_GB = 2
_THREADS = 4

Connection = duckdb.DuckDBPyConnection
Unreadable = duckdb.Error


@contextmanager
def connected(file: IO[bytes]) -> Iterator[Connection]:
    """`file` is in memory, or is one that the caller has opened."""
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "enable_external_file_cache": False,
        "temp_directory": "",
        "memory_limit": f"{MAX_MEMORY_GB}GB",
    }
    with duckdb.connect(config=settings) as connection:
        # By its descriptor, a path names the very file that was checked, whatever has been renamed since.
        path = _in_memory(connection, file) if isinstance(file, io.BytesIO) else f"/dev/fd/{file.fileno()}"
        connection.execute("SET VARIABLE file = ?", [path])
        connection.execute(
            f"SET allowed_paths = [{FILE}]; SET enable_external_access = false;"
            f"SET threads = least(current_setting('threads'), {_THREADS});"
            "SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET lock_configuration = true"
        )
        try:
            yield connection
        except duckdb.OutOfMemoryException:
            cause = f"it is too large: reading it takes more than the limit of {MAX_MEMORY_GB} GB of memory"
            raise InputError(cause, "Export it in several parts.") from None


def _in_memory(connection: Connection, file: io.BytesIO) -> str:
    """DuckDB's threads seek and read in one object. Any but a `BytesIO` would let them interleave."""
    from fsspec import AbstractFileSystem

    data = file.getvalue()

    class OneFile(AbstractFileSystem):  # type: ignore[misc]
        protocol, cachable = "savefold", False

        def _open(self, path: str, *_: Any, **__: Any) -> io.BytesIO:
            return io.BytesIO(data)

        def info(self, path: str, **_: Any) -> dict[str, Any]:
            return {"name": path, "size": len(data), "type": "file"}

        def modified(self, path: str) -> datetime:
            return datetime(2000, 1, 1)

    connection.register_filesystem(OneFile())
    return "savefold://file"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
