"""What an author meant as a setting, but wrote where or how it does not count.

A limit that is missed protects nothing, and a secret that is missed is sent. So the author is asked.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import partial

from savefold.bundle.concept import NO, Concept
from savefold.bundle.data import DATA_TYPES, Project
from savefold.common.errors import nearest
from savefold.common.problems import Notice, Question
from savefold.common.text import plain

HEAD_BYTES = 16_384
"""Frontmatter and a stamp stand at the top of a file, so this much of any other file is searched."""

_SECRET = r"(?:conf[ií]den[tcz]+i\w+|confide?n?ta\w+|[kc]onfiden[st]i\w+|vertraulich|vertrouwelijk|fortrolig)"
_STAMP = (
    rf"(?:(?:strictly|highly|streng\w*|company|commercial|private|privileged|and|&)\W+)*{_SECRET}(?<!ity)"
)
_YES = r"(?:true|yes|y|on|1|ja|oui)\b"
_MARKS = r"[ \t*_`\"']{0,8}"
_SECRET_STEMS = ("onfid", "onfíd", "vertrau", "vertrou", "fortrolig")
_SETTING = re.compile(
    rf"^[^\w\n]*_*(?:{_SECRET}{_MARKS}[ \t|,;:=]++{_MARKS}(?:{_YES}|high|strict|secret|restricted)[^\w\n]*$"
    rf"|(?:classification|sensitivity|status|{_SECRET}){_MARKS}[:=]{_MARKS}{_STAMP})"
    rf"|(?<![`\w]){_SECRET}[*\"']*[ \t]*[:=][ \t*\"']*{_YES}(?<!\bon)(?<!1)",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL = re.compile(rf"^[^\w\n]*_*{_STAMP}{_MARKS}[:=]{_MARKS}(\w+)", re.IGNORECASE | re.MULTILINE)
_STATEMENT = re.compile(
    rf"\b(?:this|the) (?:whole |entire )?(?:project|bundle|folder)\s+(?:is|remains)\s+{_STAMP}", re.IGNORECASE
)
_STAMPED = re.compile(
    rf"^[^\w\n]*_*{_STAMP}_*(?:[^\w\n]+(?:project|(?:do not|not for|internal)\b.*))?[^\w\n]*$",
    re.IGNORECASE | re.MULTILINE,
)
_MARKED = re.compile(
    rf"\b(?=[A-ZÍ]{{8,}}\b)(?i:{_SECRET})\b(?<!ITY)"
    # One part of a header or footer, which is set off by a mark or begins with a capital.
    rf"|(?:^|[-–—|•] |(?<= )(?=[A-Z]))"
    rf"(?i:{_STAMP} *(?:$(?!\s*information)|[-–—|•] |(?:page|side|seite) \d|\d))",
    re.MULTILINE,
)
_OFFICIAL_MARKS = (
    "commercial.in.confidence",
    "unntatt (?:fra )?offentlighet",
    "nur für den dienstgebrauch",
    "official.sensitive",
)
"""One at a time and in lower case, they are found ten times as fast."""
_LETTER_SPACED = re.compile(r"[A-ZÍ](?:\s{1,3}[A-ZÍ]\b){7,}")
_IS_SECRET = re.compile(
    rf"\bthis (?:document|report|file|offer|project)\s+(?:is|remains)\s+{_STAMP}", re.IGNORECASE
)
_SECRET_KEY = re.compile(rf"(?:x\W|is[\W_]?|project[\W_])?(?:{_SECRET}|secret)(?:[\W_](?:level|project))?")
OPEN = (*NO, "n", "none", "null", "public", "open", "low", "normal", "unrestricted")

_CODE_BLOCK = re.compile(r"^(```|~~~).*?^\1", re.MULTILINE | re.DOTALL)
_KEY = re.compile(r"^[ \t{\\]*\"?(\w+)\"?[ \t]*:[ \t\"']*(\w*)", re.MULTILINE)
_FIGURE_KEYS = {name: model.FIGURES for name, model in DATA_TYPES.items()} | {"measure": {"effects"}}
_NEEDS_TYPE = {"constraint": {"protected", "max_reduction", "min_quantity"}, "measure": {"effects"}}
_SET_ASIDE = (".orig", ".old", ".disabled", ".off", ".backup", ".example", ".template")
_FRONT_PAGES = ("project", "readme", "overview", "about", "index")

_HOW = (
    "For the whole project, write `type: project` and `confidential: true` between two lines of `---` at the "
    "very top of project.md. For one note, write `confidential: true` there in that note."
)


def head(data: bytes) -> str:
    """The start of a file, in any of the usual encodings. It is good for finding ASCII words only."""
    return data[:HEAD_BYTES].replace(b"\0", b"").decode(errors="ignore").replace("\r", "\n")


def mentions_secrecy(data: bytes) -> bool:
    """A quick test, which a file must pass to make its bundle a secret in any spelling that is foreseen."""
    text = data.replace(b"\0", b"").decode(errors="ignore")
    return _may_be_secret(text) or "secret" in text.lower()


def _may_be_secret(text: str) -> bool:
    """A quick test, which spares most texts the patterns."""
    return any(map(text.lower().__contains__, _SECRET_STEMS))


def states_confidential(text: str) -> bool:
    """Whether it has the words of the setting, as against prose that has the word."""
    return bool(_may_be_secret(text) and _SETTING.search(text))


def is_stamped(text: str) -> bool:
    """Whether a line is a mark such as CONFIDENTIAL, or starts with one and a colon."""
    if not _may_be_secret(text):
        return False
    return bool(_STAMPED.search(text)) or any(plain(word) not in OPEN for word in _LABEL.findall(text))


def has_secrecy_mark(name: str, text: str) -> bool:
    """For a document, whose name or running header may hold the word among others."""
    if any(_may_be_secret("".join(letters.split())) for letters in _LETTER_SPACED.findall(text)):
        return True
    if any(_may_be_secret(each) and _MARKED.search(each) for each in (name.upper().replace("_", " "), text)):
        return True
    return (
        is_stamped(text)
        or states_confidential(text)
        or any(map(partial(re.search, string=f"{name}\n{text}".lower()), _OFFICIAL_MARKS))
        or bool(_may_be_secret(text) and _IS_SECRET.search(text))
    )


def claims_secrecy(note: Concept, hidden: bool, project: Project) -> bool:
    """`hidden`: the setting holds for this note. An explicit `confidential: false` outweighs prose."""
    prose = "confidential" not in project.model_fields_set and _may_be_secret(note.text)
    if (prose and _STATEMENT.search(note.text)) or (note.confidential and _speaks_for_all(note, project)):
        return True
    return not hidden and (
        any(_secret_key(key, value) for key, value in _entries(note.meta))
        or states_confidential(note.body)
        or (prose and "confidential" not in note.meta and is_stamped(note.body))
    )


def secrecy_question(file: str) -> Question:
    return Question(
        message=f"{file} says `confidential`, but not in a way that counts as the setting, so nothing is "
        f"sent until that is settled. {_HOW} If nothing is confidential, remove those words.",
        file=file,
    )


def stamp_notice(file: str) -> Notice:
    """Suppliers stamp their papers as a habit, so this withholds the project without stopping it."""
    return Notice(
        message=f"{file} is marked confidential, so nothing of this project is sent, or shown to another. Is "
        "that meant? Say so with `confidential: true` or `confidential: false` in the `type: project` note.",
        file=file,
    )


def _speaks_for_all(note: Concept, project: Project) -> bool:
    """Its `confidential` hides itself alone, but it looks like the project's own page."""
    name = plain(note.id)
    if name in ("index", "log") or (name == "project" and not (note.type and project.id)):
        return True
    like_project = not Project.FIGURES.isdisjoint(note.meta) or name in _FRONT_PAGES
    return bool(nearest(note.type, ["project"])) or (not note.type and like_project)


