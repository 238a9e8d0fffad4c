"""`backup`, `restore` and `install-service`."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from savefold.common.errors import InputError
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Root, say
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger.database import reading
from savefold_daemon.ledger.upkeep import back_up, put_back, start_afresh
from savefold_daemon.model.credentials import SOURCES
from savefold_daemon.notify.address import CREDENTIAL
from savefold_daemon.workspace import BUILT_IN, Workspace

_SYSTEM = {
    "savefold.service": "etc/systemd/system/savefold.service",
    "savefold.sysusers.conf": "etc/sysusers.d/savefold.conf",
    "savefold.tmpfiles.conf": "etc/tmpfiles.d/savefold.conf",
}
_HOMES = ("/home", "/root")
_SCRATCH = ("/tmp", "/var/tmp")


def backup(file: Path, /, *, root: Root = HERE) -> int:
    """Copy the ledger to a new file. The daemon may be running."""
    back_up(config.load(root)[0], file)
    say(f"Wrote {file}. Back up bundles/, inbox/, shared/ and savefold.yaml with it.")
    return 0


def restore(
    file: Path | None = None,
    /,
    *,
    root: Root = HERE,
    afresh: Annotated[
        bool, Parameter(negative="", help="There is no backup: start with an empty ledger.")
    ] = False,
) -> int:
    """Put a backup in the ledger's place, and catch up with the folders. Stop the daemon first.

    Exits 1, and names them, if decisions since the backup could not be recovered.
    """
    from savefold_daemon.audit.losses import Before, losses
    from savefold_daemon.watch import service

    if afresh == (file is not None):
        raise InputError("`restore` takes either a backup's file or `--afresh`")
    workspace, settings = config.load(root)
    with service.locked(workspace):
        before, aside = Before.of(workspace), None
        if file:
            aside = put_back(workspace, file)
        else:
            start_afresh(workspace)
    # The bundles go first, so that verdicts dropped since the backup find their proposals issued again.
    rules_only = settings.but(model=None, notify=())
    service.one_pass(workspace, rules_only, inbox=False)
    troubles = service.one_pass(workspace, rules_only)
    with reading(workspace.ledger) as db:
        lost = losses(db, workspace, before)
    say(f"Restored {file}." if file else "Started afresh.")
    if aside:
        say(f"The ledger that it replaced is in {aside}.")
    if lost:
        record = workspace.state / f"not-recovered-{workspace.clock.now():%Y%m%dT%H%M%S}.txt"
        record.write_text("".join(f"{line}\n" for line in lost), errors="backslashreplace")
        say(f"These decisions were not recovered, and must be made again. {record} lists them too.")
    for line in (*lost, *troubles.values()):
        say(line)
    return 1 if troubles or (lost and not afresh) else 0


def install_service(
    *,
    root: Root = HERE,
    user: Annotated[bool, Parameter(negative="", help="Install a unit for your own account.")] = False,
    prefix: Annotated[Path, Parameter(help="Write below this folder instead of /.")] = Path("/"),
) -> int:
    """Install the systemd files for a workspace, and say how to start the service."""
    workspace, _ = config.load(root.resolve())
    for path in (_install_user if user else _install_system)(workspace, prefix):
        say(f"Wrote {path}")
    systemctl = "systemctl --user" if user else "systemctl"
    setup = [] if user else ["systemd-sysusers savefold.conf", "systemd-tmpfiles --create savefold.conf"]
    say("Then run:")
    for line in (*setup, f"{systemctl} daemon-reload", f"{systemctl} enable --now savefold"):
        say(f"  {line}")
    return 0


def _install_system(workspace: Workspace, prefix: Path) -> list[Path]:
    if workspace.ledger.exists() and not workspace.state.is_symlink() and workspace.state.name == ".savefold":
        raise InputError(
            "this workspace has a ledger already, and the service would not see it",
            "Move it first: `mv .savefold /var/lib/savefold`. systemd then hands it to the service.",
            file=str(workspace.state),
        )
    return [_install(name, prefix / target, workspace) for name, target in _SYSTEM.items()]


def _install_user(workspace: Workspace, prefix: Path) -> list[Path]:
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    home = prefix / home.relative_to("/")
    names = [*(credential for _, credential in SOURCES.values()), CREDENTIAL]
    keys = [home / "savefold" / name for name in names]
    for key in keys:
        key.parent.mkdir(0o700, parents=True, exist_ok=True)
        key.touch(0o600)
    return [_install("savefold-user.service", home / "systemd/user/savefold.service", workspace), *keys]


def _install(name: str, target: Path, workspace: Workspace) -> Path:
    text = (BUILT_IN / "systemd" / name).read_text()
    text = re.sub(r"\A# .*`savefold install-service.*\n", "", text)
    text = re.sub(r"/srv/savefold(\S*)", lambda found: _quoted(f"{workspace.root}{found[1]}"), text)
    text = text.replace("/usr/bin/env savefold", f"{_quoted(sys.executable)} -m savefold_daemon")
    # The sandbox must not hide the program or the workspace from the service.
    needed = (workspace.root, Path(sys.executable), Path(sys.executable).resolve(), Path(__file__))
    for hidden, setting, looser in ((_HOMES, "ProtectHome", "read-only"), (_SCRATCH, "PrivateTmp", "no")):
        if any(path.is_relative_to(folder) for path in needed for folder in hidden):
            text = text.replace(f"{setting}=yes", f"{setting}={looser}")
    target.parent.mkdir(parents=True, exist_ok=True)
    with directory(target.parent) as folder:
        folder.write(target.name, text)
    return target


def _quoted(path: str) -> str:
    if not path.isprintable() or any(character in path for character in "\"'\\$%*?["):
        raise InputError("systemd would misread a character in this path", "Choose a plainer one.", file=path)
    return f'"{path}"' if " " in path else path
