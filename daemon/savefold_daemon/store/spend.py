"""What the model has cost. It imports nothing heavy."""

from savefold_daemon.store.ledger import Db


def spend(db: Db) -> dict[str, float]:
    return {"usd_today": 0, "usd_total": 0}
