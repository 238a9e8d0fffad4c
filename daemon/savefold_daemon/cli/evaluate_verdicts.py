"""`evaluate verdicts`."""

import math
from contextlib import closing
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold.common.words import counted, percent
from savefold.learn.evaluation import Evaluation, Past, evaluate, replay
from savefold.learn.history import read_history
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, say
from savefold_daemon.fs import folders
from savefold_daemon.ledger import learning
from savefold_daemon.ledger.database import connect

_FEW = 200
_MAX_BYTES = 200 * 1024**2


def verdicts(
    file: Annotated[
        Path | None, Parameter(help="A table of verdicts in time order. Default: the ledger.")
    ] = None,
    /,
    *,
    predictions: Annotated[Path | None, Parameter(help="Write each row's chance to this CSV file.")] = None,
    root: Root = HERE,
    json: Json = False,
) -> int:
    """Predict each verdict from those before it, and score the chances. Exits 1 if there is none to score."""
    if file:
        if predictions and predictions.exists() and predictions.samefile(file):
            raise InputError("the predictions would overwrite it", "Name another file.", file=str(file))
        history = read_history(str(file), folders.read_named(file, _MAX_BYTES, str(file)))
    else:
        with closing(connect(config.load(root)[0].ledger)) as db:
            history = [Past(judgement, judgement.traits.payback) for judgement in learning.judgements(db)]
    chances = list(replay(history))
    if predictions:
        rows = (f"{past.judgement.verdict},{p:.6f}\n" for past, p in zip(history, chances, strict=True))
        predictions.write_text(f"{'row' if file else 'verdict'},acceptance\n{''.join(rows)}")
    result = evaluate(history, chances)
    if json:
        print_json(result.model_dump(mode="json"))
    elif result.verdicts:
        _print(result)
        if never := sum(math.isinf(past.payback) for past in history):
            say(f"Counted as never paying back: {counted(never, 'row')} whose saving is blank, 0 or less.")
    else:
        say("There is no approval or rejection to score yet.")
    return 0 if result.verdicts else 1


def _print(result: Evaluation) -> None:
    say(f"{counted(result.verdicts, 'verdict')}, {percent(result.approved / result.verdicts)} approved.")
    print_table(
        ("Predictor", ">AUC", ">Brier score", ">Calibration error"),
        (
            (s.predictor, *("-" if n is None else f"{n:.3f}" for n in (s.auc, s.brier, s.calibration_error)))
            for s in (result, *result.baselines)
        ),
    )
    print_table(
        ("Chance", ">Verdicts", ">Predicted", ">Approved"),
        (
            (f"{b.start:.0%} to {b.end:.0%}", f"{b.verdicts:,}", f"{b.predicted:.1%}", f"{b.approved:.1%}")
            for b in result.bins
        ),
    )
    say("Each verdict was predicted from those before it. An AUC of 0.5 is chance and 1 is perfect;")
    say("for the other two, lower is better. Payback gives an order and no chance, so it has only an AUC.")
    if result.verdicts < _FEW:
        say(f"With fewer than {_FEW} verdicts, these figures are mostly noise.")
