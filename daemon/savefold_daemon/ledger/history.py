"""What each run adds to the report's entries and to the news."""

import re
from collections import defaultdict

from savefold.common.values import digest
from savefold.portfolio.entries import ReportEntry, RunFacts, carried_on, marks_of
from savefold.portfolio.report import ReportedProject
from savefold.run.outcome import Outcome
from savefold.run.packet import Packet
from savefold_daemon.ledger import news
from savefold_daemon.ledger.database import Db, blob, transaction

_SET_ASIDE = ("revise", "deferred", "rejected")


class History:
    """Worked out before the run's transaction, and saved inside it."""

    def __init__(self, db: Db, project: str, latest: Packet) -> None:
        self._project, self._packet = project, latest
        query = f"SELECT {', '.join(ReportEntry._fields)} FROM report_entries WHERE project = ?"
        self._entries = [ReportEntry(*row) for row in db.execute(query, (project,))]
        stored = "SELECT outcome FROM unreported JOIN runs USING (project) WHERE project = ? ORDER BY number"
        for (outcome,) in db.execute(stored, (project,)).fetchall():
            self._entries = carried_on(self._entries, _facts(_stored_packet(db, outcome)))
        self._entries = carried_on(self._entries, _facts(latest))

    def save(self, db: Db) -> None:
        for table in ("report_entries", "unreported"):
            db.execute(f"DELETE FROM {table} WHERE project = ?", (self._project,))
        insert = f"INSERT INTO report_entries VALUES (?{', ?' * len(ReportEntry._fields)})"
        db.executemany(insert, ((self._project, *entry) for entry in self._entries))
        _record_news(db, self._project, self._packet)


def _stored_packet(db: Db, outcome: str) -> Packet:
    return Outcome.model_validate_json(blob(db, outcome)).packet


def _facts(packet: Packet) -> RunFacts:
    offering = packet.life == "active" and packet.status in ("complete", "stopped")
    currency, uncounted = packet.totals.currency or packet.currency, packet.totals.uncounted
    return RunFacts(packet.at, currency, packet.proposals, uncounted, packet.overtaken, offering)


def _record_news(db: Db, project: str, packet: Packet) -> None:
    active, overtaken = packet.life == "active", packet.overtaken
    offered = (p for p in packet.proposals if p.state == "open" and p.gate != "block")
    waiting = [marks_of(p) for p in offered if active and p.id not in overtaken]
    # What an expert has set aside is news again when it returns.
    set_aside = {mark for p in packet.proposals if p.state in _SET_ASIDE for mark in marks_of(p)}
    news.record(db, project, "proposal", waiting, lambda marks: not marks.isdisjoint(set_aside))
    # A question is the same one although the totals, rows or folder that it quotes have changed.
    quoted = re.compile(rf"bundles/{re.escape(packet.project)}|\d[\d,.]*")
    asked = [{digest(quoted.sub("", each.message))[:16]} for each in packet.baseline.questions if active]
    news.record(db, project, "question", asked, lambda marks: packet.status != "failed")


def catch_up(db: Db) -> None:
    """Reads the runs that were stored before the ledger kept a history."""
    latest = "SELECT outcome FROM runs WHERE project = ? ORDER BY number DESC LIMIT 1"
    for (project,) in db.execute("SELECT project FROM unreported").fetchall():
        history = History(db, project, _stored_packet(db, db.execute(latest, (project,)).fetchone()[0]))
        with transaction(db):
            # The project's own job may have come first.
            if db.execute("SELECT 1 FROM unreported WHERE project = ?", (project,)).fetchone():
                history.save(db)


def reported(db: Db) -> list[ReportedProject]:
    """A folder that was removed before any verdict may have been a mistake or a copy, so it is left out."""
    entries = defaultdict[str, list[ReportEntry]](list)
    columns = ", ".join(ReportEntry._fields[:-1])
    query = f"SELECT project, {columns} FROM report_entries WHERE proposed OR state != 'withdrawn'"
    for project, *entry in db.execute(query):
        entries[project].append(ReportEntry(*entry))
    query = """
        SELECT name, folder, coalesce(json_extract(summary, '$.title'), folder),
               CASE WHEN gone THEN 'removed' WHEN closed THEN 'closed' ELSE 'active' END,
               name IN (SELECT project FROM secret_names)
        FROM projects LEFT JOIN summaries ON project = name
        WHERE NOT dropped AND (NOT gone OR name IN (SELECT project FROM standings)) ORDER BY folder, name
    """
    return [
        ReportedProject(folder, title, life, bool(secret), entries[key])
        for key, folder, title, life, secret in db.execute(query)
        if key in entries
    ]
