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
from savefold.propose.model.interface import Call, Json, Reply, Request, StoppedError, UserTurn
from savefold_daemon.clock import Clock
from savefold_daemon.model.access import Access

if TYPE_CHECKING:
    from anthropic import Anthropic, APIStatusError

MAX_ANSWER_BYTES = 2_000_000
_CONNECT_SECONDS = 10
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
_ACCOUNT_FAULTS = {
    401: ("authentication", "Give it a valid key."),
    402: ("billing", "Add credit, or raise the account's limit."),
    403: ("permission", "Check what the key may use."),
    404: ("not_found", "Check `model.base_url` and the models' names."),
}
_OUT_OF_MONEY = ("spend_limit", "billing", "credit balance")


class ProviderError(StoppedError):
    """`free`: the request was surely not billed. `wait`: the seconds that the provider asked for."""

    def __init__(self, cause: str, message: str, *, free: bool, wait: float = 0) -> None:
        super().__init__(cause, message)
        self.free, self.wait = free, wait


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
            "max_tokens": model.max_output_tokens,
            "messages": messages,
            "model": model.proposer if proposing else model.checker,
            "output_config": {**effort, "format": {"type": "json_schema", "schema": request.schema}},
            "system": [{"type": "text", "text": request.system, **_CACHED}],
            **({"tool_choice": {"type": "none"}} if request.tools and request.must_answer else {}),
            **({"tools": request.tools} if request.tools else {}),
        }

    def send(self, body: dict[str, Any], seconds: float) -> tuple[Reply, Tokens | None]:
        """Raises `ProviderError`. The tokens are None if the provider's count is missing or unreadable."""
        import anthropic
        import httpx2

        try:
            return self._read(self._fetch(body, seconds))
        except anthropic.APIStatusError as error:
            raise self._refusal(error) from None
        except (anthropic.APIError, httpx2.HTTPError, TimeoutError) as error:
            cause = error.__cause__ if isinstance(error, anthropic.APIError) else error
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
                message = f"{self.access.model.base_url} could not be reached."
                raise ProviderError("unreachable", message, free=True) from None
            if isinstance(cause, httpx2.TimeoutException | TimeoutError):
                message = f"The request timed out after {seconds:.3g} seconds."
                raise ProviderError("timeout", message, free=False) from None
            raise ProviderError("connection", "The connection broke.", free=False) from None

    @cached_property
    def client(self) -> "Anthropic":
        """The SDK would otherwise take addresses, proxies, headers and tracing from the environment."""
        import anthropic

        client = anthropic.Anthropic(
            api_key=self.access.key,
            base_url=self.access.model.base_url,
            max_retries=0,
            open_telemetry=False,
            http_client=anthropic.DefaultHttpxClient(trust_env=False, follow_redirects=False),
        )
        client._custom_headers = {}  # No argument switches ANTHROPIC_CUSTOM_HEADERS off.
        return client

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

    def _read(self, data: bytes) -> tuple[Reply, Tokens | None]:
        try:
            message = _Message.model_validate(from_json(self._keyless(data.decode()), allow_inf_nan=False))
            blocks = [kept for block in message.content if (kept := _block(block))]
            calls = [
                Call(id=b["id"], name=b["name"], input=b["input"]) for b in blocks if b["type"] == "tool_use"
            ]
            tokens, ending = _tokens(message.usage), _ENDINGS.get(message.stop_reason or "", "off_schema")
            reply = {
                "ending": "off_schema" if ending == "tools" and not calls else ending,
                "text": "".join(block["text"] for block in blocks if block["type"] == "text"),
                "calls": calls,
                "content": blocks,
                "output_tokens": tokens.output if tokens else self.access.model.max_output_tokens,
            }
            json.dumps(blocks, allow_nan=False)
            return Reply.model_validate(reply), tokens
        except (ValueError, KeyError, TypeError):
            raise _malformed() from None

    def _refusal(self, error: "APIStatusError") -> ProviderError:
        status, said = error.status_code, self._keyless(str(error.api_message or ""))
        said = "".join(letter for letter in said[:200] if letter.isprintable())
        message = f"The provider answered {status}{f' ({said})' if said else ''}."
        broke = status in (400, 429) and any(
            sign in f"{error.type} {error.error_code} {said}".lower() for sign in _OUT_OF_MONEY
        )
        if broke or status in _ACCOUNT_FAULTS or status < 400:
            cause, cure = _ACCOUNT_FAULTS.get(402 if broke else status, _ACCOUNT_FAULTS[404])
            return ProviderError(cause, f"{message} {cure}", free=True)
        if status in (408, 409, 429) or status >= 500:
            after = error.response.headers.get("retry-after", "").partition(".")[0]
            wait = float(after[:9]) if after.isascii() and after.isdigit() else 0
            # A gateway that gave up waiting says nothing of whether the work was done, and billed.
            cause, free = "rate_limit" if status == 429 else "provider", status not in (504, 524)
            return ProviderError(cause, message, free=free, wait=wait)
        return ProviderError("bad_request", message, free=True)

    def _keyless(self, text: str) -> str:
        """A gateway may echo the key. A stand-in of a few letters would match ordinary words."""
        return text.replace(self.access.key, "[key]") if len(self.access.key) >= 8 else text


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


def _block(block: Json) -> Json | None:
    """What a later request may hold of it. Thinking goes back unchanged, and blank text is refused."""
    keys = {
        "text": ("text",),
        "tool_use": ("id", "name", "input"),
        "thinking": ("thinking", "signature"),
        "redacted_thinking": ("data",),
    }.get(block["type"])
    if keys is None or (block["type"] == "text" and not str(block["text"]).strip()):
        return None
    return {key: block[key] for key in ("type", *keys)}


def _messages(request: Request) -> Iterator[dict[str, Any]]:
    for turn in request.turns:
        if isinstance(turn, UserTurn):
            results = [
                {"type": "tool_result", "tool_use_id": id, "content": text} for id, text in turn.results
            ]
            texts = [{"type": "text", "text": turn.text}] if turn.text else []
            yield {"role": "user", "content": [*results, *texts]}
        elif turn.text or turn.calls:
            yield {"role": "assistant", "content": list(turn.content)}
