"""The whole method: the steps of a run, in order. No step writes anything."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.decide.standing import beside_decisions, following_lines, ranked, with_known_ideas, withdrawn
from savefold.learn.fold import FoldQuery
from savefold.portfolio.project import project_totals
from savefold.programme.programme import programme_questions
from savefold.propose.admit import LEEWAY, admit, minimum_saving
from savefold.propose.model.consultation import Stop
from savefold.propose.registry import all_limits, all_offers
from savefold.review.review import review
from savefold.run.conclude import outcome_of, reviewed, why_gone
from savefold.run.inputs import Inputs, Sources
from savefold.run.outcome import Outcome
from savefold.run.work import Halted, Observer, Work
from savefold.validate.evidence import ProjectEvidence


def read(sources: Sources) -> ProjectEvidence:
    """From files to notes and cost lines, with the limits that measures on those lines must keep."""
    bundle = read_bundle(sources.project, sources.files, sources.refused)
    evidence = ProjectEvidence(bundle, read_baseline(bundle, sources.headers), (), sources.method.simulation)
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
            work.questions = evidence.questions + programme_questions(evidence.bundle)
        with work.step("propose", observe):
            work.offers = all_offers(sources.for_proposers(evidence, work.minimum * LEEWAY, consultation))
            work.questions = work.offers.questions
        with work.step("fold", observe):
            if sources.method.learning:
                work.fold = inputs.recall(FoldQuery.about(evidence, work.offers.candidates))
        with work.step("validate", observe):
            admitted = admit(work.offers.candidates, evidence, work.fold, work.minimum, inputs.shown_before)
            known = with_known_ideas(
                admitted.proposals, inputs.shown_before, inputs.decided, evidence.baseline
            )
            work.admitted = admitted._replace(proposals=known)
        with work.step("review", observe):
            added = consultation.findings if consultation else {}
            work.review = review(evidence, known, added, sources.method.policy, inputs.today)
    return _conclude(work)


def _conclude(work: Work) -> Outcome:
    """Also after a halt, as earlier decisions still stand and count."""
    inputs, decided, before = work.inputs, work.inputs.decided, work.inputs.shown_before
    offered = [reviewed(proposal, work) for proposal in work.admitted.proposals if work.finished]
    if work.evidence and work.finished:
        decided = tuple(following_lines(decided, offered, before, work.evidence.baseline))
    standing, hidden = beside_decisions(offered, decided, inputs.today)
    shown = (*ranked(standing), *withdrawn(before, standing, partial(why_gone, work), bool(offered)))
    totals = project_totals(inputs.sources.project, shown, inputs.sources.method.simulation)
    return outcome_of(work, shown, hidden, totals)


def failed(inputs: Inputs, message: str) -> Outcome:
    """The outcome of a run that met a fault."""
    return _conclude(Work(inputs, failure=Stop(cause="fault", message=message)))
