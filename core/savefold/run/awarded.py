"""Closes the loop: what a project's award shows of its price checks, and adds to the history."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from savefold.baseline.lines import Line
from savefold.bundle.read import Bundle, confidential_files
from savefold.common.text import plain
from savefold.common.words import money
from savefold.decide.measured import with_measured
from savefold.decide.proposal import Compared, Comparison, Proposal
from savefold.prices.award import Award, AwardedEstimate, same_scope
from savefold.prices.bids.award_file import AwardFile
from savefold.prices.outlook import Outlook
from savefold.prices.price_file import AwardedPrices, agreed_prices, award_file, price_of
from savefold.prices.reference import KIND, PriceReference
from savefold.run.inputs import Inputs
from savefold.run.outcome import Outcome
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.explain import cite
from savefold.validate.result import ValidatedProposal

_AFTER = "Award"
_AGREED = "Its price has been agreed."


def knowing_itself(bundle: Bundle, award: AwardFile | None, prices: PriceReference) -> Bundle:
    """With the name under which the history has its own contract, which is no comparable for it."""
    if not (award and award.tender and prices.size):
        return bundle
    own = AwardedPrices(titles=(), prices=tuple(agreed_prices(replace(award.tender, date=date.max))))
    marks = award_file(award.file, own).contracts["mark"].tolist()
    twins = [prices.history.marks[mark] for mark in marks if mark in prices.history.marks]
    return replace(bundle, folder_names=(*twins, *(bundle.folder_names or [bundle.name])))


def _is_check(proposal: ValidatedProposal) -> bool:
    return proposal.kind == KIND and proposal.origin == "rule"


def earlier_checks(previous: Outcome | None) -> tuple[Proposal, ...]:
    """The price checks as they last stood while prices were still open."""
    if previous is None:
        return ()
    return previous.price_checks or tuple(filter(_is_check, previous.offered.values()))


def as_before_award(
    admitted: Sequence[ValidatedProposal], previous: Outcome | None, evidence: ProjectEvidence
) -> tuple[ValidatedProposal, ...]:
    """A forecast that moved once its outcome was known could not be scored."""
    if not (evidence.award and (checks := earlier_checks(previous))):
        return tuple(admitted)
    project = evidence.bundle.project
    kept = (
        ValidatedProposal(**{name: getattr(check, name) for name in ValidatedProposal.model_fields})
        for check in (() if project.stage == "contracted" or KIND in project.muted else checks)
        if evidence.digest_of(check.lines) == check.lines_digest
    )
    return (*(proposal for proposal in admitted if not _is_check(proposal)), *kept)


def called_as_before(
    offered: Sequence[Proposal], previous: Outcome | None, evidence: ProjectEvidence | None
) -> list[Proposal]:
    """Once prices are agreed, no later stage turns an estimate's headroom into a saving."""
    was = {p.id: p.negotiable for p in earlier_checks(previous)} if evidence and evidence.award else {}
    return [p.but(negotiable=was[p.id]) if p.id in was else p for p in offered]


