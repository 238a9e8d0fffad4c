"""What the tests and the benchmarks share."""

from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
"""Public reference data beside the checkout. What needs it is skipped without it."""
