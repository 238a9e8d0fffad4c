"""The checks that stand between an approval and its promotion. Any doubt promotes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from savefold.common.text import plain
from savefold.common.words import exact, listed, money
from savefold.decide.amount import shown_limit
from savefold.decide.cover import DRIFT, still_as_seen
from savefold.decide.experts import Expert, count_people
from savefold.decide.proposal import Proposal
from savefold.decide.verdict import Verdict
from savefold.method import Policy
from savefold.validate.combine import Relations, breaks_constraint
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.result import Claim, Rejection
from savefold.validate.validator import CLAIM_TOLERANCE, validate

ReceiptStatus = Literal["promoted", "recorded", "held", "stale", "refused"]


class Receipt(NamedTuple):
    word: ReceiptStatus
    message: str
    waits_for: tuple[str, ...] = ()


class Signature(NamedTuple):
    verdict: Verdict
    roles: tuple[str, ...] | None
    """None where no experts are listed."""


@dataclass(frozen=True)
class CurrentProject:
    """The project as it is now."""

    evidence: ProjectEvidence | None
    """None while the bundle has open questions, or its run has failed."""
    offered: Mapping[str, Proposal]
    """What the proposers offer on today's files, by id, whether or not a decision hides it."""
    policy: Policy
    experts: Sequence[Expert] | None
    folder: str
    """From `bundles/`."""
    date: date
    removed: bool = False


_JUDGE_AGAIN = (
    "Nothing was promoted. Open the current packet and judge what it proposes. "
    "If the change is undone, this verdict is judged again."
)


def recheck(seen: Proposal, today: CurrentProject) -> Proposal | Receipt:
    """The figures that the expert saw, under today's constraints and gate; or why they do not hold."""
    if today.evidence is None:
        return Receipt(
            "held",
            "The project cannot be read now: the bundle's authors must answer its questions, or mend its "
            "files. This is then judged again, and needs no new verdict.",
        )
    if not still_as_seen(seen, today.evidence) or today.evidence.baseline.currency != seen.currency:
        return Receipt("stale", f"Its cost lines have changed since it was proposed. {_JUDGE_AGAIN}")
    again = validate(seen.candidate(), today.evidence, seen.adjustment)
    if isinstance(again, Rejection):
        return Receipt("refused", f"The validator no longer passed it. {again.reason} Nothing was promoted.")
    drifted = again.lines_digest != seen.lines_digest
    if again.likely_saving < seen.likely_saving - abs(seen.likely_saving) * (
        CLAIM_TOLERANCE + DRIFT * drifted
    ):
        return Receipt("stale", f"A constraint now cuts its {seen.noun}. {_JUDGE_AGAIN}")
    if (now := today.offered.get(seen.id) or _a_month_on(seen, today)) is None:
        return Receipt("stale", f"It has been withdrawn or replaced. {_JUDGE_AGAIN}")
    if now.gate == "block":
        reasons = " ".join(now.gate_reasons)
        return Receipt(
            "refused", f"The policy gate blocked it. {reasons} Resolve that, then give a new verdict."
        )
    gate = {name: getattr(now, name) for name in ("gate", "gate_reasons", "roles", "findings", "negotiable")}
    if not drifted and any(
        cited.page or cited.where or cited.fact for cited in (*seen.evidence, *now.evidence)
    ):
        # The same figures may have come to rest on another page, or on a fact that a person has stated since.
        seen = seen.but(evidence=now.evidence, workings=now.workings)
    return seen.but(**gate) if drifted else seen.but(impacts=again.impacts, ceiling=again.ceiling, **gate)


def _a_month_on(seen: Proposal, today: CurrentProject) -> Proposal | None:
    """Today's offer of the same measure, where only new bills have made it another."""
    if today.evidence is None or not all(today.evidence.baseline.by_id[id].charges for id in seen.lines):
        return None

    def cut(proposal: Proposal) -> float:
        return sum(i.cost * i.reduction.likely for i in proposal.impacts if i.line_key in seen.line_keys)

    for offer in today.offered.values():
        same = offer.origin == seen.origin and (offer.origin == "rule" or offer.measure == seen.measure)
        if same and seen.claims <= offer.claims and abs(cut(offer) - cut(seen)) <= DRIFT * cut(seen):
            return offer
    return None


def check_figure(verdict: Verdict, proposal: Proposal) -> Receipt | None:
    if verdict.saving is None or 0 <= verdict.saving <= proposal.ceiling:
        return None
    figure = f"{exact(verdict.saving)} {proposal.currency or ''}".strip()
    most = money(shown_limit(proposal.ceiling), proposal.currency)
    return Receipt(
        "refused", f"Your {proposal.noun} of {figure} is not between 0 and the ceiling of {most}. Correct it."
    )


