"""Requests to the model: their reservations, their bodies and their stored answers."""

import zlib
from typing import NamedTuple

from savefold.propose.model.budget import Usage
from savefold_daemon.ledger.database import Db
from savefold_daemon.ledger.spend import day_of

ASKING = "ask"
"""What the names of `ask`'s runs start with. A consultation's is its number."""

_USAGE = """
    SELECT count(*), total(input_tokens), total(output_tokens), total(cached_tokens), round(total(usd), 9),
    total(state = 'reserved')
"""
_UNRECORDED = f"""
    FROM model_requests JOIN model_sent ON request = number WHERE project = ? AND run NOT LIKE '{ASKING}%'
"""


class RunAccount(NamedTuple):
    """What one run's budget covers."""

    project: str
    run: str


def _usage(db: Db, clause: str, values: tuple[str, ...]) -> Usage:
    row = db.execute(f"{_USAGE} {clause}", values).fetchone()
    return Usage.model_validate(dict(zip(Usage.model_fields, row, strict=True)))


def used(db: Db, account: RunAccount) -> Usage:
    return _usage(db, "FROM model_requests WHERE project = ? AND run = ? AND state != 'refused'", account)


def reserve(db: Db, account: RunAccount, at: float, model: str, worst: Usage, body: str) -> int:
    """Until it is settled, a request costs its worst case. A crash or a timeout leaves it so."""
    row = (*account, at, day_of(at), model, worst.input_tokens, worst.output_tokens, worst.usd)
    query = "INSERT INTO model_requests VALUES (NULL, ?, ?, ?, ?, ?, 'reserved', ?, ?, 0, ?)"
    number = db.execute(query, row).lastrowid or 0
    db.execute("INSERT INTO model_sent VALUES (?, ?)", (number, zlib.compress(body.encode())))
    return number


def settle(db: Db, number: int, cost: Usage | None) -> None:
    """None: the provider refused the request, which costs nothing."""
    db.execute(
        "UPDATE model_requests SET state = :state, input_tokens = :input_tokens,"
        " output_tokens = :output_tokens, cached_tokens = :cached_tokens, usd = :usd WHERE number = :number",
        {**dict(cost or Usage()), "state": "answered" if cost else "refused", "number": number},
    )


def hand_over(db: Db, project: str) -> tuple[Usage, tuple[str, ...]]:
    """All that no run has recorded, also from before a crash. Call it in the transaction that stores them."""
    usage = _usage(db, _UNRECORDED, (project,))
    rows = db.execute(f"SELECT number, body {_UNRECORDED} ORDER BY number", (project,)).fetchall()
    db.executemany("DELETE FROM model_sent WHERE request = ?", ((row[0],) for row in rows))
    return usage, tuple(zlib.decompress(row[1]).decode() for row in rows)


def answer(db: Db, digest: str, at: float) -> bytes | None:
    db.execute("UPDATE model_answers SET used = ? WHERE digest = ?", (at, digest))
    row = db.execute("SELECT reply FROM model_answers WHERE digest = ?", (digest,)).fetchone()
    return zlib.decompress(row[0]) if row else None


def keep_answer(db: Db, digest: str, project: str, at: float, reply: str) -> None:
    row = (digest, project, at, zlib.compress(reply.encode()))
    db.execute("INSERT OR REPLACE INTO model_answers VALUES (?, ?, ?, ?)", row)


def prune(db: Db, before: float) -> int:
    """Drops the answers last used before this Unix time, unless an unfinished consultation may need them.

    The bodies of older questions go too. Spend is kept. Returns how many answers were dropped.
    """
    asked = f"SELECT number FROM model_requests WHERE run LIKE '{ASKING}%' AND at < ?"
    db.execute(f"DELETE FROM model_sent WHERE request IN ({asked})", (before,))
    unfinished = "SELECT project FROM consultations WHERE state != 'done'"
    query = f"DELETE FROM model_answers WHERE used < ? AND project NOT IN ({unfinished})"
    return db.execute(query, (before,)).rowcount
