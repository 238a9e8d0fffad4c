"""An export that is packed with gzip or zip, unpacked once.

DuckDB reads no zip, would unpack gzip without limit, and takes a file that is cut off for a whole one.
"""

import io
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO

from isal import igzip

from savefold.common.errors import InputError
from savefold.tables.formats import MAX_EXPORT_BYTES
from savefold.tables.formats.packed import DAMAGE, GZIP, ZIP, is_hidden, unpacking_limit
from savefold.tables.formats.parquet import DAMAGED

Pipe = Callable[[Iterator[bytes]], AbstractContextManager[IO[bytes]]]
"""Makes a file, to be read once, of blocks that are never all in memory. It raises what they raise."""

MAX_STREAMED_BYTES = 64 * 1024**3
MAX_HELD_BYTES = 192 * 1024**2
"""A smaller export is unpacked into memory, where it can also be searched for rows that repeat."""
_BLOCK = 8 * 1024**2
"""As large as DuckDB's buffer, so that the next block is unpacked while it reads the last."""


def inside(file: IO[bytes]) -> IO[bytes]:
    """The file itself, if it is not packed. Nothing, for a zip of several files."""
    start = file.read(len(ZIP))
    file.seek(0)
    if start.startswith(GZIP):
        return igzip.IGzipFile(fileobj=file)  # type: ignore[no-any-return]
    if start != ZIP:
        return file
    archive = zipfile.ZipFile(file)
    members = [each for each in archive.infolist() if not each.is_dir() and not is_hidden(each.filename)]
    usable = len(members) == 1 and members[0].compress_type in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED)
    return archive.open(members[0]) if usable else io.BytesIO()


@contextmanager
def unpacking(file: IO[bytes], size: int, pipe: Pipe | None) -> Iterator[tuple[IO[bytes], int | None]]:
    """What DuckDB is to read, with its size. One without a size can be read only once."""
    if (content := inside(file)) is file:
        yield file, size
        return
    blocks = _blocks(content, unpacking_limit(size, MAX_STREAMED_BYTES if pipe else MAX_EXPORT_BYTES))
    held: deque[bytes] = deque()
    for block in blocks:
        held.append(block)
        if pipe and len(held) * _BLOCK > MAX_HELD_BYTES:
            with pipe(_followed_by(held, blocks)) as piped:
                yield piped, None
            return
    whole = io.BytesIO()
    whole.writelines(_followed_by(held, blocks))
    yield whole, whole.tell()


def _followed_by(held: deque[bytes], rest: Iterator[bytes]) -> Iterator[bytes]:
    """Lets go of each block as it is passed on."""
    while held:
        yield held.popleft()
    yield from rest


def _blocks(content: IO[bytes], limit: int) -> Iterator[bytes]:
    size = 0
    try:
        while (block := content.read(_BLOCK)) and (size := size + len(block)) <= limit:
            yield block
    except DAMAGE:
        raise InputError("it cannot be unpacked: it is damaged or still being written", DAMAGED[1]) from None
    if size > limit:
        cause = f"it is too large when unpacked: the limit is {limit:,} bytes"
        raise InputError(cause, "Unpack it, or export it as Parquet.")
