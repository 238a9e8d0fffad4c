"""The places in which files tell of one invoice, or of its payment."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from savefold.baseline.payees import digits_of
from savefold.baseline.series.delivery import Delivery, Entry
from savefold.baseline.series.frames import checksum
from savefold.baseline.series.items import is_worded_as_regular
from savefold.baseline.series.names import mentions_any, supplies_in, title_number, without_dates
from savefold.common.coded import Array
from savefold.common.frame import Frame

MOST_ROWS = 50
"""Of a single invoice or receipt."""
EARLIEST = -7
"""The days from an invoice to its payment."""


@dataclass(eq=False)
class BillFile:
    delivery: Delivery
    entries: Frame[Entry]

    @cached_property
    def run(self) -> tuple[str, str]:
        """Its name and its letterhead. Several senders' invoices may be named alike, and bill `Support`."""
        head = without_dates(self.delivery.title.strip().partition("\n")[0])
        return self.delivery.name.stem, " ".join(filter(str.isalpha, head.split()))

    @cached_property
    def is_of_payments(self) -> bool:
        """By the first of its name, its title, its headers and its folders that says."""
        *folders, name = self.delivery.name.path.split("/")
        columns = (use for account in self.delivery.accounts for use in account.columns)
        headers = " | ".join(use.header for use in columns if use.role in ("date", "amount"))
        for text in (name, *self.delivery.title.splitlines(), headers, *folders[::-1]):
            if mentions_any(text, "receipt") and not mentions_any(text, "not_yet_paid"):
                return True
            if mentions_any(text, "invoice"):
                return False
        return False

    @cached_property
    def numbers(self) -> Array:
        """For each entry, a checksum of its invoice's number, or 0."""
        stated = self.entries.numbers("invoice checksum")
        if stated.any():
            return stated
        if self.is_of_payments and len(self.entries) <= MOST_ROWS:
            return np.array([checksum(digits_of(reference_in(each))) for each in self.entries], np.uint32)
        whole = checksum(digits_of(title_number(self.delivery.title, "invoice_number")))
        return np.full(len(self.entries), whole, np.uint32)

    @cached_property
    def distinct(self) -> Array:
        return np.unique(self.numbers)

    @property
    def is_list(self) -> bool:
        return len(self.distinct) > 1

    @cached_property
    def is_statement(self) -> bool:
        """It holds payments for several things on several days, as a card's does."""
        days, items = (len(self.entries.coded(each).distinct()) for each in ("date", "item"))
        return days > 1 and items > 1 and not any(self.entries.coded("@meter").distinct())


@dataclass(eq=False)
class Mention:
    """A file's rows with one number, supplier and date."""

    file: BillFile
    places: Array
    reference: str
    payee: str
    day: date
    amount: float

    @property
    def stem(self) -> str:
        return self.file.delivery.name.stem

    @property
    def items(self) -> set[str]:
        return set(self.file.entries.coded("item").at(self.places))

    @property
    def comes_back(self) -> bool:
        """By its wording."""
        return any(is_worded_as_regular(each) or supplies_in(each) for each in self.items)


Pair = tuple[Mention, Mention]
"""A payment and its invoice."""


def reference_in(entry: Entry) -> str:
    return entry.charge.reference or title_number(entry.line.description, "invoice_number")
