"""The note that appears beside each dropped file."""

import os
import zlib
from collections.abc import Container, Iterator
from pathlib import Path

from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import receipts
from savefold_daemon.ledger.database import Db

SUFFIX = ".receipt.txt"

_NAME_MAX = 255
_UNFINISHED = (
    "Your verdict is safe in the ledger, but savefold could not finish acting on it. It keeps trying, "
    "and `savefold status` tells the admin why."
)
_KEPT = "But someone's own text is in that file, and is kept. Delete the file to get savefold's."
_BATCH = 200


def receipt_name(name: str) -> str:
    """A name too long to take the suffix is cut, and marked so that it stays its own."""
    folder, _, leaf = os.fsencode(name).rpartition(b"/")
    if len(leaf) + len(SUFFIX) > _NAME_MAX:
        leaf = leaf[:200].decode(errors="ignore").encode() + b"-%08x" % zlib.crc32(leaf)
    return os.fsdecode(os.path.join(folder, leaf)) + SUFFIX


def write_receipts(db: Db, inbox: Path, busy: Container[str]) -> Iterator[OSError | None]:
    """Writes those that are due, and yields each one's failure or None.

    While a project is being worked on, its receipts wait until its files show the verdict.
    """
    after = b""
    while rows := receipts.due(db, after, _BATCH):
        done, after = [], rows[-1].path + b"\0"
        for row in rows:
            finished = row.refusal or (row.word and not row.promotion_unwritten)
            if (not finished or row.packet_behind) and _under_way(db, row, busy):
                continue
            *folders, name = receipt_name(os.fsdecode(row.path)).split("/")
            try:
                with directory(inbox, *folders, create=False) as folder:
                    folder.write(name, _text(row) if finished else f"held - {_UNFINISHED}\n")
            except OSError as error:
                yield None if isinstance(error, FileNotFoundError) else error  # A scan notes what has gone.
                continue
            if finished:
                done.append(row)
            yield None
        receipts.mark_written(db, done)


def _under_way(db: Db, row: receipts.DueReceipt, busy: Container[str]) -> bool:
    """Work that has ended since the row was read counts too: its end asks for the receipts again."""
    return row.project in busy or receipts.due(db, row.path, 1) != [row]


def _text(row: receipts.DueReceipt) -> str:
    if refusal := row.refusal:
        return f"refused - {refusal[0].upper()}{refusal[1:]}\n\nThe file is judged again when it changes.\n"
    kept = f" {_KEPT}" if row.promotion_edited and row.word == "promoted" else ""
    return f"{row.word} - {row.message}{kept}\n\nProject: {row.folder}\nProposal: {row.proposal}\n"
