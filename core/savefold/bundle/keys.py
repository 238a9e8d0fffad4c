"""Types a note's keys. A doubt about one is a question only where something depends on it."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, get_args

from savefold.bundle import stray
from savefold.bundle.concept import Concept
from savefold.bundle.data import DATA_TYPES, Data, Project
from savefold.common.errors import InputError, nearest
from savefold.common.problems import Notice, typed
from savefold.common.text import plain

_OKF_KEYS = frozenset(
    ("type", "title", "description", "resource", "tags", "status", "stale_after", "generated", "verified",
     "sources", "timestamp", "usage_window", "confidential")
)  # fmt: skip
_STAGES = get_args(Project.model_fields["stage"].annotation)


def data_in(concept: Concept, notices: list[Notice]) -> Iterator[Data]:
    """Other tools write this format too. Their keys and values stop nothing that has no figures."""
    model = DATA_TYPES.get(concept.type)

    def doubt(error: InputError, matters: bool) -> None:
        if matters:
            raise error
        notices.append(Notice(message=f"{error} Until then it is passed over.", file=concept.file))

    if model and concept.deprecated:
        notices.append(Notice(message=f"{concept.file} is deprecated, so it is not used.", file=concept.file))
        return
    for key, meant in _lookalikes(concept, model.model_fields if model else ()):
        doubt(_misspelt(concept, key, meant), _matters(model, meant, concept.meta[key]))
    if model is None:
        _check_type(concept, doubt)
        return
    keys = {key: value for key, value in concept.meta.items() if key in model.model_fields}
    keys |= {"id": concept.id, "title": concept.meta.get("title", "") if model is Project else concept.title}
    try:
        yield typed(model, keys, concept.file)
    except InputError as error:
        if model.model_fields.get("file"):  # An answer has no part that can be left out.
            doubt(error, not model.FIGURES.isdisjoint(keys))
            return
        for key, value in list(keys.items()):
            try:
                typed(model, {key: value}, concept.file)
            except InputError as fault:
                doubt(fault, _matters(model, key, value))
                del keys[key]
        yield typed(model, keys, concept.file)


def _matters(model: type[Data] | None, key: str, value: object) -> bool:
    """A stage such as `design` is none of savefold's, and leaves an estimate an estimate."""
    if key == "confidential":
        return plain(str(value)) not in stray.OPEN
    if model is Project and key == "stage":
        return nearest(plain(str(value)), _STAGES, 0.7) is not None
    return model is not None and key in model.FIGURES


def _check_type(concept: Concept, doubt: Callable[[InputError, bool], None]) -> None:
    """A misspelt `constraint` would otherwise protect nothing, in silence."""
    keys = {name: set(model.model_fields) - {"id", "title"} for name, model in DATA_TYPES.items()}
    keys["measure"] = {"effects"}
    meant = nearest(concept.type, keys, 0.85)
    if meant and meant != concept.type and (used := keys[meant] & set(concept.meta)):
        cause = f"the type `{concept.type}` is not known, but looks like `{meant}`"
        matters = meant == "measure" or any(
            _matters(DATA_TYPES[meant], key, concept.meta[key]) for key in used
        )
        doubt(InputError(cause, f"Write `type: {meant}`.", file=concept.file), matters)


def own_keys(concept: Concept, known: Collection[str]) -> dict[str, Any]:
    """The frontmatter that a type knows, where figures depend on all of it. Raises on a misspelt key."""
    for key, meant in _lookalikes(concept, known):
        raise _misspelt(concept, key, meant)
    return {key: value for key, value in concept.meta.items() if key in known}


def _lookalikes(concept: Concept, known: Collection[str]) -> Iterator[tuple[str, str]]:
    for key in concept.meta:
        if key not in known and key not in _OKF_KEYS and not key.startswith("x-"):
            unused = {*known, "confidential"} - {*concept.meta, "id"}
            swapped = next((name for name in unused if sorted(name) == sorted(key)), None)
            # A project has keys of its author's own, such as `state`, more often than the other types do.
            if meant := swapped or nearest(key, unused, 0.85 if concept.type == "project" else 0.8):
                yield key, meant


def _misspelt(concept: Concept, key: str, meant: str) -> InputError:
    return InputError(
        f"the key `{key}` is not known, but looks like `{meant}`",
        f"Rename it to `{meant}`, or to `x-{key}` if it is your own.",
        file=concept.file,
    )
