"""Tells whether a file is still being written. An ordinary save is closed and whole, and costs no wait."""

import fcntl
import os
import signal
import stat
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from savefold_daemon.clock import file_age
from savefold_daemon.fs.mounts import network_file_system

GROWING_SECONDS = 3.0
"""A file that looks cut off, though nobody is seen to hold it open, is believed after this long unchanged."""
LEFT_OPEN_SECONDS = 15.0
"""One that is held open and looks whole is believed after this long: a spreadsheet may stay open for days."""
STALLED_SECONDS = 3600.0
"""The same for one that is held open and looks cut off, as a stalled copy does."""

_BLOCKS = (512, 1000)
"""A copy is cut at a multiple of one of these."""
_FEW_ROWS = 2048
"""In bytes. A person adds or removes a few rows at a time, and a copy moves more."""
_TEXT = (".csv", ".tsv", ".txt", ".md", ".yaml", ".yml")


class Unfinished(NamedTuple):
    file: str
    held_open: bool

    def __str__(self) -> str:
        return f"{self.file} is still {'open for writing' if self.held_open else 'growing'}"


class LastLook(NamedTuple):
    content: Callable[[str], bytes | None]
    """A file as it was last believed."""
    newest: int = 0
    """The latest `st_ctime_ns` among the files then."""
    unfinished: Unfinished | None = None


def first_unfinished(files: Iterable[tuple[str, Path, os.stat_result]], last: LastLook) -> Unfinished | None:
    for name, path, status in files:
        age = abs(file_age(status.st_ctime))
        if age >= STALLED_SECONDS or not stat.S_ISREG(status.st_mode):
            continue
        try:
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        except OSError:
            continue  # Whoever reads it says what is wrong.
        with open(descriptor, "rb") as file:
            held = _open_for_writing(descriptor, path)
            if held and age < LEFT_OPEN_SECONDS:
                return Unfinished(name, held)
            if (held or age < GROWING_SECONDS) and _looks_cut(name, file, status, last):
                return Unfinished(name, held)
    return None


def _looks_cut(name: str, file: BinaryIO, status: os.stat_result, last: LastLook) -> bool:
    """For writers that no lease shows: those on another machine, and those that close between pieces."""
    size, old = status.st_size, last.content(name)
    end = os.pread(file.fileno(), 2, max(size - 2, 0)).rstrip(b"\0")
    mid_line = bool(size) and name.lower().endswith(_TEXT) and not end.endswith((b"\n", b"\r"))
    same_start = old is not None and old.startswith(file.read(min(len(old), size)))
    if old is not None and same_start and size == len(old):
        return False
    if last.unfinished == Unfinished(name, held_open=False):
        return True
    if old is not None and same_start:
        if size < len(old):
            return not size or len(old) - size > _FEW_ROWS or (mid_line and old[size] not in b"\r\n")
        if size - len(old) > _FEW_ROWS and status.st_ctime_ns - last.newest < GROWING_SECONDS * 1e9:
            return True
    return mid_line and any(size % block == 0 for block in _BLOCKS)


def _open_for_writing(descriptor: int, path: Path) -> bool:
    """Linux grants a read lease only on a file that no process has open for writing."""
    try:
        # A writer who comes within the lease raises a signal, and the default one would end this process.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return not network_file_system(path)  # A share refuses leases for reasons of its own.
    except OSError:
        return False  # It is another account's, and this one lacks CAP_LEASE.
    return False
