"""The public library, and the examples on the pages about using and extending it."""

import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

import savefold
from harness.office import COSTS, command, measure, note, reported
from savefold import pipeline
from savefold.propose import registry
from savefold.tables import formats
from savefold_daemon.workspace import BUILT_IN

FILES = {"costs.csv": COSTS.encode()}


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def examples(page):
    return re.findall(r"^```\w+\n(.*?)^```", (BUILT_IN / "docs" / page).read_text(), re.MULTILINE | re.DOTALL)


def module_from(source):
    names = {}
    exec(source, names)
    return SimpleNamespace(**names)


@pytest.mark.parametrize("settings", [{}, {"minimum_saving": 20_000, "simulation": {"seed": 5}}])
def test_the_library_gives_the_daemons_first_packet_for_every_example(office, settings):
    command("init", "--examples", "--root", str(office.root))
    office.settings(**settings)
    office.run()
    prices, folders = files_in(office.root / "shared/prices"), sorted(office.root.glob("bundles/*/"))
    assert len(folders) == 4
    for folder in folders:
        written = office.packet(folder.name)
        now = datetime.fromisoformat(written["at"]).astimezone()
        packet = savefold.analyse(
            files_in(folder), project=folder.name, prices=prices, settings=settings, now=now
        )
        assert packet.proposals or settings
        assert packet.but(run=written["run"]).model_dump(mode="json") == written


def test_read_costs_gives_the_lines_and_questions_that_inspect_shows(office):
    office.project(keep=note("constraint", lines="99.9", protected=True))
    _, shown = reported("inspect", str(office.root / "bundles/road"))
    costs = savefold.read_costs(files_in(office.root / "bundles/road"))
    assert [line.id for line in costs.lines] == [line["id"] for line in shown["lines"]] != []
    assert [question.model_dump(mode="json") for question in costs.questions] == shown["questions"] != []


def test_names_are_taken_as_people_spell_them_and_leftovers_are_passed_over():
    data = COSTS.encode()
    for name in ("./a/costs.csv", "a\\costs.csv", Path("a/costs.csv")):
        costs = savefold.read_costs({name: bytearray(data), "~$costs.xlsx": b"lock", ".git/old.csv": data})
        assert (costs.total, costs.questions) == (savefold.read_costs(FILES).total, ())
        assert {line.source.file for line in costs.lines} == {"a/costs.csv"}


def test_a_broken_project_file_is_a_question_and_no_error():
    packet = savefold.analyse({"costs.xlsx": b"PK\x03\x04 cut short"})
    assert (packet.status, packet.baseline.questions[0].file) == ("needs_input", "costs.xlsx")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"files": "bundles/road"}, "files: it must map file names to bytes"),
        ({"files": {"costs.csv": COSTS}}, "`costs.csv`: its content must be bytes"),
        ({"files": {"/srv/costs.csv": b""}}, "not a path within a folder"),
        ({"files": {"../costs.csv": b""}}, "not a path within a folder"),
        ({"files": {"a.csv": b"", "./a.csv": b""}}, "another entry"),
        ({"prices": b"date,price"}, "prices: it must map"),
        ({"catalogue": {"ours.yaml": b"kinds: ["}}, "ours.yaml"),
        ({"catalogue": {"ours": b"kinds: {}"}}, "End its name with `.yaml`"),
        ({"settings": {"minimum_savings": 1}}, "did you mean `minimum_saving`"),
        ({"settings": {"simulation": {"seed": -1}}}, "`simulation.seed`"),
        ({"settings": "savefold.yaml"}, "should hold keys and values"),
        ({"project": ""}, "not a name"),
        ({"now": "2027-01-01"}, "not a `datetime`"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(savefold.InputError, match=re.escape(message)):
        savefold.analyse(**{"files": FILES, **arguments})


def test_importing_the_package_loads_nothing_until_a_name_is_used():
    script = "import savefold, sys; print([m for m in sys.modules if m.startswith(('savefold', 'pydantic'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "['savefold']"
    assert [getattr(savefold, name).__name__ for name in savefold.__all__] == savefold.__all__


def test_a_job_that_runs_twice_and_settles_a_verdict_reads_its_bundle_once(office, monkeypatch):
    office.project(less=measure())
    office.run()
    office.drop(office.proposal())
    office.write("bundles/road/later.md", "A later note.")
    reads, real = [], pipeline.read_baseline
    monkeypatch.setattr(pipeline, "read_baseline", lambda *given: reads.append(1) or real(*given))
    office.run()
    assert (len(office.promoted()), len(reads)) == (1, 1)


def test_the_library_pages_examples_hold(monkeypatch):
    monkeypatch.chdir(BUILT_IN)
    assert module_from("\n".join(examples("library.md"))).packet.project == "fv42-road"


def test_the_example_of_a_kind_finds_its_saving():
    files = {"costs.csv": b"description,amount\nPlant hire,8000\nRent,90000\n"}
    packet = savefold.analyse(files, catalogue={"plants.yaml": examples("extending.md")[0].encode()})
    assert [(p.kind, p.likely_saving) for p in packet.proposals] == [("own-the-plants", 4000)]


def test_the_example_of_a_detector_proposes_up_to_its_own_limit(monkeypatch):
    source, entry = examples("extending.md")[1:3]
    added = eval(f"{{{entry}}}", {**vars(registry), "cancelled": module_from(source)})
    monkeypatch.setattr(registry, "PROPOSERS", registry.PROPOSERS | added)
    packet = savefold.analyse({"costs.csv": b"description,amount\nFax line (cancelled),900\nRent,90000\n"})
    assert [(p.kind, p.likely_saving) for p in packet.proposals] == [("cancelled-but-charged", 900)]


def test_the_example_of_a_format_is_read_like_any_table(monkeypatch):
    source, entry = examples("extending.md")[3:5]
    added = eval(entry, {**vars(formats), "json_rows": module_from(source)})
    monkeypatch.setattr(formats, "FORMATS", (added, *formats.FORMATS))
    rows = b'[["description", "amount"], ["Sand", 100], ["Stone", 250], ["Total", 350]]'
    assert [line.amount for line in savefold.read_costs({"costs.rows": rows}).lines] == [100, 250]
    assert "not a list of rows" in savefold.read_costs({"costs.rows": b"{}"}).questions[0].message
