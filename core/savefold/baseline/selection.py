"""Which rows belong to the baseline, where one table holds several bidders, years or currencies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from savefold.baseline.answers import NoSuchColumn, matching_columns
from savefold.baseline.currencies import currencies_in, one_currency
from savefold.baseline.grid import Column, Grid
from savefold.baseline.labels import own_words, says
from savefold.baseline.layouts import Layout
from savefold.baseline.numbers import number
from savefold.baseline.reading import Ambiguous, Option, listed
from savefold.baseline.words import fold, word_list
from savefold.bundle.data import Costs
from savefold.common.text import plain

_MOST_VALUES = 60
_NOT_A_SIGN = str.maketrans("", "", "0123456789.,-() ")


def _same(text: str) -> object:
    """`1`, `1.0` and `01` are one rank."""
    return value if (value := number(text)) is not None else plain(text)


def chosen_rows(grid: Grid, costs: Costs, currencies: Sequence[str]) -> tuple[Sequence[int], set[Column]]:
    """The positions that `where` selects, and the columns that it names."""
    rows: Sequence[int] = range(len(grid.rows))
    used = set()
    for name, values in costs.where.items():
        if fold(name) == "currency" and currencies:
            texts = currencies
        else:
            columns = matching_columns(grid, name)
            if len(columns) != 1:
                raise NoSuchColumn(grid, name, costs, columns)
            texts = columns[0].texts
            used.add(columns[0])
        present = list(dict.fromkeys(texts))
        keys = {text: _same(text) for text in present}
        for value in values:
            if _same(value) not in keys.values():
                raise Ambiguous(
                    f"no row has `{name}: {value}`, as {costs.concept_file} asks. "
                    f"That column holds: {listed(list(filter(None, present)), 30)}."
                )
        wanted = set(map(_same, values))
        rows = [at for at in rows if keys[texts[at]] in wanted]
    return rows, used


def row_currencies(layout: Layout, column: Column | None) -> tuple[set[str], Sequence[str]]:
    """The currencies of the amounts and, where there are several, each row's."""
    money = layout.money
    signs: Sequence[str] = ()
    if any(isinstance(cell, str) and cell for cell in money.sample):
        signs = "\n".join(money.texts).translate(_NOT_A_SIGN).split("\n")
    header = currencies_in(money.title) or (
        currencies_in(layout.price.title) if layout.price else frozenset()
    )
    if column and not header and not any(map(_currency, set(signs))):
        signs = column.texts
    each = {sign: _currency(sign) for sign in set(signs)}
    if signs and column and signs is column.texts:
        each = {sign: found or (sign.upper() if len(sign) == 3 else "") for sign, found in each.items()}
    found = one_currency(set(filter(None, each.values())))
    if len(found) > 1:
        return found, [each[sign] for sign in signs]
    if not found and layout.price and not header:
        header = frozenset().union(*(currencies_in(str(cell)) for cell in layout.price.sample))
    both = one_currency(found | header)
    return both if len(both) == 1 else found, ()


def _currency(sign: str) -> str:
    return min(currencies_in(sign), default="") if len(sign) < 12 else ""


def check_one_currency(currencies: Sequence[str], rows: Sequence[int]) -> set[str]:
    found = one_currency({currencies[at] for at in rows} - {""})
    if len(found) > 1:
        raise Ambiguous(
            f"its amounts are in {listed(sorted(found))}, and currencies are never added together. "
            "Convert them to one, or choose the rows in one currency.",
            [(f"The rows in {each}", {"where": {"currency": (each,)}}) for each in sorted(found)],
        )
    return found


