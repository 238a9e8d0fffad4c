"""An expert's decision, and how it is read from the file that they dropped."""

import json
import re
from datetime import UTC, date, datetime
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from savefold.common.documents import load_json
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.common.text import decode, plain
from savefold.common.values import AnyCase, Text, Value, digest
from savefold.decide.amount import read_amount
from savefold.decide.experts import signer_of
from savefold.tables.currencies import all_signs, signs_of
from savefold.tables.dates import dates_of

Decision = Literal["approved", "rejected", "revise", "deferred", "realised"]
Reason = Literal["wrong_data", "not_feasible", "already_done", "too_late", "too_risky", "not_economic"]

MAX_VERDICT_BYTES = 1024**2
MAX_LISTED = 10_000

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
    if isinstance(value, bool):
        raise ValueError("write an amount, such as 12500.50")
    return read_amount(value, all_signs()) if isinstance(value, str) else value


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
    """When it was decided. A template's is when its figures were issued, and orders nothing."""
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
    def signer(self) -> str:
        return signer_of(self.expert)

    @property
    def digest(self) -> str:
        """The same for every copy, however it was saved."""
        return digest(self.but(expert=plain(self.expert), title="").model_dump_json())

    def written(self, issued: str) -> datetime | None:
        """Its `at`, unless that is its template's, which was written before the expert decided."""
        return None if self.at and self.at == datetime.fromisoformat(issued) else self.at


class FileEntry(NamedTuple):
    """One of the verdicts in a file."""

    verdict: Verdict | InputError
    raw: bytes
    """The file's bytes, or the JSON of this item of its list."""
    quoted_saving: str = ""


def check_currency(saving: str, currency: str | None) -> None:
    """A verdict is read before its project is known, so its `saving` may yet name the wrong currency."""
    try:
        read_amount(saving, signs_of(currency))
    except ValueError as error:
        cure = f"Give it in {currency}." if currency else "Give the number alone."
        raise InputError(f"`saving`: {error}", cure) from None


def read_verdicts(data: bytes) -> list[FileEntry]:
    """Raises `InputError` if the file as a whole cannot be read. Its words go into the receipt."""
    loaded = _loaded(data)
    if not isinstance(loaded, list):
        return [_entry(loaded, data)]
    if not 0 < len(loaded) <= MAX_LISTED:
        raise InputError(f"its list has {len(loaded):,} verdicts", f"Put 1 to {MAX_LISTED:,} into a file.")
    entries = []
    for item in loaded:
        try:
            entries.append(_entry(item, json.dumps(item, ensure_ascii=True).encode()))
        except InputError as error:
            entries.append(FileEntry(error, b""))
    return entries


def read_verdict(data: bytes) -> Verdict:
    """Of bytes that hold one. Raises `InputError`."""
    return _verdict(_loaded(data))


def _entry(loaded: object, raw: bytes) -> FileEntry:
    saving = loaded.get("saving") if isinstance(loaded, dict) else None
    return FileEntry(_verdict(loaded), raw, saving if isinstance(saving, str) else "")


def _loaded(data: bytes) -> object:
    if not data.strip(b"\0 \t\r\n"):
        raise InputError("the file is empty, or is still being written", "Save the verdict into it.")
    return load_json(decode(data), parse_float=_unquoted)


def _unquoted(number: str) -> float | str:
    """No program writes `12.500`. A person who does may mean thousands, so it is read as if quoted."""
    return number if re.fullmatch(r"-?[1-9]\d{0,2}\.\d\d0", number) else float(number)


def _verdict(loaded: object) -> Verdict:
    if not isinstance(loaded, dict):
        raise InputError("this is not a verdict", "Write a JSON object, {...}, or a list of them.")
    filled = {key: value for key, value in loaded.items() if value not in (None, "")}
    if "decision" not in filled:
        raise InputError("`decision` is blank", "Fill in approved, rejected, revise, deferred or realised.")
    verdict = typed(Verdict, filled)
    try:
        verdict.model_dump_json()
    except ValueError:  # JSON can spell half a character, which nothing can store.
        raise InputError("it holds a broken character or time", "Retype its values.") from None
    return verdict
