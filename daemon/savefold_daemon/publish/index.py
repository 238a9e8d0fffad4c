"""The portfolio's page."""

from collections.abc import Mapping
from typing import Any

from savefold.portfolio.overview import Portfolio, ProjectRow
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger.database import Db, now
from savefold_daemon.publish.pages import html
from savefold_daemon.publish.pages.projects import STATUSES, project_rows
from savefold_daemon.publish.reading import extent
from savefold_daemon.publish.status import status
from savefold_daemon.workspace import Workspace

_URGENCY = {status: place for place, status in enumerate(STATUSES)}


def write_index(db: Db, workspace: Workspace, portfolio: Portfolio) -> None:
    page = index_page(portfolio, status(db, workspace))
    with directory(workspace.outbox) as folder:
        folder.write("index.html", page)


def index_page(portfolio: Portfolio, state: Mapping[str, Any]) -> str:
    places = {totals.currency: place for place, totals in enumerate(portfolio.currencies)}

    def first(row: ProjectRow) -> tuple[int, int, float]:
        largest = max((band.p50 for band in row.proposed.values()), default=0)
        return _URGENCY[row.status], places.get(row.currency, len(places)), -largest

    rows = sorted(portfolio.projects, key=first)
    return html.render(
        "index.html",
        portfolio=portfolio,
        rows=rows,
        extent=extent,
        project_rows=project_rows,
        titles={row.project: row.title for row in rows},
        statuses=list(dict.fromkeys(STATUSES[row.status][0] for row in rows)),
        state=state,
        at=now(),
    )
