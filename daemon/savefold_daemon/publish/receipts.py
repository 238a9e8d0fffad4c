"""The note that appears beside each dropped file."""

import os
import sqlite3
import zlib
from collections.abc import Container
from pathlib import Path

from savefold_daemon.store.files import directory
from savefold_daemon.store.ledger import Db, transaction

SUFFIX = ".receipt.txt"

_NAME_MAX = 255
_UNFINISHED = (
    "Your verdict is safe in the ledger, but savefold could not finish acting on it. It keeps trying, "
    "and `savefold status` tells the admin why."
)
_DUE = """
    SELECT i.path, i.refusal, v.project, v.proposal, v.word, v.message,
           EXISTS (SELECT 1 FROM promoted_files f
                   WHERE f.project = v.project AND f.name = v.proposal || '.md'
                   AND f.state = 'due') AS unwritten
    FROM inbox i LEFT JOIN verdicts v ON v.number = i.verdict WHERE i.receipt_due
"""


def receipt_name(name: str) -> str:
    """A name too long to take the suffix is cut, and marked so that it stays its own."""
    folder, _, leaf = os.fsencode(name).rpartition(b"/")
    if len(leaf) + len(SUFFIX) > _NAME_MAX:
        leaf = leaf[:200].decode(errors="ignore").encode() + b"-%08x" % zlib.crc32(leaf)
    return os.fsdecode(os.path.join(folder, leaf)) + SUFFIX


def write_receipts(db: Db, inbox: Path, busy: Container[str]) -> OSError | None:
    """Writes those that are due, except for projects that are being worked on. Returns the last failure."""
    done, failure = [], None
    for row in db.execute(_DUE).fetchall():
        if row["project"] in busy:
            continue
        *folders, name = receipt_name(os.fsdecode(row["path"])).split("/")
        finished = row["refusal"] or (row["word"] and not row["unwritten"])
        try:
            with directory(inbox, *folders, create=False) as folder:
                folder.write(name, _text(row) if finished else f"held - {_UNFINISHED}\n")
        except OSError as error:
            failure = error
            continue
        if finished:
            done.append((row["path"], row["word"], row["message"]))
    if done:
        with transaction(db):
            # A worker may have settled the verdict anew since it was read above.
            db.executemany(
                "UPDATE inbox SET receipt_due = 0 WHERE path = ?1 AND (verdict IS NULL OR EXISTS"
                " (SELECT 1 FROM verdicts WHERE number = inbox.verdict AND word = ?2 AND message = ?3))",
                done,
            )
    return failure


def _text(row: sqlite3.Row) -> str:
    if refusal := row["refusal"]:
        return f"refused - {refusal[0].upper()}{refusal[1:]}\n\nThe file is judged again when it changes.\n"
    return f"{row['word']} - {row['message']}\n\nProject: {row['project']}\nProposal: {row['proposal']}\n"
