"""The options that save money, as measures for the validator."""

from collections.abc import Iterator

from savefold.baseline.lines import Line
from savefold.bundle.data import Initiative
from savefold.bundle.read import Bundle
from savefold.common.problems import typed
from savefold.common.text import plain
from savefold.common.values import Range
from savefold.common.words import money, percent
from savefold.method import OptionPolicy
from savefold.programme.options import forbidden_by, loses_money, vendor_cut
from savefold.programme.programme import cite
from savefold.validate.economics import economics
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate, Effect, Lever, Measure

BUY, STOP = "buy-instead-of-build", "stop-low-value-work"
_FIGURES = ("annual_cost", "annual_value", "vendor_cost")
_LONGEST_TITLE = 400


def option_candidates(evidence: ProjectEvidence, policy: OptionPolicy) -> list[Candidate]:
    """Those that earn back their switching or exit cost within the project's horizon."""
    project = evidence.bundle.project
    return [
        candidate
        for item in evidence.bundle.all(Initiative)
        if item.id in evidence.baseline.by_id
        for candidate, saving in _savings(item, evidence, policy)
        if candidate.measure.kind not in project.muted
        and economics(candidate.measure, saving, "yearly", project).net_present_value > 0
    ]


def option_limit(bundle: Bundle, kind: str, line: Line, lever: Lever) -> float | None:
    """The share that buying or stopping may take, on the line of an initiative where that saves money."""
    concept = bundle.concepts.get(line.id)
    if concept is None or concept.type != "initiative" or line.source.file != f"{line.id}.md":
        return None
    item = typed(Initiative, {key: concept.meta[key] for key in _FIGURES if key in concept.meta})
    if (plain(kind), lever) == (BUY, "price"):
        return vendor_cut(item)
    return 1.0 if (plain(kind), lever) == (STOP, "quantity") and loses_money(item) else None


def _savings(
    item: Initiative, evidence: ProjectEvidence, policy: OptionPolicy
) -> Iterator[tuple[Candidate, float]]:
    currency, concept = evidence.baseline.currency, evidence.bundle.concepts[item.id]
    own, title = money(item.annual_cost, currency), item.title[:_LONGEST_TITLE]

    def offer(measure: Measure, key: str, workings: str) -> Candidate:
        citations = tuple(cite(concept, "annual_cost", key))
        return Candidate(
            measure=measure, origin="rule", source=concept.file, workings=workings, evidence=citations
        )

    if (
        item.vendor_cost is not None
        and (cut := vendor_cut(item))
        and not forbidden_by(evidence, item, "price", cut)
    ):
        saving, switching = item.annual_cost - item.vendor_cost, policy.switching_cost
        measure = Measure(
            title=f"Buy {title} instead of building it",
            kind=BUY,
            description="Take the vendor's offer in place of the work. The value is taken to stay the same.",
            effects=(Effect(line=item.id, lever="price", reduction=Range.exactly(cut)),),
            implementation_cost=switching.times(item.vendor_cost),
            excludes=(STOP,),
        )
        once = money(measure.implementation_cost.likely, currency)
        workings = (
            f"Own cost {own} - vendor {money(item.vendor_cost, currency)} "
            f"= {money(saving, currency)} a year. "
            f"Switching costs {percent(switching.likely)} ({percent(switching.low)} to "
            f"{percent(switching.high)}) of the vendor's year = {once}, "
            "once: a starting value, set by `policy.switching_cost`."
        )
        yield offer(measure, "vendor_cost", workings), saving
    if (
        item.annual_value is not None
        and loses_money(item)
        and not forbidden_by(evidence, item, "quantity", 1)
    ):
        saving, exit_cost = item.annual_cost - item.annual_value, item.annual_cost * policy.exit_cost
        measure = Measure(
            title=f"Stop {title}",
            kind=STOP,
            description="It costs more than it gives. The saving is net of the value that is lost.",
            effects=(Effect(line=item.id, reduction=Range.exactly(1)),),
            implementation_cost=Range.exactly(exit_cost),
            value_lost=item.annual_value,
            excludes=(BUY,),
            irreversible=True,
        )
        workings = (
            f"Cost {own} - value lost {money(item.annual_value, currency)} "
            f"= {money(saving, currency)} a year. "
            f"Exit costs {percent(policy.exit_cost)} of a year = {money(exit_cost, currency)}, "
            "once: a starting value, set by `policy.exit_cost`."
        )
        yield offer(measure, "annual_value", workings), saving
