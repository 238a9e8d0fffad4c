"""Which rows recur, and what scales each to a year."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from savefold.baseline.columns.grid import Column
from savefold.baseline.columns.headers import MONEY
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.labels import is_plain_total
from savefold.baseline.lines import Line
from savefold.baseline.reading import Ambiguous, exact
from savefold.baseline.rows.labelling import Labelling
from savefold.baseline.rows.table import Rows
from savefold.common.values import Per
from savefold.common.words import counted
from savefold.tables.frequency import has_word, is_span, period_of, times_a_year, without_period
from savefold.tables.table import joined_blocks, text_of
from savefold.tables.words import normalise_words, word_list


def recurrence(
    table: Labelling, numeric: NumericColumns, given: Mapping[str, Column | None]
) -> tuple[dict[int, int], list[str]]:
    """The times a year, or 0 for once, of each line that the table says so of. And the notices."""
    rows, layout, answered = table.rows, table.rows.layout, "frequency" in given
    column = given["frequency"] if answered else next(filter(_holds_frequencies, rows.grid.columns), None)
    if not (column or answered) and _states_periods(layout.money):
        column = layout.money
    headers = [part.title for each in layout.roles.values() for part in _terms(each)]
    of_total = {} if answered or column else _by_total(table)
    if not (column or of_total) and (answered or all(times_a_year(text) is None for text in headers)):
        return {}, []
    lines = [at for at in range(len(rows.amounts)) if at not in table.excluded]
    cells = rows.pick(column.texts) if column else [""] * len(rows.amounts)
    if column and column.numeric:
        cells = [text.rpartition("/")[2] if period_of(text) else "" for text in cells]
    of_amount = of_total | _by_header(rows, numeric, lines)
    if column is layout.amount:
        of_amount |= {at: own for at in lines if (own := _in_cell(cells[at]))}
    of_price = times_a_year(layout.price.title) if layout.price else None
    rivals = [each for each in numeric.named(*MONEY) if each not in layout.roles.values()]
    others = [rows.pick(each.numbers(numeric.mark(each))) for each in rivals]
    times: dict[int, int] = {}
    for at in lines:
        own = _in_cell(cells[at])
        if own == 0 or at in of_amount:
            times[at] = 0 if own == 0 else of_amount[at]
        elif (each := of_price or own or of_price) is not None and (
            found := _of_all(rows, at, each, own, others)
        ) >= 0:
            times[at] = found
    scaled = [at for at, count in times.items() if count > 1]
    if scaled and not answered:
        if _lists_each_period(rows, scaled, column):
            return {}, ["it has a row for each period, so its amounts are not scaled to a year."]
        _check_duration(rows)
        if (source := column or layout.price) and not of_amount:
            _check_counts(rows, {at: times[at] for at in scaled}, source)
    notices = []
    if unknown := [at for at in lines if cells[at] and at not in times]:
        notices.append(
            f"the frequency is not used in {counted(len(unknown), 'row')}, where it is not known or the "
            f"amount covers several periods: {rows.cited(unknown)}."
        )
    return times, notices


def _in_cell(text: str) -> int | None:
    if any(map(str.isdigit, text)):  # `3-yearly` is not yearly.
        return None
    found = times_a_year(text)
    return times_a_year(f"per {text}", True) if found is None else found


def _holds_frequencies(column: Column) -> bool:
    if column.numeric or not column.sample or column.role in ("other", "description"):
        return False
    texts = list(map(text_of, column.sample))
    if has_word(column.name, "headers"):
        return any(_in_cell(text) is not None for text in texts)
    return sum(times_a_year(text, True) is not None for text in texts) >= 0.7 * len(texts)


def _states_periods(money: Column) -> bool:
    slashes = any(block is None or "/" in block for block in joined_blocks(money.cells))
    return slashes and any(period_of(cell) for cell in money.cells if isinstance(cell, str))


def _by_total(table: Labelling) -> dict[int, int]:
    """`Total per month` speaks for the rows that add up to it."""
    times: dict[int, int] = {}
    for at, span in table.covers.items():
        count = times_a_year(label := table.rows.label(at))
        if count is not None and is_plain_total(without_period(label)):
            times |= {row: count for row in span if row not in times}
    return times


def _terms(amount: Column) -> Sequence[Column]:
    return amount.parts if amount.parts and amount.operator == "+" else (amount,)


def _by_header(rows: Rows, numeric: NumericColumns, lines: Sequence[int]) -> dict[int, int]:
    """What the header of the amounts says. In a sum of columns, that is the one which the row fills."""
    amount = rows.layout.amount
    parts = _terms(amount) if amount else ()
    said = {part: times_a_year(part.title) for part in parts}
    if len(set(said.values())) < 2:
        count = said[parts[0]] if parts else None
        return {} if count is None else dict.fromkeys(lines, count)
    times = {}
    for at in lines:
        found = {said[part] for part in parts if part.numbers(numeric.mark(part))[rows.chosen[at]]}
        if counts := [count for count in found if count is not None]:
            times[at] = max(counts)
    return times


def split_by_period(
    lines: list[Line], rows: Rows, numeric: NumericColumns, usual: Per, stated: Per | None
) -> list[Line]:
    """A row with amounts for several periods, such as a set-up fee and a rent, gives a line for each."""
    parts = _terms(rows.layout.money)
    said = {part: times_a_year(part.title) for part in parts}
    if len(set(said.values())) < 2:
        return lines
    positions, split = dict(zip(rows.numbers, rows.chosen, strict=True)), []
    for line in lines:
        at = positions[line.source.row or 0]
        filled = {part: value for part in parts if (value := part.numbers(numeric.mark(part))[at])}
        if len({said[part] for part in filled}) < 2:
            split.append(line)
            continue
        factor = line.amount / whole if (whole := sum(filled.values())) else 1
        split += [
            line._replace(
                description=f"{line.description} - {part.title}",
                amount=value * factor,
                unit_price=None,
                per=stated or (usual if said[part] is None else "yearly" if said[part] else "once"),
                to_year=float(said[part] or 1),
            )
            for part, value in filled.items()
        ]
    return split


def on_scaling(lines: Sequence[Line], rows: Rows, times: Mapping[int, int]) -> Iterator[str]:
    if scaled := [at for at, count in times.items() if count > 1]:
        numbers = {rows.numbers[at] for at in times}
        year = sum(line.cost for line in lines if line.per == "yearly" and line.source.row in numbers)
        yield (
            f"amounts that fall due several times a year are scaled to a year, in {rows.cited(scaled)}. "
            f"The recurring costs come to {exact(year)} a year."
        )


def _of_all(
    rows: Rows, at: int, times: int, own: int | None, others: Sequence[Sequence[Decimal | None]]
) -> int:
    """The frequency of an amount whose price has this one, or -1 where it covers some other time."""
    quantity, price, amount = rows.quantities[at], rows.prices[at], rows.amounts[at]
    header = rows.layout.quantity.title if rows.layout.quantity else ""
    if not times:
        return 0
    if quantity and (is_span(header) or is_span(rows.units[at])) and not (own and quantity == 1):
        return -1
    if amount and any((other[at] or 0) * times == amount for other in others):
        return 1
    periods = amount / (price * (quantity or 1)) if price and amount else Decimal(1)
    return times if periods < Decimal("1.5") else 1 if abs(periods / times - 1) < Decimal("0.01") else -1


def _lists_each_period(rows: Rows, scaled: Sequence[int], frequency: Column | None) -> bool:
    """Twelve monthly payments make a year already."""
    for column in rows.grid.columns:
        if column is frequency or column in rows.layout.roles.values():
            continue
        # `Month` numbers the periods, where `Months` counts them.
        months = (times_a_year(f"per {column.name}", True) or 0) > 1 and normalise_words(
            column.name
        ) not in word_list("periods")["counts"]
        if (months or column.holds_dates or column.role == "date") and len(set(column.cells) - {""}) > 1:
            texts = rows.pick(column.texts)
            dated = {(rows.descriptions[at], texts[at]) for at in scaled}
            if months or len(dated) >= 1.5 * len({name for name, _ in dated}):
                return True
    return False


def _check_duration(rows: Rows) -> None:
    """`Monthly cost` beside `Months` may run for just that long."""
    grid, cost = rows.grid, rows.layout.money
    for column in () if rows.layout.price else grid.columns:
        times = times_a_year(f"per {column.name}", True)
        if column.numeric and times and times == times_a_year(cost.title):
            product = {"quantity": grid.call(column), "unit_price": grid.call(cost), "frequency": "none"}
            raise Ambiguous(
                f"`{cost.title}` stands beside `{column.title}`. Do the costs end after that time?",
                [
                    (f"They end: {cost.title} x {column.title}", {"columns": product}),
                    ("They go on", {"columns": {"frequency": grid.call(cost)}}),
                ],
            )


def _check_counts(rows: Rows, times: Mapping[int, int], source: Column) -> None:
    """12 x a monthly price may be twelve months or twelve things."""
    quantity = rows.layout.quantity
    if not quantity or has_word(quantity.title, "things"):
        return
    if all(
        (rows.quantities[at] or 1) % count == 0 and not has_word(rows.units[at], "things")
        for at, count in times.items()
    ):
        raise Ambiguous(
            f"the quantity in {rows.cited(list(times))} may count periods or things. Which is it?",
            [
                ("Periods: the amounts cover them all", {"columns": {"frequency": "none"}}),
                (
                    "Things: the amounts are for one period",
                    {"columns": {"frequency": rows.grid.call(source)}},
                ),
            ],
        )
