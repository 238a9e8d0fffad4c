"""How long people wait, with the real daemon at its default settings."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure
from benchmarks._office import latencies, portfolio
from harness.office import until


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as root:
        office = portfolio(Path(root), 1)
        with office.daemon():
            until(lambda: office.packet("p00000"))
            edit, verdict = latencies(office, "p00000", 40)
    yield Figure("saving a 200-line bundle to its packet, p95", f"{edit:.3f} s", "under 1 s", edit < 1)
    yield Figure("dropping a verdict to its receipt, p95", f"{verdict:.3f} s", "under 0.5 s", verdict < 0.5)
