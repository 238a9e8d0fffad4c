"""The portfolio's page."""

from savefold.portfolio.overview import Portfolio
from savefold_daemon.config import Settings
from savefold_daemon.store.files import directory
from savefold_daemon.store.ledger import Db
from savefold_daemon.workspace import Workspace

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Portfolio</title>
<h1>Portfolio</h1>
<p><a href="portfolio.xlsx">portfolio.xlsx</a>, <a href="portfolio.json">portfolio.json</a></p>
</html>
"""


def write_index(db: Db, workspace: Workspace, settings: Settings, portfolio: Portfolio) -> None:
    with directory(workspace.outbox) as folder:
        folder.write("index.html", _PAGE)
