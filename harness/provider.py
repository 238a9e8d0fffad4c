"""A loopback server that speaks the Messages API, and refuses what the API's documentation rules out."""

import contextlib
import json
import math
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "dummy-key-for-the-loopback-server"
PROPOSER, CHECKER = "claude-sonnet-5-6", "claude-haiku-5-5"
MODELS = (PROPOSER, CHECKER, "house-model")
CHARACTERS_A_TOKEN = 3.5

_FIELDS = {"max_tokens", "messages", "model", "output_config", "system", "tool_choice", "tools"}
_KEYWORDS = {"type", "description", "properties", "required", "additionalProperties", "items", "enum"}


class Raw(NamedTuple):
    """Any HTTP answer."""

    status: int = 200
    body: bytes = b""
    headers: tuple = ()


HANG, DROP, TRICKLE = "hang", "drop", "trickle"


def fault(status, message="It went wrong.", **headers):
    body = {"type": "error", "error": {"type": "api_error", "message": message}}
    return Raw(status, json.dumps(body).encode(), tuple((k.replace("_", "-"), v) for k, v in headers.items()))


def says(answer, stop_reason="end_turn", **fields):
    text = answer if isinstance(answer, str) else json.dumps(answer)
    return {"content": [{"type": "text", "text": text}], "stop_reason": stop_reason, **fields}


def uses(*calls):
    """Each call is a tool's name and its input."""
    blocks = [{"type": "tool_use", "name": name, "input": input} for name, input in calls]
    thinking = {"type": "thinking", "thinking": "", "signature": "signed"}
    return {"content": [thinking, *blocks], "stop_reason": "tool_use"}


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


def check_request(body):
    need(body.keys() <= _FIELDS, f"unknown fields {body.keys() - _FIELDS}")
    need(body["model"] in MODELS and 0 < body["max_tokens"] <= 64000, "model or max_tokens")
    need(json.dumps(body).count('"cache_control": {') <= 4, "over four cache breakpoints")
    need(all(block["text"].strip() for block in body["system"]), "blank system text")
    need("tool_choice" not in body or body.get("tools"), "tool_choice without tools")
    for tool in body.get("tools", ()):
        need(re.fullmatch(r"[\w-]{1,64}", tool["name"]) and tool["input_schema"]["type"] == "object", "tool")
    need(check_schema(body["output_config"]["format"]["schema"]) <= 24, "over 24 optional parameters")
    messages, owed = body["messages"], []
    need(messages[0]["role"] == messages[-1]["role"] == "user", "it must start and end with the user")
    for message in messages:
        blocks = message["content"]
        need(blocks, "empty content")
        need(all(block["text"].strip() for block in blocks if block["type"] == "text"), "blank text")
        need(all(b["signature"] == "signed" for b in blocks if b["type"] == "thinking"), "changed thinking")
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        need(results == owed, "each tool_use needs its tool_result in the next message")
        need(all(block["type"] == "tool_result" for block in blocks[: len(owed)]), "results come first")
        owed = [block["id"] for block in blocks if block["type"] == "tool_use"]
        need(not owed or blocks[0]["type"] == "thinking", "thinking was not sent back")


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

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bodies, self.headers, self.answers, self.refusals = [], [], [], []
        self.proposer, self.checker = [proposes()], [decides("approve")]
        self.released, self._lock = threading.Event(), threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()

    @property
    def requests(self):
        return [json.loads(body) for body in self.bodies]

    @property
    def everything_sent(self):
        return "\n".join(self.bodies)

    @property
    def checks(self):
        return [request for request in self.requests if request["model"] == CHECKER]

    @property
    def tokens(self):
        return sum(map(len, (*self.bodies, *self.answers))) / CHARACTERS_A_TOKEN

    def answer(self, path, headers, text):
        with self._lock:
            self.bodies.append(text)
            self.headers.append({name.lower(): value for name, value in headers.items()})
            number, body = len(self.bodies), json.loads(text)
            if headers["authorization"] != f"Bearer {KEY}":
                return fault(401, f"The key in {headers['authorization']} is not known.")
            try:
                need(path == "/v1/messages" and headers["anthropic-version"], "path or version")
                check_request(body)
            except (RefusedError, KeyError) as error:
                self.refusals.append(repr(error))
                return fault(400, repr(error))
            script = self.checker if body["model"] == CHECKER else self.proposer
            step = script.pop(0) if len(script) > 1 else script[0]
        step = step(body) if callable(step) else step
        if not isinstance(step, dict):
            return step
        content = [
            {**block, "id": f"toolu_{number}_{at}"} if block["type"] == "tool_use" else block
            for at, block in enumerate(step["content"])
        ]
        sent, received = (math.ceil(len(part) / CHARACTERS_A_TOKEN) for part in (text, json.dumps(content)))
        usage = {"input_tokens": sent, "output_tokens": received}
        about = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"]}
        self.answers.append(message := json.dumps({**about, "usage": usage, **step, "content": content}))
        return Raw(200, message.encode())


class _Handler(BaseHTTPRequestHandler):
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
