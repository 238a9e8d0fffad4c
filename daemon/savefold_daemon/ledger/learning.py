"""What verdicts have taught, kept so that a fold costs the same however many there are."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from pydantic_core import from_json

from savefold.learn import acceptance, lessons, outcomes, scopes
from savefold.learn.acceptance import PROJECT_VERDICTS, TREND_VERDICTS, Experience, Judgement, Tallies, Traits
from savefold.learn.fold import Fold, FoldQuery
from savefold.learn.lessons import Lesson, LessonSource, Teaching, Vote
from savefold.learn.outcomes import Correction, ObservedRatio
from savefold.learn.scopes import Scope
from savefold.learn.visibility import StoredSource, votes_of
from savefold_daemon.ledger import projects
from savefold_daemon.ledger.database import Db

_OWN_PER_STANCE, _OF_KINDS, _OF_MEASURES, _OF_LINES = 6, 20, 10, 4
"""How many lessons a fold holds."""

_AMONG = "IN (SELECT value FROM json_each(?))"


class KindRecord(NamedTuple):
    kind: str
    approved: int
    rejected: int
    forecast: Correction | None


def teach(db: Db, teaching: Teaching) -> None:
    """Called inside the transaction that settles the verdict."""
    number, verdict, proposal, confidential = teaching
    source = LessonSource.of(number, verdict, proposal).model_dump_json(exclude_defaults=True)
    row = (number, proposal.project, confidential, json.dumps(sorted(proposal.files)), source)
    db.execute("INSERT INTO taught VALUES (?, ?, ?, ?, ?)", row)
    for scope, vote in votes_of(teaching).items():
        db.execute("INSERT INTO votes VALUES (?, ?, ?, ?, ?)", (scope.key, *vote, scope.words))
        _recount(db, scope, proposal.project)
    if judgement := acceptance.judgement_of(number, verdict, proposal):
        body = json.dumps([judgement.traits, judgement.approved])
        db.execute(
            "INSERT INTO judgements VALUES (?, ?, ?, ?)", (number, proposal.project, judgement.local, body)
        )
        _tally(db, judgement, 1)
    if (kind := scopes.kind_name(proposal.kind)) and (figure := outcomes.figure_of(verdict, proposal)):
        db.execute("INSERT INTO figures VALUES (?, ?, ?, ?, ?)", (kind, figure.realised, number, *figure[1:]))
        _refit(db, kind)


def unteach(db: Db, teaching: Teaching) -> None:
    """Undoes `teach` for a verdict that has been replaced or held."""
    number, proposal = teaching.number, teaching.proposal
    db.execute("DELETE FROM taught WHERE verdict = ?", (number,))
    for scope in votes_of(teaching):
        db.execute("DELETE FROM votes WHERE scope = ? AND verdict = ?", (scope.key, number))
        _recount(db, scope, proposal.project)
    if row := db.execute("SELECT * FROM judgements WHERE verdict = ?", (number,)).fetchone():
        db.execute("DELETE FROM judgements WHERE verdict = ?", (number,))
        _tally(db, _judgement(row), -1)
    kind, realised = scopes.kind_name(proposal.kind), teaching.verdict.decision == "realised"
    query = "DELETE FROM figures WHERE kind = ? AND realised = ? AND verdict = ?"
    if db.execute(query, (kind, realised, number)).rowcount:
        _refit(db, kind)


def conceal(db: Db, project: str, confidential_files: Collection[str]) -> bool:
    """Only a project's own run sees its notes turn confidential. Returns whether others must be told."""
    sources = _sources(db, "project = ? AND NOT t.confidential", project) if confidential_files else {}
    secret = {number: one.source for number, one in sources.items() if one.is_secret(confidential_files)}
    db.executemany("UPDATE taught SET confidential = 1 WHERE verdict = ?", ((number,) for number in secret))
    titles = ((project, source.title) for source in secret.values())
    db.executemany("INSERT OR IGNORE INTO secret_proposals VALUES (?, ?)", titles)
    return bool(secret)


