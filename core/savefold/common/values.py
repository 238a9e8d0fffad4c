"""Frozen, typed values, and the digest that names them."""

import hashlib
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

T = TypeVar("T")


class Value(BaseModel):
    """Immutable, finite, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else (value,)


def _word(value: object) -> object:
    return value.strip().lower().replace(" ", "_").replace("-", "_") if isinstance(value, str) else value


Many = Annotated[tuple[T, ...], BeforeValidator(_listed)]
"""A list, for which a single value may stand."""

AnyCase = BeforeValidator(_word)
"""Lets people type a keyword as `Yearly` or `too risky`."""

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Per = Literal["once", "yearly"]
Share = Annotated[float, Field(ge=0, le=1)]
DateOrder = Literal["day_first", "month_first"]


class Range(Value):
    """An uncertain input as P10, P50 and P90. One number stands for all three."""

    low: float
    likely: float
    high: float

    @classmethod
    def exactly(cls, number: float) -> Self:
        return cls(low=number, likely=number, high=number)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not self.low <= self.likely <= self.high:
            raise ValueError(
                f"low {self.low:g}, likely {self.likely:g} and high {self.high:g} are not in rising order"
            )
        return self

    def times(self, factor: float) -> "Range":
        low, high = sorted((self.low * factor, self.high * factor))
        return Range(low=low, likely=self.likely * factor, high=high)


def _spread(value: object) -> object:
    return value if isinstance(value, dict | Range) else {"low": value, "likely": value, "high": value}


Estimate = Annotated[Range, BeforeValidator(_spread, json_schema_input_type=Range | float)]
"""A `Range` field that also takes one number."""


class Band(Value):
    """Percentiles of a simulated amount."""

    p10: float
    p50: float
    p90: float


def digest(*parts: str | bytes) -> str:
    """SHA-256 over the parts, each with its length so that no two splits collide."""
    state = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        state.update(b"%d:" % len(data))
        state.update(data)
    return state.hexdigest()
