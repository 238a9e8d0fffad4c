"""Turns the work into a packet, also when the run stopped early."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from savefold.baseline.series.breakdown import breakdowns, by_month
from savefold.bundle.data import Project
from savefold.bundle.navigate import context
from savefold.bundle.read import confidential_files
from savefold.common.problems import Notice
from savefold.common.words import counted, money
from savefold.decide.numbering import numbered
from savefold.decide.proposal import Proposal
from savefold.decide.resources import resources_of
from savefold.decide.standing import PASSING_REASONS, RUN_FAILED, UNANSWERED
from savefold.portfolio.project import Totals
from savefold.prices.outlook import Outlook, project_outlook
from savefold.propose.model.consultation import Consultation
from savefold.propose.offers import NearMiss
from savefold.run.awarded import Awarded, earlier_checks, earlier_outlook
from savefold.run.names import named_numbers
from savefold.run.outcome import Outcome
from savefold.run.packet import BaselineSummary, Note, Packet, Status
from savefold.run.work import Work
from savefold.validate.result import Claim, ValidatedProposal

_GONE = "The project's folder is no longer in bundles/."
_CLOSED = "The project is closed, so it gets no proposals. Outcomes can still be recorded."
_CHANGES_SHOWN = 12
_SMALL_SHOWN = 3


def outcome_of(
    work: Work, shown: tuple[Proposal, ...], hidden: tuple[Proposal, ...], totals: Totals, awarded: Awarded
) -> Outcome:
    inputs, method, evidence = work.inputs, work.inputs.sources.method, work.evidence
    name, consultation = inputs.sources.shown_name, inputs.consultation or Consultation()
    if work.life != "active":
        consultation = Consultation()
    about = _about(work)
    ideas = inputs.previous.numbered_ideas if inputs.previous else ()
    shown, ideas = numbered(shown, inputs.shown_before, ideas)
    listed = {p.id for p in shown}
    unseen = {p.id: p for p in hidden if p.id not in listed}
    baseline = _baseline(work, consultation)
    baseline = baseline.but(
        notices=(*baseline.notices, *_decided_already(unseen.values(), work), *_to_check(shown))
    )
    before_award = earlier_outlook(inputs.previous, about.currency)
    packet = Packet(
        project=name,
        life=work.life,
        title=about.title,
        run=inputs.run,
        at=inputs.at,
        status=_status(work, consultation),
        stop=work.failure or consultation.stop,
        currency=about.currency,
        locale=about.locale,
        confidential=about.confidential,
        baseline=baseline,
        outlook=awarded.outlook(_outlook(work), before_award),
        award=awarded.summary,
        unchecked=work.offers.unchecked if work.finished and not awarded.summary else (),
        proposals=shown,
        combined_saving=totals.combined,
        totals=totals,
        rejections=work.offers.rejections + work.admitted.rejections,
        near_misses=(*work.offers.near_misses, *_too_small(work)),
        findings=tuple(finding for finding in work.review.findings if finding.subject not in unseen),
        options=work.review.options,
        programme=work.review.programme,
        receipts=inputs.turned_away,
        lessons=work.fold.lessons_for(shown),
        changes=tuple(_changes(inputs.previous.packet, baseline, shown)) if inputs.previous else (),
        context=tuple(
            Note(file=note.file, title=note.title, stale=note.stale(inputs.today))
            for note in (context(evidence.bundle) if evidence and evidence.bundle.concepts else ())
        ),
        two_experts_above=method.policy.two_experts_above,
        experts_listed=method.experts_listed,
    )
    notes = evidence.bundle.concepts.values() if evidence else ()
    dates = [*(p.until for p in shown if p.state == "deferred"), *(note.stale_from for note in notes)]
    still_open = (
        work.finished and evidence and not evidence.award and evidence.bundle.project.stage != "contracted"
    )
    return Outcome(
        price_checks=() if still_open else earlier_checks(inputs.previous),
        outlook=None if packet.outlook and not packet.award else before_award,
        awarded_prices=awarded.prices,
        packet=packet,
        hidden=hidden,
        numbered_ideas=ideas,
        named_numbers=named_numbers(packet, inputs, evidence),
        lineage=evidence.lineage if evidence else inputs.sources.lineage,
        trace=work.trace,
        fold=work.fold,
        learnt_headers=evidence.baseline.learnt_headers if evidence else {},
        wake_on=min((day for day in dates if day and inputs.today < day < date.max), default=None),
        confidential_files=confidential_files(evidence.bundle) if evidence else (),
    )


def reviewed(proposal: ValidatedProposal, work: Work) -> Proposal:
    """With its gate, its findings and its chance of acceptance."""
    gate, chance = work.review.gates[proposal.id], work.fold.assess(proposal)
    offer = Proposal(
        **dict(proposal),
        gate=gate.decision,
        gate_reasons=gate.reasons,
        roles=gate.roles,
        findings=work.review.by_proposal.get(proposal.id, ()),
        acceptance=chance.acceptance,
        chance_supported=chance.supported,
        moved_by=chance.moved_by,
        resources=resources_of(proposal, work.evidence.baseline.by_id) if work.evidence else (),
    )
    assert work.evidence
    return (
        offer.but(negotiable=True)
        if offer.price_check and work.evidence.bundle.project.stage != "estimate"
        else offer
    )


def _outlook(work: Work) -> Outlook | None:
    """An estimate has one. So has a project with an award, at whatever stage, to set that beside."""
    evidence, sources = work.evidence, work.inputs.sources
    if evidence is None or work.failure or work.questions or evidence.baseline.questions:
        return None
    if evidence.bundle.project.stage != "estimate" and not evidence.award:
        return None
    return project_outlook(evidence.bundle, evidence.baseline, sources.prices)


def _status(work: Work, consultation: Consultation) -> Status:
    if work.failure:
        return "failed"
    if work.questions:
        return "needs_input"
    return "stopped" if consultation.stop else "complete"


class _About(NamedTuple):
    title: str
    currency: str | None = None
    locale: str | None = None
    confidential: bool = True


def _about(work: Work) -> _About:
    """A bundle that was not read keeps the names that it had, and counts as confidential."""
    if work.evidence:
        bundle = work.evidence.bundle
        return _About(
            bundle.project.title, work.evidence.baseline.currency, bundle.project.locale, bundle.closed
        )
    if previous := work.inputs.previous:
        return _About(previous.packet.title, previous.packet.currency, previous.packet.locale)
    return _About(work.inputs.sources.shown_name)


def _baseline(work: Work, consultation: Consultation) -> BaselineSummary:
    if work.evidence is None:
        return BaselineSummary(notices=(Notice(message=_GONE),) if work.inputs.sources.gone else ())
    baseline, closed = work.evidence.baseline, (Notice(message=_CLOSED),) if work.life == "closed" else ()
    return BaselineSummary(
        total=None if baseline.total is None or baseline.questions else float(baseline.total),
        totals={} if baseline.questions else {per: float(total) for per, total in baseline.totals.items()},
        yearly_cost=baseline.yearly_cost,
        by_month=by_month(baseline),
        series=None if baseline.questions else baseline.series,
        breakdowns=breakdowns(baseline),
        line_count=len(baseline.as_read),
        files=tuple(
            sorted({line.source.file for line in baseline.lines} | {each.file for each in baseline.accounts})
        ),
        questions=work.questions,
        notices=closed
        + work.evidence.bundle.notices
        + baseline.notices
        + work.offers.notices
        + consultation.notices,
    )


def _decided_already(unseen: Iterable[Proposal], work: Work) -> Iterator[Notice]:
    """Whoever wrote a measure must be able to see why it is not on offer."""
    for offer in unseen:
        decision = work.cover.decision_on(offer) if work.cover and offer.origin == "person" else None
        if decision and decision.measure != offer.measure and not offer.beside:
            yield Notice(
                message=f"{offer.source}.md is not offered on lines that are decided: it is the same idea "
                f"as {decision.id}, which is {decision.state}.",
                file=f"{offer.source}.md",
            )


def _to_check(shown: Iterable[Proposal]) -> Iterator[Notice]:
    """Approved proposals come low in a packet, where a flag alone would be missed."""
    approved = (p for p in shown if p.state == "approved")
    flagged = [
        (p, flag) for p in approved for flag in p.flags if flag.kind in ("shrunk", "absent", "unquoted")
    ]
    for proposal, flag in heapq.nlargest(_CHANGES_SHOWN, flagged, key=lambda pair: pair[0].saving.p50):
        yield Notice(message=f'"{proposal.title}" ({proposal.id}) is approved. {flag.message}')


def _too_small(work: Work) -> Iterator[NearMiss]:
    for small in heapq.nlargest(_SMALL_SHOWN, work.admitted.too_small, key=lambda p: p.saving.p50):
        if small.saving.p50 > 0:
            reason = f"Its likely amount is below the minimum of {money(work.minimum, small.currency)}."
            about = {"kind": small.kind or "", "title": small.title, "lines": small.lines}
            yield NearMiss(**about, reason=reason, worth=small.saving.p50, per=small.saving.per)


def successors(standing: Sequence[Proposal]) -> dict[Claim, str]:
    """The proposal that has each claim now. One that is open goes before one that is decided."""
    return {claim: p.id for p in sorted(standing, key=lambda p: p.state == "open") for claim in p.claims}


def why_gone(work: Work, successors: Mapping[Claim, str], proposal: Proposal) -> str:
    if work.inputs.sources.gone:
        return _GONE
    if work.life == "closed":
        return "The project is closed."
    if work.evidence is None or work.failure:
        return RUN_FAILED
    if work.questions:
        return UNANSWERED
    successor = min((successors[claim] for claim in proposal.claims if claim in successors), default=None)
    replaced = f" It is replaced by {successor}." if successor else ""
    if work.evidence.digest_of(proposal.lines) != proposal.lines_digest:
        return f"Its cost lines changed.{replaced}"
    if successor:
        return f"Its wording or figures changed.{replaced}"
    return _why_not_offered(work, work.evidence.bundle.project, proposal)


def _why_not_offered(work: Work, project: Project, proposal: Proposal) -> str:
    """Although its lines are as they were."""
    for rejection in work.offers.rejections + work.admitted.rejections:
        if (rejection.source, rejection.title) == (proposal.source, proposal.title):
            return f"The validator now rejects it. {rejection.reason}"
        if rejection.fact and any(cited.fact == rejection.fact for cited in proposal.evidence):
            return f"{rejection.title} has lapsed. {rejection.reason}"
    if any(small.claims & proposal.claims for small in work.admitted.too_small):
        return f"Its {proposal.noun} is now below the minimum of {money(work.minimum, proposal.currency)}."
    if proposal.price_check and project.stage == "contracted":
        return "Its price has been agreed."
    if proposal.kind in project.muted:
        return "Its kind is muted in this project."
    return {
        "person": f"{proposal.source}.md was removed or deprecated, or names other lines now.",
        "rule": "Its rule no longer fires: the facts, the constraints or the shared data changed.",
        "model": "The model no longer proposes it.",
    }[proposal.origin]


def _new_state(proposal: Proposal) -> str:
    if proposal.state == "withdrawn" and proposal.state_reason in PASSING_REASONS:
        return "set aside for now"
    return "up for revision" if proposal.state == "revise" else f"now {proposal.state}"


def _changes(before: Packet, baseline: BaselineSummary, shown: Sequence[Proposal]) -> Iterator[str]:
    if months := [
        month for month in baseline.by_month if month not in before.baseline.by_month and baseline.series
    ]:
        which = counted(len(months), "month") if months[2:] else " and ".join(months)
        yield f"Bills have arrived for {which}."
    for per, total in baseline.costs.items():
        if (old := before.baseline.costs.get(per)) not in (None, total):
            which = "yearly baseline" if per == "yearly" else "baseline"
            yield f"The {which} went from {money(old or 0)} to {money(total)}."
    earlier = {proposal.id: proposal for proposal in before.proposals}
    moved = [(earlier.get(p.id), p) for p in shown]
    moved = [
        (old, new) for old, new in moved if not old or (old.state, old.saving) != (new.state, new.saving)
    ]
    # New figures give a new id, which to a reader is one change and not two.
    gone = {
        (old.title, old.claims): old
        for old, new in moved
        if old and old.state == "open" and new.state == "withdrawn"
    }
    replaced = {
        new.id: gone[key]
        for old, new in moved
        if gone and not old and (key := (new.title, new.claims)) in gone
    }
    told = {old.id for old in replaced.values()}
    moved = [(old or replaced.get(new.id), new) for old, new in moved if new.id not in told]
    for was, now in moved[:_CHANGES_SHOWN]:
        if was and was.id != now.id:
            figures = f"{money(now.saving.p50)} in place of {money(was.saving.p50)}"
            yield f'"{now.title}" has a new version, at {figures}.'
        elif was and was.state == now.state:
            yield f'"{now.title}" went from {money(was.saving.p50)} to {money(now.saving.p50)}.'
        elif was:
            yield f'"{now.title}" is {_new_state(now)}.'
        else:
            yield f'"{now.title}" is new.'
    for state, count in Counter(now.state for _, now in moved[_CHANGES_SHOWN:]).items():
        yield f"{counted(count, 'more proposal')} changed, now {state}."
