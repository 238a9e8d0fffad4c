"""The prices that each project's award adds to the history."""

from savefold_daemon.ledger.database import Db, note, set_note

PREFIX = "bundles/"


def record(db: Db, project: str, name: str, prices: str) -> bool:
    """Within a transaction. No `prices`: it adds nothing. Returns whether the history must be made anew."""
    key, entry = f"award of {project}", [name, prices] if prices else []
    if note(db, key, []) == entry:
        return False
    set_note(db, key, entry)  # An empty one stays, as others' packets may still quote what it held.
    if adopted := note(db, "shared"):
        set_note(db, "shared", [adopted[0], ""])  # So the next scan adopts them, even after a crash.
    return True


def shared(db: Db) -> dict[str, bytes]:
    """By path in the workspace, without those of dropped and confidential projects."""
    query = """
        SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]')
        FROM projects JOIN notes ON key = 'award of ' || name
        WHERE json_array_length(value) AND NOT dropped AND name NOT IN (SELECT project FROM secret_names)
    """
    return {name: prices.encode() for name, prices in db.execute(query)}


def secret_names(db: Db) -> set[str]:
    """Those of the confidential projects whose award was once in the history."""
    query = "SELECT name FROM secret_names JOIN notes ON key = 'award of ' || project"
    return {row[0] for row in db.execute(query)}
