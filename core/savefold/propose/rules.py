"""Proposes what the catalogue's kinds find, and says why the nearest others did not fire."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from savefold.baseline.lines import Line
from savefold.catalogue.case import WorkedKind
from savefold.catalogue.facts import GroundedFact, example
from savefold.catalogue.formula import FormulaError
from savefold.catalogue.kinds import Catalogue
from savefold.catalogue.schema import Rule
from savefold.catalogue.survey import Survey, TriggerMatch
from savefold.common.values import Per
from savefold.common.words import amounts, counted, money, percent
from savefold.decide.cover import Cover
from savefold.propose.divide import as_part
from savefold.propose.offers import NearMiss, Offers, WantedFact
from savefold.propose.rule_measure import Draft, Unworkable, draft, failed_test, model_read
from savefold.validate.economics import economics
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate

MAX_NEAR_MISSES = 5
"""Of those that ask for a fact, and as many again of the others."""
_LINES_OFFERED = 12
_EVERYTHING = 0.9
_NEAR = 0.5
"""A saving of this share of the minimum is still worth a word."""


def propose_by_catalogue(
    evidence: ProjectEvidence,
    catalogue: Catalogue,
    minimum: float,
    cover: Cover | None = None,
    read: Sequence[GroundedFact] = (),
    most_asked: int = MAX_NEAR_MISSES,
) -> Offers:
    survey = Survey(
        catalogue, evidence.bundle, evidence.baseline, lambda line: evidence.bounds(line).cap == 0, read
    )
    found: list[Candidate | NearMiss] = []
    for rule in catalogue.kinds.values():
        if rule.kind.finder or rule.name in survey.muted or not rule.awake(survey.stated):
            continue
        try:
            found += [
                _with_readings(outcome, match)
                for match in survey.matches(rule)
                for outcome in _by_formula(match, survey, evidence, minimum, cover)
                if outcome
            ]
        except FormulaError as error:
            cure = f"Check the facts in {survey.file}, or guard the formula with a test under `when`."
            survey.notice(f"the kind `{rule.name}` was skipped, because {error}. {cure}", rule.file)
    misses = [x for x in found if isinstance(x, NearMiss)]
    return Offers(
        candidates=tuple(x for x in found if isinstance(x, Candidate)),
        near_misses=(
            *largest([miss for miss in misses if miss.needs], evidence, catalogue, most_asked),
            *largest([miss for miss in misses if not miss.needs], evidence, catalogue),
        ),
        notices=tuple(survey.notices.values()),
    )


def _with_readings(outcome: Candidate | NearMiss, match: TriggerMatch) -> Candidate | NearMiss:
    """A misread fact may be all that keeps a rule from firing."""
    if isinstance(outcome, Candidate) or not match.read:
        return outcome
    return outcome.but(reason=" ".join((outcome.reason, *model_read(match.read), "A stated fact would win.")))


def largest(
    misses: Sequence[NearMiss], evidence: ProjectEvidence, catalogue: Catalogue, most: int = MAX_NEAR_MISSES
) -> list[NearMiss]:
    """By what an answer could be worth over the horizon, or else by the cost of the lines."""

    def money_at_stake(miss: NearMiss) -> float:
        cost = math.fsum(evidence.baseline.by_id[line].cost for line in miss.lines)
        cost *= (catalogue.kinds[miss.kind].kind.typical if miss.needs else None) or 1
        return (miss.worth or cost) * (evidence.bundle.project.horizon_years if miss.per == "yearly" else 1)

    return sorted(misses, key=lambda miss: (-money_at_stake(miss), miss.kind, miss.lines))[:most]


def _by_formula(
    match: TriggerMatch, survey: Survey, evidence: ProjectEvidence, minimum: float, cover: Cover | None
) -> list[Candidate | NearMiss | None]:
    rule, missing = match.whole.rule, survey.missing(match)
    if match.obstacle:
        reason = match.obstacle
    elif not missing:
        try:
            return list(_by_share(match, survey, evidence, minimum, cover))
        except Unworkable as why:
            reason = str(why)
    elif possible := [case for case in match.cases() if not case.unmet()]:
        return [_ask(possible, missing, survey, evidence, minimum)]
    else:
        reason = failed_test(match.cases()[0])
    # Where the project has said nothing on the matter, its lines merely lack a sign of this kind.
    return [near_miss(rule, match.whole.lines, reason)] if rule.begun(survey.stated) or not missing else []


def _by_share(
    match: TriggerMatch, survey: Survey, evidence: ProjectEvidence, minimum: float, cover: Cover | None
) -> Iterator[Candidate | NearMiss | None]:
    """Where decisions cover some of the lines, the rest has to pay, and be large enough, by itself."""
    whole = draft(match, survey)
    shares = cover.shares(whole.candidate) if cover else []
    if len(shares) < 2:
        yield judged(whole, evidence, minimum)
        return
    for share in shares:
        part = draft(match, survey, share.lines)
        part = replace(part, candidate=as_part(part.candidate, share, shares))
        outcome = part.candidate if share.decision else judged(part, evidence, minimum)
        if isinstance(outcome, NearMiss):
            outcome = outcome.but(reason=f"Its other lines are decided already. {outcome.reason}")
        yield outcome


def near_miss(rule: Rule, lines: Sequence[Line], reason: str) -> NearMiss:
    ids = tuple(line.id for line in lines)
    return NearMiss(kind=rule.name, title=rule.title, reason=reason, lines=ids, per=lines[0].per)


def _ask(
    cases: Sequence[WorkedKind], missing: list[str], survey: Survey, evidence: ProjectEvidence, minimum: float
) -> NearMiss | None:
    rule, lines = cases[0].rule, [line for case in cases for line in case.lines]
    cost, savings = math.fsum(line.cost for line in lines), [case.likely_saving() for case in cases]
    if None not in savings and not any(rule.facts[name].names_lines for name in missing):
        worth, basis = math.fsum(filter(None, savings)), "The saving is known, but not whether it pays."
    elif typical := rule.kind.typical:
        total = money(cost, evidence.baseline.currency)
        worth, basis = cost * typical, f"A generic guess is {percent(typical)} of the lines' {total}."
    else:
        worth, basis = cost * rule.kind.limit, f"It can save {percent(rule.kind.limit)} of the lines at most."
    if worth <= 0 or (worth < minimum and not rule.begun(survey.stated)):
        return None
    if _out_of_place(rule, lines[0].per, evidence):
        return None
    worth = float(f"{worth:.2g}")
    facts = "; ".join(f'"{name}: {example(rule.facts[name])}" ({rule.facts[name].means})' for name in missing)
    where = survey.file if evidence.bundle.project.id else f'a {survey.file} with "type: project"'
    miss = near_miss(rule, lines, f"Add to the facts in {where}, with your own values: {facts}.")
    miss = miss.but(needs=tuple(missing), wanted=tuple(_wanted(name, rule, lines) for name in missing))
    # Where the lines are all of the bills, a share of them says nothing about this kind.
    if (
        None in savings
        and evidence.baseline.rows
        and cost > _EVERYTHING * (evidence.baseline.yearly_cost or cost)
    ):
        return miss
    return miss.but(reason=f"{miss.reason} {basis}", worth=worth, worth_basis=basis)


def _wanted(name: str, rule: Rule, lines: Sequence[Line]) -> WantedFact:
    fact = rule.facts[name]
    named = heapq.nlargest(_LINES_OFFERED, lines, key=lambda line: line.cost) if fact.names_lines else ()
    return WantedFact(
        **fact.model_dump(include={"type", "means", "most", "by_line"}),
        name=name,
        example=example(fact),
        lines={line.id: line.description for line in named},
    )


def judged(drafted: Draft, evidence: ProjectEvidence, minimum: float) -> Candidate | NearMiss | None:
    """The candidate, if it is in time, pays, and is large enough."""
    rule, measure, saving = drafted.rule, drafted.candidate.measure, drafted.saving
    project, currency = evidence.bundle.project, evidence.baseline.currency
    lines = [evidence.baseline.by_id[effect.line] for effect in measure.effects]
    per = "once" if measure.one_off else lines[0].per
    if saving < minimum * _NEAR:
        return None
    sums = economics(measure, saving, per, project)
    if sums.net_present_value <= 0:
        cost = money(measure.implementation_cost.likely, currency)
        loss = money(-sums.net_present_value, currency)
        upkeep = f" and {money(measure.upkeep, currency)} a year to keep up" if measure.upkeep else ""
        over = f" over {counted(sums.years, 'year')}" if per == "yearly" else ""
        why = f"costs {cost} to carry out{upkeep}, so it loses {loss}{over}"
    elif saving < minimum:
        why = "that is under the minimum saving"
    elif not (why := _out_of_place(rule, per, evidence)):
        return drafted.candidate
    amount = amounts({per: saving}, currency)
    return near_miss(rule, lines, f"It would save about {amount}, but {why}.")


def _out_of_place(rule: Rule, per: Per, evidence: ProjectEvidence) -> str:
    stage = evidence.bundle.project.stage
    if not rule.kind.suits(stage):
        return (
            f"the project's stage is {stage}, and this kind is for the {' or '.join(rule.kind.stages)} stage"
        )
    if rule.kind.per not in (None, per):
        return f'this kind is for costs with "recurs: {rule.kind.per}", and these have "recurs: {per}"'
    return ""
