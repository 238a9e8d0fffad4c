"""What the model has cost. It imports nothing heavy, so that `status` starts quickly."""

from datetime import UTC, datetime

from savefold_daemon.ledger.database import Db

_TOTALS = """
    SELECT round(total(usd), 6) AS usd_total, count(*) AS requests,
    coalesce(sum(input_tokens), 0) AS input_tokens, coalesce(sum(output_tokens), 0) AS output_tokens
    FROM model_requests
"""


def day_of(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()


def usd_on(db: Db, at: float) -> float:
    """On the day of this Unix time."""
    query = "SELECT round(total(usd), 9) FROM model_requests WHERE day = ?"
    return float(db.execute(query, (day_of(at),)).fetchone()[0])


def spend(db: Db, now: float) -> dict[str, float]:
    """A request that is under way, or that was never answered, counts at its worst case."""
    return {"usd_today": round(usd_on(db, now), 6), **db.execute(_TOTALS).fetchone()}
