"""A loopback server that speaks each provider's Messages API, and refuses what the docs rule out."""

import contextlib
import hashlib
import json
import math
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import NamedTuple
from urllib.parse import unquote

from harness.network import LOOPBACK, OWN_PORTS

KEY = "dummy-key-for-the-loopback-server"
PROPOSER, CHECKER = "claude-sonnet-5-6", "claude-haiku-5-5"
MODELS = (PROPOSER, CHECKER, "house-model")
CHARACTERS_A_TOKEN = 3.5

_FIELDS = {"max_tokens", "messages", "model", "output_config", "system", "tool_choice", "tools"}
_KEYWORDS = {"type", "description", "properties", "required", "additionalProperties", "items", "enum"}
_ROUTES = {
    "anthropic": "/v1/messages",
    "bedrock": "/model/(?P<model>[^/]+)/invoke",
    "vertex": "/projects/[^/]+/locations/[^/]+/publishers/anthropic/models/(?P<model>[^/]+):rawPredict",
    "foundry": "/v1/messages",
}
_TO_DISCARD = ("max_tokens", "schema_enforcement_failed", "refusal")


class Raw(NamedTuple):
    """Any HTTP answer."""

    status: int = 200
    body: bytes = b""
    headers: tuple = ()


HANG, DROP, TRICKLE = "hang", "drop", "trickle"


def fault(status, message="It went wrong.", code=None, **headers):
    details = {"details": {"error_code": code}} if code else {}
    kind = "invalid_request_error" if status == 400 else "api_error"
    body = {"type": "error", "error": {"type": kind, "message": message, **details}}
    return Raw(status, json.dumps(body).encode(), tuple((k.replace("_", "-"), v) for k, v in headers.items()))


def says(answer, stop_reason="end_turn", **fields):
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return {"content": [{"type": "text", "text": text}], "stop_reason": stop_reason, **fields}


def uses(*calls):
    """Each call is a tool's name and its input."""
    blocks = [{"type": "tool_use", "name": name, "input": input} for name, input in calls]
    return {"content": blocks, "stop_reason": "tool_use"}


def opens(*files):
    return uses(*(("open_concept", {"file": file}) for file in files))


def idea(title="Thinner gravel", line="03.1", likely=0.1, quote="may be thinner", file="geology.md", **keys):
    reduction = {"low": likely / 2, "likely": likely, "high": min(1, likely * 1.5)}
    return {
        "title": title,
        "description": "Follow the survey.",
        "effects": [{"line": line, "lever": "quantity", "reduction": reduction}],
        "implementation_cost": {"low": 0, "likely": 0, "high": 0},
        "evidence": [{"file": file, "quote": quote}],
        **keys,
    }


def proposes(*measures, **keys):
    return says({"measures": measures, **keys})


def decides(decision, reason="It follows from the note.", *findings):
    return says({"reason": reason, "decision": decision, "findings": findings})


class RefusedError(Exception):
    pass


def need(condition, why):
    if not condition:
        raise RefusedError(why)


def check_request(body, turns):
    """`turns` holds what the model has said, by the conversation that it answered."""
    need(body.keys() <= _FIELDS, f"unknown fields {body.keys() - _FIELDS}")
    need(
        body["model"].rpartition(".")[2] in MODELS and 0 < body["max_tokens"] <= 64000, "model or max_tokens"
    )
    need(json.dumps(body).count('"cache_control": {') <= 4, "over four cache breakpoints")
    need(all(block["text"].strip() for block in body["system"]), "blank system text")
    need("tool_choice" not in body or body.get("tools"), "tool_choice without tools")
    for tool in body.get("tools", ()):
        need(re.fullmatch(r"[\w-]{1,64}", tool["name"]) and tool["input_schema"]["type"] == "object", "tool")
    need(check_schema(body["output_config"]["format"]["schema"]) <= 24, "over 24 optional parameters")
    messages, owed = body["messages"], []
    need(messages[0]["role"] == messages[-1]["role"] == "user", "it must start and end with the user")
    for at, message in enumerate(messages):
        blocks = message["content"]
        need(blocks, "empty content")
        need(all(block["text"].strip() for block in blocks if block["type"] == "text"), "blank text")
        if message["role"] == "assistant":
            need(blocks[-1]["type"] in ("text", "tool_use"), "a turn that ends in thinking")
            need(blocks in turns.get(_prefix(body, at), ()), "a turn, or what stands before it, was changed")
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        need(results == owed, "each tool_use needs its tool_result in the next message")
        need(all(block["type"] == "tool_result" for block in blocks[: len(owed)]), "results come first")
        owed = [block["id"] for block in blocks if block["type"] == "tool_use"]


def _prefix(body, messages):
    """What a thinking block's signature binds it to. Cache markers may move."""
    text = json.dumps([body["system"], body.get("tools"), body["messages"][:messages]])
    return hashlib.sha256(text.replace(', "cache_control": {"type": "ephemeral"}', "").encode()).hexdigest()


def check_order(schema):
    """The service takes such a schema, but models up to 5.5 may then skip the optional field."""
    fields = schema.get("properties", {})
    optional = [name not in schema["required"] for name in fields]
    need(optional == sorted(optional), f"an optional field stands before a required one: {list(fields)}")
    for inner in (*fields.values(), *([schema["items"]] if "items" in schema else ())):
        check_order(inner)


def check_schema(schema):
    """Returns how many optional parameters it has."""
    need(schema.keys() <= _KEYWORDS, f"unsupported keywords {schema.keys() - _KEYWORDS}")
    if schema["type"] == "object":
        need(schema["additionalProperties"] is False, "additionalProperties must be false")
        fields = schema["properties"]
        return len(fields) - len(schema["required"]) + sum(map(check_schema, fields.values()))
    return check_schema(schema["items"]) if schema["type"] == "array" else 0


