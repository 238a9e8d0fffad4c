"""`lessons` and `evaluate verdicts`."""

import math
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from pydantic_core import to_jsonable_python

from savefold.common.errors import InputError, nearest
from savefold.common.words import counted, percent
from savefold.learn.evaluation import Evaluation, Past, evaluate, read_history, replay
from savefold.learn.lessons import HEADINGS, Lesson
from savefold.learn.scopes import LEVELS
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, project_name, say
from savefold_daemon.fs import folders
from savefold_daemon.ledger import learning, projects
from savefold_daemon.ledger.database import connect, connect_or_empty

_NEWEST = 200
_FEW = 200
_MAX_BYTES = 200 * 1024**2


def lessons(
    project: Annotated[
        str | None, Parameter(help="Only what this project taught, even if confidential.")
    ] = None,
    /,
    *,
    root: Root = HERE,
    json: Json = False,
    all: Annotated[
        bool, Parameter(negative="", help=f"List more than the newest {_NEWEST} lessons.")
    ] = False,
) -> int:
    """Show what has been learnt, and from which verdicts."""
    workspace, settings = config.load(root)
    with closing(connect_or_empty(workspace.ledger)) as db:
        key = None if project is None else projects.key_of(db, project_name(project))
        if project is not None and key is None:
            meant = nearest(project, [state.folder for state in projects.states(db).values()])
            cure = f"Did you mean `{meant}`?" if meant else "`savefold status` lists the projects."
            raise InputError(f"no project `{project}` has been run", cure)
        found, more = learning.all_lessons(db, key, None if all else _NEWEST)
        kinds = learning.kinds(db)
    if json:
        listed = [lesson.quoting(lesson.quoted_source).model_dump(mode="json") for lesson in found]
        records = [to_jsonable_python(kind._asdict()) for kind in kinds]
        print_json({"learning": settings.method.learning, "lessons": listed, "more": more, "kinds": records})
        return 0
    if kinds:
        _print_kinds(kinds)
    _print_lessons(found)
    if more:
        say("There are older lessons: see `savefold lessons --all`.")
    if not found:
        say("No lesson to show. Verdicts in inbox/ teach them; name a confidential project to see its own.")
    if not settings.method.learning:
        say("Learning is switched off in savefold.yaml, so no packet uses any of this.")
    return 0


def _print_kinds(kinds: Sequence[learning.KindRecord]) -> None:
    rows = []
    for kind, approved, rejected, fit in kinds:
        fitted = (fit.outcomes, fit.expert_figures, percent(fit.centre), f"x {fit.width:g}") if fit else ()
        rows.append((kind, approved, rejected, *fitted))
    print_table(
        ("Kind", ">Approved", ">Rejected", ">Outcomes", ">Experts' figures", ">Forecast at", ">Range"), rows
    )


def _print_lessons(found: Sequence[Lesson]) -> None:
    """One verdict teaches several scopes. Those that say the same are shown together."""
    alike: dict[tuple[object, ...], list[Lesson]] = {}
    for lesson in found:
        alike.setdefault((lesson.stance, lesson.counter, lesson.verdicts, lesson.sources), []).append(lesson)
    for group in alike.values():
        first = group[0]
        scopes = [
            f"this idea in {first.sources[0].folder or first.sources[0].project}"
            if lesson.level == "project"
            else lesson.scope
            for lesson in sorted(group, key=lambda lesson: LEVELS.index(lesson.level))
        ]
        say(f"{HEADINGS[first.stance]}, counter {first.counter}: {'; '.join(scopes)}")
        for source in first.sources:
            say(f"  Verdict {source.verdict}: {' '.join(source.with_rationale().split())}")
        say()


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
        _print_evaluation(result)
        if never := sum(math.isinf(past.payback) for past in history):
            say(f"Counted as never paying back: {counted(never, 'row')} whose saving is blank, 0 or less.")
    else:
        say("There is no approval or rejection to score yet.")
    return 0 if result.verdicts else 1


def _print_evaluation(result: Evaluation) -> None:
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