def recall(db: Db, query: FoldQuery) -> Fold:
    """It only reads."""
    own = "SELECT * FROM lessons WHERE project = ? AND stance = ? ORDER BY newest DESC LIMIT ?"
    rows = [
        row
        for stance in lessons.HEADINGS
        for row in db.execute(own, (query.project, stance, _OWN_PER_STANCE))
    ]
    kinds = {key for key in query.measures if key.startswith(("kind:", "size:"))}
    rows += _newest(db, kinds, _OF_KINDS)
    rows += _newest(db, query.measures.keys() - kinds, _OF_MEASURES)
    rows += _newest(db, query.lines.keys() - query.measures.keys(), _OF_LINES)
    fitted = db.execute(f"SELECT kind, body FROM corrections WHERE kind {_AMONG}", (json.dumps(query.kinds),))
    return Fold(
        project=query.project,
        corrections={kind: Correction.model_validate_json(body) for kind, body in fitted},
        uncertainty=query.uncertainty,
        lessons=_lessons(db, rows, query),
        experience=_experience(db, query),
    )


def files_of(db: Db, verdict: int) -> list[str]:
    """Those that the proposal of a lesson's source rests on."""
    rows = db.execute("SELECT files FROM taught WHERE verdict = ?", (verdict,))
    return [file for (files,) in rows for file in from_json(files)]


def judgements(db: Db) -> list[Judgement]:
    """The approvals and rejections that stand, in order of arrival."""
    return list(map(_judgement, db.execute("SELECT * FROM judgements ORDER BY verdict")))


def kinds(db: Db) -> list[KindRecord]:
    rows = db.execute("SELECT * FROM corrections")
    fitted = {kind: Correction.model_validate_json(body) for kind, body in rows}
    prefix, judged = acceptance.kind_key(""), dict.fromkeys(fitted, (0, 0))
    for key, sums in db.execute("SELECT * FROM tallies WHERE key GLOB ?", (f"{prefix}*",)):
        count, approved, _ = from_json(sums)
        judged[key.removeprefix(prefix)] = approved, count - approved
    return [KindRecord(kind, *judged[kind], fitted.get(kind)) for kind in sorted(judged)]


def all_lessons(db: Db, project: str | None, most: int | None) -> tuple[list[Lesson], bool]:
    """The newest first, and whether there are more. Given a project: those that rest on its verdicts."""
    query = """
        SELECT * FROM lessons l WHERE ?1 IS NULL OR EXISTS (
            SELECT 1 FROM json_each(l.sources) s CROSS JOIN taught t ON t.verdict = s.value
            WHERE t.project = ?1)
        ORDER BY newest DESC, scope LIMIT ?2
    """
    rows = db.execute(query, (project, -1 if most is None else most + 1)).fetchall()
    reader = projects.state(db, project or "")
    found = _lessons(db, rows[:most], FoldQuery(project=reader.key, confidential=reader.confidential))
    spelt = "SELECT words FROM votes WHERE scope = ? AND verdict = ?"
    worded = [
        one.but(scope=db.execute(spelt, (one.key, one.sources[0].verdict)).fetchone()[0]) for one in found
    ]
    return worded, most is not None and len(rows) > most


