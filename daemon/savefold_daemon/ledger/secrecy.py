"""Which projects are confidential, and by which names others might know them."""

from collections.abc import Collection

from savefold.run.secrets import Secrets
from savefold_daemon.ledger import projects, runs
from savefold_daemon.ledger.database import Db


def kept_from(db: Db, reader: str) -> Secrets:
    names = db.execute("SELECT DISTINCT name FROM secret_names WHERE project != ? ORDER BY name", (reader,))
    query = """
        SELECT names, title FROM secret_proposals JOIN projects ON name = project
        WHERE project != ? ORDER BY 1, 2
    """
    judged = ((name, title) for known, title in db.execute(query, (reader,)) for name in known.split("/"))
    return Secrets(tuple(row[0] for row in names), tuple(judged))


def record_names(db: Db, project: str, names: Collection[str]) -> bool:
    """No names: it is not confidential. Former names stay while it is. Returns whether anything changed."""
    if not names:
        return db.execute("DELETE FROM secret_names WHERE project = ?", (project,)).rowcount > 0
    rows = ((project, name) for name in names)
    return db.executemany("INSERT OR IGNORE INTO secret_names VALUES (?, ?)", rows).rowcount > 0


def show_anew(db: Db, names: Collection[str]) -> None:
    """Has all that shows these projects written again, their earlier runs and promoted files included."""
    for query in (
        "UPDATE projects SET unpublished = 1 WHERE name = ?",
        f"UPDATE runs SET published = {runs.TO_SEARCH} WHERE project = ? AND published",
        "UPDATE promoted_files SET state = 'due' WHERE project = ? AND state = 'written'",
    ):
        db.executemany(query, ((name,) for name in names))


def tell_others(db: Db, project: str) -> list[str]:
    """After a change in what a project keeps secret. Returns the projects to look at again."""
    others = [state for key, state in projects.states(db).items() if key != project and not state.dropped]
    shown = [state.key for state in others if state.run]
    show_anew(db, shown)
    projects.make_due(db, (state.key for state in others if state.present), projects.IF_CHANGED)
    return [state.key for state in others if state.run or state.present]