class Awarded:
    """The award of one run. Without one, or while it is in doubt, it measures nothing."""

    def __init__(self, inputs: Inputs, evidence: ProjectEvidence | None) -> None:
        self._evidence, self._estimate = evidence, None
        before = inputs.previous.packet.award if inputs.previous else None
        self._shown = inputs.previous.packet.outlook if inputs.previous else None
        self.summary: Award | None = None if evidence else before
        self.prices: AwardedPrices | None = None
        if not evidence or not (award := evidence.award):
            return
        bundle, baseline, tender = evidence.bundle, evidence.baseline, award.tender
        if tender is None:
            self.summary = Award(questions=award.questions)
            return
        notices = list(award.remarks)
        if tender.date is None:
            tender = replace(tender, date=(before.date if before else None) or inputs.today)
            notices.append(
                f"It states no date, so it is dated {tender.date}, when it was first read. "
                "A `costs` concept with `file` and `date` corrects that."
            )
        if tender.currency and baseline.currency and tender.currency != baseline.currency:
            message = (
                f"It is in {tender.currency} and the estimate in {baseline.currency}, so it is not used."
            )
            self.summary = Award(
                file=award.file, notices=(f"{message} Convert it, or state its `currency`.",)
            )
            return
        self._estimate = estimate = AwardedEstimate(tender, bundle, baseline, inputs.sources.prices)
        if not bundle.secret and award.file not in confidential_files(bundle):
            self.prices = estimate.for_history(inputs.sources.shown_name.rpartition("/")[2], award.titles)
        joins = self.prices is not None
        self.summary = estimate.summary().but(file=award.file, notices=tuple(notices), joins_history=joins)

    def outlook(self, fresh: Outlook | None, earlier: Outlook | None) -> Outlook | None:
        """Like the price checks, it stays as it was forecast before the award, or else beside it."""
        if fresh is None or self.summary is None:
            return fresh
        if earlier and earlier.award:
            if earlier.estimate != fresh.estimate:
                since = f"This was forecast before the award. The baseline is now {money(fresh.estimate)}."
                earlier = earlier.but(workings=(*earlier.workings, since))
            fresh = earlier
        elif self._estimate and self._estimate.repeats_baseline:
            reason = "The baseline has the awarded prices, so no award is forecast."
            fresh = Outlook(estimate=fresh.estimate, workings=(reason,))
        elif self._shown and self._shown.award and self._shown.estimate == fresh.estimate:
            fresh = self._shown
        return fresh.but(awarded=self.summary.total)

    def scored(self, shown: tuple[Proposal, ...], previous: Outcome | None) -> tuple[Proposal, ...]:
        """Whatever their state, and with the checks that went when the project was contracted or closed."""
        if self._evidence is None or self._evidence.baseline.questions:
            return shown
        if self._estimate is None:
            return tuple(p.but(measured=None, comparison=None) if _by_award(p) else p for p in shown)
        listed = {proposal.id for proposal in shown}
        earlier = earlier_checks(previous)
        lapsed = [p.but(state="withdrawn", state_reason=_AGREED) for p in earlier if p.id not in listed]
        # Of a line's withdrawn checks only the last is scored, and none beside one that stands.
        standing = {key for p in shown if p.state != "withdrawn" and _is_check(p) for key in p.line_keys}
        last = {p.id for p in earlier if standing.isdisjoint(p.line_keys)}
        everything = (*shown, *(p for p in lapsed if p.id in last))
        checks = [
            p for p in everything if plain(p.kind or "") == KIND and (p.state != "withdrawn" or p.id in last)
        ]
        measured = {p.id: p for p in with_measured(checks, self._comparison)}
        return tuple(measured.get(p.id, p) for p in everything)

    def _comparison(self, proposal: Proposal) -> Comparison | None:
        """None where the scope of one of its lines changed."""
        assert self._evidence and self._estimate and self.summary
        rows, steps = [], []
        for key in sorted(proposal.line_keys):
            line = self._evidence.line_with(key)
            awarded = self._estimate.awarded_lines.get(line.id) if line else None
            if not (line and line.quantity and awarded and same_scope(float(line.quantity), awarded)):
                return None
            cost = _cost_as_checked(proposal, line, key)
            quantity, price = float(line.quantity) * line.to_year, price_of(awarded)
            rows.append(
                Compared(subject=line.description, before=round(cost, 2), after=round(quantity * price, 2))
            )
            steps.append(
                f"{quantity:,.10g} {line.unit or 'units'} x ({cost / quantity:,.6g} estimated - "
                f"{price:,.10g} awarded in {awarded.source})"
            )
        saving = round(math.fsum(row.before - row.after for row in rows), 2)
        workings = f"{' + '.join(steps)} = {money(saving)}."
        return Comparison(saving=saving, before="Estimate", after=_AFTER, rows=tuple(rows), workings=workings)


def _by_award(proposal: Proposal) -> bool:
    return proposal.comparison is not None and proposal.comparison.after == _AFTER


def _cost_as_checked(proposal: Proposal, line: Line, key: str) -> float:
    """An author may have taken the check's advice since. If the quantity has changed too, it is today's."""
    quantity = cite(line).quote.rpartition(" x ")[0]
    if any(cited.kind == "line" and cited.quote.startswith(f"{quantity} x ") for cited in proposal.evidence):
        return next(impact.cost for impact in proposal.impacts if impact.line_key == key)
    return line.cost


def earlier_outlook(previous: Outcome | None, currency: str | None) -> Outlook | None:
    """As it last stood while there was no award."""
    if previous is None or previous.packet.currency != currency:
        return None
    return previous.outlook if previous.packet.award else previous.packet.outlook or previous.outlook