class Provider(ThreadingHTTPServer):
    """Answers from two scripts, whose last step repeats. A step may be a function of the request."""

    daemon_threads = True

    def __init__(self, speaks="anthropic"):
        super().__init__((LOOPBACK, 0), _Handler)
        self.url = f"http://{LOOPBACK}:{self.server_address[1]}"
        self.speaks, self.minds_order = speaks, True
        self.accepts = self._has_the_key
        self.workspace = None
        """If set, the key belongs to an organisation, and each request must name this workspace."""
        self.thinking_tokens = 0
        """What the proposer thinks before each answer. It counts towards `max_tokens`."""
        self.paths, self.bodies, self.headers, self.answers, self.refusals = [], [], [], [], []
        self._turns = {}
        self.knocks = []
        """The first line of each request of any kind, such as a proxy's or a metadata service's."""
        self.proposer, self.checker = [proposes()], [decides("approve")]
        self.released, self._lock = threading.Event(), threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        TCPServer.server_bind(self)  # The HTTP server would look its own name up.
        OWN_PORTS.add(self.server_address[1])

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()
        OWN_PORTS.discard(self.server_address[1])

    @property
    def requests(self):
        return [self._request(path, body) for path, body in zip(self.paths, self.bodies, strict=False)]

    @property
    def everything_sent(self):
        return "\n".join(self.bodies)

    @property
    def checks(self):
        return [request for request in self.requests if request["model"].endswith(CHECKER)]

    @property
    def tokens(self):
        return sum(map(len, (*self.bodies, *self.answers))) / CHARACTERS_A_TOKEN

    def answer(self, path, headers, text):
        with self._lock:
            self.paths.append(path)
            self.bodies.append(text)
            self.headers.append({name.lower(): value for name, value in headers.items()})
            try:
                body = self._request(path, text)
                if refusal := self._account_fault(path, headers, text):
                    return refusal
                self._check(body, headers)
            except (RefusedError, KeyError, ValueError) as error:
                self.refusals.append(repr(error))
                return fault(400, f"messages: {error!r}")
            number, checking = len(self.bodies), body["model"].endswith(CHECKER)
            thought = 0 if checking else min(self.thinking_tokens, body["max_tokens"])
            script = self.checker if checking else self.proposer
            if thought == body["max_tokens"]:
                script = [{"content": [], "stop_reason": "max_tokens"}]
            step = script.pop(0) if len(script) > 1 else script[0]
        step = step(body) if callable(step) else step
        return self._message(number, body, text, step, thought) if isinstance(step, dict) else step

    def _request(self, path, text):
        """With the model's name in it, also where the provider has that in the path."""
        route = re.fullmatch(_ROUTES[self.speaks], unquote(path))
        need(route, f"no such path: {path}")
        body = json.loads(text)
        need(not route.groupdict().keys() & body.keys(), "the model belongs in the path")
        return {**body, **route.groupdict()}

    def _has_the_key(self, path, headers, text):
        if self.speaks == "foundry":
            return headers["x-api-key"] == KEY
        return headers["authorization"] == f"Bearer {KEY}"

    def _account_fault(self, path, headers, text):
        if not self.accepts(path, headers, text):
            return fault(401, f"The key in {headers['authorization']} is not known.")
        if headers["anthropic-workspace-id"] != self.workspace:
            return fault(400, "anthropic-workspace-id is required, and must be one of this key's.")
        return None

    def _check(self, body, headers):
        in_body = self.speaks in ("bedrock", "vertex")
        need(body.pop("anthropic_version") if in_body else headers["anthropic-version"], "no version")
        check_request(body, self._turns)
        if self.minds_order:
            check_order(body["output_config"]["format"]["schema"])
            for tool in body.get("tools", ()):
                check_order(tool["input_schema"])

    def _message(self, number, body, text, step, thought):
        prefix, blocks = _prefix(body, len(body["messages"])), step["content"]
        if not body["model"].endswith(CHECKER):
            blocks = [{"type": "thinking", "thinking": ""}, *blocks]
        marks = {"tool_use": "id", "thinking": "signature", "redacted_thinking": "data"}
        content = [
            {**block, marks[block["type"]]: f"n{number}_{at}"} if block["type"] in marks else block
            for at, block in enumerate(blocks)
        ]
        if step["stop_reason"] not in _TO_DISCARD:
            whole = [block for block in content if block["type"] != "text" or block["text"].strip()]
            self._turns.setdefault(prefix, []).append(whole)
        sent, received = (math.ceil(len(part) / CHARACTERS_A_TOKEN) for part in (text, json.dumps(content)))
        usage = {"input_tokens": sent, "output_tokens": min(thought + received, body["max_tokens"])}
        about = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"]}
        self.answers.append(message := json.dumps({**about, "usage": usage, **step, "content": content}))
        return Raw(200, message.encode())


class _Handler(BaseHTTPRequestHandler):
    def parse_request(self):
        self.server.knocks.append(self.raw_requestline)
        return super().parse_request()

    def do_POST(self):
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        answer = self.server.answer(self.path, self.headers, text)
        with contextlib.suppress(OSError):
            if answer == HANG:
                self.server.released.wait()
            elif answer == TRICKLE:
                self.send_response(200)
                self.end_headers()
                while not self.server.released.wait(0.01):
                    self.wfile.write(b" ")
            elif answer != DROP:
                self.send_response(answer.status)
                for name, value in (("content-type", "application/json"), *answer.headers):
                    self.send_header(name, str(value))
                self.send_header("content-length", str(len(answer.body)))
                self.end_headers()
                self.wfile.write(answer.body)

    def log_message(self, *arguments):
        pass
