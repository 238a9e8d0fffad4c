"""When two spellings are one supplier, and two references one invoice."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from savefold.baseline.lines import Line
from savefold.common.coded import Array, Coded, combined, in_order, numbered, starts_of
from savefold.tables.words import normalise_words, word_list

_ALIKE = 88
"""Out of 100. A slip of one letter in a name of nine passes."""
_NEIGHBOURS = 12
"""Each name is compared with so many in the alphabet, so that the time stays linear."""
_SHORTEST_START = 8
_NUMBER = re.compile(r"[^\D0]\d*")


@cache
def _legal_forms() -> frozenset[str]:
    return frozenset(word_list("payments")["legal_forms"])


@lru_cache(maxsize=1 << 16)
def payee_named(supplier: str) -> str:
    words = normalise_words(supplier.casefold().replace(".", "")).split()
    return " ".join([word for word in words if word not in _legal_forms()] or words)


def payee_of(row: Line) -> str:
    """Its supplier, without what spellings most often differ in."""
    return payee_named(row.attributes.get("supplier", ""))


def one_spelling(names: Iterable[str]) -> dict[str, str]:
    """For each of these payees, the spelling that stands for it."""
    found = {name: name for name in sorted(names)}
    ordered = list(found)
    for at, name in enumerate(ordered):
        for other in ordered[max(0, at - _NEIGHBOURS) : at]:
            if _same_payee(other, name):
                found[name] = found[other]
                break
    return found


def one_spelling_within(groups: Array, payees: Coded[str]) -> Coded[str]:
    """For each row, the spelling that stands for its payee among the rows of its group."""
    names = sorted({"", *payees.values})
    ranks = dict(zip(names, range(len(names)), strict=True))
    found = payees.numbers(ranks.__getitem__)
    order = in_order(groups, found)
    distinct = order[starts_of(combined(groups, found)[order])[:-1]]
    distinct = distinct[found[distinct] > 0]
    doubtful = np.flatnonzero(np.isin(groups, _with_like_names(groups[distinct], found[distinct], names)))
    doubtful = doubtful[in_order(groups[doubtful])]
    for start, end in pairwise(starts_of(groups[doubtful]).tolist()):
        own = payees.at(places := doubtful[start:end])
        spelling = one_spelling(set(own) - {""})
        found[places] = [ranks[spelling.get(name, "")] for name in own]
    return Coded(names, found)


def _with_like_names(groups: Array, ranks: Array, names: Sequence[str]) -> Array:
    """The groups in which `one_spelling` joins any two. Each pair of names is compared once."""
    firsts, pairs, owners = np.arange(len(groups)), [], []
    for ahead in range(1, _NEIGHBOURS + 1):
        firsts = firsts[firsts + ahead < len(groups)]
        firsts = firsts[groups[firsts] == groups[firsts + ahead]]
        pairs.append(ranks[firsts] * len(names) + ranks[firsts + ahead])
        owners.append(groups[firsts])
    each = np.concatenate(pairs)
    heads, codes = numbered(each)
    same = [_same_payee(names[pair // len(names)], names[pair % len(names)]) for pair in each[heads].tolist()]
    found: Array = np.concatenate(owners)[np.array(same, bool)[codes]]
    return found


@lru_cache(maxsize=1 << 16)
def _same_payee(one: str, other: str) -> bool:
    from rapidfuzz import fuzz

    short, long = sorted((one.replace(" ", ""), other.replace(" ", "")), key=len)
    if short == long:
        return True
    begins = bool(short) and long.startswith(short)
    close = fuzz.ratio(short, long) >= _ALIKE or fuzz.token_sort_ratio(one, other) >= _ALIKE
    if not (begins or close):
        return False
    words = one.split(), other.split()
    only = [set(mine) - set(theirs) for mine, theirs in (words, words[::-1])]
    if all(only) and (
        # `North District` is not `South District`, and `School 12` is not `School 13`.
        fuzz.ratio(*("".join(sorted(each)) for each in only)) < 70
        or any(word.isdecimal() for word in only[0] | only[1])
    ):
        return False
    # Ledgers cut names short, and people add a country or a branch.
    return close or len(short) >= _SHORTEST_START or not all(only)


def invoice_of(row: Line) -> str:
    return digits_of(reference_of(row))


def digits_of(reference: str) -> str:
    """`INV-0042`, `inv 42` and `42A` are one. A placeholder has none."""
    return "-".join(_NUMBER.findall(reference))


def reference_of(row: Line) -> str:
    return row.attributes.get("reference", "")
