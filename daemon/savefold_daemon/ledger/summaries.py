"""What `status`, the overview and the plan need of each project's last run, without opening its packet."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from pydantic import TypeAdapter
from pydantic_core import to_json

from savefold.decide.proposal import PROMOTED
from savefold.method import Simulation
from savefold.portfolio import attention
from savefold.portfolio.assemble import assemble
from savefold.portfolio.extract import extracts
from savefold.portfolio.overview import COUNTED, LISTED, Opportunity, Portfolio, ProjectRow, Realised
from savefold.portfolio.plan.menu import Menu
from savefold.portfolio.ranking import ranked
from savefold.prices.outlook import AwardOutlook
from savefold.run.packet import Packet
from savefold_daemon.ledger.database import Db, set_note, snapshot
from savefold_daemon.ledger.learning import experiences

_KEPT = "CROSS JOIN projects ON name = project WHERE NOT dropped"
_ACTIVE = f"{_KEPT} AND NOT gone AND NOT closed"


class Summary:
    """Worked out before the run's transaction, and saved inside it."""

    def __init__(self, db: Db, key: str, packet: Packet, simulation: Simulation) -> None:
        self._project, row = key, _row(db, key, packet)
        told = {"project", "life", "title", "run", "at", "status", "currency", "former_currency", "outlook"}
        summary = {
            **row.model_dump(include=told | {"waiting_for", "to_decide", "waits", "blocked", "left_out"}),
            **packet.model_dump(mode="json", include={"combined_saving"}),
            "headroom": {per: band.model_dump() for per, band in packet.totals.headroom.items()},
            "total": packet.baseline.total,
            "costs": row.baseline,
            "line_count": packet.baseline.line_count,
            "proposals": Counter(proposal.state for proposal in packet.proposals),
            "questions": [question.message for question in packet.baseline.questions[:3]],
            "stop": packet.stop.message if packet.stop else None,
        }
        self._tables: dict[str, list[tuple[object, ...]]] = {
            "summaries": [(key, to_json(summary).decode())],
            **{table: [] for table in ("portfolio", "menus", "highlights")},
        }
        if packet.life == "removed" and not any(p.state in PROMOTED for p in packet.proposals):
            self._tables["summaries"] = []
            return
        for extract in extracts(key, row, packet.proposals, packet.totals, simulation, packet.overtaken):
            place, totals = (key, extract.row.currency or ""), extract.row.model_dump_json()
            self._tables["portfolio"].append((*place, totals, extract.steps, extract.draws))
            self._tables["menus"].append((*place, len(extract.menu.clusters), to_json(extract.menu).decode()))
            self._tables["highlights"] += [
                (*place, type(each).__name__, each.id, rank, each.model_dump_json())
                for listed in (extract.opportunities, extract.outcomes)
                for rank, each in listed
            ]

    def save(self, db: Db) -> None:
        for table, rows in self._tables.items():
            db.execute(f"DELETE FROM {table} WHERE project = ?", (self._project,))
            if rows:
                db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        set_note(db, "overview_due", True)


def _row(db: Db, key: str, packet: Packet) -> ProjectRow:
    """Without its savings. What has not changed since the run before keeps its time."""
    query = "SELECT totals FROM portfolio WHERE project = ? ORDER BY rowid LIMIT 1"
    stored = db.execute(query, (key,)).fetchone()
    before = ProjectRow.model_validate_json(stored[0]) if stored else None
    questions = [question.message for question in packet.baseline.questions]
    deciding = packet.life == "active" and packet.status in COUNTED
    overtaken = packet.overtaken | attention.passed_over(packet.proposals)
    current = [p for p in packet.proposals if p.id not in overtaken and (deciding or p.state in PROMOTED)]
    moved = _moved(db, key)
    waits = attention.waits(current, questions, packet.at, moved, before.waits if before else ())
    row = ProjectRow(
        **packet.model_dump(include={"project", "life", "title", "run", "at", "status", "currency"}),
        confidential=packet.confidential,
        baseline=packet.baseline.costs,
        outlook=packet.outlook and packet.outlook.model_dump(include=set(AwardOutlook.model_fields)),
        rescoped=packet.rescoped,
        questions=len(questions),
        attention=packet.stop.message if packet.stop else next(iter(questions), None),
        waiting_for={wait.who: wait.count for wait in waits if wait.what == "verdict"},
        to_decide=sum(map(attention.needs_verdict, current)),
        waits=waits,
        blocked=attention.blocked(current),
    )
    return row.following(before)


def _moved(db: Db, key: str) -> dict[str, str]:
    """When each idea was first offered, last had a verdict or came back from a deferral: the latest."""
    query = """
        SELECT idea, max(at) FROM (
            SELECT idea, min(issued) AS at FROM proposals WHERE project = ?1 GROUP BY idea
            UNION ALL
            SELECT idea, max(received, coalesce(json_extract(body, '$.until') || 'T00:00:00+00:00', ''))
            FROM verdicts WHERE number IN (
                SELECT max(number) FROM verdicts
                WHERE project = ?1 AND word NOT IN ('stale', 'refused') GROUP BY idea
            )
        ) GROUP BY idea
    """
    return dict(db.execute(query, (key,)).fetchall())


def portfolio(db: Db, learning: bool = True) -> Portfolio:
    """From one view of the ledger, while workers go on writing to it. No packet is opened."""
    with snapshot(db):
        return assemble(rows(db), lambda currency: largest(db, currency, learning))


def rows(db: Db) -> Iterator[tuple[ProjectRow, bytes, bytes]]:
    """Each project's totals, draws and steps, by name."""
    query = f"SELECT totals, draws, steps FROM portfolio {_KEPT} ORDER BY folder, currency"
    return ((ProjectRow.model_validate_json(row[0]), row[1], row[2]) for row in db.execute(query))


def largest(db: Db, currency: str | None, learning: bool) -> tuple[list[Opportunity], list[Realised]]:
    query = f"""
        SELECT project, body FROM highlights {_KEPT} AND currency = ? AND kind = ?
        ORDER BY rank DESC, project, id LIMIT ?
    """
    outcomes = db.execute(query, (currency or "", Realised.__name__, LISTED)).fetchall()
    experience = experiences(db)
    with closing(db.execute(query, (currency or "", Opportunity.__name__, -1))) as found:
        offers = (
            (Opportunity.model_validate_json(body), experience(key) if learning else None)
            for key, body in found
        )
        return ranked(offers, currency), [Realised.model_validate_json(body) for _, body in outcomes]


def currencies(db: Db) -> dict[str | None, int]:
    """How many clusters of proposals each of the portfolio's currencies has to plan with."""
    query = f"""
        SELECT currency, sum(offers) FROM menus {_ACTIVE} GROUP BY currency ORDER BY currency = '', currency
    """
    return {row[0] or None: row[1] for row in db.execute(query)}


def menus(db: Db, currency: str | None) -> list[Menu]:
    query, menu = f"SELECT menu FROM menus {_ACTIVE} AND currency = ? ORDER BY folder", TypeAdapter(Menu)
    return [menu.validate_json(row[0]) for row in db.execute(query, (currency or "",))]
