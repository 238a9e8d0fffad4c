"""The files at the top of the outbox, which cover the whole portfolio."""

from savefold_daemon.ledger.database import Db
from savefold_daemon.publish.index import write_index
from savefold_daemon.publish.portfolio import read_portfolio, write_portfolio
from savefold_daemon.workspace import Workspace


def write_overview(db: Db, workspace: Workspace) -> None:
    """Runs in a worker, after a pass that changed something. The page comes last, as it links to the rest."""
    portfolio = read_portfolio(db)
    write_portfolio(workspace.outbox, portfolio)
    write_index(db, workspace, portfolio)
