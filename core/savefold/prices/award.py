"""Sets an award beside the estimate that led to it, line by line."""

import datetime
import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Literal

from savefold.baseline.lines import Baseline, Line
from savefold.bundle.read import Bundle, confidential_files
from savefold.common.problems import Question
from savefold.common.text import plain
from savefold.common.values import Value
from savefold.prices.bidders import Bidder, UnbalancedLine, bidders_of, unbalanced_lines
from savefold.prices.bids.tender import Tender
from savefold.prices.items import is_lump_sum, may_share_code, wording
from savefold.prices.price_file import AwardedPrices, agreed_prices
from savefold.prices.reference import PriceReference
from savefold.tables.units import normal_unit

SAME_SCOPE = 0.05
"""A quantity that moves by more than this share is other work, at another price."""
_REPEATED = 0.9
"""No estimate foresees this share of an award to the cent."""
_MOST_CHANGES = 200


class ScopeChange(Value):
    change: Literal["quantity", "dropped", "added"]
    line: str | None = None
    """Its id in the estimate."""
    description: str
    unit: str = ""
    estimated_quantity: float | None = None
    awarded_quantity: float | None = None
    estimated: float = 0
    awarded: float = 0


class Award(Value):
    """What `award/` holds. While it has `questions`, it has no figures."""

    file: str = ""
    questions: tuple[Question, ...] = ()
    notices: tuple[str, ...] = ()
    date: datetime.date | None = None
    winner: str = ""
    total: float | None = None
    engineers_estimate: float | None = None
    """The tab's own, which may be later than the project's."""
    same_scope_lines: int = 0
    same_scope_estimated: float = 0
    same_scope_awarded: float = 0
    scope_change_count: int = 0
    scope_changes: tuple[ScopeChange, ...] = ()
    """The largest."""
    bidders: tuple[Bidder, ...] = ()
    history_share: float = 0
    """The share of the winning bid in lines that have comparables."""
    unbalanced: tuple[UnbalancedLine, ...] = ()
    joins_history: bool = False


def same_scope(estimated: float | None, awarded: Line) -> bool:
    if is_lump_sum(awarded.unit, float(awarded.quantity or 1)) or not estimated:
        return True
    return abs(float(awarded.quantity or 0) / estimated - 1) <= SAME_SCOPE


