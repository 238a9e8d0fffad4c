import subprocess
import sys

from savefold import pipeline


def test_unchanged_input_is_not_even_worked_out_again(office, monkeypatch):
    office.project()
    office.run()
    office.judge(office.proposal())
    calls, real = [], pipeline.run
    monkeypatch.setattr(pipeline, "run", lambda *arguments: calls.append(1) or real(*arguments))
    (office.root / "bundles/road/costs.csv").touch()
    assert (office.run(), office.run(), calls) == ([], [], [])
    office.write("bundles/road/note.md", "New.")
    assert (office.run(), calls) == (["road"], [1])


def test_the_daemon_starts_without_loading_the_readers_or_numpy():
    script = "import sys, savefold_daemon.cli.reconcile; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "savefold.baseline.read"} & set(loaded)


def test_the_settings_load_without_what_they_govern():
    script = "import sys, savefold_daemon.config; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"savefold.bundle", "savefold.tables", "savefold.validate", "savefold.review"} & set(loaded)
