"""Which folders in bundles/ are projects, and what each tells of whose it is."""

import os
import re
import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from savefold.bundle.names import ARCHIVE, is_conflict_copy, temporary
from savefold_daemon.fs import folders
from savefold_daemon.fs.files import directory

GONE = "gone"
"""The stamp of a project whose folder is not there."""

VERDICTS, IDENTITY_FILE = "verdicts", "identity.txt"

OVERVIEW_FILES = ("index.html", "portfolio.json", "portfolio.xlsx", "report.html")
"""They lie beside the projects' folders in the outbox."""

HEARTBEAT_FILE = "heartbeat.css"
"""So does this, once a daemon has run."""

COPY_CURE = "Take what you need from it and remove it, or rename it."

_NO_PROJECT = (*OVERVIEW_FILES, HEARTBEAT_FILE, "lost+found", "@eaDir", "#recycle")
_UNDER_WAY = re.compile(r"\.|~\$|~.*\.tmp$")
_PERIOD = re.compile(r"(fy ?)?(19|20)\d\d([-_ ]?([qh]\d|\d\d|20\d\d))?|[qh]\d", re.IGNORECASE)
_DEEPEST_SHELF = 3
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
    shelves = {shelf for folder in archived for shelf in enclosing(folder)}
    for name in [name for name in listing.folders if name.lower() == ARCHIVE]:
        try:
            if _holds_a_project(bundles / name, in_use=bool(archived)):
                listing.remarks.append(_ARCHIVE_IS_PROJECT.format(name))
                continue
            inside = _archived(bundles, name, shelves)
        except PermissionError:
            inside = Listing(set(archived), [f"bundles/{name} may not be read by savefold's account."])
        listing.folders.remove(name)
        listing.folders.update(inside.folders)
        listing.remarks.extend(inside.remarks)
    listing.remarks.sort()
    return listing


def enclosing(folder: str) -> list[str]:
    """The folders that a path from bundles/ lies in, outermost first."""
    return [folder[: slash.start()] for slash in re.finditer("/", folder)]


def _archived(bundles: Path, shelf: str, in_use: Collection[str]) -> Listing:
    """A shelf is the archive, or a folder in it that sorts projects, by year for example."""
    listing = _listing(bundles / shelf, f"{shelf}/")
    for name in list(listing.folders) if shelf.count("/") < _DEEPEST_SHELF else ():
        with suppress(OSError):  # It is taken for a project, whose job reports the fault.
            if _is_shelf(bundles / name, name in in_use):
                inside = _archived(bundles, name, in_use)
                listing.folders.remove(name)
                listing.folders.update(inside.folders)
                listing.remarks.extend(inside.remarks)
    return listing


def _is_shelf(folder: Path, in_use: bool) -> bool:
    """A project may keep all its files in folders too, so something must show that these are projects."""
    if _is_marked(folder):
        return False
    if in_use or _PERIOD.fullmatch(folder.name):
        return not _holds_a_project(folder, in_use)
    inside = [path for path in folder.iterdir() if path.is_dir() and not temporary(path.name)]
    if any(map(_is_marked, inside)):
        return True
    return not _has_files(folder) and any(any(map(_is_marked, path.iterdir())) for path in inside)


def _listing(folder: Path, prefix: str) -> Listing:
    listing = Listing(set(), [])
    with os.scandir(folder) as entries:
        for entry in entries:
            name, cure = entry.name, ""
            if not names_project(name):
                why = "has a name that cannot be used"
            elif not entry.is_dir(follow_symlinks=False):
                why = "is a link, and links are not followed" if entry.is_symlink() else "is not a folder"
            elif is_conflict_copy(name):
                why, cure = "is a sync tool's conflict copy", f" {COPY_CURE}"
            else:
                listing.folders.add(prefix + name)
                continue
            if cure or not (temporary(name) or name.lower() in _DESCRIPTIONS):
                path = ascii(prefix + name)[1:-1]
                listing.remarks.append(f"bundles/{path} {why}, so it is not a project.{cure}")
    return listing


def _holds_a_project(archive: Path, in_use: bool) -> bool:
    """A stray file beside finished projects must not turn them all into one."""
    if _is_marked(archive):
        return not in_use
    inside = (path for path in archive.iterdir() if not temporary(path.name))
    return _has_files(archive) and not (in_use or any(map(_is_marked, inside)))


def _is_marked(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in (VERDICTS, "project.md"))


def _has_files(folder: Path) -> bool:
    entries = (path for path in folder.iterdir() if not temporary(path.name))
    return any(path.is_file() and path.name.lower() not in _DESCRIPTIONS for path in entries)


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
