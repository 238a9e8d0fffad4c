"""Which lines of an offer an earlier decision speaks for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from savefold.common.text import plain
from savefold.decide.proposal import PROMOTED, Proposal
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate
from savefold.validate.result import Claim, ValidatedProposal

LAPSES_AT = 0.25
"""The share by which the cost of its lines must move before a rejection no longer holds."""

_STRONGEST_FIRST = ("realised", "approved", "held", "rejected", "deferred", "revise")


def cost_today(judged: ValidatedProposal, evidence: ProjectEvidence) -> float:
    """What its lines cost now. One that is gone costs nothing."""
    return math.fsum(line.cost for key in judged.line_keys if (line := evidence.line_with(key)))


def lapsed(rejected: ValidatedProposal, evidence: ProjectEvidence) -> bool:
    """Whether a rejection no longer holds. `rejected` is the proposal as its expert saw it."""
    then = rejected.lines_cost
    return abs(cost_today(rejected, evidence) - then) >= then * LAPSES_AT - 1e-9


class Share(NamedTuple):
    """Some of an offer's lines, by id, with the decision that covers them, if one does."""

    lines: frozenset[str]
    decision: Proposal | None


class Cover:
    """A project's decisions, by the claims that they cover today."""

    def __init__(self, decided: Iterable[Proposal], evidence: ProjectEvidence, today: date) -> None:
        self._evidence = evidence
        self._binding: dict[Claim, Proposal] = {}
        self._lapsed: dict[Claim, Proposal] = {}
        kinds = _kinds_of_notes(evidence)
        for decision in sorted(sorted(decided, key=_judged_at, reverse=True), key=_strength):
            claims = set(decision.claims)
            if decision.state in PROMOTED:
                # A note that has gained a kind since its approval brings that kind under it.
                claims |= {Claim(kinds[c.subject], c.line_key) for c in claims if c.subject in kinds}
            if _binds(decision, evidence, today):
                for claim in claims:
                    self._binding.setdefault(claim, decision)
            elif decision.state in ("rejected", "deferred") and not decision.until:
                for claim in claims:
                    self._lapsed.setdefault(claim, decision)

    def shares(self, offer: Candidate) -> list[Share]:
        """The offer's lines, by the decision that covers them."""
        found: dict[str, list[Proposal]] = defaultdict(list)
        for effect in offer.measure.effects:
            key = self._evidence.lineage.lines.key_of(effect.line)
            claims = (Claim(subject, key) for subject in offer.subjects(effect.lever))
            found[effect.line] += [self._binding[claim] for claim in claims if claim in self._binding]
        decisions: dict[str, Proposal] = {}
        lines: dict[str, list[str]] = defaultdict(list)
        for line, covering in found.items():
            if decision := min(covering, key=_strength, default=None):
                decisions[decision.id] = decision
            lines[decision.id if decision else ""].append(line)
        return [Share(frozenset(ids), decisions.get(id)) for id, ids in sorted(lines.items())]

    def decision_on(self, offer: Candidate) -> Proposal | None:
        """For an offer that has been divided into its shares."""
        return self.shares(offer)[-1].decision

    def lapsed_on(self, offer: ValidatedProposal) -> list[Proposal]:
        found = {self._lapsed[claim].id: self._lapsed[claim] for claim in offer.claims & self._lapsed.keys()}
        return [found[id] for id in sorted(found)]


def counted_elsewhere(promoted: Sequence[Proposal]) -> dict[str, dict[str, str]]:
    """By proposal id and then line key, the approval that had that claim first. An outcome goes before any.

    No claim can be approved twice now, but a ledger may hold such approvals from before lines had keys.
    """
    first: dict[Claim, str] = {}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for proposal in sorted(promoted, key=lambda p: (_strength(p), _judged_at(p))):
        for claim in sorted(proposal.claims):
            if (holder := first.setdefault(claim, proposal.id)) != proposal.id:
                found[proposal.id][claim.line_key] = holder
    return dict(found)


def _binds(decision: Proposal, evidence: ProjectEvidence, today: date) -> bool:
    if decision.state == "held":
        if any(said.decision == "rejected" for said in decision.verdicts):
            return not lapsed(decision, evidence)
        return evidence.digest_of(decision.lines) == decision.lines_digest
    if decision.state == "deferred" and decision.until:
        return today < decision.until
    if decision.state in ("rejected", "deferred"):
        return not lapsed(decision, evidence)
    return decision.state in PROMOTED


def _strength(decision: Proposal) -> int:
    return _STRONGEST_FIRST.index(decision.state)


def _judged_at(decision: Proposal) -> tuple[str, str]:
    return min((said.at for said in decision.verdicts), default=""), decision.id


def _kinds_of_notes(evidence: ProjectEvidence) -> dict[str, str]:
    keys = evidence.lineage.note_keys
    return {
        f"note {keys.get(id, id)}": f"kind {plain(str(note.meta['kind']))}"
        for id, note in evidence.bundle.concepts.items()
        if note.type == "measure" and note.meta.get("kind")
    }
