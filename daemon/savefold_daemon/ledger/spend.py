"""What the model has cost. It imports nothing heavy."""

import time

from savefold_daemon.ledger.database import Db


def day_of(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


def usd_on(db: Db, day: str) -> float:
    return float(db.execute("SELECT total(usd) FROM model_requests WHERE day = ?", (day,)).fetchone()[0])


def spend(db: Db) -> dict[str, float]:
    """A request that is under way, or that was never answered, counts at its worst case."""
    query = "SELECT total(usd), count(*), total(input_tokens), total(output_tokens) FROM model_requests"
    usd, requests, sent, received = db.execute(query).fetchone()
    return {
        "usd_today": round(usd_on(db, day_of(time.time())), 6),
        "usd_total": round(usd, 6),
        "requests": requests,
        "input_tokens": int(sent),
        "output_tokens": int(received),
    }
