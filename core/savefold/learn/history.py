"""Reads a table of past verdicts."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

from savefold.baseline.records import read_records
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.common.text import plain
from savefold.common.values import AnyCase, Per, Value
from savefold.decide.verdict import Verdict
from savefold.learn.evaluation import Past
from savefold.learn.tallies import Judgement, Traits, payback
from savefold.learn.visibility import is_local

_REQUIRED = ("project", "kind", "saving", "implementation_cost", "decision")
_COLUMNS: dict[str, Sequence[str]] = dict.fromkeys((*_REQUIRED, "reason", "currency", "per"), ())


class _Period(Value):
    per: Annotated[Per, AnyCase]


def read_history(file: str, data: bytes) -> list[Past]:
    """Each judgement's number is its row. The `expert` column is not read."""
    records = read_records(file, data, _COLUMNS, _REQUIRED, numbers=("saving", "implementation_cost"))
    columns = (records.columns.get(name) or [""] * len(records.rows) for name in _COLUMNS)
    history, meaning = [], cache(_meaning)
    for row, project, kind, saving, cost, decision, reason, currency, per in zip(
        records.rows, *columns, strict=True
    ):
        try:
            approved, local, period = meaning(decision, reason, per)
        except InputError as error:
            raise InputError(error.cause, "Correct that cell.", file=file, place=f"row {row}") from None
        figures = (saving or 0.0, cost or 0.0, period)
        # Rows that name no project have nothing in common, so each is a project of its own.
        name = plain(project) or f"\0{row}"
        judgement = Judgement(row, name, Traits.of(kind, currency.upper(), *figures), bool(approved), local)
        history.append(Past(judgement, payback(*figures), approved is not None))
    return history


def _meaning(decision: str, reason: str, per: str) -> tuple[bool | None, bool, Per]:
    """The words are spelt as in a verdict file. A row with no decision is still to be judged."""
    said = {"proposal": "-", "expert": "-", "saving": 0, "decision": decision or "deferred"}
    verdict = typed(Verdict, {**said, "reason": reason or None})
    approved = {"approved": True, "realised": True, "rejected": False}.get(verdict.decision)
    return approved, is_local(verdict.decision, verdict.reason), typed(_Period, {"per": per or "yearly"}).per
