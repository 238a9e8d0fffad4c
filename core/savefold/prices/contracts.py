"""How whole contracts are awarded against their estimates, learnt from the history's own contracts.

A robust regression explains log(award / estimate) by what was known of a contract beforehand. What the
newest contracts still miss it by is the market. The band comes from how far both missed earlier contracts.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.prices.comparables import YEAR, ComparablePrices
from savefold.prices.history import Flags, Floats, History, Ints
from savefold.prices.model import regress, trust_in

FEWEST_CONTRACTS = 20
LEAST_CHECKED = 0.05
"""With less of its money checked, nothing shows that a project is like the history's contracts."""
HALF_LIFE = 20
"""Of a contract's weight in the market, in days."""

Cause = Literal["usual", "prices", "size", "lump_sums", "unchecked", "like_work", "season", "market"]

LEAD = 45
"""The days by which a letting is taken to follow the newest contract in the history."""
_ESTIMATED = 0.9
"""A contract counts where this share of its award has estimates."""
_MOST_ROWS, _MOST_CONTRACTS = 120_000, 2000
_UNLIKE, _WIDEST_GAP = np.log(10), 1.0
"""In logs: a reference this far from a price is for other work, and the most that a gap counts for."""
_MARKET_AT_REST = 5
"""The weight, in contracts, of the view that the market has not moved."""
_LEAST_SCATTER, _LEAST_MARKET_MISS = 0.02, 0.03
_QUARTER, _ALL_SEASONS = 91, 330
"""In days. A history shorter than the second cannot tell the seasons from the market."""
_MAIN_ITEMS, _LIKE_HALF_LIFE, _LIKE_AT_REST = 20, 180, 2
"""Contracts are alike by their largest items. Days, and a weight in contracts, as for the market."""
_DEVIATIONS_PER_DISTANCE, _Z90 = 1.48, 1.2816


class _Input(NamedTuple):
    cause: Cause
    start: float
    doubt: float
    """The coefficient before any contract is seen, and how far from that it may be expected to be."""


_INPUTS = {
    "gap_by_money": _Input("prices", 0.5, 0.3),
    "gap_by_line": _Input("prices", 0, 0.3),
    "size": _Input("size", 0, 0.015),
    "lines": _Input("size", 0, 0.025),
    "lump_sums": _Input("lump_sums", 0, 0.1),
    "unchecked": _Input("unchecked", 0, 0.1),
    "time": _Input("market", 0, 0.05),
    "sine_of_year": _Input("season", 0, 0.03),
    "cosine_of_year": _Input("season", 0, 0.03),
    "like_work": _Input("like_work", 0, 1),
}
_GAP, _SIZE, _LUMP_SUMS, _UNCHECKED = map(
    list(_INPUTS).index, ("gap_by_money", "size", "lump_sums", "unchecked")
)
_STARTS = np.array([0, *(each.start for each in _INPUTS.values())])
_DOUBTS = np.array([1, *(each.doubt for each in _INPUTS.values())])
_WIDTH_BY, _WIDTH_DOUBTS = [_GAP, _SIZE], np.array([10, 1, 0.1])


class Profiles(NamedTuple):
    """What estimates say of themselves, a row for each."""

    inputs: Floats
    items: Ints
    """The largest, filled up with -1."""
    roots: Floats
    """The square roots of those items' shares of the unit-priced money."""

    @property
    def checked_share(self) -> Floats:
        share: Floats = 1 - self.inputs[:, _LUMP_SUMS] - self.inputs[:, _UNCHECKED]
        return share

    def likeness(self, others: "Profiles") -> Floats:
        """From 0 for no main item in common, to 1 for the same items in the same shares."""
        found = np.zeros((len(self.items), len(others.items)))
        for item in np.intersect1d(self.items[self.items >= 0], others.items).tolist():
            mine, theirs = (
                np.unravel_index(np.flatnonzero(x == item), x.shape) for x in (self.items, others.items)
            )
            found[np.ix_(mine[0], theirs[0])] += np.outer(self.roots[mine], others.roots[theirs])
        return found**2


class Contracts(NamedTuple):
    """One value for each contract. All is as it was known before the award, but for `award`."""

    day: Ints
    project: Ints
    currency: NDArray[np.str_]
    estimate: Floats
    award: Floats
    inputs: Floats
    items: Ints
    roots: Floats

    @property
    def profiles(self) -> Profiles:
        return Profiles(self.inputs, self.items, self.roots)

    def part(self, which: Flags) -> "Contracts":
        return Contracts._make(column[which] for column in self)


class AwardForecasts(NamedTuple):
    """Each as log(award / estimate), one for each contract."""

    low: Floats
    likely: Floats
    high: Floats
    causes: dict[Cause, Floats]
    """They add up to `likely`."""
    chance_over: Floats
    market_share: Floats
    """The part of the variance that contracts of one quarter have in common."""


