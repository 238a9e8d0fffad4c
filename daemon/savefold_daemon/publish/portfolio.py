"""`portfolio.json` and `portfolio.xlsx`."""

from functools import partial
from pathlib import Path

from savefold.portfolio.assemble import assemble
from savefold.portfolio.overview import Portfolio
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import summaries
from savefold_daemon.ledger.database import Db
from savefold_daemon.publish.workbook import workbook


def read_portfolio(db: Db) -> Portfolio:
    """From one view of the ledger, while workers go on writing to it. No packet is opened."""
    db.execute("SAVEPOINT portfolio")
    try:
        return assemble(summaries.rows(db), partial(summaries.largest, db))
    finally:
        db.execute("RELEASE portfolio")


def write_portfolio(outbox: Path, portfolio: Portfolio) -> None:
    with directory(outbox) as folder:
        folder.write("portfolio.xlsx", workbook(portfolio))
        folder.write("portfolio.json", portfolio.model_dump_json(indent=1) + "\n")
