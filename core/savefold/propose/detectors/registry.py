"""To add a detector, write its module, enter it in `DETECTORS`, and give it a kind in the catalogue."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from savefold.baseline.lines import Line
from savefold.catalogue.kinds import UNTOUCHABLE
from savefold.catalogue.schema import Finder, Rule
from savefold.common.collector import collector_paused
from savefold.common.problems import Notice
from savefold.common.text import plain
from savefold.common.values import Range
from savefold.common.words import counted, listed
from savefold.decide.cover import Cover
from savefold.propose.detectors.cost_jump import cost_jumps
from savefold.propose.detectors.detection import Detection, Detections, Searched, name_of
from savefold.propose.detectors.no_use import paid_for_no_use
from savefold.propose.detectors.overstated import overstated_amounts
from savefold.propose.detectors.price_above_peers import prices_above_peers
from savefold.propose.detectors.price_rise import price_rises
from savefold.propose.detectors.repeated_payment import repeated_payments
from savefold.propose.detectors.repeated_rows import repeated_rows
from savefold.propose.offers import NearMiss, Offers, ProposerInputs
from savefold.propose.rule_measure import Draft, cite_source, measure_of
from savefold.propose.rules import judged, largest, near_miss
from savefold.validate.measure import Candidate, Effect, Lever

MAX_UNDECIDED = 200
"""Of one kind. The others follow as these are decided."""
_LONGEST_SUBJECT = 200


class Detector(NamedTuple):
    search: Callable[[Searched], Iterable[Detection]]
    minimum: float = 1
    """Its share of the default minimum saving. What one letter recovers is worth it when it is small."""


DETECTORS: dict[Finder, Detector] = {
    "duplicates": Detector(lambda each: chain(repeated_payments(each), repeated_rows(each)), minimum=0.01),
    "overstated_amounts": Detector(overstated_amounts),
    "no_use": Detector(paid_for_no_use, minimum=0.01),
    "price_rises": Detector(price_rises),
    "prices_above_peers": Detector(prices_above_peers),
    "cost_jumps": Detector(cost_jumps),
}


def propose_by_detectors(given: ProposerInputs) -> Offers:
    offers = Offers()
    for rule in given.catalogue.kinds.values():
        if rule.kind.finder and rule.name not in given.evidence.bundle.project.muted:
            offers += _offers(rule, DETECTORS[rule.kind.finder], _found(rule.kind.finder, given), given)
    return replace(offers, near_misses=tuple(largest(offers.near_misses, given.evidence, given.catalogue)))


def detector_limit(given: ProposerInputs, kind: str, line: Line, lever: Lever) -> float | None:
    """The kind's own limit, on the lines that its detector finds. Naming the kind raises no other's."""
    rule = given.catalogue.kinds.get(plain(kind))
    if not rule or not rule.kind.finder or lever != rule.kind.lever:
        return None
    in_time = given.evidence.bundle.project.stage in rule.kind.stages
    return rule.kind.limit if in_time and line.id in _found(rule.kind.finder, given).line_ids else None


def _found(finder: Finder, given: ProposerInputs) -> Detections:
    baseline = given.evidence.baseline
    if id(baseline) not in given.searches:
        given.searches[id(baseline)] = _searched(given)
    searched = given.searches[id(baseline)]
    if finder not in searched.found:
        with collector_paused():
            searched.found[finder] = Detections(list(_told_apart(DETECTORS[finder].search(searched))))
    return searched.found[finder]


def _told_apart(detections: Iterable[Detection]) -> Iterator[Detection]:
    """People name a proposal by its title. A further one on the same subject also gives its line's id."""
    seen = set()
    for found in detections:
        subject = found.subject[:_LONGEST_SUBJECT]
        yield replace(found, subject=subject + f" ({found.shares[0][0].id})" * (subject in seen))
        if not found.dismissed:
            seen.add(subject)


def _offers(rule: Rule, detector: Detector, detections: Detections, given: ProposerInputs) -> Offers:
    minimum = given.minimum * (1 if given.minimum_is_set else detector.minimum)
    decided, undecided, misses = [], [], []
    for found in detections.all:
        if found.dismissed:
            if found.amount >= given.minimum:
                lines = [line for line, _ in found.shares]
                misses.append(near_miss(rule, lines, f"{found.workings} {found.dismissed}"))
        elif isinstance(outcome := judged(_draft(rule, found), given.evidence, minimum), NearMiss):
            misses.append(outcome)
        elif outcome and given.cover and given.cover.decision_on(outcome):
            decided.append(_named_for_the_rest(outcome, rule, found, given.cover))
        elif outcome:
            undecided.append((found.amount, outcome))
    shown = [candidate for _, candidate in heapq.nlargest(MAX_UNDECIDED, undecided, key=lambda pair: pair[0])]
    notices = []
    if rest := len(undecided) - len(shown):
        message = f"{rule.title}: the {MAX_UNDECIDED} largest are shown. {counted(rest, 'smaller one')}"
        notices.append(Notice(message=f"{message} will follow as these are decided.", file=rule.file))
    own = () if given.minimum_is_set or detector.minimum == 1 else (rule.name,)
    return Offers((*shown, *decided), tuple(misses), notices=tuple(notices), own_minimum=own)


def _named_for_the_rest(candidate: Candidate, rule: Rule, found: Detection, cover: Cover) -> Candidate:
    """Where decisions cover some of its lines, only the others are offered, and the title must say which."""
    shares = cover.shares(candidate)
    rest = next((share.lines for share in shares if not share.decision), None)
    if not rest:
        return candidate
    subject = listed([name_of(line) for line, _ in found.shares if line.id in rest], most=3)
    return candidate.but(measure=candidate.measure.but(title=f"{rule.title}: {subject[:_LONGEST_SUBJECT]}"))


def _searched(given: ProposerInputs) -> Searched:
    """Safety, taxes and grants are searched only for what is not owed."""
    baseline, groups_of = given.evidence.baseline, given.catalogue.matcher.groups_of
    lasting = (line for line in baseline.lines if line.charges and line.cost > 0 and not line.has_stopped)
    return Searched(baseline, [line for line in lasting if UNTOUCHABLE not in groups_of(line)])


def _draft(rule: Rule, found: Detection) -> Draft:
    effects = [
        Effect(
            line=line.id,
            lever=rule.kind.lever,
            reduction=Range.exactly(min(round(share, 12), rule.kind.limit)),
        )
        for line, share in found.shares
    ]
    candidate = Candidate(
        measure=measure_of(rule, effects, title=f"{rule.title}: {found.subject}"),
        origin="rule",
        source=rule.file,
        basis="suspected" if found.innocent_readings else "project",
        innocent_readings=tuple(found.innocent_readings),
        fitted=True,
        workings=found.workings,
        evidence=(*found.evidence, cite_source(rule)),
    )
    return Draft(rule, candidate, found.amount)
