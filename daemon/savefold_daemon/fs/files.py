"""Writes files that appear whole or not at all and that the group can read, and says who may write one."""

import errno
import hashlib
import os
import stat
import struct
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_NAMED_USER, _OWNING_GROUP, _NAMED_GROUP = 0x02, 0x04, 0x08
_FOLDER = os.O_RDONLY | os.O_DIRECTORY
_OPEN_AT_ONCE = 64

Pins = Mapping[Path, int]
"""Folders, each with the inode that it must have."""

_pins: ContextVar[Pins | None] = ContextVar("pins", default=None)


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
        self.write_all({name: content})

    def write_all(self, files: Mapping[str, bytes | str]) -> None:
        """They appear in this order. Files that are flushed together cost the disk little more than one."""
        names = list(files)
        for first in range(0, len(names), _OPEN_AT_ONCE):
            self._write_together({name: files[name] for name in names[first : first + _OPEN_AT_ONCE]})

    def _write_together(self, files: Mapping[str, bytes | str]) -> None:
        from savefold_daemon.fs.flushing import flush_all  # Too slow to load for `status`.

        changed = {}
        for name, content in files.items():
            data = content.encode("utf-8", "replace") if isinstance(content, str) else content
            if os.access(_aside(name), os.F_OK, dir_fd=self._descriptor, follow_symlinks=False):
                self.remove(_aside(name))
            if self.read(name, len(data) + 1) != data:
                changed[name] = data
        try:
            with ExitStack() as opened:
                flush_all([opened.enter_context(self._new(_aside(name), changed[name])) for name in changed])
            for name in changed:
                self.move(_aside(name), self, name)
        except OSError:
            for name in changed:
                with suppress(OSError):
                    self.remove(_aside(name))
            raise

    @contextmanager
    def _new(self, name: str, data: bytes) -> Iterator[int]:
        descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=self._descriptor)
        try:
            _open_to_group(descriptor, 0o640)
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(descriptor, rest) :]
            yield descriptor
        finally:
            os.close(descriptor)

    def move(self, name: str, into: "Directory", new_name: str) -> None:
        os.rename(name, new_name, src_dir_fd=self._descriptor, dst_dir_fd=into._descriptor)
        self._changed = into._changed = True

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=self._descriptor)
            self._changed = True


@contextmanager
def pinned(pins: Pins) -> Iterator[None]:
    """Within it, `directory` refuses a folder that has taken a pinned one's place, as a mount point does."""
    token = _pins.set(pins)
    try:
        yield
    finally:
        _pins.reset(token)


@contextmanager
def directory(base: Path, *names: str, create: bool = True) -> Iterator[Directory]:
    """`base` must exist, so that nothing is ever written under a bare mount point."""
    try:
        with _opened(os.open(base, _FOLDER)) as top:
            inode = os.fstat(top._descriptor).st_ino
            if (_pins.get() or {}).get(base, inode) != inode:
                raise OSError(errno.ESTALE, "another folder has taken its place")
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


def _aside(name: str) -> str:
    """The name is fixed, so that the next write of this file clears what a crash left."""
    return f".savefold-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.tmp"


def _open_to_group(descriptor: int, bits: int) -> None:
    mode = stat.S_IMODE(os.fstat(descriptor).st_mode)
    if mode & bits != bits:
        with suppress(PermissionError):  # A Windows share sets its own modes.
            os.fchmod(descriptor, mode | bits)


def others_can_write(path: Path, status: os.stat_result) -> bool:
    """Anyone but its owner and the daemon, which holds the ledger anyway."""
    if status.st_mode & stat.S_IWOTH or not status.st_mode & stat.S_IWGRP:
        return bool(status.st_mode & stat.S_IWOTH)
    # Under a POSIX ACL the group's bits are only a mask over the entries.
    try:
        acl = os.getxattr(path, "system.posix_acl_access", follow_symlinks=False)
    except (OSError, AttributeError):
        return True
    return any(
        rights & os.W_OK
        and (
            tag in (_OWNING_GROUP, _NAMED_GROUP)
            or (tag == _NAMED_USER and who not in (status.st_uid, os.geteuid()))
        )
        for tag, rights, who in struct.iter_unpack("<HHI", acl[4:])
    )
