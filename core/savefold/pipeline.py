"""The whole method: the steps of a run, in order. No step writes anything."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.decide.adopt import with_keys
from savefold.decide.cover import Cover
from savefold.decide.later_bills import LaterBills
from savefold.decide.measured import with_measured
from savefold.decide.proposal import Comparison, Proposal
from savefold.decide.standing import beside_decisions, ranked, still_standing, withdrawn
from savefold.learn.fold import FoldQuery
from savefold.portfolio.project import project_totals
from savefold.prices.bids.award_file import read_award
from savefold.programme.programme import programme_questions
from savefold.propose.admit import LEEWAY, admit, minimum_saving
from savefold.propose.model.budget import Stop
from savefold.propose.registry import all_limits, all_offers
from savefold.review.review import review
from savefold.run.awarded import Awarded, as_before_award, called_as_before, knowing_itself
from savefold.run.conclude import outcome_of, reviewed, successors, why_gone
from savefold.run.inputs import Inputs, Sources
from savefold.run.outcome import Outcome
from savefold.run.packet import overtaken_by
from savefold.run.work import Halted, Observer, Work
from savefold.validate.evidence import ProjectEvidence, project_evidence


def read(sources: Sources) -> ProjectEvidence:
    """From files to notes and cost lines, with the limits that measures on those lines must keep."""
    bundle = read_bundle(sources.shown_name.rpartition("/")[2], sources.files, sources.refused)
    bundle = replace(bundle, name=sources.project, folder_names=sources.folder_names, cache=sources.cache)
    bundle, lineage = sources.lineage.with_folders_of(bundle)
    award = read_award(bundle)
    bundle = knowing_itself(bundle, award, sources.prices)
    baseline, line_facts = (
        read_baseline(bundle, sources.headers),
        sources.catalogue.line_facts(bundle.project),
    )
    evidence = project_evidence(bundle, baseline, lineage, line_facts)
    evidence = replace(evidence, simulation=sources.method.simulation, award=award)
    return replace(evidence, kind_limits=all_limits(sources.for_proposers(evidence)))


def run(
    inputs: Inputs, observe: Observer = nullcontext, read: Callable[[Sources], ProjectEvidence] = read
) -> Outcome:
    """A caller that needs the same sources again passes `functools.cache(read)`, so they are read once."""
    work, sources, consultation = Work(inputs), inputs.sources, inputs.consultation
    if sources.gone:
        return _conclude(work)
    with suppress(Halted):
        with work.step("read", observe):
            work.evidence = evidence = read(sources)
            work.minimum = minimum_saving(sources.method.minimum_saving, evidence.baseline)
            if work.life == "active":
                work.questions = evidence.questions + programme_questions(evidence.bundle)
        with work.step("propose", observe):
            work.cover = cover = Cover(_decided(inputs), evidence, inputs.today)
            work.offers = all_offers(
                sources.for_proposers(evidence, work.minimum * LEEWAY, consultation, cover)
            )
            work.questions = work.offers.questions
        with work.step("fold", observe):
            if sources.method.learning:
                work.fold = inputs.recall(FoldQuery.about(evidence, work.offers.candidates))
        with work.step("validate", observe):
            before = () if inputs.reprice else inputs.shown_before
            work.admitted = admit(work.offers, evidence, work.fold, work.minimum, before)
            admitted = as_before_award(work.admitted.proposals, inputs.previous, evidence)
            work.admitted = work.admitted._replace(proposals=admitted)
        with work.step("review", observe):
            proposals = work.admitted.proposals
            added = consultation.findings_on(proposals) if consultation else {}
            work.review = review(evidence, proposals, added, sources.method.policy, inputs.today)
    return _conclude(work)


def _conclude(work: Work) -> Outcome:
    """Also after a halt, as earlier decisions still stand and count."""
    inputs, decided, before = work.inputs, _decided(work.inputs), work.inputs.shown_before
    offered = [reviewed(proposal, work) for proposal in work.admitted.proposals if work.finished]
    offered = called_as_before(offered, inputs.previous, work.evidence)
    if work.finished and work.cover and work.evidence and not work.evidence.baseline.questions:
        standing, hidden = beside_decisions(offered, decided, work.cover, work.evidence)
    else:
        standing, hidden = still_standing(decided, before, work.life == "active"), ()
    standing = with_measured(standing, _comparer(work, standing))
    gone = withdrawn(before, standing, partial(why_gone, work, successors(standing)), bool(offered))
    awarded = Awarded(inputs, work.evidence)
    shown = awarded.scored((*ranked(standing), *gone), inputs.previous)
    aside = overtaken_by(awarded.summary, shown) if work.finished else {p.id for p in shown}
    totals = project_totals(inputs.sources.project, shown, inputs.sources.method.simulation, aside)
    return outcome_of(work, shown, hidden, totals, awarded)


def _comparer(work: Work, standing: Sequence[Proposal]) -> Callable[[Proposal], Comparison | None]:
    """While the files cannot be read, the last comparison stands."""
    if work.evidence is None or work.evidence.baseline.questions:
        earlier = {proposal.id: proposal.comparison for proposal in work.inputs.shown_before}
        return lambda proposal: earlier.get(proposal.id)
    return LaterBills(standing, work.evidence).comparison


def _decided(inputs: Inputs) -> list[Proposal]:
    return [with_keys(proposal, inputs.sources.lineage) for proposal in inputs.decided]


def failed(inputs: Inputs, message: str) -> Outcome:
    """The outcome of a run that met a fault."""
    return _conclude(Work(inputs, failure=Stop(cause="fault", message=message)))
