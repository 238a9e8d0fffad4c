"""Which folders in bundles/ are projects, and what each tells of whose it is."""

import os
import re
import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from savefold.bundle.names import ARCHIVE, temporary
from savefold_daemon.fs import folders
from savefold_daemon.fs.files import directory

GONE = "gone"
"""The stamp of a project whose folder is not there."""

VERDICTS, IDENTITY_FILE = "verdicts", "identity.txt"

OVERVIEW_FILES = ("index.html", "portfolio.json", "portfolio.xlsx")
"""They lie beside the projects' folders in the outbox."""

_NO_PROJECT = (*OVERVIEW_FILES, "lost+found", "@eaDir", "#recycle")
_UNDER_WAY = re.compile(r"\.|~\$|~.*\.tmp$")
_CONFLICT_COPY = re.compile(
    r"conflicted copy|\.sync-conflict-|_conflict-\d{8}|-\d{4}_\w*conflict(_\d+)?$"
    r"|[(\[](sf|case |selective sync )?conflict( \d+)?[)\]]|\(sfconflict |\(conflict\w* .*\d{4}-\d\d-\d\d"
    r"|.-(desktop|laptop)-(?-i:(?=[A-Z]*\d)[A-Z\d]{7,8})(-\d+)?$"
    r"|\(.*(konflikt|conflit|conflicto|conflitto|conflito).*\d{4}-\d\d-\d\d",
    re.IGNORECASE,
)
_DESCRIPTIONS = ("readme.md", "readme.txt", "index.md")
_IDENTITY = re.compile(rb"\b[0-9a-f]{32}\b")
_LONGEST_IDENTITY_FILE = 4096
_ARCHIVE_IS_PROJECT = (
    "bundles/{} holds a project's own files, so it is one project and not the archive. "
    "Rename it, which keeps its decisions, before you move finished projects there."
)


class Listing(NamedTuple):
    folders: set[str]
    """Each project's folder, from bundles/."""
    remarks: list[str]
    """What else lies there, with the reason why it is no project."""


class Sighting(NamedTuple):
    """The little that tells whether a folder still holds the project that it held."""

    inode: int
    identity: str = ""
    empty: bool = False
    """It holds nothing of its authors'."""
    readable: bool = True

    def __str__(self) -> str:
        return " ".join(map(str, self))


class Recorded(NamedTuple):
    """What a bundle's verdicts/ holds."""

    identity: str = ""
    files: tuple[str, ...] = ()


def names_project(name: str) -> bool:
    return name.isprintable() and name not in _NO_PROJECT and not _UNDER_WAY.match(name)


def project_stamp(path: Path | str) -> str:
    """Empty if the folder cannot be listed. That is for the project's own job to report."""
    try:
        return folders.stamp(folders.walk(str(path)))
    except OSError:
        return ""


def list_projects(bundles: Path, archived: Collection[str] = ()) -> Listing:
    """`archived` holds the folders that are known to lie in the archive."""
    listing = _listing(bundles, "")
    for name in [name for name in listing.folders if name.lower() == ARCHIVE]:
        try:
            if _holds_a_project(bundles / name, in_use=bool(archived)):
                listing.remarks.append(_ARCHIVE_IS_PROJECT.format(name))
                continue
            inside = _listing(bundles / name, f"{name}/")
        except PermissionError:
            inside = Listing(set(archived), [f"bundles/{name} may not be read by savefold's account."])
        listing.folders.remove(name)
        listing.folders.update(inside.folders)
        listing.remarks.extend(inside.remarks)
    listing.remarks.sort()
    return listing


def _listing(folder: Path, prefix: str) -> Listing:
    listing = Listing(set(), [])
    with os.scandir(folder) as entries:
        for entry in entries:
            name, cure = entry.name, ""
            if not names_project(name):
                why = "has a name that cannot be used"
            elif not entry.is_dir(follow_symlinks=False):
                why = "is a link, and links are not followed" if entry.is_symlink() else "is not a folder"
            elif _CONFLICT_COPY.search(name):
                why = "is a sync tool's conflict copy"
                cure = " Take what you need from it and remove it, or rename it."
            else:
                listing.folders.add(prefix + name)
                continue
            if cure or not (temporary(name) or name.lower() in _DESCRIPTIONS):
                path = ascii(prefix + name)[1:-1]
                listing.remarks.append(f"bundles/{path} {why}, so it is not a project.{cure}")
    return listing


def _holds_a_project(archive: Path, in_use: bool) -> bool:
    """A stray file beside finished projects must not turn them all into one."""
    own_parts = (VERDICTS, "project.md")
    if any(os.path.lexists(archive / name) for name in own_parts):
        return not in_use
    entries = [path for path in archive.iterdir() if not temporary(path.name)]
    has_files = any(path.is_file() and path.name.lower() not in _DESCRIPTIONS for path in entries)
    has_projects = in_use or any(os.path.lexists(path / name) for path in entries for name in own_parts)
    return has_files and not has_projects


def sight(path: Path | str) -> Sighting | None:
    """None if there is no folder."""
    try:
        status = os.lstat(path)
        if not stat.S_ISDIR(status.st_mode):
            return None
        names = os.listdir(path)
        identity = _identity(Path(path)) if VERDICTS in names else ""
    except (FileNotFoundError, NotADirectoryError):
        return None
    except PermissionError:
        return Sighting(0, readable=False)
    return Sighting(status.st_ino, identity, all(name == VERDICTS or temporary(name) for name in names))


def recorded(bundle: Path) -> Recorded:
    with (
        suppress(FileNotFoundError, NotADirectoryError, PermissionError),
        directory(bundle, VERDICTS, create=False) as folder,
    ):
        return Recorded(_identity(bundle), tuple(n for n in folder.names() if not temporary(n)))
    return Recorded()


def _identity(bundle: Path) -> str:
    with suppress(FileNotFoundError, NotADirectoryError), directory(bundle, VERDICTS, create=False) as folder:
        if found := _IDENTITY.search(folder.read(IDENTITY_FILE, _LONGEST_IDENTITY_FILE) or b""):
            return found[0].decode()
    return ""
