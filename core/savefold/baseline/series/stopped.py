"""Tells of what is no longer billed. It stays in the yearly cost, as it may go on under other words."""

import math
from collections import defaultdict
from collections.abc import Sequence

from savefold.baseline.lines import STOPPED, Line
from savefold.baseline.series.months import month_name
from savefold.baseline.series.periods import year_ending
from savefold.baseline.series.yearly import YearlyCost
from savefold.baseline.sources.files import Files
from savefold.common.words import counted, listed, money


def with_stops(lines: Sequence[Line], year: YearlyCost, files: Files) -> list[Line]:
    """Marks the scaled lines that have stopped, with a notice on each one's last file."""
    months = {line.id: month_name(month) for line, month in year.beats.stopped()}
    found = [
        line._replace(attributes={**line.attributes, STOPPED: months[line.id]})
        if line.id in months and line.cost > 0
        else line
        for line in lines
    ]
    by_file: dict[str, list[Line]] = defaultdict(list)
    for line in sorted((line for line in found if line.has_stopped), key=lambda line: -line.cost):
        by_file[line.source.file].append(line)
    for file, own in sorted(by_file.items()):
        names = [f"{_name(line)} (last in {months[line.id]})" for line in own]
        cost = money(math.fsum(line.cost for line in own))
        files.notice(
            file,
            f"{file}: later months no longer bill {listed(names)}. "
            f"That is {cost} of the yearly cost, and no rule proposes a saving on it.",
        )
    return found


def _name(line: Line) -> str:
    return line.description[:80] + f" from {line.supplier[:60]}" * (line.supplier not in line.description)


def on_stops(lines: Sequence[Line], year: YearlyCost) -> str:
    """For the method."""
    count = sum(line.has_stopped for line in lines)
    text = f" It includes {counted(count, 'line')} no longer billed." if count else ""
    since = year_ending(year.period.end).start
    if ended := sum(each.has_ended(year.period) and each.last >= since for each in year.accounts.values()):
        text += f" It includes {counted(ended, 'account')} whose bills end months before the others'."
    return text
