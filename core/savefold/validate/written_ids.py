"""Where notes name cost lines, and the same notes with the ids that those lines have today."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from savefold.baseline.lineage import LineHistory
from savefold.bundle.concept import Concept
from savefold.bundle.data import Constraint, Data
from savefold.bundle.read import Bundle
from savefold.common.problems import Notice

_NAMED = 5


def effects_in(concept: Concept) -> list[tuple[str, Mapping[str, Any]]]:
    """Each effect with the name of its line. What is not well formed is left to the validator."""
    effects = _listed(concept.meta.get("effects")) if concept.type == "measure" else []
    return [(str(e["line"]).strip(), e) for e in effects if isinstance(e, Mapping) and "line" in e]


def names_in(bundle: Bundle, line_facts: Collection[str]) -> Iterator[tuple[Concept, Sequence[str]]]:
    for concept in bundle.concepts.values():
        if concept.type == "measure" and not concept.deprecated:
            yield concept, [name for name, _ in effects_in(concept)]
    for constraint in bundle.all(Constraint):
        yield bundle.concepts[constraint.id], constraint.lines
    named: dict[str, list[str]] = {bundle.project.id: []} if bundle.project.id else {}
    for fact, value in bundle.project.facts.items():
        if fact in line_facts:
            named.setdefault(bundle.fact_notes[fact], []).extend([value] if isinstance(value, str) else value)
    yield from ((bundle.concepts[note], names) for note, names in named.items())


def with_todays_ids(
    bundle: Bundle,
    meanings: Mapping[str, Mapping[str, Sequence[str]]],
    lines: LineHistory,
    line_facts: Collection[str],
) -> Bundle:
    """`meanings` holds, by concept id and then by name, the keys of the lines that were meant."""
    moved = {
        note: found
        for note, meant in meanings.items()
        if (found := {name: ids for name, keys in meant.items() if (ids := _moved(name, keys, lines))})
    }
    if not moved:
        return bundle
    concepts, project = dict(bundle.concepts), bundle.project
    for note in moved.keys() & concepts.keys():
        if concepts[note].type == "measure":
            effects = [_effect(e, moved[note]) for e in _listed(concepts[note].meta.get("effects"))]
            concepts[note] = replace(concepts[note], meta={**concepts[note].meta, "effects": effects})
    for fact, note in bundle.fact_notes.items():
        if fact in line_facts and note in moved:
            project = project.but(facts={**project.facts, fact: _fact(project.facts[fact], moved[note])})
    data = tuple(_constraint(item, moved.get(item.id, {})) for item in bundle.data)
    notices = (_notice(f"{note}.md", moved[note]) for note in sorted(moved.keys() & concepts.keys()))
    return replace(bundle, concepts=concepts, project=project, data=data, notices=(*bundle.notices, *notices))


def _moved(name: str, keys: Sequence[str], lines: LineHistory) -> list[str]:
    """The ids that a name stands for now. None at all, if reading it as it is written gives the same."""
    ids = [id for key in keys if (id := lines.id_of(key))]
    taken = lines.has(name)
    if not ids and taken:
        # No line has this name, so nothing is applied to the newcomer in silence.
        was = lines.gone.get(keys[0])
        return [f"{name} ({was.description if was else 'another item'}, which is gone)"]
    pattern = not taken and any(sign in name for sign in "*?[")
    same = all(fnmatchcase(id, name) for id in ids) if pattern else ids == [name]
    return [] if same or (len(ids) > 1 and not taken and lines.all_coded(ids, name)) else ids


def _listed(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _effect(effect: Any, moved: Mapping[str, Sequence[str]]) -> Any:
    ids = moved.get(str(effect.get("line")).strip()) if isinstance(effect, Mapping) else None
    return {**effect, "line": ids[0]} if ids else effect


def _fact(value: str | Sequence[str] | Mapping[str, str], moved: Mapping[str, Sequence[str]]) -> object:
    if isinstance(value, Mapping):
        return {id: stated for name, stated in value.items() for id in moved.get(name, [name])}
    return tuple(id for name in _listed(value) for id in moved.get(name, [name]))


def _constraint(item: Data, moved: Mapping[str, Sequence[str]]) -> Data:
    if not moved or not isinstance(item, Constraint):
        return item
    return item.but(lines=tuple(dict.fromkeys(id for name in item.lines for id in moved.get(name, [name]))))


def _notice(file: str, moved: Mapping[str, Sequence[str]]) -> Notice:
    said = [f"`{name}` as `{'`, `'.join(ids[:_NAMED])}`" for name, ids in list(moved.items())[:_NAMED]]
    more = ", and more" if len(moved) > _NAMED or any(len(ids) > _NAMED for ids in moved.values()) else ""
    return Notice(
        message=f"{file} still means the lines that it was written for, so it is read with "
        f"{'; '.join(said)}{more}. Edit it to name today's ids; `savefold inspect` lists them.",
        file=file,
    )
