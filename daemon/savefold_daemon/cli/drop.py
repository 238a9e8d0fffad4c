"""`drop`."""

import getpass
import os
from contextlib import closing

from savefold.common.errors import InputError, nearest
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Root, project_name, say
from savefold_daemon.ledger import projects
from savefold_daemon.ledger.database import Db, connect, transaction
from savefold_daemon.publish import outbox
from savefold_daemon.publish.overview import write_overview


def drop(project: str, /, *, root: Root = HERE) -> int:
    """Take a removed project's approvals and outcomes out of the portfolio. The daemon may be running.

    Args:
        project: Its name, as `savefold status --all` shows it.
    """
    workspace, settings = config.load(root)
    with closing(connect(workspace.ledger)) as db:
        with transaction(db):
            state = _removed(db, project_name(project))
            outbox.discard(workspace.outbox, state)
            projects.drop(db, workspace.clock.timestamp(), state, f"The account {_account()} dropped it.")
        write_overview(db, workspace, settings.method.learning)
    say(f"Dropped {state.folder} from the portfolio. `savefold audit` still has its history.")
    return 0


def _removed(db: Db, name: str) -> projects.ProjectState:
    removed = [p.folder for p in projects.states(db).values() if p.gone and not p.dropped]
    if (key := projects.key_of(db, name)) is None:
        meant = nearest(name, removed, 0.6)
        cure = f"Did you mean `{meant}`?" if meant else "`savefold status --all` lists the projects."
        raise InputError(f"the ledger knows no project `{name}`", cure)
    state = projects.state(db, key)
    if state.dropped:
        raise InputError(f"`{state.folder}` has been dropped already")
    if state.present or not state.gone:
        cure = "Remove its folder, and let the daemon or `savefold run` see that."
        if earlier := [folder for folder in removed if folder.startswith(f"{name} (removed")]:
            cure = f"The project that had this name before is `{earlier[0]}`."
        raise InputError(f"`{state.folder}` was in bundles/ at the last pass, so it cannot be dropped", cure)
    return state


def _account() -> str:
    """An admin runs the command under the service's account, through sudo."""
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())
