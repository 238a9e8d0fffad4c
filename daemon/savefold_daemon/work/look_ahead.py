"""Finds confidential projects before their own runs do, since another project's run may come first."""

import os
from collections.abc import Iterable
from contextlib import suppress

from savefold.bundle.names import never_read
from savefold.bundle.stray import HEAD_BYTES, mentions_secrecy
from savefold_daemon.fs import folders
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger.database import Db, transaction
from savefold_daemon.ledger.projects import ProjectState
from savefold_daemon.workspace import Workspace


def note_secrets(db: Db, workspace: Workspace, changed: Iterable[ProjectState]) -> list[str]:
    """Returns the projects to look at again. A changed project's own run has the last word."""
    priced = os.path.isdir(workspace.shared / "prices")
    # Only a price history can tell of a project that has never been run.
    found = {
        state.key: names
        for state in changed
        if (state.run or priced) and (names := _secret_names(workspace, state))
    }
    if not found:
        return []
    from savefold_daemon.ledger import secrecy  # Too slow to load for every pass.

    with transaction(db):
        news = [key for key, names in found.items() if secrecy.record_names(db, key, names)]
        return secrecy.tell_others(db, "") if news else []


def _secret_names(workspace: Workspace, state: ProjectState) -> set[str]:
    path, files = workspace.bundles / state.folder, {}
    with suppress(OSError):
        for name, _ in folders.walk(str(path), skip="verdicts"):
            if not never_read(name):
                *above, leaf = name.split("/")
                searched = folders.MAX_NOTE_BYTES if leaf.lower().endswith(".md") else HEAD_BYTES
                with suppress(OSError), directory(path, *above, create=False) as folder:
                    files[name] = folder.read(leaf, searched) or b""
    if not any(map(mentions_secrecy, files.values())):
        return set()
    from savefold.bundle.read import read_bundle

    bundle = read_bundle(state.key, files)
    return {state.key, *state.names.split("/"), bundle.project.title} if bundle.secret else set()