def _entries(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Each plain value at any depth, with its nearest key."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _entries(item, plain(name))
    elif isinstance(value, list):
        for item in value:
            yield from _entries(item, key)
    else:
        yield key, plain(str(value))


def _secret_key(key: str, value: str) -> bool:
    if value in OPEN:
        return False
    misspelt = key[:1] in "ck" and len(key) > 9 and nearest(key, ["confidential"], 0.85)
    return bool(_SECRET_KEY.fullmatch(key) or misspelt) or is_stamped(value) or states_confidential(value)


def stray_data_in_note(note: Concept) -> Iterator[Question]:
    if note.type:
        return
    if meant := _type_in(note.body):
        cure = "Put its keys between two lines of `---` at the very top of the file, above any heading."
        yield _uncounted(note.file, meant, "that is not in its frontmatter", cure)
    for meant, keys in _NEEDS_TYPE.items():
        if found := sorted(keys & note.meta.keys()):
            message = (
                f"{note.file} has `{found[0]}` but no `type`, so it would not count. Add `type: {meant}`."
            )
            yield Question(message=message, file=note.file)


def stray_data_in_file(file: str, data: bytes, start: str, files: Mapping[str, bytes]) -> Iterator[Question]:
    """For a file that is no note. `start` is its `head`."""
    name = re.sub(r"(\.md)?\s*(\.\w+)?\s*$", "", file, count=1, flags=re.IGNORECASE) + ".md"
    if file.lower().endswith(_SET_ASIDE) or files.get(name) == data:
        return
    cure = f"Save it as plain text under the name {posixpath.basename(name)}, or remove it."
    if meant := _type_in(start):
        yield _uncounted(file, meant, "its name does not end in `.md`", cure)
    elif name not in files and re.search(r"\.md\.(docx?|odt|rtf|pages)$", file, re.IGNORECASE):
        yield Question(message=f"{file} was saved by a word processor, so it is not read. {cure}", file=file)


def _type_in(text: str) -> str | None:
    """The type that a text states, with a key for one of its figures. An example in a code block is none."""
    if "type" not in text.lower():
        return None
    pairs = _KEY.findall((_CODE_BLOCK.sub("", text).strip() or text).lower())
    keys = {key for key, _ in pairs}
    return next((v for key, v in pairs if key == "type" and keys & _FIGURE_KEYS.get(v, set())), None)


def _uncounted(file: str, type: str, why: str, cure: str) -> Question:
    return Question(
        message=f"{file} says `type: {type}`, but {why}, so it would not count. {cure}", file=file
    )
