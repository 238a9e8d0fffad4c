"""Finds the folders that a sync tool or a file manager has made beside a project, such as `road (1)`."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from savefold.bundle.names import copied_from
from savefold_daemon.fs import bundles
from savefold_daemon.ledger import projects
from savefold_daemon.ledger.database import Db
from savefold_daemon.work.comparisons import Comparisons, CostQuestion

# No tool writes this, so somebody chose the name.
_TYPED = re.compile(r"[-_]copy$", re.IGNORECASE)


def stray_copies(db: Db, root: Path, listed: Collection[str], comparisons: Comparisons) -> dict[str, str]:
    """Each one's original. Another name, other costs or a verdict of its own makes a folder a project."""
    suspects = {folder: names for folder in listed if (names := _copied_names(folder.rpartition("/")[2]))}
    if not suspects:
        return {}
    named = defaultdict[str, set[str]](set)
    for name, folder in (*projects.folders_by_name(db), *((f.rpartition("/")[2], f) for f in listed)):
        named[name].add(folder)
    return {
        copy: original
        for copy, names in sorted(suspects.items())
        for original in sorted({folder for name in names for folder in named[name]} - {copy})
        if original in listed and not _has_own_verdicts(db, root, copy, original)
        if comparisons.alike(
            CostQuestion(copy, other_folder=original),
            (bundles.project_stamp(root / copy), bundles.project_stamp(root / original)),
        )
    }


def may_lie_in_copy(path: str) -> bool:
    return any(map(_copied_names, path.split("/")[:-1]))


def _copied_names(name: str) -> set[str]:
    return set() if _TYPED.search(name) else copied_from(name)


def _has_own_verdicts(db: Db, root: Path, copy: str, original: str) -> bool:
    key = projects.holder(db, copy)
    if key and projects.has_verdicts(db, key):
        return True
    # A project that has just been renamed is known only by the identity that it carries.
    identity = bundles.recorded(root / copy).identity
    owners = {projects.state(db, key).folder for key in projects.with_identity(db, identity)}
    return bool(owners - {original}) and identity != bundles.recorded(root / original).identity
