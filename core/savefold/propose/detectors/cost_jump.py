"""A cost that has jumped, and stayed high."""

import math
from collections.abc import Iterator, Mapping, Set
from dataclasses import replace

from savefold.baseline.series.months import month_name
from savefold.common.words import percent
from savefold.propose.detectors.detection import Detection, Searched, cite_charges, name_of
from savefold.propose.detectors.rise import Rise, billed_steadily, common_level, lasting_rise, yearly_excess
from savefold.propose.detectors.scatter import Scatter

_JUMP = 1.3
_LASTS = 3
_MORE_USE = 1.2
"""Where use has grown by less, it is the price that has risen."""
_FEWEST_TOGETHER = 3
_THE_SEASON = "Most meters have risen together, with no earlier year to go by, so it looks like the season."


def cost_jumps(searched: Searched) -> Iterator[Detection]:
    costs = {
        line.id: billed_steadily(searched.monthly.of(line), lambda each: each.amount)
        for line in searched.lasting
    }
    if not (jumps := list(_jumps(searched, costs))):
        return
    meters = {line.id for line in searched.lasting if "meter" in line.attributes}
    unproven = {id for id, rise, _ in jumps if not rise.seasonal} & meters
    together = len(unproven) >= _FEWEST_TOGETHER and 2 * len(unproven) > len(meters)
    scatters = list(_scatters(costs, meters))
    for id, rise, jump in jumps:
        starts = [month for month, _ in rise.pairs[: 1 - _LASTS]]
        if together and id in unproven:
            yield replace(jump, dismissed=_THE_SEASON)
        elif any(scatter.shows(id, starts) for scatter in scatters):
            yield jump


def _scatters(costs: Mapping[str, Mapping[int, float]], meters: Set[str]) -> Iterator[Scatter]:
    """A season is not scatter, where the year before or the other meters show it."""
    metered = {id: each for id, each in costs.items() if each and id in meters}
    # Apart, so that a host of erratic payments does not hide a meter's jump.
    for lines in (metered, {id: each for id, each in costs.items() if id not in meters}):
        yield Scatter(lines, _JUMP)
        yield Scatter(lines, _JUMP, yearly=True)
    if level := common_level(list(metered.values())):
        own = {
            id: {month: cost / level[month] for month, cost in each.items()} for id, each in metered.items()
        }
        yield Scatter(own, _JUMP)


def _jumps(
    searched: Searched, by_line: Mapping[str, Mapping[int, float]]
) -> Iterator[tuple[str, Rise, Detection]]:
    for line in searched.lasting:
        months, costs = searched.monthly.of(line), by_line[line.id]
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
        yield line.id, rise, Detection(name_of(line), [(line, share)], "\n".join(steps), evidence, readings)
