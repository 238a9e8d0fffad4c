"""Reads other people's folders without blocking, and without leaving them."""

import errno
import hashlib
import json
import os
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from savefold.bundle.names import never_read, temporary
from savefold.common.errors import InputError
from savefold_daemon.clock import file_age
from savefold_daemon.fs.seen import SeenFile, SummaryCache

MAX_FILE_BYTES = 2 * 1024**3
MAX_PACKED_BYTES = 900 * 1024**2
"""For what may not compress, since the ledger keeps each file as one value of at most 1 GB."""
MAX_NOTE_BYTES = 16 * 1024**2
MAX_BUNDLE_BYTES = 4 * 1024**3
MAX_BUNDLE_FILES = 20_000
MAX_DEPTH, MAX_PATH_BYTES = 50, 2000
_TOO_LARGE = (
    f"The bundle is too large: the limits are {MAX_BUNDLE_FILES:,} files and {MAX_BUNDLE_BYTES:,} bytes. "
    "Split it."
)


def statuses(entries: Iterable[tuple[str, os.stat_result]]) -> list[str]:
    return sorted(
        f"{n} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns} {s.st_mode} {s.st_uid}" for n, s in entries
    )


def stamp(entries: Iterable[tuple[str, os.stat_result]]) -> str:
    """A cheap sign of change. Empty while a file is so new that another save might not move its times."""
    entries = list(entries)
    for _, status in entries:
        tick = 0.02 if status.st_ctime_ns % 1_000_000_000 else 2
        if 0 < tick - file_age(status.st_ctime) <= 2:
            return ""
    data = os.fsencode("\n".join(statuses(entries)))
    return f"{len(entries)}-{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def too_deep(folder: str) -> bool:
    return folder.count("/") >= MAX_DEPTH or len(os.fsencode(folder)) > MAX_PATH_BYTES


