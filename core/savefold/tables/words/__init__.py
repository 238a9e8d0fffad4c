"""The word lists that the readers use. Each is a YAML file in this folder."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from savefold.common.packaged import packaged_yaml

_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "º": "o", "°": "o"})
_TOKEN = re.compile(r"[^\W\d]+|\d+|[%#]")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def word_list(name: str) -> Any:
    return packaged_yaml(__name__, f"{name}.yaml")


@lru_cache(maxsize=32_768)
def normalise_words(text: str) -> str:
    """Words alone, without case, accents or punctuation: `Preço_Unitário:` is `preco unitario`."""
    letters = _CAMEL.sub(" ", text).casefold().replace("_", " ")
    if not letters.isascii():
        letters = unicodedata.normalize("NFKD", letters.translate(_LETTERS))
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(_TOKEN.findall(letters))
