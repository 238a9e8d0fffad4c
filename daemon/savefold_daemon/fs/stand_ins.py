"""What is made once from a file that is slow to read, and then stands in for it among a run's inputs."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Protocol


class SummaryCache(Protocol):
    """`recipe` stands for all that a summary depends on besides its file."""

    def by_stamp(self, stamp: str, recipe: str) -> bytes | None: ...

    def by_digest(self, source: str, recipe: str) -> bytes | None: ...

    def remember(self, stamp: str, source: str, recipe: str, summary: bytes) -> None: ...


@dataclass(frozen=True)
class SeenFile:
    open: Callable[[], IO[bytes]]
    """Raises if the file is no longer as it was first seen."""
    size: int
    stamp: str
    """Changes whenever the file does. It is empty while the file is too new to tell."""


def stand_in(
    file: SeenFile, recipe: str, make: Callable[[str], bytes | None], cache: SummaryCache | None
) -> bytes | None:
    """`make` is given the file's SHA-256. It returns None if the file must be read whole."""
    if cache and file.stamp and (packed := cache.by_stamp(file.stamp, recipe)):
        return packed
    with file.open() as stream:
        source = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    packed = (cache.by_digest(source, recipe) if cache else None) or make(source)
    file.open().close()  # The digest and the summary must be of one and the same file.
    if cache and packed:
        cache.remember(file.stamp, source, recipe, packed)
    return packed
