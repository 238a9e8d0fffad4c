"""One conversation with the model: its tool use, its stop reasons and the reading of its answers."""

import json
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from savefold.common.documents import load_json
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.propose.model.budget import Budget
from savefold.propose.model.interface import Model, Reply, Request, StoppedError, UserTurn
from savefold.propose.model.prompts import as_data, phrase
from savefold.propose.model.tools import Tools, clip

_ENDINGS = {
    "refused": ("refusal", "The model declined to answer."),
    "too_long": ("context", "The conversation outgrew the model's context window."),
}


class Answer(BaseModel):
    """What the model says is typed like anyone's input. Keys that nothing reads do no harm."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


A = TypeVar("A", bound=Answer)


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
        return self.model.reply(request)

    @property
    def running_out(self) -> bool:
        """What is left is needed for an answer and its checks."""
        return self.budget.rounds - self.used <= max(2, self.budget.rounds // 2)


class Talk:
    def __init__(self, rounds: Rounds, request: Request, tools: Tools | None = None) -> None:
        self._rounds, self._tools = rounds, tools
        self._request = replace(request, tools=tools.described if tools else ())
        self._looked: set[str] = set()

    def answer(self, form: type[A], text: str) -> A:
        """Says `text`, and serves tools until an answer comes. An unreadable one gets one more chance."""
        told, unreadable, circling = UserTurn(text), False, False
        while True:
            reply = self._say(told, must_answer=circling or self._rounds.running_out)
            if reply.ending in _ENDINGS:
                raise StoppedError(*_ENDINGS[reply.ending])
            results = self._serve(reply) if reply.calls else ()
            if reply.ending == "tools" and self._tools:
                asked = as_data([(call.name, call.input) for call in reply.calls])
                if circling and asked in self._looked:
                    raise StoppedError("repeated", "The model kept asking for the same thing.")
                circling = circling or asked in self._looked
                self._looked.add(asked)
                told = UserTurn(phrase("answer_now") if circling or self._rounds.running_out else "", results)
            elif reply.ending == "paused":
                told = UserTurn(phrase("go_on"), results)
            elif (answer := read(reply, form)) is not None:
                return answer
            elif unreadable:
                raise _unreadable(reply)
            else:
                self._rounds.trace.append(str(_unreadable(reply)))
                cut = reply.ending == "cut_off"
                told, unreadable = UserTurn(phrase("cut_off" if cut else "unreadable"), results), True

    def _say(self, told: UserTurn, must_answer: bool) -> Reply:
        request = replace(self._request, turns=(*self._request.turns, told), must_answer=must_answer)
        reply = self._rounds.reply(request)
        self._request = replace(request, turns=(*request.turns, reply))
        return reply

    def _serve(self, reply: Reply) -> tuple[tuple[str, str], ...]:
        uses = ", ".join(f"{clip(call.name)} {clip(as_data(call.input))}" for call in reply.calls[:12])
        self._rounds.trace.append(f"The model used {uses}.")
        if self._tools:
            return self._tools.answer(reply.calls)
        return tuple((call.id, phrase("no_more_tools")) for call in reply.calls)


def _unreadable(reply: Reply) -> StoppedError:
    if reply.ending == "cut_off":
        return StoppedError("cut_off", "The model's answer was cut off at `model.max_output_tokens`.")
    return StoppedError("unreadable", "The model's answer could not be read.")
