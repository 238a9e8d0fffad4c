"""Is it worth its cost, and is the saving as large as it looks?"""

import math
from collections.abc import Iterator
from itertools import groupby

from savefold.common.words import listed, money, percent
from savefold.method import Policy
from savefold.programme.programme import MOST_CITED
from savefold.review.case import SLACK, ProgrammeUnderReview, ProposalUnderReview
from savefold.review.findings import Finding, Severity


def on_programme(programme: ProgrammeUnderReview, policy: Policy) -> Iterator[Finding]:
    currency = programme.currency
    for item in programme.initiatives.values():
        cost = money(item.annual_cost, currency)
        if item.annual_value is not None and (loss := item.annual_cost - item.annual_value) > 0:
            severity: Severity = "high" if round(loss, 6) > policy.large_loss else "medium"
            message = (
                f"{item.title} costs {cost} a year, {money(loss, currency)} more than "
                f"its value of {money(item.annual_value, currency)}."
            )
            evidence = programme.cite(item.id, "annual_cost", "annual_value")
            yield programme.finding("economics", "cost-above-value", severity, item.id, message, evidence)
        cheap = round(item.annual_cost * policy.vendor_share, 6)
        if item.vendor_cost is not None and item.vendor_cost < cheap:
            message = (
                f"A vendor offers {item.title} for {money(item.vendor_cost, currency)} a year, "
                f"{percent(item.vendor_cost / item.annual_cost)} of its own cost of {cost}."
            )
            evidence = programme.cite(item.id, "annual_cost", "vendor_cost")
            yield programme.finding("economics", "cheaper-vendor", "medium", item.id, message, evidence)


def on_proposal(case: ProposalUnderReview) -> Iterator[Finding]:
    yield from _returns(case)
    yield from _beyond_limit(case)
    yield from _value_ignored(case)
    if notes := case.proposal.notes:
        bound = [i.line for i in case.proposal.impacts if i.constrained]
        files = {f for line in bound for f in case.evidence.bounds(case.evidence.baseline.by_id[line]).files}
        keys = ("protected", "max_reduction", "min_quantity", "whole_units")
        rules = [c for file in sorted(files) for c in case.programme.cite(file.removesuffix(".md"), *keys)]
        message = " ".join(notes[:MOST_CITED])
        yield case.finding(
            "economics", "cut-by-constraint", "medium", message, rules + case.cite_lines(bound)
        )


def _returns(case: ProposalUnderReview) -> Iterator[Finding]:
    proposal, policy = case.proposal, case.policy
    years, chance = proposal.economics.payback_years, proposal.economics.chance_of_loss
    if proposal.implementation_cost > 0 and (years is None or years > policy.long_payback_years):
        cost = money(proposal.implementation_cost, proposal.currency)
        message = f"It takes {years:g} years to pay back {cost}." if years else f"It never pays back {cost}."
        yield case.finding("economics", "long-payback", "medium", message)
    # A fitted price may come in higher, but that happens with or without a proposal that costs nothing.
    free = (
        proposal.fitted
        and not proposal.measure.implementation_cost.high
        and not proposal.measure.irreversible
    )
    if chance > policy.chance_of_loss and not free:
        message = (
            f"The net value is below zero in {percent(round(chance, 2))} of the draws; "
            f"at P10 it is {money(proposal.net_value.p10, proposal.currency)}."
        )
        yield case.finding("economics", "chance-of-loss", "medium", message)


def _beyond_limit(case: ProposalUnderReview) -> Iterator[Finding]:
    """The ceiling is pooled, so lines that are barely touched could carry a deep cut on another."""
    beyond: dict[str, str] = {}
    for line, group in groupby(case.cuts, key=lambda cut: cut.line):
        cuts = list(group)
        pairs = [(case.share(cut), cut.limit) for cut in cuts]
        both = min(1 - math.prod(1 - share for share, _ in pairs), cuts[0].cap)
        for share, limit in (*pairs, (both, max(cut.limit for cut in cuts))):
            if share > limit + SLACK:
                beyond[line] = f"{line} by {percent(share)} against a limit of {percent(limit)}"
    if beyond:
        message = (
            f"It cuts line {listed(list(beyond.values()))}. It stays under its ceiling only because that is "
            "pooled over all of its effects."
        )
        yield case.finding("economics", "beyond-line-limit", "high", message, case.cite_lines(beyond))


def _value_ignored(case: ProposalUnderReview) -> Iterator[Finding]:
    known, counted = case.programme.initiatives, case.proposal.measure.value_lost
    lost = math.fsum((known[name].annual_value or 0) * share for name, share in case.wound_down.items())
    if lost > counted * (1 + SLACK):
        currency = case.proposal.currency
        message = (
            f"It stops work worth {money(lost, currency)} a year, but its `value_lost` is "
            f"{money(counted, currency)}. The saving is overstated by {money(lost - counted, currency)}."
        )
        evidence = [cited for name in case.wound_down for cited in case.programme.cite(name, "annual_value")]
        yield case.finding("economics", "value-ignored", "medium", message, evidence)
