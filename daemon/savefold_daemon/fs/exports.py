"""A cloud export is never held in memory, or in the ledger. Its summary stands in for it."""

import hashlib
import json
import os
import posixpath
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO

from savefold.baseline.billing.files import summarise
from savefold.baseline.billing.summary import Wanted, source_digest
from savefold.baseline.sources.files import answers_by_file
from savefold.bundle.read import normal_path, read_bundle
from savefold_daemon.fs.seen import CacheKey, SeenFile, SummaryCache

_LARGEST_QUOTED = 100 * 1024**2


def summaries_of(
    exports: Mapping[str, SeenFile], others: Mapping[str, bytes], cache: SummaryCache | None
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
        wanted = Wanted.by(own[0]) if own else Wanted()
        key = CacheKey("summary", normal_path(name), json.dumps([wanted, file.size]))
        known = cache.by_stamp(key, file.stamp) if cache and file.stamp else None
        if packed := known or _summary(key, file, wanted, cache):
            found[name] = packed
            if cache:
                cache.keep(key, source_digest(packed) or "", file.stamp, packed)
    return found


def _summary(key: CacheKey, file: SeenFile, wanted: Wanted, cache: SummaryCache | None) -> bytes | None:
    with ThreadPoolExecutor(1) as thread:
        source = thread.submit(_digest, file)
        # A file of a new size is no copy of a known one, so its summary need not wait for its digest.
        packed = cache.by_source(key, source.result()) if cache and cache.has_any(key) else None
        if not packed and (summary := summarise(key.file, file.open, file.size, wanted, _piped)):
            packed = summary.packed(source.result())
    file.open().close()  # The digest and the summary must be of one and the same file.
    return packed


def _digest(file: SeenFile) -> str:
    with file.open() as stream:
        return str(hashlib.file_digest(stream, "sha256").hexdigest())  # type: ignore[call-overload]


@contextmanager
def _piped(blocks: Iterator[bytes]) -> Iterator[IO[bytes]]:
    """A thread unpacks the file while DuckDB reads it."""
    reading, writing = os.pipe()

    def write() -> None:
        with suppress(BrokenPipeError), open(writing, "wb") as pipe:
            pipe.writelines(blocks)

    with ThreadPoolExecutor(1) as thread:
        written = thread.submit(write)
        try:
            with open(reading, "rb") as pipe:
                yield pipe
        finally:
            written.result()  # Damage to the file is the cause of whatever DuckDB has made of it.
