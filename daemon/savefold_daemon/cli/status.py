"""`status` and `metrics`."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold.common.words import STATUSES, amounts, counted, spoken
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table, say
from savefold_daemon.ledger.database import connect_or_empty, note, reading
from savefold_daemon.publish.status import status as read_status
from savefold_daemon.workspace import STATE_DIR, Workspace, read_settings_file

_ROWS = 25


def status(
    *,
    root: Root = HERE,
    json: Json = False,
    all: Annotated[bool, Parameter(negative="", help="List every project.")] = False,
) -> int:
    """Show the projects, what waits for whom, spend and health. Exits 1 when degraded."""
    workspace = _workspace(root)
    with closing(connect_or_empty(workspace.ledger)) as db:
        state = read_status(db, workspace)
    if json:
        print_json(state)
    else:
        if state["projects"] or not state["health"]["troubles"]:  # A lost ledger is no empty workspace.
            _print_projects(state["projects"], None if all else _ROWS)
        _print_rest(state)
    return 1 if state["health"]["troubles"] else 0


def metrics(*, root: Root = HERE) -> int:
    """Print Prometheus metrics, for a textfile collector. `serve` has them at /metrics."""
    from savefold_daemon.publish.metrics import exposition

    workspace = _workspace(root)
    with reading(workspace.ledger) as db:
        print(exposition(db, workspace).decode(), end="")
    return 0


def _workspace(root: Path) -> Workspace:
    """Checking the settings takes longer than all the rest, so those of the last pass count as checked."""
    data, digest = read_settings_file(root)
    with suppress(InputError, AttributeError):
        written: dict[str, object] = {}
        if b"state_dir" in data:
            from savefold.common.documents import load_yaml

            written = load_yaml(data.decode(errors="replace")) or {}
        workspace = Workspace.at(root, str(written.get("state_dir", STATE_DIR)))
        with reading(workspace.ledger) as db:
            if note(db, "health", {}).get("settings") == digest:
                return workspace
    from savefold_daemon import config

    return config.load(root)[0]


def _print_projects(projects: list[dict[str, Any]], most: int | None) -> None:
    if not projects:
        say("No project has been run yet. Put a folder in bundles/, then start `savefold run`.")
        return

    def saving(project: dict[str, Any]) -> str:
        return amounts({per: band["p50"] for per, band in project["combined_saving"].items()})

    def first(project: dict[str, Any]) -> tuple[int, float]:
        largest = max((band["p50"] for band in project["combined_saving"].values()), default=0)
        return list(STATUSES).index(project["status"]), -largest

    shown = sorted(projects, key=first)[:most]
    print_table(
        ("Project", "Status", ">Baseline", ">Saving (P50)", ">Open", ">Approved"),
        (
            (
                p["project"],
                spoken(p["status"] if p.get("life", "active") == "active" else p["life"]),
                amounts(p["costs"], p["currency"]),
                saving(p),
                p["proposals"].get("open", 0),
                p["proposals"].get("approved", 0) + p["proposals"].get("realised", 0),
            )
            for p in shown
        ),
    )
    if checked := sum(bool(project.get("headroom")) for project in projects):
        say(f"Headroom in {counted(checked, 'estimate')} is no saving, and is left out: see the overview.")
    if len(shown) < len(projects):
        say(f"{counted(len(projects) - len(shown), 'more project')}: see `savefold status --all`.")


def _print_rest(state: dict[str, Any]) -> None:
    health, spend = state["health"], state["spend"]
    for who, count in state["waiting_for"].items():
        what = (
            counted(count, "project") + " with questions" if who == "authors" else counted(count, "proposal")
        )
        say(f"Waiting for {who}: {what}.")
    for refused in state["refused_files"][:_ROWS]:
        say(f"Refused: inbox/{refused['file']}: {refused['reason']}")
    for question in state["price_questions"][:_ROWS]:
        say(f"Question: {question['message']}")
    if state["price_questions"]:
        say("`savefold inspect shared/prices` shows the candidates.")
    say(f"Model spend: {spend['usd_today']:.2f} USD today, {spend['usd_total']:.2f} USD in all.")
    last = f"Last pass: {health['last_pass']}." if health["last_pass"] else "No pass yet."
    say(f"Health: {health['state']}. The daemon is {'' if health['running'] else 'not '}running. {last}")
    for line in (*health["troubles"], *health["remarks"]):
        say(f"  {line}")
