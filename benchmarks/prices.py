"""Price checks and outlooks on real road projects, read from the packets and scored against the awards."""

import csv
import gzip
import io
import json
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import Figure, best_of
from harness import DATA
from savefold import analyse
from savefold.prices.forecaster import Forecaster
from savefold.prices.history import read_history
from savefold.prices.outlook import Outlook
from savefold.prices.reference import KIND
from savefold.prices.replay import MEDIAN_FEWEST, Awards, PriceScore, score, score_awards

ROADS = DATA / "roads"
MINIMUM = 5000
_HISTORY = ("date", "project", "description", "unit", "quantity", "estimate", "price")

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
    packets, portfolio = _published()
    proposals = [
        (packet["project"], proposal)
        for packet in packets
        for proposal in packet["proposals"]
        if proposal["kind"] == KIND and proposal["saving"]["p50"] >= MINIMUM
    ]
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
    yield from _outlooks(packets, portfolio, saved, history)
    files = {"prices.csv": (ROADS / "prices.csv").read_bytes()}
    seconds = best_of(3, lambda: Forecaster(read_history(files)))
    yield Figure(f"read and fit {len(history):,} rows", f"{seconds:.2f} s", "under 1 s", seconds < 1)
    yield from whole_contracts()


def whole_contracts(years: Sequence[int] = (2019, 2020, 2021)) -> Iterator[Figure]:
    with gzip.open(ROADS / "2017-2021.csv.gz", "rt", encoding="utf-8", newline="") as text:
        rows = list(csv.DictReader(text))
    awards, checks = {year: [] for year in years}, []
    for year, month in product(years, (1, 4, 7, 10)):
        first, start, end = f"{year - 2}-{month:02}", f"{year}-{month:02}", f"{year}-{month + 3:02}"
        earlier = [row for row in rows if first <= row["date"] < start]
        prices = {"history.csv": _table(_HISTORY, ([row[name] for name in _HISTORY] for row in earlier))}
        rate = _overrun_rate(earlier)
        for lines in _contracts(row for row in rows if start <= row["date"] < end):
            award, lines_checked = _scored(lines, prices, rate)
            awards[year].append(award)
            checks += lines_checked
    for year, some in awards.items():
        yield Figure(f"awards of {year}", _award_words(some))
    every = [award for some in awards.values() for award in some]
    found = score_awards(Awards(*np.array(every).T))
    ours, ratio = found.outlook, found.outlook.mean_error / found.engineer.mean_error
    yield Figure("all awards", _award_words(every))
    yield Figure("error over the engineer's", f"{ratio:.3f}", "at most 0.90", ratio <= 0.9)
    yield Figure(
        "awards inside P10-P90", f"{ours.coverage:.1%}", "75% to 85%", 0.75 <= (ours.coverage or 0) <= 0.85
    )
    yield Figure("Brier score", f"{ours.brier:.3f}", "at most 0.23", ours.brier <= 0.23)
    outcome, low, likely, high = np.array(checks).T
    lines = score(outcome, likely, (low, high))
    ratio = lines.forecast_to_outcome or 0
    about = f"{lines.proposals:,} lines, {lines.hit_rate:.1%} cheaper, {lines.coverage:.1%} inside"
    told = f"{about}, {lines.forecast / 1e6:.1f}M, {ratio:.2f} of the true {lines.came_true / 1e6:.1f}M"
    yield Figure("their price checks", told, "0.80 to 1.25", 0.8 <= ratio <= 1.25)


def _scored(lines: list[Row], prices: dict[str, bytes], rate: float) -> tuple[tuple, list[tuple]]:
    coded = {f"L{at:04}": row for at, row in enumerate(lines, 1)}
    costs = _table(
        ("code", "description", "unit", "quantity", "unit_price", "amount"),
        (
            (
                code,
                row["description"],
                row["unit"],
                row["quantity"],
                row["estimate"],
                f"{_total([row], 'estimate'):.2f}",
            )
            for code, row in coded.items()
        ),
    )
    packet = analyse(
        {"costs.csv": costs}, project=lines[0]["project"], prices=prices, settings={"minimum_saving": MINIMUM}
    )
    outlook = packet.outlook or Outlook(estimate=_total(lines, "estimate"))
    checks = [
        (_total([row], "estimate") - _total([row], "price"), p.saving.p10, p.saving.p50, p.saving.p90)
        for p in packet.proposals
        if p.kind == KIND and (row := coded[p.impacts[0].code])
    ]
    return (_total(lines, "price"), *_forecast(outlook, rate)), checks


def _award_words(some: list[tuple]) -> str:
    awards = Awards(*np.array(some).T)
    found = score_awards(awards)
    ours, theirs = found.outlook, found.engineer
    return (
        f"{found.contracts:,} contracts, {np.isnan(awards.low).sum()} without an outlook; "
        f"error {ours.mean_error:.1%} against {theirs.mean_error:.1%}, {ours.coverage:.1%} inside, "
        f"Brier {ours.brier:.3f} against {theirs.brier:.3f}; "
        f"estimates {awards.estimate.sum() / 1e6:,.0f}M, outlooks {awards.likely.sum() / 1e6:,.0f}M, "
        f"awards {awards.awarded.sum() / 1e6:,.0f}M"
    )


def _contracts(rows: Iterable[Row]) -> list[list[Row]]:
    found: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        found.setdefault((row["date"], row["project"]), []).append(row)
    return list(found.values())


def _total(lines: list[Row], price: str) -> float:
    return sum(float(row["quantity"]) * float(row[price]) for row in lines)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


def _rows(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def _published() -> tuple[list[dict], dict]:
    """The packets and the portfolio. The workspace never sees the awarded prices."""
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
        packets = [json.loads(file.read_bytes()) for file in root.glob("outbox/*/packet.json")]
        return packets, json.loads((root / "outbox/portfolio.json").read_bytes())


def _outlooks(packets: list[dict], portfolio: dict, saved: dict, history: list[Row]) -> Iterator[Figure]:
    awarded = {packet["project"]: packet["outlook"]["estimate"] for packet in packets}
    for (project, _), amount in saved.items():
        awarded[project] -= amount
    rate = _overrun_rate(history)
    awards = [(awarded[p["project"]], *_forecast(Outlook(**p["outlook"]), rate)) for p in packets]
    yield Figure("their awards", _award_words(awards))
    band = portfolio["currencies"][0]["outlook"]["award"]
    true = sum(awarded[packet["project"]] for packet in packets if packet["outlook"]["award"])
    yield Figure(
        "their portfolio", f"{true / 1e6:.0f}M, forecast {band['p10'] / 1e6:.0f}M to {band['p90'] / 1e6:.0f}M"
    )


def _overrun_rate(rows: list[Row]) -> float:
    return float(np.mean([_total(lines, "price") > _total(lines, "estimate") for lines in _contracts(rows)]))


def _forecast(outlook: Outlook, rate: float) -> tuple:
    """A contract without an outlook is scored at its estimate, and as outside the band."""
    if band := outlook.award:
        return outlook.estimate, band.p10, band.p50, band.p90, outlook.chance_over, rate
    return outlook.estimate, np.nan, outlook.estimate, np.nan, rate, rate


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
