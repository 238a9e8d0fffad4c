"""A history, fitted and ready to forecast. The price rule and the replay both ask it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from savefold.prices.comparables import ComparablePrices, Comparables, LinesToCompare, medians
from savefold.prices.contracts import (
    ContractModel,
    Contracts,
    fit_contracts,
    gaps,
    newest_rows,
    whole_contracts,
)
from savefold.prices.history import Flags, Floats, History, Ints
from savefold.prices.model import FEWEST, ComparedLines, PriceModel, Reductions, fit, jobs

BATCH = 8000
"""The most lines to forecast at once, and the most outcomes to fit. It bounds time and memory."""
CITED = 8
UNLIKE = 10
"""An estimate this many times the dearest comparable is for something else, or in another unit."""

_PROVEN = 100
"""Thin evidence will do where this many outcomes on such evidence show how far it can be trusted."""
_RECENT = 40_000
_CLEAR_GAP = 0.02
_CLEAR, _CLEAR_IF_THIN = 0.1, 0.3
"""The likely reduction over the way down to P10. These make a lower price 55% and 65% likely."""


@dataclass(frozen=True)
class Forecasts:
    """For the lines that have enough comparables, in the order asked."""

    enough: Flags
    compared: ComparablePrices
    shares: Reductions
    calibrated: Flags
    price: Floats
    agreed: Floats
    """The price in each row of the history."""

    @cached_property
    def cited(self) -> Ints:
        """Rows of the history, the weightiest first, filled up with -1."""
        return _weightiest(self.compared)

    @cached_property
    def unlike(self) -> Flags:
        dearest: Floats = np.maximum.reduceat(self.agreed[self.compared.rows], self.compared.starts)
        return self.price > UNLIKE * dearest

    @cached_property
    def clear(self) -> Flags:
        """Whether the price is so clearly above its reference that it is worth a person's time."""
        compared, (low, likely, _, _) = self.compared, self.shares
        cheaper = (self.cited >= 0) & (self.agreed[self.cited] < self.price[:, None])
        # A reader must be able to see the case in the cited prices themselves, before any adjustment.
        visible: Flags = 3 * cheaper.sum(axis=1) >= np.minimum(compared.count, CITED)
        needed = np.where(compared.count < FEWEST, _CLEAR_IF_THIN, _CLEAR) * (likely - low)
        return (compared.reference < -_CLEAR_GAP) & (likely >= needed) & visible & ~self.unlike

    @cached_property
    def limits(self) -> list[float]:
        """The most that anyone may claim: somewhat beyond P90, and never the whole price."""
        _, likely, high, _ = self.shares
        return list(map(float, np.maximum(high + np.minimum((high - likely) / 4, (1 - high) / 2), 0)))


class Forecaster:
    def __init__(self, history: History) -> None:
        self.history, self.comparables = history, Comparables(history)
        rows = history.rows
        currencies, currency = np.unique([item.currency for item in history.items], return_inverse=True)
        amounts = np.log(rows["quantity"]) + np.log(rows["price"])
        self._usual_amount = medians(currency[rows["item"]], amounts, currencies.size)[currency]
        self.model = self._fitted()
        self.fewest = 1 if self.model.thin_outcomes >= _PROVEN else FEWEST

    @cached_property
    def contracts(self) -> Contracts:
        """The newest, each compared with the other projects' prices."""
        return self.compare_contracts(self.history, newest_rows(self.history))

    def compare_contracts(self, history: History, at: Ints) -> Contracts:
        """The contracts that these rows make up, as they stood when they were estimates."""
        asked, gap = before_agreement(history, at), np.full(at.size, np.nan)
        for first in range(0, at.size, BATCH):
            enough, compared = self.comparables.compare(asked.part(slice(first, first + BATCH)), self.fewest)
            gap[first + np.flatnonzero(enough)] = gaps(compared)
        return whole_contracts(history, at, gap)

    @cached_property
    def contract_models(self) -> dict[str, ContractModel | None]:
        """By currency, as each is a market of its own."""
        every, currencies = self.contracts, np.unique(self.contracts.currency).tolist()
        return {currency: fit_contracts(every.part(every.currency == currency)) for currency in currencies}

    def contract_model(self, currency: str, without: int = -1) -> tuple[int, ContractModel | None]:
        """How many contracts other projects have in the currency, and what they teach."""
        same = self.contracts.part(self.contracts.currency == currency)
        others = same.part(same.project != without)
        own = others.day.size < same.day.size
        return others.day.size, fit_contracts(others) if own else self.contract_models.get(currency)

    def forecast(self, asked: LinesToCompare) -> Forecasts:
        enough, compared = self.comparables.compare(asked, self.fewest)
        lines = self._lines(asked, enough, compared)
        shares = self.model.shares(lines)
        calibrated = (compared.estimates > 0) & (self.model.outcomes > 0)
        if not calibrated.all():
            both = zip(shares, PriceModel().shares(lines), strict=True)
            shares = Reductions(*(np.where(calibrated, fitted.T, start.T).T for fitted, start in both))
        # Rounding must not turn a very low price into none at all.
        low, likely, high = (
            np.minimum(np.round(x, 3), 0.999) for x in (shares.low, shares.likely, shares.high)
        )
        shares = Reductions(low, likely, high, shares.causes)
        return Forecasts(enough, compared, shares, calibrated, lines.price, self.history.rows["price"])

    def _lines(self, asked: LinesToCompare, enough: Flags, compared: ComparablePrices) -> ComparedLines:
        item, _, quantity, price, job = asked.part(enough)
        usual = self._usual_amount[item]
        return ComparedLines(compared, price, np.log(quantity * price) - usual, job[:, 0] - usual, job[:, 1])

    def _fitted(self) -> PriceModel:
        """On the largest of the recent lines, each forecast from the other projects' prices."""
        rows, counts = self.history.rows, self.comparables.counts
        at = np.flatnonzero(~np.isnan(rows["estimate"]) & (counts[rows["item"]] > 1))
        at = at[np.argsort(-rows["day"][at], kind="stable")[:_RECENT]]
        size = np.log(rows["quantity"][at] * rows["estimate"][at]) - self._usual_amount[rows["item"][at]]
        at = at[np.argsort(-size, kind="stable")[:BATCH]]
        asked = before_agreement(self.history, at)
        enough, compared = self.comparables.compare(asked, fewest=1)
        return fit(self._lines(asked, enough, compared), rows["price"][at[enough]])


def _weightiest(compared: ComparablePrices) -> Ints:
    """Chosen by date and quantity, without a look at the prices."""
    line = np.repeat(np.arange(compared.count.size), compared.count)
    order = np.append(np.lexsort((-compared.weights, line)), 0)
    places = np.minimum(compared.starts[:, None] + np.arange(CITED), line.size)
    known = np.arange(CITED) < compared.count[:, None]
    return np.asarray(np.where(known, compared.rows[order[places]], -1), dtype=np.int64)


def before_agreement(history: History, at: Ints) -> LinesToCompare:
    """Rows of a history, as they stood when they were estimates."""
    rows, asked = history.rows, history.rows[at]
    price = np.where(np.isnan(rows["estimate"]), rows["price"], rows["estimate"])
    job = jobs(rows["project"], rows["quantity"], price)[asked["project"]]
    return LinesToCompare(asked["item"], asked["project"], asked["quantity"], asked["estimate"], job)