def _recount(db: Db, scope: Scope, project: str) -> None:
    query = "SELECT verdict, stance, quotable FROM votes WHERE scope = ? ORDER BY verdict DESC LIMIT ?"
    latest = db.execute(query, (scope.key, lessons.VOTES_COUNTED)).fetchall()
    db.execute("DELETE FROM lessons WHERE scope = ?", (scope.key,))
    owner = project if scope.level == "project" else None
    for stance, counter, votes, sources in lessons.count(map(Vote._make, reversed(latest))):
        row = (scope.key, stance, owner, counter, votes, sources[0], json.dumps(sources))
        db.execute("INSERT INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _tally(db: Db, judgement: Judgement, sign: int) -> None:
    traits = judgement.traits
    before = _tallies(db, acceptance.tally_keys(traits.currency, [traits.kind]))
    for key, sums in acceptance.changed_tallies(before, judgement, sign).items():
        if any(sums):
            db.execute("INSERT OR REPLACE INTO tallies VALUES (?, ?)", (key, json.dumps(sums)))
        else:
            db.execute("DELETE FROM tallies WHERE key = ?", (key,))


def _refit(db: Db, kind: str) -> None:
    query = "SELECT ratio, spread FROM figures WHERE kind = ? AND realised = ? ORDER BY verdict DESC LIMIT ?"
    figures = [
        ObservedRatio(realised, *row)
        for realised in (True, False)
        for row in db.execute(query, (kind, realised, outcomes.FIGURES_KEPT))
    ]
    db.execute("DELETE FROM corrections WHERE kind = ?", (kind,))
    if correction := outcomes.correction(figures):
        db.execute("INSERT INTO corrections VALUES (?, ?)", (kind, correction.model_dump_json()))


def _newest(db: Db, keys: Iterable[str], most: int) -> list[sqlite3.Row]:
    query = f"SELECT * FROM lessons WHERE scope {_AMONG} ORDER BY newest DESC, scope LIMIT ?"
    return db.execute(query, (json.dumps(list(keys)), most)).fetchall()


def _sources(db: Db, condition: str, value: str) -> dict[int, StoredSource]:
    query = f"""
        SELECT verdict, json_set(source, '$.folder', coalesce(nullif(p.folder, t.project), '')), files,
               t.confidential, coalesce(p.confidential, 1) FROM taught t
        LEFT JOIN projects p ON p.name = t.project WHERE {condition}
    """
    return {
        number: StoredSource(LessonSource.model_validate_json(source), from_json(files), *confidential)
        for number, source, files, *confidential in db.execute(query, (value,))
    }


def _lessons(db: Db, rows: Sequence[sqlite3.Row], query: FoldQuery) -> tuple[Lesson, ...]:
    """A lesson goes only where one of its sources may go."""
    numbers, words = [from_json(row["sources"]) for row in rows], {**query.lines, **query.measures}
    stored = _sources(db, f"verdict {_AMONG}", json.dumps([number for some in numbers for number in some]))
    reader = (query.project, query.confidential, frozenset(query.confidential_files))
    visible = {number: source for number, one in stored.items() if (source := one.seen_by(*reader))}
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


def experiences(db: Db) -> Callable[[str], Experience]:
    """Gives what each project's chances rest on now, for any kind and currency."""
    tallies = {key: tuple(from_json(sums)) for key, sums in db.execute("SELECT key, sums FROM tallies")}
    judged = {row[0] for row in db.execute("SELECT DISTINCT project FROM judgements")}
    of_project = cache(lambda project: Experience(tallies, _own(db, project), _recent(db, project)))
    return lambda project: of_project(project if project in judged else "")


def _experience(db: Db, query: FoldQuery) -> Experience:
    own = _own(db, query.project)
    kinds = {*query.kinds, *(judgement.traits.kind for judgement in own)}
    tallies = _tallies(db, acceptance.tally_keys(query.currency, kinds))
    return Experience(tallies, own, _recent(db, query.project))


def _own(db: Db, project: str) -> tuple[Judgement, ...]:
    query = "SELECT * FROM judgements WHERE project = ? ORDER BY verdict DESC LIMIT ?"
    return tuple(map(_judgement, db.execute(query, (project, PROJECT_VERDICTS))))


def _recent(db: Db, project: str) -> tuple[bool, ...]:
    query = """
        SELECT project, json_extract(body, '$[1]') FROM judgements WHERE NOT local
        ORDER BY verdict DESC LIMIT ?
    """
    rows = db.execute(query, (TREND_VERDICTS,))
    return tuple(bool(approved) for judged, approved in rows if judged != project)


def _judgement(row: sqlite3.Row) -> Judgement:
    traits, approved = from_json(row["body"])
    return Judgement(row["verdict"], row["project"], Traits(*traits), approved, bool(row["local"]))


def _tallies(db: Db, keys: Iterable[str]) -> Tallies:
    rows = db.execute(f"SELECT key, sums FROM tallies WHERE key {_AMONG}", (json.dumps(list(keys)),))
    return {key: tuple(from_json(sums)) for key, sums in rows}
