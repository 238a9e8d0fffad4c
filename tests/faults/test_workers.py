"""A bundle that kills its worker, or never finishes, fails alone."""

import os
import shutil
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from harness.office import COSTS, command, until
from savefold import pipeline
from savefold_daemon.work import likeness
from tests.faults.rig import health
from tests.soak import is_alive

# Workers import the main module again, so they get the patch too.
SCRIPT = """
import os, sys, threading
from savefold import pipeline
from savefold_daemon.cli import main

def run(inputs, *more, real=pipeline.run):
    if "dies.md" in inputs.sources.files:
        os.kill(os.getpid(), 9)
    if "hangs.md" in inputs.sources.files:
        threading.Event().wait()
    return real(inputs, *more)

pipeline.run = run
if __name__ == "__main__":
    sys.exit(main())
"""


def test_a_worker_that_dies_or_hangs_fails_its_own_project_until_that_is_corrected(office):
    def add(name):
        office.write(f"bundles/{name}/{name}.md", "A note.")
        office.project(name)

    office.settings(workers=1, run_seconds=1)
    add("hangs")
    arguments = [sys.executable, office.write("patched.py", SCRIPT), "watch", "--root", office.root]
    with subprocess.Popen(arguments) as daemon:
        try:
            assert "longer than `run_seconds`" in until(lambda: office.packet("hangs"))["stop"]["message"]
            # A sound run must not race the short limit on a busy machine.
            office.settings(workers=1)
            daemon.send_signal(signal.SIGHUP)
            add("dies")
            add("road")
            file = office.drop(until(office.proposals)[0])
            assert until(lambda: office.word(file)) == "promoted"
            assert until(lambda: office.packet("dies"))["status"] == "failed"
            assert "dies failed: The worker died" in health(office)[1]
            for name in ("dies", "hangs"):
                os.remove(office.root / f"bundles/{name}/{name}.md")
            until(lambda: office.proposals("dies") and office.proposals("hangs"))
            assert health(office) == (0, "")
            workers = psutil.Process(daemon.pid).children()
        finally:
            daemon.send_signal(signal.SIGKILL)
    until(lambda: not any(map(is_alive, workers)))


def test_one_pass_gives_up_on_a_project_that_hangs(office, monkeypatch):
    office.project()
    office.run()
    office.settings(run_seconds=0.5)
    office.project("hangs")
    monkeypatch.setattr(pipeline, "run", lambda *arguments: threading.Event().wait())
    assert command("run", "--root", office.root)[0] == 1
    assert [office.packet(name)["status"] for name in ("hangs", "road")] == ["failed", "complete"]


@pytest.mark.parametrize("name", ["street", "road (1)"])
def test_comparing_the_costs_of_a_renamed_or_copied_folder_has_the_time_limit_too(office, monkeypatch, name):
    office.project()
    office.project("bridge")
    office.run()
    if name == "street":
        shutil.rmtree(office.root / "bundles/road")
    office.project(name, costs=COSTS + "07,Sand,1,t,5,5\n")
    file = office.drop(office.proposal(project="bridge"))
    office.settings(run_seconds=2)
    monkeypatch.setattr(likeness, "read_baseline", lambda *arguments: threading.Event().wait())
    assert name in office.run()
    assert office.word(file) == "promoted"
