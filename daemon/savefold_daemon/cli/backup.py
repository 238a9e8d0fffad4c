"""`backup` and `restore`."""

from pathlib import Path

from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Root, say
from savefold_daemon.ledger.backup import back_up, put_back


def backup(file: Path, /, *, root: Root = HERE) -> int:
    """Copy the ledger to a new file. The daemon may be running."""
    back_up(config.load(root)[0], file)
    say(f"Wrote {file}. Back up bundles/, inbox/, shared/ and savefold.yaml with it.")
    return 0


def restore(file: Path, /, *, root: Root = HERE) -> int:
    """Put a backup in the ledger's place, and catch up with the folders. Stop the daemon first."""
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
