"""XML, without entities or namespaces."""

from typing import TYPE_CHECKING

from savefold.common.errors import InputError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def parse_xml(file: str, data: bytes) -> "Element":
    """Only local names are kept, since each version of a format has its own namespace."""
    from defusedxml import ElementTree

    try:
        root = ElementTree.fromstring(data.lstrip())
    except (SyntaxError, ValueError, LookupError):
        cause = "it is not XML that can be read: it is damaged, is still being written or declares entities"
        raise InputError(cause, "Export it again.", file=file) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.items()}
    return root
