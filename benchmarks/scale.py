"""Whole passes, restarts and the idle daemon, from one project to 10,000.

SAVEFOLD_BENCH_PROJECTS=1000 leaves out the largest portfolio, which takes minutes and several GB of disk.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import Figure, best_of
from benchmarks._office import costs, latencies, portfolio
from benchmarks._plain import plain_validate
from harness import DATA
from harness.office import Office, until

SAVEFOLD = str(Path(sys.executable).with_name("savefold"))
LARGEST = int(os.environ.get("SAVEFOLD_BENCH_PROJECTS", 10_000))
ROUNDS = 20


def _seconds(*command: object, times: int = 5) -> float:
    return best_of(times, lambda: subprocess.run(list(map(str, command)), capture_output=True, check=True))


def _family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def _cold_pass(office: Office) -> tuple[float, float]:
    """Seconds, and the peak memory of all its processes together in MB."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([SAVEFOLD, "run", "--root", office.root], **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(peak, sum(each.memory_info().rss for each in _family(process.pid)))
                process.wait(0.25)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def _roads(root: Path) -> Figure:
    office = Office(root)
    for table in (DATA / "roads/bundles").glob("*/*"):
        office.write(f"bundles/{table.parent.name}/{table.name}", table.read_bytes())
    office.write("shared/prices/prices.csv", (DATA / "roads/prices.csv").read_bytes())
    ours, _ = _cold_pass(office)
    proposals = [p for name in os.listdir(root / "bundles") for p in office.proposals(name)]
    measures = [[(i["cost"], *i["reduction"].values()) for i in p["impacts"]] for p in proposals]
    plain = best_of(1, lambda: [plain_validate(lines) for lines in measures])
    measured = f"{ours:.1f} s for {len(proposals):,} proposals; the plain validator alone takes {plain:.1f} s"
    return Figure("cold pass over the real roads", measured, "quicker", ours < plain)


def _start_up(office: Office) -> Iterator[Figure]:
    floor = _seconds(sys.executable, "-c", "import pydantic, rich.table", times=15)
    for words in (["--help"], ["status", "--root", office.root]):
        ratio = _seconds(SAVEFOLD, *words, times=15) / floor
        measured = f"{ratio * floor * 1e3:.0f} ms, {ratio:.1f} times the import of pydantic and rich.table"
        yield Figure(f"savefold {words[0]}", measured, "at most 2 times", ratio <= 2)


def _restart(office: Office, count: int) -> Figure:
    def stat_all() -> None:
        for folder, _, files in os.walk(office.root / "bundles"):
            for file in files:
                os.stat(f"{folder}/{file}")

    ours = _seconds(SAVEFOLD, "run", "--root", office.root)
    ratio = ours / (_seconds(SAVEFOLD, "status", "--root", office.root) + best_of(5, stat_all))
    measured = f"{ours:.2f} s, {ratio:.1f} times `status` and a stat of each file"
    return Figure(f"restart with {count:,} projects", measured, "at most 3 times", ratio <= 3)


def _idle(office: Office) -> Iterator[Figure]:
    def busy(pid: int) -> float:
        return sum(sum(each.cpu_times()[:2]) for each in _family(pid))

    # A write through a hard link in another folder raises no event in this one.
    os.link(office.root / "bundles/p00001/costs.csv", office.root / "elsewhere")
    with office.daemon() as daemon:
        time.sleep(10)
        before = busy(daemon.pid)
        time.sleep(45)
        share = (busy(daemon.pid) - before) / 45
        yield Figure("idle with 1,000 projects", f"{share:.2%} of a core", "under 1%", share < 0.01)
        run, waits = office.packet("p00001")["run"], []
        for seed in (1, 2):  # The second change comes just after a scan, which is the worst moment.
            start = time.perf_counter()
            office.write("elsewhere", costs(-seed - 10**7))
            run = until(lambda run=run: (now := office.packet("p00001")["run"]) != run and now)
            waits.append(time.perf_counter() - start)
    yield Figure(
        "a change that raises no event", f"found in {max(waits):.1f} s", "within 30 s", max(waits) < 30
    )


def _waits(office: Office, label: str, alone: tuple[float, float]) -> Iterator[Figure]:
    with office.daemon():
        office.write("bundles/p00000/wake.md", f"# {label}")
        until(lambda: label in [note["title"] for note in office.packet("p00000")["context"]])
        waits = latencies(office, "p00000", ROUNDS)
    for what, wait, single in zip(("edit to packet", "verdict to receipt"), waits, alone, strict=True):
        measured = f"p95 {wait:.3f} s, {wait / single:.1f} times that with one project"
        yield Figure(f"{what} {label}", measured, "at most 2 times", wait <= 2 * single)


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        root, times = Path(scratch), []
        if DATA.is_dir():
            yield _roads(root / "roads")
        office = portfolio(root / "one", 1)
        with office.daemon():
            until(lambda: office.packet("p00000"))
            alone = latencies(office, "p00000", ROUNDS)
        office.settings(minimum_saving=5000)
        yield from _start_up(office)
        for count in (size for size in (100, 1000, 10_000) if size <= LARGEST):
            office = portfolio(root / str(count), count)
            seconds, megabytes = _cold_pass(office)
            proposals = office.status()["proposals"]["open"]
            growth, times = seconds / times[-1] if times else 0, [*times, seconds]
            measured = f"{seconds:.1f} s and {megabytes:.0f} MB for {proposals:,} proposals"
            measured += f", {growth:.1f} times the pass before" if growth else ""
            target = "at most 12 times, under 1 GB" if growth else ""
            yield Figure(
                f"cold pass over {count:,} projects", measured, target, growth <= 12 and megabytes < 1000
            )
            yield _restart(office, count)
            if count == 1000:
                yield from _idle(office)
        yield from _waits(office, f"with {count:,} projects", alone)
        for folder in (".savefold", "outbox", "inbox", "bundles/p00000/verdicts"):
            shutil.rmtree(office.root / folder)
        yield from _waits(office, "during their cold pass", alone)
