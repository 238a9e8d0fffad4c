"""A history, fitted and ready to forecast. The price rule and the replay both ask it."""

from dataclasses import dataclass

import numpy as np

from savefold.catalogue.prices.comparables import Asked, Comparables, Comparison, medians
from savefold.catalogue.prices.history import Flags, History, Ints
from savefold.catalogue.prices.model import Lines, Model, Shares, fit, jobs

BATCH = 8000
"""The most lines to forecast at once, and the most outcomes to fit. It bounds time and memory."""
UNLIKE = 10
"""An estimate this many times the dearest comparable is for something else, or in another unit."""

FEWEST = 3
FEWEST_PROVEN, PROVEN = 1, 1000
"""Fewer comparables will do where this many outcomes show how little they can be trusted."""

_RECENT = 40_000
_CLEAR_GAP = 0.02
_CLEAR, _CLEAR_IF_THIN = 0.1, 0.3
"""The likely reduction over the way down to P10. These make a lower price 55% and 65% likely."""


@dataclass(frozen=True)
class Forecasts:
    """For the lines that have enough comparables, in the order asked."""

    enough: Flags
    compared: Comparison
    shares: Shares
    calibrated: Flags
    unlike: Flags
    clear: Flags
    """Whether the price is so clearly above its reference that it is worth a person's time."""


class Forecaster:
    def __init__(self, history: History) -> None:
        self.history, self.comparables = history, Comparables(history)
        rows = history.rows
        currencies, currency = np.unique([item.currency for item in history.items], return_inverse=True)
        amounts = np.log(rows["quantity"]) + np.log(rows["price"])
        self._usual_amount = medians(currency[rows["item"]], amounts, currencies.size)[currency]
        self.model = self._fitted()
        self.fewest = FEWEST_PROVEN if self.model.outcomes >= PROVEN else FEWEST

    def forecast(self, asked: Asked) -> Forecasts:
        enough, compared = self.comparables.compare(asked, self.fewest)
        lines = self._lines(asked, enough, compared)
        shares = self.model.shares(lines)
        calibrated = (compared.estimates > 0) & (self.model.outcomes > 0)
        if not calibrated.all():
            both = zip(shares, Model().shares(lines), strict=True)
            shares = Shares(*(np.where(calibrated, fitted.T, start.T).T for fitted, start in both))
        shares = Shares(
            np.round(shares.low, 3), np.round(shares.likely, 3), np.round(shares.high, 3), shares.causes
        )
        dearest = np.maximum.reduceat(self.history.rows["price"][compared.rows], compared.starts)
        unlike = asked.price[enough] > UNLIKE * dearest
        needed = np.where(compared.count < FEWEST, _CLEAR_IF_THIN, _CLEAR) * (shares.likely - shares.low)
        clear = (compared.reference < -_CLEAR_GAP) & (shares.likely >= needed)
        return Forecasts(enough, compared, shares, calibrated, unlike, clear & ~unlike)

    def _lines(self, asked: Asked, enough: Flags, compared: Comparison) -> Lines:
        item, _, quantity, price, job = asked.part(enough)
        usual = self._usual_amount[item]
        return Lines(compared, price, np.log(quantity * price) - usual, job[:, 0] - usual, job[:, 1])

    def _fitted(self) -> Model:
        """On the largest of the recent lines, each forecast from the other projects' prices."""
        rows, counts = self.history.rows, self.comparables.counts
        at = np.flatnonzero(~np.isnan(rows["estimate"]) & (counts[rows["item"]] > FEWEST_PROVEN))
        at = at[np.argsort(-rows["day"][at], kind="stable")[:_RECENT]]
        size = np.log(rows["quantity"][at] * rows["estimate"][at]) - self._usual_amount[rows["item"][at]]
        at = at[np.argsort(-size, kind="stable")[:BATCH]]
        asked = before_agreement(self.history, at)
        enough, compared = self.comparables.compare(asked, FEWEST_PROVEN)
        return fit(self._lines(asked, enough, compared), rows["price"][at[enough]])


def before_agreement(history: History, at: Ints) -> Asked:
    """Rows of a history, as they stood when they were estimates."""
    rows, asked = history.rows, history.rows[at]
    price = np.where(np.isnan(rows["estimate"]), rows["price"], rows["estimate"])
    job = jobs(rows["project"], rows["quantity"], price)[asked["project"]]
    return Asked(asked["item"], asked["project"], asked["quantity"], asked["estimate"], job)
