"""The currency and the scale of a table's amounts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest

from savefold.baseline.answers import stated_scale
from savefold.baseline.columns.grid import Column, Grid, combined
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.labels import is_total, mentions
from savefold.baseline.reading import Ambiguous, Option
from savefold.bundle.data import ReadingInstructions
from savefold.common.words import listed
from savefold.tables.currencies import (
    HUNDREDTH,
    currencies_in,
    currency_codes,
    hundredths_in,
    is_shared_sign,
    money_word,
    one_currency,
    scale_in,
)
from savefold.tables.numbers import figure
from savefold.tables.table import Cell, joined_blocks, text_of
from savefold.tables.words import normalise_words, word_list

_NOT_A_SIGN = str.maketrans("", "", "0123456789.,-() ")
_ALL_IN = re.compile(
    r"(?i)(?:^|[.,:;(]\s?|\ball[ae]? )(?:amounts|costs|charges|figures|values|bel[oø]p+|beløb|tall)"
    r"(?: are| er)?(?: shown)? (in? \w{3,})"
    r"(?:$|[.,;)]| in[ck]| e[xk])"
)
_LONGEST_SIGN = 11
_FEW_ROWS = 12
"""How far from the end a total is looked for, and how far from the start a currency code."""


def row_currencies(grid: Grid, layout: Layout, column: Column | None) -> Sequence[str]:
    """What each row's cells, cell formats or currency column say. It is empty if none says anything."""
    header, by_row = _in_header(layout), _signs(layout.money)
    if not header and column and all(not sign or is_shared_sign(sign) for sign in set(by_row)):
        codes = {
            text: _currency(text) or (text.upper() if len(text) == 3 else "") for text in set(column.texts)
        }
        by_row = [codes[text] or sign for text, sign in zip_longest(column.texts, by_row, fillvalue="")]
    if not header and layout.price and not any(by_row):
        by_row = _signs(layout.price)
    if not any(by_row):
        by_row = _in_formats(layout.money) or (_in_formats(layout.price) if layout.price else ())
        # A spreadsheet's default format for money shows `$` wherever it is used.
        if set(by_row) - {""} == {"$"} and (header or _around(grid)):
            return ()
    return by_row


def currency_column(grid: Grid) -> Column | None:
    """A column of nothing but currency codes, under any header, unless another says otherwise."""

    def is_code(cell: Cell) -> bool:
        return cell in currency_codes() and bool(money_word(str(cell).lower()))

    coded = [each for each in grid.columns if {*map(is_code, filter(None, each.cells[:_FEW_ROWS]))} == {True}]
    return coded[0] if len({tuple(column.cells) for column in coded}) == 1 else None


def table_currency(
    grid: Grid, layout: Layout, by_row: Sequence[str], chosen: Sequence[int], stated: str | None
) -> set[str]:
    """At most one. `$` or `kr` in the cells leaves it to the header or the title to say which."""
    found = one_currency({by_row[at] for at in chosen} - {""}) if by_row else set()
    if len(found) > 1:
        raise Ambiguous(
            f"its amounts are in {listed(sorted(found))}, and currencies are never added together. "
            "Convert them to one, or choose the rows in one currency.",
            [
                *_conversions(grid, layout),
                *((f"The rows in {each}", {"where": {"currency": (each,)}}) for each in sorted(found)),
            ],
        )
    if stated:
        return {stated}
    header = _in_header(layout)
    if len(both := one_currency(found | header)) > 1 and len(header) == 1 and len(set(by_row) - {""}) == 1:
        raise Ambiguous(
            f"its header says {min(header)}, but its cells say {min(found)}. Which currency is it in?",
            [(f"It is in {each}", {"currency": each}) for each in sorted(both) if not is_shared_sign(each)],
        )
    found = both if len(both) == 1 else found
    if all(map(is_shared_sign, found)) and len(both := one_currency(found | _around(grid))) == 1:
        return both
    return found


def _conversions(grid: Grid, layout: Layout) -> Iterator[Option]:
    """Only a currency column can be set aside: a sign in a cell is the amount's own."""
    for rate in grid.columns if layout.amount and not layout.money.has_currency else ():
        if rate.numeric and normalise_words(rate.name) in word_list("headers")["exchange_rates"]:
            for operator in "*/":
                converted = combined((layout.money, rate), operator)
                yield (
                    f"Converted: {converted.formula}",
                    {"columns": {"amount": converted.letter, "currency": "none"}},
                )


