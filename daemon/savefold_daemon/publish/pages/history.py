"""A project's runs, for its page: a browser cannot list a folder on a share."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from savefold_daemon.fs.files import Directory
from savefold_daemon.ledger.runs import Run

TRACED = 20
"""The newest runs have their trace in the page. The others link to it."""

_LARGEST_RESULT = 1024**2


class PastRun(NamedTuple):
    id: str
    at: str
    status: str
    trace: Sequence[str]


def run_history(folder: Directory, runs: Sequence[Run]) -> list[PastRun]:
    """Newest first. A trace is read from the run's small record, as the ledger keeps it with the packet."""
    return [
        PastRun(run.id, run.at, run.status, _trace(folder, run.id) if age < TRACED else ())
        for age, run in enumerate(reversed(runs))
    ]


def _trace(folder: Directory, run: str) -> list[str]:
    try:
        with folder.below(run, create=False) as records:
            result = json.loads(records.read("result.json", _LARGEST_RESULT) or b"")
        steps = [f"{step['step'].capitalize()}: {step['summary']}" for step in result["trace"]]
        stop = [f"Stopped: {result['stop']['message']}"] if result["stop"] else []
        return [*steps, *(f"Model: {line}" for line in result["model_trace"]), *stop]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []  # Somebody has changed or removed the record, which must not hold up a new packet.
