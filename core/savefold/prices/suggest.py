"""The nearest items in the history, for a person to confirm. Likeness suggests a match, and proves none."""

import heapq
import math
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from savefold.baseline.lines import Line
from savefold.common.problems import Choice
from savefold.common.values import Value
from savefold.prices.forecaster import UNLIKE
from savefold.prices.items import sizes_in, wording
from savefold.prices.notes import Match
from savefold.prices.reference import PricedLine, PriceReference
from savefold.tables.units import normal_unit

MOST_LINES, _MOST_ITEMS = 10, 3
_LEAST_LIKENESS = 65
_LOOKED_AT = 25
_CLOSE_BEHIND = 8
"""An item that scores so much less than the best one is a distraction."""
_PER_DOUBLING_OF_PRICE, _PER_DOUBLING_OF_COUNT = 10, 4


class NearItem(Choice):
    """Its `label` is its description, and its `concept` confirms the match."""

    prices: int
    median: float
    by_model: bool = False
    """The model suggested it. Otherwise it is only worded alike."""


class UncheckedLine(Value):
    line: str
    description: str
    unit: str
    price: float
    cost: float
    nearest: tuple[NearItem, ...]


def suggestions(
    queries: Sequence[PricedLine],
    prices: PriceReference,
    currency: str | None,
    place: int,
    by_model: Mapping[tuple[str, str], str],
) -> tuple[UncheckedLine, ...]:
    """For the largest lines that have any. `place` is the project's own in the history.

    `by_model` has the item that the model suggests, by a line's description and unit.
    """
    found: list[UncheckedLine] = []
    for query in largest(queries):
        line = query.line
        named = by_model.get((line.description, line.unit))
        chosen = named and near_item(line, named, prices, currency, place)
        if len(found) >= MOST_LINES and not chosen:
            continue
        scored = sorted(_near(query, prices, currency, place), key=lambda pair: (-pair[0], pair[1].label))
        nearest = [item for score, item in scored[:_MOST_ITEMS] if score >= scored[0][0] - _CLOSE_BEHIND]
        if chosen:
            nearest = [chosen.but(by_model=True), *(item for item in nearest if item.label != chosen.label)]
        if nearest:
            about = {"line": line.id, "description": line.description, "unit": line.unit}
            found.append(UncheckedLine(**about, price=query.price, cost=line.cost, nearest=tuple(nearest)))
    return tuple(found)


def largest(queries: Sequence[PricedLine]) -> list[PricedLine]:
    """Those that may get a suggestion."""
    return heapq.nlargest(3 * MOST_LINES, queries, key=lambda each: (each.line.cost, each.line.id))


def near_item(
    line: Line, item: str, prices: PriceReference, currency: str | None, place: int
) -> NearItem | None:
    """None unless other projects have prices for this other wording, in the line's unit and currency."""
    history, other, unit = prices.history, wording(item), normal_unit(line.unit)
    rows = prices.rows_of(other, unit, currency)
    rows = rows[rows["project"] != place]
    if other == history.usual(wording(line.description), unit) or not len(rows):
        return None
    spelt = (history.spellings[at].description for at in rows["spelling"].tolist())
    label = next((each for each in spelt if wording(each) == other), other)
    concept = Match(item=line.description, unit=line.unit, same_as=(label,)).concept
    return NearItem(label=label, concept=concept, prices=len(rows), median=float(np.median(rows["price"])))


def _stems(text: str) -> str:
    return re.sub(r"(?<=[^\W\ds]{3})s\b", "", text)


def _near(
    query: PricedLine, prices: PriceReference, currency: str | None, place: int
) -> Iterator[tuple[float, NearItem]]:
    from rapidfuzz import fuzz, process  # Few runs need it.

    line = query.line
    text, unit = wording(line.description), normal_unit(line.unit)
    alike = prices.wordings(unit, sizes_in(text))
    for other, likeness, _ in process.extract(
        text,
        alike,
        scorer=fuzz.token_set_ratio,
        processor=_stems,
        score_cutoff=_LEAST_LIKENESS,
        limit=_LOOKED_AT,
    ):
        item = near_item(line, other, prices, currency, place)
        if item and 1 / UNLIKE <= item.median / query.price <= UNLIKE:
            # One wording inside another scores in full, as `Base Course` does with stone and with asphalt.
            score = (2 * likeness + fuzz.token_sort_ratio(text, other, processor=_stems)) / 3
            score -= _PER_DOUBLING_OF_PRICE * abs(math.log2(item.median / query.price))
            yield score + _PER_DOUBLING_OF_COUNT * math.log2(min(item.prices, 8)), item
