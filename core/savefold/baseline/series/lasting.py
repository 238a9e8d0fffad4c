"""A series' lines: one for each meter, resource, or supplier and item, whichever file holds its charges."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from operator import attrgetter

from savefold.baseline.columns.roles import OF_PERIODS
from savefold.baseline.identity import LASTING, METER
from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.delivery import Entry, Item, item_of, own_words
from savefold.baseline.series.names import undated_text
from savefold.baseline.series.periods import without_terms
from savefold.baseline.series.rewording import under_first_wording
from savefold.common.values import digest

_OF_ONE_ROW = ("date", "reference", *OF_PERIODS)


def lasting_lines(entries: Iterable[Entry], confidential: Collection[str]) -> list[Line]:
    """A confidential file's amounts join no other's."""
    apart: dict[tuple[bool, bool], dict[Item, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        line, charge = entry
        apart[bool(line.charges), charge.source.file in confidential][item_of(line)].append(entry)
    lines = [
        _line(item, group)
        for (exported, _), groups in apart.items()
        for item, group in (groups if exported else under_first_wording(groups)).items()
    ]
    # Of an item that both kinds of file bill, the earlier line keeps the id, and so its decisions.
    taken: set[str] = set()
    for at in sorted(range(len(lines)), key=lambda at: lines[at].charges[0].start) if confidential else ():
        if lines[at].id in taken:
            lines[at] = lines[at]._replace(id=f"{lines[at].id}-2")
        taken.add(lines[at].id)
    return lines


def _line(item: Item, entries: list[Entry]) -> Line:
    """Its id comes from its first wording, and its description from its latest charge."""
    entries.sort(key=attrgetter("charge.start"))
    latest, charges = entries[-1].line, tuple(map(attrgetter("charge"), entries))
    if latest.charges and len(charges) == len(latest.charges) and entries[0].line is latest:
        return latest._replace(charges=charges)
    line = with_charges(latest, without_terms(charges))
    if latest.charges:
        return line
    known = {name: value for name, value in latest.attributes.items() if name not in _OF_ONE_ROW}
    meter = METER + known["meter"] if "meter" in known else ""
    words = undated_text(own_words(latest)) if item_of(latest).words else ""
    if meter:
        words = meter if words.casefold() in ("", "meter") else f"{meter}, {words}"
    codes = {entry.line.code for entry in entries} if latest.code else set()
    return line._replace(
        id=f"{LASTING}{digest(*item)[:10]}",
        description=words or latest.supplier or "Charges",
        code=codes.pop() if len(codes) == 1 else "",
        attributes=known,
        date=None,
    )


def with_charges(line: Line, charges: Sequence[Charge]) -> Line:
    amount = sum(map(attrgetter("amount"), charges), Decimal(0))
    quantity = sum(filter(None, map(attrgetter("quantity"), charges)), Decimal(0))
    measured = abs(quantity) > 1e-18 and (line.charges or all(each.quantity is not None for each in charges))
    return line._replace(
        amount=amount,
        quantity=quantity if measured else None,
        unit_price=Decimal(f"{amount / quantity:.10g}") if measured else None,
        charges=tuple(charges),
    )
