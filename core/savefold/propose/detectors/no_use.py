"""A meter, or something else with a quantity, that is billed month after month for no use."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from savefold.baseline.labels import says
from savefold.baseline.lines import Line
from savefold.baseline.series.monthly import MonthBilled
from savefold.baseline.series.months import month_name
from savefold.baseline.series.names import mentions_any
from savefold.common.words import counted, exact
from savefold.propose.detectors.detection import Detection, Searched, cite_charges, name_of

_YEAR = 12
_FEWEST_BILLS = 3
_HALF_A_YEAR = 6
"""What was in use before must have stood still for so many months, and not in the same months last year."""
_TOLD = 30

_INNOCENT = (
    "It may be used in another season, or stand by for an emergency.",
    "Its meter may not have been read, or it may be a fixed fee whose use is not counted.",
)


def paid_for_no_use(searched: Searched) -> Iterator[Detection]:
    lines = [line for line in searched.lasting if line.charges[-1].quantity == 0]
    last_use = _last_use(searched) if lines else {}
    metered = any(line.charges[-1].resource for line in searched.lasting)
    used = Counter(_supply(line) for line in searched.lasting if line.quantity) if lines else Counter()
    idle: dict[bool, list[tuple[Line, list[int]]]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: (-line.cost, line.id)):
        months = searched.monthly.of(line)
        meter, once_used = line.charges[-1].resource, any(each.quantity for each in months.values())
        if metered and not (meter or once_used):  # Street lights are billed with no meter, and so no reading.
            continue
        # A standing charge has no quantity of its own, and is idle only if all that goes with it is.
        alone = not meter and (once_used or _is_a_site(line, used))
        if run := _idle_months(months, -1 if alone else last_use[_supply(line)]):
            idle[_is_a_year(months, run) and bool(meter or once_used)].append((line, run))
    for proven, found in idle.items():
        yield _detection(found, proven, searched)


def _supply(line: Line) -> tuple[str, ...]:
    charge = line.charges[-1]
    return (charge.resource,) if charge.resource else (charge.account, charge.supplier)


def _is_a_site(line: Line, used: Mapping[tuple[str, ...], int]) -> bool:
    """Bills without meters may list their sites, or the charges for one supply."""
    fee = says(line.description, "tax") or mentions_any(line.description, "fees")
    return line.has_rows and not fee and used[_supply(line)] > 1


def _last_use(searched: Searched) -> dict[tuple[str, ...], int]:
    found: dict[tuple[str, ...], int] = {}
    for line in searched.monthly.lines:
        used = (month for month, each in searched.monthly.of(line).items() if each.quantity)
        found[_supply(line)] = max(found.get(_supply(line), -1), max(used, default=-1))
    return found


def _step(run: Sequence[int]) -> int:
    """The months from one bill to the next."""
    return (run[-1] - run[0]) // (len(run) - 1)


def _is_a_year(months: Mapping[int, MonthBilled], run: Sequence[int]) -> bool:
    return max(months) - run[0] + _step(run) >= _YEAR


def _idle_months(months: Mapping[int, MonthBilled], last_use: int) -> list[int]:
    """Those with a bill since the last use, if they go on and are too many to be a season."""
    billed = [month for month, each in months.items() if each.is_billed]
    since = max(last_use, *(month for month in billed if months[month].quantity != 0), -1)
    run = [month for month in billed if month > since]
    if len(run) < _FEWEST_BILLS or max(months) - run[-1] > _step(run) or months[run[-1]].amount <= 0:
        return []
    if since < 0 or _is_a_year(months, run):
        return run
    a_year_before = [months[month - _YEAR].quantity for month in run if month - _YEAR in billed]
    return run if run[-1] - since >= _HALF_A_YEAR and all(a_year_before) else []


def _detection(found: Sequence[tuple[Line, list[int]]], proven: bool, searched: Searched) -> Detection:
    shares, steps, evidence = [], [], []
    for line, run in found:
        months, cost = searched.monthly.of(line), exact(round(line.cost, 2), 2)
        said = f"{name_of(line)} has had {counted(len(run), 'bill')} for no use since {month_name(run[0])}"
        if _is_a_year(months, run) or not any(each.quantity for each in months.values()):
            amount, sum_ = line.cost, f"and costs {cost} a year"
        else:
            latest, times = months[run[-1]].amount, _YEAR // _step(run)
            amount = min(latest * times, line.cost)
            sum_ = f"and at its latest one costs {exact(round(latest, 2), 2)} x {times} a year"
        shares.append((line, amount / line.cost))
        if len(shares) <= _TOLD:
            steps.append(f"{said}, {sum_}.")
            charges = (charge for month in run[-_YEAR:] for charge in months[month].charges)
            evidence += cite_charges(charges, name_of(line))
    if found[_TOLD:]:
        steps.append(f"Likewise for {counted(len(found) - _TOLD, 'more line')}.")
    noun = "meter" if all(line.charges[-1].resource for line, _ in found) else "line"
    subject = name_of(found[0][0]) if len(found) == 1 else counted(len(found), noun)
    subject += "" if proven else ", to be checked"
    return Detection(subject, shares, "\n".join(steps), evidence, () if proven else _INNOCENT)
