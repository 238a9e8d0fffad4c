"""Which measures exclude or need each other, and what they save together with nothing counted twice."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TypeVar

from savefold.common.text import plain
from savefold.common.values import Band, Range
from savefold.validate.draws import LIKELY, Draws, ProjectDraws, percentiles, rounded
from savefold.validate.result import Claim, Saving, ValidatedProposal
from savefold.validate.solver import SolverError, new_problem, solve, weighted
from savefold.validate.stack import Stack

P = TypeVar("P", bound=ValidatedProposal)


class Relations:
    """Among one project's proposals, by position. A name is a concept id, kind, title or proposal id."""

    def __init__(self, proposals: Sequence[ValidatedProposal]) -> None:
        self._proposals = proposals
        self._by_name: dict[str, set[int]] = defaultdict(set)
        for position, proposal in enumerate(proposals):
            notes = filter(None, (proposal.source, proposal.note_key)) if proposal.origin == "person" else ()
            own = (name for note in notes for name in (note, note.rpartition("/")[2]))
            for name in (proposal.id, proposal.idea, proposal.kind or proposal.id, proposal.title, *own):
                self._by_name[_key(name)].add(position)

    def alternatives(self) -> set[tuple[int, int]]:
        """Pairs that count once. Either side may say so, and two that share a claim always are."""
        claimants: dict[Claim, list[int]] = defaultdict(list)
        for position, proposal in enumerate(self._proposals):
            for claim in proposal.claims:
                claimants[claim].append(position)
        rivals = {pair for group in set(map(tuple, claimants.values())) for pair in combinations(group, 2)}
        return rivals | {
            (min(one, other), max(one, other))
            for one, proposal in enumerate(self._proposals)
            for name in proposal.measure.excludes
            for other in self._named(name, one, overlapping=proposal.origin == "rule")
        }

    def prerequisites(self, position: int) -> dict[str, list[int]]:
        """For each name that a proposal requires, those that would satisfy it. The list may be empty."""
        names = self._proposals[position].measure.requires
        return {name: sorted(self._named(name, position, overlapping=False)) for name in names}

    def _named(self, name: str, by: int, overlapping: bool) -> Iterator[int]:
        """A rule names kinds in general, so its alternatives are those of that kind on its own lines."""
        for other in self._by_name.get(_key(name), set()) - {by}:
            if not overlapping or self._proposals[by].line_keys & self._proposals[other].line_keys:
                yield other


def _key(name: str) -> str:
    return plain(name).removeprefix("./").removeprefix("/").removesuffix(".md")


def compatible(proposals: Sequence[P], settled: Sequence[P] = ()) -> list[P]:
    """Those of `proposals` that count beside the `settled` ones.

    Of alternatives, the set with the largest likely saving counts. A measure counts only with its
    prerequisites.
    """
    everything = [*settled, *sorted(proposals, key=lambda proposal: proposal.id)]
    relations, free = Relations(everything), range(len(settled), len(everything))
    pairs = [(one, other) for one, other in relations.alternatives() if other in free]
    needs = [(one, others) for one in free for others in relations.prerequisites(one).values()]
    if not pairs and not needs:
        return everything[len(settled) :]
    problem = new_problem()
    chosen = [problem.add_variable(f"x{n}", int(n not in free), 1, "Integer") for n in range(len(everything))]
    # A small reward for counting at all keeps a measure that only adds cost from dropping out of the total.
    worth = [max(p.likely_saving * p.economics.saving_factor, 0) + 1e-3 for p in everything]
    problem.setObjective(weighted(list(zip(chosen, worth, strict=True))))
    for one, other in sorted(pairs):
        problem += chosen[one] + chosen[other] <= 1
    for one, others in needs:
        problem += weighted([(chosen[one], 1), *((chosen[other], -1) for other in others)]) <= 0
    if solve(problem) != "optimal":
        raise SolverError("The solver could not choose among the alternatives.")
    return [everything[n] for n in free if round(chosen[n].value())]


def stacked(proposals: Sequence[ValidatedProposal], draws: ProjectDraws) -> Iterator[Draws]:
    """What each proposal adds to those before it."""
    stack = Stack(draws, (impact for proposal in proposals for impact in proposal.impacts))
    return (stack.add(p.impacts, p.uncertainty, p.kind) - p.measure.value_lost for p in proposals)


def band(draws: Draws, most: float = math.inf) -> Band:
    p10, p50, p90 = percentiles(draws, most, range(10, 100, 40))
    return Band(p10=p10, p50=p50, p90=p90)


def breaks_constraint(proposal: ValidatedProposal, settled: Sequence[ValidatedProposal]) -> str | None:
    """The first line on which a constraint would not let `proposal` have its likely saving beside `settled`.

    The constraints are those that `proposal` was validated under.
    """
    bound = {i.line_key: i for i in proposal.impacts if i.cap < 1 or i.quantity_cap < 1}
    together, unbound, alone = Stack(LIKELY), Stack(LIKELY), Stack(LIKELY)
    loose = {"cap": 1.0, "quantity_cap": 1.0, "units": None}
    for earlier in settled:
        for impact in earlier.impacts:
            if now := bound.get(impact.line_key):
                share = Range.exactly(float(Stack(LIKELY).take(impact)) / impact.cost)
                together.take(impact.but(reduction=share, cap=now.cap, quantity_cap=now.quantity_cap))
                unbound.take(impact.but(reduction=share, **loose))
    for impact in proposal.impacts:
        if impact.line_key in bound:
            share = Range.exactly(float(alone.take(impact)) / impact.cost)
            allowed = together.take(impact.but(reduction=share, units=None))
            if allowed < unbound.take(impact.but(reduction=share, **loose)) - impact.cost * 1e-9:
                return impact.line
    return None


def at_figure(proposal: P, figure: float) -> P:
    """The proposal with a person's own figure in place of the forecast, spread over its lines."""
    point = Stack(LIKELY)
    takes = [float(point.take(impact)) for impact in proposal.impacts]
    room = [max(i.limit * i.cost - take, 0.0) for i, take in zip(proposal.impacts, takes, strict=True)]
    extra = figure + proposal.measure.value_lost - sum(takes)
    weights = room if extra > 0 and any(room) else [max(take, 0.0) or 1e-12 for take in takes]
    impacts, left = [], {impact.line: impact.cost for impact in proposal.impacts}
    for impact, take, weight in zip(proposal.impacts, takes, weights, strict=True):
        amount = take + extra * weight / sum(weights)
        impacts.append(
            impact.but(reduction=Range.exactly(min(amount / (left[impact.line] or 1), 1)), units=None)
        )
        left[impact.line] -= amount
    sums, cost = proposal.economics, proposal.measure.implementation_cost
    worth = figure * sums.saving_factor - sums.other_costs
    return proposal.but(
        impacts=tuple(impacts),
        uncertainty=0.0,
        likely_saving=figure,
        saving=Saving(p10=figure, p50=figure, p90=figure, per=proposal.saving.per),
        net_value=Band(
            p10=rounded(worth - cost.high), p50=rounded(worth - cost.likely), p90=rounded(worth - cost.low)
        ),
    )
