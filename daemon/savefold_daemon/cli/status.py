"""`status` and `metrics`."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold.common.words import STATUSES, amounts, counted, money, spoken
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

    def award(project: dict[str, Any]) -> str:
        outlook = project.get("outlook") or {}
        if outlook.get("awarded") is not None:
            return f"awarded {money(outlook['awarded'])}"
        return f"likely {money(outlook['award']['p50'])}" if outlook.get("award") else ""

    shown = sorted(projects, key=first)[:most]
    awards = any(map(award, shown))
    print_table(
        ("Project", "Status", ">Baseline", ">Saving (P50)", ">To decide", ">Approved", *[">Award"] * awards),
        (
            (
                p["project"],
                spoken(p["status"] if p.get("life", "active") == "active" else p["life"]),
                "left out" if p.get("left_out") else amounts(p["costs"], p["currency"]),
                saving(p),
                p.get("to_decide"),
                p["proposals"].get("approved", 0) + p["proposals"].get("realised", 0),
                *[award(p)] * awards,
            )
            for p in shown
        ),
    )
    if checked := sum(bool(project.get("headroom")) for project in projects):
        say(f"Headroom in {counted(checked, 'estimate')} is no saving, and is left out: see the overview.")
    if len(shown) < len(projects):
        say(f"{counted(len(projects) - len(shown), 'more project')}: see `savefold status --all`.")


def _print_some(lines: list[str]) -> None:
    for line in lines[:_ROWS]:
        say(line)
    if lines[_ROWS:]:
        say(f"And {len(lines) - _ROWS} more: see `savefold status --json`.")


def _outlook(currency: str | None, outlook: dict[str, Any]) -> str:
    low, likely, high = (money(outlook["award"][key]) for key in ("p10", "p50", "p90"))
    return (
        f"Outlook for {counted(outlook['projects'], 'estimate')} of {money(outlook['estimate'], currency)}: "
        f"likely awarded at {likely} (range {low} to {high})."
    )


def _left_out(project: dict[str, Any]) -> str:
    baseline = f" ({amounts(project['baseline'], project['currency'])})" if project["baseline"] else ""
    since = project["since"][:10]
    return f"Left out of the totals since {since}: {project['project']}{baseline}: {project['cause']}"


def _waiting(wait: dict[str, Any]) -> str:
    oldest = f'"{wait["title"]}" in {wait["project"]}' if wait["id"] else f"in {wait['project']}"
    return (
        f"Waiting for {wait['who']}: {counted(wait['count'], wait['what'])}, "
        f"the oldest since {wait['since'][:10]}: {oldest}."
    )


def _print_rest(state: dict[str, Any]) -> None:
    health, spend = state["health"], state["spend"]
    _print_some([_outlook(**each) for each in state["outlooks"]])
    _print_some([_left_out(each) for each in state["left_out"]])
    _print_some([f"Not run yet, so in no total: {folder}" for folder in state["not_run"]])
    _print_some(
        [
            f"{p['project']} was counted in {p['former_currency']}, and is now in {p['currency'] or 'none'}."
            for p in state["changed_currency"]
        ]
    )
    _print_some([f'Blocked: "{p["title"]}" in {p["project"]}: {p["reason"]}' for p in state["blocked"]])
    _print_some([_waiting(each) for each in state["waiting"]])
    _print_some([f"Refused: inbox/{each['file']}: {each['reason']}" for each in state["refused_files"]])
    for question in state["price_questions"][:_ROWS]:
        say(f"Question: {question['message']}")
    if state["price_questions"]:
        say("`savefold answer shared/prices` offers the answers.")
    say(f"Model spend: {spend['usd_today']:.2f} USD today, {spend['usd_total']:.2f} USD in all.")
    last = f"figures as of {health['last_pass']}" if health["last_pass"] else "no pass yet"
    say(f"Daemon: {'Running' if health['running'] else 'Stopped'}; {last}. Health: {health['state']}.")
    for line in (*health["troubles"], *health["remarks"]):
        say(f"  {line}")
