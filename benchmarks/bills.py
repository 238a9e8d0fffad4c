"""Cloud exports, beside one DuckDB query, and tables of bills. `BILLS_SCALE=0.1` is a quick trial."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import savefold
from benchmarks import Figure
from harness.exports import write_large
from harness.office import Office
from harness.payments import HEADER, METER_HEADER, meter_bills, payments, write_payments

SCALE = float(os.environ.get("BILLS_SCALE", "1"))
ROUNDS = 5
"""One slow query would flatter every ratio, so each time is a median."""
MADE = (".savefold", "outbox")
TABLES = {"payments": (payments, HEADER), "meters' bills": (meter_bills, METER_HEADER)}
QUERY = """
import duckdb, sys
print(duckdb.execute('''SELECT count(*), sum(cost) FROM (
    SELECT ChargeDescription, ProviderName, ServiceName, SkuId, RegionId, PricingCategory, ChargeCategory,
        PricingUnit, Tags, SubAccountId, ResourceId, ChargePeriodStart::DATE,
        sum(BilledCost) AS cost, sum(EffectiveCost), sum(PricingQuantity)
    FROM query_table(?) GROUP BY ALL)''', [sys.argv[1]]).fetchall())
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu:.1f} s of CPU)"


def cost_of(*arguments: object) -> Cost:
    """Of a whole Python process with its workers, from its start."""
    start = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    command = [sys.executable, *map(str, arguments)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
    assert status == 0, command
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def one_pass(office: Office, project: str = "cloud") -> Cost:
    cost = cost_of("-m", "savefold_daemon", "run", "--root", office.root)
    assert office.packet(project)["status"] == "complete", office.packet(project)["baseline"]["questions"]
    return cost


def written(path: Path, rows: int, month: str = "2026-09", hours: int = 720) -> Path:
    """By another process: a child's peak memory starts from its parent's."""
    call = f"{write_large.__name__}(Path({str(path)!r}), {rows}, {month!r}, {hours})"
    cost_of("-c", f"from pathlib import Path; from harness.exports import *; {call}")
    return path


def warm_up(root: Path) -> None:
    """Leaves the compiled modules and templates that an installation has after its first use."""
    written(root / "bundles/cloud/export.csv", 1000)
    script = "import sys; sys.dont_write_bytecode = False; from savefold_daemon.cli import main; main()"
    cost_of("-c", script, "run", "--root", root)
    cost_of("-c", script, "inspect", root / "bundles/cloud")


def one_file(root: Path, name: str, rows: int, megabytes: int) -> Iterator[Figure]:
    office = Office(root)
    path = written(root / "bundles/cloud" / name, rows)
    label = f"{rows:,} rows in {name}, {path.stat().st_size / 1e6:,.0f} MB"
    rounds = []
    for _ in range(ROUNDS):
        for made in (*MADE, "bundles/cloud/verdicts"):
            shutil.rmtree(root / made, ignore_errors=True)
        inspect = ("-m", "savefold_daemon", "inspect", path)
        rounds.append((cost_of("-c", QUERY, path), cost_of(*inspect), one_pass(office)))
    query, read, whole = (sorted(costs)[ROUNDS // 2] for costs in zip(*rounds, strict=True))
    yield Figure(f"{label}: the query", f"{query}, {query.megabytes:,.0f} MB")
    for what, cost in (("inspect", read), ("a first run, to its packet", whole)):
        ratio = cost.seconds / query.seconds
        measured = f"{cost}, {ratio:.1f} times the query ({cost.cpu / query.cpu:.1f} by CPU)"
        yield Figure(f"  {what}", measured, "3 times", ratio <= 3)
    peak = max(read.megabytes, whole.megabytes)
    yield Figure("  peak memory", f"{peak:,.0f} MB", f"{megabytes:,} MB", peak <= megabytes)


def thirteenth_month(root: Path, rows: int) -> Iterator[Figure]:
    year, alone = Office(root / "year"), Office(root / "alone")
    for month in range(1, 13):
        written(year.root / f"bundles/cloud/2025-{month:02}.parquet", rows, f"2025-{month:02}", 672)
    one_pass(year)
    path = written(alone.root / "bundles/cloud/2026-01.csv", rows, "2026-01")
    first = one_pass(alone)
    path.rename(year.root / "bundles/cloud" / path.name)
    added = one_pass(year)
    ratio = added.seconds / first.seconds
    measured = f"{added}, {ratio:.1f} times that month alone ({added.cpu / first.cpu:.1f} by CPU)"
    yield Figure(f"a thirteenth month of {rows:,} rows", measured, "2 times", ratio <= 2)


def redeliveries(root: Path, rows: int, count: int) -> Iterator[Figure]:
    office, delivered = Office(root), 0
    for day in range(count):
        month = f"2026-{1 + day // 28:02}"
        path = write_large(root / f"bundles/cloud/{month}.csv", rows, month, 24 * (1 + day % 28))
        delivered += path.stat().st_size
        office.run()
    ledger = sum(file.stat().st_size for file in root.glob("*/ledger.sqlite*"))
    measured = (
        f"a ledger of {ledger / 1e6:,.1f} MB, {ledger / delivered:.1%} of the {delivered / 1e6:,.0f} MB"
    )
    yield Figure(f"{count} daily re-deliveries", measured, "a tenth", 0 < ledger <= delivered / 10)


def thirteenth_table(root: Path, rows: int, kind: str, suffix: str = "csv") -> Iterator[Figure]:
    """The ratio is the median of its rounds. Each starts from the ledger as the year left it."""
    year, alone = Office(root / "year"), Office(root / "alone")
    invent, header = TABLES[kind]

    def deliver(office: Office, month: str) -> None:
        write_payments(office.root / f"bundles/paid/{month}.{suffix}", invent(rows, month), header)

    for month in range(1, 13):
        deliver(year, f"2025-{month:02}")
    one_pass(year, "paid")
    for office in (alone, year):
        deliver(office, "2026-01")
        for made in MADE:
            (office.root / made).mkdir(exist_ok=True)
            shutil.copytree(office.root / made, root / "before" / office.root.name / made)
    rounds = []
    for _ in range(ROUNDS):
        for office, made in product((alone, year), MADE):
            shutil.rmtree(office.root / made)
            shutil.copytree(root / "before" / office.root.name / made, office.root / made)
        first, added = one_pass(alone, "paid"), one_pass(year, "paid")
        rounds.append((added.cpu / first.cpu, added.cpu, first.cpu))
    ratio, *seconds = sorted(rounds)[ROUNDS // 2]
    measured = f"{seconds[0]:.1f} s of CPU, {ratio:.1f} times the {seconds[1]:.1f} s of that month alone"
    yield Figure(
        f"a thirteenth month of {rows:,} {kind} in {suffix.upper()}", measured, "2 times", ratio <= 2
    )


def redelivered_ledgers(root: Path, rows: int, count: int) -> Iterator[Figure]:
    """Each run takes some room whatever its files' size, so a small table has the higher share."""
    office, delivered = Office(root), 0
    for day in range(count):
        month = f"2026-{1 + day // 28:02}"
        so_far = payments(rows, month)[: rows * (1 + day % 28) // 28]
        delivered += write_payments(root / f"bundles/paid/{month}.csv", so_far).stat().st_size
        office.run()
    ledger = sum(file.stat().st_size for file in root.glob("*/ledger.sqlite*"))
    measured = (
        f"a ledger of {ledger / 1e6:,.1f} MB, {ledger / delivered:.0%} of the {delivered / 1e6:,.0f} MB"
    )
    name = f"{count} daily re-deliveries of up to {rows:,} payments"
    yield Figure(name, measured, "half", 0 < ledger <= delivered / 2)


def file_per_meter(count: int) -> Iterator[Figure]:
    """Each holds a year, so every file shares every month with all the others."""
    months = [meter_bills(4 * count, f"2025-{month:02}") for month in range(1, 13)]
    files = [
        (f"meter {at}.csv", "\n".join(",".join(map(str, row)) for row in (METER_HEADER, *rows)).encode())
        for at, rows in enumerate(zip(*months, strict=True))
    ]

    def seconds(size: int) -> float:
        start = time.process_time()
        assert savefold.read_costs(dict(files[:size])).yearly_cost
        return time.process_time() - start

    _, few, many = map(seconds, (2, count, 4 * count))
    measured = f"{many:.1f} s of CPU, {many / few:.1f} times the {few:.1f} s of {count:,}"
    yield Figure(f"reading {4 * count:,} files, each a meter's year", measured, "6 times", many <= 6 * few)


def run() -> Iterator[Figure]:
    million = int(1_000_000 * SCALE)
    with tempfile.TemporaryDirectory() as root:
        warm_up(Path(root))
    for figures in (
        lambda root: one_file(root, "export.csv", million, 600),
        lambda root: one_file(root, "export.csv.gz", million, 600),
        lambda root: one_file(root, "export.parquet", 10 * million, 1024),
        lambda root: thirteenth_month(root, million),
        lambda root: redeliveries(root, million // 20, max(int(100 * SCALE), 1)),
        lambda root: thirteenth_table(root, million // 200, "payments"),
        lambda root: thirteenth_table(root, million // 200, "payments", "xlsx"),
        lambda root: thirteenth_table(root, million // 20, "payments"),
        lambda root: thirteenth_table(root, million // 2000, "meters' bills"),
        lambda root: thirteenth_table(root, million // 200, "meters' bills"),
        lambda root: redelivered_ledgers(root, million // 200, max(int(100 * SCALE), 1)),
        lambda _: file_per_meter(max(million // 1250, 2)),
    ):
        with tempfile.TemporaryDirectory() as root:
            yield from figures(Path(root))
