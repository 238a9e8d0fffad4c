"""What a project's lines and notes were in earlier versions, and which lines the ids in its notes meant."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from savefold.baseline.identity import LASTING
from savefold.baseline.lineage import REMEMBERED, LineHistory, unused
from savefold.baseline.lines import Baseline, Line
from savefold.baseline.sources.folders import KnownFolders, with_todays_folders
from savefold.bundle.concept import Concept
from savefold.bundle.names import copied_from, original_name, stems
from savefold.bundle.read import Bundle
from savefold.bundle.renames import KnownFiles, Versions
from savefold.common.text import plain
from savefold.common.values import Value, digest
from savefold.validate.written_ids import effects_in, names_in

Meanings = Mapping[str, tuple[str, ...]]
"""For each name that a note gives to lines, the keys of those that it meant."""


class KnownNote(Value):
    """A measure, a constraint or the project's own note."""

    key: str
    """Its id at first sight. A copy has the key of its original."""
    id: str
    version: str
    marks: tuple[tuple[int, str], ...]
    """What it is recognised by, each with its rank: the lower, the surer."""
    meanings: Meanings


class Rekeyed(Value):
    """The keys for a proposal that was judged before its project had a lineage."""

    note_key: str
    line_keys: Mapping[str, str]


class Lineage(Value):
    """Following the same files a second time changes nothing, so a run can be replayed from its own."""

    lines: LineHistory = LineHistory()
    notes: tuple[KnownNote, ...] = ()
    """Originals come before their copies."""
    gone_notes: tuple[KnownNote, ...] = ()
    rekeyed: Mapping[str, Rekeyed] = {}
    """By proposal id."""
    absorbed: Mapping[str, str] = {}
    """The keys of a first month's rows, with the key of the line that each joined when a series began."""
    files: KnownFiles = {}
    versions: Versions = ()
    folders: KnownFolders = KnownFolders()

    @cached_property
    def note_keys(self) -> Mapping[str, str]:
        """By concept id, where the key is not the id."""
        return {note.id: note.key for note in self.notes if note.key != note.id}

    def with_folders_of(self, bundle: Bundle) -> tuple[Bundle, "Lineage"]:
        """Before the costs are read: the bundle with today's folders in its `costs` concepts."""
        folders = self.folders.followed_by(bundle)
        return with_todays_folders(bundle, folders), self.but(folders=folders)

    def followed_by(self, bundle: Bundle, baseline: Baseline, line_facts: Collection[str]) -> "Lineage":
        """`line_facts` are the facts that name lines. A version that cannot be read whole changes nothing."""
        if bundle.questions or baseline.questions:
            return self
        lines = self.lines.followed_by(
            (*baseline.lines, *baseline.repeats), baseline.kept if baseline.rows else None
        )
        written = [_Note.of(concept, names, lines) for concept, names in names_in(bundle, line_facts)]
        known = (*self.notes, *self.gone_notes)
        origins = _same_notes(known, written, len(self.notes))
        taken, originals = {note.key for note in known}, _Originals()
        notes: dict[str, KnownNote] = {}
        held: set[str] = set()
        for note in sorted(written, key=lambda n: (origins.get(n.id, len(known)), len(n.id), n.id)):
            before = known[origins[note.id]] if note.id in origins else None
            if before and before.key not in held:
                key = before.key
            elif original := originals.of(note):
                # A new copy is no edit: it was written for the lines that its original means.
                key, before = notes[original].key, before or notes[original].but(version=note.version)
            else:
                key = unused(note.id, taken)
            meanings = _meanings(note, before, lines, baseline)
            notes[note.id] = KnownNote(
                key=key, id=note.id, version=note.version, marks=note.marks(), meanings=meanings
            )
            taken.add(key)
            held.add(key)
            originals.add(note)
        found = set(origins.values())
        gone = (note for at, note in enumerate(known) if at not in found)
        return Lineage(
            lines=lines,
            notes=tuple(notes.values()),
            gone_notes=tuple(islice(gone, REMEMBERED)),
            rekeyed=self.rekeyed,
            absorbed=self._absorbed(lines, baseline),
            folders=self.folders,
        )

    def _absorbed(self, today: LineHistory, baseline: Baseline) -> Mapping[str, str]:
        if not (baseline.rows and self.lines.ids) or any(id.startswith(LASTING) for id in self.lines.ids):
            return self.absorbed
        before = set(map(self.lines.key_of, self.lines.ids))
        pairs = (
            (today.key_of(each.row), line) for line in baseline.lines for each in line.charges if each.row
        )
        return {**self.absorbed, **{key: today.key_of(line.id) for key, line in pairs if key in before}}


class _Cut(NamedTuple):
    line_key: str
    lever: str
    share: str


_JUST_GONE = 8
"""A mark of this rank is enough only where one note goes as the other comes."""


