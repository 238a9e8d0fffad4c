"""All that the core knows of a language model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from savefold.common.values import Value
from savefold.propose.model.consultation import Stop

Role = Literal["proposer", "checker"]
Json = Mapping[str, Any]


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
    role: Role
    system: str
    turns: tuple[UserTurn | Reply, ...]
    schema: Json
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
