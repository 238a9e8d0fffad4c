"""Forgets a project's old runs. The chain, and anything that a verdict refers to, are kept."""

import shutil
from contextlib import suppress
from pathlib import Path

from savefold_daemon.ledger import reference_data
from savefold_daemon.ledger.database import Db, transaction

_OLD_RUNS = """
    SELECT number, id FROM runs WHERE project = :project AND number <= :last AND number NOT IN (
        SELECT first_run FROM judged UNION SELECT last_run FROM judged)
"""
_JUDGED = """
    WITH judged AS (SELECT * FROM proposals p WHERE project = :project
                    AND EXISTS (SELECT 1 FROM verdicts WHERE proposal = p.id))
"""
_UNJUDGED_PROPOSALS = """proposals WHERE project = ? AND last_run <= ?
    AND NOT EXISTS (SELECT 1 FROM verdicts WHERE proposal = proposals.id)"""
_UNUSED_BLOB = """
    DELETE FROM blobs WHERE digest = :digest
    AND NOT EXISTS (SELECT 1 FROM run_blobs WHERE digest = :digest)
    AND NOT EXISTS (SELECT 1 FROM proposals WHERE project = :project AND body = :digest)
    AND NOT EXISTS (SELECT 1 FROM chain WHERE project = :project AND kind = 'promotion'
                    AND instr(body, :digest))
    AND NOT EXISTS (SELECT 1 FROM standings WHERE project = :project AND body = :digest)
"""


def prune(db: Db, outbox: Path, project: str, last: int) -> None:
    """Drops the runs up to number `last`. Their folders go first, so that a crash leaves none behind."""
    names = {"project": project, "last": last}
    old = db.execute(_JUDGED + _OLD_RUNS, names).fetchall() if last > 0 else []
    if not old:
        return
    for _, run in old:
        with suppress(FileNotFoundError):
            shutil.rmtree(outbox / project / "runs" / run)
    with transaction(db):
        digests: set[str] = set()
        # Asked again, since a verdict may have come in meanwhile.
        for number, _ in db.execute(_JUDGED + _OLD_RUNS, names).fetchall():
            db.execute("DELETE FROM runs WHERE project = ? AND number = ?", (project, number))
            digests |= _delete(db, "digest", "run_blobs WHERE project = ? AND number = ?", project, number)
        digests |= _delete(db, "body", _UNJUDGED_PROPOSALS, project, last)
        adopted = reference_data.adopted(db).digest
        digests -= {adopted, *reference_data.manifest(db, adopted).values()}
        db.executemany(_UNUSED_BLOB, ({"project": project, "digest": digest} for digest in digests))


def _delete(db: Db, column: str, rows: str, *values: object) -> set[str]:
    """Returns what that column held. SQLite 3.34 cannot do both in one statement."""
    held = {row[0] for row in db.execute(f"SELECT {column} FROM {rows}", values)}
    db.execute(f"DELETE FROM {rows}", values)
    return held