class _Note(NamedTuple):
    id: str
    concept: Concept
    version: str
    names: Sequence[str]
    cuts: frozenset[_Cut]

    @classmethod
    def of(cls, concept: Concept, names: Sequence[str], lines: LineHistory) -> "_Note":
        written = [
            (name, plain(str(effect.get("lever", "quantity"))), str(effect.get("reduction")))
            for name, effect in effects_in(concept)
        ] or [(name, "", "") for name in names]
        cuts = frozenset(_Cut(lines.meant_by(name) or name, *rest) for name, *rest in written)
        return cls(concept.id, concept, digest(concept.text)[:16], names, cuts)

    @property
    def title(self) -> str:
        return plain(self.concept.title)

    def marks(self) -> tuple[tuple[int, str], ...]:
        cuts, words = sorted(self.cuts), plain(f"{self.concept.description} {self.concept.body}")
        ranked: list[Sequence[Sequence[str]]] = [
            [(self.id, self.version)],
            [(self.version,)],
            [(self.id, self.title)],
            [(self.title, cut.line_key) for cut in cuts],
            [(self.id,)],
            [(self.title,)],
            [(words, cut.line_key) for cut in cuts if words],
            cuts,
            [(cut.line_key, cut.lever) for cut in cuts],
        ]
        kind = self.concept.type
        return tuple((rank, digest(kind, *parts)[:12]) for rank, each in enumerate(ranked) for parts in each)


def _same_notes(known: Sequence[KnownNote], today: Sequence[_Note], present: int) -> dict[str, int]:
    """The place in `known` of each of today's notes that is known. From `present` on, they had gone."""
    places: dict[tuple[int, str], list[int]] = defaultdict(list)
    for at in reversed(range(len(known))):
        for mark in known[at].marks:
            if at < present or mark[0] < _JUST_GONE:
                places[mark].append(at)
    origins: dict[str, int] = {}
    found: set[int] = set()
    for mark, id in sorted((mark, note.id) for note in today for mark in note.marks()):
        while id not in origins and places.get(mark):
            if (at := places[mark].pop()) not in found:
                origins[id] = at
                found.add(at)
    return origins


class _Originals:
    """Finds the note that another is a copy of: one on the same line, with its title or a related name."""

    def __init__(self) -> None:
        self._by_sign: dict[tuple[str, ...], list[_Note]] = defaultdict(list)

    def add(self, note: _Note) -> None:
        for sign in self._signs(note, "name", "stem"):
            self._by_sign[sign].append(note)

    def of(self, note: _Note) -> str | None:
        alike = (other for sign in self._signs(note, "stem", "name") for other in self._by_sign.get(sign, ()))
        return next((other.id for other in alike if _are_copies(note, other)), None)

    def _signs(self, note: _Note, whole: str, part: str) -> Iterator[tuple[str, ...]]:
        """One note's whole name is looked for among the others' stems, and its stems among their names."""
        for line in sorted({cut.line_key for cut in note.cuts}):
            yield line, "title", note.title
            yield line, "original", original_name(_leaf(note))
            yield line, whole, _leaf(note)
            yield from ((line, part, stem) for stem in stems(_leaf(note)))


def _leaf(note: _Note) -> str:
    return posixpath.basename(note.id)


def _are_copies(one: _Note, other: _Note) -> bool:
    short, long = sorted((_leaf(one), _leaf(other)), key=len)
    untitled = all(note.concept.title == _leaf(note) for note in (one, other))
    named = short in copied_from(long) or (untitled and short in stems(long))
    same_lever = not {cut[:2] for cut in one.cuts}.isdisjoint(cut[:2] for cut in other.cuts)
    return one.concept.type == other.concept.type and named + (one.title == other.title) + same_lever >= 2


def lines_named(name: str, baseline: Baseline) -> list[Line]:
    """For a constraint: the line with this id, else those with this code or that fit this pattern."""
    if name in baseline.by_id:
        return [baseline.by_id[name], *baseline.heirs(name)]
    return [line for line in baseline.lines if line.code == name or fnmatchcase(line.id, name)]


def _meanings(note: _Note, before: KnownNote | None, lines: LineHistory, baseline: Baseline) -> Meanings:
    """A name keeps the meaning that it was written with, until its author brings the note up to date."""
    meant = {name: before.meanings[name] for name in note.names if before and name in before.meanings}

    if before and before.version != note.version:
        single = {keys[0]: name for name, keys in meant.items() if len(keys) == 1 and name in baseline.by_id}
        # A line that is now named by its new id frees its old one, which may in turn be another's new id.
        fresh = [name for name in note.names if name not in meant]
        fresh += [name for key, name in single.items() if lines.id_of(key) is None]
        for name in fresh:
            meant.pop(name, None)
            if name in baseline.by_id and (freed := single.pop(lines.key_of(name), None)):
                fresh.append(freed)
    for name in note.names:
        if name == "*" or (name in meant and name in baseline.by_id):
            continue
        # A pattern or a shared code also stands for each line that has come to fit it.
        fitting = lines_named(name, baseline) if note.concept.type == "constraint" else ()
        keys = _sorted((*meant.get(name, ()), *(lines.key_of(line.id) for line in fitting)))
        meant[name] = keys or _sorted([lines.meant_by(name)])
        if heirs := () if any(map(lines.id_of, meant[name])) else baseline.heirs(name):
            meant[name] = tuple(lines.key_of(line.id) for line in heirs)
    return {name: keys for name, keys in sorted(meant.items()) if keys}


def _sorted(keys: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(sorted(set(filter(None, keys))))
