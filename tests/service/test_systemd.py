import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from harness.office import command, until

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


@pytest.fixture
def manager(tmp_path_factory):
    """Stands where systemd would, and hears the daemon's notifications."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.bind(str(tmp_path_factory.mktemp("n") / "s"))
        channel.settimeout(60)
        yield channel


def hears(manager, word):
    return until(lambda: word in manager.recv(4096).decode().splitlines())


def test_the_daemon_says_that_it_is_ready_alive_reloading_and_stopping(office, manager):
    office.project()
    environment = {"NOTIFY_SOCKET": manager.getsockname(), "WATCHDOG_USEC": "300000", "JOURNAL_STREAM": "1:1"}
    with office.daemon(env=os.environ | environment) as daemon:
        assert hears(manager, "READY=1")
        assert hears(manager, "WATCHDOG=1")
        daemon.send_signal(signal.SIGHUP)
        assert hears(manager, "RELOADING=1")
        daemon.terminate()
        assert hears(manager, "STOPPING=1")
        assert daemon.wait(20) == 0
    assert all(line.startswith("<6>") for line in (office.root / "daemon.log").read_text().splitlines())


def test_a_reload_says_that_a_new_key_needs_a_restart(office, tmp_path):
    office.project()
    log = office.root / "daemon.log"
    with office.daemon(env=os.environ | {"CREDENTIALS_DIRECTORY": str(tmp_path)}) as daemon:
        until(lambda: "Watching" in log.read_text())
        daemon.send_signal(signal.SIGHUP)
        assert until(lambda: "systemctl restart savefold" in log.read_text())


def test_a_stuck_reconciler_stops_feeding_the_watchdog(office, manager):
    office.project()
    environment = {"NOTIFY_SOCKET": manager.getsockname(), "WATCHDOG_USEC": "300000"}
    with office.daemon(env=os.environ | environment) as daemon:
        hears(manager, "WATCHDOG=1")
        # Reading a FIFO that nobody writes hangs the loop, as a dead share would.
        os.mkfifo(office.root / "savefold.yaml")
        daemon.send_signal(signal.SIGHUP)
        hears(manager, "RELOADING=1")
        manager.settimeout(1)
        with pytest.raises(TimeoutError):
            manager.recv(4096)
        daemon.kill()


@needs_systemd
def test_the_installed_files_name_this_installation_and_pass_systemds_checks(tmp_path):
    root, etc = tmp_path / "cost work", tmp_path / "etc"
    assert command("install-service", "--root", root, "--prefix", tmp_path)[0] == 0
    unit = etc / "systemd/system/savefold.service"
    assert f'{sys.executable} -m savefold_daemon watch --root "{root}"' in unit.read_text()
    assert (
        f'd "{root}/inbox" 3770 savefold savefold-experts' in (etc / "tmpfiles.d/savefold.conf").read_text()
    )
    assert f'--prefix "{root}/outbox" savefold.conf' in unit.read_text()
    assert "savefold-experts" in (etc / "sysusers.d/savefold.conf").read_text()
    subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", unit], check=True)


def test_the_user_unit_comes_with_private_key_files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    assert command("install-service", "--user", "--root", tmp_path / "mine")[0] == 0
    assert f"--root {tmp_path}/mine\n" in (tmp_path / "config/systemd/user/savefold.service").read_text()
    loaded = re.findall(
        r"LoadCredential=.*:%E/(.*)", (tmp_path / "config/systemd/user/savefold.service").read_text()
    )
    assert [(tmp_path / "config" / file).stat().st_mode & 0o077 for file in loaded] == [0] * 5


def test_installing_never_leaves_a_ledger_behind(office, tmp_path):
    office.project()
    office.run()
    code, printed = command("install-service", "--root", office.root, "--prefix", tmp_path)
    assert (code, (tmp_path / "etc").exists()) == (2, False)
    assert "mv .savefold" in printed
