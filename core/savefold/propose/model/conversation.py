"""One conversation with the model: its tool use, its stop reasons and the reading of its answers."""

import json
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from savefold.common.documents import load_json
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.propose.model.budget import Budget
from savefold.propose.model.interface import (
    Answer,
    Model,
    Reply,
    Request,
    StoppedError,
    UserTurn,
    as_data,
    phrase,
    prompt,
)
from savefold.propose.model.tools import Tools, clip

_USELESS = {
    "refused": ("refusal", "The model declined to answer."),
    "too_long": ("context", "The conversation outgrew the model's context window."),
    "off_schema": ("unreadable", "The model's answer did not keep to the required format."),
    "cut_off": (
        "cut_off",
        "The model's answer was cut off, as its thinking counts too. "
        "Set `model.max_output_tokens` higher, or `model.effort` lower.",
    ),
}
_UNREADABLE = "The model's answer could not be read."
A = TypeVar("A", bound=Answer)


class UselessReplyError(StoppedError):
    """This request got no answer that can be used. Another one still may."""


def read(reply: Reply, form: type[A]) -> A | None:
    """None unless the reply is whole, and is one JSON object of that form."""
    if reply.ending != "answer":
        return None
    try:
        data = load_json(reply.text)
        json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
        return typed(form, data)
    except (InputError, ValueError, RecursionError):
        return None


def is_useful(request: Request, reply: Reply) -> bool:
    """Whether it is an answer, or a step towards one that the request allowed."""
    if reply.ending in ("tools", "paused"):
        return bool(request.tools) and not request.must_answer
    return read(reply, request.form) is not None


@dataclass
class Rounds:
    """Counts the requests of one consultation, whether or not a stored answer meets them."""

    model: Model
    budget: Budget
    used: int = 0
    trace: list[str] = field(default_factory=list)

    def take(self) -> None:
        if self.used >= self.budget.rounds:
            raise StoppedError(**dict(self.budget.out_of_rounds))
        self.used += 1

    def reply(self, request: Request) -> Reply:
        self.take()
        reply = self.model.reply(request)
        if reply.ending in _USELESS:
            raise UselessReplyError(*_USELESS[reply.ending])
        return reply

    @property
    def running_out(self) -> bool:
        """What is left is needed for an answer and its checks."""
        return self.budget.rounds - self.used <= max(2, self.budget.rounds // 2)


class Conversation(Generic[A]):
    """With the proposer, under the prompt of this name. Each of its answers has this form."""

    def __init__(self, rounds: Rounds, name: str, form: type[A], tools: Tools | None = None) -> None:
        self._rounds, self._form, self._tools = rounds, form, tools
        described = tools.described if tools else ()
        self._request = Request("proposer", prompt(name), (), form, described)
        self._tool_uses: set[str] = set()

    def answer(self, text: str) -> A:
        """Says `text`, and serves tools until an answer comes. An unreadable one gets one more chance."""
        turn, unreadable, circling = UserTurn(text), False, False
        while True:
            turns = (*self._request.turns, turn)
            request = replace(self._request, turns=turns, must_answer=circling or self._rounds.running_out)
            reply = self._rounds.reply(request)
            self._request = replace(request, turns=(*turns, reply))
            results = self._serve(reply) if reply.calls else ()
            if reply.ending == "tools" and self._tools:
                asked = as_data([(call.name, call.input) for call in reply.calls])
                if circling and asked in self._tool_uses:
                    raise StoppedError("repeated", "The model kept asking for the same thing.")
                circling = circling or asked in self._tool_uses
                self._tool_uses.add(asked)
                turn = UserTurn(phrase("answer_now") if circling or self._rounds.running_out else "", results)
            elif reply.ending == "paused":
                turn = UserTurn(phrase("go_on"), results)
            elif (answer := read(reply, self._form)) is not None:
                return answer
            elif unreadable:
                raise StoppedError("unreadable", _UNREADABLE)
            else:
                self._rounds.trace.append(_UNREADABLE)
                turn, unreadable = UserTurn(phrase("unreadable"), results), True

    def _serve(self, reply: Reply) -> tuple[tuple[str, str], ...]:
        uses = ", ".join(f"{clip(call.name)} {clip(as_data(call.input))}" for call in reply.calls[:12])
        self._rounds.trace.append(f"The model used {uses}.")
        if self._tools:
            return self._tools.answer(reply.calls)
        return tuple((call.id, phrase("no_more_tools")) for call in reply.calls)