class AwardedEstimate:
    def __init__(self, tender: Tender, bundle: Bundle, baseline: Baseline, prices: PriceReference) -> None:
        self.tender, self._bundle, self._baseline, self._prices = tender, bundle, baseline, prices
        self._lines = [line for line in baseline.lines if line.amount and not line.charges]

    @cached_property
    def _pairs(self) -> Mapping[Hashable, Line]:
        """The estimate's line for each of the award's. The surest signs come first, and likeness is none."""
        pairs: dict[Hashable, Line] = {}
        signs: tuple[Callable[[Line], Hashable], ...] = (
            lambda line: (self._item(line), plain(line.code), line.quantity),
            lambda line: (self._item(line), line.quantity),
            lambda line: (self._item(line), plain(line.code)),
            self._item,
            lambda line: line.code and (plain(line.code), self._item(line)[1]),
        )
        for sign in signs:
            taken, free = {line.id for line in pairs.values()}, defaultdict(list)
            for line in self._lines:
                if line.id not in taken and (mark := sign(line)):
                    free[mark].append(line)
            for key, awarded in self.tender.winner.lines.items():
                if key not in pairs and (found := free.get(sign(awarded))):
                    line = min(
                        found, key=lambda each: abs(float(each.quantity or 0) - float(awarded.quantity or 0))
                    )
                    if self._item(line) == self._item(awarded) or _same_code(line, awarded):
                        found.remove(line)
                        pairs[key] = line
        return pairs

    def _item(self, line: Line) -> tuple[str, str]:
        unit = normal_unit(line.unit)
        lump = is_lump_sum(line.unit, float(line.quantity or 1))
        return self._prices.history.usual(wording(line.description), unit), "lump sum" if lump else unit

    @cached_property
    def awarded_lines(self) -> Mapping[str, Line]:
        """By the id of the estimate's line, whatever became of the quantity."""
        return {line.id: self.tender.winner.lines[key] for key, line in self._pairs.items()}

    @cached_property
    def _unchanged(self) -> Mapping[Hashable, Line]:
        awarded = self.tender.winner.lines
        return {
            k: line for k, line in self._pairs.items() if same_scope(float(line.quantity or 0), awarded[k])
        }

    @cached_property
    def _estimates(self) -> Mapping[Hashable, Line]:
        """In the award's own quantities, as a lump sum may be counted otherwise there."""
        awarded = self.tender.winner.lines
        return {
            key: line._replace(quantity=awarded[key].quantity, unit_price=None)
            if self._item(line)[1] == "lump sum"
            else line
            for key, line in self._unchanged.items()
        }

    @cached_property
    def repeats_baseline(self) -> bool:
        """The cost files have been given the awarded prices, so they are no estimate any more."""
        awarded = self.tender.winner.lines
        same = (awarded[key] for key, line in self._unchanged.items() if line.amount == awarded[key].amount)
        return float(sum(line.amount for line in same)) >= _REPEATED * float(self.tender.winner.total)

    def summary(self) -> Award:
        tender, changes, references = self.tender, list(self._changes()), self._references()
        awarded, total = tender.winner.lines, float(tender.winner.total)
        return Award(
            date=tender.date,
            winner=tender.winner.name,
            total=round(total, 2),
            engineers_estimate=round(float(tender.estimate.total), 2) if tender.estimate else None,
            same_scope_lines=len(self._unchanged),
            same_scope_estimated=round(float(sum(line.amount for line in self._unchanged.values())), 2),
            same_scope_awarded=round(float(sum(awarded[key].amount for key in self._unchanged)), 2),
            scope_change_count=len(changes),
            scope_changes=tuple(
                heapq.nlargest(_MOST_CHANGES, changes, lambda x: abs(x.awarded - x.estimated))
            ),
            bidders=bidders_of(tender, float(sum(line.amount for line in self._lines)), references),
            history_share=round(float(sum(awarded[key].amount for key in references)) / total, 4),
            unbalanced=unbalanced_lines(tender, self._estimates),
        )

    def for_history(self, project: str, titles: tuple[str, ...]) -> AwardedPrices:
        hidden = set(confidential_files(self._bundle))
        own = {} if self.repeats_baseline or self._bundle.project.stage == "quoted" else self._estimates
        estimates = {key: line for key, line in own.items() if line.source.file not in hidden}
        currency = self.tender.currency or self._baseline.currency or ""
        prices = agreed_prices(replace(self.tender, project=project, currency=currency), estimates)
        return AwardedPrices(titles=(self._bundle.project.title, *titles), prices=tuple(prices))

    def _references(self) -> dict[Hashable, float]:
        keys = list(self.tender.winner.lines)
        lines = (line._replace(id=f"award {at}") for at, line in enumerate(self.tender.winner.lines.values()))
        asked = (self._prices.query(line, self._baseline.currency) for line in lines if self._prices.size)
        return {
            keys[int(each.query.line.id.split()[1])]: each.query.line.cost
            * math.exp(each.batch.compared.reference[each.at])
            for each in self._prices.forecasts(self._bundle, self._baseline, list(filter(None, asked)))
        }

    def _changes(self) -> Iterator[ScopeChange]:
        for key, awarded in self.tender.winner.lines.items():
            if key not in self._unchanged:
                yield _change(self._pairs.get(key), awarded)
        yield from (_change(line, None) for line in self._lines if line.id not in self.awarded_lines)


def _same_code(line: Line, awarded: Line) -> bool:
    """A code that may be a mere position needs the same quantity, and a word in common."""
    mine, theirs = wording(line.description), wording(awarded.description)
    related = (
        not theirs or theirs == wording(awarded.code) or not set(mine.split()).isdisjoint(theirs.split())
    )
    code = "" if line.quantity == awarded.quantity != 1 else plain(line.code)
    return related and may_share_code(code, mine, theirs)


def _change(line: Line | None, awarded: Line | None) -> ScopeChange:
    named = line or awarded
    assert named
    return ScopeChange(
        change="quantity" if line and awarded else "dropped" if line else "added",
        line=line.id if line else None,
        description=named.description,
        unit=named.unit,
        estimated_quantity=float(line.quantity) if line and line.quantity else None,
        awarded_quantity=float(awarded.quantity) if awarded and awarded.quantity else None,
        estimated=round(float(line.amount), 2) if line else 0,
        awarded=round(float(awarded.amount), 2) if awarded else 0,
    )
