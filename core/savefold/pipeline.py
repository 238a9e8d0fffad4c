"""The whole method: the steps of a run, in order. A step writes nothing."""

from contextlib import nullcontext
from dataclasses import replace

from savefold.common.words import counted
from savefold.decide.continuity import with_known_ideas
from savefold.learn.fold import Fold, FoldQuery
from savefold.propose.admit import LEEWAY, admit, minimum_saving
from savefold.propose.offers import Offers
from savefold.propose.people import propose_by_people
from savefold.propose.price_rule import propose_by_price
from savefold.propose.rules import propose_by_catalogue
from savefold.review.review import option_candidates, programme_questions
from savefold.review.review import review as review_all
from savefold.run.conclude import conclude
from savefold.run.inputs import Inputs
from savefold.run.outcome import Outcome
from savefold.run.work import Done, Observer, Step, Work, walk


def read(work: Work) -> Done:
    evidence = work.inputs.sources.evidence
    minimum = minimum_saving(work.inputs.sources.method.minimum_saving, evidence.baseline)
    notes, lines = len(evidence.bundle.concepts), len(evidence.baseline.lines)
    summary = f"{counted(notes, 'note')}, {counted(lines, 'cost line')}"
    questions = evidence.questions + programme_questions(evidence.bundle)
    return Done(replace(work, evidence=evidence, minimum=minimum), summary, questions)


def propose(work: Work) -> Done:
    sources, consultation = work.inputs.sources, work.inputs.consultation
    evidence, minimum = sources.evidence, work.minimum * LEEWAY
    offers = (
        propose_by_people(evidence.bundle)
        + propose_by_price(evidence, sources.prices, minimum)
        + propose_by_catalogue(evidence, sources.catalogue, minimum)
        + Offers(tuple(option_candidates(evidence, sources.method.policy)))
    )
    if consultation:
        offers += Offers(consultation.candidates_on(evidence), rejections=consultation.rejections)
    return Done(replace(work, offers=offers), counted(len(offers.candidates), "measure"), offers.questions)


def fold(work: Work) -> Done:
    inputs = work.inputs
    if not inputs.sources.method.learning:
        return Done(replace(work, fold=Fold()), "learning is switched off")
    recalled = inputs.recall(FoldQuery.about(inputs.sources.evidence, work.offers.candidates))
    summary = f"{counted(len(inputs.decided), 'idea')} judged in this project"
    return Done(replace(work, fold=recalled), summary)


def validate(work: Work) -> Done:
    evidence, before = work.inputs.sources.evidence, work.inputs.shown_before
    admitted = admit(work.offers.candidates, evidence, work.fold, work.minimum, before)
    known = with_known_ideas(admitted.proposals, before, work.inputs.decided, evidence.baseline)
    admitted = admitted._replace(proposals=known)
    passed, rejected, small = map(len, admitted)
    summary = f"{passed} validated, {rejected} rejected, {small} too small"
    return Done(replace(work, admitted=admitted), summary)


def review(work: Work) -> Done:
    inputs, sources = work.inputs, work.inputs.sources
    added = inputs.consultation.findings if inputs.consultation else {}
    result = review_all(sources.evidence, work.admitted.proposals, added, sources.method.policy, inputs.today)
    return Done(replace(work, review=result), counted(len(result.findings), "finding"))


STEPS: tuple[Step, ...] = (read, propose, fold, validate, review)


def run(inputs: Inputs, observe: Observer = nullcontext) -> Outcome:
    return conclude(walk(Work(inputs), () if inputs.sources.gone else STEPS, observe))
