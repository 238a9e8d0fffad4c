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

import pypdfium2

from benchmarks import Figure
from harness.desk import Desk
from harness.office import COSTS, note
from harness.pdf import report_of
from harness.provider import KEY, Provider, idea, opens, proposes, uses
from savefold_daemon.workspace import BUILT_IN

PROJECTS = 200
DOCUMENTS, PAGES = 50, 100
TABLE_PAGES = (12, 13, 35, 61, 88)
FACT = "The mix may hold up to 40% of reclaimed asphalt."


def _one_correction(desk: Desk, project: str, notes: list[str], **about: str) -> tuple[float, float]:
    """Tokens and CPU seconds of a run that reads notes, is rejected once, corrects and is checked."""
    tokens, start = desk.provider.tokens, time.process_time()
    desk.provider.proposer = [opens(*notes), *(proposes(idea(likely=n, **about)) for n in (0.5, 0.16))]
    desk.run(project)
    assert desk.offered(project)
    return desk.provider.tokens - tokens, time.process_time() - start


def _one_fact(desk: Desk, project: str, file: str, page: int) -> tuple[float, float]:
    """Tokens and CPU seconds of a run that searches, opens a page, supplies a fact and is checked."""
    tokens, start = desk.provider.tokens, time.process_time()
    fact = {"name": "rap_allowed", "value": "40%", "quote": FACT, "file": file}
    desk.provider.proposer = [
        uses(("search_notes", {"words": "reclaimed asphalt"}), ("search_notes", {"words": "firm clay"})),
        uses(("open_concept", {"file": file, "page": page})),
        proposes(facts=[fact]),
    ]
    desk.run(project)
    assert any(cited["fact"] for proposal in desk.proposals(project) for cited in proposal["evidence"])
    return desk.provider.tokens - tokens, time.process_time() - start


def _samples(page: int) -> str:
    """A page with a table that holds no costs."""
    rows = [
        f"{page}.{at}\tSample from borehole {at}\t{at * 0.5:.1f}\t{page * at % 37}\t{1700 + page + at}"
        for at in range(1, 21)
    ]
    prose = [
        "The samples were dried and weighed in the laboratory, by the method that the contract names."
    ] * 12
    return "\n".join([*prose, "No.\tSample\tDepth (m)\tWater (%)\tDensity (kg/m3)", *rows, *prose])


def _plain_extraction(folder: Path) -> float:
    start = time.process_time()
    for file in folder.iterdir():
        with closing(pypdfium2.PdfDocument(file)) as document:
            assert all(page.get_textpage().get_text_range() for page in document)
    return time.process_time() - start


def _documents(desk: Desk) -> Iterator[Figure]:
    """Both searches hit on thousands of pages, or in every document, and the page that is opened is full."""
    costs, about = f"{COSTS}07.1,Asphalt,10000,t,100,1000000\n", note("project", facts={"rap_share": "10%"})
    desk.configure(documents=True)
    desk.project("note", costs, project=about, geology=note("note", FACT))
    few, _ = _one_fact(desk, "note", "geology.md", 1)
    desk.project("documents", costs, project=about)
    full_page = "The binder and the stone are to be sampled at the plant every day.\n" * 44
    for number in range(DOCUMENTS):
        said = {page: _samples(page + number) for page in TABLE_PAGES}
        said[40] = full_page + (FACT if number == 7 else f"Plant {number} takes reclaimed asphalt.")
        desk.write(f"bundles/documents/reports/report-{number}.pdf", report_of(PAGES, said, filler=45))
    many, first = _one_fact(desk, "documents", "reports/report-7.pdf", 40)
    size = f"{DOCUMENTS} documents of {PAGES} pages"
    value = f"{many:,.0f}, against {few:,.0f} for one note"
    yield Figure(f"Tokens, {size}", value, "at most twice as many", many <= 2 * few)
    plain = _plain_extraction(desk.root / "bundles/documents/reports")
    value = f"{first:.1f} s of CPU, {first / plain:.1f} times the {plain:.1f} s of plain text extraction"
    yield Figure(f"First run, {size}", value, "at most 3 times", first <= 3 * plain)
    desk.write("bundles/documents/costs.csv", costs.replace("100,1000000", "110,1100000"))
    with mock.patch("pypdfium2.PdfDocument", wraps=pypdfium2.PdfDocument) as opened:
        _, again = _one_fact(desk, "documents", "reports/report-7.pdf", 40)
    value = f"{opened.call_count} ({again:.1f} s of CPU)"
    yield Figure("Documents read again after an edit to the costs", value, "none", not opened.called)
    desk.configure()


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

    yield from _documents(desk)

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
