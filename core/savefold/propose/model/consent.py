"""Which documents the model does not get, and what the packet says of them."""

from collections.abc import Set

from savefold.bundle.read import Bundle, namesakes
from savefold.bundle.stray import has_secrecy_mark
from savefold.common.problems import Notice
from savefold.common.words import counted, listed

MAX_PROJECT_CHARACTERS = 100_000_000
_MOST_NOTICES = 20
_UNLESS = "If such marks do not count here, write `confidential: false` in the `type: project` note."
_STAMPED = f"it is marked confidential. {_UNLESS}"
_NAMESAKE = f"a document of the same name is marked confidential. {_UNLESS}"


def withheld_documents(
    bundle: Bundle, confidential: Set[str], consent: bool
) -> tuple[frozenset[str], tuple[Notice, ...]]:
    """Without consent, none is so much as opened."""
    files = [file for file in bundle.documents if file not in confidential]
    if not consent:
        unread = f"{counted(len(bundle.documents), 'document')} went unread by the model."
        cure = "To let it read PDF, Word, HTML and text files, set `model.documents: true` in savefold.yaml."
        return frozenset(files), (Notice(message=f"{unread} {cure}"),) if bundle.documents else ()
    withheld, notices, room = set(), [], MAX_PROJECT_CHARACTERS
    if marked := [file for file in bundle.documents if file in confidential]:
        message = f"The model did not read {listed(marked)}, which the bundle's notes mark as confidential."
        notices.append(Notice(message=message))
    obstacles = {}
    for file in files:
        obstacles[file], room = _obstacle(bundle, file, room)
    # Printing a Word file may turn its watermark into a drawing.
    alike = namesakes([file for file in files if obstacles[file] == _STAMPED], bundle)
    for file in files:
        if why := obstacles[file] or _NAMESAKE * (file in alike):
            withheld.add(file)
            notices.append(Notice(message=f"{file} went unread by the model, because {why}", file=file))
        elif (text := bundle.text(file)) and (
            blank := [n for n, p in enumerate(text.pages, 1) if p.isspace()]
        ):
            pages = f"{'pages' if blank[1:] else 'page'} {listed(list(map(str, blank)))}"
            message = f"{file} has no text on {pages}, as with a scan, so the model read only the rest."
            notices.append(Notice(message=message, file=file))
    if more := notices[_MOST_NOTICES:]:
        named = listed([notice.file for notice in more])
        notices[_MOST_NOTICES:] = [Notice(message=f"The model also did without all or part of {named}.")]
    return frozenset(withheld), tuple(notices)


def _obstacle(bundle: Bundle, file: str, room: int) -> tuple[str, int]:
    """Why it is not sent, and how many characters are left for the others."""
    if room <= 0:
        limit = f"the limit of {MAX_PROJECT_CHARACTERS:,} characters"
        return f"the project's documents pass {limit}. Remove those that are outdated.", room
    document = bundle.text(file)
    assert document and document.extracted
    if document.problem:
        return document.problem, room
    words, room = f"{document.text}\n{document.extracted.margins}", room - len(document.text)
    if "confidential" not in bundle.project.model_fields_set and has_secrecy_mark(file, words):
        return _STAMPED, room
    return "", room
