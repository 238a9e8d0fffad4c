"""Which dropped files are owed a receipt."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from savefold_daemon.ledger.database import Db, transaction

_LINES = """
    SELECT e.refusal, v.proposal, v.word, v.message, v.project,
           f.state IS 'due' AND NOT p.gone, f.state IS 'edited', p.due OR p.unpublished, p.folder
    FROM inbox_entries e LEFT JOIN verdicts v ON v.number = e.verdict
    LEFT JOIN projects p ON p.name = v.project
    LEFT JOIN promoted_files f ON f.project = v.project AND f.name = v.proposal || '.md'
    WHERE e.path = ? ORDER BY e.position
"""


class ReceiptLine(NamedTuple):
    """What has come of one verdict in a file, or of a file that cannot be read."""

    refusal: str | None
    proposal: str | None = None
    word: str | None = None
    message: str | None = None
    project: str | None = None
    promotion_unwritten: bool = False
    promotion_edited: bool = False
    packet_behind: bool = False
    folder: str | None = None

    @property
    def finished(self) -> bool:
        return bool(self.refusal or (self.word and not self.promotion_unwritten))


def due(db: Db, from_path: bytes, most: int) -> list[bytes]:
    query = """
        SELECT path FROM inbox INDEXED BY inbox_receipts_due
        WHERE receipt_due AND path >= ? ORDER BY path LIMIT ?
    """
    return [row[0] for row in db.execute(query, (from_path, most))]


def is_written(db: Db, path: bytes) -> bool:
    return (
        db.execute("SELECT 1 FROM inbox WHERE path = ? AND NOT receipt_due", (path,)).fetchone() is not None
    )


def lines(db: Db, path: bytes) -> list[ReceiptLine]:
    if refusal := db.execute("SELECT refusal FROM inbox WHERE path = ?", (path,)).fetchone()[0]:
        return [ReceiptLine(refusal)]
    return [ReceiptLine(*row) for row in db.execute(_LINES, (path,))]


def mark_written(db: Db, written: Mapping[bytes, Sequence[ReceiptLine]]) -> None:
    """A file may have been taken in, or its verdicts settled, anew since its receipt was made."""
    if written:
        with transaction(db):
            for path, told in written.items():
                if [line[:4] for line in lines(db, path)] == [line[:4] for line in told]:
                    db.execute("UPDATE inbox SET receipt_due = 0 WHERE path = ?", (path,))
