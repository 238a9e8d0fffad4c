"""Prometheus metrics, read from the ledger when they are asked for."""

import collections
from datetime import datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, disable_created_metrics, generate_latest

from savefold_daemon.ledger import chain
from savefold_daemon.ledger.database import Db
from savefold_daemon.publish.status import status
from savefold_daemon.workspace import Workspace

# The counters are made anew for each request, so their age would say nothing.
disable_created_metrics()  # type: ignore[no-untyped-call]


def exposition(db: Db, workspace: Workspace) -> bytes:
    state, registry = status(db, workspace), CollectorRegistry()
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
        Gauge(f"savefold_{name}", meaning, registry=registry).set(value)
    statuses = collections.Counter(project["status"] for project in state["projects"])
    for kind, name, meaning, label, counts in (
        (Gauge, "projects", "By the last run.", "status", statuses),
        (Gauge, "proposals", "In the packets.", "state", state["proposals"]),
        (Counter, "events", "Entries in the audit chain.", "kind", chain.counts(db)),
    ):
        metric = kind(f"savefold_{name}", meaning, [label], registry=registry)
        for value, count in sorted(counts.items()):
            metric.labels(value).inc(count)
    return generate_latest(registry)