def table_scale(grid: Grid, amounts: Column, costs: ReadingInstructions) -> Decimal:
    """What to multiply the amounts by. A cell that is only shown in thousands holds its whole value."""
    stated = stated_scale(costs)
    if stated and stated != -1:
        return stated
    # `-1` turns the signs, and leaves pence or thousands what they are.
    sign = stated or Decimal(1)
    if amounts.in_hundredths or _title_says_hundredths(grid, amounts):
        return sign * HUNDREDTH
    if amounts.in_hundredths is None and not stated:
        raise _hundredths_or_whole(amounts)
    in_title = next((found for text in reversed(grid.titles) if (found := scale_in(text, True)) > 1), 1)
    scales = amounts.scales(in_title)
    if len(scales) > 1 and not stated:
        raise which_scale(
            f"the cell formats in column {amounts.letter} show its amounts in several scales", scales
        )
    return sign * min(scales)


def _title_says_hundredths(grid: Grid, amounts: Column) -> bool:
    stated = (found[1] for title in grid.titles if (found := _ALL_IN.search(title)))
    return any(map(hundredths_in, stated)) and not (
        amounts.is_divided
        or amounts.has_currency
        or currencies_in(amounts.title)
        or hundredths_in(amounts.title)
    )


def _hundredths_or_whole(amounts: Column) -> Ambiguous:
    """An answer about the scale settles the signs too, so negative amounts are offered both ways."""
    scales = {"They are hundredths": HUNDREDTH, "They are whole units": Decimal(1)}
    if sum(found.value for found in filter(None, map(figure, amounts.sample))) < 0:
        scales |= {f"{label}, and the costs are negative": -scale for label, scale in scales.items()}
    return Ambiguous(
        f"the `{hundredths_in(amounts.title)}` in `{amounts.title}` may mean that its amounts are in pence "
        "or cents. Does it?",
        [(label, {"scale": str(scale)}) for label, scale in scales.items()],
    )


def which_scale(problem: str, scales: Iterable[int]) -> Ambiguous:
    return Ambiguous(
        f"{problem}. Write all the amounts in one scale, or say which they are in.",
        [(f"All are in units of {each:,}", {"scale": str(each)}) for each in sorted(scales)],
    )


def _in_header(layout: Layout) -> set[str]:
    return one_currency(
        set(currencies_in(layout.money.title) or currencies_in(layout.price.title if layout.price else ""))
    )


def _around(grid: Grid) -> set[str]:
    """The one currency that the titles name, or else the total. `Ron` is a name there, and `RON` money."""
    last = [text_of(" ".join(map(str, row))) for row in grid.rows[-_FEW_ROWS:]]
    total = next((last[at] for at in mentions(last) if is_total(last[at])), "")
    for texts in (grid.titles, [total[:400]]):
        named = (
            re.sub(r"(?<!\S)\W*[A-Z]?[a-z]{1,3}\W*(?!\S)", "", text).strip()
            for text in map(_without_shouting, texts)
        )
        if found := one_currency(set().union(*map(currencies_in, named))):
            return found if len(found) == 1 else set()
    return set()


def _without_shouting(text: str) -> str:
    """Amid a title in capitals, as in `NORTH RAMP RON PARKING`, a code is a word like the others."""
    return re.sub(r"(?<=[A-Z]{3} )[A-Z]{3}(?= [A-Z]{3})(?! (?:THOUSAND|MILLION|EXCL|INCL))", "", text)


def _signs(column: Column) -> Sequence[str]:
    if not any(isinstance(cell, str) and cell for cell in column.sample):
        return ()
    if all(
        block is not None and not block.translate(_NOT_A_SIGN).strip()
        for block in joined_blocks(column.cells)
    ):
        return ()
    return _named_by("\n".join(column.texts).translate(_NOT_A_SIGN).split("\n"))


def _in_formats(column: Column) -> Sequence[str]:
    return _named_by([shown.text if shown else "" for shown in column.formats])


def _named_by(signs: Sequence[str]) -> Sequence[str]:
    currencies = {sign: _currency(sign) for sign in set(signs)}
    return list(map(currencies.__getitem__, signs)) if any(currencies.values()) else ()


def _currency(sign: str) -> str:
    named = currencies_in(sign) if len(sign) <= _LONGEST_SIGN else ()
    return min(one_currency(set(named)), default=str(word_list("money")["prefixes"].get(sign, "")))
