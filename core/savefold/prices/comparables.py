"""Sets lines beside the agreed prices of their items. Everything works on many lines at once, in logs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from savefold.prices.history import Flags, Floats, History, Ints

MOST = 80
MOST_FROM_ONE_PROJECT = 20
NOMINAL = 0.05
"""A price under this share of its estimate, or of its item's median, is a token bid and no comparable."""
YEAR = 365.25

_QUANTITY_REACH = 2.5
_NEAR = 0.15
_USUAL_SCATTER, _USUAL_WEIGHT = 0.3, 3
_FARTHEST = 1.5
"""In logs, the most that one price or estimate can count as being off."""
_DEVIATIONS_PER_DISTANCE = 1.25
_ELASTICITY_PRIOR, _STEEPEST_ELASTICITY, _STEEPEST_TREND = 0.03, -0.6, 0.3


class LinesToCompare(NamedTuple):
    """Lines to compare. `project` is -1 where the history does not know it."""

    item: Ints
    project: Ints
    quantity: Floats
    price: Floats
    job: Floats
    """Two columns about the line's project, from `jobs`."""

    def part(self, which: Flags | slice) -> "LinesToCompare":
        return LinesToCompare._make(column[which] for column in self)


@dataclass(frozen=True)
class ComparablePrices:
    """One value for each line, except in `rows` and `weights`: those hold each line's comparables in turn."""

    count: Ints
    weight: Floats
    """What the comparables add up to, where a new price for the same quantity is 1."""
    reference: Floats
    """Their robust mean after adjustment, over the line's price."""
    for_quantity: Floats
    for_age: Floats
    scatter: Floats
    doubt: Floats
    """The standard deviation of one more price about the reference."""
    larger: Floats
    """The line's quantity over the comparables'."""
    estimates: Ints
    """How many of the comparables have an estimate."""
    past_estimate: Floats
    """Their estimates after adjustment, over the line's price."""
    past_error: Floats
    """Agreed over estimated, shrunk towards no error."""
    error_scatter: Floats
    cheapest: Floats
    """The lowest price as it was agreed, over the line's price."""
    starts: Ints
    rows: Ints
    weights: Floats


class Comparables:
    """The newest prices of each item, with what quantity and time do to them."""

    def __init__(self, history: History) -> None:
        rows, items = history.rows, len(history.items)
        item, price = rows["item"], np.log(rows["price"])
        error = price - np.log(rows["estimate"])
        token = (error < np.log(NOMINAL)) | (price - medians(item, price, items)[item] < np.log(NOMINAL))
        self.tokens = int(token.sum())
        real = np.flatnonzero(~token)
        # A high percentile, so that one mistyped year does not age all the other prices.
        self.today = int(np.percentile(rows["day"], 95, method="lower")) if len(rows) else 0
        age = np.maximum(self.today - rows["day"], 0) / YEAR
        quantity = np.log(rows["quantity"])
        self.elasticity, self.trend = _slopes(item[real], quantity[real], -age[real], price[real], items)
        item_in_project = item[real] * (len(history.projects) + 1) + rows["project"][real]
        few = real[_ranks(item_in_project) < MOST_FROM_ONE_PROJECT]
        self.rows = kept = few[_ranks(item[few]) < MOST]
        self.counts = np.bincount(item[kept], minlength=items)
        self._starts = np.cumsum(self.counts) - self.counts
        self._project, self._quantity, self._price = rows["project"][kept], quantity[kept], price[kept]
        self._age, self._estimated = age[kept], ~np.isnan(error[kept])
        self._error, self._recency = np.nan_to_num(error[kept]), 0.5 ** np.minimum(age[kept], 20)

    def compare(self, asked: LinesToCompare, fewest: int) -> tuple[Flags, ComparablePrices]:
        """Which lines have enough comparables from other projects, and how those lines compare."""
        counts = self.counts[asked.item]
        shifts = self._starts[asked.item] - np.cumsum(counts) + counts
        at = np.arange(counts.sum()) + np.repeat(shifts, counts)
        line = np.repeat(np.arange(counts.size), counts)
        other = self._project[at] != asked.project[line]
        counts = np.bincount(line[other], minlength=counts.size)
        enough = counts >= fewest
        at, each = at[other & enough[line]], _Groups(counts[enough])
        quantity, price = np.log(asked.quantity[enough]), np.log(asked.price[enough])

        theirs = self._quantity[at]
        larger = each.spread(quantity) - theirs
        weights = self._recency[at] / (1 + (larger / _QUANTITY_REACH) ** 2) ** 2
        # Nothing is known of discounts beyond the largest quantity that was ever bought.
        within = np.clip(quantity, each.reduce(np.minimum, theirs), each.reduce(np.maximum, theirs))
        for_quantity = each.spread(self.elasticity[asked.item[enough]]) * (each.spread(within) - theirs)
        agreed = self._price[at] - each.spread(price)
        adjusted = agreed + for_quantity + self.trend * self._age[at]
        reference, scatter, effective = each.centre(adjusted, weights)

        known = weights * self._estimated[at]
        error, error_scatter, _ = each.centre(np.clip(self._error[at], -_FARTHEST, _FARTHEST), known)
        return enough, ComparablePrices(
            count=each.counts,
            weight=each.sum(weights),
            reference=reference,
            for_quantity=each.mean(for_quantity, weights),
            for_age=self.trend * each.mean(self._age[at], weights),
            scatter=scatter,
            doubt=_DEVIATIONS_PER_DISTANCE * scatter * np.sqrt(1 + 1 / effective),
            larger=each.mean(larger, weights),
            estimates=each.sum(self._estimated[at].astype(float)).astype(np.intp),
            past_estimate=each.centre(adjusted - self._error[at], known)[0],
            past_error=error * each.sum(known) / (each.sum(known) + _USUAL_WEIGHT),
            error_scatter=error_scatter,
            cheapest=each.reduce(np.minimum, agreed),
            starts=each.starts,
            rows=self.rows[at],
            weights=weights,
        )


