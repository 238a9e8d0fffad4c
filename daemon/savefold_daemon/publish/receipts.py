"""The note that appears beside each dropped file."""

import os
import sqlite3
import zlib
from collections.abc import Container, Iterator
from pathlib import Path

from savefold_daemon.fs.files import directory
from savefold_daemon.ledger.database import Db, transaction

SUFFIX = ".receipt.txt"

_NAME_MAX = 255
_UNFINISHED = (
    "Your verdict is safe in the ledger, but savefold could not finish acting on it. It keeps trying, "
    "and `savefold status` tells the admin why."
)
_KEPT = "But someone's own text is in that file, and is kept. Delete the file to get savefold's."
_BATCH = 200
_DUE = """
    SELECT i.path, i.refusal, v.project, v.proposal, v.word, v.message,
           f.state IS 'due' AS unwritten, f.state IS 'edited' AS edited,
           p.due OR p.unpublished AS packet_behind
    FROM inbox i INDEXED BY inbox_receipts_due LEFT JOIN verdicts v ON v.number = i.verdict
    LEFT JOIN projects p ON p.name = v.project
    LEFT JOIN promoted_files f ON f.project = v.project AND f.name = v.proposal || '.md'
    WHERE i.receipt_due AND i.path >= ? ORDER BY i.path LIMIT ?
"""
# The file may have been taken in, or its verdict settled, anew since the receipt was made.
_DONE = """
    UPDATE inbox SET receipt_due = 0 WHERE path = ?1 AND (refusal = ?2 OR EXISTS (
        SELECT 1 FROM verdicts WHERE number = inbox.verdict AND proposal = ?3 AND word = ?4 AND message = ?5))
"""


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
    while rows := db.execute(_DUE, (after, _BATCH)).fetchall():
        done, after = [], rows[-1]["path"] + b"\0"
        for row in rows:
            finished = row["refusal"] or (row["word"] and not row["unwritten"])
            if (not finished or row["packet_behind"]) and _under_way(db, row, busy):
                continue
            *folders, name = receipt_name(os.fsdecode(row["path"])).split("/")
            try:
                with directory(inbox, *folders, create=False) as folder:
                    folder.write(name, _text(row) if finished else f"held - {_UNFINISHED}\n")
            except OSError as error:
                yield None if isinstance(error, FileNotFoundError) else error  # A scan notes what has gone.
                continue
            if finished:
                done.append([row[key] for key in ("path", "refusal", "proposal", "word", "message")])
            yield None
        if done:
            with transaction(db):
                db.executemany(_DONE, done)


def _under_way(db: Db, row: sqlite3.Row, busy: Container[str]) -> bool:
    """Work that has ended since the row was read counts too: its end asks for the receipts again."""
    return row["project"] in busy or db.execute(_DUE, (row["path"], 1)).fetchone() != row


def _text(row: sqlite3.Row) -> str:
    if refusal := row["refusal"]:
        return f"refused - {refusal[0].upper()}{refusal[1:]}\n\nThe file is judged again when it changes.\n"
    kept = f" {_KEPT}" if row["edited"] and row["word"] == "promoted" else ""
    return (
        f"{row['word']} - {row['message']}{kept}\n\nProject: {row['project']}\nProposal: {row['proposal']}\n"
    )
