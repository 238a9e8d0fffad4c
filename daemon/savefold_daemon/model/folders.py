"""A last look at the folders before anything is sent: an edit that no run has seen may say `confidential`."""

from savefold.bundle.read import read_bundle
from savefold_daemon.fs.bundles import project_stamp
from savefold_daemon.fs.folders import read_bundle_folder
from savefold_daemon.ledger.projects import ProjectState
from savefold_daemon.workspace import Workspace


def is_current(workspace: Workspace, mark: ProjectState) -> bool:
    """Whether the project's files are still those of its last run."""
    path = workspace.bundles / mark.name
    try:
        if mark.stamp and project_stamp(path) == mark.stamp:
            return True
        return read_bundle_folder(path).digest == mark.bundle
    except OSError:
        return False


def may_lend(workspace: Workspace, mark: ProjectState) -> bool:
    """Whether the fold's view of another project holds, or its files hold nothing confidential anyway."""
    if is_current(workspace, mark):
        return True
    try:
        folder = read_bundle_folder(workspace.bundles / mark.name)
    except OSError:
        return False
    bundle = read_bundle(mark.name, folder.files, folder.refused)
    notes = (*bundle.concepts.values(), *bundle.indexes.values())
    return not bundle.closed and not any(note.confidential for note in notes)