class _Groups:
    """Runs of neighbouring values, none of them empty."""

    def __init__(self, counts: Ints) -> None:
        self.counts, self.starts = counts, np.cumsum(counts) - counts

    def spread(self, values: Floats) -> Floats:
        return np.repeat(values, self.counts)

    def reduce(self, how: np.ufunc, values: Floats) -> Floats:
        return how.reduceat(values, self.starts)

    def sum(self, values: Floats) -> Floats:
        return self.reduce(np.add, values)

    def mean(self, values: Floats, weights: Floats) -> Floats:
        return self.sum(values * weights) / (self.sum(weights) + 1e-300)

    def centre(self, values: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Huber's mean, the mean distance from it (near the usual one for few values) and their count."""
        centre = self.mean(values, weights)
        for _ in range(4):
            centre = self.mean(values, weights / np.maximum(_NEAR, np.abs(values - self.spread(centre))))
        distance = self.mean(np.minimum(np.abs(values - self.spread(centre)), _FARTHEST), weights)
        count = np.maximum(self.sum(weights) ** 2 / (self.sum(weights**2) + 1e-300), 1)
        scatter = (distance * count + _USUAL_SCATTER * _USUAL_WEIGHT) / (count + _USUAL_WEIGHT - 1)
        return centre, scatter, count


def medians(group: Ints, values: Floats, groups: int) -> Floats:
    """NaN for a group without values."""
    by_value = np.argsort(values)
    # Small integers are sorted by counting, which is several times as fast as one sort by both keys.
    by_group = np.argsort(group.astype(np.min_scalar_type(groups))[by_value], kind="stable")
    ordered = np.append(values[by_value[by_group]], np.nan)
    counts = np.bincount(group, minlength=groups)
    starts = np.cumsum(counts) - counts
    middle = (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2
    return np.asarray(np.where(counts > 0, middle, np.nan), dtype=np.float64)


def _ranks(group: Ints) -> Ints:
    """How many earlier values are in the same group."""
    order = np.argsort(group, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(order.size) - np.searchsorted(group[order], group[order])
    return ranks


def _slopes(item: Ints, quantity: Floats, time: Floats, price: Floats, items: int) -> tuple[Floats, float]:
    """Each item's elasticity of price to quantity, and the yearly trend of all prices, fitted within items.

    An item departs from the common elasticity only as far as its own prices clearly show.
    """
    if not item.size:
        return np.zeros(items), 0.0

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(item, values, items), np.float64)

    # Within a year, a trend cannot be told from the seasons. It counts in full from two years.
    trusted = float(np.clip(np.ptp(np.percentile(time, (2, 98))) - 1, 0, 1))
    weights = np.ones(item.size)
    for _ in range(3):
        mass = total(weights) + 1e-300
        q, t, p = (x - (total(weights * x) / mass)[item] for x in (quantity, time * (trusted > 0), price))
        inputs = np.stack((q, t))
        common, trend = np.linalg.solve(
            (inputs * weights) @ inputs.T + 0.25 * np.eye(2), inputs @ (weights * p)
        )
        rest = p - common * q - trend * t
        weights = 0.3 / np.maximum(0.3, np.abs(rest))
    spread, lean = total(weights * q * q), total(weights * q * rest)
    noise = (total(weights * rest**2) - lean**2 / (spread + 1e-9) + 0.01) / np.maximum(mass - 2, 0.1)
    own = common + lean / (spread + np.maximum(noise, 1e-6) / _ELASTICITY_PRIOR**2)
    return np.clip(own, _STEEPEST_ELASTICITY, 0), float(
        np.clip(trend, -_STEEPEST_TREND, _STEEPEST_TREND)
    ) * trusted
