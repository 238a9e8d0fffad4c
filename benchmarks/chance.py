"""How well the bills tell a jump or a saving from chance, mostly on a city's real meters."""

import csv
import json
import logging
import random
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import savefold
from benchmarks import Figure
from harness import DATA
from harness.office import Office, measure

MONTHS_BEFORE = range(9, 36, 2)
MONTHS_LATER = (1, 3, 6, 12)
SMALLEST = 500
"""The yearly cost of the smallest meter that gets a measure."""
RANDOM_PROJECTS = 100
PLANTED_ON_ONE_IN = 8
WORDS = {None: "has appeared", "unproven": "cannot tell", "absent": "has not appeared"}

Bills = Sequence[dict[str, str]]


def run() -> Iterator[Figure]:
    yield _false_jumps()
    if not DATA.is_dir():
        return
    by_month = defaultdict(list)
    for file in sorted((DATA / "months/electricity").glob("*.csv")):
        for bill in csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines()):
            by_month[bill["yearmonth"]].append(bill)
    months = [bills for _, bills in sorted(by_month.items())]
    yield from (_planted_jumps(months, times) for times in (1.6, 2))
    logging.disable(logging.INFO)
    for approved in (0.1, 0.3):
        found = defaultdict(list)
        for seen in MONTHS_BEFORE:
            with tempfile.TemporaryDirectory() as scratch:
                office = _approved(Path(scratch), months[:seen], approved)
                for cut in (0, approved):
                    for later in MONTHS_LATER:
                        found[cut] += _judged(office, months[seen : seen + later], cut)
        yield from (_figure(approved, cut, outcomes) for cut, outcomes in found.items())
    logging.disable(logging.NOTSET)


def _jumps(table: str) -> list[str]:
    proposals = savefold.analyse({"bills.csv": table.encode()}).proposals
    return [proposal.title for proposal in proposals if proposal.kind == "cost-jump"]


def _false_jumps() -> Figure:
    flagged = 0
    for chance in map(random.Random, range(RANDOM_PROJECTS)):
        rows = (
            f"2026-{month:02}-15,Supplier {supplier},Goods,{chance.lognormvariate(7, 0.5):.2f}\n"
            for month in range(1, 13)
            for supplier in range(300)
        )
        flagged += bool(_jumps("date,supplier,description,amount\n" + "".join(rows)))
    return Figure("A year of random payments to 300 suppliers", f"a jump in {flagged} of {RANDOM_PROJECTS}")


def _planted_jumps(months: Sequence[Bills], times: float) -> Figure:
    found = []
    for seen in range(15, len(months), 3):
        large = [{b["meter"] for b in bills if 12 * float(b["cost"]) >= SMALLEST} for bills in months[:seen]]
        steady = sorted(set.intersection(*large[-12:]))
        meters = random.Random(seen).sample(steady, len(steady) // PLANTED_ON_ONE_IN)
        risen = [
            [_scaled(bill, times if bill["meter"] in meters else 1) for bill in bills]
            for bills in months[seen - 3 : seen]
        ]
        titles = " ".join(_jumps(_table([*months[: seen - 3], *risen])))
        found += [meter in titles for meter in meters]
    return Figure(f"Three months at {times} times the cost", f"{sum(found)} of {len(found)} found")


def _scaled(bill: dict[str, str], times: float) -> dict[str, str]:
    return bill | {key: f"{float(bill[key]) * times:.2f}" for key in ("units", "cost")}


def _table(months: Sequence[Bills], times: float = 1) -> str:
    rows = (",".join(_scaled(bill, times).values()) for bills in months for bill in bills)
    return "\n".join(("meter,yearmonth,days,units,cost", *rows))


def _approved(root: Path, months: Sequence[Bills], share: float) -> Office:
    office, table = Office(root), _table(months)
    office.write("bundles/city/earlier.csv", table)
    for line in savefold.read_costs({"earlier.csv": table.encode()}).lines:
        if line.cost >= SMALLEST:
            office.write(f"bundles/city/{line.id}.md", measure(f"Less on {line.id}", line.id, share))
    office.run()
    verdicts = [
        {"proposal": each["id"], "decision": "approved", "expert": "lead", "rationale": "Checked."}
        for each in office.proposals("city")
        if each["title"].startswith("Less on")
    ]
    office.write("inbox/all.json", json.dumps(verdicts)).chmod(0o644)
    office.run()
    return office


def _judged(office: Office, months: Sequence[Bills], cut: float) -> Iterator[tuple[str, float]]:
    """For each comparison, what the packet says and the share that it measured."""
    office.write("bundles/city/later.csv", _table(months, 1 - cut))
    office.run()
    for proposal in office.proposals("city", "approved"):
        if comparison := proposal["comparison"]:
            doubt = next((flag["kind"] for flag in proposal["flags"] if flag["kind"] in WORDS), None)
            after, before = (sum(row[key] for row in comparison["rows"]) for key in ("after", "before"))
            yield WORDS[doubt], 1 - after / before


def _figure(approved: float, cut: float, outcomes: Sequence[tuple[str, float]]) -> Figure:
    said, shares = Counter(word for word, _ in outcomes), [share for _, share in outcomes]
    errors = statistics.quantiles([abs(share - cut) for share in shares], n=10)
    return Figure(
        f"{approved:.0%} approved, {cut:.0%} taken off the later bills",
        ", ".join(f"{word} {said[word] / len(outcomes):.1%}" for word in WORDS.values())
        + f"; median {statistics.median(shares):.0%}; half within {errors[4]:.0%} and four in five "
        f"within {errors[7]:.0%}; {len(outcomes):,} comparisons",
    )
