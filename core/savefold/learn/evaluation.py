"""Replays verdicts in order, predicts each from those before it, and scores the chances."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.common.values import Value
from savefold.learn import tallies
from savefold.learn.acceptance import PROJECT_VERDICTS, TREND_VERDICTS, Experience, Predictor
from savefold.learn.tallies import Judgement

BINS = 10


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
            sums.update(tallies.changed(sums, judgement, 1))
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
