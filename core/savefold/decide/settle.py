"""Works out where each of a project's judged proposals stands, and what each verdict has come to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from savefold.common.words import amounts
from savefold.decide.cover import counted_elsewhere, lapsed
from savefold.decide.last_word import LastWords, ReceivedVerdict, places, sharing_claims
from savefold.decide.promotion import (
    CurrentProject,
    Promotions,
    Receipt,
    Signature,
    check_figure,
    check_outcome,
    check_signatures,
    recheck,
)
from savefold.decide.proposal import PROMOTED, Proposal

_REPLACED = Receipt(
    "recorded",
    "A later verdict from the same expert has replaced this one. To say it again, change its `rationale`.",
)
_STALE_AND_REPLACED = Receipt(
    "stale", "The proposal had changed, and a later verdict from the same expert has replaced this one."
)
_UNLISTED = "is not listed as an expert for this project now, so this approval does not count."
_DONE = {"rejected": "rejected the proposal", "revise": "sent it back", "deferred": "deferred the proposal"}


@dataclass
class Settlement:
    """Of the verdicts on proposals that share claims."""

    entries: Sequence[ReceivedVerdict]
    standings: dict[str, Proposal] = field(default_factory=dict)
    """By id."""
    receipts: dict[int, Receipt] = field(default_factory=dict)
    teaching: set[int] = field(default_factory=set)
    """The verdicts that the fold learns from: those that stand and are not held."""

    def tell(self, entries: Iterable[ReceivedVerdict], receipt: Receipt, teaches: bool = False) -> None:
        for entry in entries:
            self.receipts[entry.number] = receipt
            if teaches:
                self.teaching.add(entry.number)


def settle(
    entries: Sequence[ReceivedVerdict], before: Mapping[str, Proposal], today: CurrentProject
) -> list[Settlement]:
    """`entries` are all of a project's verdicts in order of number, and `before` its standings so far."""
    groups, refused = sharing_claims(entries), dict[int, Receipt]()
    # A refused approval replaces nothing, so all is worked out again without it.
    while True:
        count = len(refused)
        cases = [_Case(group, before, today, refused) for group in groups]
        if len(refused) == count:
            _admit([approval for case in cases for approval in case.approvals], refused)
        if len(refused) == count:
            return [case.conclude() for case in cases]


@dataclass(eq=False)
class _Approval:
    """The approvals of one proposal that stand and are not stale."""

    proposal: Proposal
    """At the lowest of the experts' own figures."""
    before: Proposal | None
    """Its standing so far, if that is a promotion."""
    given: Sequence[ReceivedVerdict]
    """Every approval of it, also those that have been replaced."""
    signing: Sequence[ReceivedVerdict]
    unlisted: Sequence[ReceivedVerdict]
    against: Sequence[ReceivedVerdict]
    lack: Receipt | None
    """Why it is not promoted."""


def _admit(approvals: Sequence[_Approval], refused: dict[int, Receipt]) -> None:
    """Holds or refuses the approvals that do not fit with the others. What is promoted has the first say."""
    promotions = Promotions([approval.proposal for approval in approvals])

    def hold_without_prerequisites() -> None:
        ready = {n for n, approval in enumerate(approvals) if not approval.lack}
        for n, receipt in promotions.without_prerequisites(ready):
            approvals[n].lack = receipt

    hold_without_prerequisites()
    for n, approval in enumerate(approvals):
        if approval.before and not approval.lack:
            promotions.add(n, approval.before)
    for n, approval in sorted(enumerate(approvals), key=lambda pair: _precedence(pair[1])):
        proposal, before = approval.proposal, approval.before
        unchanged = before and before.approved_saving == proposal.approved_saving
        if not unchanged and (clash := promotions.check(n, proposal)):
            unchecked = [entry for entry in approval.given if not entry.promoted and entry.word != "stale"]
            for entry in unchecked:
                if own := promotions.check(n, proposal.but(approved_saving=entry.verdict.saving)):
                    refused[entry.number] = own
            once_promoted = any(entry.promoted for entry in approval.signing)
            approval.lack = clash._replace(word="held" if once_promoted or unchecked else "stale")
        elif not approval.lack:
            promotions.add(n, proposal)
    hold_without_prerequisites()


def _precedence(approval: _Approval) -> tuple[bool, bool, int]:
    return bool(approval.lack), not approval.before, approval.given[0].number


