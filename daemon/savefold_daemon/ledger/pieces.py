"""Cuts content where its own lines say, so that rows added anywhere leave the other pieces as they were."""

from collections.abc import Iterator
from io import BytesIO
from zlib import crc32

_LINES = 256
"""In a piece, on average. It ends with a line whose checksum this divides."""
_FEWEST_BYTES = 4_096


def pieces_of(content: bytes) -> Iterator[bytes]:
    """At least one. The last may be empty."""
    start = end = 0
    for line in BytesIO(content):
        end += len(line)
        if end - start >= _FEWEST_BYTES and not crc32(line) % _LINES:
            yield content[start:end]
            start = end
    yield content[start:]
