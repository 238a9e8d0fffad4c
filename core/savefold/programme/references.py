"""Finds the concept that a reference means, or asks."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from savefold.bundle.concept import Concept
from savefold.bundle.data import DATA_TYPES, Data
from savefold.bundle.read import Bundle
from savefold.common.errors import nearest
from savefold.common.problems import Question
from savefold.common.text import plain
from savefold.common.words import listed

_HINTS = 20
"""Each hint searches every id, so only the first questions get one."""


class References:
    """A reference is a concept id. A file name, an `id` key or a title will do where only one fits."""

    def __init__(self, bundle: Bundle, questions: list[Question]) -> None:
        self._concepts, self._questions = bundle.concepts, questions
        self._meant = cache(self._look_up)
        self._by_id: dict[str, list[Concept]] = defaultdict(list)
        self._by_name: dict[str, list[Concept]] = defaultdict(list)
        for concept in bundle.concepts.values():
            self._by_id[_key(concept.id)].append(concept)
            for name in {_key(posixpath.basename(concept.id)), _own_id(concept), _key(concept.title)} - {""}:
                self._by_name[name].append(concept)

    def resolve(self, item: Data, key: str, names: Iterable[str | None], wanted: str = "") -> tuple[str, ...]:
        """The ids that `names` mean, each once. With no `wanted` type, any concept will do."""
        ids = []
        for name in dict.fromkeys(filter(None, names)):
            if isinstance(found := self._meant(posixpath.dirname(item.id), name, wanted), Concept):
                ids.append(found.id)
            else:
                message = f"{item.concept_file}: `{key}` names `{name}`, {found}"
                self._questions.append(Question(message=message, file=item.concept_file))
        return tuple(dict.fromkeys(ids))

    def _look_up(self, folder: str, name: str, wanted: str) -> Concept | str:
        """The concept, or why there is none."""
        beside = posixpath.join(folder, name)
        exact = [self._concepts[name]] if name in self._concepts else []
        near = self._by_id.get(_key(beside), [])
        # A bare name may be a neighbour's or another folder's, and neither reading is the better one.
        loose = list({c.id: c for c in (*near, *self._by_name.get(_key(name), ()))}.values())
        readings = (exact, self._by_id.get(_key(name), []), loose)
        for reading in readings:
            usable = [concept for concept in reading if not concept.deprecated]
            fitting = [c for c in usable if c.type == wanted] or [c for c in usable if _will_do(c, wanted)]
            if len(fitting) == 1:
                return fitting[0]
            if fitting:
                files = listed([concept.file for concept in fitting], "or")
                return f"which could be {files}. Write the whole path."
        unfit = next((concept for reading in readings for concept in reading), None)
        return f"but {self._why_not(name, wanted, unfit)}"

    def _why_not(self, name: str, wanted: str, unfit: Concept | None) -> str:
        if unfit and unfit.deprecated:
            return f"{unfit.file} is deprecated. Name what replaces it, or remove the reference."
        if unfit:
            return f"{unfit.file} does not have `type: {wanted}`. Correct the reference or that file."
        ids = (c.id for c in self._concepts.values() if c.type == wanted or not wanted)
        meant = nearest(name, ids, 0.6) if len(self._questions) < _HINTS else None
        hint = f" Did you mean `{meant}`?" if meant else ""
        return f"no {wanted or 'concept'} has that id.{hint} Write its path, without `.md`, or add the file."


def duplicate_ids(bundle: Bundle) -> Iterator[Question]:
    """Among the concepts that carry data, where a copy would be counted twice."""
    first: dict[str, Concept] = {}
    for concept in bundle.concepts.values():
        if (concept.type in DATA_TYPES or concept.type == "measure") and not concept.deprecated:
            for key, spelt in ((_key(concept.id), concept.id), (_own_id(concept), concept.meta.get("id"))):
                if key and (other := first.setdefault(key, concept)) is not concept:
                    yield Question(
                        message=f"{concept.file}: its id `{spelt}` is a duplicate of the id of {other.file}. "
                        "Remove one, or give it an id that differs by more than letter case.",
                        file=concept.file,
                    )
                    break


def _will_do(concept: Concept, wanted: str) -> bool:
    """An owner may also be a concept of the user's own type, such as a department. It has no capacity."""
    return not wanted or (wanted == "team" and concept.type not in ("", *DATA_TYPES))


def _own_id(concept: Concept) -> str:
    stated = concept.meta.get("id")
    return _key(stated) if isinstance(stated, str) and stated.strip() else ""


def _key(name: str) -> str:
    return posixpath.normpath(plain(name).replace("\\", "/")).removesuffix(".md")
