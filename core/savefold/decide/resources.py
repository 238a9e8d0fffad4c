"""The resources and accounts that a proposal on a cloud bill is about, so that it can become a ticket."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from savefold.baseline.billing.usage import BilledResource, BilledUsage
from savefold.baseline.lines import Line
from savefold.common.values import Value
from savefold.validate.result import ValidatedProposal

MAX_RESOURCES = 2000
"""In one proposal. The smaller ones are added up for each account."""
OTHERS = "(other resources)"


class ResourceShare(Value):
    """One resource's part of one of a proposal's lines."""

    account: str
    account_name: str
    resource: str
    resource_name: str
    line: str
    description: str
    last_month: str
    """The latest in which it was billed."""
    billed: float
    """In all the months of the series."""
    yearly_cost: float
    saving: float
    """Its share of the proposal's likely saving."""


def resources_of(proposal: ValidatedProposal, lines: Mapping[str, Line]) -> tuple[ResourceShare, ...]:
    """Those that are still billed come first, and the largest of those."""
    cuts: dict[str, float] = defaultdict(float)
    for impact in proposal.impacts:
        cuts[impact.line] += impact.cost * impact.reduction.likely
    whole = math.fsum(cuts.values())
    found = [
        (line, each, proposal.saving.p50 * cut / whole if whole else 0.0)
        for name, cut in cuts.items()
        if (line := lines.get(name)) and line.charges and line.amount
        for each in _over_all_months(line)
    ]
    if not any(each.resource or each.account or each.account_name for _, each, _ in found):
        return ()
    found.sort(key=lambda row: (row[1].month, row[1].amount, row[1].resource), reverse=True)
    shares = [_share(*row) for row in found[:MAX_RESOURCES]]
    rest: dict[tuple[str, str], list[tuple[Line, BilledResource, float]]] = defaultdict(list)
    for row in found[MAX_RESOURCES:]:
        rest[row[1].account, row[1].account_name].append(row)
    for rows in rest.values():
        sums = {
            "billed": math.fsum(each.amount for _, each, _ in rows),
            "yearly_cost": math.fsum(each.amount * line.to_year for line, each, _ in rows),
            "saving": math.fsum(saving * each.amount / float(line.amount) for line, each, saving in rows),
        }
        shares.append(
            _share(*rows[0]).but(resource=OTHERS, resource_name="", line="", description="", **sums)
        )
    return tuple(shares)


def _over_all_months(line: Line) -> Iterator[BilledResource]:
    months: dict[tuple[str, str], list[BilledResource]] = defaultdict(list)
    for each in BilledUsage(line.charges).resources():
        months[each.account or each.account_name, each.resource or each.resource_name].append(each)
    # A `costs` concept may have scaled the amounts since they were summarised.
    total = math.fsum(each.amount for own in months.values() for each in own)
    for own in months.values() if total else ():
        yield max(own)._replace(amount=math.fsum(each.amount for each in own) / total * float(line.amount))


def _share(line: Line, each: BilledResource, saving: float) -> ResourceShare:
    return ResourceShare(
        account=each.account,
        account_name=each.account_name,
        resource=each.resource,
        resource_name=each.resource_name,
        line=line.id,
        description=line.description,
        last_month=each.month,
        billed=round(each.amount, 6),
        yearly_cost=round(each.amount * line.to_year, 6),
        saving=round(saving * each.amount / float(line.amount), 6),
    )
