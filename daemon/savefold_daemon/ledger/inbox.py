"""The files in the inbox, and the verdicts that they brought."""

import os
from sqlite3 import Row
from typing import NamedTuple

from savefold.common.errors import InputError
from savefold_daemon.ledger import chain
from savefold_daemon.ledger.database import Db, sha256


class InboxFile(NamedTuple):
    path: bytes
    stamp: str
    content: str
    saved: int
    guard: str
    """The digest of the settings that it was judged under."""
    verdict: int | None
    refusal: str | None


class NewVerdict(NamedTuple):
    digest: str
    project: str
    idea: str
    proposal: str
    figures: str
    expert: str
    body: str
    raw: bytes
    path: bytes
    owner: str
    received: str
    arrival: int
    conflict_copy: int
    roles: str | None


def stamps(db: Db, guard: str) -> dict[str, str | None]:
    """By file name. A file that was refused under other settings has none, so that it is read again."""
    query = "SELECT path, CASE WHEN refusal IS NULL OR guard = ? THEN stamp END FROM inbox WHERE present"
    return {os.fsdecode(row[0]): row[1] for row in db.execute(query, (guard,))}


def file(db: Db, path: bytes) -> InboxFile | None:
    row = db.execute(f"SELECT {', '.join(InboxFile._fields)} FROM inbox WHERE path = ?", (path,)).fetchone()
    return InboxFile(*row) if row else None


def save_file(db: Db, found: InboxFile) -> None:
    """Its receipt becomes due."""
    db.execute("INSERT OR REPLACE INTO inbox VALUES (?, ?, ?, ?, ?, ?, ?, 1, 1)", found)


def set_absent(db: Db, name: str) -> None:
    db.execute("UPDATE inbox SET present = 0, receipt_due = 0 WHERE path = ?", (os.fsencode(name),))


def refused_files(db: Db) -> list[dict[str, str]]:
    rows = db.execute("SELECT path, refusal FROM inbox WHERE present AND refusal IS NOT NULL")
    return [{"file": path.decode(errors="replace"), "reason": reason} for path, reason in rows]


def find_proposal(db: Db, proposal: str, figures: str | None = None) -> tuple[str, str, str]:
    """The project, idea and figures of a proposal that the ledger issued. Raises `InputError`."""
    query = "SELECT project, idea, figures FROM proposals WHERE id = ? ORDER BY last_run DESC"
    issued = db.execute(query, (proposal,)).fetchall()
    if not issued:
        cause = f"the proposal id `{proposal}` is unknown: no packet has held it"
        raise InputError(cause, "Copy the id from the packet, or start from its verdict template.")
    named = [row for row in issued if figures in (None, row["figures"])]
    if not named and len(issued) > 1:
        raise InputError("`figures` belongs to another proposal", "Start from this proposal's own template.")
    project, idea, figures = (named or issued)[0]
    return project, idea, figures


def last_verdict(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM verdicts").fetchone()[0])


def verdict(db: Db, number: int) -> Row:
    row: Row = db.execute("SELECT * FROM verdicts WHERE number = ?", (number,)).fetchone()
    return row


def earlier_verdicts(db: Db, proposal: str, expert: str) -> list[Row]:
    """Those that were not turned away, the newest first."""
    query = """
        SELECT number, digest, path FROM verdicts WHERE proposal = ? AND expert = ?
        AND coalesce(word, '') NOT IN ('stale', 'refused') ORDER BY number DESC
    """
    return db.execute(query, (proposal, expert)).fetchall()


def add_verdict(db: Db, new: NewVerdict, signed: str, decision: str) -> int:
    """Returns its number. `signed` is the expert's name as the file spells it."""
    query = f"INSERT INTO verdicts ({', '.join(new._fields)}) VALUES ({', '.join('?' * len(new))})"
    number = db.execute(query, new).lastrowid or 0
    facts = {name: getattr(new, name) for name in ("owner", "figures", "roles", "arrival", "conflict_copy")}
    facts |= {"number": number, "content": sha256(new.raw), "expert": signed, "decision": decision}
    chain.append(db, new.received, "verdict", new.project, new.proposal, **facts)
    return number
