"""Which folders in bundles/ are projects."""

import os
import stat
from pathlib import Path

from savefold.bundle.names import temporary
from savefold_daemon.fs import folders

GONE = "gone"
"""The stamp of a project whose folder is not there."""

_NO_PROJECT = ("index.html", "portfolio.json", "portfolio.xlsx", "lost+found", "@eaDir", "#recycle")


def names_project(name: str) -> bool:
    return name.isprintable() and name not in _NO_PROJECT and not name.startswith((".", "~"))


def is_project(path: Path) -> bool:
    try:
        return names_project(path.name) and stat.S_ISDIR(path.lstat().st_mode)
    except FileNotFoundError:
        return False


def project_stamp(path: Path | str) -> str:
    """Empty if the folder cannot be listed. That is for the project's own job to report."""
    try:
        return folders.stamp(folders.walk(str(path)))
    except OSError:
        return ""


def list_projects(bundles: Path) -> tuple[set[str], list[str]]:
    """The projects, and what else lies in bundles/ with the reason why it is none."""
    found, skipped = set(), []
    with os.scandir(bundles) as entries:
        for entry in entries:
            usable = names_project(entry.name)
            if usable and entry.is_dir(follow_symlinks=False):
                found.add(entry.name)
            elif not temporary(entry.name) and entry.name.lower() != "readme.md":
                why = "is a link, and links are not followed" if entry.is_symlink() else "is not a folder"
                why = why if usable else "has a name that cannot be used"
                skipped.append(f"bundles/{ascii(entry.name)[1:-1]} {why}, so it is not a project.")
    return found, sorted(skipped)
