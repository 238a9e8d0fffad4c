"""A note or a document with the same content is the same one, so what quotes it follows it to a new name."""

from collections.abc import Mapping

from savefold.bundle.read import Bundle
from savefold.common.values import digest

KnownFiles = Mapping[str, str]
"""For each name that a note or a document has had, the digest of its latest content."""
Versions = tuple[tuple[str, str], ...]
"""Names, each with the digest of a document that it stood for before it got other content."""

_MOST_GONE = 1000


def files_after(before: KnownFiles, bundle: Bundle) -> KnownFiles:
    """A former name stays with its file through later revisions, also where the old version is kept."""
    today = {note.file: digest(note.text)[:16] for note in bundle.concepts.values()}
    today |= {file: digest(bundle.assets[file])[:16] for file in bundle.documents}
    revised = {before[file]: now for file, now in today.items() if before.get(file, now) != now}
    gone = [(file, revised.get(content, content)) for file, content in before.items() if file not in today]
    return dict(gone[-_MOST_GONE:]) | today


def renamed(known: KnownFiles, bundle: Bundle) -> dict[str, str]:
    """Today's name for each former one. A name that another file has taken means that file."""
    present = {file for file in known if file in bundle.assets or bundle.note(file)}
    by_content = {known[file]: file for file in sorted(present, reverse=True)}
    former = (file for file in known if file not in present and known[file] in by_content)
    return {file: by_content[known[file]] for file in former}


def versions_after(earlier: Versions, before: KnownFiles, today: KnownFiles, bundle: Bundle) -> Versions:
    changed = [file for file in bundle.documents if before.get(file, today[file]) != today[file]]
    return tuple(dict.fromkeys((*earlier, *((file, before[file]) for file in changed))))[-_MOST_GONE:]


def replaced(versions: Versions, known: KnownFiles, bundle: Bundle) -> tuple[tuple[str, str], ...]:
    """Names, each with a document that is an earlier version of the one that has it."""
    by_content = {known[file]: file for file in bundle.documents}
    return tuple((name, by_content[content]) for name, content in versions if content in by_content)