class _Case:
    """The verdicts on proposals that share claims: mostly one proposal, or its versions."""

    def __init__(
        self,
        entries: Sequence[ReceivedVerdict],
        before: Mapping[str, Proposal],
        today: CurrentProject,
        refused: dict[int, Receipt],
    ) -> None:
        self._before, self._today, self._refused, self._out = before, today, refused, Settlement(entries)
        self._opinions: dict[str, list[ReceivedVerdict]] = defaultdict(list)
        self._outcomes: dict[str, list[ReceivedVerdict]] = defaultdict(list)
        for entry in entries:
            if entry.number not in refused:
                realised = entry.verdict.decision == "realised"
                (self._outcomes if realised else self._opinions)[entry.seen.id].append(entry)
        self._words = LastWords([entry for own in self._opinions.values() for entry in own])
        self._lapsed: dict[str, bool] = {}
        self.approvals = [approval for id in self._opinions if (approval := self._approval(id))]

    def _approval(self, id: str) -> _Approval | None:
        given = [entry for entry in self._opinions[id] if entry.approves]
        if not (current := [entry for entry in given if entry in self._words.standing]):
            return None
        checked = self._checked(given, current[0].seen)
        if isinstance(checked, Receipt) and self._turn_away(given, current, checked):
            return None
        proposal, lack = (current[0].seen, checked) if isinstance(checked, Receipt) else (checked, None)
        for entry in () if lack else given:
            if not entry.promoted and (refusal := check_figure(entry.verdict, proposal)):
                self._refused[entry.number] = refusal
        before = proposal if proposal.state in PROMOTED else None
        signed = {said for said in before.verdicts if said.decision == "approved"} if before else set()
        signatures = {entry: self._signature(entry) for entry in current}
        signing = [entry for entry in current if signatures[entry] or entry.said in signed]
        figures = [entry.verdict.saving for entry in signing if entry.verdict.saving is not None]
        # While the approvals that carried a promotion stand, a later change of policy does not undo it.
        stands = before and signed <= {entry.said for entry in signing}
        stands = stands and max(figures, default=0) <= max(proposal.approved_saving or 0, proposal.saving.p50)
        proposal = proposal.but(approved_saving=min(figures, default=None), realised_saving=None)
        if against := self._against(id, current, bool(before)):
            lack = _disagreement(current[0], against[0])
        elif not signing:
            lack = Receipt(
                "held", f"{current[0].verdict.expert} {_UNLISTED} A listed expert must approve it."
            )
        elif not (lack or stands):
            lack = check_signatures(proposal, [s for s in signatures.values() if s], self._today.policy)
        unlisted = sorted(set(current) - set(signing), key=lambda entry: entry.number)
        return _Approval(proposal, before, given, signing, unlisted, against, lack)

    def _checked(self, given: Sequence[ReceivedVerdict], seen: Proposal) -> Proposal | Receipt:
        """The checks are made once per promotion. A measure with an outcome has changed its lines itself."""
        before, carried = self._before.get(seen.id), [entry for entry in given if entry.promoted]
        if before and before.state in PROMOTED:
            return before
        if carried and (seen.id in self._outcomes or not self._words.revoked.issuperset(carried)):
            return before if before and before.state == "held" else carried[-1].seen
        return recheck(seen, self._today)

    def _turn_away(
        self, given: Sequence[ReceivedVerdict], current: Sequence[ReceivedVerdict], why: Receipt
    ) -> bool:
        """Whether these approvals are out of play. One that has gone stale may yet come back."""
        if why.word == "held" and any(entry.word != "stale" for entry in current):
            return False
        for entry in given if why.word == "refused" else ():
            if not entry.promoted and entry.word != "stale":
                self._refused[entry.number] = why
        self._out.tell(current, why._replace(word="stale"))
        return True

    def _signature(self, entry: ReceivedVerdict) -> Signature | None:
        """None if its expert may not decide here today."""
        if self._today.experts is None:
            return Signature(entry.verdict, None)
        for expert in self._today.experts:
            own = entry.authorised or expert.account == entry.owner
            if own and expert.signer == entry.verdict.signer and expert.decides_on(self._today.folder):
                return Signature(entry.verdict, expert.roles)
        return None

    def _against(self, id: str, current: Sequence[ReceivedVerdict], promoted: bool) -> list[ReceivedVerdict]:
        """Rejections, and whatever else an approver has said in no known order."""
        approvers = {entry.verdict.signer for entry in current}

        def holds(entry: ReceivedVerdict) -> bool:
            if entry.seen.id == id:
                return True
            # One that had lapsed by the promotion stays so, or carrying a measure out could retire it.
            return not self._has_lapsed(entry.seen) and not (promoted and entry.word)

        return [
            entry
            for entry in self._words.objections_to(id)
            if (entry.verdict.decision == "rejected" or entry.verdict.signer in approvers) and holds(entry)
        ]

    def _has_lapsed(self, seen: Proposal) -> bool:
        if seen.id not in self._lapsed:
            # A removed project has no lines, and a closed one is not asked about those that it cannot read.
            evidence = None if self._today.removed else self._today.evidence
            self._lapsed[seen.id] = bool(evidence and not evidence.questions and lapsed(seen, evidence))
        return self._lapsed[seen.id]

    def conclude(self) -> Settlement:
        out = self._out
        twice = counted_elsewhere([a.proposal for a in self.approvals if a.before and not a.lack])
        for approval in self.approvals:
            self._conclude_approval(approval, twice.get(approval.proposal.id, {}))
        approved = {claim: p for p in out.standings.values() for claim in p.claims}
        for opinions in self._opinions.values():
            objections = [e for e in opinions if not e.approves and e in self._words.standing]
            if objections:
                covering = [approved.get(claim) for claim in objections[0].seen.claims]
                self._conclude_objections(objections, covering[0] if all(covering) else None)
        for id, outcomes in self._outcomes.items():
            self._conclude_outcomes(id, outcomes)
        for entry in out.entries:
            replaced = _STALE_AND_REPLACED if entry.word == "stale" else _REPLACED
            out.receipts.setdefault(entry.number, self._refused.get(entry.number, replaced))
        return out

    def _conclude_approval(self, approval: _Approval, counted_in: Mapping[str, str]) -> None:
        proposal, lack, out = approval.proposal, approval.lack, self._out
        for entry in approval.unlisted:
            out.tell([entry], Receipt("held" if lack else "recorded", f"{entry.verdict.expert} {_UNLISTED}"))
        if lack and lack.word == "stale":
            out.tell(approval.signing, lack)
            return
        if lack:
            out.tell([*approval.signing, *approval.against], lack)
            proposal = proposal.but(state="held", state_reason=lack.message, approved_saving=None)
        else:
            saving = proposal.as_approved().saving
            amount = amounts({saving.per: saving.p50}, proposal.currency)
            where = f"written to bundles/{self._today.folder}/verdicts/{proposal.id}.md"
            where = "kept although the project's folder has been removed" if self._today.removed else where
            called = "headroom" if proposal.headroom else "a saving"
            message = f"Approved with {called} of {amount}, and {where}."
            if counted_in:
                earlier = ", ".join(sorted(set(counted_in.values())))
                message += f" The totals count less, as lines that it shares with {earlier} count only there."
            out.tell(approval.signing, Receipt("promoted", message), teaches=True)
            proposal = proposal.but(state="approved", state_reason=_because(approval.signing[-1]))
        others = (e for e in self._opinions[proposal.id] if not e.approves and e in self._words.standing)
        shown = {*approval.signing, *approval.against, *others, *(approval.unlisted if lack else ())}
        said = tuple(entry.said for entry in sorted(shown, key=lambda entry: entry.number))
        waits_for = lack.waits_for if lack else ()
        out.standings[proposal.id] = proposal.but(verdicts=said, until=None, waits_for=waits_for)

    def _conclude_objections(self, objections: Sequence[ReceivedVerdict], approved: Proposal | None) -> None:
        """`approved` is a promoted or held proposal, where such ones cover all that these are about."""
        last = max(objections, key=lambda e: (not self._ended(e), e.verdict.decision == "rejected", e.number))
        until = last.verdict.until if last.verdict.decision == "deferred" else None
        standing = approved or last.seen.but(
            state=last.verdict.decision,
            state_reason=_because(last),
            until=until,
            verdicts=tuple(entry.said for entry in objections),
        )
        if not approved:
            self._out.standings[standing.id] = standing
        for entry in objections:
            if entry.number not in self._out.receipts:
                done, effect = _DONE[entry.verdict.decision], " ".join(self._effect(entry, standing))
                self._out.tell([entry], Receipt("recorded", f"You have {done}. {effect}"), teaches=True)

    def _ended(self, entry: ReceivedVerdict) -> str | None:
        """Why an objection holds nothing back any more."""
        verdict, today = entry.verdict, self._today
        if verdict.decision == "deferred" and verdict.until:
            passed = f"Its date, {verdict.until}, is not in the future, so this holds nothing back now."
            return passed if verdict.until <= today.date else None
        if verdict.decision == "revise":
            changed = today.evidence and entry.seen.id not in today.offered
            return "It has since been changed or withdrawn." if changed else None
        moved = self._has_lapsed(entry.seen)
        return "That has lapsed, as the cost of its lines has moved by a quarter or more." if moved else None

    def _effect(self, entry: ReceivedVerdict, standing: Proposal) -> Iterator[str]:
        decision = entry.verdict.decision
        until = entry.verdict.until if decision == "deferred" else None
        if standing.state == "approved":
            yield f"That has no effect, as an approval stands ({standing.id}). A new rejection would hold it."
        elif ended := self._ended(entry):
            yield ended
        elif standing.state == "held":
            yield f"That has no effect while an approval is pending ({standing.id})."
        elif (standing.state, standing.until) != (decision, until):
            yield f"That has no effect while another verdict stands: the state is `{standing.state}`."
        elif decision == "rejected":
            yield "It is not offered again until the cost of its lines moves by a quarter."
        elif decision == "revise":
            yield "It waits for a revision: by the model where one is set, else by whoever edits the bundle."
        elif until:
            yield f"It comes back on {until}."
        else:
            yield "It comes back when you give a new verdict, or the cost of its lines moves by a quarter."
        if (
            entry.seen.id in self._outcomes
            and self._was_promoted(entry.seen.id)
            and standing.state != "approved"
        ):
            yield "Its outcome is kept, and counts again if the proposal is approved again."

    def _was_promoted(self, id: str) -> bool:
        return any(entry.promoted for entry in self._opinions.get(id, ()))

    def _conclude_outcomes(self, id: str, outcomes: Sequence[ReceivedVerdict]) -> None:
        """Only a later outcome replaces an outcome. While no promotion stands, it is kept and waits."""
        out, standing, valid = self._out, self._out.standings.get(id), []
        in_play = any(p and p.state in (*PROMOTED, "held") for p in (standing, self._before.get(id)))
        in_play = in_play or any(entry.word for entry in outcomes)
        unapproved = Receipt("refused", "Only an approved proposal can be realised. Approve it first.")
        for entry in outcomes:
            if refusal := check_outcome(entry.verdict, entry.seen) if in_play else unapproved:
                out.tell([entry], refusal)
            else:
                valid.append(entry)
        if not valid:
            return
        last, _ = max(places(valid), key=lambda pair: (pair[1], -(pair[0].verdict.saving or 0)))
        out.tell(valid, Receipt("recorded", "Another outcome has replaced this one."))
        amount = amounts({last.seen.saving.per: last.verdict.saving or 0}, last.seen.currency)
        if standing and standing.state == "approved":
            out.tell([last], Receipt("recorded", f"The realised {last.seen.noun} is {amount}."), teaches=True)
            out.standings[id] = standing.but(
                state="realised",
                realised_saving=last.verdict.saving,
                verdicts=(*standing.verdicts, last.said),
            )
        else:
            kept = f"The outcome of {amount} is kept. It counts once the proposal is approved."
            out.tell([last], Receipt("held", kept))


