"""`lessons`."""

from collections.abc import Sequence
from contextlib import closing
from typing import Annotated

from cyclopts import Parameter
from pydantic_core import to_jsonable_python

from savefold.common.errors import InputError, nearest
from savefold.common.words import percent
from savefold.learn.lessons import HEADINGS, Lesson
from savefold.learn.scopes import LEVELS
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, say
from savefold_daemon.ledger import learning, projects
from savefold_daemon.ledger.database import connect_or_empty

_NEWEST = 200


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
        if project is not None and project not in (known := projects.states(db)):
            meant = nearest(project, known)
            cure = f"Did you mean `{meant}`?" if meant else "`savefold status` lists the projects."
            raise InputError(f"no project `{project}` has been run", cure)
        found, more = learning.all_lessons(db, project, None if all else _NEWEST)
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
            f"this idea in {first.sources[0].project}" if lesson.level == "project" else lesson.scope
            for lesson in sorted(group, key=lambda lesson: LEVELS.index(lesson.level))
        ]
        say(f"{HEADINGS[first.stance]}, counter {first.counter}: {'; '.join(scopes)}")
        for source in first.sources:
            say(f"  Verdict {source.verdict}: {' '.join(source.with_rationale().split())}")
        say()
