"""Seeded normal draws, made once and shared.

Drawing normals costs more than all the arithmetic on them. So one long pool is drawn per seed, and each
uncertain input reads the window that its name points to. An input therefore has the same draws in every
measure, total and row order. Each window is paired with its mirror image, which puts its median at zero.
"""

import math
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from savefold.common.values import Range
from savefold.method import Simulation

DRAWS = 10_000
Z90 = 1.2815515655446004

Draws = Any
"""A float where an amount is exact, else an array of shape (2, DRAWS / 2)."""

_POOL = 1 << 19


@lru_cache(maxsize=4)
def _pool(seed: int, scale: float) -> NDArray[np.float32]:
    normals = np.random.default_rng(seed).standard_normal(_POOL + DRAWS // 2, dtype=np.float32)
    return np.outer(np.array([scale, -scale], np.float32), normals)


class ProjectDraws:
    """One project's draws. Its inputs correlate with each other, and its factors with other projects'."""

    def __init__(self, simulation: Simulation, project: str) -> None:
        self._project = project
        self._own = _pool(simulation.seed, math.sqrt(1 - simulation.correlation))
        self._joint = _pool(simulation.seed, math.sqrt(simulation.correlation))
        self._cost_level = self._factor("cost level")
        self._common = self._factor("reductions") * np.float32(math.sqrt(simulation.correlation))

    def level(self, uncertainty: float) -> Draws:
        """What the project's costs come to, as a multiple of the stated ones."""
        return np.exp(self._cost_level * np.float32(uncertainty)) if uncertainty else 1.0

    def reduction(self, spread: Range, name: str, may_cost: bool) -> Draws:
        if spread.low == spread.high:
            return spread.likely
        normal = self._common + _window(self._own, f"{self._project}\0{name}")
        return _shaped(spread, normal, -math.inf if may_cost or spread.low < 0 else 0, 1)

    def cost(self, spread: Range, name: str) -> Draws:
        if spread.low == spread.high:
            return spread.likely
        return _shaped(spread, self._factor(f"cost of {name}"), 0, math.inf)

    def _factor(self, name: str) -> NDArray[np.float32]:
        return _window(self._joint, name) + _window(self._own, f"{self._project}\0{name}")


class Likely(ProjectDraws):
    """Every input at its likely value."""

    def __init__(self) -> None:
        pass

    def level(self, uncertainty: float) -> Draws:
        return 1.0

    def reduction(self, spread: Range, name: str, may_cost: bool) -> Draws:
        return spread.likely

    def cost(self, spread: Range, name: str) -> Draws:
        return spread.likely


chance = lru_cache(maxsize=8)(ProjectDraws)
LIKELY = Likely()


def _window(pool: NDArray[np.float32], name: str) -> NDArray[np.float32]:
    start = zlib.crc32(name.encode("utf-8", "surrogatepass")) % _POOL
    return pool[:, start : start + DRAWS // 2]


def _shaped(spread: Range, normal: NDArray[np.float32], least: float, most: float) -> NDArray[np.float32]:
    """A normal with its own width on each side, which puts P10 at `low` and P90 at `high`."""
    skew = np.abs(normal)
    skew *= (spread.high + spread.low - 2 * spread.likely) / (2 * Z90)
    normal *= (spread.high - spread.low) / (2 * Z90)
    normal += skew
    normal += spread.likely
    return normal.clip(least, most, out=normal)


def percentiles(draws: Draws, most: float = math.inf, wanted: range = range(5, 100, 5)) -> list[float]:
    """By default P5, P10, ... P95. `most` is an exact bound that single precision might overstep."""
    if not isinstance(draws, np.ndarray):
        return [rounded(min(draws, most))] * len(wanted)
    ordered = np.sort(draws, axis=None)
    places = (ordered.size * percent // 100 for percent in wanted)
    return [rounded(min((ordered.item(at - 1) + ordered.item(at)) / 2, most)) for at in places]


def rounded(amount: float) -> float:
    """To the cent, except for the sub-cent amounts that cloud bills have."""
    return round(float(amount), 2 if abs(amount) >= 1 else 6) + 0.0
