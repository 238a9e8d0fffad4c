"""A price history of a million rows: fitting it, loading it in a worker, and adding one award.

SAVEFOLD_BENCH_ROWS=100000 is quicker. Each step is a process of its own, as a worker is.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks import Figure
from harness import SEED
from harness.office import Office

ROWS = int(os.environ.get("SAVEFOLD_BENCH_ROWS", 1_000_000))
ITEMS, LINES, DAYS = 5_000, 80, 3_650
MOST_MB, SMALL_PART = 700, 1 / 3


def _contracts(count: int) -> Iterator[list[tuple[str, int, float, float]]]:
    """Some items are far commoner than others, as in real lettings."""
    random = np.random.default_rng(SEED)
    levels, chances = np.exp(random.normal(4, 1.5, ITEMS)), 1 / np.arange(10, ITEMS + 10)
    for _ in range(count):
        items = random.choice(ITEMS, LINES, replace=False, p=chances / chances.sum())
        quantity = np.exp(random.normal(5, 2, LINES)).astype(int) + 1
        fair = levels[items] * quantity**-0.15
        estimate, price = np.round(fair * np.exp(random.normal(0, 0.25, (2, LINES))) + 0.01, 2).tolist()
        names = [f'"Pipe, Cl A, Tr Det B, {item} inch"' for item in items]
        yield list(zip(names, quantity.tolist(), estimate, price, strict=True))


def _write_history(path: Path) -> None:
    with path.open("w") as file:
        file.write("date,project,description,unit,quantity,estimate,price\n")
        for at, lines in enumerate(_contracts(ROWS // LINES)):
            day = date(2015, 1, 1) + timedelta(at * LINES * DAYS // ROWS)
            file.writelines(f"{day},job-{at},{text},Ft,{q},{was},{price}\n" for text, q, was, price in lines)


def _bill(awarded: bool) -> str:
    lines = ((text, q, price * 0.9 if awarded else was) for text, q, was, price in next(_contracts(1)))
    rows = (f"{text},Ft,{q},{price:.2f},{q * round(price, 2):.2f}" for text, q, price in lines)
    return "\n".join(("description,unit,quantity,unit_price,amount", *rows))


def _step(step: str, root: Path) -> tuple[float, float]:
    """CPU seconds without the imports, and the process's peak memory in MB."""
    command = [sys.executable, "-m", "benchmarks.history", step, str(root)]
    like_a_worker = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    seconds, peak = json.loads(
        subprocess.run(command, env=like_a_worker, capture_output=True, check=True).stdout
    )
    return seconds, peak


def _do(step: str, root: Path) -> None:
    from savefold_daemon import config
    from savefold_daemon.ledger import reference_data
    from savefold_daemon.ledger.database import connect

    reference_data.parse(reference_data.read(None))
    start = time.process_time()
    with closing(connect(config.load(root)[0].ledger)) as db:
        if step == "adopt":
            reference_data.adopt(db, root)
        assert reference_data.load(db, reference_data.adopted(db).digest).prices.size >= ROWS - LINES
    print(json.dumps([time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3]))


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        office = Office(Path(scratch))
        office.project(costs=_bill(awarded=False))
        office.run()
        _write_history(office.write("shared/prices/history.csv", ""))
        whole, peak = _step("adopt", office.root)
        measured = f"{whole:.1f} s, {peak:.0f} MB"
        yield Figure(f"Reading and fitting {ROWS:,} rows", measured, f"{MOST_MB} MB", peak <= MOST_MB)
        seconds, peak = _step("load", office.root)
        measured = f"{seconds:.2f} s ({seconds / whole:.0%}), {peak:.0f} MB"
        yield Figure("Loading it in another worker", measured, "a small part", seconds <= SMALL_PART * whole)
        office.write("shared/prices/award 2025-01-10.csv", _bill(awarded=True))
        seconds, peak = _step("adopt", office.root)
        measured = f"{seconds:.1f} s ({seconds / whole:.0%}), {peak:.0f} MB"
        yield Figure("Adding one award", measured, "a small part", seconds <= SMALL_PART * whole)


if __name__ == "__main__":
    _do(sys.argv[1], Path(sys.argv[2]))
