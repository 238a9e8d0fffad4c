"""Whether the workspace's folders are really there.

A share that drops leaves no folder, or an empty one. Believing it would withdraw proposals and fill the bare
mount point, so a folder that the ledger knows to hold something counts as emptied only if it is the same one.
"""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from savefold.bundle.names import temporary
from savefold_daemon.fs import folders
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import reference_data
from savefold_daemon.ledger.database import Db, note, set_note
from savefold_daemon.workspace import Workspace

BUNDLES, INBOX, OUTBOX = "bundles/", "inbox/", "outbox/"
SHARED = ("shared/catalogue/", "shared/prices/")
ALL = (BUNDLES, INBOX, OUTBOX, *SHARED)

_IN_USE = {
    BUNDLES: "SELECT 1 FROM projects WHERE NOT gone LIMIT 2",
    INBOX: "SELECT 1 FROM inbox WHERE present LIMIT 1",
    OUTBOX: "SELECT 1 FROM runs LIMIT 1",
}
_MEANWHILE = {
    BUNDLES: "Nothing is decided until a project is there again.",
    INBOX: "No verdict is taken until it is back, or until any file is put in it.",
    OUTBOX: "Nothing is decided until it is back, or until any file is put in it.",
}
_SHARED_MEANWHILE = "The earlier data stays in use until it is back, or until a README.md is put in it."


class Seen(NamedTuple):
    inode: int = 0
    mounted: bool = False


class MountSurvey(NamedTuple):
    seen: dict[str, Seen]
    """Each folder as it was when it was last believed."""
    troubles: dict[str, str]
    removed: set[str]
    """The daemon's own folders that are missing, and were neither a mount nor a link."""


def survey(db: Db, workspace: Workspace) -> MountSurvey:
    """Changes nothing."""
    found = MountSurvey(_remembered(db, workspace), {}, set())
    for name in ALL:
        path, before, cause = workspace.root / name, found.seen.get(name), ""
        try:
            inode = path.stat().st_ino
            now = before if before and before.inode == inode else Seen(inode, os.path.ismount(path.resolve()))
            if _wrongly_empty(db, name, path, before, now):
                cause = "it has turned up empty, as a dropped share does"
            else:
                found.seen[name] = now
        except FileNotFoundError:
            elsewhere = path.is_symlink() or bool(before and before.mounted)
            if name == BUNDLES or elsewhere or (before and _uses(db, name)):
                cause = "it is missing"
            if name in (INBOX, OUTBOX) and not elsewhere:
                found.removed.add(name)
        except OSError as error:
            cause = str(error.strerror).lower()
        if cause:
            found.troubles[name] = (
                f"{name} is unavailable: {cause}. {_MEANWHILE.get(name, _SHARED_MEANWHILE)}"
            )
    return found


def remember(db: Db, workspace: Workspace, seen: dict[str, Seen]) -> None:
    if seen != _remembered(db, workspace):
        set_note(db, "shares", [workspace.ledger.stat().st_ino, seen])


def remake(db: Db, workspace: Workspace, names: Collection[str]) -> None:
    """Forgets the old folders first, so that after a crash the new ones are still believed."""
    remember(db, workspace, {n: seen for n, seen in _remembered(db, workspace).items() if n not in names})
    for name in sorted(names):
        with directory(workspace.root, name.rstrip("/")):
            pass


def is_empty(path: Path) -> bool:
    with os.scandir(path) as entries:
        return all(temporary(entry.name) for entry in entries)


def _remembered(db: Db, workspace: Workspace) -> dict[str, Seen]:
    """What a restored or copied ledger remembers is about the folders of another place."""
    ledger, seen = note(db, "shares", (0, {}))
    if os.path.exists(workspace.ledger) and ledger != workspace.ledger.stat().st_ino:
        return {}
    return {name: Seen(*values) for name, values in seen.items()}


def _uses(db: Db, name: str) -> int:
    if name in _IN_USE:
        return len(db.execute(_IN_USE[name]).fetchall())
    digest = reference_data.adopted(db).digest
    return sum(file.startswith(name) for file in reference_data.manifest(db, digest)) if digest else 0


def _wrongly_empty(db: Db, name: str, path: Path, before: Seen | None, now: Seen) -> bool:
    unmounted = bool(before and before.mounted and not now.mounted)
    if name != BUNDLES:
        return before not in (None, now) and (unmounted or bool(_uses(db, name))) and is_empty(path)
    with os.scandir(path) as entries:
        if any(
            entry.is_dir(follow_symlinks=False) and folders.names_project(entry.name) for entry in entries
        ):
            return False
    # A Windows share can look empty and keep its identity, and nobody removes several last projects at once.
    return unmounted or _uses(db, name) > (1 if before == now else 0)
