"""The paid step against a scripted loopback server: its tokens, and what it costs when nothing is due."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, redirect_stderr
from io import StringIO
from pathlib import Path
from unittest import mock

from benchmarks import Figure
from harness.desk import Desk
from harness.office import COSTS, note
from harness.provider import KEY, Provider, idea, opens, proposes
from savefold_daemon.workspace import BUILT_IN

PROJECTS = 200


def _one_correction(desk: Desk, project: str, notes: list[str], **about: str) -> tuple[float, float]:
    """Tokens and CPU seconds of a run that reads notes, is rejected once, corrects and is checked."""
    tokens, start = desk.provider.tokens, time.process_time()
    desk.provider.proposer = [opens(*notes), *(proposes(idea(likely=n, **about)) for n in (0.5, 0.16))]
    desk.run(project)
    assert desk.offered(project)
    return desk.provider.tokens - tokens, time.process_time() - start


def _idle_pass(desk: Desk) -> float:
    desk.run()
    start = time.process_time()
    assert desk.calls() == 0
    return time.process_time() - start


def _figures(desk: Desk) -> Iterator[Figure]:
    shutil.copytree(BUILT_IN / "bundles/harbour-office", desk.root / "bundles/office")
    notes = ["notes/walk-through.md", "notes/contracts.md", "notes/occupancy.md", "project.md"]
    tokens, _ = _one_correction(desk, "office", notes, line="S1", quote="stood empty", file=notes[2])
    yield Figure("Tokens, building example", f"{tokens:,.0f}", "under 18,000", tokens < 18_000)

    desk.configure(settings={"minimum_saving": 1000})
    desk.project("small")
    rows = "".join(f"L{n},Gravel of grade {n},10,m3,{n},{10 * n}\n" for n in range(1, 4999))
    surveys = {f"note-{n}": note("note", "All is well. " * 60, title=f"Survey {n}") for n in range(499)}
    desk.project("large", COSTS + rows, **surveys)
    for project, size in (("small", "2 lines, 1 note"), ("large", "5,000 lines, 500 notes")):
        tokens, seconds = _one_correction(desk, project, ["geology.md"])
        yield Figure(f"Tokens, {size}", f"{tokens:,.0f} ({seconds:.2f} s of CPU with both runs)")

    desk.provider.proposer = [proposes()]
    for number in range(PROJECTS):
        desk.project(f"p{number}")
    with_model = _idle_pass(desk)
    desk.settings(minimum_saving=1000)
    extra = (with_model - _idle_pass(desk)) / PROJECTS
    yield Figure("What a model adds to a pass with nothing due", f"{extra * 1000:.2f} ms of CPU a project")


def run() -> Iterator[Figure]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Provider()) as provider,
        mock.patch.dict(os.environ, ANTHROPIC_API_KEY=KEY),
        redirect_stderr(StringIO()),
    ):
        figures = list(_figures(Desk(Path(folder), provider)))
    yield from figures
