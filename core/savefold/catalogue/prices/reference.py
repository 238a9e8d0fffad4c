"""The price reference."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import quantiles

from savefold.baseline.lines import Baseline, Line
from savefold.bundle.read import Bundle
from savefold.common.text import decode, plain

KIND = "price-above-reference"


@dataclass(frozen=True)
class PriceReference:
    size: int = 0
    items: Mapping[tuple[str, str], list[tuple[float, str, int, str]]] = field(default_factory=dict)

    def comparables(self, project: str, line: Line) -> list[tuple[float, str, int, str]]:
        found = self.items.get((plain(line.description), plain(line.unit)), [])
        return [row for row in found if row[3] != project and plain(line.unit) != "lsum"]

    def reductions(self, project: str, line: Line) -> list[float] | None:
        found = self.comparables(project, line)
        if len(found) < 5 or not line.unit_price:
            return None
        deciles = quantiles([1 - row[0] / float(line.unit_price) for row in found], n=10, method="inclusive")
        return [round(max(share, -10), 3) for share in deciles[::4]]

    def limit(self, bundle: Bundle, baseline: Baseline, kind: str, line: Line, lever: str) -> float | None:
        shares = self.reductions(bundle.name, line) if (kind, lever) == (KIND, "price") else None
        return shares[2] if shares else None


def load_prices(files: Mapping[str, bytes]) -> PriceReference:
    """`files` holds the histories by their path in the workspace. Raises `InputError`."""
    items: dict[tuple[str, str], list[tuple[float, str, int, str]]] = {}
    for file, data in files.items():
        for number, row in enumerate(csv.DictReader(io.StringIO(decode(data, file))), 2):
            key = plain(row["description"]), plain(row["unit"])
            items.setdefault(key, []).append((float(row["price"]), file, number, row["project"]))
    return PriceReference(sum(map(len, items.values())), items)
