"""Writes files that appear whole or not at all, and that the group can read."""

import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_FOLDER = os.O_RDONLY | os.O_DIRECTORY


class Directory:
    """An open folder. Everything is done relative to it, so that no link can lead a write elsewhere."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._changed = False

    @contextmanager
    def below(self, name: str, *deeper: str, create: bool = True) -> Iterator["Directory"]:
        made = False
        if create:
            with suppress(FileExistsError):
                os.mkdir(name, 0o775, dir_fd=self._descriptor)
                made = self._changed = True
        with _opened(os.open(name, _FOLDER | os.O_NOFOLLOW, dir_fd=self._descriptor)) as child:
            if made:
                _open_to_group(child._descriptor, 0o750)
            if not deeper:
                yield child
            else:
                with child.below(*deeper, create=create) as deepest:
                    yield deepest

    def names(self) -> list[str]:
        return os.listdir(self._descriptor)

    def read(self, name: str, limit: int) -> bytes | None:
        """At most `limit` bytes. None if nothing has that name, and no bytes if it is not a regular file."""
        try:
            if not stat.S_ISREG(os.stat(name, dir_fd=self._descriptor, follow_symlinks=False).st_mode):
                return b""
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=self._descriptor)
        except FileNotFoundError:
            return None
        with open(descriptor, "rb") as file:
            return file.read(limit)

    def write(self, name: str, content: bytes | str) -> None:
        data = content.encode("utf-8", "replace") if isinstance(content, str) else content
        if self.read(name, len(data) + 1) == data:
            return
        # The name is fixed, so that the next write of this file clears what a crash left.
        aside = f".savefold-{zlib.crc32(os.fsencode(name)):08x}.tmp"
        self.remove(aside)
        try:
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with open(os.open(aside, flags, 0o644, dir_fd=self._descriptor), "wb", buffering=0) as file:
                _open_to_group(file.fileno(), 0o640)
                rest = memoryview(data)
                while rest:
                    rest = rest[os.write(file.fileno(), rest) :]
                os.fsync(file.fileno())
            os.rename(aside, name, src_dir_fd=self._descriptor, dst_dir_fd=self._descriptor)
        except OSError:
            self.remove(aside)
            raise
        self._changed = True

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=self._descriptor)
            self._changed = True


@contextmanager
def directory(base: Path, *names: str, create: bool = True) -> Iterator[Directory]:
    """`base` must exist, so that nothing is ever written under a bare mount point."""
    try:
        with _opened(os.open(base, _FOLDER)) as top:
            if not names:
                yield top
            else:
                with top.below(*names, create=create) as deepest:
                    yield deepest
    except OSError as error:
        error.filename = str(base.joinpath(*names))
        raise


@contextmanager
def _opened(descriptor: int) -> Iterator[Directory]:
    folder = Directory(descriptor)
    try:
        yield folder
        if folder._changed:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _open_to_group(descriptor: int, bits: int) -> None:
    mode = stat.S_IMODE(os.fstat(descriptor).st_mode)
    if mode & bits != bits:
        with suppress(PermissionError):  # A Windows share sets its own modes.
            os.fchmod(descriptor, mode | bits)
