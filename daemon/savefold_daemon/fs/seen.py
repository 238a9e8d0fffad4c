"""A file that is read only when its summary is not known, and where summaries are kept."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Protocol


class SummaryCache(Protocol):
    """`recipe` holds the file's size, and all that a summary depends on besides the file."""

    def by_stamp(self, stamp: str, recipe: str) -> bytes | None: ...

    def has_any(self, recipe: str) -> bool: ...

    def by_digest(self, source: str, recipe: str) -> bytes | None: ...

    def remember(self, stamp: str, source: str, recipe: str, summary: bytes) -> None: ...


@dataclass(frozen=True)
class SeenFile:
    open: Callable[[], IO[bytes]]
    """Raises if the file is no longer as it was first seen."""
    size: int
    stamp: str
    """Changes whenever the file does. It is empty while the file is too new to tell."""
