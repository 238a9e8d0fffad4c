"""From a bundle's bills to its series: what counts of each file, and the lines that it adds up to."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from savefold.baseline.answers import extended
from savefold.baseline.billing.accounts import under_one_name
from savefold.baseline.billing.amortised import amortised
from savefold.baseline.billing.relabelled import under_latest_label
from savefold.baseline.lines import Charge, Line, SeriesPeriod
from savefold.baseline.reading import Reading, exact
from savefold.baseline.series.accounts import account_names, under_latest_account
from savefold.baseline.series.delivery import Delivery, Entry, Item, days_of, item_of
from savefold.baseline.series.lasting import lasting_lines
from savefold.baseline.series.members import bills_among, recurs_within
from savefold.baseline.series.months import month_name, month_number
from savefold.baseline.series.names import mentions_any
from savefold.baseline.series.repeats import without_repeats
from savefold.baseline.series.yearly import YearlyCost
from savefold.baseline.sources.choices import CandidateAnswer
from savefold.baseline.sources.files import Files
from savefold.bundle.data import Project, ReadingInstructions
from savefold.common.problems import HOW_TO_CHOOSE, Question
from savefold.common.words import listed

_MOST_QUESTIONS = 10
_YEAR = 12
_USUAL_AFTER, _USUAL_SHARE = 3, 0.75
"""In so many months, and in this share of all."""
_ONE_MONTH = 0.75
"""A file with this share of its rows in one month is that month's."""
_ROW, _ACCOUNT, _KIND = map(Charge._fields.index, ("row", "account", "kind"))


@dataclass(frozen=True)
class Bills:
    files: frozenset[str] = frozenset()
    """Those that add up with no question, copies and replaced deliveries among them."""
    entries: Mapping[Delivery, Sequence[Entry]] = field(default_factory=dict)
    """What counts of each. It is empty where one file stands alone, and is read like any other."""
    is_series: bool = False
    """They recur, and so have lasting lines and a yearly cost."""

    @property
    def rows(self) -> list[Line]:
        return [entry.line for each, own in self.entries.items() if not each.is_export for entry in own]

    @property
    def dropped(self) -> set[str]:
        """The files of which nothing counts."""
        counting = {file for each, own in self.entries.items() if own for file in each.files}
        return {file for each in self.entries for file in each.files} - counting


def find_bills(readings: Mapping[str, Reading], project: Project, files: Files) -> Bills:
    """Adds its notices and questions to `files`."""
    orders = bills_among(readings, project)
    members = frozenset(file for each in orders for file in each.files)
    once = {file for file in members if any(costs.recurs == "once" for costs in files.answers.get(file, ()))}
    exports = any(each.is_export for each in orders)
    recurring = once != members and (
        exports or project.recurs == "yearly" or "recurs" not in project.model_fields_set
    )
    if len(orders) == 1 and not exports:
        (only,) = orders
        if only.spellings and not (recurring and recurs_within(only)):
            return Bills(members)
        if not only.spellings and not only.is_billed:
            return Bills(members)
    if unordered := [each for each, order in orders.items() if order is None]:
        if len(orders) > 1:
            files.questions.append(_which_order(unordered))
        return Bills(members)
    entries = {
        each: each.entries(order or "day_first", each.files[0] in once) for each, order in orders.items()
    }
    found = without_repeats(under_one_name(entries), files.named)
    files.notices += found.notices
    files.questions += [_which_delivery(*pair) for pair in dict.fromkeys(found.doubts[:_MOST_QUESTIONS])]
    twins = sorted(map(sorted, found.twins))[:_MOST_QUESTIONS]
    files.questions += [_copies_or_accounts(stems, list(entries)) for stems in twins]
    counting = [each for each, own in found.kept.items() if own]
    months = {month_number(day) for own in found.kept.values() for day in days_of(own)}
    several = len(months) > 1 and (len(counting) > 1 or recurs_within(counting[0]))
    return Bills(members, found.kept, recurring and (exports or several))


def series_lines(
    bills: Bills, rows: Sequence[Line], confidential: Collection[str]
) -> tuple[list[Line], SeriesPeriod, YearlyCost]:
    """`rows` are the bills' rows with their ids."""
    lines = lasting_lines(_with_accounts(bills, iter(rows)), confidential)
    lines, successions = under_latest_label(lines, confidential)
    lines = amortised(under_latest_account(lines), confidential)
    year = YearlyCost(lines)
    period = SeriesPeriod(
        first=year.period.start,
        last=year.period.end,
        method=year.method,
        missing=year.missing_months,
        successions=tuple(successions),
    )
    return list(map(year.scaled, lines)), period, year


def one_off_exports(bills: Bills, confidential: Collection[str]) -> list[Line]:
    """The lines of exports whose costs a person has said not to recur."""
    entries = (entry for each, own in bills.entries.items() if each.is_export for entry in own)
    return [line._replace(charges=()) for line in lasting_lines(entries, confidential)]


def _with_accounts(bills: Bills, rows: Iterator[Line]) -> Iterator[Entry]:
    tables = {each: own for each, own in bills.entries.items() if own and not each.is_export}
    names, billed = account_names(tables), _months_billed(tables)
    usual, annual = _usual_adjustments(tables, len(billed)), _annual_fees(tables, billed)
    for delivery, entries in bills.entries.items():
        if delivery not in tables:
            yield from entries
            continue
        # In a ledger of many suppliers, an account is where a payment was booked.
        booked = len({entry.charge.supplier for entry in entries}) > 1 and not entries[0].charge.resource
        stray = {day for day in days_of(entries) if month_number(day) not in billed}
        for entry, row in zip(entries, islice(rows, len(entries)), strict=True):
            charge = entry.charge
            account = names[delivery] if booked or not charge.account else charge.account
            kind = "regular" if charge.kind == "correction" and item_of(row) in usual else charge.kind
            if kind == "regular" and charge.start in stray:
                kind = "correction"
            elif annual and kind == "regular" and item_of(row) in annual:
                kind = "purchase"
            if row is entry.line and account == charge.account and kind == charge.kind:
                yield entry
            else:
                fields = list(charge)  # This takes a third of the time that `_replace` does.
                fields[_ROW], fields[_ACCOUNT], fields[_KIND] = row.id, account, kind
                yield Entry(row, Charge._make(fields))


