"""`install-service`, `backup`, `restore` and `metrics`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Root, say
from savefold_daemon.ledger.database import connect


def install_service(
    *,
    root: Root = HERE,
    user: Annotated[bool, Parameter(negative="", help="Install a unit for your own account.")] = False,
    prefix: Annotated[Path, Parameter(help="Write below this folder instead of /.")] = Path("/"),
) -> int:
    """Install the systemd files for a workspace, and say how to start the service."""
    from savefold_daemon.install import install_system, install_user

    workspace, _ = config.load(root.resolve())
    for path in (install_user if user else install_system)(workspace, prefix):
        say(f"Wrote {path}")
    systemctl = "systemctl --user" if user else "systemctl"
    setup = [] if user else ["systemd-sysusers savefold.conf", "systemd-tmpfiles --create savefold.conf"]
    say("Then run:")
    for line in (*setup, f"{systemctl} daemon-reload", f"{systemctl} enable --now savefold"):
        say(f"  {line}")
    return 0


def backup(file: Path, /, *, root: Root = HERE) -> int:
    """Copy the ledger to a new file. The daemon may be running."""
    from savefold_daemon.ledger.backup import back_up

    back_up(config.load(root)[0], file)
    say(f"Wrote {file}. Back up bundles/, inbox/, shared/ and savefold.yaml with it.")
    return 0


def restore(file: Path, /, *, root: Root = HERE) -> int:
    """Put a backup in the ledger's place, and catch up with the folders. Stop the daemon first."""
    from savefold_daemon.ledger.backup import put_back
    from savefold_daemon.watch import service

    workspace, settings = config.load(root)
    with service.locked(workspace):
        aside = put_back(workspace, file)
    # The bundles go first, so that verdicts dropped since the backup find their proposals issued again.
    rules_only = settings.but(model=None)
    service.one_pass(workspace, rules_only, inbox=False)
    troubles = service.one_pass(workspace, rules_only)
    say(f"Restored {file}." + (f" The ledger that it replaced is in {aside}." if aside else ""))
    for trouble in troubles.values():
        say(trouble)
    return 1 if troubles else 0


def metrics(*, root: Root = HERE) -> int:
    """Print Prometheus metrics, for a textfile collector. `serve` has them at /metrics."""
    from savefold_daemon.publish.metrics import exposition

    workspace, _ = config.load(root)
    with closing(connect(workspace.ledger)) as db:
        sys.stdout.write(exposition(db, workspace).decode())
    return 0
