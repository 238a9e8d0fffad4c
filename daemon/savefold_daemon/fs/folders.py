"""Reads other people's folders without blocking, and without leaving them."""

import errno
import os
import re
import stat
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from savefold.common.errors import InputError
from savefold.tables.formats import format_named, suffix

MAX_FILE_BYTES = 2 * 1024**3
MAX_PACKED_BYTES = 900 * 1024**2
"""For what may not compress, since the ledger keeps each file as one value of at most 1 GB."""
MAX_NOTE_BYTES = 16 * 1024**2
MAX_BUNDLE_BYTES = 4 * 1024**3
MAX_BUNDLE_FILES = 20_000
MAX_DEPTH, MAX_PATH_BYTES = 50, 2000

# Dot-files, what editors, office suites and sync tools leave beside a file while they work on it (the numbers
# are vim's probes), and the folders that file servers keep for themselves.
_TEMPORARY = re.compile(
    r"^[.~]|^#.*#$|~$|___jb_\w+___$|^(4913|5036|5159|5282|thumbs\.db|desktop\.ini)$"
    r"|^(lost\+found|@eadir|\$recycle\.bin|#recycle|#snapshot|system volume information)$"
    r"|\.(sw[a-p]|tmp|temp|bak|part|partial|filepart|crdownload|crswap|kate-swp|lock|lck)$",
    re.IGNORECASE,
)
_NEVER_READ = re.compile(
    r"\.(png|jpe?g|gif|bmp|tiff?|heic|webp|svg|ico|mp[34]|mov|avi|mkv|wav|dwg|dxf|ifc|rvt|la[sz])$",
    re.IGNORECASE,
)
_NO_PROJECT = ("index.html", "portfolio.json", "portfolio.xlsx", "lost+found", "@eaDir", "#recycle")


def names_project(name: str) -> bool:
    return name.isprintable() and name not in _NO_PROJECT and not name.startswith((".", "~"))


def temporary(name: str) -> bool:
    return _TEMPORARY.search(name) is not None


def marks(entries: Iterable[tuple[str, os.stat_result]]) -> list[str]:
    return sorted(
        f"{n} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns} {s.st_mode} {s.st_uid}" for n, s in entries
    )


def stamp(entries: Iterable[tuple[str, os.stat_result]]) -> str:
    """A cheap sign of change. Empty while a file is so new that another save might not move its times."""
    now, entries = time.time_ns(), list(entries)
    for _, status in entries:
        tick = 20_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
        if 0 < status.st_ctime_ns + tick - now <= 2_000_000_000:
            return ""
    data = os.fsencode("\n".join(marks(entries)))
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
    real = Path(os.path.realpath(path))
    if within is not None:
        _require_inside(real, within)
    if not stat.S_ISREG(os.lstat(real).st_mode):
        raise InputError("it is not a regular file, so it is not read", "Replace it with one, or remove it.")
    with open(os.open(real, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or Path(os.path.realpath(path)) != real:
            raise OSError(errno.EAGAIN, "it was replaced while it was being opened", str(path))
        if status.st_size > limit:
            raise InputError(
                f"it is too large: {status.st_size:,} bytes, where the limit is {limit:,}",
                "Split or remove it.",
            )
        if status.st_size > MAX_NOTE_BYTES and _has_holes(file.fileno(), status.st_size):
            raise InputError("parts of it have not been written: it is a sparse file", "Copy it in again.")
        return file.read(status.st_size), status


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
class Folder:
    """What a bundle's folder held."""

    files: dict[str, bytes]
    refused: tuple[str, ...] = ()
    """Why each file that might have held costs or constraints was not read."""


def read_bundle_folder(folder: Path) -> Folder:
    root = folder.resolve()
    found = dict(walk(str(root), skip="verdicts"))
    entries = sorted(item for item in found.items() if not _NEVER_READ.search(item[0]))
    size = sum(status.st_size for _, status in entries if status.st_size <= MAX_FILE_BYTES)
    if len(entries) > MAX_BUNDLE_FILES or size > MAX_BUNDLE_BYTES:
        limits = f"{MAX_BUNDLE_FILES:,} files and {MAX_BUNDLE_BYTES:,} bytes"
        return Folder({}, (f"The bundle is too large: the limits are {limits}. Split it.",))
    files, refused = {}, []
    for raw, status in entries:
        name = os.fsencode(raw).decode(errors="backslashreplace")
        path = root / raw
        try:
            if stat.S_ISLNK(status.st_mode):
                _check_link(path, root, found)
                continue  # What it points to is read under its own name, and must not count twice.
            if stat.S_ISDIR(status.st_mode):
                refuse_folder(path, raw)
                raise OSError(errno.EAGAIN, "it could not be listed a moment ago", str(path))
            files[name], _ = read_file(path, _limit(name), root)
        except InputError as error:
            refused.append(str(error.within(name)))
        except PermissionError:
            refused.append(f"{name}: savefold may not read it. Give savefold's account or group permission.")
    return Folder(files, tuple(refused))


def _limit(name: str) -> int:
    """A file over its format's limit is still kept if the ledger can hold it, and its reader refuses it."""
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


def read_bundle_or_file(path: Path) -> Folder:
    """One cost file is a bundle too."""
    if path.is_dir():
        return read_bundle_folder(path)
    try:
        return Folder({path.name: read_file(path, MAX_FILE_BYTES)[0]})
    except InputError as error:
        return Folder({}, (str(error.within(path.name)),))
