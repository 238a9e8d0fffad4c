"""Each module has a `run()` that yields figures. `python -m benchmarks [NAME...]` prints them."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    target: str = ""
    met: bool | None = None


def best_of(times: int, work: Callable[[], object]) -> float:
    """Seconds taken by the quickest of several calls."""
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)
