"""Reads other people's folders without blocking, and without leaving them."""

import os
import re
import stat
import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from savefold.common.errors import InputError

MAX_FILE_BYTES = 2 * 1024**3
MAX_NOTE_BYTES = 16 * 1024**2
MAX_BUNDLE_BYTES = 4 * 1024**3
MAX_BUNDLE_FILES = 20_000

# Dot-files, and what editors, office suites and sync tools leave beside a file while they work on it.
_TEMPORARY = re.compile(
    r"^[.~#]|~$|^\d{4,5}$|___jb_\w+___$|^(thumbs\.db|desktop\.ini)$"
    r"|\.(sw[a-p]|tmp|temp|bak|part|partial|filepart|crdownload|crswap|kate-swp|lock|lck)$",
    re.IGNORECASE,
)
_NEVER_READ = re.compile(
    r"\.(png|jpe?g|gif|bmp|tiff?|heic|webp|svg|ico|mp[34]|mov|avi|mkv|wav|dwg|dxf|ifc|rvt|la[sz])$",
    re.IGNORECASE,
)


def temporary(name: str) -> bool:
    return _TEMPORARY.search(name) is not None


def stamp(entries: Iterable[tuple[str, os.stat_result]]) -> str:
    """A cheap sign of change. Empty while a file is so new that another save might not move its times."""
    marks, newest = [], 0
    for name, status in entries:
        changed = status.st_ctime_ns
        marks.append(
            f"{name} {status.st_size} {status.st_mtime_ns} {changed} {status.st_mode} {status.st_uid}"
        )
        tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
        newest = max(newest, changed + tick)
    if 0 < newest - time.time_ns() <= 2_000_000_000:
        return ""
    data = os.fsencode("\n".join(sorted(marks)))
    return f"{len(marks)}-{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def walk(folder: str, skip: str = "", prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Each entry below `folder` that is not a folder, by relative path. No link is followed."""
    with os.scandir(folder) as entries:
        found = [entry for entry in entries if not temporary(entry.name)]
    for entry in found:
        try:
            if not entry.is_dir(follow_symlinks=False):
                yield prefix + entry.name, entry.stat(follow_symlinks=False)
            elif entry.name != skip:
                yield from walk(entry.path, prefix=f"{prefix}{entry.name}/")
        except FileNotFoundError:
            continue  # Gone since it was listed. Its going raises an event of its own.


def read_file(path: Path, limit: int, within: Path | None = None) -> tuple[bytes, os.stat_result]:
    """A regular file's bytes, and the status of the very file that they came from.

    `within` is a resolved folder that the file must lie in, wherever links lead.
    """
    real = Path(os.path.realpath(path))
    if within is not None and not real.is_relative_to(within):
        raise InputError("it is a link that leads out of the folder, so it is not read", "Copy the file in.")
    if not stat.S_ISREG(os.lstat(real).st_mode):
        raise InputError("it is not a regular file, so it is not read", "Replace it with one, or remove it.")
    with open(os.open(real, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or Path(os.path.realpath(path)) != real:
            raise OSError(f"{path} was replaced while it was being opened")
        if status.st_size > limit:
            raise InputError(
                f"it is too large: {status.st_size:,} bytes, where the limit is {limit:,}",
                "Split or remove it.",
            )
        return file.read(status.st_size), status


@dataclass(frozen=True)
class Folder:
    """What a bundle's folder held."""

    files: dict[str, bytes]
    refused: tuple[str, ...] = ()
    """Why each file that might have held costs or constraints was not read."""


def read_bundle_folder(folder: Path) -> Folder:
    root = folder.resolve()
    entries = sorted(item for item in walk(str(root), skip="verdicts") if not _NEVER_READ.search(item[0]))
    size = sum(status.st_size for _, status in entries if status.st_size <= MAX_FILE_BYTES)
    if len(entries) > MAX_BUNDLE_FILES or size > MAX_BUNDLE_BYTES:
        limits = f"{MAX_BUNDLE_FILES:,} files and {MAX_BUNDLE_BYTES:,} bytes"
        return Folder({}, (f"The bundle is too large: the limits are {limits}. Split it.",))
    files, refused = {}, []
    for raw, status in entries:
        name = os.fsencode(raw).decode(errors="backslashreplace")
        path = root / raw
        if stat.S_ISLNK(status.st_mode) and Path(os.path.realpath(path)).is_relative_to(root):
            continue  # What it points to is read under its own name, and must not count twice.
        try:
            limit = MAX_NOTE_BYTES if name.lower().endswith(".md") else MAX_FILE_BYTES
            files[name], _ = read_file(path, limit, root)
        except InputError as error:
            refused.append(str(error.within(name)))
        except PermissionError:
            refused.append(f"{name}: savefold may not read it. Give savefold's account or group permission.")
    return Folder(files, tuple(refused))


def read_bundle_or_file(path: Path) -> Folder:
    """One cost file is a bundle too."""
    if path.is_dir():
        return read_bundle_folder(path)
    try:
        return Folder({path.name: read_file(path, MAX_FILE_BYTES)[0]})
    except InputError as error:
        return Folder({}, (str(error.within(path.name)),))
