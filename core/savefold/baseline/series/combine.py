"""From a bundle's bills to its series: what counts of each file, and the lines that it adds up to."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from savefold.baseline.answers import extended
from savefold.baseline.billing.accounts import under_one_name
from savefold.baseline.billing.amortised import amortised
from savefold.baseline.billing.relabelled import under_latest_label
from savefold.baseline.lines import ChargeKind, Line, SeriesPeriod
from savefold.baseline.reading import Reading, exact
from savefold.baseline.series.accounts import account_names, under_latest_account
from savefold.baseline.series.delivery import Delivery, Entry, days_of
from savefold.baseline.series.frames import as_rows, checksum
from savefold.baseline.series.kept_rows import with_row_ids
from savefold.baseline.series.lasting import lasting_lines
from savefold.baseline.series.late_invoices import in_month_of_file
from savefold.baseline.series.lone_bills import one_off_bills
from savefold.baseline.series.members import bills_among, bills_or_phases, may_be_phases, recurs_within
from savefold.baseline.series.months import month_name, month_number
from savefold.baseline.series.names import mentions_any
from savefold.baseline.series.repeats import without_repeats
from savefold.baseline.series.retold import Retold, without_retold
from savefold.baseline.series.stopped import on_stops, with_stops
from savefold.baseline.series.yearly import YearlyCost
from savefold.baseline.sources.choices import CandidateAnswer, ReadingOrQuestion
from savefold.baseline.sources.files import Files
from savefold.bundle.data import Project, ReadingInstructions
from savefold.common.coded import Coded
from savefold.common.frame import Frame
from savefold.common.problems import HOW_TO_CHOOSE, Question
from savefold.common.values import DateOrder
from savefold.common.words import listed

_MOST_QUESTIONS = 10
_YEAR = 12
_USUAL_AFTER, _USUAL_SHARE = 3, 0.75
"""In so many months, and in this share of all."""
_ONE_MONTH = 0.75
"""A file with this share of its rows in one month is that month's."""


@dataclass(frozen=True)
class Bills:
    files: frozenset[str] = frozenset()
    """Those that add up with no question, copies and replaced deliveries among them."""
    entries: Mapping[Delivery, Frame[Entry]] = field(default_factory=dict)
    """What counts of each. It is empty where one file stands alone, and is read like any other."""
    is_series: bool = False
    """They recur, and so have lasting lines and a yearly cost."""

    @property
    def rows(self) -> Frame[Line]:
        tables = [own.changed(attrgetter("line")) for each, own in self.entries.items() if not each.is_export]
        return Frame.joined([as_rows(()), *tables])

    def with_ids(self, lines: Sequence[Line], taken: Collection[str]) -> tuple[Sequence[Line], "Bills"]:
        """These other lines and its own rows, each with an id that no other has."""
        lines, ids = with_row_ids(lines, self.rows, taken)
        entries, start = dict(self.entries), 0
        for each, own in self.entries.items():
            if not each.is_export:
                entries[each] = _renamed(own, ids[start : start + len(own)])
                start += len(own)
        return lines, replace(self, entries=entries)

    @cached_property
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
    if recurring and project.recurs == "yearly" and not exports:
        _on_one_month(orders, files)
    if len(orders) == 1 and not exports:
        (only,) = orders
        if only.spellings and not (recurring and recurs_within(only)):
            return Bills(members)
        if not only.spellings and not only.is_billed:
            return Bills(members)
    unordered = [each for each, order in orders.items() if not order and each.order_is_open]
    entries = {} if unordered else {x: x.entries(order, x.files[0] in once) for x, order in orders.items()}
    found = without_repeats(under_one_name(entries), files.named)
    retold = without_retold(found.kept, files.answers)
    doubts = [pair for pair in found.doubts if retold.set_aside.isdisjoint(pair)]
    if doubts or found.twins:  # The bills' sums are not known yet.
        retold = Retold(found.kept, set_aside=retold.set_aside)
    unanswered = (x for x in orders if recurring and x.files[0] not in once and x not in retold.set_aside)
    if jobs := [each.files[0] for each in unanswered if may_be_phases(each, project)]:
        files.questions += [_bills_or_phases(file, files) for file in jobs[:_MOST_QUESTIONS]]
        return Bills(members)
    if unordered:
        if len(orders) > 1:
            files.questions.append(_which_order(unordered))
        return Bills(members)
    files.notices += found.notices + retold.notices
    files.questions += [_which_delivery(*pair) for pair in dict.fromkeys(doubts[:_MOST_QUESTIONS])]
    twins = sorted(map(sorted, found.twins))[:_MOST_QUESTIONS]
    files.questions += [_copies_or_accounts(stems, list(entries)) for stems in twins]
    files.questions += retold.questions[:_MOST_QUESTIONS]
    counting = [each for each, own in retold.kept.items() if own]
    months = {month_number(day) for own in retold.kept.values() for day in days_of(own)}
    several = len(months) > 1 and (len(counting) > 1 or recurs_within(counting[0]))
    return Bills(members, retold.kept, recurring and (exports or several))


def _on_one_month(orders: Mapping[Delivery, DateOrder | None], files: Files) -> None:
    """With `recurs: yearly`, a first month's bills would pass for a year's."""
    months = {month for each, order in orders.items() for month in each.months(order or "day_first")}
    first = next((each for each in orders if each.is_billed or len(each.spellings) > 1), None)
    if len(months) == 1 and first and first.lines[0].to_year == 1:
        files.notice(
            first.files[0],
            f"{first.label} is for a single month, which is not scaled. Its amounts count as a whole year's "
            "until a second month arrives.",
        )


