"""What savefold has left in the workspace's folders about decisions. It outlives a ledger that is lost.

Authors and experts can write these files too, so they are good for a warning and never for a promotion.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from savefold.common.errors import InputError
from savefold_daemon.fs import bundles, folders
from savefold_daemon.ledger.database import Db, note
from savefold_daemon.ledger.projects import any_known
from savefold_daemon.publish.receipts import SUFFIX
from savefold_daemon.workspace import Workspace

WITHOUT_EFFECT = ("refused", "stale")

_WORD = re.compile(r"^(?:\d+\. )?(refused|stale|held|recorded|promoted) - ", re.MULTILINE)


def promotions(workspace: Workspace) -> Iterator[tuple[str, str, str]]:
    """The project's folder, the name and the text of each promoted file."""
    for folder in (
        sorted(bundles.list_projects(workspace.bundles).folders) if workspace.bundles.is_dir() else ()
    ):
        for name, text in _texts(workspace.bundles / folder / bundles.VERDICTS, ".md"):
            if "\nx-savefold-proposal:" in text:
                yield folder, name, text


def receipts(workspace: Workspace) -> Iterator[tuple[str, list[str], str]]:
    """The name of each file that has a receipt, the word for each of its verdicts, and the receipt."""
    for name, text in _texts(workspace.inbox, SUFFIX):
        words = _WORD.findall(text)
        yield name.removesuffix(SUFFIX), words[1:] or words, text


def missing_ledger(db: Db | None, workspace: Workspace) -> InputError | None:
    """An empty ledger beside signs of decisions would offer them all again, and overwrite their receipts."""
    if db is not None and (any_known(db) or note(db, "afresh")):
        return None
    promoted = (f"bundles/{folder}/verdicts/{name}" for folder, name, _ in promotions(workspace))
    judged = (
        f"inbox/{name}{SUFFIX}" for name, words, _ in receipts(workspace) if {*words} - {*WITHOUT_EFFECT}
    )
    if not (sign := next(promoted, None) or next(judged, None)):
        return None
    return InputError(
        f"the ledger is missing, but {sign} shows that decisions were made. Nothing was changed",
        "Put a backup in its place with `savefold restore FILE`, or start afresh without those decisions "
        "with `savefold restore --afresh`.",
        file=str(workspace.ledger),
    )


def _texts(folder: Path, suffix: str) -> Iterator[tuple[str, str]]:
    names = (
        [name for name, _ in folders.walk(str(folder))]
        if os.access(folder, os.R_OK | os.X_OK) and folder.is_dir()
        else []
    )
    for name in sorted(name for name in names if name.endswith(suffix)):
        with suppress(OSError, InputError):
            data, _ = folders.read_file(folder / name, folders.MAX_NOTE_BYTES, folder.resolve())
            yield name, data.decode(errors="replace").replace("\r\n", "\n")
