"""Finds cost savings in a project's files, and checks every number. Start with `analyse`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from savefold.baseline.lines import Baseline, Line
    from savefold.common.errors import InputError
    from savefold.common.problems import Notice, Question
    from savefold.decide.proposal import Proposal
    from savefold.library import analyse, read_costs
    from savefold.run.packet import Packet

__version__ = "0.1.0"
__all__ = [
    "Baseline",
    "InputError",
    "Line",
    "Notice",
    "Packet",
    "Proposal",
    "Question",
    "analyse",
    "read_costs",
]

_MODULES = {
    "analyse": "library",
    "read_costs": "library",
    "Baseline": "baseline.lines",
    "Line": "baseline.lines",
    "InputError": "common.errors",
    "Notice": "common.problems",
    "Question": "common.problems",
    "Proposal": "decide.proposal",
    "Packet": "run.packet",
}


def __getattr__(name: str) -> object:
    """Imports on first use, because every command imports this package and most need none of these."""
    if name not in _MODULES:
        raise AttributeError(f"module 'savefold' has no attribute {name!r}")
    return getattr(import_module(f"savefold.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
