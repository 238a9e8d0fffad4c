"""The price reference: finds a line's item in the history, and forecasts the price that will be agreed."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.baseline.lines import Baseline, Line
from savefold.bundle.read import Bundle
from savefold.common.text import name_words, plain
from savefold.prices.comparables import LinesToCompare
from savefold.prices.forecaster import BATCH, Forecaster, Forecasts
from savefold.prices.history import Floats, History, Keeper, is_among, keep_nothing, read_history
from savefold.prices.items import is_lump_sum, may_share_code, sizes_in, wording, words
from savefold.prices.model import FEWEST, jobs
from savefold.tables.units import normal_unit

KIND = "price-above-reference"

_OWN_SHARE = 0.03
"""A project that is this much of the history could sway the fit, so it gets a fit without it."""


class PricedLine(NamedTuple):
    """A line with a unit price, and its item's place in the history."""

    line: Line
    item: int
    quantity: float
    price: float
    by_code: bool = False


class Forecast(NamedTuple):
    """One line's part of a batch of forecasts."""

    query: PricedLine
    forecaster: Forecaster
    batch: Forecasts
    at: int

    @property
    def reductions(self) -> tuple[float, float, float]:
        """P10, P50 and P90."""
        shares = self.batch.shares
        return float(shares.low[self.at]), float(shares.likely[self.at]), float(shares.high[self.at])


class _Project(NamedTuple):
    """What is worked out once for a project, and then serves each call of `limit`."""

    bundle: Bundle
    baseline: Baseline
    places: tuple[int, ...]
    """Its own in the history, which may have it under several names."""
    job: Floats
    limits: dict[str, float]

    @property
    def place(self) -> int:
        return self.places[0] if self.places else -1


