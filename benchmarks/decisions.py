"""How the work of deciding grows with a project's history."""

import resource
import statistics
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import Figure
from benchmarks._office import costs, portfolio
from harness.office import HEADER, Office, measure

MOST_GROWTH = 12
ROUNDS = 30


def _cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process, and of any workers that it started and ended."""

    def used() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    start = used()
    work()
    return used() - start


def _verdicts_on_one_proposal(office: Office, count: int) -> float:
    """Five experts change their minds again and again, and each ends with an approval."""
    office.project()
    office.run()
    proposal = office.proposal()
    for number in range(count):
        decision = "approved" if (count - 1 - number) // 5 % 2 == 0 else "rejected"
        at = f"2026-01-01T{number // 3600:02d}:{number // 60 % 60:02d}:{number % 60:02d}Z"
        office.drop(proposal, decision, f"expert-{number % 5}", rationale=f"Look {number}.", at=at)
    seconds = _cpu_seconds(office.run)
    assert office.promoted() == [proposal["id"]]
    assert len(list((office.root / "inbox").glob("*.receipt.txt"))) == count
    return seconds


def _approvals_in_one_project(office: Office, count: int) -> float:
    """Each is of a measure on a line of its own."""
    rows = "".join(f"L{n},Work item {n},100,m,{50 + n},{100 * (50 + n)}\n" for n in range(count))
    notes = {f"less-{n}": measure(f"Less of item {n}", f"L{n}") for n in range(count)}
    office.project(costs=HEADER + rows, **notes)
    office.run()
    for proposal in office.proposals():
        office.drop(proposal)
    seconds = _cpu_seconds(office.run)
    assert len(office.promoted()) == count
    return seconds


def _growth(name: str, scenario: Callable[[Office, int], float], count: int) -> Figure:
    def seconds(size: int) -> float:
        with tempfile.TemporaryDirectory() as root:
            return scenario(Office(root), size)

    few, many = min(seconds(count) for _ in range(3)), min(seconds(10 * count) for _ in range(2))
    measured = f"{few:.2f} s for {count:,}, {many:.2f} s for {10 * count:,}, {many / few:.1f} x"
    return Figure(f"{name}, CPU time", measured, f"at most {MOST_GROWTH} x", many <= MOST_GROWTH * few)


def _single_steps() -> Iterator[Figure]:
    edits, verdicts = [], []
    with tempfile.TemporaryDirectory() as root:
        office = portfolio(Path(root), 1)
        office.run()
        for seed in range(1, ROUNDS + 1):
            office.write("bundles/p00000/costs.csv", costs(seed))
            edits.append(_cpu_seconds(office.run))
            file = office.drop(office.proposals("p00000")[0])
            verdicts.append(_cpu_seconds(office.run))
            assert office.word(file) == "promoted", office.receipt(file)
    for name, seconds in (("a new 200-line table", edits), ("an approval", verdicts)):
        yield Figure(f"a pass after {name}, median CPU time", f"{1000 * statistics.median(seconds):.0f} ms")


def run() -> Iterator[Figure]:
    yield from _single_steps()
    yield _growth("verdicts on one proposal", _verdicts_on_one_proposal, 200)
    yield _growth("approvals in one project", _approvals_in_one_project, 300)
