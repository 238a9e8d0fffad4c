"""Makes a bundle's `verdicts/` tell whose it is, and no other project's."""

import errno
from pathlib import Path

from savefold_daemon.fs import bundles
from savefold_daemon.fs.bundles import IDENTITY_FILE, VERDICTS, Sighting
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import projects, promoted
from savefold_daemon.ledger.database import Db
from savefold_daemon.ledger.projects import ProjectState

COPIED = ".copied"
_LISTINGS = ("index.md", "log.md")
_TEXT = """{}

savefold knows this project by the line above, so its decisions follow the folder when it is renamed or moved.
A copy of the folder starts afresh. If this file is deleted, it comes back.
"""


def record_identity(db: Db, root: Path, project: ProjectState, sighting: Sighting) -> None:
    """A project without verdicts gets no identity file. Nor does one in a read-only bundle."""
    wanted = project.identity if projects.has_verdicts(db, project.key) else ""
    foreign = _came_along(db, root, project)
    if not foreign and wanted in ("", sighting.identity):
        if wanted and not project.marked:
            projects.update(db, project.key, marked=True)
        return
    try:
        with (
            directory(root, *project.folder.split("/"), create=False) as bundle,
            bundle.below(VERDICTS) as folder,
        ):
            if foreign:
                with folder.below(COPIED) as aside:
                    for name in foreign:
                        folder.move(name, aside, name)
            if wanted:
                folder.write(IDENTITY_FILE, _TEXT.format(wanted))
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EISDIR):
            return
        raise
    identity = wanted or ("" if IDENTITY_FILE in foreign else sighting.identity)
    now = str(sighting._replace(identity=identity))
    projects.update(db, project.key, sighting=now, marked=bool(wanted or project.marked))


def _came_along(db: Db, root: Path, project: ProjectState) -> list[str]:
    """The files that savefold wrote for the project that this one was copied from."""
    found = bundles.recorded(root / project.folder)
    if not found.files:
        return []
    owners = promoted.owners(db, found.files)
    for key in projects.with_identity(db, found.identity):
        owners[IDENTITY_FILE] = key
    others = {key for key in {*owners.values()} - {project.key} if not projects.state(db, key).dropped}
    foreign = [name for name, key in owners.items() if key in others]
    if foreign and not projects.has_promoted_files(db, project.key):
        foreign += [name for name in _LISTINGS if name in found.files]
    return foreign