def _usual_adjustments(tables: Mapping[Delivery, Sequence[Entry]], months: int) -> set[Item]:
    """A `Fuel cost adjustment` on nearly every bill is part of the running cost, and corrects nothing."""
    entries = (entry for own in tables.values() for entry in own if entry.charge.kind == "correction")
    seen = Counter(item for item, _ in {(item_of(line), charge.month) for line, charge in entries})
    return {item for item, count in seen.items() if count >= max(_USUAL_AFTER, _USUAL_SHARE * months)}


def _annual_fees(tables: Mapping[Delivery, Sequence[Entry]], billed: set[int]) -> set[Item]:
    """An `Annual premium` that stands in one of four months' bills is not paid three times a year."""
    if not billed or max(billed) - min(billed) >= _YEAR - 1:
        return set()
    items = {item for each in tables for item in each.items}
    fees = {item for item in items if mentions_any(item.words, "annual")}
    if not fees or fees == items:
        return set()
    entries = (entry for own in tables.values() for entry in own if item_of(entry.line) in fees)
    seen = Counter(item for item, _ in {(item_of(line), charge.month) for line, charge in entries})
    return {item for item, count in seen.items() if count == 1}


def _months_billed(tables: Mapping[Delivery, Sequence[Entry]]) -> set[int]:
    """A month's file may hold a few rows of other months. They do not show that those months are covered."""
    billed: set[int] = set()
    for entries in tables.values():
        counts: Counter[int] = Counter()
        for day, count in days_of(entries).items():
            counts[month_number(day)] += count
        ((main, most),) = counts.most_common(1)
        billed |= {main} if len(tables) > 1 and most >= _ONE_MONTH * len(entries) else counts.keys()
    return billed


def _which_order(deliveries: Sequence[Delivery]) -> Question:
    first = deliveries[0]
    pattern = first.files[0] if len(deliveries) == 1 else f"**/*.{first.files[0].rpartition('.')[2]}"
    candidates = [
        CandidateAnswer(
            f"The {order.partition('_')[0]} comes first: {first.label} is for "
            + listed([month_name(month) for month in sorted(first.months(order))]),
            ReadingInstructions(file=pattern, date_order=order),
            None,
        )
        for order in ("day_first", "month_first")
    ]
    message = (
        f"The dates in {listed([each.label for each in deliveries])} could have either the day or the "
        f"month first, and no other file or name shows which. Choose {HOW_TO_CHOOSE}."
    )
    return Question(
        message=message, file=first.files[0], candidates=tuple(each.choice for each in candidates)
    )


def _copies_or_accounts(stems: Sequence[str], deliveries: Sequence[Delivery]) -> Question:
    first, second = (
        sorted({f for x in deliveries if x.name.stem == stem for f in x.files}) for stem in stems
    )
    message = (
        f"{listed(first)} and {listed(second)} hold the same charges in each month that they share. "
        "Are they two accounts, or copies? Remove the copies"
    )
    if set(first) & set(second):
        return Question(message=f"{message}, or give each its account number.", file=first[0])
    answer = ReadingInstructions(file=first[0])
    candidates = (
        CandidateAnswer(
            "Two accounts, added together", extended(answer, {"alongside": first[1:] + second}), None
        ),
        CandidateAnswer(
            "Copies, counted once", extended(answer, {"instead_of": _repeated(stems, deliveries)}), None
        ),
    )
    message += f", or choose {HOW_TO_CHOOSE}."
    return Question(message=message, file=first[0], candidates=tuple(each.choice for each in candidates))


def _repeated(stems: Sequence[str], deliveries: Sequence[Delivery]) -> list[str]:
    """The second name's files, but for those of months that only it has."""
    first, second = ([each for each in deliveries if each.name.stem == stem] for stem in stems)
    months = {month for each in first for month in each.months("day_first")}
    return [file for each in second if each.months("day_first") <= months for file in each.files]


def _which_delivery(one: Delivery, other: Delivery) -> Question:
    def answer(counted: Delivery, key: str, rival: Delivery) -> ReadingInstructions:
        return extended(ReadingInstructions(file=counted.files[0]), {key: rival.files})

    both = [Reading(list(each.lines), []) for each in (one, other)]
    candidates = [
        CandidateAnswer(f"Only {one.label}", answer(one, "instead_of", other), both[0]),
        CandidateAnswer(f"Only {other.label}", answer(other, "instead_of", one), both[1]),
        CandidateAnswer(
            "Both, added together", answer(one, "alongside", other), Reading([*one.lines, *other.lines], [])
        ),
    ]
    message = (
        f"{one.label} ({exact(both[0].total)}) and {other.label} ({exact(both[1].total)}) hold the same "
        "charges with other amounts, and nothing shows whether one replaces the other. If it does, put "
        "`corrected` or `v2` in the later one's name"
    )
    if one.files == other.files:
        return Question(message=f"{message}.", file=one.files[0])
    message += f", or choose {HOW_TO_CHOOSE}."
    return Question(message=message, file=one.files[0], candidates=tuple(each.choice for each in candidates))
