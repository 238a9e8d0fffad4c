"""An expert's decision, and how it is read from the file that they dropped."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from savefold.common.documents import load_json
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.common.text import decode, plain
from savefold.common.values import AnyCase, Value, digest
from savefold.tables.dates import dates_of

Decision = Literal["approved", "rejected", "revise", "deferred", "realised"]
Reason = Literal["wrong_data", "not_feasible", "already_done", "too_late", "too_risky", "not_economic"]

MAX_VERDICT_BYTES = 1024**2

_SPELLINGS = {
    "approve": "approved",
    "reject": "rejected",
    "revised": "revise",
    "defer": "deferred",
    "realise": "realised",
    "realize": "realised",
    "realized": "realised",
}


def _decision(word: object) -> object:
    return _SPELLINGS.get(plain(word), plain(word)) if isinstance(word, str) else word


def _figure(value: object) -> object:
    if isinstance(value, bool) or (isinstance(value, str) and not value.strip().lstrip("-").isdigit()):
        raise ValueError(f"write {value!r} as a plain number without quotes or separators, such as 12500.50")
    return value


def _day(value: object) -> object:
    if not isinstance(value, str):
        return value
    dates, unsettled = dates_of([value])
    if value not in dates:
        cause = "could have the day or the month first" if unsettled else "is not a date"
        raise ValueError(f"{value!r} {cause}; write it as YYYY-MM-DD")
    return dates[value]


def _in_utc(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Verdict(Value):
    """What an expert drops into the inbox, as JSON."""

    proposal: Text
    decision: Annotated[Decision, BeforeValidator(_decision)]
    expert: Text
    rationale: Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)] = ""
    saving: Annotated[float, BeforeValidator(_figure), Field(ge=-1e15, le=1e15)] | None = None
    """With `approved`: the expert's own figure. With `realised`: the outcome."""
    reason: Annotated[Reason, AnyCase] | None = None
    until: Annotated[date, BeforeValidator(_day)] | None = None
    at: Annotated[datetime, AfterValidator(_in_utc)] | None = None
    figures: Text | None = None
    """From the template: which figures the expert saw."""
    title: str = ""
    """From the template, to help the reader. It has no effect."""

    @model_validator(mode="after")
    def _has_outcome(self) -> Self:
        if self.decision == "realised" and self.saving is None:
            raise ValueError("`realised` needs `saving`, the amount that was really saved")
        return self

    @property
    def who(self) -> str:
        return plain(self.expert)

    @property
    def digest(self) -> str:
        """The same for every copy, however it was saved."""
        return digest(self.but(expert=self.who, title="").model_dump_json())


def read_verdict(data: bytes) -> Verdict:
    """Raises `InputError`, whose words go into the receipt."""
    if not data.strip(b"\0 \t\r\n"):
        raise InputError("the file is empty, or is still being written", "Save the verdict into it.")
    loaded = load_json(decode(data))
    if not isinstance(loaded, dict):
        raise InputError("the file does not hold one verdict", "Put one JSON object, {...}, in each file.")
    filled = {key: value for key, value in loaded.items() if value not in (None, "")}
    if "decision" not in filled:
        raise InputError("`decision` is blank", "Fill in approved, rejected, revise, deferred or realised.")
    return typed(Verdict, filled)
