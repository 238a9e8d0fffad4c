"""A history, fitted and ready to forecast. The price rule and the replay both ask it."""

from dataclasses import dataclass

import numpy as np

from savefold.catalogue.prices.comparables import Asked, Comparables, Comparison, medians
from savefold.catalogue.prices.history import Flags, Floats, History
from savefold.catalogue.prices.model import Model, Shares, fit

BATCH = 8000
"""The most lines to forecast at once, and the most outcomes to fit. It bounds time and memory."""
UNLIKE = 10
"""An estimate this many times the dearest comparable is for something else, or in another unit."""

_RECENT = 40_000
_CLEAR_GAP = 0.02
_CLEAR_CHANCE = 0.2
"""A likely reduction of this share of the way down to P10 makes a lower price about 60% likely."""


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

    def forecast(self, asked: Asked) -> Forecasts:
        enough, compared = self.comparables.compare(asked)
        known = compared, self._size(asked)[enough], asked.price[enough]
        shares = self.model.shares(*known)
        calibrated = (compared.estimates > 0) & (self.model.outcomes > 0)
        if not calibrated.all():
            both = zip(shares, Model().shares(*known), strict=True)
            shares = Shares(*(np.where(calibrated, fitted.T, start.T).T for fitted, start in both))
        shares = Shares(
            np.round(shares.low, 3), np.round(shares.likely, 3), np.round(shares.high, 3), shares.causes
        )
        dearest = np.maximum.reduceat(self.history.rows["price"][compared.rows], compared.starts)
        unlike = asked.price[enough] > UNLIKE * dearest
        clear = (compared.reference < -_CLEAR_GAP) & (
            shares.likely >= _CLEAR_CHANCE * (shares.likely - shares.low)
        )
        return Forecasts(enough, compared, shares, calibrated, unlike, clear & ~unlike)

    def _size(self, asked: Asked) -> Floats:
        size: Floats = np.log(asked.quantity) + np.log(asked.price) - self._usual_amount[asked.item]
        return size

    def _fitted(self) -> Model:
        """On the largest of the recent lines, each forecast from the other projects' prices."""
        rows = self.history.rows
        at = np.flatnonzero(~np.isnan(rows["estimate"]) & (self.comparables.counts[rows["item"]] > 2))
        rows = rows[at[np.argsort(-rows["day"][at], kind="stable")[:_RECENT]]]
        rows = rows[np.argsort(-self._size(asked_of(rows)), kind="stable")[:BATCH]]
        enough, compared = self.comparables.compare(asked_of(rows))
        rows = rows[enough]
        return fit(compared, self._size(asked_of(rows)), rows["estimate"], rows["price"])


def asked_of(rows: np.typing.NDArray[np.void]) -> Asked:
    """Rows of a history, as they stood before their prices were agreed."""
    return Asked(rows["item"], rows["project"], rows["quantity"], rows["estimate"])
