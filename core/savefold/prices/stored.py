"""Saves what has been read or fitted as arrays and JSON. Unlike a pickle, such a file can run no code."""

import json
from functools import cache
from importlib import import_module
from typing import IO, Any

import numpy as np
from pydantic import BaseModel

_OWN_MODULES = ("savefold.prices.", "savefold.common.")
_SIMPLE = (str, int, float, bool, type(None))


def save(value: object, stream: IO[bytes]) -> None:
    arrays: dict[str, Any] = {}
    tree = json.dumps(_flat(value, arrays)).encode()
    np.savez(stream, tree=np.frombuffer(tree, np.uint8), **arrays)


def restore(stream: IO[bytes]) -> Any:
    with np.load(stream, allow_pickle=False) as arrays:
        return _whole(json.loads(arrays["tree"].tobytes()), arrays)


def _flat(value: Any, arrays: dict[str, Any]) -> Any:
    kind = type(value)
    name = f"{kind.__module__}:{kind.__name__}"
    if kind in _SIMPLE:
        return value
    if isinstance(value, np.ndarray):
        arrays[key := str(len(arrays))] = value
        return {"array": key}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, BaseModel):
        return {"class": name, "model": value.model_dump(mode="json")}
    if isinstance(value, dict):
        return {"keys": _flat(list(value), arrays), "values": _flat(list(value.values()), arrays)}
    if not isinstance(value, list | tuple):
        return {"class": name, "attributes": _flat(vars(value), arrays)}
    cells = [each if type(each) in _SIMPLE else _flat(each, arrays) for each in value]
    return cells if kind is list else {"tuple": cells} if kind is tuple else {"class": name, "fields": cells}


def _whole(tree: Any, arrays: Any) -> Any:
    if isinstance(tree, list):
        return [each if type(each) in _SIMPLE else _whole(each, arrays) for each in tree]
    match tree:
        case {"class": name, "fields": cells}:
            return tuple.__new__(_own_class(name), _whole(cells, arrays))
        case {"tuple": cells}:
            return tuple(_whole(cells, arrays))
        case {"array": key}:
            return arrays[key]
        case {"keys": keys, "values": values}:
            return dict(zip(_whole(keys, arrays), _whole(values, arrays), strict=True))
        case {"class": name, "model": keys}:
            return _own_class(name).model_validate(keys)
        case {"class": name, "attributes": attributes}:
            value = object.__new__(_own_class(name))
            vars(value).update(_whole(attributes, arrays))
            return value
    return tree


@cache
def _own_class(name: str) -> Any:
    module, _, own = name.partition(":")
    found = getattr(import_module(module), own, None) if module.startswith(_OWN_MODULES) else None
    if not isinstance(found, type) or found.__module__ != module:
        raise ValueError(f"{name} is not a part of a price history")
    return found
