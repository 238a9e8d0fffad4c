"""Reads past verdicts, predicts each from those before it, and scores the chances."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.baseline.records import find_header, read_records
from savefold.common.errors import InputError
from savefold.common.problems import typed
from savefold.common.text import plain
from savefold.common.values import AnyCase, Per, Value
from savefold.decide.verdict import Verdict
from savefold.learn import acceptance
from savefold.learn.acceptance import (
    PROJECT_VERDICTS,
    TREND_VERDICTS,
    Experience,
    Judgement,
    Predictor,
    Traits,
    payback,
)
from savefold.learn.visibility import is_local
from savefold.tables.formats import read_tables

BINS = 10
_REQUIRED = ("project", "kind", "saving", "implementation_cost", "decision")
_COLUMNS: dict[str, Sequence[str]] = dict.fromkeys((*_REQUIRED, "reason", "currency", "per"), ())


class Past(NamedTuple):
    judgement: Judgement
    payback: float
    decided: bool = True
    """False for a row that is neither approved nor rejected. It gets a chance, and teaches nothing."""


class Bin(Value):
    start: float
    end: float
    verdicts: int
    predicted: float
    approved: float


class PredictorScore(Value):
    predictor: str
    auc: float | None
    """None unless there are both approvals and rejections."""
    brier: float | None = None
    calibration_error: float | None = None
    """The gap between chance and approval rate in ten bins of equal width, weighted by their verdicts."""


class Evaluation(PredictorScore):
    verdicts: int
    approved: int
    bins: tuple[Bin, ...]
    baselines: tuple[PredictorScore, ...]


def replay(history: Iterable[Past]) -> Iterator[float]:
    sums: dict[str, tuple[int, ...]] = {}
    own: dict[str, deque[Judgement]] = defaultdict(lambda: deque(maxlen=PROJECT_VERDICTS))
    recent: deque[Judgement] = deque(maxlen=TREND_VERDICTS)
    for judgement, _, decided in history:
        project, traits = judgement.project, judgement.traits
        experience = Experience(sums, own[project], [j.approved for j in recent if j.project != project])
        yield Predictor(experience, traits.currency).terms(traits).chance
        if decided:
            sums.update(acceptance.changed_tallies(sums, judgement, 1))
            own[project].appendleft(judgement)
            if not judgement.local:
                recent.appendleft(judgement)


def evaluate(history: Sequence[Past], chances: Sequence[float]) -> Evaluation:
    decided = np.array([past.decided for past in history], dtype=bool)
    approved = np.array([past.judgement.approved for past in history], dtype=bool)[decided]
    learnt, paybacks = np.array(chances)[decided], np.array([past.payback for past in history])[decided]
    return Evaluation(
        **dict(_score("savefold", learnt, approved)),
        verdicts=len(approved),
        approved=int(approved.sum()),
        bins=_bins(learnt, approved),
        baselines=(
            _score("no learning", np.full(len(approved), 0.5), approved),
            PredictorScore(predictor="shortest payback first", auc=auc(-paybacks, approved)),
        ),
    )


def auc(scores: NDArray[np.float64], approved: NDArray[np.bool_]) -> float | None:
    """How often an approval scores above a rejection. A tie counts half."""
    yes, no = scores[approved], np.sort(scores[~approved])
    if not len(yes) or not len(no):
        return None
    beaten = np.searchsorted(no, yes, "left") + np.searchsorted(no, yes, "right")
    return round(float(beaten.mean()) / (2 * len(no)), 4)


def _score(predictor: str, chances: NDArray[np.float64], approved: NDArray[np.bool_]) -> PredictorScore:
    if not len(approved):
        return PredictorScore(predictor=predictor, auc=None)
    gaps = sum(each.verdicts * abs(each.predicted - each.approved) for each in _bins(chances, approved))
    return PredictorScore(
        predictor=predictor,
        auc=auc(chances, approved),
        brier=round(float(np.mean((chances - approved) ** 2)), 4),
        calibration_error=round(gaps / len(approved), 4),
    )


def _bins(chances: NDArray[np.float64], approved: NDArray[np.bool_]) -> tuple[Bin, ...]:
    places = (chances * BINS).astype(int)
    return tuple(
        Bin(
            start=place / BINS,
            end=(place + 1) / BINS,
            verdicts=int(inside.sum()),
            predicted=round(float(chances[inside].mean()), 4),
            approved=round(float(approved[inside].mean()), 4),
        )
        for place in range(BINS)
        if (inside := places == place).any()
    )


class _Period(Value):
    per: Annotated[Per, AnyCase]


def read_history(file: str, data: bytes) -> list[Past]:
    """Each judgement's number is its row. The `expert` column is not read."""
    header = find_header(file, read_tables(file, data), _COLUMNS, _REQUIRED)
    records = read_records(header, _REQUIRED, numbers=("saving", "implementation_cost"))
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
