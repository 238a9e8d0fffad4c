"""Bytes to text, and one spelling for comparing text."""

import unicodedata

from savefold.common.errors import InputError

# Left to choose among all code pages, chardet reads short Western files as Big5 or Icelandic.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(data: bytes, file: str = "") -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        return data.decode(found or "")
    except (LookupError, UnicodeError):
        raise InputError(
            "it is not text, or it is still being written", "Save it as plain text in UTF-8.", file=file
        ) from None


def plain(text: str) -> str:
    """Text without the differences that a reader does not see: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
