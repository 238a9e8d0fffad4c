"""Looks at the folders, for whatever no event has told of."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from savefold.bundle.names import temporary
from savefold_daemon.fs import folders
from savefold_daemon.ledger.database import Db
from savefold_daemon.publish.receipts import SUFFIX, receipt_name

GONE = "gone"
"""The stamp of a project whose folder is not there."""


def is_project(path: Path) -> bool:
    try:
        return folders.names_project(path.name) and stat.S_ISDIR(path.lstat().st_mode)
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
            usable = folders.names_project(entry.name)
            if usable and entry.is_dir(follow_symlinks=False):
                found.add(entry.name)
            elif not temporary(entry.name) and entry.name.lower() != "readme.md":
                why = "is a link, and links are not followed" if entry.is_symlink() else "is not a folder"
                why = why if usable else "has a name that cannot be used"
                skipped.append(f"bundles/{ascii(entry.name)[1:-1]} {why}, so it is not a project.")
    return found, sorted(skipped)


def is_receipt(name: str) -> bool:
    return name.endswith(SUFFIX)


def changed_in_inbox(db: Db, inbox: Path, guard: str, reread: Callable[[str], bool]) -> Iterator[str | None]:
    """The files that are new, changed or gone, or that lack a receipt. Yields None between files."""
    query = "SELECT path, CASE WHEN refusal IS NULL OR guard = ? THEN stamp END FROM inbox WHERE present"
    known = {os.fsdecode(row[0]): row[1] for row in db.execute(query, (guard,))}
    receipts, unchanged = set(), []
    for name, status in folders.walk(str(inbox)):
        if is_receipt(name):
            receipts.add(name)
        elif (stamp := known.pop(name, None)) and stamp == folders.stamp([("", status)]) and not reread(name):
            unchanged.append(name)
            yield None
        else:
            yield name
    yield from known
    for name in unchanged:
        yield None if receipt_name(name) in receipts else name
