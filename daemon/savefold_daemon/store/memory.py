"""What verdicts have taught, kept so that a fold costs the same however many there are."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from savefold.learn import lessons, scopes
from savefold.learn.fold import Fold, Query, Teaching
from savefold.learn.lessons import Lesson, Source, Vote
from savefold.learn.scopes import Scope
from savefold_daemon.store.ledger import Db

_OWN_PER_STANCE, _OF_MEASURES, _OF_LINES = 6, 24, 8
"""How many lessons a fold holds."""

_SOURCES = """
    SELECT t.verdict, t.project, t.source, t.confidential, coalesce(p.confidential, 1) AS closed
    FROM json_each(?) wanted CROSS JOIN taught t ON t.verdict = wanted.value
    LEFT JOIN projects p ON p.name = t.project
"""


def teach(db: Db, teaching: Teaching) -> None:
    """Called inside the transaction that settles the verdict."""
    number, verdict, proposal = teaching.number, teaching.verdict, teaching.proposal
    files = sorted({f"{proposal.source}.md", *(cited.file for cited in proposal.evidence)})
    source = Source.of(number, verdict, proposal).model_dump_json(exclude_defaults=True)
    db.execute(
        "INSERT INTO taught VALUES (?, ?, ?, ?, ?)",
        (number, proposal.project, teaching.confidential, json.dumps(files), source),
    )
    stance = lessons.stance_of(verdict, proposal)
    for scope in _scopes(teaching):
        quotable = bool(verdict.rationale) and (scope.level == "project" or not teaching.confidential)
        db.execute(
            "INSERT INTO votes VALUES (?, ?, ?, ?, ?)", (scope.key, number, stance, quotable, scope.words)
        )
        _recount(db, scope, proposal.project)


def unteach(db: Db, teaching: Teaching) -> None:
    """Undoes `teach` for a verdict that has been replaced or held."""
    db.execute("DELETE FROM taught WHERE verdict = ?", (teaching.number,))
    for scope in _scopes(teaching):
        db.execute("DELETE FROM votes WHERE scope = ? AND verdict = ?", (scope.key, teaching.number))
        _recount(db, scope, teaching.proposal.project)


def recall(db: Db, query: Query) -> Fold:
    _conceal(db, query)
    own = "SELECT * FROM lessons WHERE project = ? AND stance = ? ORDER BY newest DESC LIMIT ?"
    rows = [
        row
        for stance in ("for", "against", "revise", "wait")
        for row in db.execute(own, (query.project, stance, _OWN_PER_STANCE))
    ]
    rows += _newest(db, query.measures, _OF_MEASURES)
    rows += _newest(db, query.lines.keys() - query.measures.keys(), _OF_LINES)
    return Fold(project=query.project, lessons=_lessons(db, rows, query, {**query.lines, **query.measures}))


def _scopes(teaching: Teaching) -> list[Scope]:
    found = scopes.of_proposal(teaching.proposal)
    return found[:1] if lessons.is_local(teaching.verdict.decision, teaching.verdict.reason) else found


def _recount(db: Db, scope: Scope, project: str) -> None:
    query = "SELECT verdict, stance, quotable FROM votes WHERE scope = ? ORDER BY verdict DESC LIMIT ?"
    latest = db.execute(query, (scope.key, lessons.VOTES_COUNTED)).fetchall()
    db.execute("DELETE FROM lessons WHERE scope = ?", (scope.key,))
    owner = project if scope.level == "project" else None
    for stance, count in lessons.count(map(Vote._make, reversed(latest))).items():
        sources = count.sources
        db.execute(
            "INSERT INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?)",
            (scope.key, stance, owner, count.counter, len(count.votes), sources[0], json.dumps(sources)),
        )


def _conceal(db: Db, query: Query) -> None:
    """A note can turn confidential after its verdict. Only its own project's run sees that happen."""
    if query.confidential_files:
        resting = """
            SELECT verdict FROM taught t WHERE project = ? AND NOT confidential
            AND EXISTS (SELECT 1 FROM json_each(t.files) WHERE value IN (SELECT value FROM json_each(?)))
        """
        found = db.execute(resting, (query.project, json.dumps(query.confidential_files))).fetchall()
        db.executemany("UPDATE taught SET confidential = 1 WHERE verdict = ?", map(tuple, found))


def _newest(db: Db, keys: Iterable[str], most: int) -> list[sqlite3.Row]:
    query = """
        SELECT l.* FROM json_each(?) wanted CROSS JOIN lessons l ON l.scope = wanted.value
        ORDER BY newest DESC, scope LIMIT ?
    """
    return db.execute(query, (json.dumps(list(keys)), most)).fetchall()


def _lessons(
    db: Db, rows: Sequence[sqlite3.Row], query: Query, words: Mapping[str, str]
) -> tuple[Lesson, ...]:
    numbers = [json.loads(row["sources"]) for row in rows]
    visible = {}
    for row in db.execute(_SOURCES, (json.dumps(sorted({n for some in numbers for n in some})),)):
        own = row["project"] == query.project
        secret = bool(row["confidential"] or (query.confidential if own else row["closed"]))
        if own or not secret:
            source = Source.model_validate_json(row["source"])
            visible[row["verdict"]] = source.but(confidential=True) if secret else source
    return tuple(
        Lesson(
            level=row["scope"].partition(":")[0],
            scope=words.get(row["scope"], "this project"),
            key=row["scope"],
            stance=row["stance"],
            counter=row["counter"],
            verdicts=row["verdicts"],
            sources=sources,
        )
        for row, some in zip(rows, numbers, strict=True)
        if (sources := tuple(visible[number] for number in some if number in visible))
    )
