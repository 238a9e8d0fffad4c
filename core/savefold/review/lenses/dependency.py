"""Can it be done in this order, by these teams?"""

from collections.abc import Iterator, Mapping, Sequence

from savefold.common.words import listed, percent
from savefold.method import Policy
from savefold.programme.programme import MOST_CITED, quarter_name
from savefold.review.case import ProgrammeUnderReview, ProposalUnderReview
from savefold.review.findings import Finding, Severity


def on_programme(programme: ProgrammeUnderReview, policy: Policy) -> Iterator[Finding]:
    for item in programme.initiatives.values():
        if not item.owner:
            message, evidence = f"{item.title} has no owner.", programme.cite(item.id)
            yield programme.finding("dependency", "no-owner", "high", item.id, message, evidence)
    yield from _late(programme)
    for ring in cycles({item.id: item.depends_on for item in programme.initiatives.values()}):
        how = "depend on each other" if len(ring) > 1 else "depends on itself"
        message = f"{programme.titles(ring)} {how}: a cycle that can never start."
        evidence = [cited for name in ring[:MOST_CITED] for cited in programme.cite(name, "depends_on")]
        yield programme.finding("dependency", "cycle", "high", ring[0], message, evidence, ring)
    yield from _overloads(programme, policy)


def on_proposal(case: ProposalUnderReview) -> Iterator[Finding]:
    programme = case.programme
    for name, offers in case.prerequisites.items():
        evidence = programme.cite(case.note.id, "requires") if case.note else []
        if offers:
            message = f"It needs another measure first: {listed([offer.title for offer in offers], 'or')}."
            yield case.finding("dependency", "needs-measure", "medium", message, evidence)
        else:
            message = f"It requires `{name}`, which is not on offer, so it counts in no total or plan."
            yield case.finding("dependency", "needs-missing-measure", "medium", message, evidence)
    for item in case.stopped.values():
        if left := [name for name in programme.dependants.get(item.id, ()) if name not in case.stopped]:
            message = f"It stops {item.title}, which is needed by {programme.titles(left)}."
            evidence = [cited for name in left[:MOST_CITED] for cited in programme.cite(name, "depends_on")]
            yield case.finding("dependency", "stops-dependency", "medium", message, evidence)
    if (project := case.evidence.bundle.project).stage == "contracted":
        message = "The contract is already let, so a saving needs a change that the contractor agrees to."
        yield case.finding("dependency", "contract-let", "high", message, programme.cite(project.id, "stage"))


def _late(programme: ProgrammeUnderReview) -> Iterator[Finding]:
    quarters = programme.quarters
    for name, due in quarters.items():
        item = programme.initiatives[name]
        for needed in item.depends_on:
            if needed != name and needed in quarters and quarters[needed] >= due:
                when = f"later, in {quarter_name(quarters[needed])}" if quarters[needed] > due else "then too"
                message = (
                    f"{item.title} is due in {quarter_name(due)}, but depends on "
                    f"{programme.titles([needed])}, which is due {when}."
                )
                evidence = programme.cite(name, "quarter", "depends_on") + programme.cite(needed, "quarter")
                yield programme.finding("dependency", "late-dependency", "high", name, message, evidence)


def _overloads(programme: ProgrammeUnderReview, policy: Policy) -> Iterator[Finding]:
    for load in programme.loads.values():
        if load.capacity is not None and load.effort > load.capacity:
            critical = load.effort > round(load.capacity * policy.critical_load, 9)
            severity: Severity = "critical" if critical else "high"
            work = [name for name in load.initiatives if programme.initiatives[name].effort]
            when = f"in {load.quarter}" if load.quarter else "with no quarter stated"
            share = f" ({percent(load.utilisation)})" if load.utilisation else ""
            message = (
                f"{load.title} has an effort of {load.effort:g} {when}, against a capacity of "
                f"{load.capacity:g}{share}: {programme.titles(work)}."
            )
            evidence = programme.cite(load.team, "capacity")
            evidence += [cited for name in work[:MOST_CITED] for cited in programme.cite(name, "effort")]
            yield programme.finding(
                "dependency", "over-capacity", severity, load.team, message, evidence, work
            )


def cycles(needs: Mapping[str, Sequence[str]]) -> list[list[str]]:
    """Every group that waits on itself, by Kosaraju's method. graphlib stops at the first cycle."""
    needed_by: dict[str, list[str]] = {name: [] for name in needs}
    for name, others in needs.items():
        for other in others:
            needed_by[other].append(name)
    seen: set[str] = set()
    finished = [name for start in needs for name in _walk(start, needed_by, seen)]
    placed: set[str] = set()
    groups = [sorted(_walk(start, needs, placed)) for start in reversed(finished)]
    return sorted(group for group in groups if len(group) > 1 or (group and group[0] in needs[group[0]]))


def _walk(start: str, edges: Mapping[str, Sequence[str]], seen: set[str]) -> Iterator[str]:
    """Depth first, each node after all that it leads to. A long chain would overflow a recursive walk."""
    path = [] if start in seen else [(start, iter(edges[start]))]
    seen.add(start)
    while path:
        if (step := next((other for other in path[-1][1] if other not in seen), None)) is None:
            yield path.pop()[0]
        else:
            seen.add(step)
            path.append((step, iter(edges[step])))
