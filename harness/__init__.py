"""What the tests and the benchmarks share."""

import os
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
"""Public reference data beside the checkout. What needs it is skipped without it."""

SEED = int(os.environ.get("SAVEFOLD_TEST_SEED") or 0)
"""Where the tests' random cases start. Each test must hold on any other: `make test SEED=7`."""


def seeds(count):
    """That many seeds, none of which another `SEED` gives."""
    return range(SEED * count, (SEED + 1) * count)
