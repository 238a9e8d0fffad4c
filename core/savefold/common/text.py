"""Bytes to text, and one spelling for comparing text."""

import re
import string
import unicodedata

from savefold.common.errors import InputError

# Left to choose among all code pages, chardet reads short Western files as Big5 or Icelandic.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = ("cp1252", "cp1250", "cp1251")
# On level terms it also reads `£` and `m³` as Polish, and `Crème` as Czech.
_WEIGHTS: dict[str | None, float] = {"Windows-1250": 0.5, "Windows-1251": 0.5}
_PLAIN_ASCII = string.printable.encode()
"""These leave no doubt of the encoding, and loading chardet takes longer than a small run."""


def decode(data: bytes, file: str = "") -> str:
    if not data.translate(None, _PLAIN_ASCII):
        return data.decode()
    import chardet

    ranked = chardet.detect_all(
        data, True, max_bytes=len(data) or 1, include_encodings=_ENCODINGS + _CODE_PAGES
    )
    found = max(ranked, key=lambda each: each["confidence"] * _WEIGHTS.get(each["encoding"], 1))["encoding"]
    try:
        return data.decode(found or "")
    except (LookupError, UnicodeError):
        raise InputError(
            "it is not text, or it is still being written", "Save it as plain text in UTF-8.", file=file
        ) from None


def plain(text: str) -> str:
    """Text without the differences that a reader does not see: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def name_words(name: str) -> str:
    """The same however its words are cased and joined, as in a folder's name and a title."""
    return " ".join(re.findall(r"[^\W_]+", plain(name)))


def ascii_words(text: str) -> list[str]:
    """For ids and file names. Stored ids are made of these, so the folding must not change."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.findall("[a-z0-9]+", letters.lower())
