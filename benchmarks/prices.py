"""Price proposals on real road projects, read from the packets and scored against the awarded prices."""

import csv
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import Figure, best_of
from harness import DATA
from savefold.prices.forecaster import Forecaster
from savefold.prices.history import read_history
from savefold.prices.reference import KIND
from savefold.prices.replay import MEDIAN_FEWEST, PriceScore, score

ROADS = DATA / "roads"
MINIMUM = 5000

Row = dict[str, str]


def run() -> Iterator[Figure]:
    if not ROADS.is_dir():
        yield Figure("real roads", "skipped, as the reference data is absent")
        return
    history = _rows(ROADS / "prices.csv")
    lines = {
        (file.parent.name, row["code"]): row for file in ROADS.glob("bundles/*/*.csv") for row in _rows(file)
    }
    saved = {
        key: float(lines[key]["quantity"]) * (float(lines[key]["unit_price"]) - float(row["price"]))
        for row in _rows(ROADS / "awarded.csv")
        for key in [(row["project"], row["code"])]
    }
    proposals = list(_proposals())
    low, likely, high = (np.array([p["saving"][at] for _, p in proposals]) for at in ("p10", "p50", "p90"))
    ours = score(np.array([saved[project, p["lines"][0]] for project, p in proposals]), likely, (low, high))
    cited = sum(_cites_real_rows(p, history) for _, p in proposals)
    ratio, cheaper, inside = ours.forecast_to_outcome or 0, ours.hit_rate or 0, ours.coverage or 0
    yield Figure("cite real comparables", f"{cited:,} of {ours.proposals:,}", "all", cited == ours.proposals)
    yield Figure("came true", f"{ours.came_true / 1e6:.1f}M", "at least 52M", ours.came_true >= 52e6)
    yield Figure("came in cheaper", f"{cheaper:.1%}", "at least 76%", cheaper >= 0.76)
    forecast = f"{ours.forecast / 1e6:.1f}M, {ratio:.2f} of what came true"
    yield Figure("forecast", forecast, "0.80 to 1.20", 0.8 <= ratio <= 1.2)
    yield Figure("inside P10-P90", f"{inside:.1%}", "74% to 86%", 0.74 <= inside <= 0.86)
    plain = _median_rule(history, lines, saved)
    yield Figure(
        "the median rule",
        f"{plain.proposals:,} lines, {plain.hit_rate:.1%} cheaper, forecast {plain.forecast / 1e6:.1f}M, "
        f"came true {plain.came_true / 1e6:.1f}M",
    )
    files = {"prices.csv": (ROADS / "prices.csv").read_bytes()}
    seconds = best_of(3, lambda: Forecaster(read_history(files)))
    yield Figure(f"read and fit {len(history):,} rows", f"{seconds:.2f} s", "under 1 s", seconds < 1)


def _rows(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def _proposals() -> Iterator[tuple[str, dict]]:
    """The workspace never sees the awarded prices."""
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        for file in ROADS.glob("bundles/*/*"):
            (root / file.parent.relative_to(ROADS)).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, root / file.relative_to(ROADS))
        (root / "shared/prices").mkdir(parents=True)
        shutil.copyfile(ROADS / "prices.csv", root / "shared/prices/prices.csv")
        (root / "savefold.yaml").write_text(f"minimum_saving: {MINIMUM}\n")
        command = [sys.executable, "-m", "savefold_daemon", "run", "--root", scratch]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode > 1 or not any(root.glob("outbox/*/packet.json")):
            raise RuntimeError(done.stderr)
        for file in root.glob("outbox/*/packet.json"):
            packet = json.loads(file.read_bytes())
            for proposal in packet["proposals"]:
                if proposal["kind"] == KIND and proposal["saving"]["p50"] >= MINIMUM:
                    yield packet["project"], proposal


def _cites_real_rows(proposal: dict, history: list[Row]) -> bool:
    cited = [(each, history[each["row"] - 2]) for each in proposal["evidence"] if each["kind"] == "price"]
    return bool(cited) and all(
        (each["project"], each["date"], each["price"]) == (row["project"], row["date"], float(row["price"]))
        for each, row in cited
    )


def _median_rule(history: list[Row], lines: dict[tuple[str, str], Row], saved: dict) -> PriceScore:
    """Written apart from the product: down to the median of earlier prices with the very same wording."""
    earlier: dict[tuple[str, str], list[float]] = {}
    for row in history:
        if row["unit"] != "LSUM":
            earlier.setdefault((row["description"], row["unit"]), []).append(float(row["price"]))
    middle = {item: np.median(prices) for item, prices in earlier.items() if len(prices) >= MEDIAN_FEWEST}
    pairs = [
        (saved[key], float(line["quantity"]) * (float(line["unit_price"]) - middle[item]))
        for key, line in lines.items()
        if (item := (line["description"], line["unit"])) in middle
    ]
    return score(*np.array([pair for pair in pairs if pair[1] >= MINIMUM]).T)
