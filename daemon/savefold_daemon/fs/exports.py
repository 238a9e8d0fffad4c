"""A cloud export is never held in memory, or in the ledger. Its summary stands in for it."""

import hashlib
import json
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from savefold import __version__
from savefold.baseline.billing.files import Opener, summarise
from savefold.baseline.billing.summary import SUMMARY, Wanted
from savefold.baseline.sources.files import answers_by_file
from savefold.bundle.read import normal_path, read_bundle

_LARGEST_QUOTED = 100 * 1024**2


class SummaryCache(Protocol):
    """`recipe` stands for all that a summary depends on besides its file."""

    def by_stamp(self, stamp: str, recipe: str) -> bytes | None: ...

    def by_digest(self, source: str, recipe: str) -> bytes | None: ...

    def remember(self, stamp: str, source: str, recipe: str, summary: bytes) -> None: ...


@dataclass(frozen=True)
class ExportFile:
    open: Opener
    """Raises if the file is no longer as it was first seen."""
    size: int
    stamp: str
    """Changes whenever the file does. It is empty while the file is too new to tell."""


def summaries_of(
    exports: Mapping[str, ExportFile], others: Mapping[str, bytes], cache: SummaryCache | None
) -> dict[str, bytes]:
    """Without those to be read whole: a Parquet file that is no export, and any that a note quotes."""
    notes = {name: data for name, data in others.items() if name.lower().endswith(".md")}
    answers = answers_by_file(read_bundle("", dict.fromkeys([*others, *exports], b"") | notes))
    quoting = [data for data in notes.values() if b"quote" in data]
    found = {}
    for name, file in exports.items():
        leaf = posixpath.basename(name).encode()
        if file.size <= _LARGEST_QUOTED and any(leaf in note for note in quoting):
            continue
        own = answers.get(normal_path(name))
        if summary := _summary(name, file, Wanted.by(own[0]) if own else Wanted(), cache):
            found[name] = summary
    return found


def _summary(name: str, file: ExportFile, wanted: Wanted, cache: SummaryCache | None) -> bytes | None:
    recipe = json.dumps([__version__, SUMMARY.decode(), wanted])
    if cache and file.stamp and (packed := cache.by_stamp(file.stamp, recipe)):
        return packed
    with file.open() as stream:
        source = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
    if not (packed := cache.by_digest(source, recipe) if cache else None):
        summary = summarise(name, file.open, file.size, wanted)
        packed = summary.packed(source) if summary else None
    file.open().close()  # The digest and the summary must be of one and the same file.
    if cache and packed:
        cache.remember(file.stamp, source, recipe, packed)
    return packed
