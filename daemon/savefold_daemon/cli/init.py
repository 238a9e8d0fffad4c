"""`init`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from savefold.common.words import counted
from savefold_daemon.cli.options import HERE, Json, Root, print_json, say
from savefold_daemon.fs.files import directory
from savefold_daemon.fs.folders import walk
from savefold_daemon.workspace import BUILT_IN, SETTINGS_FILE

EXAMPLES = ("fv42-road", "harbour-office", "webshop-cloud", "portal-programme")
EXAMPLE_PRICES = "shared/prices/synthetic-example.csv"

_FOLDERS = ("bundles", "inbox", "outbox", "shared/catalogue", "shared/prices")


def init(
    *,
    examples: Annotated[bool, Parameter(negative="", help="Add the synthetic example projects.")] = False,
    root: Root = HERE,
    json: Json = False,
) -> int:
    """Make a workspace. Overwrites nothing."""
    made = make_workspace(root, EXAMPLES if examples else ())
    if json:
        print_json({"root": str(root.absolute()), "made": made})
    else:
        say(f"The workspace {root.absolute()} is ready ({counted(len(made), 'new entry', 'new entries')}).")
        say("Put each project's folder in bundles/, then start `savefold watch` or `savefold run`.")
    return 0


def example_files(projects: tuple[str, ...] = EXAMPLES) -> Iterator[str]:
    """Without whatever has been promoted into the checkout's own copies."""
    yield EXAMPLE_PRICES
    for project in projects:
        folder = f"bundles/{project}/"
        yield from (name for name, _ in walk(str(BUILT_IN / folder), skip="verdicts", prefix=folder))


def make_workspace(root: Path, examples: tuple[str, ...] = ()) -> list[str]:
    """Returns what it made. What is there already is left as it is."""
    root.mkdir(parents=True, exist_ok=True)
    made = [f"{name}/" for name in _FOLDERS if not (root / name).exists()]
    for name in made:
        with directory(root, *Path(name).parts):
            pass
    # An example goes in whole or not at all, so that it never mixes with a project of the same name.
    new = tuple(project for project in examples if not (root / "bundles" / project).exists())
    sources = {name: BUILT_IN / name for name in (example_files(new) if examples else ())}
    for name, source in {SETTINGS_FILE: Path(__file__).parents[1] / SETTINGS_FILE, **sources}.items():
        path = root / name
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with directory(path.parent) as folder:
                folder.write(path.name, source.read_bytes())
            made.append(name)
    return made