@dataclass(frozen=True)
class ContractModel:
    contracts: Contracts
    surprises: Floats
    """What each one's profile and date left unexplained."""
    last: int
    seen: Floats
    """The lowest, mean and highest of each input."""
    centre: Floats
    market: float
    width: Floats
    sides: Floats
    """From P50 down to P10 and up to P90, in widths."""
    market_miss: float

    def forecast(self, profiles: Profiles) -> AwardForecasts:
        day = np.full(len(profiles.inputs), self.last + LEAD)
        like = _like_work(
            profiles.likeness(self.contracts.profiles), self.contracts.day, self.last, self.surprises
        )
        inputs = np.column_stack((profiles.inputs, _dated(day, self.last, self.contracts), like))
        held = _held(inputs, self.seen)
        terms = held * self.centre
        # Only the gap counts beyond what the history has seen, and the band widens by as much.
        beyond = (inputs[:, _GAP] - self.seen[1, _GAP] - held[:, 1 + _GAP]) * max(self.centre[1 + _GAP], 0)
        causes: dict[Cause, Floats] = {"usual": terms[:, 0], "prices": beyond}
        for each, term in zip(_INPUTS.values(), terms.T[1:], strict=True):
            causes[each.cause] = causes.get(each.cause, 0) + term
        causes["market"] += self.market
        likely = np.sum(list(causes.values()), axis=0)
        below, above = np.hypot(self.sides[:, None] * np.exp(_width_inputs(held) @ self.width), beyond)
        # The logistic curve through P10, P50 and P90.
        odds = 9 ** np.clip(likely / np.where(likely > 0, below, above), -2, 2)
        shared = np.minimum((2 * _Z90 * self.market_miss / (below + above)) ** 2, 1)
        return AwardForecasts(likely - below, likely, likely + above, causes, odds / (1 + odds), shared)


def gaps(compared: ComparablePrices) -> Floats:
    """Each line's log(reference / estimate), as far as it can be trusted. NaN where it is for other work."""
    gap = np.clip(compared.reference, -_WIDEST_GAP, _WIDEST_GAP) * trust_in(compared)
    return np.where(np.abs(compared.reference) < _UNLIKE, gap, np.nan)


def profiles_of(contract: Ints, item: Ints, cost: Floats, gap: Floats, lump_sums: Floats) -> Profiles:
    """From the contracts' lines with a unit price. An unchecked line's `gap` is NaN."""

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(contract, values, lump_sums.size), np.float64)

    estimate, lines = total(cost) + lump_sums, np.maximum(total(np.ones(cost.size)), 1)
    known, unchecked = np.nan_to_num(gap), total(cost * np.isnan(gap))
    by_gap = total(cost * known) / estimate, total(known) / lines
    inputs = (*by_gap, np.log(estimate), np.log(lines), lump_sums / estimate, unchecked / estimate)
    _, first, pair = np.unique(
        contract.astype(np.int64) << 32 | (item + 1), return_index=True, return_inverse=True
    )
    owner, share = contract[first], np.bincount(pair, cost / total(cost)[contract], first.size)
    order = np.lexsort((-share, owner))
    rank = np.arange(order.size) - np.searchsorted(owner, owner[order])
    main, rank = order[rank < _MAIN_ITEMS], rank[rank < _MAIN_ITEMS]
    items, roots = np.full((lump_sums.size, _MAIN_ITEMS), -1), np.zeros((lump_sums.size, _MAIN_ITEMS))
    items[owner[main], rank], roots[owner[main], rank] = item[first[main]], np.sqrt(share[main])
    return Profiles(np.stack(inputs, 1), items, roots)


def newest_rows(history: History) -> Ints:
    """Those of the contracts to learn from. The limit bounds time and memory."""
    estimated = ~np.isnan(history.rows["estimate"])
    keys = _keys(history.rows)
    newest = np.sort(keys[estimated])[-_MOST_ROWS:]
    return np.flatnonzero(np.isin(keys, np.unique(newest)[-_MOST_CONTRACTS:]))


def whole_contracts(history: History, at: Ints, gap: Floats) -> Contracts:
    """Those that the rows `at` make up, with their lump sums. Money without an estimate is left out."""
    rows = history.rows[["day", "project", "item", "quantity", "price", "estimate"]][at]
    keys, first, contract = np.unique(_keys(rows), return_index=True, return_inverse=True)
    lumps = history.lump_sums[np.isin(_keys(history.lump_sums), keys)]
    owner = np.concatenate((contract, np.searchsorted(keys, _keys(lumps))))
    cost, paid = (np.append(rows["quantity"] * rows[name], lumps[name]) for name in ("estimate", "price"))
    known, is_lump = ~np.isnan(cost), np.arange(cost.size) >= at.size
    estimate, award, lump_sums, all_paid = (
        np.bincount(owner, np.nan_to_num(amounts), keys.size).astype(float)
        for amounts in (cost, paid * known, cost * is_lump, paid)
    )
    whole, lines = award >= _ESTIMATED * all_paid, known[: at.size]
    # A contract without any estimate must not divide by zero before it is left out.
    profiles = profiles_of(
        contract[lines], rows["item"][lines], cost[: at.size][lines], gap[lines], lump_sums + ~whole
    )
    currency = np.array([history.items[item].currency for item in rows["item"][first].tolist()], str)
    return Contracts(rows["day"][first], rows["project"][first], currency, estimate, award, *profiles).part(
        whole
    )


