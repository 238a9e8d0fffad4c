"""The questions and proposals that people may be told of. It imports nothing heavy."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from savefold_daemon.ledger.database import Db

NewsKind = Literal["question", "proposal", "trouble"]


class News(NamedTuple):
    key: str
    """The same for as long as it is the same news."""
    kind: NewsKind
    project: str | None = None


def record(
    db: Db, project: str, kind: NewsKind, waiting: Sequence[set[str]], over: Callable[[set[str]], bool]
) -> None:
    """Each of `waiting` keeps the number of an earlier item with which it shares a mark.

    An item that no longer waits is remembered, so that it is no news when it returns, unless it is `over`.
    """
    query = "SELECT number, marks FROM news WHERE project = ? AND kind = ?"
    earlier = {number: set(marks.split()) for number, marks in db.execute(query, (project, kind))}
    by_mark = defaultdict[str, set[int]](set)
    for number, marks in earlier.items():
        for mark in marks:
            by_mark[mark].add(number)
    db.execute("DELETE FROM news WHERE project = ? AND kind = ?", (project, kind))
    rows = []
    for marks in waiting:
        versions = {number for mark in marks for number in by_mark[mark] if number in earlier}
        same = min(versions, key=lambda number: (earlier[number] != marks, number), default=None)
        if same is not None:
            del earlier[same]
        rows.append((same, True, marks))
    rows += [(number, False, marks) for number, marks in earlier.items() if not over(marks)]
    db.executemany(
        "INSERT INTO news VALUES (?, ?, ?, ?, ?)",
        ((number, project, kind, waits, " ".join(sorted(marks))) for number, waits, marks in rows),
    )


def waiting(db: Db) -> list[News]:
    query = """
        SELECT number, kind, project FROM news JOIN projects ON name = project
        WHERE waiting AND present AND NOT dropped
    """
    return [News(str(number), kind, project) for number, kind, project in db.execute(query)]


def remembered(db: Db) -> set[str]:
    return {str(number) for (number,) in db.execute("SELECT number FROM news")}


def unfinished_projects(db: Db) -> list[str]:
    query = "SELECT name FROM projects WHERE status IN ('failed', 'stopped') AND present AND NOT dropped"
    return [row[0] for row in db.execute(query)]


def public_folders(db: Db) -> dict[str, str]:
    """By key, of the projects whose last run has read them whole and found them not confidential."""
    query = """
        SELECT name, folder FROM projects
        WHERE NOT confidential AND name NOT IN (SELECT project FROM secret_names)
    """
    return dict(db.execute(query).fetchall())


def secret_names(db: Db) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT name FROM secret_names")]
