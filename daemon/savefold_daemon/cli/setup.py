"""`init` and `check`."""

from typing import Annotated

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold.common.words import counted
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, say
from savefold_daemon.scaffold import EXAMPLES, make_workspace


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


def check(*, root: Root = HERE, json: Json = False) -> int:
    """Check the settings, catalogue, solver and permissions. Exits 2 if one is wrong."""
    from savefold_daemon import config
    from savefold_daemon.checks import CHECKS

    try:
        workspace, settings = config.load(root)
    except InputError as error:
        results = [("settings", False, str(error))]
    else:
        results = [("settings", True, "valid")]
        for one in CHECKS:
            name = one.__name__.replace("_", " ")
            try:
                results.append((name, True, one(workspace, settings)))
            except (InputError, OSError) as error:
                results.append((name, False, str(error)))
    passed = all(ok for _, ok, _ in results)
    if json:
        print_json(
            {"ok": passed, "checks": [{"name": n, "ok": ok, "detail": detail} for n, ok, detail in results]}
        )
    else:
        print_table(
            ("Check", "Result", ""), ((n, "ok" if ok else "FAILED", detail) for n, ok, detail in results)
        )
    return 0 if passed else 2
