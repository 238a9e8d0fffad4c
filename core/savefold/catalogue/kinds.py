"""The catalogue: kinds of saving, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from savefold.baseline.lines import Line
from savefold.bundle.read import Bundle


@dataclass(frozen=True)
class Catalogue:
    kinds: Mapping[str, object] = field(default_factory=dict)

    def limit(self, bundle: Bundle, kind: str, line: Line, lever: str) -> float | None:
        return None


def load_catalogue(*layers: Mapping[str, bytes]) -> Catalogue:
    """Each layer holds YAML files by name. A later layer wins, by file name and by kind."""
    return Catalogue()
