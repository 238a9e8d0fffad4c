"""The price history's items, as the model may look for them."""

from collections.abc import Iterator

from savefold.baseline.lines import Line
from savefold.bundle.document import is_document_file
from savefold.prices.items import wording
from savefold.prices.suggest import NearItem, near_item
from savefold.propose.model.disclosure import Disclosure
from savefold.tables.units import normal_unit

_LOOKED_AT = 100


def item_named(line: Line, item: str, disclosure: Disclosure) -> NearItem | None:
    prices, whole = disclosure.prices, disclosure.whole
    rows = prices.rows_of(wording(item), normal_unit(line.unit), whole.baseline.currency)
    files = {prices.history.files[at] for at in rows["file"].tolist()}
    if not files or any(map(is_document_file, files)):
        return None
    return near_item(line, item, prices, whole.baseline.currency, prices.place(whole.bundle, whole.baseline))


def items_like(line: Line, words: str, disclosure: Disclosure) -> Iterator[NearItem]:
    """In the line's unit, the most alike first."""
    from rapidfuzz import fuzz, process  # Few consultations need it.

    unit = normal_unit(line.unit)
    known = sorted({item.wording for item in disclosure.prices.history.items if item.unit == unit})
    for other, _, _ in process.extract(wording(words), known, scorer=fuzz.token_set_ratio, limit=_LOOKED_AT):
        if item := item_named(line, other, disclosure):
            yield item
