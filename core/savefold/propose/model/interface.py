"""All that the core knows of a language model. What it is told stands in the folder `prompts`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict

from savefold.common.packaged import packaged_yaml
from savefold.common.values import Value
from savefold.propose.model.budget import Stop

Json = Mapping[str, Any]


class Answer(BaseModel):
    """What the model says is typed like anyone's input. Keys that nothing reads do no harm.

    The model must give every field whose default is not None. Any other default only forgives a slip.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)


@cache
def schema_of(form: type[Answer]) -> Json:
    """Without titles, bounds, unions and references, which cost tokens or count against the API's limits.

    Required fields stand first, since some models skip an optional field that stands before one.
    """
    whole = form.model_json_schema()

    def plain(field: Json) -> Json:
        field = {**field.get("anyOf", [{}])[0], **field}
        if "$ref" in field:
            field = {**whole["$defs"][field["$ref"].rpartition("/")[2]], "description": None, **field}
        kept = {key: field[key] for key in ("type", "description", "enum") if field.get(key)}
        if "items" in field:
            kept["items"] = plain(field["items"])
        if fields := field.get("properties"):
            required = [name for name in fields if fields[name].get("default", ...) is not None]
            properties = {name: plain(fields[name]) for name in dict.fromkeys([*required, *fields])}
            kept |= {"properties": properties, "required": required, "additionalProperties": False}
        return kept

    return plain({**whole, "description": None})


class Call(Value):
    """The model's use of a tool."""

    id: str
    name: str
    input: Json


class Reply(Value):
    ending: Literal["answer", "tools", "paused", "cut_off", "off_schema", "refused", "too_long"]
    text: str = ""
    calls: tuple[Call, ...] = ()
    content: tuple[Json, ...] = ()
    """The provider's own form of the turn, which it wants back unchanged."""
    output_tokens: int = 0


@dataclass(frozen=True)
class UserTurn:
    """Our turn: the tools' results by the id of their call, then text."""

    text: str = ""
    results: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Request:
    role: Literal["proposer", "checker"]
    system: str
    turns: tuple[UserTurn | Reply, ...]
    form: type[Answer]
    tools: tuple[Json, ...] = ()
    must_answer: bool = False


class StoppedError(Exception):
    """A budget, the provider or the model's own answers have ended the work."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.stop = Stop(cause=cause, message=message)


class Model(Protocol):
    def reply(self, request: Request) -> Reply:
        """Raises `StoppedError`."""


@cache
def prompt(name: str) -> str:
    return files(__package__).joinpath(f"prompts/{name}.md").read_text(encoding="utf-8").strip()


def phrase(name: str) -> str:
    return str(packaged_yaml(__package__, "prompts/phrases.yaml")[name])


def as_data(value: object) -> str:
    """People's text travels inside JSON strings, which it cannot break out of."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
