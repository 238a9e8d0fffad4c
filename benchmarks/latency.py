"""How long people wait, with the real daemon at its default settings."""

import json
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import Figure
from benchmarks._office import latencies, portfolio
from harness.office import HEADER, Office, measure, until

SITTING = 100
ROUNDS = 5


def _wait_for_receipt(office: Office, project: str, count: int) -> float:
    """Seconds, for one file that approves so many proposals, as a packet's page saves it."""
    verdicts = [
        {"proposal": proposal["id"], "decision": "approved", "expert": "lead"}
        for proposal in office.proposals(project)[:count]
    ]
    file = f"{project}-{count}.json"
    start = time.perf_counter()
    office.write(f"inbox/{file}", json.dumps(verdicts))
    word = until(lambda: office.word(file))
    seconds = time.perf_counter() - start
    assert (word, len(office.promoted(project))) == ("promoted", count), office.receipt(file)
    return seconds


def _sitting() -> Figure:
    """Each file is the first in a project of its own, and waits until the daemon has come to rest."""
    rows = "".join(f"L{n},Work item {n},100,m,{50 + n},{100 * (50 + n)}\n" for n in range(SITTING))
    notes = {f"less-{n}": measure(f"Less of item {n}", f"L{n}") for n in range(SITTING)}
    waits: dict[int, list[float]] = {1: [], SITTING: []}
    with tempfile.TemporaryDirectory() as root, (office := Office(root)).daemon():
        for turn, count in enumerate([1, SITTING] * ROUNDS):
            office.project(name := f"p{turn}", HEADER + rows, **notes)
            until(lambda name=name: len(office.proposals(name)) == SITTING)
            time.sleep(2)
            waits[count].append(_wait_for_receipt(office, name, count))
    one, many = map(statistics.median, waits.values())
    measured = f"{many:.2f} s against {one:.2f} s for one, {many / one:.1f} x"
    return Figure(
        f"a file of {SITTING} verdicts to its receipt, median", measured, "at most 5 x", many <= 5 * one
    )


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as root:
        office = portfolio(Path(root), 1)
        with office.daemon():
            until(lambda: office.packet("p00000"))
            edit, verdict = latencies(office, "p00000", 40)
    yield Figure("saving a 200-line bundle to its packet, p95", f"{edit:.3f} s", "under 1 s", edit < 1)
    yield Figure("dropping a verdict to its receipt, p95", f"{verdict:.3f} s", "under 0.5 s", verdict < 0.5)
    yield _sitting()