def series_lines(
    bills: Bills, confidential: Collection[str], files: Files
) -> tuple[list[Line], SeriesPeriod, YearlyCost]:
    """Adds its notices to `files`."""
    lines = lasting_lines(_with_accounts(bills, files), confidential)
    lines, successions = under_latest_label(lines, confidential)
    lines = amortised(under_latest_account(lines), confidential)
    year = YearlyCost(lines)
    lines = with_stops(year.scaled(lines, year.charges), year, files)
    period = SeriesPeriod(
        first=year.period.start,
        last=year.period.end,
        method=year.method + on_stops(lines, year),
        missing=year.missing_months,
        successions=tuple(successions),
    )
    return lines, period, year


def one_off_exports(bills: Bills, confidential: Collection[str]) -> list[Line]:
    """The lines of exports whose costs a person has said not to recur."""
    entries = {each: own for each, own in bills.entries.items() if each.is_export}
    return [line._replace(charges=()) for line in lasting_lines(entries, confidential)]


def _renamed(entries: Frame[Entry], ids: Sequence[str]) -> Frame[Entry]:
    """Each keeps its id where the new one is empty."""
    if not any(ids):
        return entries

    def named(entry: Entry, id: str) -> Entry:
        return Entry(entry.line._replace(id=id), entry.charge._replace(row=id)) if id else entry

    new = Coded.of(ids)
    sums = np.where(new.test(bool), new.numbers(checksum, np.uint32), entries.numbers("id checksum"))
    return entries.changed(named, new_id=new).beside(**{"id checksum": sums})


def _with_accounts(bills: Bills, files: Files) -> dict[Delivery, Frame[Entry]]:
    found, once = dict(bills.entries), one_off_bills(bills.entries, files)
    for delivery in once:
        own = found[delivery]
        kinds = own.coded("kind").map(lambda kind: "purchase" if kind == "regular" else kind)
        found[delivery] = own.changed(_booked, account=own.coded("account"), kind=kinds)
    tables = {each: own for each, own in found.items() if own and not each.is_export and each not in once}
    tables |= in_month_of_file(tables, files)
    names, billed = account_names(tables), _months_billed(tables)
    usual, annual = _usual_adjustments(tables, len(billed)), _annual_fees(tables, billed)
    for delivery, own in tables.items():
        accounts, kinds = _accounts(own, names[delivery]), _kinds(own, billed, usual, annual)
        found[delivery] = own.changed(_booked, account=accounts, kind=kinds)
    return found


def _booked(entry: Entry, account: str, kind: ChargeKind) -> Entry:
    line, charge = entry
    same = account == charge.account and kind == charge.kind
    return entry if same else Entry(line, charge._replace(account=account, kind=kind))


def _accounts(entries: Frame[Entry], name: str) -> Coded[str]:
    # In a ledger of many suppliers, an account is where a payment was booked.
    booked = len(entries.coded("@supplier").distinct()) > 1 and not entries[0].charge.resource
    return entries.coded("account").map(lambda own: name if booked else own or name)


def _kinds(entries: Frame[Entry], billed: set[int], usual: set[str], annual: set[str]) -> Coded[ChargeKind]:
    kinds, items = entries.coded("kind"), entries.coded("item")
    if usual:
        kinds = kinds.where(kinds.test("correction".__eq__) & items.test(usual.__contains__), "regular")
    stray = entries.coded("date").test(lambda day: month_number(day) not in billed)
    kinds = kinds.where(kinds.test("regular".__eq__) & stray, "correction")
    if annual:
        kinds = kinds.where(kinds.test("regular".__eq__) & items.test(annual.__contains__), "purchase")
    return kinds


def _usual_adjustments(tables: Mapping[Delivery, Frame[Entry]], months: int) -> set[str]:
    """A `Fuel cost adjustment` on nearly every bill is part of the running cost, and corrects nothing."""
    seen = _months_of_items(own[own.coded("kind").test("correction".__eq__)] for own in tables.values())
    return {item for item, count in seen.items() if count >= max(_USUAL_AFTER, _USUAL_SHARE * months)}


def _annual_fees(tables: Mapping[Delivery, Frame[Entry]], billed: set[int]) -> set[str]:
    """An `Annual premium` that stands in one of four months' bills is not paid three times a year."""
    if not billed or max(billed) - min(billed) >= _YEAR - 1:
        return set()
    items = {item for each in tables for item in each.items}
    fees = {item.key for item in items if mentions_any(item.words, "annual")}
    if len(fees) in (0, len(items)):
        return set()
    seen = _months_of_items(own[own.coded("item").test(fees.__contains__)] for own in tables.values())
    return {item for item, count in seen.items() if count == 1}


def _months_of_items(entries: Iterable[Frame[Entry]]) -> Counter[str]:
    """By each item's key, in how many months it stands."""
    pairs = (Coded.zipped(own.coded("item"), own.coded("date").map(month_number)) for own in entries if own)
    return Counter(item for item, _ in {pair for each in pairs for pair in each.values})


def _months_billed(tables: Mapping[Delivery, Frame[Entry]]) -> set[int]:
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


def _bills_or_phases(file: str, files: Files) -> Question:
    costs = next(iter(files.answers.get(file, ())), ReadingInstructions(file=file))
    doubt = bills_or_phases()
    candidates = tuple(CandidateAnswer(label, extended(costs, keys), None) for label, keys in doubt.options)
    return ReadingOrQuestion(file, costs, None, doubt.message, candidates).question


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
