"""`check`. Each check says what it found, or raises `InputError`."""

import os
import pwd
import stat
from typing import Any

from savefold.common.errors import InputError
from savefold.common.words import counted
from savefold.validate.solver import SolverError, new_problem, solve, weighted
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, print_table
from savefold_daemon.config import Settings
from savefold_daemon.fs.mounts import network_file_system
from savefold_daemon.ledger import reference_data
from savefold_daemon.ledger.database import MIGRATIONS, damage, reading, require_sqlite
from savefold_daemon.model.access import Access, persona
from savefold_daemon.notify.address import PRIVATE, addresses
from savefold_daemon.publish.traces import missing_ledger
from savefold_daemon.work.intake import OPEN_TO_ALL, open_to_all
from savefold_daemon.work.tracing import provider
from savefold_daemon.workspace import SETTINGS_FILE, Workspace


def shared_data(workspace: Workspace, settings: Settings) -> str:
    files = reference_data.read(workspace.root)
    histories = sum(name.startswith("shared/prices/") and not name.lower().endswith(".md") for name in files)
    catalogue, prices = reference_data.parse(files)
    kinds = counted(len(catalogue.kinds), "catalogue kind")
    found = f"{kinds}, {counted(histories, 'price history', 'price histories')}."
    if asked := " ".join(question.message for question in prices.history.questions):
        raise InputError(f"{found} {asked}", "`savefold inspect shared/prices` shows the candidates.")
    return " ".join((found, *(notice.message for notice in prices.history.notices)))


def solver(workspace: Workspace, settings: Settings) -> str:
    problem = new_problem()
    whole = problem.add_variable("x", 0, 2.5, "Integer")
    problem.setObjective(weighted([(whole, 1)]))
    try:
        if solve(problem) != "optimal" or round(whole.value()) != 2:
            raise SolverError("The solver gave a wrong answer. Reinstall `highspy`.")
    except SolverError as error:
        raise InputError(str(error)) from None
    return "HiGHS solved a trial model"


def permissions(workspace: Workspace, settings: Settings) -> str:
    if not workspace.bundles.is_dir():
        raise InputError("there is no bundles/ folder here", "Run `savefold init`.", file=str(workspace.root))
    projects = [
        path for path in workspace.bundles.iterdir() if path.is_dir() and not path.name.startswith(".")
    ]
    for folder in (workspace.inbox, workspace.outbox, workspace.state, *projects):
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        if not os.access(existing, os.R_OK | os.W_OK | os.X_OK):
            raise InputError("this account cannot write there", "Give it permission.", file=str(folder))
    if workspace.inbox.is_dir() and open_to_all(workspace.inbox, settings):
        raise OPEN_TO_ALL
    return (
        f"this account can write to the inbox, the outbox, the ledger and {counted(len(projects), 'project')}"
    )


def experts(workspace: Workspace, settings: Settings) -> str:
    if settings.experts is None:
        return "none are listed, so whoever can write to the inbox may decide"
    for expert in settings.experts:
        try:
            if not expert.account.isdigit():
                pwd.getpwnam(expert.account)
        except KeyError:
            cause = f"the account `{expert.account}` of `{expert.name}` does not exist on this machine"
            raise InputError(cause, "Correct it, or give its number.", file=SETTINGS_FILE) from None
    return f"{len(settings.experts)} listed"


def model(workspace: Workspace, settings: Settings) -> str:
    """Sends nothing, so it cannot tell whether the provider accepts the key."""
    if (access := Access.of(settings)) is None:
        return "none is set, so no project's files leave this machine"
    persona(workspace)
    names = access.model.names
    return (
        f"{names['proposer']} proposes and {names['checker']} checks, at {access.model.address}, "
        f"for {access.budget.usd_per_day:g} USD a day at most. "
        f"The key is from {access.credential.source}, and was not tried"
    )


def traces(workspace: Workspace, settings: Settings) -> str:
    if settings.otlp_endpoint is None:
        return "none are made"
    provider(settings.otlp_endpoint)
    return f"sent to {settings.otlp_endpoint}"


def notifications(workspace: Workspace, settings: Settings) -> str:
    """Sends nothing, so it cannot tell whether a server takes the messages."""
    if not (services := [str(address.service().service_name) for address in addresses(settings)]):
        return "none are sent"
    found = f"sent by {', '.join(services)}. No address was tried"
    in_the_open = any(url.get_secret_value() != PRIVATE for url in settings.notify)
    if in_the_open and (workspace.root / SETTINGS_FILE).stat().st_mode & stat.S_IROTH:
        found += (
            f". Every account may read {SETTINGS_FILE}: for an address with a password, write `{PRIVATE}`"
        )
    return found


def ledger(workspace: Workspace, settings: Settings) -> str:
    require_sqlite()
    if kind := network_file_system(workspace.state):
        cause = f"the ledger's folder is on a network share ({kind}), where SQLite can lose or damage data"
        raise InputError(cause, "Move it to a local disk, and set `state_dir`.", file=str(workspace.state))
    if not workspace.ledger.exists():
        if missing := missing_ledger(None, workspace):
            raise missing
        return "not made yet"
    with reading(workspace.ledger) as db:
        if found := damage(db):
            raise InputError(
                f"it is damaged ({found})", "Restore it from a backup.", file=str(workspace.ledger)
            )
    return f"sound, at schema version {len(MIGRATIONS)}"


def check(*, root: Root = HERE, json: Json = False) -> int:
    """Check the settings, catalogue, solver and permissions. Exits 2 if one is wrong."""
    results: list[dict[str, Any]] = [{"name": "settings", "ok": True, "detail": "valid"}]
    try:
        workspace, settings = config.load(root)
    except InputError as error:
        results[0].update(ok=False, detail=str(error))
    else:
        for one in (shared_data, solver, permissions, experts, model, traces, notifications, ledger):
            try:
                ok, detail = True, one(workspace, settings)
            except (InputError, OSError) as error:
                ok, detail = False, str(error)
            results.append({"name": one.__name__.replace("_", " "), "ok": ok, "detail": detail})
    passed = all(result["ok"] for result in results)
    if json:
        print_json({"ok": passed, "checks": results})
    else:
        rows = ((each["name"], "ok" if each["ok"] else "FAILED", each["detail"]) for each in results)
        print_table(("Check", "Result", ""), rows)
    return 0 if passed else 2