def walk(folder: str, skip: str = "", prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Each entry below `folder` that is not a folder, by relative path. No link is followed.

    A subfolder that cannot be entered is itself an entry, and `refuse_folder` says why.
    """
    for entry in _listing(folder):
        name = prefix + entry.name
        # One that has gone since it was listed raises an event of its own.
        with suppress(FileNotFoundError):
            if not entry.is_dir(follow_symlinks=False) or too_deep(name):
                yield name, entry.stat(follow_symlinks=False)
            elif entry.name != skip:
                try:
                    yield from walk(f"{folder}/{entry.name}", prefix=f"{name}/")
                except OSError:
                    yield name, entry.stat(follow_symlinks=False)


def _listing(folder: str) -> list[os.DirEntry[str]]:
    # The dot fails where the names can be read, but not what they name.
    with os.scandir(f"{folder}/.") as entries:
        return [entry for entry in entries if not temporary(entry.name)]


def refuse_folder(path: Path, name: str) -> None:
    """Raises what keeps `walk` out of a subfolder, if anything still does."""
    if too_deep(name):
        limits = f"{MAX_DEPTH} levels and {MAX_PATH_BYTES:,} bytes of path"
        raise InputError(f"the folder lies too deep to be read: the limits are {limits}", "Move it up.")
    _listing(str(path))


def read_file(path: Path, limit: int, within: Path | None = None) -> tuple[bytes, os.stat_result]:
    """A regular file's bytes, and the status of the very file that they came from.

    `within` is a resolved folder that the file must lie in, wherever links lead.
    """
    file, status = _open_file(path, limit, within)
    with file:
        return file.read(status.st_size), status


def _open_file(path: Path, limit: int, within: Path | None) -> tuple[BinaryIO, os.stat_result]:
    real = Path(os.path.realpath(path))
    if within is not None:
        _require_inside(real, within)
    if not stat.S_ISREG(os.lstat(real).st_mode):
        raise InputError("it is not a regular file, so it is not read", "Replace it with one, or remove it.")
    with ExitStack() as on_failure:
        descriptor = os.open(real, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        file = on_failure.enter_context(open(descriptor, "rb"))
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or Path(os.path.realpath(path)) != real:
            raise OSError(errno.EAGAIN, "it was replaced while it was being opened", str(path))
        if status.st_size > limit:
            raise InputError(
                f"it is too large: {status.st_size:,} bytes, where the limit is {limit:,}",
                "Split or remove it.",
            )
        if status.st_size > MAX_NOTE_BYTES and _has_holes(descriptor, status.st_size):
            raise InputError("parts of it have not been written: it is a sparse file", "Copy it in again.")
        on_failure.pop_all()
    return file, status


def read_named(path: Path, limit: int, name: str) -> bytes:
    """As `read_file`, with `name` in its errors."""
    try:
        return read_file(path, limit)[0]
    except InputError as error:
        raise error.within(name) from None


def _require_inside(real: Path, folder: Path) -> None:
    if not real.is_relative_to(folder):
        raise InputError("it is a link that leads out of the folder, so it is not read", "Copy the file in.")


def _has_holes(descriptor: int, size: int) -> bool:
    try:
        return os.lseek(descriptor, 0, os.SEEK_HOLE) < size
    except OSError:
        return False  # The file system cannot tell.
    finally:
        os.lseek(descriptor, 0, os.SEEK_SET)


@dataclass(frozen=True)
class BundleSnapshot:
    """What a bundle's folder held at one moment."""

    files: dict[str, bytes]
    refused: tuple[str, ...] = ()
    """Why each file that might have held costs or constraints was not read."""
    gone: bool = False

    @cached_property
    def digests(self) -> dict[str, str]:
        return {name: hashlib.sha256(data).hexdigest() for name, data in self.files.items()}

    @cached_property
    def digest(self) -> str:
        listed = json.dumps([self.digests, self.refused, self.gone], sort_keys=True)
        return hashlib.sha256(listed.encode()).hexdigest()


def read_bundle_folder(folder: Path, cache: SummaryCache | None = None) -> BundleSnapshot:
    root = folder.resolve()
    found = dict(walk(str(root), skip="verdicts"))
    entries = sorted(item for item in found.items() if not never_read(item[0]))
    if len(entries) > MAX_BUNDLE_FILES:
        return BundleSnapshot({}, (_TOO_LARGE,))
    paths: dict[str, Path] = {}
    refused: list[str] = []
    for raw, status in entries:
        name = os.fsencode(raw).decode(errors="backslashreplace")
        path = root / raw
        with _refusing(name, refused):
            if stat.S_ISLNK(status.st_mode):
                _check_link(path, root, found)
                continue  # What it points to is read under its own name, and must not count twice.
            if stat.S_ISDIR(status.st_mode):
                refuse_folder(path, raw)
                raise OSError(errno.EAGAIN, "it could not be listed a moment ago", str(path))
            paths[name] = path
    return _snapshot(paths, root, {}, refused, cache)


def _snapshot(
    paths: Mapping[str, Path],
    root: Path | None,
    notes: Mapping[str, bytes],
    refused: list[str],
    cache: SummaryCache | None,
) -> BundleSnapshot:
    """Exports come last, since the notes may say how to summarise them."""
    exports = {name: file for name, path in paths.items() if (file := _export(name, path, root))}
    files: dict[str, bytes] = {}

    def read_whole(names: Sequence[str]) -> bool:
        from savefold.tables.formats import in_place_of_oversized  # Too slow to load for `status`.

        sizes = {name: paths[name].lstat().st_size for name in names}
        files.update({name: data for name in names if (data := in_place_of_oversized(name, sizes[name]))})
        names = [name for name in names if name not in files]
        wanted = sum(sizes[name] for name in names if sizes[name] <= MAX_FILE_BYTES)
        if wanted + sum(map(len, files.values())) > MAX_BUNDLE_BYTES:
            return False
        for name in names:
            with _refusing(name, refused):
                files[name], _ = read_file(paths[name], _limit(name), root)
        return True

    fits = read_whole([name for name in paths if name not in exports])
    if fits and exports:
        from savefold_daemon.fs.exports import summaries_of

        files |= summaries_of(exports, {**files, **notes}, cache)
        fits = read_whole([name for name in exports if name not in files])
    if not fits:
        return BundleSnapshot({}, (_TOO_LARGE,))
    return BundleSnapshot({name: files[name] for name in paths if name in files}, tuple(sorted(refused)))


@contextmanager
def _refusing(name: str, refused: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        refused.append(str(error.within(name)))
    except PermissionError:
        refused.append(f"{name}: savefold may not read it. Give savefold's account or group permission.")


def _export(name: str, path: Path, root: Path | None) -> SeenFile | None:
    """None also for a file that cannot be opened: reading it whole says why."""
    from savefold.baseline.billing.files import may_be_export
    from savefold.baseline.billing.unpacking import MAX_STREAMED_BYTES

    seen: list[os.stat_result] = []

    def opener() -> BinaryIO:
        file, status = _open_file(path, MAX_STREAMED_BYTES, root)
        seen[:] = seen or [status]
        if _identity(status) != _identity(seen[0]):
            file.close()
            raise OSError(errno.EAGAIN, "it changed while it was being read", str(path))
        return file

    with suppress(InputError, PermissionError):
        if may_be_export(name, opener):
            return SeenFile(opener, seen[0].st_size, stamp([(name, seen[0])]) and _identity(seen[0]))
    return None


def _identity(status: os.stat_result) -> str:
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _limit(name: str) -> int:
    """A file over its format's limit is still kept if the ledger can hold it, and its reader refuses it."""
    from savefold.tables.formats import format_named, suffix  # Too slow to load for `status`.

    if suffix(name) == "md":
        return MAX_NOTE_BYTES
    named = format_named(name)
    return max(MAX_PACKED_BYTES, named.max_bytes if named else 0)


def _check_link(link: Path, root: Path, found: Mapping[str, os.stat_result]) -> None:
    real = Path(os.path.realpath(link))
    _require_inside(real, root)
    parts = real.relative_to(root).parts
    target = found.get("/".join(parts))
    is_read = not stat.S_ISLNK(target.st_mode) if target else os.path.isdir(real)
    if not is_read or any(map(temporary, parts)):
        raise InputError("it is a link to nothing that is read", "Replace it with the file, or remove it.")


def read_bundle_or_file(
    path: Path, cache: SummaryCache | None, notes: Mapping[str, bytes] | None = None
) -> BundleSnapshot:
    """One cost file is a bundle too. `notes` are those that will be read with such a file."""
    if path.is_dir():
        return read_bundle_folder(path, cache)
    return _snapshot({path.name: path.resolve()}, None, notes or {}, [], cache)
