"""Seeded portfolios, and stopwatches for the real daemon."""

import json
import random
import statistics
import time
from pathlib import Path

from harness.office import HEADER, Office, measure, until

ITEMS = 600
LINES = 200


def _usual_price(item: int) -> float:
    return random.Random(item).lognormvariate(4, 1)


def costs(seed: int) -> str:
    chance, rows = random.Random(seed), []
    for number, item in enumerate(chance.sample(range(ITEMS), LINES)):
        quantity = round(chance.lognormvariate(5, 1.3)) + 1
        price = _usual_price(item) * chance.lognormvariate(0, 0.15)
        rows.append(
            f"{number:03d},Work item {item},{quantity},m,{price:.2f},{quantity * round(price, 2):.2f}\n"
        )
    return HEADER + "".join(rows)


def portfolio(root: Path, projects: int) -> Office:
    """Projects of 200 lines and one person's measure each, and a history that prices every item."""
    office, chance = Office(root), random.Random(0)
    history = ["date,project,description,unit,quantity,estimate,price\n"]
    for row in range(20 * ITEMS):
        usual = _usual_price(row % ITEMS)
        estimate, price = usual * chance.lognormvariate(0, 0.15), usual * chance.lognormvariate(0, 0.15)
        when = f"2026-{1 + row * 12 // (20 * ITEMS):02d}-15,earlier-{row // 100}"
        history.append(
            f"{when},Work item {row % ITEMS},m,{chance.randint(20, 900)},{estimate:.2f},{price:.2f}\n"
        )
    office.write("shared/prices/history.csv", "".join(history))
    for number in range(projects):
        office.project(f"p{number:05d}", costs(number), less=measure(line="000"))
    return office


def latencies(office: Office, project: str, rounds: int, first_seed: int = 1) -> tuple[float, float]:
    """The p95 of seconds from saving a whole new table to its packet, and from an approval to its receipt."""
    packet, edits, verdicts = office.root / "outbox" / project / "packet.json", [], []
    for seed in range(first_seed, first_seed + rounds):
        before, text = packet.stat().st_mtime_ns, costs(-seed - 10**6)
        start = time.perf_counter()
        office.write(f"bundles/{project}/costs.csv", text)
        until(lambda before=before: packet.stat().st_mtime_ns != before)
        edits.append(time.perf_counter() - start)
        proposal = next(p for p in json.loads(packet.read_bytes())["proposals"] if p["state"] == "open")
        start = time.perf_counter()
        file = office.drop(proposal)
        word = until(lambda file=file: office.word(file))
        verdicts.append(time.perf_counter() - start)
        assert word == "promoted", office.receipt(file)
    edit, verdict = (statistics.quantiles(each, n=20, method="inclusive")[-1] for each in (edits, verdicts))
    return edit, verdict
