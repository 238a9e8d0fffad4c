"""Makes a past run again from what the ledger kept of it. No bundle is read, and no model is called."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

from savefold import pipeline
from savefold.common.values import Value
from savefold_daemon.ledger import runs
from savefold_daemon.ledger.database import Db

_DIFFERENCES_NAMED = 20


class Replayed(NamedTuple):
    project: str
    run: str
    result: Literal["same", "different", "pruned", "failed"]
    """`failed`: the run met a fault when it was first made, so it has no result to compare."""
    differences: tuple[str, ...] = ()
    version_changes: tuple[str, ...] = ()


def replay(db: Db, project: str, id: str) -> Replayed:
    run = next((run for run in runs.of_project(db, project) if run.id == id), None)
    if run is None:
        return Replayed(project, id, "pruned")
    stored, then = run.load_inputs(db), run.load_outcome(db)
    if then.packet.status == "failed":
        return Replayed(project, id, "failed")
    today = runs.versions()
    changes = tuple(
        f"{name} {version} is now {today.get(name, 'not in use')}"
        for name, version in stored.versions.items()
        if today.get(name) != version
    )
    try:
        sources = stored.sources(db, project)
        again = pipeline.run(stored.inputs(db, sources, run.id, run.at, lambda query: then.fold))
        newer = _not_stored(then)
        found = _differences("", *(each.model_dump(mode="json", exclude=newer) for each in (then, again)))
    except Exception as error:
        found = iter([f"The replay stopped ({type(error).__name__}: {str(error)[:300]})"])
    differences = tuple(islice(found, _DIFFERENCES_NAMED))
    return Replayed(project, id, "different" if differences else "same", differences, changes)


def _not_stored(value: object) -> dict[str, Any]:
    """The fields, at any depth, that did not exist when the run was made. They are no difference."""
    if isinstance(value, tuple):
        in_any = {name: part for item in value for name, part in _not_stored(item).items()}
        return {"__all__": in_any} if in_any else {}
    if not isinstance(value, Value):
        return {}
    parts = ((name, name not in value.model_fields_set or _not_stored(part)) for name, part in value)
    return {name: part for name, part in parts if part}


def _differences(path: str, then: Any, now: Any) -> Iterator[str]:
    if then == now:
        return
    if isinstance(then, list) and isinstance(now, list):
        then, now = _by_name(then), _by_name(now)
        if then == now:
            yield f"{path} is in another order"
    if isinstance(then, dict) and isinstance(now, dict):
        for key in dict.fromkeys([*then, *now]):
            place = f"{path}.{key}" if path else key
            if key in then and key in now:
                yield from _differences(place, then[key], now[key])
            else:
                yield f"{place} is {'gone' if key in then else 'new'}"
    else:
        yield f"{path} was {str(then)[:200]}, and is now {str(now)[:200]}"


def _by_name(items: list[Any]) -> dict[str, Any]:
    """By id where there is one, so that one proposal more does not make all the others differ."""
    return {
        str(item.get("id", position) if isinstance(item, dict) else position): item
        for position, item in enumerate(items)
    }
