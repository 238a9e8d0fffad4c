"""The rules for what stands around the lines: summaries, and the foot."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from savefold.baseline.labels import add_on, is_final_total, is_payment, is_total, own_words, says
from savefold.baseline.rows.kinds import ON_TOP, RowKind
from savefold.baseline.rows.labelling import Labelling, RowClaim, Weight, claim, is_near, is_sharp
from savefold.baseline.rows.sums import NEAR_MISS

_MOST_EQUAL_SECTIONS = 20
_LEAST_RATE, _HIGHEST_TAX = 0.05, 0.5
_LONGEST_FOOT = 60
_FOOT_WORDS = ("derived", "payment", "credit", "reduction", "charge")


def summaries(table: Labelling) -> Iterator[RowClaim]:
    """Rows that restate sections from elsewhere in the table, as a summary page does."""
    rows, headings = table.rows, table.of(RowKind.HEADING, RowKind.HEADER)
    spans = [
        *table.covers.items(),
        *((at, range(at, end)) for at, end in zip(headings, [*headings[1:], len(rows)], strict=False)),
    ]
    sections: dict[float, list[tuple[int, range]]] = defaultdict(list)
    for at, span in spans:
        sections[round(table.sum(span), 2)].append((at, span))

    def restates(at: int, row: int, span: range) -> bool:
        names = " ".join(map(rows.label, (row, span.start, max(span.start - 1, 0))))
        unlike = is_sharp(rows.values[at]) or span.stop - 1 not in rows.bare
        alike = own_words(rows.label(at), "total") & own_words(names, "total")
        return at not in span and bool(alike or (row in table.covers and table.size(span) > 1 and unlike))

    found = [
        at
        for at in (table.free(rows.bare) if len(sections) > 1 else ())
        if rows.values[at]
        and any(
            restates(at, *each) for each in sections.get(round(rows.values[at], 2), ())[:_MOST_EQUAL_SECTIONS]
        )
    ]
    if len(found) > 1:
        yield claim(Weight.LIKELY, RowKind.RESTATED, found)
        return
    yield claim(Weight.POSSIBLE, RowKind.RESTATED, found)
    for at in table.totals:  # A summary box has the same total as the details, in fewer rows.
        halves = range(at), range(at, len(rows))
        parted = at < max(headings[-1:] + table.totals[-1:])
        if (
            parted
            and all(table.adds_up(at, half) for half in halves)
            and len(set(map(table.size, halves))) > 1
        ):
            box = min(halves, key=table.size)
            sure = is_sharp(rows.values[at]) or any(says(rows.name(row), "summary") for row in headings)
            yield claim(Weight.LIKELY if sure else Weight.DOUBTFUL, RowKind.RESTATED, table.free(box))
            return


def _foot(table: Labelling) -> list[int]:
    """The rows at the end that do not look like the lines, or else the last row."""
    rows, foot = table.rows, list[int]()
    all_bare = not rows.layout.price and not any(table.counted[at] for at in rows.amount_only - rows.bare)
    for at in islice(
        (at for at in reversed(range(len(rows))) if at not in rows.without_money), _LONGEST_FOOT
    ):
        if at not in table.excluded:
            label, bare = rows.label(at), at in rows.bare
            special = add_on(label, loosely=True) or any(says(label, kind) for kind in _FOOT_WORDS)
            after_total = at - 1 in table.covers or "%" in rows.label(min(at + 1, len(rows) - 1))
            if not (
                (bare and (special or not all_bare or after_total)) or (add_on(label) and not rows.codes[at])
            ):
                return [at, *foot[::-1]] if bare else foot[::-1]
        foot.append(at)
    return foot[::-1]


def foot(table: Labelling) -> Iterator[RowClaim]:
    """Tax and mark-up on a total of all the lines are not lines, nor are figures worked out from it."""
    rows, found = table.rows, _foot(table)
    closing = next((at for at in found if _closes(table, at)), len(rows))
    totals = [at for at in found if table.kind(at) is RowKind.TOTAL and not _is_add_on_total(table, at)]
    totals = sorted(
        {*totals, *(at for at in found if at > closing and rows.values[at] == rows.values[closing])}
    )
    taxed = any(add_on(rows.name(at)) == "tax" for at in table.free(set(rows.worded).difference(found)))
    for at in found:
        label, later = rows.label(at), next((rows.values[row] for row in totals if row > at), None)
        if _is_add_on_total(table, at):
            yield claim(Weight.LIKELY, ON_TOP[add_on(label, loosely=True)], [at])
        elif at > closing and at not in table.labels:
            yield _below_total(table, at, closing, later)
        elif at not in table.labels and not taxed and _is_tax_on(table, at, range(at)):
            yield claim(Weight.LIKELY, RowKind.TAX, [at])


def tax_on_sections(table: Labelling) -> Iterator[RowClaim]:
    """Tax is on top of a section if it stands below its total, or ends several sections alike."""
    closed = {at: span for at, span in table.covers.items() if span.start < at}

    def taxes(step: int) -> list[int]:
        beside = {at + step: span for at, span in closed.items() if at + step in table.rows.bare}
        return [at for at in table.free(beside) if _is_tax_on(table, at, range(beside[at].start, at))]

    ending = taxes(-1)
    yield claim(Weight.LIKELY, RowKind.TAX, taxes(1) + (ending if ending[1:] else []))


def _is_tax_on(table: Labelling, at: int, lines: range) -> bool:
    """A `Tax` that is too large for any rate is a cost of its own, such as one on property."""
    rows, most = table.rows, abs(table.sum(lines)) * _HIGHEST_TAX
    return add_on(rows.label(at)) == "tax" and not rows.codes[at] and abs(rows.values[at]) <= most


def _is_add_on_total(table: Labelling, at: int) -> bool:
    """`Total VAT` is no total of lines."""
    label = table.rows.label(at)
    open_total = table.kind(at) is RowKind.TOTAL and at not in table.covers and is_total(label)
    return open_total and bool(add_on(label, loosely="%" in label))


def _closes(table: Labelling, at: int) -> bool:
    if table.kind(at) not in (RowKind.TOTAL, RowKind.ANSWERED) or _is_add_on_total(table, at):
        return False
    if table.kind(at) is RowKind.ANSWERED:
        return is_near(table.rows.values[at], table.above[at], NEAR_MISS)
    return table.adds_up(at, range(at)) if at in table.covers else bool(table.lines_above[at])


def _below_total(table: Labelling, at: int, closing: int, later: float | None) -> RowClaim:
    rows, label = table.rows, table.rows.label(at)
    value, base = rows.values[at], rows.values[closing]
    grows, shrinks = (
        (later is not None and abs(later) > abs(base)),
        (later is not None and abs(later) < abs(base)),
    )
    if is_payment(label):
        return claim(Weight.LIKELY, RowKind.PAYMENT, [at])
    kind = add_on(label, loosely=True)
    if kind and not any(says(label, each) for each in ON_TOP) and (shrinks or value < 0):
        return claim(Weight.LIKELY, RowKind.CREDIT, [at])
    if kind or value == base or (is_total(label) and abs(value) >= abs(base) / 2):
        return claim(Weight.LIKELY, ON_TOP.get(kind, RowKind.TOTAL), [at])
    if any(at in span and span.start > closing for span in table.covers.values()):
        return claim(Weight.LIKELY, RowKind.LINE, [])  # It is a line of another section.
    running = at > closing + 1 and table.equal(value, sum(rows.values[closing:at]), 3)
    restated = shrinks and any(rows.values[row] == value for row in table.covers)
    if not value or running or restated or later == base or (says(label, "derived") and not grows):
        return claim(Weight.LIKELY, RowKind.BELOW_TOTAL, [at])
    # A round share of the total is tax or mark-up as often as it is a cost.
    share = (
        grows
        and base
        and value % 100
        and value >= base * _LEAST_RATE
        and table.equal(value, base * round(value / base * 200) / 200, 1)
    )
    return claim(Weight.DOUBTFUL, RowKind.MARKUP, [at] if share and not says(label, "charge") else [])


def after_last_total(table: Labelling) -> Iterator[RowClaim]:
    """Below a total of everything, more rows may be costs, or notes, options or another table."""
    rows = table.rows
    for at in table.totals[-1:]:
        label = rows.label(at)
        below = [row for row in table.free(range(at, len(rows))) if rows.values[row]]
        final = is_final_total(label) if is_total(label) else not label or rows.bare.issuperset(below)
        if final and table.lines_above[at] and not table.lines_above[table.covers.get(at, range(at)).start]:
            below = [row for row in below if rows.values[row] > 0 and not says(rows.label(row), "charge")]
            yield claim(Weight.DOUBTFUL, RowKind.BELOW_TOTAL, below)
