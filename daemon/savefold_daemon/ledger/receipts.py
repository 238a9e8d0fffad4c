"""Which dropped files are owed a receipt."""

from collections.abc import Sequence
from typing import NamedTuple

from savefold_daemon.ledger.database import Db, transaction

_DUE = """
    SELECT i.path, i.refusal, v.proposal, v.word, v.message, v.project,
           f.state IS 'due', f.state IS 'edited', p.due OR p.unpublished, p.folder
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


class DueReceipt(NamedTuple):
    path: bytes
    refusal: str | None
    proposal: str | None
    word: str | None
    message: str | None
    project: str | None
    promotion_unwritten: bool
    promotion_edited: bool
    packet_behind: bool
    folder: str | None


def due(db: Db, from_path: bytes, most: int) -> list[DueReceipt]:
    return [DueReceipt(*row) for row in db.execute(_DUE, (from_path, most))]


def mark_written(db: Db, written: Sequence[DueReceipt]) -> None:
    if written:
        with transaction(db):
            db.executemany(_DONE, [(r.path, r.refusal, r.proposal, r.word, r.message) for r in written])
