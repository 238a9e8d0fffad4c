"""Claude, through the `anthropic` SDK. Each call is exactly one HTTP request, to the configured address."""

import json
import math
import threading
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, NonNegativeInt, ValidationError
from pydantic_core import from_json

from savefold.propose.model.budget import Tokens
from savefold.propose.model.interface import Call, Reply, Request, UserTurn, schema_of
from savefold_daemon.clock import Clock
from savefold_daemon.model.access import Access
from savefold_daemon.model.faults import ProviderError, fault_of

if TYPE_CHECKING:
    from savefold_daemon.model.sdk import Client

MAX_ANSWER_BYTES = 2_000_000
_CONNECT_SECONDS = 10
_ROOM, _ROOM_AFTER_A_CUT_OFF = 6000, 24_000
"""Output tokens. Few answers need the larger room, and each request must reserve all that it asks for."""
_CACHED = {"cache_control": {"type": "ephemeral"}}
_ENDINGS = {
    "end_turn": "answer",
    "stop_sequence": "answer",
    "tool_use": "tools",
    "pause_turn": "paused",
    "max_tokens": "cut_off",
    "refusal": "refused",
    "model_context_window_exceeded": "too_long",
}


class _Count(BaseModel):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    content: list[dict[str, Any]]
    stop_reason: str | None = None
    usage: Any = None


class Claude:
    """One is shared by all the consultations of a process."""

    def __init__(self, access: Access, clock: Clock) -> None:
        self.access, self.clock = access, clock
        self.closed = threading.Event()
        self.under_way: set[int] = set()
        self.failed_at = -math.inf
        self.one_probe = threading.Lock()
        """After the breaker has opened, requests go one at a time until one succeeds."""

    def body(self, request: Request) -> dict[str, Any]:
        """In the SDK's own order of keys, so that `as_data` gives the very bytes that it sends."""
        model, proposing = self.access.model, request.role == "proposer"
        effort = {"effort": model.effort} if model.effort and proposing else {}
        messages = list(_messages(request))
        if request.tools:  # Only a conversation that goes on can use its cache.
            messages[-1]["content"][-1] |= _CACHED
        return {
            "max_tokens": model.max_output_tokens or _ROOM,
            "messages": messages,
            "model": model.names[request.role],
            "output_config": {**effort, "format": {"type": "json_schema", "schema": schema_of(request.form)}},
            "system": [{"type": "text", "text": request.system, **_CACHED}],
            **({"tool_choice": {"type": "none"}} if request.tools and request.must_answer else {}),
            **({"tools": request.tools} if request.tools else {}),
        }

    def again(self, body: dict[str, Any], reply: Reply) -> dict[str, Any] | None:
        """What to send in its place if the reply must be discarded, and another try could do better."""
        if reply.ending == "cut_off" and not self.access.model.max_output_tokens:
            return {**body, "max_tokens": _ROOM_AFTER_A_CUT_OFF}
        return body if reply.ending == "off_schema" else None

    def timeout(self, body: dict[str, Any]) -> float:
        """An answer that was given more room needs more time."""
        model = self.access.model
        return float(model.timeout_seconds * body["max_tokens"] / (model.max_output_tokens or _ROOM))

    def send(self, body: dict[str, Any], seconds: float) -> tuple[Reply, Tokens | None]:
        """Raises `ProviderError`. The tokens are None if the provider's count is missing or unreadable."""
        import anthropic
        import httpx2

        try:
            return self._read(self._fetch(body, seconds), body["max_tokens"])
        except anthropic.APIStatusError as error:
            token = error.request.headers.get("authorization", "").removeprefix("Bearer ")
            raise fault_of(error, lambda text: self._keyless(text, token)) from None
        except (anthropic.APIError, httpx2.HTTPError, TimeoutError) as error:
            cause = error.__cause__ if isinstance(error, anthropic.APIError) else error
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                message = f"{self.access.model.address} could not be reached."
                raise ProviderError("unreachable", message, free=True) from None
            if isinstance(cause, httpx2.TimeoutException | TimeoutError):
                message = f"The request timed out after {seconds:.3g} seconds."
                raise ProviderError("timeout", message, free=False) from None
            raise ProviderError("connection", "The connection broke.", free=False) from None

    @cached_property
    def client(self) -> "Client":
        from savefold_daemon.model.sdk import client_for

        return client_for(self.access.model, self.access.credential, self.clock)

    def close(self) -> None:
        if "client" in vars(self):
            self.client.close()

    def _fetch(self, body: dict[str, Any], seconds: float) -> bytes:
        """The SDK's timeout is for each read, so an answer that trickles in needs a deadline of its own."""
        import httpx2

        create = self.client.messages.with_streaming_response.create
        deadline, data = self.clock.monotonic() + seconds, bytearray()
        timeout = httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        with create(**body, timeout=timeout) as response:
            for chunk in response.iter_bytes():
                data += chunk
                if self.clock.monotonic() > deadline:
                    raise TimeoutError
                if len(data) > MAX_ANSWER_BYTES:
                    raise _malformed()
        return bytes(data)

    def _read(self, data: bytes, room: int) -> tuple[Reply, Tokens | None]:
        try:
            message = _Message.model_validate(from_json(self._keyless(data.decode()), allow_inf_nan=False))
            # Signed thinking must go back with its whole turn. Only blank text would be refused.
            blocks = [block for block in message.content if block["type"] != "text" or block["text"].strip()]
            calls = [
                Call(id=b["id"], name=b["name"], input=b["input"]) for b in blocks if b["type"] == "tool_use"
            ]
            tokens, ending = _tokens(message.usage), _ENDINGS.get(message.stop_reason or "", "off_schema")
            reply = {
                "ending": "off_schema" if ending == "tools" and not calls else ending,
                "text": "".join(block["text"] for block in blocks if block["type"] == "text"),
                "calls": calls,
                "content": blocks,
                "output_tokens": tokens.output if tokens else room,
            }
            json.dumps(blocks, allow_nan=False)
            return Reply.model_validate(reply), tokens
        except (ValueError, KeyError, TypeError, AttributeError):
            raise _malformed() from None

    def _keyless(self, text: str, *tokens: str) -> str:
        """A gateway may echo a secret. A stand-in of a few letters would match ordinary words."""
        for secret in (*self.access.credential.secrets, *tokens):
            text = text.replace(secret, "[key]") if len(secret) >= 8 else text
        return text


def _malformed() -> ProviderError:
    return ProviderError("malformed", "The provider's answer was not a message.", free=False)


def _tokens(usage: object) -> Tokens | None:
    try:
        count = _Count.model_validate(usage)
    except ValidationError:
        return None
    written, read = count.cache_creation_input_tokens or 0, count.cache_read_input_tokens or 0
    tokens = Tokens(count.input_tokens, count.output_tokens, written, read)
    return tokens if 0 < sum(tokens) < 10**12 else None


def _messages(request: Request) -> Iterator[dict[str, Any]]:
    for turn in request.turns:
        if isinstance(turn, UserTurn):
            results = [
                {"type": "tool_result", "tool_use_id": id, "content": text} for id, text in turn.results
            ]
            texts = [{"type": "text", "text": turn.text}] if turn.text else []
            yield {"role": "user", "content": [*results, *texts]}
        elif turn.text or turn.calls:  # A turn may be neither empty nor thinking alone.
            yield {"role": "assistant", "content": list(turn.content)}
