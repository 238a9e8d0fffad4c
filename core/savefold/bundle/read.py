"""Turns a folder's files into a `Bundle`, and tells which of them are confidential."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar
from urllib.parse import unquote

from savefold.bundle import stray
from savefold.bundle.concept import Concept, parse_concept
from savefold.bundle.data import DATA_TYPES, Data, Facts, Initiative, Project, fact_name
from savefold.bundle.document import Document, Passage, is_document_file, is_stand_in
from savefold.bundle.keys import data_in
from savefold.bundle.names import copied_from, is_conflict_copy, is_pattern, matches, original_name, stems
from savefold.common.cache import Cache
from savefold.common.errors import InputError
from savefold.common.problems import Notice, Question
from savefold.common.text import decode, plain

D = TypeVar("D", bound=Data)

VERDICTS_FOLDER = "verdicts"
"""The daemon's own folder in a bundle. Verdicts reach a run through the fold, never from here."""

_CARRIES_FIGURES = re.compile(
    rf"^\W*type\W+({'|'.join(name for name, model in DATA_TYPES.items() if model.FIGURES)}|measure)\b",
    re.IGNORECASE | re.MULTILINE,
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
    may_be_confidential: bool = False
    """A file says so in a way that is not the setting, or cannot be read."""
    cache: Cache = field(default_factory=Cache, compare=False)
    fact_notes: Mapping[str, str] = field(default_factory=dict)
    """For each of the project's facts, as it is spelt there, the id of the note that states it."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """Today's name for each that a note or a document once had."""
    replaced: tuple[tuple[str, str], ...] = ()
    """Names, each with a document that had it before a newer version did."""

    def all(self, kind: type[D]) -> list[D]:
        return [item for item in self.data if isinstance(item, kind)]

    @property
    def secret(self) -> bool:
        """No other project may be told of it."""
        return self.project.confidential or self.may_be_confidential

    @property
    def closed(self) -> bool:
        """Nothing of it may be sent. A note with a question may be the one that hides a file."""
        return self.secret or bool(self.questions)

    def note(self, path: str) -> Concept | None:
        """The concept or index at a `normal_path`."""
        return self.concepts.get(path.removesuffix(".md")) or self.indexes.get(path)

    def todays_name(self, file: str) -> str:
        """Of a file that evidence names. It is unchanged unless the file has been renamed or moved."""
        path = normal_path(file)
        return self.renamed.get(path) or self.renamed.get(f"{path}.md", file)

    def with_former_names(self, files: Collection[str]) -> frozenset[str]:
        """Older measures, verdicts and notes still call them so."""
        return frozenset((*files, *(old for old, new in self.renamed.items() if new in files)))

    @cached_property
    def documents(self) -> tuple[str, ...]:
        return tuple(file for file, data in self.assets.items() if is_document_file(file, data))

    def text(self, file: str) -> Document | None:
        """A note, document or text file that evidence may quote. None is read before it is asked for."""
        if (path := normal_path(self.todays_name(file))) not in self._texts:
            self._texts[path] = self._read_text(path)
        return self._texts[path]

    def quoted(self, file: str, quote: str, page: int | None = None) -> Passage:
        """Raises `InputError` unless the words stand in the file."""
        file = self.todays_name(file)
        if (text := self.text(file)) is None:
            raise InputError(f"The evidence names `{file}`, which is no text file of this bundle")
        if text.problem:
            raise InputError(f"`{file}` cannot be quoted, because {text.problem}")
        if (passage := text.find(quote, page)) is None:
            raise InputError(f'The quote "{quote[:200]}" does not stand in `{file}`')
        return passage

    @cached_property
    def _texts(self) -> dict[str, Document | None]:
        return {}

    def _read_text(self, path: str) -> Document | None:
        if note := self.note(path):
            return Document.of_text(note.text)
        if (data := self.assets.get(path)) is None or is_stand_in(data):
            return None
        if path in self.documents:
            return Document.read(path, data, self.cache)
        try:
            return Document.of_text(decode(data))
        except InputError:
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
    notes: list[Concept] = []
    unread = bool(refused)
    for path, content in _by_one_spelling(files, questions):
        leaf = posixpath.basename(path).lower()
        if not leaf.endswith(".md"):
            assets[path] = content
            continue
        try:
            notes.append(concept := _concept(path, content, notices))
            if leaf == "index.md":
                indexes[path] = concept
            elif leaf != "log.md" and concept.type != "verdict":
                concepts[concept.id] = concept
                questions.extend(stray.stray_data_in_note(concept))
                data.extend(data_in(concept, notices))
        except InputError as error:
            questions.append(Question.about(error))
            unread = unread or not notes or notes[-1].file != path
    for copy, original in _copied_initiatives(data):
        message = f"{copy.concept_file} is a copy of {original.concept_file}, so it is not counted."
        notices.append(Notice(message=f"{message} Keep one of them.", file=copy.concept_file))
        data.remove(copy)
        del concepts[copy.id]
    project, fact_notes = _with_facts(_project(name, data, questions, notices), data, questions)
    if any(note.confidential for note in concepts.values() if note.type == "project") or (
        "index.md" in indexes and indexes["index.md"].confidential
    ):
        project = project.but(confidential=True)
    bundle = Bundle(name, project, concepts, indexes, assets, tuple(data), tuple(questions), tuple(notices))
    return _with_strays(replace(bundle, may_be_confidential=unread, fact_notes=fact_notes), notes, files)


def _with_strays(bundle: Bundle, notes: list[Concept], files: Mapping[str, bytes]) -> Bundle:
    project, heads = bundle.project, {file: stray.head(data) for file, data in bundle.assets.items()}
    claims, stamps = [], []
    if not project.confidential:
        hidden = set(confidential_files(bundle))
        shown = {file: text for file, text in heads.items() if file not in hidden}
        claims = [note.file for note in notes if stray.claims_secrecy(note, note.file in hidden, project)]
        claims += [file for file, text in shown.items() if stray.states_confidential(text)]
        if "confidential" not in project.model_fields_set:
            named = (*shown, *(note.file for note in notes if note.file not in hidden))
            stamps = [
                file for file in named if stray.is_stamped(posixpath.splitext(file)[0].replace("/", "\n"))
            ]
            stamps += [file for file, text in shown.items() if stray.is_stamped(text)]
    asked = {question.file for question in bundle.questions if "`confidential`" in question.message}
    questions = [stray.secrecy_question(file) for file in claims if file not in asked]
    for file, text in heads.items():
        if file not in claims:
            questions += stray.stray_data_in_file(file, bundle.assets[file], text, files)
    return replace(
        bundle,
        questions=(*bundle.questions, *questions),
        notices=(*bundle.notices, *map(stray.stamp_notice, stamps[:1])),
        may_be_confidential=bundle.may_be_confidential or bool(claims or stamps),
    )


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
        if _CARRIES_FIGURES.search(text):
            raise
        notices.append(Notice(message=f"{error} Until then it is read as a plain note.", file=path))
        return Concept(path, {}, text, text)


def _copied_initiatives(data: list[Data]) -> list[tuple[Data, Data]]:
    """An initiative is a cost line, so a sync tool's copy of its note would add its cost a second time."""
    by_id = {item.id: item for item in data if isinstance(item, Initiative)}
    found: list[tuple[Data, Data]] = []
    for id, item in by_id.items():
        folder, leaf = posixpath.split(id)
        for name in (original_name(leaf), *stems(leaf)):
            if name != leaf and (original := by_id.get(posixpath.join(folder, name))):
                untitled = (item.title, original.title) == (leaf, name)
                retitled = is_conflict_copy(leaf) or untitled
                if item.title == original.title or (retitled and name in copied_from(leaf)):
                    found.append((item, original))
                    break
    return found


def _project(name: str, data: list[Data], questions: list[Question], notices: list[Notice]) -> Project:
    """Of several, the one that states most counts, as long as no other states a figure that it does not."""

    def stated(project: Project) -> Set[str]:
        return project.model_fields_set & Project.FIGURES

    found = [item for item in data if isinstance(item, Project)] or [Project()]
    first, *others = sorted(found, key=lambda p: (-len(stated(p)), p.id != "project", p.id.count("/")))
    for other in others:
        both = f"{first.concept_file} and {other.concept_file} both have `type: project`"
        if differing := [key for key in sorted(stated(other)) if getattr(other, key) != getattr(first, key)]:
            message = f"{both}, and differ on `{differing[0]}`. Keep one."
            questions.append(Question(message=message, file=other.concept_file))
        elif other.but(id=first.id) != first:
            notices.append(Notice(message=f"{both}. The first of them is used.", file=other.concept_file))
    return first.but(title=first.title or name)


def _with_facts(
    project: Project, data: list[Data], questions: list[Question]
) -> tuple[Project, dict[str, str]]:
    """The project with the facts of all its notes, and which note states each."""
    facts: dict[str, object] = {}
    notes: dict[str, str] = {}
    spellings: dict[str, str] = {}
    stating: list[Project | Facts] = [project, *(item for item in data if isinstance(item, Facts))]
    for note in stating:
        for written, value in note.facts.items():
            name = spellings.setdefault(fact_name(written), written)
            notes.setdefault(name, note.id)
            if facts.setdefault(name, value) != value:
                which = f"{notes[name]}.md and {note.concept_file}"
                which = f"Two lines of {note.concept_file}" if notes[name] == note.id else which
                message = f"{which} differ on the fact `{name}`. Keep one."
                questions.append(Question(message=message, file=note.concept_file))
    return project.but(facts=facts) if facts else project, notes


def confidential_files(bundle: Bundle) -> tuple[str, ...]:
    """Confidential notes, everything under a confidential index, and the files that those name."""
    folders = tuple(
        f"{posixpath.dirname(file)}/" for file, note in bundle.indexes.items() if note.confidential
    )
    files = (*bundle.assets, *bundle.indexes, *(note.file for note in bundle.concepts.values()))
    notes = [note for note in bundle.concepts.values() if note.confidential or note.file.startswith(folders)]
    hidden = {*(note.file for note in notes), *(file for file in files if file.startswith(folders))}
    marked: set[str] = set()
    for note in notes:
        costs = list(_cost_files(note, files, bundle))
        hidden.update(costs, _marked_files(note, bundle))
        marked.update(_marked_names(note, bundle), (posixpath.splitext(_leaf(file))[0] for file in costs))
    hidden.update(_documents_called(marked, bundle) if marked else ())
    hidden.update([file for name, file in bundle.replaced if name in hidden])
    secrets = {data for file, data in bundle.assets.items() if file in hidden}
    copies = (file for file, data in bundle.assets.items() if secrets and data in secrets)
    return tuple(sorted(bundle.with_former_names({*hidden, *copies})))


def _cost_files(note: Concept, files: Collection[str], bundle: Bundle) -> Iterator[str]:
    for name in _names_in(note, "file", "alongside", "instead_of") if note.type == "costs" else ():
        # By its last name alone: hiding a namesake costs less than missing another spelling of the path.
        named = [file for file in files if _leaf(name) in (_leaf(file), _leaf(file).rpartition(".")[0])]
        named += _matching(name, note, files)
        yield from named or bundle.assets  # A misspelt name may mean any of them.


def _marks(note: Concept) -> Iterator[str]:
    names = map(unquote, _names_in(note, "file", "files", "resource") if note.type != "costs" else ())
    return (name for name in names if "://" not in name or is_document_file(name))


def _marked_files(note: Concept, bundle: Bundle) -> Iterator[str]:
    for name in _marks(note):
        named = _matching(name, note, bundle.assets) + [
            file
            for file in bundle.assets
            if _stem(file) == _stem(name) or f"/{plain(name).strip('/')}/" in f"/{plain(file)}"
        ]
        in_doubt = "://" not in name and (note.type == "document" or is_document_file(name))
        yield from named or (bundle.documents if in_doubt else ())  # A misspelt name may mean any of them.


def _marked_names(note: Concept, bundle: Bundle) -> Iterator[str]:
    """Its own, those that it states, and those that its patterns match or once matched."""
    yield _stem(note.id)
    ever = [*bundle.assets, *bundle.renamed]
    for name in _marks(note):
        matching = {*_matching(name, note, bundle.assets), *_matching(name, note, ever)}
        yield from map(_stem, (name, *filter(is_document_file, matching)))


def namesakes(files: Collection[str], bundle: Bundle) -> set[str]:
    """The documents that are these in another format, copy or version."""
    return set(_documents_called(set(map(_stem, files)), bundle))


def _documents_called(marked: Set[str], bundle: Bundle) -> Iterator[str]:
    """Now or earlier, in any folder and format, and also as a sync tool or a browser names a copy."""
    documents = {file: file for file in bundle.documents}
    for name, file in (*documents.items(), *bundle.renamed.items(), *bundle.replaced):
        originals = map(plain, copied_from(posixpath.splitext(posixpath.basename(name))[0]))
        if file in documents and not marked.isdisjoint((_stem(name), *originals)):
            yield file


def _matching(name: str, note: Concept, files: Collection[str]) -> list[str]:
    """From the root, the note's folder or any other. If it matches nothing, its folders may be misspelt."""
    if not is_pattern(name):
        return []
    path = plain(name.replace("\\", "/"))
    beside = posixpath.normpath(posixpath.join(plain(posixpath.dirname(note.file)), path))
    patterns = (path, beside, f"*/{path.lstrip('/')}")
    others = [file for file in files if file != note.file]
    found = [file for file in others if any(matches(plain(file), each) for each in patterns)]
    return found or [file for file in others if matches(plain(file), _leaf(name))]


def _stem(path: str) -> str:
    return _leaf(path).rpartition(".")[0] if is_document_file(path) else _leaf(path)


def _names_in(note: Concept, *keys: str) -> Iterator[str]:
    for key in keys:
        value = note.meta.get(key, [])
        yield from map(str, value if isinstance(value, list) else [value])


def _leaf(path: str) -> str:
    return plain(posixpath.basename(path.replace("\\", "/")))
