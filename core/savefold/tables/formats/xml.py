"""XML, without entities or namespaces."""

import re
from decimal import Decimal
from typing import TYPE_CHECKING

from savefold.common.errors import InputError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_XML_BYTES = 100 * 1024**2
MAX_XML_TAGS = 5_000_000
MAX_XML_DEPTH = 100

_NUMBER = re.compile(r"[-+]?(?:\d{1,15}(?:\.\d{0,30})?|\.\d{1,30})", re.ASCII)


def parse_xml(file: str, data: bytes) -> "Element":
    """Only local names are kept, since each version of a format has its own namespace."""
    from defusedxml import ElementTree

    too_large = InputError(
        f"it is too large: the limit is {MAX_XML_TAGS:,} tags, {MAX_XML_DEPTH} deep",
        "Save its costs as CSV.",
        file=file,
    )
    if data.count(b"<") > MAX_XML_TAGS:
        raise too_large
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (SyntaxError, ValueError, LookupError):
        cause = "it is not XML that can be read: it is damaged, is still being written or declares entities"
        raise InputError(cause, "Export it again.", file=file) from None
    level = [root]
    for _ in range(MAX_XML_DEPTH):
        for element in level:
            element.tag = element.tag.rpartition("}")[2]
            if element.keys():
                element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
        level = [child for element in level for child in element]
    if level:
        raise too_large
    return root


def text_at(parent: "Element", *paths: str) -> str:
    """All the text at the first of these paths that has any."""
    found = (element for path in paths if (element := parent.find(path)) is not None)
    return next(filter(None, (" ".join(" ".join(element.itertext()).split()) for element in found)), "")


def number_at(file: str, parent: "Element", path: str) -> Decimal | None:
    text = text_at(parent, path)
    if text and not _NUMBER.fullmatch(text):
        raise InputError(
            f"`{path}` holds `{text[:40]}`, which is not a number", "Export it again.", file=file
        )
    return Decimal(text) if text else None
