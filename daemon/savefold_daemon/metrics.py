"""Prometheus metrics, read from the ledger when they are asked for."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from savefold_daemon.ledger import report
from savefold_daemon.ledger.database import Db
from savefold_daemon.workspace import Workspace


class _Ledger(Collector):
    def __init__(self, db: Db, workspace: Workspace) -> None:
        self._db, self._workspace = db, workspace

    def collect(self) -> Iterator[Metric]:
        state = report.status(self._db, self._workspace)
        health, spend = state["health"], state["spend"]
        last = datetime.fromisoformat(health["last_pass"]).timestamp() if health["last_pass"] else 0
        for name, meaning, value in (
            ("up", "Whether the daemon is running.", health["running"]),
            ("degraded", "Whether the admin must act.", bool(health["troubles"])),
            ("last_pass_timestamp_seconds", "When the last scan ended.", last),
            ("refused_files", "Files in the inbox that were refused.", len(state["refused_files"])),
            ("model_usd_today", "Spent on the model today.", spend["usd_today"]),
            ("model_usd", "Spent on the model in all.", spend["usd_total"]),
        ):
            yield GaugeMetricFamily(f"savefold_{name}", meaning, float(value))
        statuses = Counter(project["status"] for project in state["projects"])
        yield _by(GaugeMetricFamily("savefold_projects", "By the last run.", labels=["status"]), statuses)
        yield _by(
            GaugeMetricFamily("savefold_proposals", "In the packets.", labels=["state"]), state["proposals"]
        )
        entries = dict(self._db.execute("SELECT kind, count(*) FROM chain GROUP BY kind").fetchall())
        yield _by(
            CounterMetricFamily("savefold_events", "Entries in the audit chain.", labels=["kind"]), entries
        )


def _by(family: GaugeMetricFamily | CounterMetricFamily, counts: Mapping[str, int]) -> Metric:
    for label, count in sorted(counts.items()):
        family.add_metric([label], count)
    return family


def exposition(db: Db, workspace: Workspace) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Ledger(db, workspace))
    return generate_latest(registry)
