"""What `status`, the overview and the plan need of each project's last run, without opening its packet."""

import json
from collections import Counter
from collections.abc import Iterator

from pydantic import TypeAdapter
from pydantic_core import to_json

from savefold.decide.proposal import PROMOTED
from savefold.portfolio.assemble import assemble
from savefold.portfolio.extract import extracts, waiting_for
from savefold.portfolio.overview import LISTED, Opportunity, Portfolio, ProjectRow, Realised
from savefold.portfolio.plan.menu import Menu
from savefold.prices.outlook import AwardOutlook
from savefold.run.packet import Packet
from savefold.validate.evidence import Simulation
from savefold_daemon.ledger.database import Db, set_note

_KEPT = "CROSS JOIN projects ON name = project WHERE NOT dropped"
_ACTIVE = f"{_KEPT} AND NOT gone AND NOT closed"


class Summary:
    """Worked out before the run's transaction, and saved inside it."""

    def __init__(self, key: str, packet: Packet, simulation: Simulation) -> None:
        self._project = key
        about = packet.model_dump(
            mode="json", include={"project", "life", "title", "run", "at", "status", "currency"}
        )
        questions = [question.message for question in packet.baseline.questions]
        stop = packet.stop.message if packet.stop else None
        overtaken = packet.overtaken
        current = (proposal for proposal in packet.proposals if proposal.id not in overtaken)
        summary = {
            **about,
            **packet.model_dump(mode="json", include={"combined_saving"}),
            "headroom": {per: band.model_dump() for per, band in packet.totals.headroom.items()},
            "total": packet.baseline.total,
            "costs": packet.baseline.costs,
            "line_count": packet.baseline.line_count,
            "proposals": Counter(proposal.state for proposal in packet.proposals),
            "questions": questions[:3],
            "waiting_for": waiting_for(current) if packet.life == "active" else {},
            "stop": stop,
        }
        row = ProjectRow(
            **about,
            confidential=packet.confidential,
            baseline=packet.baseline.costs,
            outlook=packet.outlook and packet.outlook.model_dump(include=set(AwardOutlook.model_fields)),
            rescoped=packet.rescoped,
            questions=len(questions),
            attention=stop or next(iter(questions), None),
        )
        self._tables: dict[str, list[tuple[object, ...]]] = {
            "summaries": [(key, json.dumps(summary))],
            **{table: [] for table in ("portfolio", "menus", "highlights")},
        }
        if packet.life == "removed" and not any(p.state in PROMOTED for p in packet.proposals):
            self._tables["summaries"] = []
            return
        for extract in extracts(key, row, packet.proposals, packet.totals, simulation, overtaken):
            place, totals = (key, extract.row.currency or ""), extract.row.model_dump_json()
            self._tables["portfolio"].append((*place, totals, extract.steps, extract.draws))
            self._tables["menus"].append((*place, len(extract.menu.clusters), to_json(extract.menu).decode()))
            self._tables["highlights"] += [
                (*place, type(each).__name__, each.id, rank, each.model_dump_json())
                for ranked in (extract.opportunities, extract.outcomes)
                for rank, each in ranked
            ]

    def save(self, db: Db) -> None:
        for table, rows in self._tables.items():
            db.execute(f"DELETE FROM {table} WHERE project = ?", (self._project,))
            if rows:
                db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        set_note(db, "overview_due", True)


def portfolio(db: Db) -> Portfolio:
    """From one view of the ledger, while workers go on writing to it. No packet is opened."""
    db.execute("SAVEPOINT portfolio")
    try:
        return assemble(rows(db), lambda currency: largest(db, currency))
    finally:
        db.execute("RELEASE portfolio")


def rows(db: Db) -> Iterator[tuple[ProjectRow, bytes, bytes]]:
    """Each project's totals, draws and steps, by name."""
    query = f"SELECT totals, draws, steps FROM portfolio {_KEPT} ORDER BY folder, currency"
    return ((ProjectRow.model_validate_json(row[0]), row[1], row[2]) for row in db.execute(query))


def largest(db: Db, currency: str | None) -> tuple[list[Opportunity], list[Realised]]:
    def bodies(kind: type) -> list[str]:
        query = f"""
            SELECT body FROM highlights {_KEPT} AND currency = ? AND kind = ?
            ORDER BY rank DESC, project, id LIMIT {LISTED}
        """
        return [row[0] for row in db.execute(query, (currency or "", kind.__name__))]

    return (
        [Opportunity.model_validate_json(body) for body in bodies(Opportunity)],
        [Realised.model_validate_json(body) for body in bodies(Realised)],
    )


def currencies(db: Db) -> dict[str | None, bool]:
    """Whether each of the portfolio's currencies has anything to plan."""
    query = f"""
        SELECT currency, max(offers) FROM menus {_ACTIVE} GROUP BY currency ORDER BY currency = '', currency
    """
    return {row[0] or None: bool(row[1]) for row in db.execute(query)}


def menus(db: Db, currency: str | None) -> list[Menu]:
    query, menu = f"SELECT menu FROM menus {_ACTIVE} AND currency = ? ORDER BY folder", TypeAdapter(Menu)
    return [menu.validate_json(row[0]) for row in db.execute(query, (currency or "",))]
