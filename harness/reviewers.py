"""A simulation: scripted reviewers with hidden tastes judge synthetic projects through the real inbox."""

import random
import statistics
from pathlib import Path
from typing import NamedTuple

from harness.office import HEADER, Office, measure, note

KINDS = [f"kind-{letter}" for letter in "abcdefghij"]
TOP = 5
OVERSTATED = 1.4
VERDICTS, OUTCOMES, UNSEEN = 50, 20, 10


class Result(NamedTuple):
    rejected: float
    """The share of the top five that reviewers reject, in projects that no verdict came from."""
    error: float
    """The mean gap between those proposals' P50 and their true saving, as a share of the true saving."""


def add_project(office: Office, name: str, seed: object, measures: int = 20) -> None:
    chance, rows, notes = random.Random(f"{seed} {name}"), [], {}
    for at in range(measures):
        cost = round(200_000 * chance.lognormvariate(0, 0.5))
        rows.append(f"L{at},Item {chance.randrange(500)},1,year,{cost},{cost}\n")
        notes[f"m{at}"] = measure(
            f"Measure {at}",
            f"L{at}",
            {"low": 0.1, "likely": 0.14, "high": 0.18},
            kind=KINDS[at % len(KINDS)],
            implementation_cost=round(0.14 * cost * chance.lognormvariate(0, 0.8)),
        )
    office.project(name, HEADER + "".join(rows), project=note("project", recurs="yearly"), **notes)


def simulate(root: Path, seed: int, learning: bool) -> Result:
    """One project after another gets its top five judged, and the first approvals report their outcomes."""
    office = Office(root)
    office.settings(learning=learning)
    disliked = random.Random(seed).sample(KINDS, 4)

    def review(proposal: dict) -> tuple[str, bool, float]:
        """Who judges it, whether they reject it, and what it would really save."""
        chance = random.Random(f"{seed} {proposal['project']} {proposal['title']}")
        expert, patience = chance.choice((("first", 3), ("second", 5)))
        dislikes = proposal["kind"] in disliked or proposal["economics"]["payback_years"] > patience
        proposed = (proposal["unadjusted"] or proposal["saving"])["p50"]
        true = proposed / OVERSTATED * chance.lognormvariate(0, 0.1)
        return expert, chance.random() < (0.95 if dislikes else 0.05), true

    due, reported = [], 0
    # With the fold off, verdicts in other projects change nothing in the unseen ones.
    for name in (f"judged-{number}" for number in range(VERDICTS // TOP if learning else 0)):
        add_project(office, name, seed)
        office.run()
        for proposal, expert, true in due[: OUTCOMES - reported]:
            office.drop(proposal, "realised", expert, saving=round(true))
            reported += 1
        due = []
        for proposal in office.proposals(name)[:TOP]:
            expert, rejects, true = review(proposal)
            office.drop(proposal, "rejected" if rejects else "approved", expert)
            due += [] if rejects else [(proposal, expert, true)]
        office.run()
    assert reported == (OUTCOMES if learning else 0)

    names = [f"unseen-{number}" for number in range(UNSEEN)]
    for name in names:
        add_project(office, name, seed)
    office.run()
    top = [(p["saving"]["p50"], *review(p)) for name in names for p in office.proposals(name)[:TOP]]
    return Result(
        statistics.mean(rejects for _, _, rejects, _ in top),
        statistics.mean(abs(forecast - true) / true for forecast, _, _, true in top),
    )
