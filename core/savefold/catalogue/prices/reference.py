"""The price reference."""

from collections.abc import Mapping
from dataclasses import dataclass

from savefold.baseline.lines import Baseline, Line
from savefold.bundle.read import Bundle

KIND = "price-above-reference"


@dataclass(frozen=True)
class PriceReference:
    size: int = 0

    def limit(self, bundle: Bundle, baseline: Baseline, kind: str, line: Line, lever: str) -> float | None:
        return None


def load_prices(files: Mapping[str, bytes]) -> PriceReference:
    """`files` holds the histories by their path in the workspace. Raises `InputError`."""
    return PriceReference()
