"""What the ledger remembers of the workspace's folders, so that a dropped share is not believed."""

import os
from functools import partial

from savefold_daemon.fs import mounts
from savefold_daemon.ledger import reference_data
from savefold_daemon.ledger.database import Db, note, set_note
from savefold_daemon.workspace import Workspace

_IN_USE = {
    mounts.BUNDLES: "SELECT 1 FROM projects WHERE NOT gone LIMIT 2",
    mounts.INBOX: "SELECT 1 FROM inbox WHERE present LIMIT 1",
    mounts.OUTBOX: "SELECT 1 FROM runs LIMIT 1",
}


def survey(db: Db, workspace: Workspace) -> mounts.MountSurvey:
    return mounts.survey(workspace.root, _believed(db, workspace), partial(_uses, db))


def believe(db: Db, workspace: Workspace, seen: dict[str, mounts.FolderIdentity]) -> None:
    if seen != _believed(db, workspace):
        set_note(db, "shares", [workspace.ledger.stat().st_ino, seen])


def _believed(db: Db, workspace: Workspace) -> dict[str, mounts.FolderIdentity]:
    """What a restored or copied ledger remembers is about the folders of another place."""
    ledger, seen = note(db, "shares", (0, {}))
    if os.path.exists(workspace.ledger) and ledger != workspace.ledger.stat().st_ino:
        return {}
    return {name: mounts.FolderIdentity(*values) for name, values in seen.items()}


def _uses(db: Db, name: str) -> int:
    if name in _IN_USE:
        return len(db.execute(_IN_USE[name]).fetchall())
    digest = reference_data.adopted(db).digest
    return sum(file.startswith(name) for file in reference_data.manifest(db, digest)) if digest else 0