class PriceReference:
    def __init__(self, fitted: Forecaster | None = None) -> None:
        self._forecaster = fitted or Forecaster(History())
        self.history = history = self._forecaster.history
        self.size = len(history.rows)
        self._rows_of_item = np.bincount(history.rows["item"], minlength=len(history.items)).tolist()
        self._rows_of_project = np.bincount(history.rows["project"], minlength=len(history.projects))
        self._items: dict[tuple[str, str], dict[str, int]] = {}
        for at, item in enumerate(history.items):
            self._items.setdefault((item.wording, item.unit), {})[item.currency] = at
        self._latest: _Project | None = None
        self._without = lru_cache(maxsize=2)(self._fit_without)
        self._places = lru_cache(maxsize=None)(self._places_of)
        self._item_of = lru_cache(maxsize=1 << 15)(self._find_item)
        self._withholding = lru_cache(maxsize=2)(self._reference_without)

    def projects_named(self, names: Iterable[str]) -> frozenset[int]:
        """The places in the history of the projects that go by these names."""
        return frozenset().union(*map(self._places, names))

    def without(self, names: Iterable[str]) -> "PriceReference":
        """As if these projects were not in the history: a median or a lowest price would quote them too."""
        return self._withholding(places) if (places := self.projects_named(names)) else self

    def _places_of(self, name: str) -> frozenset[int]:
        words = {name_words(name)} - {""}
        places = self.history.projects
        names = (*((known, known) for known in places), *self.history.titles)
        return frozenset(places[known] for known, text in names if known in places and is_among(text, words))

    def _reference_without(self, places: frozenset[int]) -> "PriceReference":
        return PriceReference(self._fit_without(places))

    def limit(self, bundle: Bundle, baseline: Baseline, kind: str, line: Line, lever: str) -> float | None:
        """The most that a measure of this kind may take off a line's price. None without comparables."""
        if (kind, lever) != (KIND, "price") or is_contracted(bundle, line):
            return None
        if not self.size or (query := self.query(line, baseline.currency)) is None:
            return None
        if (known := self._project(bundle, baseline).limits.get(line.id)) is not None:
            return known
        return next((x.batch.limits[x.at] for x in self.forecasts(bundle, baseline, [query])), None)

    def query(self, line: Line, currency: str | None) -> PricedLine | None:
        """None for a line without a unit price. The item is -1 where the history lacks it."""
        if (priced := _unit_price(line)) is None:
            return None
        item, by_code = self._item_of(line.description, line.unit, line.code, currency)
        return PricedLine(line, item, *priced, by_code)

    def _find_item(self, description: str, unit: str, code: str, currency: str | None) -> tuple[int, bool]:
        """With whether it was found by its code."""
        text, unit, code = wording(description), normal_unit(unit), code and plain(code)
        item = self._item(text, unit, currency)
        usual = self.history.codes.get((code, unit), text)
        if usual != text and may_share_code(code, usual, text):
            coded = self._item(usual, unit, currency)
            if coded >= 0 and (item < 0 or self._rows_of_item[item] < FEWEST):
                return coded, True
        return item, False

    def wordings(self, unit: str, sizes: Sequence[str]) -> Sequence[str]:
        """Those of the history's items that have this unit, and these sizes and classes."""
        return self._wordings.get((unit, *sizes), ())

    @cached_property
    def _wordings(self) -> Mapping[tuple[str, ...], list[str]]:
        found: dict[tuple[str, ...], list[str]] = {}
        for text, unit in self._items:
            found.setdefault((unit, *sizes_in(text)), []).append(text)
        return found

    def rows_of(self, text: str, unit: str, currency: str | None) -> NDArray[np.void]:
        item, rows = self._item(text, unit, currency), self.history.rows
        start = bisect_left(rows["item"], item)
        return rows[start : start + (self._rows_of_item[item] if item >= 0 else 0)]

    def place(self, bundle: Bundle, baseline: Baseline) -> int:
        """Of the project in the history, or -1."""
        return self._project(bundle, baseline).place

    def forecaster(self, bundle: Bundle, baseline: Baseline) -> Forecaster:
        places = self._project(bundle, baseline).places
        # A comparison passes over one project only.
        if len(places) > 1 or (places and self._rows_of_project[places[0]] >= _OWN_SHARE * self.size):
            return self._without(places)
        return self._forecaster

    def forecasts(
        self, bundle: Bundle, baseline: Baseline, queries: Sequence[PricedLine]
    ) -> Iterator[Forecast]:
        """For each query whose item has enough prices from other projects."""
        project, queries = self._project(bundle, baseline), [query for query in queries if query.item >= 0]
        for start in range(0, len(queries), BATCH):
            forecaster, part = self.forecaster(bundle, baseline), queries[start : start + BATCH]
            item, quantity, price = map(np.array, list(zip(*part, strict=True))[1:4])
            job = np.repeat(project.job, item.size, axis=0)
            batch = forecaster.forecast(
                LinesToCompare(item, np.full(item.size, project.place), quantity, price, job)
            )
            for at, query in enumerate(part[place] for place in np.flatnonzero(batch.enough).tolist()):
                project.limits[query.line.id] = batch.limits[at]
                yield Forecast(query, forecaster, batch, at)

    def _item(self, text: str, unit: str, currency: str | None) -> int:
        """In the same currency, or else where one side states none and the choice is plain."""
        known = self._items.get((self.history.usual(text, unit), unit), {})
        same = known.get(currency or "", -1)
        if not known or (same >= 0 and self._rows_of_item[same] >= FEWEST):
            return same
        others = [at for theirs, at in known.items() if bool(theirs) != bool(currency)]
        return others[0] if len(others) == 1 else same

    def _project(self, bundle: Bundle, baseline: Baseline) -> _Project:
        latest, known = self._latest, self.history.projects
        if latest is None or latest.bundle is not bundle or latest.baseline is not baseline:
            names = map(plain, (*(bundle.folder_names or [bundle.name]), bundle.project.title))
            places = tuple(dict.fromkeys(known[name] for name in names if name in known))
            quantity, price = np.array(list(filter(None, map(_unit_price, baseline.lines)))).reshape(-1, 2).T
            job = jobs(np.zeros(price.size, np.intp), quantity, price)
            self._latest = latest = _Project(bundle, baseline, places, job, {})
        return latest

    def _fit_without(self, places: Collection[int]) -> Forecaster:
        return Forecaster(self.history.where(~np.isin(self.history.rows["project"], list(places))))


def _unit_price(line: Line) -> tuple[float, float] | None:
    """The quantity and the price of one unit, where the line has them."""
    quantity = float(line.quantity or 0)
    if quantity < 1e-12 or is_lump_sum(line.unit, quantity):
        return None
    price, stated = float(line.amount) / quantity, float(line.unit_price or 0)
    # A discounted amount is what the project expects to pay. An amount that is too high is another kind.
    return (quantity, stated if 0 < stated < price * 1.01 else price) if price > 1e-12 else None


def is_contracted(bundle: Bundle, line: Line) -> bool:
    return bundle.project.stage == "contracted" or is_marked_contracted(line)


def is_marked_contracted(line: Line) -> bool:
    stated = line.attributes
    return bool(stated) and any(
        plain(stated[name]) in words()["contracted"] for name in ("status", "stage") if name in stated
    )


def fit_prices(files: Mapping[str, bytes], keep: Keeper = keep_nothing) -> Forecaster:
    """With the outlook's models fitted too, so that whoever loads it has nothing left to fit."""
    fitted = Forecaster(read_history(files, keep))
    _ = fitted.contract_models
    return fitted


def load_prices(files: Mapping[str, bytes]) -> PriceReference:
    """`files` is as for `read_history`."""
    return PriceReference(Forecaster(read_history(files)))
