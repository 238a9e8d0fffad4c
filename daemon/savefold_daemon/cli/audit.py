"""`audit`."""

from collections.abc import Sequence
from textwrap import indent
from typing import Annotated, Any

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold.common.words import counted
from savefold_daemon import config
from savefold_daemon.audit import story
from savefold_daemon.cli.options import (
    HERE,
    Json,
    Root,
    print_json,
    print_table,
    printable,
    project_name,
    say,
)
from savefold_daemon.ledger import chain, projects, runs
from savefold_daemon.ledger.database import Db, reading
from savefold_daemon.ledger.verify import Verified, verify

_RESULTS = {
    "same": "gives the same result when it is replayed.",
    "different": "gives a different result when it is replayed:",
    "pruned": "has been pruned. Its entry in the chain is intact, but it cannot be replayed.",
    "failed": "failed when it was made, so it has no result to replay.",
}


def audit(
    subject: Annotated[
        str | None, Parameter(help="A proposal id, a run id, PROJECT/RUN or a project.")
    ] = None,
    /,
    *,
    replay: Annotated[
        bool, Parameter(negative="", help="Replay the latest run of the project, or of every project.")
    ] = False,
    head: Annotated[str | None, Parameter(help="A head hash that you kept. It must be in the chain.")] = None,
    root: Root = HERE,
    json: Json = False,
) -> int:
    """Verify the ledger, tell a proposal's story, or replay a run. Exits 1 on a fault or a difference."""
    if subject is not None and printable(subject) != subject:
        raise InputError("that name has characters that no id has", "Copy the id from the packet.")
    with reading(config.load(root)[0].ledger) as db:
        kind, project, name = _find(db, subject) if subject is not None else ("ledger", None, "")
        if replay and kind == "proposal":
            raise InputError(f"`{name}` is a proposal, and only runs are replayed", "Leave out --replay.")
        verified = verify(db, project, head and head.strip().lower())
        report: dict[str, Any] = {"ok": not verified.fault, **verified._asdict()}
        if report["ok"] and (kind == "run" or replay):
            report |= _replays(db, [(project, name)] if project and name else _latest(db, project))
        elif report["ok"] and project:
            report |= story.story(db, project, name) if name else _history(db, project)
            report["project"] = projects.state(db, project).folder
    if json:
        print_json(report)
    else:
        _print(report, verified)
    return 0 if report["ok"] else 1


def _find(db: Db, subject: str) -> tuple[str, str, str]:
    """What kind of thing it is, its project, and its id."""
    named, _, run = subject.strip().rstrip("/").rpartition("/")
    folder = named.removeprefix("outbox/").removesuffix("/runs")
    if found := [
        key for key in runs.projects_with_run(db, run) if not folder or key == projects.key_of(db, folder)
    ]:
        if found[1:]:
            first = projects.state(db, found[0]).folder
            raise InputError(f"several projects have a run `{run}`", f"Name one, as {first}/{run}.")
        return "run", found[0], run
    if project := projects.key_of(db, project_name(subject)):
        return "project", project, ""
    if project := runs.project_of_proposal(db, subject):
        return "proposal", project, subject
    cure = "Copy the id from the packet, or list a project's runs with `savefold audit PROJECT`."
    raise InputError(f"the ledger knows no proposal, run or project `{subject}`", cure)


def _latest(db: Db, project: str | None) -> list[tuple[str, str]]:
    names = [project] if project else sorted(n for n, state in projects.states(db).items() if not state.gone)
    return [(name, run.id) for name in names if (run := runs.latest(db, name))]


def _replays(db: Db, wanted: Sequence[tuple[str, str]]) -> dict[str, Any]:
    from savefold_daemon.audit.replay import replay

    replays = [replay(db, key, run)._replace(project=projects.state(db, key).folder) for key, run in wanted]
    return {"ok": all(each.result == "same" for each in replays), "replays": [r._asdict() for r in replays]}


def _history(db: Db, project: str) -> dict[str, Any]:
    kept = {run.id for run in runs.of_project(db, project)}
    made = [
        {"run": e.subject, "at": e.at, "status": e.facts["status"], "pruned": e.subject not in kept}
        for e in chain.entries(db, project)
        if e.kind == "run"
    ]
    life = [
        {"at": e.at, "event": e.kind, "folder": e.subject, **e.facts}
        for e in chain.entries(db, project)
        if e.kind in ("move", "drop")
    ]
    return {"runs": made, "life": life}


def _print(report: dict[str, Any], verified: Verified) -> None:
    if verified.fault:
        say(f"The ledger fails its audit. {verified.fault}")
        say("Stop the daemon, keep a copy of the ledger as it is, and restore it from a backup.")
    elif "replays" in report:
        for replayed in report["replays"]:
            say(f"Run {replayed['project']}/{replayed['run']} {_RESULTS[replayed['result']]}")
            for difference in replayed["differences"]:
                say(f"  {difference}")
            if replayed["version_changes"]:
                say(f"  Since that run: {'; '.join(replayed['version_changes'])}.")
    elif "events" in report:
        say(f"{report['title'] or 'A pruned proposal'} ({report['proposal']})")
        say(f"Project: {report['project']}. State: {report['state']}.")
        for event in report["events"]:
            say(f"\n{event['at']}  {event['event']} (entry {event['entry']})\n{indent(event['text'], '  ')}")
    elif "runs" in report:
        print_table(
            ("Run", "Made", "Status", "Inputs"),
            ((r["run"], r["at"], r["status"], "pruned" if r["pruned"] else "kept") for r in report["runs"]),
        )
        for event in report["life"]:
            moved = f"Moved from {event.get('was')} to {event['folder']}."
            say(f"{event['at']}  {moved if event['event'] == 'move' else 'Dropped. ' + event['reason']}")
    else:
        checked = ", ".join(counted(n, what[:-1].replace("_", " ")) for what, n in verified.checked.items())
        say(f"The ledger is intact: {counted(verified.entries, 'entry', 'entries')} ({checked}).")
        if verified.head:
            say(f"Head: {verified.head}")
            say("Keep it elsewhere. `savefold audit --head HASH` then shows that the chain still holds it.")
