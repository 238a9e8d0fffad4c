"""Finds confidential projects before their own runs do, since another project's run may come first."""

import os
from collections.abc import Iterable
from contextlib import suppress

from savefold.common.errors import InputError
from savefold_daemon.fs import folders
from savefold_daemon.ledger.database import Db, transaction
from savefold_daemon.ledger.projects import ProjectState
from savefold_daemon.workspace import Workspace

_SETTINGS = (".md", ".txt", ".yaml", ".yml")
_LARGEST = 1024**2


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
            if name.lower().endswith(_SETTINGS):
                with suppress(OSError, InputError):
                    files[name] = folders.read_file(path / name, _LARGEST, path.resolve())[0]
    if not any(b"onfid" in data.replace(b"\0", b"").lower() for data in files.values()):
        return set()
    from savefold.bundle.read import read_bundle

    bundle = read_bundle(state.key, files)
    return {state.key, *state.names.split("/"), bundle.project.title} if bundle.secret else set()