def fit_contracts(contracts: Contracts) -> ContractModel | None:
    """`contracts` are in one currency. None where they are too few."""
    if (count := contracts.day.size) < FEWEST_CONTRACTS:
        return None
    # A high percentile, so that one mistyped year does not become the market.
    last = int(np.percentile(contracts.day, 99, method="lower"))
    day, outcome = np.minimum(contracts.day, last), np.log(contracts.award / contracts.estimate)
    # Contracts of one day share their bidders' mood, which a later letting cannot draw on.
    likeness = contracts.profiles.likeness(contracts.profiles) * (day[:, None] != day)
    surprises, scatter, weights = np.zeros(count), _scatter(outcome), np.ones(count)
    for first_round in (True, False):
        like = _like_work(likeness, day, last, surprises)
        inputs = np.column_stack((contracts.inputs, _dated(day, last, contracts), like))
        lowest, highest = np.percentile(inputs, (0.5, 99.5), axis=0)
        seen = np.stack((lowest, np.clip(inputs, lowest, highest).mean(axis=0), highest))
        held = _held(inputs, seen)
        centre = _STARTS + regress(
            held, outcome - held @ _STARTS, weights / scatter**2, _DOUBTS, partial(_huber, scatter)
        )
        rest = outcome - held @ centre
        scatter = _scatter(rest)
        surprises = np.clip(rest, -2 * scatter, 2 * scatter) if first_round else surprises
        sizes = np.log(np.abs(rest) + scatter / 4)
        width = regress(_width_inputs(held), sizes, np.ones(count), _WIDTH_DOUBTS, np.ones_like)
        widths = np.exp(_width_inputs(held) @ width)
        weights = widths.mean() / widths

    def market(on: int) -> float:
        known = day <= on
        recency = 0.5 ** ((day[known].max(initial=0) - day[known]) / HALF_LIFE)
        return _robust_mean(rest[known], weights[known] * recency, scatter)

    days, place = np.unique(day, return_inverse=True)
    misses = rest - np.array([market(on - LEAD) for on in days.tolist()])[place]
    low, middle, high = np.percentile(misses / widths, (10, 50, 90))
    # A fit misses later contracts by more than its own, and the more so the fewer those are.
    sides = np.array((middle - low, high - middle)) * (1 + _STARTS.size / count)
    sides = np.maximum(sides, _LEAST_MARKET_MISS * _Z90 / widths.mean())
    shared = _market_miss(np.clip(misses, -2 * scatter, 2 * scatter), (last - day) // _QUARTER)
    return ContractModel(contracts, surprises, last, seen, centre, market(last), width, sides, shared)


def _dated(day: Ints, last: int, contracts: Contracts) -> Floats:
    """The years before the newest contract, and the time of year."""
    turn, seasons = 2 * np.pi * day / YEAR, last - np.percentile(contracts.day, 1) >= _ALL_SEASONS
    return np.column_stack(((day - last) / YEAR, np.sin(turn) * seasons, np.cos(turn) * seasons))


def _like_work(likeness: Floats, day: Ints, last: int, surprises: Floats) -> Floats:
    weights = likeness * 0.5 ** (np.maximum(last - day, 0) / _LIKE_HALF_LIFE)
    mean: Floats = weights @ surprises / (weights.sum(axis=1) + _LIKE_AT_REST)
    return mean


def _huber(scatter: float, miss: Floats) -> Floats:
    """The weight of a miss: full up to `scatter`, and falling beyond it."""
    weight: Floats = scatter / np.maximum(np.abs(miss), scatter)
    return weight


def _keys(rows: NDArray[np.void]) -> NDArray[np.int64]:
    """One for each contract, in date order."""
    return np.asarray(rows["day"].astype(np.int64) << 32 | rows["project"])


def _held(inputs: Floats, seen: Floats) -> Floats:
    """A constant, and then each input's distance from its mean, within what the history has seen."""
    return np.column_stack((np.ones(len(inputs)), np.clip(inputs, seen[0], seen[2]) - seen[1]))


def _width_inputs(held: Floats) -> Floats:
    return held[:, [0, *(1 + at for at in _WIDTH_BY)]]


def _scatter(values: Floats) -> float:
    return max(
        _DEVIATIONS_PER_DISTANCE * float(np.median(np.abs(values - np.median(values)))), _LEAST_SCATTER
    )


def _robust_mean(values: Floats, weights: Floats, scatter: float) -> float:
    mean = 0.0
    for _ in range(6):
        robust = weights * _huber(scatter, values - mean)
        mean = float(robust @ values / (robust.sum() + _MARKET_AT_REST))
    return mean


def _market_miss(misses: Floats, quarter: Ints) -> float:
    """The part of a miss that contracts of one quarter share: the root of their mean product in pairs."""
    counts, sums, squares = (np.bincount(quarter, values) for values in (None, misses, misses**2))
    covariance = (sums**2 - squares).sum() / max((counts * (counts - 1)).sum(), 1)
    return float(np.sqrt(max(covariance, _LEAST_MARKET_MISS**2)))
