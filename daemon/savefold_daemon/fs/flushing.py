"""Flushes files all at once, since a disk or a share serves many such waits in the time of one."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

_AT_ONCE = 16


def flush_all(descriptors: Sequence[int]) -> None:
    """Returns, or raises the first error, only when no file is in use any more."""
    flushes = [_threads(os.getpid()).submit(_flush, descriptor) for descriptor in descriptors]
    wait(flushes)
    for flush in flushes:
        flush.result()


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """For each process, as a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(_AT_ONCE)
