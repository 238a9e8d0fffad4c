"""The files in the inbox, and the verdicts that they brought."""

import os
from collections.abc import Sequence
from sqlite3 import Row
from typing import NamedTuple

from savefold.common.errors import InputError
from savefold_daemon.ledger import chain
from savefold_daemon.ledger.database import Db, note, set_note, sha256


class InboxFile(NamedTuple):
    path: bytes
    stamp: str
    content: str
    guard: str
    """The digest of the settings that it was judged under."""
    refusal: str | None
    """Why the file cannot be read. It then keeps the entries that it had, as it may be half-written."""


class InboxEntry(NamedTuple):
    """One verdict in a file: either the number of the verdict that it is, or why it is refused."""

    digest: str
    """Of what it says. Empty if it could not be read."""
    arrival: int
    """When these words were first found in this file."""
    verdict: int | None = None
    refusal: str | None = None


class IssuedProposal(NamedTuple):
    project: str
    idea: str
    figures: str
    issued: str
    body: str
    """For `load_proposal`."""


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
    query = """
        SELECT path, CASE WHEN guard = ? OR NOT EXISTS (
            SELECT 1 FROM inbox_entries e WHERE e.path = i.path AND e.refusal IS NOT NULL) THEN stamp END
        FROM inbox i WHERE present
    """
    return {os.fsdecode(row[0]): row[1] for row in db.execute(query, (guard,))}


def file(db: Db, path: bytes) -> InboxFile | None:
    row = db.execute(f"SELECT {', '.join(InboxFile._fields)} FROM inbox WHERE path = ?", (path,)).fetchone()
    return InboxFile(*row) if row else None


def entries(db: Db, path: bytes) -> list[InboxEntry]:
    query = f"SELECT {', '.join(InboxEntry._fields)} FROM inbox_entries WHERE path = ? ORDER BY position"
    return [InboxEntry(*row) for row in db.execute(query, (path,))]


def save_file(db: Db, found: InboxFile, held: Sequence[InboxEntry]) -> None:
    """Its receipt becomes due."""
    db.execute("INSERT OR REPLACE INTO inbox VALUES (?, ?, ?, ?, ?, 1, 1)", found)
    db.execute("DELETE FROM inbox_entries WHERE path = ?", (found.path,))
    rows = ((found.path, position, *entry) for position, entry in enumerate(held))
    db.executemany("INSERT INTO inbox_entries VALUES (?, ?, ?, ?, ?, ?)", rows)
    if (arrival := max((entry.arrival for entry in held), default=0)) >= next_arrival(db):
        set_note(db, "arrival", arrival)


def set_absent(db: Db, name: str) -> None:
    db.execute("UPDATE inbox SET present = 0, receipt_due = 0 WHERE path = ?", (os.fsencode(name),))


def refusals(db: Db) -> list[Row]:
    """Of whole files, and of single verdicts in them."""
    query = """
        SELECT path, content, present, refusal FROM inbox WHERE refusal IS NOT NULL
        UNION ALL SELECT path, content, present, e.refusal
        FROM inbox_entries e CROSS JOIN inbox i USING (path) WHERE e.refusal IS NOT NULL AND i.refusal IS NULL
    """
    return db.execute(query).fetchall()


def with_held_verdicts(db: Db) -> set[str]:
    return {row[0] for row in db.execute("SELECT DISTINCT project FROM verdicts WHERE word = 'held'")}


def refused_files(db: Db) -> list[dict[str, str]]:
    """Each with a reason. A file counts if any verdict in it was refused, on arrival or when judged."""
    judged = """
        SELECT path, present, message AS refusal FROM (
            SELECT number, message FROM verdicts WHERE word IN ('stale', 'refused') AND word = 'refused'
        ) CROSS JOIN inbox_entries ON verdict = number CROSS JOIN inbox USING (path)
    """
    rows = (*refusals(db), *db.execute(judged))
    reasons = {row["path"]: row["refusal"] for row in reversed(rows) if row["present"]}
    return [{"file": path.decode(errors="replace"), "reason": reasons[path]} for path in sorted(reasons)]


def find_proposal(db: Db, proposal: str, figures: str | None = None) -> IssuedProposal:
    """Raises `InputError`."""
    query = "SELECT project, idea, figures, issued, body FROM proposals WHERE id = ? ORDER BY last_run DESC"
    issued = db.execute(query, (proposal,)).fetchall()
    if not issued:
        cause = f"the proposal id `{proposal}` is unknown: no packet has held it"
        raise InputError(cause, "Copy the id from the packet, or start from its verdict template.")
    named = [row for row in issued if figures in (None, row["figures"])]
    if not named and len(issued) > 1:
        raise InputError("`figures` belongs to another proposal", "Start from this proposal's own template.")
    return IssuedProposal(*(named or issued)[0])


def next_arrival(db: Db) -> int:
    """For the files that are found together. It is used up once one of them is saved with new words."""
    return int(note(db, "arrival", 0)) + 1


def verdict(db: Db, number: int) -> Row:
    row: Row = db.execute("SELECT * FROM verdicts WHERE number = ?", (number,)).fetchone()
    return row


def last_verdict(db: Db) -> int:
    return int(db.execute("SELECT coalesce(max(number), 0) FROM verdicts").fetchone()[0])


def files_holding(db: Db, digest: str) -> list[bytes]:
    """Those that had these words when the inbox was last looked at."""
    query = """
        SELECT DISTINCT e.path FROM verdicts v JOIN inbox_entries e ON e.verdict = v.number
        JOIN inbox i ON i.path = e.path WHERE v.digest = ? AND present
    """
    return [row[0] for row in db.execute(query, (digest,))]


def saying(db: Db, digest: str) -> Row | None:
    """The latest verdict in these words."""
    query = "SELECT * FROM verdicts WHERE digest = ? ORDER BY number DESC LIMIT 1"
    row: Row | None = db.execute(query, (digest,)).fetchone()
    return row


def history(db: Db, project: str) -> list[Row]:
    """In order of arrival."""
    query = """
        SELECT number, digest, proposal, expert, path, word, json_extract(body, '$.at') AS at,
               json_extract(body, '$.decision') AS decision
        FROM verdicts WHERE project = ? ORDER BY arrival, number
    """
    return db.execute(query, (project,)).fetchall()


def add_verdict(db: Db, new: NewVerdict, signed: str, decision: str) -> int:
    """Returns its number. `signed` is the expert's name as the file spells it."""
    query = f"INSERT INTO verdicts ({', '.join(new._fields)}) VALUES ({', '.join('?' * len(new))})"
    number = db.execute(query, new).lastrowid or 0
    facts = {name: getattr(new, name) for name in ("owner", "figures", "roles", "arrival", "conflict_copy")}
    facts |= {"number": number, "content": sha256(new.raw), "expert": signed, "decision": decision}
    chain.append(db, new.received, "verdict", new.project, new.proposal, **facts)
    return number
