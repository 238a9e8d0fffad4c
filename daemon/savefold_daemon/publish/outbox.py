"""A project's folder in the outbox follows its bundle. It moves in two steps, so names can be swapped."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from savefold_daemon.fs.bundles import enclosing
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger.projects import ProjectState


def _aside(project: ProjectState) -> str:
    return f".moving-{project.identity[:12]}"


def set_aside(outbox: Path, project: ProjectState) -> None:
    *parents, name = project.folder.split("/")
    with (
        directory(outbox) as top,
        suppress(FileNotFoundError),
        directory(outbox, *parents, create=False) as parent,
    ):
        if os.path.lexists(outbox / project.folder):
            _remove_aside(outbox, project)
            parent.move(name, top, _aside(project))
    for emptied in reversed(enclosing(project.folder)):
        with suppress(OSError):
            (outbox / emptied).rmdir()


def put_in_place(outbox: Path, project: ProjectState) -> None:
    if not (outbox / _aside(project)).exists():
        return
    *parents, name = project.folder.split("/")
    with directory(outbox) as top, directory(outbox, *parents) as parent:
        if not os.path.lexists(outbox / project.folder):
            top.move(_aside(project), parent, name)
    _remove_aside(outbox, project)


def discard(outbox: Path, project: ProjectState) -> None:
    set_aside(outbox, project)
    _remove_aside(outbox, project)


def _remove_aside(outbox: Path, project: ProjectState) -> None:
    path = outbox / _aside(project)
    if path.is_symlink() or path.is_file():
        path.unlink()
    elif path.exists():
        shutil.rmtree(path)
