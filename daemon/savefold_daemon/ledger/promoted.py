"""What each bundle's `verdicts/` folder must hold, and how far it does."""

import json
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from savefold_daemon.ledger.database import Db


class PromotedFile(NamedTuple):
    name: str
    text: str
    """Empty for a listing that has still to be made."""
    ours: str
    """The digests of the texts without a checksum that 0.1.0 may have left in the file, between spaces."""
    state: Literal["due", "written", "edited"]


def files(db: Db, project: str) -> list[PromotedFile]:
    query = "SELECT name, text, ours, state FROM promoted_files WHERE project = ? ORDER BY name"
    return [PromotedFile(*row) for row in db.execute(query, (project,))]


def owners(db: Db, names: Iterable[str]) -> dict[str, str]:
    """The project of each of these files that is named after a proposal."""
    query = "SELECT DISTINCT id || '.md', project FROM proposals WHERE id IN (SELECT value FROM json_each(?))"
    ids = [name.removesuffix(".md") for name in names if name.endswith(".md") and name.isprintable()]
    return dict(db.execute(query, (json.dumps(ids),)).fetchall()) if ids else {}


def want(db: Db, project: str, name: str, text: str) -> None:
    db.execute(
        "INSERT INTO promoted_files VALUES (?1, ?2, ?3, '', 'due')"
        " ON CONFLICT (project, name) DO UPDATE SET text = ?3, state = 'due'",
        (project, name, text),
    )


def save_state(db: Db, project: str, file: PromotedFile) -> None:
    query = "UPDATE promoted_files SET state = ? WHERE project = ? AND name = ?"
    db.execute(query, (file.state, project, file.name))


def first_issued(db: Db, proposal: str) -> str:
    return str(db.execute("SELECT min(issued) FROM proposals WHERE id = ?", (proposal,)).fetchone()[0])


def history(db: Db, project: str) -> list[dict[str, Any]]:
    """The chain's entries that made, changed or retired a promotion, the newest first."""
    query = (
        "SELECT * FROM chain WHERE project = ? AND kind IN ('promotion', 'withdrawal') ORDER BY number DESC"
    )
    entries = ({**row, **json.loads(row["body"])} for row in db.execute(query, (project,)))
    return [entry for entry in entries if entry.get("of") != "proposal"]
