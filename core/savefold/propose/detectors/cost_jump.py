"""A cost that has jumped, and stayed high."""

import math
from collections.abc import Iterator
from dataclasses import replace

from savefold.baseline.series.months import month_name
from savefold.common.words import percent
from savefold.propose.detectors.detection import Detection, Searched, cite_charges, name_of
from savefold.propose.detectors.rise import billed_steadily, lasting_rise, yearly_excess

_JUMP = 1.3
_LASTS = 3
_MORE_USE = 1.2
"""Where use has grown by less, it is the price that has risen."""
_FEWEST_METERS = 3
_THE_SEASON = "Most meters have risen together, with no earlier year to go by, so it looks like the season."


def cost_jumps(searched: Searched) -> Iterator[Detection]:
    jumps = list(_jumps(searched))
    meters = {line.id for line in searched.lasting if "meter" in line.attributes}
    unproven = {each.shares[0][0].id for each, seasonal in jumps if not seasonal} & meters
    together = len(unproven) >= _FEWEST_METERS and 2 * len(unproven) > len(meters)
    for each, _ in jumps:
        yield replace(each, dismissed=_THE_SEASON) if together and each.shares[0][0].id in unproven else each


def _jumps(searched: Searched) -> Iterator[tuple[Detection, bool]]:
    """Each with whether it was compared with the same season."""
    for line in searched.lasting:
        months = searched.monthly.of(line)
        costs = billed_steadily(months, lambda each: each.amount)
        if not (rise := lasting_rise(costs, _JUMP, _LASTS)):
            continue
        used = [(months[now].quantity, months[then].quantity) for now, then in rise.pairs]
        if all(now and then for now, then in used) and (
            sum(now or 0 for now, _ in used) < _MORE_USE * sum(then or 0 for _, then in used)
        ):
            continue
        paid, usual = (math.fsum(costs[month] for month in side) for side in zip(*rise.pairs, strict=True))
        share, sum_ = yearly_excess(paid - usual, len(rise.pairs), line.cost)
        steps = [
            f"Since {rise.since} it has cost {percent(paid / usual - 1)} more than in {rise.against}.",
            *(
                f"{month_name(now)}: {costs[now]:,.2f} - {costs[then]:,.2f} ({month_name(then)}) = "
                f"{costs[now] - costs[then]:,.2f}."
                for now, then in rise.pairs
            ),
            f"If it stays so, that is {sum_}.",
        ]
        readings = [
            "More may be needed than before: new equipment, longer hours or more users.",
            "Cost may have moved here from another line, or earlier bills may have been estimated too low.",
            "The weather may have been harder."
            if rise.seasonal
            else "It may be the season: the bills do not reach back to the same months a year before.",
        ]
        evidence = cite_charges(charge for month in rise.months for charge in months[month].charges)
        yield Detection(name_of(line), [(line, share)], "\n".join(steps), evidence, readings), rise.seasonal
