"""A proposal's number, by which people talk of it. It is given once, and passes to its later versions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from savefold.decide.proposal import Proposal
from savefold.validate.result import Claim


def by_number(proposals: Iterable[Proposal]) -> dict[int, Proposal]:
    """Those that stand, in order. A packet stored without numbers showed each under its place."""
    standing = (proposal for proposal in proposals if proposal.state != "withdrawn")
    return dict(sorted({p.number or place: p for place, p in enumerate(standing, 1)}.items()))


def numbered(
    shown: Sequence[Proposal], before: Sequence[Proposal], ideas: Sequence[str]
) -> tuple[tuple[Proposal, ...], tuple[str, ...]]:
    """`ideas` has the idea of each number given so far, from 1 on. It is returned brought up to date."""
    stood = by_number(before)
    given = dict(enumerate(ideas, 1)) or {number: proposal.idea for number, proposal in stood.items()}
    earlier = [*stood.items(), *((p.number, p) for p in before if p.state == "withdrawn" and p.number)]
    of_id = {proposal.id: number for number, proposal in earlier}
    standing = [proposal for proposal in shown if proposal.state != "withdrawn"]

    # The surest sign of being the same goes first: having stood, the id, the idea, and then a shared claim.
    kept = {p.id for p in stood.values()}
    numbers = {p.id: of_id[p.id] for p in standing if p.id in kept}
    taken = set(numbers.values())
    of_idea = _numbers_by((idea, number) for number, idea in given.items())
    of_claim = _numbers_by((claim, n) for n, p in earlier if n not in taken for claim in p.claims)

    def inherit(candidates: Iterator[tuple[Proposal, int]]) -> None:
        for proposal, number in candidates:
            if proposal.id not in numbers and number not in taken:
                numbers[proposal.id] = number
                taken.add(number)

    inherit((p, of_id[p.id]) for p in standing if p.id in of_id)
    inherit((p, number) for p in standing for number in of_idea.get(p.idea, ()))
    unnumbered = [p for p in standing if p.id not in numbers and of_claim]
    inherit((p, n) for p in unnumbered for n in sorted({n for c in p.claims for n in of_claim.get(c, ())}))
    for proposal in standing:
        given[numbers.setdefault(proposal.id, len(given) + 1)] = proposal.idea
    numbers = of_id | numbers
    return tuple(_with_number(p, numbers.get(p.id, 0)) for p in shown), tuple(given.values())


def _numbers_by(pairs: Iterable[tuple[str | Claim, int]]) -> dict[str | Claim, list[int]]:
    found = defaultdict(list)
    for key, number in pairs:
        found[key].append(number)
    return found


def _with_number(proposal: Proposal, number: int) -> Proposal:
    return proposal.but(number=number, today=proposal.today and proposal.today.but(number=number))
