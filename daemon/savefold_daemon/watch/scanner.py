"""Looks at the folders, for whatever no event has told of."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from savefold_daemon.publish.receipts import SUFFIX, receipt_name
from savefold_daemon.store import folders
from savefold_daemon.store.ledger import Db, note, set_note

_OUTBOX_FILES = ("index.html", "portfolio.json", "portfolio.xlsx")


class Listing(NamedTuple):
    projects: list[str]
    skipped: list[str]
    """What else lies in bundles/, and why it is no project."""


class UnavailableError(OSError):
    """The bundles cannot be seen, which is not the same as their being gone."""


def usable(name: str) -> bool:
    return name.isprintable() and name not in _OUTBOX_FILES and not name.startswith((".", "~"))


def is_project(path: Path) -> bool:
    try:
        return usable(path.name) and stat.S_ISDIR(path.lstat().st_mode)
    except FileNotFoundError:
        return False


def project_stamp(path: Path | str) -> str:
    try:
        return folders.stamp(folders.walk(str(path)))
    except PermissionError:
        return ""


def list_projects(db: Db, bundles: Path) -> Listing:
    """A dropped share often looks like an empty folder, so one that turns up empty is not believed."""
    listing = Listing([], [])
    try:
        identity = bundles.stat().st_ino
        with os.scandir(bundles) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False) and usable(entry.name):
                    listing.projects.append(entry.name)
                elif not folders.temporary(entry.name) and entry.name.lower() != "readme.md":
                    why = "is a link, and links are not followed" if entry.is_symlink() else "is not a folder"
                    why = "has a name that cannot be used" if not usable(entry.name) else why
                    listing.skipped.append(
                        f"bundles/{ascii(entry.name)[1:-1]} {why}, so it is not a project."
                    )
    except OSError as error:
        raise UnavailableError(f"bundles/ is unavailable ({error.strerror}). Nothing is decided.") from None
    known = note(db, "bundles_inode")
    if listing.projects and known != identity:
        set_note(db, "bundles_inode", identity)
    elif not listing.projects:
        live = db.execute("SELECT count(*) FROM projects WHERE NOT gone").fetchone()[0]
        if live > 1 or (live and known != identity):
            raise UnavailableError(
                "bundles/ is unavailable: it has turned up empty, as a dropped share does. Nothing is "
                "decided until a project is there again."
            )
    return listing


def is_receipt(name: str) -> bool:
    return name.endswith(SUFFIX)


def changed_in_inbox(db: Db, inbox: Path, guard: str) -> Iterator[str | None]:
    """The files that are new, changed or gone, or that lack a receipt. Yields None between files."""
    query = "SELECT path, CASE WHEN refusal IS NULL OR guard = ? THEN stamp END FROM inbox WHERE present"
    known = {os.fsdecode(row[0]): row[1] for row in db.execute(query, (guard,))}
    receipts, unchanged = set(), []
    for name, status in folders.walk(str(inbox)):
        if is_receipt(name):
            receipts.add(name)
        elif (stamp := known.pop(name, None)) and stamp == folders.stamp([("", status)]):
            unchanged.append(name)
            yield None
        else:
            yield name
    yield from known
    for name in unchanged:
        yield None if receipt_name(name) in receipts else name
