"""What a detector works from, and what it finds."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from savefold.baseline.lines import Baseline, Charge, Line
from savefold.baseline.series.monthly import Monthly
from savefold.catalogue.schema import Finder
from savefold.common.words import exact
from savefold.validate.measure import Citation


@dataclass(frozen=True)
class Searched:
    baseline: Baseline
    lasting: Sequence[Line]
    """The lines of a series that cost something, and that a measure may reduce."""

    found: dict[Finder, "Detections"] = field(default_factory=dict)
    """Kept, since the validator asks again about each line that is proposed on."""

    @cached_property
    def monthly(self) -> Monthly:
        return Monthly(self.baseline.lines, self.baseline.year)


@dataclass(frozen=True)
class Detection:
    subject: str
    """What tells it from others of its kind in a title."""
    shares: Sequence[tuple[Line, float]]
    """The share of each line's cost that is at stake."""
    workings: str
    evidence: Sequence[Citation] = ()
    innocent_readings: Sequence[str] = ()
    """With any, it is a suspicion."""
    dismissed: str = ""
    """Why it is only mentioned: an innocent reading is the likely one."""

    @property
    def amount(self) -> float:
        return math.fsum(line.cost * share for line, share in self.shares)


@dataclass(frozen=True)
class Detections:
    all: Sequence[Detection]

    @cached_property
    def line_ids(self) -> frozenset[str]:
        return frozenset(line.id for each in self.all for line, _ in each.shares)


def name_of(line: Line) -> str:
    """A bare number says too little, and one item may come from several suppliers."""
    if meter := line.attributes.get("meter"):
        return line.description if meter in line.description != meter else f"Meter {meter}"
    return line.description + f" from {line.supplier}" * (line.supplier not in line.description)


def cite_charges(charges: Iterable[Charge], about: str = "") -> list[Citation]:
    """One for each row. The days of a cloud export share theirs, and are added up by month."""
    rows: dict[object, list[Charge]] = {}
    for charge in charges:
        rows.setdefault((charge.source, charge.month), []).append(charge)
    cited = []
    for first, *rest in rows.values():
        amount = round(math.fsum(float(charge.amount) for charge in (first, *rest)), 2)
        quantity = math.fsum(float(charge.quantity or 0) for charge in (first, *rest))
        used = "" if first.quantity is None else f" for {exact(quantity)} {first.unit or 'units'}"
        file, row, sheet = first.source
        quote = f"{about}{', ' * bool(about)}{first.month}: {exact(amount, 2)}{used}"
        cited.append(Citation(kind="row", file=file, row=row, sheet=sheet, quote=quote))
    return cited
