"""A file that is read only when its summary is not known, and where summaries are kept."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, NamedTuple, Protocol


class CacheKey(NamedTuple):
    kind: str
    file: str
    recipe: str
    """All that the result depends on, besides the file's content and savefold's code."""


class SummaryCache(Protocol):
    def by_stamp(self, key: CacheKey, stamp: str) -> bytes | None: ...

    def has_any(self, key: CacheKey) -> bool: ...

    def by_source(self, key: CacheKey, source: str) -> bytes | None: ...

    def keep(self, key: CacheKey, source: str, stamp: str, data: bytes) -> None: ...


@dataclass(frozen=True)
class SeenFile:
    open: Callable[[], IO[bytes]]
    """Raises if the file is no longer as it was first seen."""
    size: int
    stamp: str
    """Changes whenever the file does. It is empty while the file is too new to tell."""
