"""A commitment counts in the yearly cost as it is used, whenever it was paid. The total stays as billed."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from decimal import Decimal

from savefold.baseline.billing.layouts import bare
from savefold.baseline.identity import BILLED
from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.lasting import with_charges
from savefold.common.values import digest

_SHOWN = 0.5
"""If a day's amortised cost is less than this share of one purchase's, the export leaves that use out."""
_MONTH = 31


def amortised(lines: Sequence[Line], confidential: Collection[str]) -> list[Line]:
    """Use gets its amortised cost. A line for each service takes back what that adds to the billed cost.

    A confidential file's amounts join no other's.
    """
    exported = [line for line in lines if not line.has_rows]
    if not any(charge.amortised for line in exported for charge in line.charges):
        return list(lines)
    found, delivered = [], _accounts_that_show_their_use(exported)
    taken_back: dict[tuple[str, str, str, bool], list[Charge]] = defaultdict(list)
    for line in lines:
        if line.has_rows or all(x.amortised is None or x.account not in delivered for x in line.charges):
            found.append(line)
            continue
        charges, known = [], line.attributes
        for charge in line.charges:
            cost = charge.amortised if charge.account in delivered else None
            # Until its month is over, a reservation's unused part includes the hours still to come.
            if cost and _is_purchase(line) and (charge.end or charge.start) > delivered[charge.account]:
                cost = Decimal(0)
            if cost is None:
                charges.append(charge)
            elif not cost and charge.amount:
                charges.append(charge._replace(kind="prepaid"))
            else:
                charges.append(charge._replace(amount=cost))
                rest = Charge(charge.start, charge.amount - cost, charge.source, charge.end, kind="prepaid")
                secret = charge.source.file in confidential
                key = known.get("provider", ""), known.get("service", ""), line.category, secret
                taken_back[key].append(rest._replace(supplier=charge.supplier, account=charge.account))
        changed = with_charges(line, charges)
        suffix = ", unused part" if _is_purchase(line) and changed.amount != line.amount else ""
        found.append(changed._replace(description=line.description + suffix))
    return [*found, *_differences(taken_back)]


def _differences(charges: dict[tuple[str, str, str, bool], list[Charge]]) -> Iterator[Line]:
    for (provider, service, category, secret), own in charges.items():
        own = sorted((each for each in own if each.amount), key=lambda each: each.start)
        known = {"provider": provider, "service": service, "charge_category": "Adjustment"}
        kind = "confidential amortised" if secret else "amortised"
        if own:
            yield Line(
                f"{BILLED}{digest(kind, provider, service, category)[:10]}",
                f"{service or 'Cloud'}: billed cost less amortised cost",
                sum((each.amount for each in own), Decimal(0)),
                own[0].source,
                category=category,
                per="yearly",
                attributes={name: value for name, value in known.items() if value},
                charges=tuple(own),
            )


def _accounts_that_show_their_use(lines: Sequence[Line]) -> dict[str, date]:
    """Each with its last day of use. Purchases in the others are spread over their terms instead."""
    used: dict[str, dict[date, float]] = defaultdict(lambda: defaultdict(float))
    paid: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    last: dict[str, date] = {}
    for line in lines:
        purchase = _is_purchase(line)
        for charge in line.charges:
            days = ((charge.end or charge.start) - charge.start).days + 1
            if charge.kind == "regular" and days == 1 and not purchase:
                last[charge.account] = max(last.get(charge.account, date.min), charge.start)
            if charge.amortised:
                used[charge.account][charge.start] += float(charge.amortised) / days
            elif charge.amortised is not None and charge.kind == "purchase" and days > _MONTH:
                paid[charge.account][line.id] += float(charge.amount) / days
            elif charge.kind == "purchase" and days > _MONTH and "commitment" in line.attributes:
                # Its export has no amortised cost, so it is spread, and later exports would count it again.
                paid[charge.account][line.id] = math.inf
    return {
        account: last.get(account, date.max)
        for account, daily in used.items()
        if max(daily.values()) >= _SHOWN * max(paid[account].values(), default=0)
    }


def _is_purchase(line: Line) -> bool:
    return bare(line.attributes.get("charge_category", "")) == "purchase"
