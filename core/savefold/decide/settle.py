"""Works out where an idea stands from all the verdicts on it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from savefold.common.words import amounts, money
from savefold.decide.promotion import (
    CurrentProject,
    Receipt,
    Signature,
    check_against,
    check_figure,
    check_signatures,
    recheck,
)
from savefold.decide.proposal import PROMOTED, Proposal, StandingVerdict, State
from savefold.decide.verdict import Verdict


@dataclass(frozen=True)
class ReceivedVerdict:
    """A verdict that the inbox accepted, and that has not been found stale or refused."""

    number: int
    verdict: Verdict
    seen: Proposal
    received: str
    arrival: int
    """Files that were found together share this, and so have no order."""
    roles: tuple[str, ...] | None = None
    conflict_copy: bool = False
    """A sync tool kept it from a clash, so its arrival says nothing about when it was written."""
    promoted: bool = False
    """It has carried a promotion, so its checks are done."""

    def follows(self, other: "ReceivedVerdict") -> bool:
        mine, theirs = self.verdict.at, other.verdict.at
        if mine and theirs and mine != theirs:
            return mine > theirs
        return self.arrival > other.arrival and not self.conflict_copy

    @property
    def said(self) -> StandingVerdict:
        words = self.verdict.model_dump(include={"expert", "decision", "rationale", "reason", "saving"})
        return StandingVerdict(**words, at=self.verdict.at.isoformat() if self.verdict.at else self.received)


@dataclass
class Settlement:
    standings: dict[str, Proposal] = field(default_factory=dict)
    """By the digest of the lines that were judged: a rejection holds only until those change."""
    receipts: dict[int, Receipt] = field(default_factory=dict)
    teaching: set[int] = field(default_factory=set)
    """The verdicts that the fold learns from: those that stand and are not held."""


_REPLACED = Receipt("recorded", "A later verdict from the same expert has replaced this one.")
_DONE = {"rejected": "rejected", "revise": "sent back", "deferred": "deferred"}
_EFFECTS = {
    "rejected": "It is not offered again until its cost lines change.",
    "revise": "It waits for a revision: by the model where one is set, else by whoever edits the bundle.",
    "deferred": "It comes back when you drop a new verdict on it, or when its cost lines change.",
}


def settle(
    entries: Sequence[ReceivedVerdict],
    before: Mapping[str, Proposal],
    others: Sequence[Proposal],
    today: CurrentProject,
) -> Settlement:
    """`before` holds the idea's standings so far, and `others` the project's other approved proposals."""
    by_lines: dict[str, list[ReceivedVerdict]] = defaultdict(list)
    for entry in entries:
        by_lines[entry.seen.lines_digest].append(entry)
    settlement = Settlement()
    # What is promoted goes first, so that the idea cannot be promoted a second time on other lines.
    standing_promoted = {lines for lines, proposal in before.items() if proposal.state in PROMOTED}
    for lines in sorted(by_lines, key=lambda lines: lines not in standing_promoted):
        promoted = [*others, *(p for p in settlement.standings.values() if p.state in PROMOTED)]
        case = _Case(before.get(lines), promoted, today, settlement)
        if standing := case.settle(by_lines[lines]):
            settlement.standings[lines] = standing
    return settlement


def _latest(entries: Iterable[ReceivedVerdict]) -> list[ReceivedVerdict]:
    """Each expert's last word. Where the order is not known, more than one is left."""
    by_expert: dict[str, list[ReceivedVerdict]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.number):
        kept = by_expert[entry.verdict.who]
        if not any(other.follows(entry) for other in kept):
            kept[:] = [*(other for other in kept if not entry.follows(other)), entry]
    return sorted((entry for kept in by_expert.values() for entry in kept), key=lambda entry: entry.number)


def _deciding(entries: Iterable[ReceivedVerdict], *decisions: str) -> list[ReceivedVerdict]:
    return [entry for entry in entries if entry.verdict.decision in decisions]


