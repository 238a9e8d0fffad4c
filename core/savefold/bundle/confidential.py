"""Which of a bundle's files must reach no model and no other project."""

import posixpath
from collections.abc import Iterator

from savefold.bundle.concept import Concept
from savefold.bundle.read import Bundle
from savefold.common.text import plain


def confidential_files(bundle: Bundle) -> tuple[str, ...]:
    """Confidential notes, everything under a confidential index, and the cost files that those name."""
    folders = tuple(
        f"{posixpath.dirname(file)}/" for file, note in bundle.indexes.items() if note.confidential
    )
    files = (*bundle.assets, *bundle.indexes, *(note.file for note in bundle.concepts.values()))
    notes = [note for note in bundle.concepts.values() if note.confidential or note.file.startswith(folders)]
    hidden = {*(note.file for note in notes), *(file for file in files if file.startswith(folders))}
    for name in (name for note in notes if note.type == "costs" for name in _cost_files(note)):
        # By its last name alone: hiding a namesake costs less than missing another spelling of the path.
        named = {file for file in files if _leaf(name) in (_leaf(file), _leaf(file).rpartition(".")[0])}
        hidden |= named or bundle.assets.keys()  # A misspelt name may mean any of them.
    secrets = {data for file, data in bundle.assets.items() if file in hidden}
    copies = (file for file, data in bundle.assets.items() if secrets and data in secrets)
    return tuple(sorted({*hidden, *copies}))


def _cost_files(note: Concept) -> Iterator[str]:
    for key in ("file", "alongside", "instead_of"):
        value = note.meta.get(key, [])
        yield from map(str, value if isinstance(value, list) else [value])


def _leaf(path: str) -> str:
    return plain(posixpath.basename(path.replace("\\", "/")))
