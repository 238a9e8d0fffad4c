"""Which lines of an offer an earlier decision speaks for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from savefold.baseline.series.months import month_number
from savefold.common.text import plain
from savefold.decide.proposal import PROMOTED, Proposal
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate
from savefold.validate.result import Claim, ValidatedProposal

LAPSES_AT = 0.25
"""The share by which the cost of its lines must move before a rejection no longer holds."""

DRIFT = 0.1
"""The share by which new months may move a series' lines before an approval of them is stale."""

_STRONGEST_FIRST = ("realised", "approved", "held", "rejected", "deferred", "revise")


def cost_today(judged: ValidatedProposal, evidence: ProjectEvidence) -> float:
    """What its lines cost now. One that is gone costs nothing."""
    costs = {impact.line_key: impact.cost for impact in judged.impacts}
    heirs = (line for key in costs for line in evidence.heirs(key, judged.billed_to))
    others = {
        key: line.cost for line in heirs if (key := evidence.lineage.lines.key_of(line.id)) not in costs
    }
    own = (_cost_today(key, then, judged, evidence) for key, then in costs.items())
    return math.fsum((*own, *others.values()))


def _cost_today(key: str, then: float, judged: ValidatedProposal, evidence: ProjectEvidence) -> float:
    line, period = evidence.line_with(key), evidence.baseline.series
    whole = None if judged.measure.one_off else evidence.series_line(key)
    now = line.cost if line else 0.0
    if whole:
        # It was judged on one month's row, which moves as its line has moved since that month.
        month = next((charge.month for charge in whole.charges if line and charge.row == line.id), "")
        billed = float(sum(charge.amount for charge in whole.charges if charge.month == month))
        now = now * whole.cost / (12 * billed) if billed > 0 else then
    lasting = whole or line
    if period and lasting and lasting.charges and now > 0:
        months = {month_number(charge.start) for charge in lasting.charges}
        # What is bought now and then looks cheaper with each month that passes, though nothing has changed.
        if len(months) <= month_number(period.last) - min(months):
            return max(now, then)
    return now


def still_as_seen(seen: ValidatedProposal, evidence: ProjectEvidence) -> bool:
    """Whether its lines are those that were judged. A new month may move a series' lines a little."""
    if evidence.digest_of(seen.lines) == seen.lines_digest:
        return True
    lines = [evidence.baseline.by_id.get(id) for id in seen.lines]
    now = math.fsum(line.cost for line in lines if line)
    return (
        all(line and line.charges for line in lines) and abs(now - seen.lines_cost) <= DRIFT * seen.lines_cost
    )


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
            claims |= {Claim(c.subject, key) for c in claims if (key := self._whole(c.line_key, decision))}
            claims |= {
                Claim(c.subject, evidence.lineage.lines.key_of(line.id))
                for c in claims
                for line in evidence.heirs(c.line_key, decision.billed_to)
            }
            if _binds(decision, evidence, today):
                for claim in claims:
                    self._binding.setdefault(claim, decision)
            elif decision.state in ("rejected", "deferred") and not decision.until:
                for claim in claims:
                    self._lapsed.setdefault(claim, decision)

    def _whole(self, key: str, offer: Candidate) -> str:
        """A measure on a row of a series is one on that row's line, unless it recovers just that charge."""
        line = None if offer.measure.one_off else self._evidence.series_line(key)
        return self._evidence.lineage.lines.key_of(line.id) if line else ""

    def shares(self, offer: Candidate) -> list[Share]:
        """The offer's lines, by the decision that covers them."""
        found: dict[str, list[Proposal]] = defaultdict(list)
        for effect in offer.measure.effects:
            key = self._evidence.lineage.lines.key_of(effect.line)
            keys = filter(None, (key, self._whole(key, offer)))
            claims = (Claim(subject, each) for each in keys for subject in offer.subjects(effect.lever))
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
        return still_as_seen(decision, evidence)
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
