"""Words that mark a row as a credit, a payment or void. Only some months of a series have such rows."""

from collections.abc import Iterable

from savefold.baseline.labels import only_says, says
from savefold.baseline.series.names import mentions_any
from savefold.tables.words import normalise_words, word_list

ANY_VALUE = "any value"
CHARGES = frozenset(("bill", "purchase"))


def kind_of_document(text: str, header: str = "") -> str:
    """`bill`, `purchase`, `expense`, `credit note`, `payment`, `bill payment` or nothing."""
    lists, words = word_list("headers"), normalise_words(text.partition("(")[0])
    named = [word for word in normalise_words(header).split() if word not in lists["document_words"]]
    if words in lists["document_codes"] and " ".join(named) in lists["document_headers"]:
        return str(lists["document_codes"][words])
    return next((kind for kind, names in lists["documents"].items() if words in names), "")


def names_earlier_balance(name: str) -> bool:
    """`Brought forward` is not among the words for a balance, as such a row may be a page's sum."""
    named = says(name, "balance") and not mentions_any(name, "not_carried_over")
    return named or "brought forward" in normalise_words(name)


def kind_of_mark(text: str) -> str:
    if (normalise_words(text) or text) in word_list("headers")["credit_marks"]:
        return "credit"
    if (kind := kind_of_document(text)) in ("payment", "bill payment"):
        return kind
    return "void" if only_says(text, "void") else ""


def with_like_marks(named: Iterable[str], present: Iterable[str]) -> set[str]:
    """An answer about `Refund` holds for a later month's `Return`. A letter or two may mean anything."""
    marks = set(named)
    kinds = set(map(kind_of_mark, marks)) - {""}
    return marks.union(text for text in present if kinds and len(text) > 2 and kind_of_mark(text) in kinds)
