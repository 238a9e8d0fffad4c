"""Turns a folder's files into a `Bundle`, and tells which of them are confidential."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from savefold.bundle.concept import Concept, parse_concept
from savefold.bundle.data import DATA_TYPES, Data, Initiative, Project
from savefold.bundle.names import named_as_copy, original_name, stems
from savefold.common.errors import InputError, nearest
from savefold.common.problems import Notice, Question, typed
from savefold.common.text import decode, plain

D = TypeVar("D", bound=Data)

VERDICTS_FOLDER = "verdicts"
"""The daemon's own folder in a bundle. Verdicts reach a run through the fold, never from here."""

_OKF_KEYS = frozenset(
    ("type", "title", "description", "resource", "tags", "status", "stale_after", "generated", "verified",
     "sources", "timestamp", "usage_window", "confidential")
)  # fmt: skip
_CARRIES_DATA = re.compile(
    rf"^\W*(type\W+({'|'.join(DATA_TYPES)}|measure)\b|confident)", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Bundle:
    name: str
    project: Project
    concepts: Mapping[str, Concept] = field(default_factory=dict)
    """By id. Never an index, a log or a verdict."""
    indexes: Mapping[str, Concept] = field(default_factory=dict)
    """The `index.md` files, by path."""
    assets: Mapping[str, bytes] = field(default_factory=dict)
    data: tuple[Data, ...] = ()
    questions: tuple[Question, ...] = ()
    notices: tuple[Notice, ...] = ()
    folder_names: tuple[str, ...] = ()
    """Those that it has had, the first one first. `name` is the project's key, which never changes."""

    def all(self, kind: type[D]) -> list[D]:
        return [item for item in self.data if isinstance(item, kind)]

    @property
    def closed(self) -> bool:
        """Confidential, or perhaps so: a file that cannot be read may be the one that says it."""
        return self.project.confidential or bool(self.questions)

    def note(self, path: str) -> Concept | None:
        """The concept or index at a `normal_path`."""
        return self.concepts.get(path.removesuffix(".md")) or self.indexes.get(path)

    def text(self, file: str) -> str | None:
        """The text of a note or asset that evidence may quote, or None if there is none."""
        path = normal_path(file)
        if note := self.note(path):
            return note.text
        try:
            return decode(self.assets[path])
        except (KeyError, InputError):
            return None


def normal_path(file: str) -> str:
    """A file's name as evidence may spell it, in the spelling that a `Bundle` uses."""
    return posixpath.normpath(unicodedata.normalize("NFC", file).removeprefix("/"))


def read_bundle(name: str, files: Mapping[str, bytes], refused: Collection[str] = ()) -> Bundle:
    """`files` holds each file's bytes by its path from the bundle's root, with forward slashes.

    `refused` says why other files could not be read. Each is a question, since it may have held costs.
    """
    concepts: dict[str, Concept] = {}
    indexes: dict[str, Concept] = {}
    assets: dict[str, bytes] = {}
    data: list[Data] = []
    questions = [Question(message=message) for message in refused]
    notices: list[Notice] = []
    for path, content in _by_one_spelling(files, questions):
        leaf = posixpath.basename(path).lower()
        if not leaf.endswith(".md"):
            assets[path] = content
            continue
        try:
            concept = _concept(path, content, notices)
            if leaf == "index.md":
                indexes[path] = concept
            elif leaf != "log.md" and concept.type != "verdict":
                concepts[concept.id] = concept
                data.extend(_data(concept, notices))
        except InputError as error:
            questions.append(Question.about(error))
    for copy, original in _copied_initiatives(data):
        message = f"{copy.concept_file} is a copy of {original.concept_file}, so it is not counted."
        notices.append(Notice(message=f"{message} Keep one of them.", file=copy.concept_file))
        data.remove(copy)
        del concepts[copy.id]
    project = _project(name, data, questions)
    if any(note.confidential for note in concepts.values() if note.type == "project") or (
        "index.md" in indexes and indexes["index.md"].confidential
    ):
        project = project.but(confidential=True)
    return Bundle(name, project, concepts, indexes, assets, tuple(data), tuple(questions), tuple(notices))


def own_keys(concept: Concept, known: Collection[str]) -> dict[str, Any]:
    """The frontmatter that a data type knows. Other keys are tolerated, unless they look misspelt."""
    for key in concept.meta:
        if key not in known and key not in _OKF_KEYS and not key.startswith("x-"):
            unused = {*known, "confidential"} - {*concept.meta, "id"}
            swapped = next((name for name in unused if sorted(name) == sorted(key)), None)
            # A project has keys of its author's own, such as `state`, more often than the other types do.
            if meant := swapped or nearest(key, unused, 0.85 if concept.type == "project" else 0.8):
                raise InputError(
                    f"the key `{key}` is not known, but looks like `{meant}`",
                    f"Rename it to `{meant}`, or to `x-{key}` if it is your own.",
                    file=concept.file,
                )
    return {key: value for key, value in concept.meta.items() if key in known}


def _by_one_spelling(files: Mapping[str, bytes], questions: list[Question]) -> Iterator[tuple[str, bytes]]:
    """macOS decomposes accents in file names, while editors compose them in links."""
    seen: set[str] = set()
    for raw in sorted(files):
        path = unicodedata.normalize("NFC", raw)
        if path.startswith((f"{VERDICTS_FOLDER}/", ".")) or "/." in path:
            continue
        if path in seen:
            message = f"{path}: two files have this name, in different Unicode forms. Remove or rename one."
            questions.append(Question(message=message, file=path))
            continue
        seen.add(path)
        yield path, files[raw]


def _concept(path: str, content: bytes, notices: list[Notice]) -> Concept:
    text = decode(content, path)
    try:
        return parse_concept(path, text)
    except InputError as error:
        if _CARRIES_DATA.search(text):
            raise
        notices.append(Notice(message=f"{error} Until then it is read as a plain note.", file=path))
        return Concept(path, {}, text, text)


def _data(concept: Concept, notices: list[Notice]) -> Iterator[Data]:
    model = DATA_TYPES.get(concept.type)
    if model is None:
        own_keys(concept, ())
        _check_type(concept)
    elif concept.deprecated:
        notices.append(Notice(message=f"{concept.file} is deprecated, so it is not used.", file=concept.file))
    else:
        keys = own_keys(concept, model.model_fields)
        title = concept.meta.get("title", "") if model is Project else concept.title
        yield typed(model, {**keys, "id": concept.id, "title": title}, concept.file)


def _check_type(concept: Concept) -> None:
    """A misspelt `constraint` would otherwise protect nothing, in silence."""
    keys = {name: set(model.model_fields) - {"id", "title"} for name, model in DATA_TYPES.items()}
    keys["measure"] = {"effects"}
    meant = nearest(concept.type, keys, 0.85)
    if meant and meant != concept.type and keys[meant] & set(concept.meta):
        raise InputError(
            f"the type `{concept.type}` is not known, but looks like `{meant}`",
            f"Write `type: {meant}`.",
            file=concept.file,
        )


def _copied_initiatives(data: list[Data]) -> list[tuple[Data, Data]]:
    """An initiative is a cost line, so a sync tool's copy of its note would add its cost a second time."""
    by_id = {item.id: item for item in data if isinstance(item, Initiative)}
    found: list[tuple[Data, Data]] = []
    for id, item in by_id.items():
        folder, leaf = posixpath.split(id)
        for name in (original_name(leaf), *stems(leaf)):
            if name != leaf and (original := by_id.get(posixpath.join(folder, name))):
                untitled = (item.title, original.title) == (leaf, name)
                retitled = "conflict" in leaf.lower() or untitled
                if item.title == original.title or (retitled and named_as_copy(leaf, name)):
                    found.append((item, original))
                    break
    return found


def _project(name: str, data: list[Data], questions: list[Question]) -> Project:
    first, *others = [item for item in data if isinstance(item, Project)] or [Project()]
    for other in others:
        if other.but(id=first.id) != first:
            message = f"{first.concept_file} and {other.concept_file} both have `type: project`. Keep one."
            questions.append(Question(message=message, file=other.concept_file))
    return first.but(title=first.title or name)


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
