"""The state of a workspace, as `status`, the pages and the metrics tell it. It imports nothing heavy."""

import os
from collections import Counter
from datetime import datetime
from typing import Any

from savefold.common.words import counted
from savefold_daemon.fs import mounts
from savefold_daemon.ledger import folders, inbox, projects, reference_data
from savefold_daemon.ledger.database import Db, note
from savefold_daemon.ledger.spend import spend
from savefold_daemon.publish.traces import missing_ledger
from savefold_daemon.workspace import Workspace

_NAMED_AT_MOST = 5
_SILENT_SECONDS = 600
_LEAST_FREE_BYTES = 1024**2


def status(db: Db, workspace: Workspace) -> dict[str, Any]:
    summaries = projects.summaries(db)
    proposals, waiting = Counter[str](), Counter[str]()
    for project in summaries:
        proposals.update(project["proposals"])
        waiting.update(project["waiting_for"])
    if asking := sum(project["status"] == "needs_input" for project in summaries):
        waiting["authors"] = asking
    return {
        "health": _health(db, workspace, summaries),
        "proposals": proposals,
        "waiting_for": waiting,
        "waiting": _waiting(summaries),
        "left_out": [_about(p) | p["left_out"] for p in summaries if p.get("left_out")],
        "not_run": projects.not_run(db),
        "changed_currency": [
            _about(p) | {key: p[key] for key in ("former_currency", "currency")}
            for p in summaries
            if p.get("former_currency")
        ],
        "outlooks": note(db, "outlooks", []),
        "blocked": [_about(p) | each for p in summaries for each in p.get("blocked", ())],
        "refused_files": inbox.refused_files(db),
        "price_questions": reference_data.price_questions(db),
        "spend": spend(db, workspace.clock.time()),
        "projects": summaries,
    }


def _about(project: dict[str, Any]) -> dict[str, Any]:
    return {"project": project["project"], "project_title": project["title"]}


def _waiting(summaries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The projects' waits, added up for each role and act. Each names its oldest, and the oldest is first."""
    merged: dict[tuple[str, str], dict[str, Any]] = {}
    waits = ((project, wait) for project in summaries for wait in project.get("waits", ()))
    for project, wait in sorted(waits, key=lambda pair: (pair[1]["since"], -pair[1]["count"])):
        if found := merged.get((wait["who"], wait["what"])):
            found["count"] += wait["count"]
            found["project_count"] += 1
        else:
            merged[wait["who"], wait["what"]] = _about(project) | wait | {"project_count": 1}
    return list(merged.values())


def _health(db: Db, workspace: Workspace, summaries: list[dict[str, Any]]) -> dict[str, Any]:
    """`degraded` means that the admin must act. A bundle's questions are for its authors, not the admin."""
    saved = note(db, "health", {})
    # The folders are looked at now, since the daemon may be stopped, or stuck on the very share.
    troubles = [*folders.survey(db, workspace).troubles.values()]
    troubles += [text for subject, text in saved.get("troubles", ()) if subject not in mounts.ALL]
    if not summaries and (missing := missing_ledger(db, workspace)):
        troubles.append(str(missing))
    if _disk_full(workspace):
        troubles.append(
            f"The disk of {workspace.state} is full, so the ledger takes nothing. Free some space."
        )
    troubles += [
        f"{each['file']} can no longer be read, so its earlier version stays in use."
        for each in reference_data.price_questions(db)
        if not each["left_out"]
    ]
    remarks = list(saved.get("remarks", ()))
    for state in ("failed", "stopped"):
        found = [project for project in summaries if project["status"] == state]
        troubles += [f"{p['project']} {state}: {p['stop']}" for p in found[:_NAMED_AT_MOST]]
        if found[_NAMED_AT_MOST:]:
            troubles.append(f"{counted(len(found) - _NAMED_AT_MOST, 'more project')} {state}.")
    for path in projects.edited_promoted_files(db):
        remarks.append(f"{path} was edited by hand. It is kept, and decides nothing.")
    running, last_pass = daemon_runs(db), saved.get("last_pass")
    silent = (workspace.clock.now() - datetime.fromisoformat(last_pass)).total_seconds() if last_pass else 0
    if running and silent > _SILENT_SECONDS + saved.get("scan_seconds", 0):
        troubles.append(f"The daemon has finished no pass since {last_pass}.")
    return {
        "state": "degraded" if troubles else "ok",
        "running": running,
        "last_pass": last_pass,
        "troubles": troubles,
        "remarks": remarks,
    }


def _disk_full(workspace: Workspace) -> bool:
    """The daemon cannot record this trouble itself."""
    try:
        disk = os.statvfs(workspace.state)
    except OSError:
        return False
    return disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES


def daemon_runs(db: Db) -> bool:
    pid = note(db, "health", {}).get("pid")
    try:
        return pid is not None and os.getpgid(pid) >= 0
    except ProcessLookupError:
        return False
