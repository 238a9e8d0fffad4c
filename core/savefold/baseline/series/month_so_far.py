"""An export's rows for a month that is not over. They may run to its end, yet hold the use so far."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Literal

import numpy as np

from savefold.baseline.billing.layouts import bare
from savefold.baseline.lines import Line
from savefold.common.coded import Array, Coded

if TYPE_CHECKING:
    from savefold.baseline.series.yearly import Terms

Accrual = Literal["use", "with use", "ahead"]
"""Taxes, discounts and credits grow with the use. A fee is billed ahead, in full."""


def accruals(lines: Sequence[Line], owners: Array) -> Coded[Accrual]:
    """For each charge. Those of tables are taken as they are billed."""
    return Coded.of(map(_accrual, lines))[owners]


def _accrual(line: Line) -> Accrual:
    category = bare(line.attributes.get("charge_category", "usage"))
    if line.has_rows or category == "purchase" or "frequency" in line.attributes:
        return "ahead"
    return "use" if category == "usage" else "with use"


def last_days_of_use(terms: Coded["Terms"], accrual: Coded[Accrual]) -> dict[str, date]:
    """By account."""
    found: dict[str, date] = {}
    for account, when, kind in terms[np.flatnonzero(accrual.test("use".__eq__))].distinct():
        if kind == "regular" and when.end:
            found[account] = max(found.get(account, date.min), when.end)
    return found