@dataclass
class _Case:
    """The verdicts on one idea, on one version of its lines."""

    before: Proposal | None
    promoted: Sequence[Proposal]
    today: CurrentProject
    out: Settlement
    vetted: dict[int, Proposal | Receipt] = field(default_factory=dict)

    def settle(self, entries: Sequence[ReceivedVerdict]) -> Proposal | None:
        opinions = _deciding(entries, "approved", "rejected", "revise", "deferred")
        self._tell(opinions, _REPLACED)
        # A stale or refused approval replaces nothing, so what it would have replaced is looked at next.
        while void := [e for e in _deciding(_latest(opinions), "approved") if not self._vet(e, opinions)]:
            opinions = [entry for entry in opinions if entry not in void]
        current = _latest(opinions)
        standing = self._standing(current) if current else None
        if standing:
            standing = standing.but(verdicts=tuple(entry.said for entry in current))
        return self._with_outcome(standing, _deciding(entries, "realised"))

    def _vet(self, entry: ReceivedVerdict, opinions: Sequence[ReceivedVerdict]) -> bool:
        """Whether an approval is still in play. The checks are made once per promotion."""
        before, checked = self.before, any(other.promoted for other in _latest(opinions))
        if before and before.id == entry.seen.id and (before.state in PROMOTED or checked):
            result: Proposal | Receipt = before
        else:
            result = recheck(entry.seen, self.today)
        if isinstance(result, Proposal) and not entry.promoted:
            rivals = [before] if before and before.state in PROMOTED and before.id != result.id else []
            own = result.but(approved_saving=entry.verdict.saving)
            unchanged = result is before and own.approved_saving == before.approved_saving
            result = (
                check_figure(entry.verdict, result)
                or (None if unchanged else check_against(own, [*rivals, *self.promoted]))
                or result
            )
        self.vetted[entry.number] = result
        if isinstance(result, Receipt) and result.word != "held":
            self._tell([entry], result)
            return False
        return True

    def _standing(self, current: Sequence[ReceivedVerdict]) -> Proposal:
        approvals, rest = _deciding(current, "approved"), _deciding(current, "rejected", "revise", "deferred")
        approvers = {entry.verdict.who for entry in approvals}
        against = [e for e in rest if e.verdict.decision == "rejected" or e.verdict.who in approvers]
        if approvals and against:
            sides = ", ".join(f"{e.verdict.expert}: {e.verdict.decision}" for e in (*approvals, *against))
            cause = (
                f"The verdicts disagree ({sides}). Nothing stands promoted until a newer verdict settles it."
            )
            return self._hold(current, approvals[0], Receipt("held", cause))
        for entry in rest:
            until = entry.verdict.until if entry.verdict.decision == "deferred" else None
            effect = f"It comes back on {until}." if until else _EFFECTS[entry.verdict.decision]
            done = _DONE[entry.verdict.decision]
            self._tell([entry], Receipt("recorded", f"You have {done} the proposal. {effect}"), True)
        if approvals:
            return self._promote(approvals)
        last = (_deciding(rest, "rejected") or rest)[-1]
        return last.seen.but(
            state=last.verdict.decision, state_reason=_because(last), until=last.verdict.until
        )

    def _promote(self, approvals: Sequence[ReceivedVerdict]) -> Proposal:
        proposal = self.vetted[approvals[0].number]
        if isinstance(proposal, Receipt):
            return self._hold(approvals, approvals[0], proposal)
        figures = [entry.verdict.saving for entry in approvals if entry.verdict.saving is not None]
        # While the approvals that carried a promotion stand, a later change of policy does not undo it.
        signed = {said for said in proposal.verdicts if said.decision == "approved"}
        stands = proposal.state in PROMOTED and signed <= {entry.said for entry in approvals}
        stands = stands and max(figures, default=0) <= max(proposal.approved_saving or 0, proposal.saving.p50)
        proposal = proposal.but(approved_saving=min(figures, default=None), realised_saving=None)
        signatures = [Signature(entry.verdict, entry.roles) for entry in approvals]
        if not stands and (
            lack := check_signatures(proposal, signatures, self.today.policy)
            or check_against(proposal, self.promoted)
        ):
            return self._hold(approvals, approvals[0], Receipt("held", lack.message))
        saving = proposal.as_approved().saving
        amount = amounts({saving.per: saving.p50}, proposal.currency)
        where = f"bundles/{proposal.project}/verdicts/{proposal.id}.md"
        message = f"Approved with a saving of {amount}, and written to {where}."
        self._tell(approvals, Receipt("promoted", message), True)
        return proposal.but(state="approved", state_reason=_because(approvals[-1]))

    def _hold(
        self, entries: Sequence[ReceivedVerdict], approval: ReceivedVerdict, receipt: Receipt
    ) -> Proposal:
        self._tell(entries, receipt)
        vetted = self.vetted[approval.number]
        proposal = vetted if isinstance(vetted, Proposal) else approval.seen
        return proposal.but(
            state="held", state_reason=receipt.message, approved_saving=None, realised_saving=None
        )

    def _with_outcome(
        self, standing: Proposal | None, outcomes: Sequence[ReceivedVerdict]
    ) -> Proposal | None:
        state: State = standing.state if standing else "open"
        valid = []
        for entry in outcomes:
            cost = entry.seen.lines_cost
            if standing is None or standing.id != entry.seen.id or state not in ("approved", "held"):
                self._tell(
                    [entry],
                    Receipt("refused", "Only an approved proposal can be realised. Approve it first."),
                )
            elif (entry.verdict.saving or 0) > cost:
                cause = f"The saving is more than the {money(cost)} that its lines cost. Correct it."
                self._tell([entry], Receipt("refused", cause))
            elif state == "held":
                self._tell([entry], Receipt("held", "The outcome counts once the proposal is approved."))
            else:
                valid.append(entry)
        if standing is None or not valid:
            return standing
        last = valid[0]
        for entry in valid[1:]:
            last = last if last.follows(entry) else entry
        self._tell(valid, Receipt("recorded", "A later outcome has replaced this one."))
        outcome = money(last.verdict.saving or 0, standing.currency)
        self._tell([last], Receipt("recorded", f"The realised saving is {outcome}."), True)
        return standing.but(
            state="realised", realised_saving=last.verdict.saving, verdicts=(*standing.verdicts, last.said)
        )

    def _tell(self, entries: Iterable[ReceivedVerdict], receipt: Receipt, teaches: bool = False) -> None:
        for entry in entries:
            self.out.receipts[entry.number] = receipt
            if teaches:
                self.out.teaching.add(entry.number)


def _because(entry: ReceivedVerdict) -> str:
    verdict = entry.verdict
    done = {"revise": "Sent back for revision"}.get(verdict.decision, verdict.decision.capitalize())
    reason = f" ({verdict.reason.replace('_', ' ')})" if verdict.reason else ""
    until = f" until {verdict.until}" if verdict.until and verdict.decision == "deferred" else ""
    return f"{done}{until} by {verdict.expert}{reason}{': ' if verdict.rationale else '.'}{verdict.rationale}"
