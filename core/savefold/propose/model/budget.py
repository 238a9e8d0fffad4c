"""The hard limits, what has been used of them, and the most that a request can cost."""

import unicodedata
from typing import NamedTuple

from pydantic import Field

from savefold.common.values import Value

FRAMING_TOKENS = 2000
"""Allows for the text that the provider adds to explain tools and the answer's format."""


class Usage(Value):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    """Those of the input tokens that came from the provider's prompt cache."""
    usd: float = 0
    unanswered: int = 0
    """Requests whose cost the provider never stated. Each is counted at its worst case."""


class Stop(Value):
    """Why the model's work ended early."""

    cause: str
    message: str


class Budget(Value):
    """A run is one consultation, however often it is interrupted and taken up again."""

    rounds: int = Field(
        ge=1, le=100_000, description="Requests in a run: the checker's and retries count too."
    )
    tokens: int = Field(ge=1, description="Sent and received in a run, cached or not.")
    usd_per_run: float = Field(ge=0)
    usd_per_day: float = Field(ge=0, description="For the whole workspace. A day runs from midnight UTC.")
    seconds: float = Field(600, gt=0, le=86400, description="How long a run may go on at a stretch.")

    def refusal(self, used: Usage, usd_today: float, worst: Usage) -> Stop | None:
        """Why a request with this worst case may not be sent."""
        if used.requests >= self.rounds:
            return self.out_of_rounds
        tokens, more = used.input_tokens + used.output_tokens, worst.input_tokens + worst.output_tokens
        lost = f" (with {used.unanswered} unanswered, at their worst case)" if used.unanswered else ""
        for name, spent, asked, unit in (
            ("tokens", tokens, more, "{:,.0f} tokens"),
            ("usd_per_run", used.usd, worst.usd, "{:.3f} USD"),
            ("usd_per_day", usd_today, worst.usd, "{:.3f} USD"),
        ):
            if spent + asked > (cap := getattr(self, name)):
                cure = "It goes on after midnight UTC." if name == "usd_per_day" else "Raise it to go on."
                return Stop(
                    cause=name,
                    message=f"`budget.{name}` is {unit.format(cap)}. The model has used {unit.format(spent)}"
                    f"{lost}, and its next request could take {unit.format(asked)}. {cure}",
                )
        return None

    @property
    def out_of_rounds(self) -> Stop:
        message = f"The model has used all of `budget.rounds` ({self.rounds}). Raise it to go on."
        return Stop(cause="rounds", message=message)


class Tokens(NamedTuple):
    """As the provider counts them: each token stands under one name only."""

    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def sent(self) -> int:
        return self.input + self.cache_write + self.cache_read


class Price(Value):
    """USD for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_write: float | None = Field(None, ge=0, description="Default: 1.25 x input.")
    cache_read: float | None = Field(None, ge=0, description="Default: the same as input.")

    def of(self, tokens: Tokens) -> float:
        write = 1.25 * self.input if self.cache_write is None else self.cache_write
        read = self.input if self.cache_read is None else self.cache_read
        rates = (self.input, self.output, write, read)
        return sum(count * rate for count, rate in zip(tokens, rates, strict=True)) / 1e6


def most_tokens(text: str) -> int:
    """A token holds at least one byte, also where the text is first normalised into a longer form."""
    return max(len(text.encode()), len(unicodedata.normalize("NFKC", text).encode())) + FRAMING_TOKENS
