"""Machines that differ from a developer's: an old SQLite, a ledger on a share, and systemd's sandbox."""

import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

from harness.office import command, until
from savefold_daemon.fs import mounts

# What ProtectSystem=strict and ReadWritePaths do, in a mount namespace of the daemon's own.
SANDBOX = """
    set -e; mount --bind "$1" "$1"
    for name in bundles inbox outbox .savefold; do mount --bind "$1/$name" "$1/$name"; done
    mount -o remount,ro,bind "$1"
    exec "$2" -c "$3" watch --root "$1"
"""
IMPATIENT = """
import sys
from savefold_daemon.cli import main
from savefold_daemon.watch import health
health.REMAKE_SECONDS = 1
sys.exit(main())
"""


def test_an_sqlite_that_is_too_old_is_named_before_any_work(office, monkeypatch):
    office.project()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    for name in ("check", "run"):
        code, printed = command(name, "--root", office.root)
        assert code == 2 and "needs 3.34 or newer" in printed


@pytest.mark.parametrize(("kind", "code"), [("nfs4", 2), ("cifs", 2), ("fuse.sshfs", 2), ("ext4", 0)])
def test_check_sees_a_ledger_on_a_share(office, tmp_path_factory, monkeypatch, kind, code):
    device, table = office.root.stat().st_dev, tmp_path_factory.mktemp("proc") / "mountinfo"
    table.write_text(
        "20 1 999:9 / /mnt/other rw - nfs4 files:/other rw\n"
        f"21 1 {os.major(device)}:{os.minor(device)} / /srv rw shared:1 - {kind} files:/costs rw\n"
    )
    monkeypatch.setattr(mounts, "MOUNT_TABLE", table)
    found, printed = command("check", "--root", office.root)
    assert (found, f"network share ({kind})" in printed) == (code, bool(code))


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_sandboxed_daemon_that_loses_its_outbox_asks_for_a_restart(office, tmp_path_factory, by_hand):
    trial = ["unshare", "-rm", "mount", "--bind", office.root, office.root]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("this account may not make mount namespaces")
    office.project()
    office.run()
    aside, outbox = tmp_path_factory.mktemp("aside"), office.root / "outbox"
    (aside / "outbox").mkdir()
    (aside / "outbox/README.md").touch()
    arguments = ["unshare", "-rm", "sh", "-c", SANDBOX, "sh", office.root, sys.executable, IMPATIENT]
    environment = os.environ | {"NOTIFY_SOCKET": str(aside / "manager")}
    with open(aside / "log", "w") as log, subprocess.Popen(arguments, stderr=log, env=environment) as daemon:
        try:
            until(lambda: office.status()["health"]["running"])
            shutil.rmtree(outbox, ignore_errors=True)
            if outbox.exists():
                pytest.skip("this kernel does not let a folder go that another namespace has mounted")
            if by_hand:
                (aside / "outbox").rename(outbox)
            assert daemon.wait(60) == os.EX_TEMPFAIL
        finally:
            daemon.kill()
    assert "outbox/: working again" not in (aside / "log").read_text()
    outbox.mkdir(exist_ok=True)  # As the unit's ExecStartPre does.
    office.run()
    assert office.proposal()["state"] == "open"


def test_status_checks_settings_that_no_pass_has_run_with(office):
    office.project()
    office.settings(state_dir="elsewhere")
    office.run()
    code = "import sys; from savefold_daemon.cli import main; sys.exit(main() or 'pydantic' in sys.modules)"
    quick = subprocess.run([sys.executable, "-c", code, "status", "--root", office.root], capture_output=True)
    assert quick.returncode == 0 and b"road" in quick.stdout
    office.settings(state_dir="elsewhere", keep_runs=0)
    code, printed = command("status", "--root", office.root)
    assert code == 2 and "keep_runs" in printed
