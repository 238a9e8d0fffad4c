"""Tells a rise from a line's own scatter, given how few months it has and how many lines are searched."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from savefold.propose.detectors.rise import YEAR

_FALSE_ALARMS = 0.05
"""How many lines of a project may be expected to pass one comparison by chance."""


class Scatter:
    """The monthly figures of all lines that are searched, by line id.

    With `yearly`, each is set against the same month a year before, and otherwise against the months before.
    """

    def __init__(self, lines: Mapping[str, Mapping[int, float]], factor: float, yearly: bool = False) -> None:
        self._yearly = yearly
        self._logs = {id: _logs(figures, yearly) for id, figures in lines.items()}
        # A line that never moves by the factor cannot raise a false alarm, so it does not count.
        self._trials = sum(self._reach(logs) >= math.log(factor) for logs in self._logs.values() if logs)

    def _reach(self, logs: Mapping[int, float]) -> float:
        low, high = min(logs.values()), max(logs.values())
        return max(high, -low) if self._yearly else high - low

    def shows(self, line_id: str, starts: Sequence[int]) -> bool:
        """Whether it steps up in one of these months. Each line and month tried is a chance to be misled."""
        tried = max(self._trials, 1) * len(starts)
        logs = self._logs.get(line_id, {})
        return any(self._chance(logs, start) * tried < _FALSE_ALARMS for start in starts)

    def _chance(self, logs: Mapping[int, float], start: int) -> float:
        before = [log for month, log in logs.items() if month < start][-YEAR:]
        if not (since := [log for month, log in logs.items() if month >= start]):
            return 1.0
        # A cost that goes on growing would pass for scatter, so its lowest month is also tried alone.
        return min(self._of_step(before, since), self._of_step(before, [min(since)]))

    def _of_step(self, before: Sequence[float], since: Sequence[float]) -> float:
        """The chance of such a step where nothing has changed, by Student's t test."""
        # Each side scatters about its own level, so the step between them is not scatter.
        sides = [side for side in (before, since) if side]
        if not (freedom := sum(len(side) - 1 for side in sides)):
            return 1.0
        step, weight = fmean(since), 1 / len(since)
        if not self._yearly:
            step, weight = step - fmean(before), weight + 1 / len(before)
        spread = math.sqrt(math.fsum(map(_squares, sides)) * weight)
        return _student_tail(math.atan2(step, spread), freedom)


def _logs(figures: Mapping[int, float], yearly: bool) -> dict[int, float]:
    logs = {month: math.log(figure) for month, figure in figures.items()}
    if yearly:
        return {month: log - logs[month - YEAR] for month, log in logs.items() if month - YEAR in logs}
    return logs


def _squares(values: Sequence[float]) -> float:
    mean = fmean(values)
    return math.fsum((value - mean) ** 2 for value in values)


def _student_tail(angle: float, freedom: int) -> float:
    """The chance that t exceeds `sqrt(freedom) * tan(angle)`: Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    odd = freedom % 2
    term, series = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    within = math.sin(angle) * series
    return (1 - (2 / math.pi * (angle + within) if odd else within)) / 2