def outcome_limits(proposal: Proposal) -> tuple[float, float]:
    """A measure can lose money, but no more than all that is at stake in it."""
    cost, measure = proposal.lines_cost, proposal.measure
    return -(cost + measure.value_lost + measure.implementation_cost.high), cost


def check_outcome(verdict: Verdict, proposal: Proposal) -> Receipt | None:
    saving, (least, cost) = verdict.saving or 0, outcome_limits(proposal)
    if saving > cost:
        return Receipt(
            "refused", f"The {proposal.noun} is more than the {money(cost)} that its lines cost. Correct it."
        )
    if saving < least:
        cause = f"The loss is more than the {money(-least)} that its lines and the measure cost together."
        return Receipt("refused", f"{cause} Correct it.")
    return None


class Promotions:
    """Which of a project's approvals fit together. Each is named by its position among the `proposals`."""

    def __init__(self, proposals: Sequence[Proposal]) -> None:
        self._relations = Relations(proposals)
        self._rivals: dict[int, list[int]] = defaultdict(list)
        for one, other in sorted(self._relations.alternatives()):
            self._rivals[one].append(other)
            self._rivals[other].append(one)
        self._promoted: dict[int, Proposal] = {}
        self._by_claim: dict[Claim, int] = {}
        self._by_line: dict[str, set[int]] = defaultdict(set)

    def add(self, position: int, proposal: Proposal) -> None:
        self._promoted[position] = proposal
        for impact in proposal.impacts:
            self._by_line[impact.line_key].add(position)
            for claim in proposal.claims_of(impact):
                self._by_claim.setdefault(claim, position)

    def check(self, position: int, proposal: Proposal) -> Receipt | None:
        """Why it cannot stand beside those that have been added."""
        same = {self._by_claim.get(claim, position) for claim in proposal.claims} - {position}
        for other in () if position in self._promoted else (*sorted(same), *self._rivals[position]):
            if rival := self._promoted.get(other):
                what = f"The same {proposal.noun}" if other in same else "An alternative to it"
                cure = "To choose this one, reject that one and give this one a new verdict."
                return Receipt(
                    "refused", f'{what} was approved already: "{rival.title}" ({rival.id}). {cure}'
                )
        beside = {other for i in proposal.impacts if i.constrained for other in self._by_line[i.line_key]}
        others = [self._promoted[other].as_approved() for other in sorted(beside - {position})]
        if others and (line := breaks_constraint(proposal.as_approved(), others)):
            cause = f"Together with what was approved already, it would break the constraint on line {line}."
            cure = "Approve it with a lower `saving`, or have the constraint changed."
            return Receipt("refused", f"{cause} {cure}")
        return None

    def without_prerequisites(self, ready: set[int]) -> Iterator[tuple[int, Receipt]]:
        """Those of `ready` that require what is not, at any remove. Two that require each other may stand."""
        ready, needs = set(ready), {one: self._relations.prerequisites(one) for one in ready}
        needed_by: dict[int, list[int]] = defaultdict(list)
        for one, named in needs.items():
            for other in {other for others in named.values() for other in others}:
                needed_by[other].append(one)
        doubtful = sorted(ready)
        while doubtful:
            one = doubtful.pop()
            missing = [f"`{name}`" for name, others in needs[one].items() if ready.isdisjoint(others)]
            if missing and one in ready:
                ready.remove(one)
                doubtful += needed_by[one]
                cause = f"It requires {' and '.join(missing)}, for which no approval stands."
                yield one, Receipt("held", f"{cause} It is promoted once an expert approves that.")


def check_signatures(proposal: Proposal, signatures: Sequence[Signature], policy: Policy) -> Receipt | None:
    reviewed = proposal.gate == "human_review"
    valid = [signature for signature in signatures if signature.verdict.rationale or not reviewed]
    if not valid:
        why = " ".join(proposal.gate_reasons)
        who = tuple(signature.verdict.expert for signature in signatures)
        cure = f"{listed(who, 'or')} must approve it with a `rationale`"
        return Receipt("held", f"It needs human review, so {cure}. {why}", who)
    if reviewed and all(signature.roles is not None for signature in valid):
        signed = {plain(role) for signature in valid for role in signature.roles or ()}
        if missing := tuple(role for role in proposal.roles if plain(role) not in signed):
            message = f"It waits for an approval, with a rationale, from: {', '.join(missing)}."
            return Receipt("held", message, missing)
    above = policy.two_experts_above
    if (
        proposal.needs_two_experts(above)
        and count_people(signature.verdict.expert for signature in valid) < 2
    ):
        cure = f"it waits for a second expert: someone other than {valid[0].verdict.expert} must approve it"
        return Receipt("held", f"It comes to more than {money(above or 0, proposal.currency)}, so {cure}.")
    return None
