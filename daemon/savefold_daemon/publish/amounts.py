"""The numbers of `common.words` as a locale writes them."""

import re
from contextlib import suppress
from functools import lru_cache

from babel import Locale, UnknownLocaleError, numbers

from savefold.common import words

_ENGLISH = "en_US"


class Amounts:
    """Babel is asked once for the locale's marks, as a call per amount would triple the time of a page."""

    def __init__(self, currency: str | None, locale: Locale) -> None:
        self.currency, self.locale = currency, locale
        self._group, self.decimal = numbers.get_group_symbol(locale), numbers.get_decimal_symbol(locale)
        self._marks = str.maketrans({",": self._group, ".": self.decimal})
        self._in_threes = locale.decimal_formats[None].grouping == (3, 3)
        self._cents = not currency or numbers.get_currency_precision(currency) > 0
        self._plus, self._minus = (self._around(one) for one in (1, -1))

    def _around(self, one: int) -> tuple[str, str]:
        if not self.currency:
            return ("−" if one < 0 else ""), ""
        before, after = re.split(
            r"1(?:\D0+)?", numbers.format_currency(one, self.currency, None, self.locale)
        )
        # A symbol that is only letters, such as CHF, is kept apart from the digits.
        if before[-3:].isalpha() and len(before) > 2:
            before += "\xa0"
        return before.replace("-", "−"), after

    def money(self, amount: float) -> str:
        """With the currency's symbol. Cents show only where they matter."""
        return self.with_symbol(self._digits(abs(amount)), amount <= -(0.005 if self._cents else 0.5))

    def with_symbol(self, digits: str, negative: bool) -> str:
        before, after = self._minus if negative else self._plus
        return f"{before}{digits}{after}"

    def plain(self, amount: float) -> str:
        """Without the symbol, for a column or a chart that names it once."""
        digits = self._digits(abs(amount))
        return f"−{digits}" if amount < 0 and digits != "0" else digits

    def to_type(self, amount: float) -> str:
        """Grouped by spaces, since the verdict form refuses `277,350` and `277.350` as ambiguous."""
        digits = f"{amount:,.2f}".removesuffix(".00").replace(",", "\xa0").replace(".", self.decimal)
        return f"{digits}\xa0{self.currency}" if self.currency else digits

    def exact(self, number: float, least_decimals: int = 0) -> str:
        return self.respelt(words.exact(number, least_decimals))

    def percent(self, share: float) -> str:
        return f"{self.exact(round(share * 100, 1) + 0.0)}%".replace("-", "−")

    def respelt(self, number: str) -> str:
        """From `1,234.50`, with the same digits."""
        if self._in_threes or "," not in number:
            return number.translate(self._marks)
        whole, point, fraction = number.replace(",", "").partition(".")
        return f"{numbers.format_decimal(int(whole), locale=self.locale)}{point and self.decimal}{fraction}"

    def _digits(self, size: float) -> str:
        if size < 100 and self._cents:
            return words.money(size).translate(self._marks)
        if self._in_threes:
            return f"{size:,.0f}".replace(",", self._group)
        return numbers.format_decimal(round(size), locale=self.locale)


@lru_cache(maxsize=256)
def amounts(currency: str | None, locale: str | None = None) -> Amounts:
    """A locale that is missing or unknown gives way to the one where the currency is at home."""
    # A currency's code begins with its country's.
    home = "en_IE" if currency == "EUR" else f"und_{currency[:2]}" if currency else _ENGLISH
    for name in filter(None, (locale, home)):
        with suppress(ValueError, UnknownLocaleError, OSError):
            found = Locale.parse(name.strip().replace("-", "_"))
            # The page's own words run from left to right.
            if name is locale or found.text_direction == "ltr":
                return Amounts(currency, found)
    return Amounts(currency, Locale.parse(_ENGLISH))