def _disagreement(approval: ReceivedVerdict, objection: ReceivedVerdict) -> Receipt:
    """It names one verdict of each side, so that it stays short and the same however many join them."""
    sides = ", ".join(f"{entry.verdict.expert}: {entry.verdict.decision}" for entry in (approval, objection))
    if objection.seen.id != approval.seen.id:
        sides += f" on {objection.seen.id}, which is about the same {objection.seen.noun}"
    approver, objector = approval.verdict, objection.verdict
    cure = f"{objector.expert} must approve it, or {approver.expert} must reject it."
    who: tuple[str, ...] = (objector.expert, approver.expert)
    if approver.signer == objector.signer:
        cure, who = f"{approver.expert} must give one more verdict, to say which holds.", (approver.expert,)
    return Receipt("held", f"The verdicts disagree ({sides}), so nothing is promoted. {cure}", who)


def _because(entry: ReceivedVerdict) -> str:
    verdict = entry.verdict
    done = {"revise": "Sent back for revision"}.get(verdict.decision, verdict.decision.capitalize())
    reason = f" ({verdict.reason.replace('_', ' ')})" if verdict.reason else ""
    until = f" until {verdict.until}" if verdict.until and verdict.decision == "deferred" else ""
    return f"{done}{until} by {verdict.expert}{reason}{': ' if verdict.rationale else '.'}{verdict.rationale}"