def check_alternatives(
    grid: Grid,
    layout: Layout,
    roles: Mapping[str, Column],
    words: Sequence[Column],
    rows: Sequence[int],
    settled: set[Column],
) -> None:
    """Asks where the rows hold the same items more than once, for each bidder, year or version."""
    skipped = {
        *layout.roles.values(),
        *settled,
        *(roles.get(role) for role in ("code", "unit", "date", "reference")),
    }
    columns = [column for column in grid.columns if column not in skipped and column.sample]
    money = layout.price or layout.money
    for column in sorted(
        columns, key=lambda column: (column.numeric, column.role not in ("variant", "supplier"))
    ):
        if (column.numeric and column.role not in ("variant", "label", "")) or column.holds_dates:
            continue
        if len(set(column.cells[:5000])) > _MOST_VALUES:
            continue
        texts = column.texts
        values = [
            value for value in dict.fromkeys(texts[at] for at in rows) if value and value != column.name
        ]
        if not 2 <= len(values) <= _MOST_VALUES:
            continue
        if any(_goes_with(column, other, rows) for other in settled):
            continue
        negative = False
        dated = "date" in roles and len(set(roles["date"].cells)) > len(values)
        keys = [other for other in (*words, roles.get("code")) if other and other is not column][:3]
        versions = all(set(fold(value).split()) & set(word_list("headers")["versions"]) for value in values)
        years = all(value[:2] in ("19", "20") and len(value) == 4 for value in values)
        if list(words) != [column] and _splits_income(values):
            ask = f"the column `{column.title}` marks both income and spending"
            if _mostly_negative(money, texts, rows, "income"):
                continue
            negative = _mostly_negative(money, texts, rows, "spending")
            values.sort(key=lambda value: says(value, "income"))
        elif (column.role == "variant" or versions or years) and not dated:
            keys = [other for other in keys if other in words] or keys
            if not _repeats(column, keys, rows, None):
                continue
            ask = f"the same items stand once for each `{column.title}`"
        elif layout.quantity and keys and not dated and ("date" not in roles or column.role == "supplier"):
            keys = [other for other in keys if other in words] or keys
            if "reference" in roles or not _repeats(
                column, [*keys, layout.quantity], rows, None if column.role == "supplier" else money
            ):
                continue
            ask = f"the same items are priced once for each `{column.title}`"
        else:
            continue
        name = grid.call(column)
        options: list[Option] = [
            (f"{column.title}: {value}", {"where": {name: (value,)}}) for value in values
        ]
        if negative:
            options[0] = (f"{options[0][0]}, as positive amounts", {**options[0][1], "scale": "-1"})
        everything = tuple(dict.fromkeys(texts[at] for at in rows))
        if years or not layout.quantity or column.role not in ("variant", "supplier"):
            options.append(("All of the rows, added together", {"where": {name: everything}}))
        raise Ambiguous(f"{ask}. Which rows are the baseline?", options)


def _goes_with(column: Column, other: Column, rows: Sequence[int]) -> bool:
    """A bidder's rank says no more than the bidder's name."""
    return len({(column.cells[at], other.cells[at]) for at in rows}) == len({other.cells[at] for at in rows})


def _mostly_negative(money: Column, kinds: Sequence[str], rows: Sequence[int], kind: str) -> bool:
    wanted = {text for text in set(kinds) if says(text, kind)}
    amounts = [amount for at in rows[:5000] if kinds[at] in wanted and (amount := number(money.cells[at]))]
    return sum(amount < 0 for amount in amounts) > len(amounts) / 2


def _splits_income(values: Sequence[str]) -> bool:
    kinds = [
        kind
        for value in values
        for kind in ("income", "spending")
        if says(value, kind) and not own_words(value, kind)
    ]
    return len(set(kinds)) == 2 and len(kinds) >= len(values) - 2


def _repeats(column: Column, keys: Sequence[Column], rows: Sequence[int], price: Column | None) -> bool:
    """Whether most rows have a twin under another value of the column, at another price if one is given."""
    rows = rows[:20_000] if len({column.cells[at] for at in rows[:20_000]}) > 1 else rows
    twins = defaultdict(list)
    for at in rows:
        if column.cells[at] != "":
            twins[tuple(key.cells[at] for key in keys)].append(at)
    shared = [group for group in twins.values() if len({column.cells[at] for at in group}) > 1]
    count = sum(map(len, shared))
    if count < 0.5 * sum(map(len, twins.values())) or not shared:
        return False
    if price is None:
        return True
    # Alternatives give each item once each; a column that merely varies does not.
    once = sum(len({column.cells[at] for at in group}) for group in shared) >= 0.8 * count
    complete = count >= 0.6 * len(shared) * len({column.cells[at] for at in rows} - {""})
    return (
        once
        and complete
        and sum(len({price.cells[at] for at in group}) > 1 for group in shared) >= len(shared) / 2 >= 1
    )
