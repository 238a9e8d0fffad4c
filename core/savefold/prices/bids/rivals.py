"""The signs that a table with a row for each price holds losing bids too."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from savefold.prices.bids.tender import phrases
from savefold.prices.numbering import numbered

_TELLING_ITEMS = 3
"""In one contract, fewer items from several suppliers may be a coincidence."""


def are_rivals(contracts: Iterable[Hashable], items: Iterable[Hashable], parties: Iterable[str]) -> bool:
    """Bidders price the same items, where the suppliers in a list of purchases each deliver their own.

    Each argument has a value for each row. One contract with rival bids is enough.
    """
    contract, party = numbered(contracts)[1], numbered(parties)[1]
    _, first, item = np.unique(contract << 32 | numbered(items)[1], return_index=True, return_inverse=True)
    offers = np.bincount(np.unique(item << 32 | party) >> 32)
    every, rival, shared = (
        np.bincount(contract[first], each) for each in (offers, offers * (offers > 1), offers > 1)
    )
    # A column that merely numbers the rows has as many parties as prices.
    bids = np.bincount(np.unique(contract << 32 | party) >> 32)
    contested = (2 * rival > every) & (shared >= _TELLING_ITEMS) & (every >= 2 * bids)
    return bool(2 * rival.sum() > every.sum() or contested.any())


def marks_winners(texts: Sequence[str]) -> bool:
    """Whether a column says yes to some rows and not to others."""
    marks = {text.lower() for text in set(texts)}
    return len(marks) <= 3 and set() < marks.intersection(phrases("yes")) < marks
