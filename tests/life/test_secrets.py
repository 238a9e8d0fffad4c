"""What a bundle calls confidential is never sent, and never shown to another project."""

import shutil

import pytest

from harness.desk import Desk
from harness.office import HEADER, Office, command, measure, note, until
from savefold import pipeline

SETTING = "confidential: true\n"
FENCED = f"---\ntype: project\n{SETTING}---\n"
STRAYS = {
    "a capital in the index's name": ("Index.md", f"---\n{SETTING}---\n"),
    "a hidden suffix": ("project.md.txt", FENCED),
    "Notepad's Unicode": ("project.md.txt", FENCED.encode("utf-16")),
    "a YAML file": ("project.yaml", SETTING),
    "a JSON file": ("settings.json", '{"name": "x", "confidential": true}'),
    "no type": ("project.md", f"---\n{SETTING}---\n"),
    "a misspelt type": ("main.md", f"---\ntype: projekt\n{SETTING}---\n"),
    "a heading first": ("project.md", f"# Road\n\n{FENCED}"),
    "no fences": ("project.md", f"type: project\n{SETTING}"),
    "below the fence": ("project.md", note("project", SETTING)),
    "under facts": ("project.md", note("project", facts={"confidential": True})),
    "broken frontmatter": ("about.md", f"---\ntitle: a: b\n{SETTING}---\n"),
    "bold": ("project.md", note("project", "- **Confidential:** yes")),
    "a table": ("project.md", note("project", "| Key | Value |\n|---|---|\n| Confidential | Yes |")),
    "a comment": ("index.md", "Start here. <!-- confidential: true -->"),
    "another key": ("project.md", note("project", confidentiality="high")),
    "another value": ("project.md", note("project", classification="Strictly confidential")),
    "a tag": ("project.md", note("project", tags=["roads", "confidential"])),
    "a heading": ("project.md", note("project", "# CONFIDENTIAL - do not distribute")),
    "a sentence": ("notes/intro.md", "Remember that this project is strictly confidential."),
    "the log": ("log.md", f"---\n{SETTING}---\n"),
}
PROSE = (
    note("project", "We use a confidential supplier.\nConfidential talks go on, as the\nprice is high."),
    note("project", "Confidentiality: see the contract.\n\n## Confidentiality\n", confidential=False),
    note("project", "confidential: false\n\nWrite `confidential: true` to hide a note."),
    note("project", confidentiality="public", facts={"confidential": False, "confidence": "high"}),
    note("project", "# Confidential\n", confidential=False),
)


@pytest.fixture
def desk(tmp_path, provider):
    return Desk(tmp_path, provider)


@pytest.mark.parametrize(("file", "text"), STRAYS.values(), ids=STRAYS)
def test_a_setting_in_the_wrong_place_sends_nothing_and_asks(desk, provider, file, text):
    desk.project()
    desk.write(f"bundles/road/{file}", text)
    desk.run()
    command("ask", "road", "gravel", "--root", desk.root)
    assert provider.bodies == []
    questions = desk.packet()["baseline"]["questions"]
    assert any(one["file"] == file and "confidential" in one["message"] for one in questions)


@pytest.mark.parametrize("text", PROSE, ids=range(len(PROSE)))
def test_prose_about_secrets_stops_nothing(desk, text):
    desk.project(project=text)
    assert desk.calls() > 0
    assert (desk.packet()["status"], desk.packet()["confidential"]) == ("complete", False)


def test_a_stamped_cost_file_is_read_but_not_sent_until_the_author_says(desk):
    desk.project(costs=f"CONFIDENTIAL,,,,,\n{HEADER}05.2,Stone,4300,m3,215,924500\n", less=measure())
    assert (desk.calls(), len(desk.proposals())) == (0, 1)
    assert "costs.csv is marked confidential" in desk.notices()
    desk.write("bundles/road/project.md", note("project", confidential=False))
    assert desk.calls() > 0


def test_a_footer_in_a_suppliers_mail_stops_no_proposal(desk):
    desk.project(costs=f"{HEADER}05.2,Confidential high-security shredding,4300,kg,2,8600\n", less=measure())
    assert desk.calls() > 0
    desk.write("bundles/road/mail.txt", "Thanks.\n\nCONFIDENTIAL: This mail is for its addressee.\n")
    assert (desk.calls(), len(desk.proposals())) == (0, 1)


def written_about(office, project, *words):
    """The files that show one project, and hold one of the words."""
    folders = (office.root / "outbox" / project, office.root / "bundles" / project / "verdicts")
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path.name for path in files if any(word in path.read_text().lower() for word in words)]


def with_prices(office, name="Zebra Bridge", file="history"):
    head = "date,project,description,unit,quantity,price\n"
    rows = "".join(f"2024-0{n}-01,Job {n},Stone,m3,{4000 + n},{100 + n}\n" for n in range(1, 8))
    office.write("shared/prices/public.csv", head + rows)
    office.write(f"shared/prices/{file}.csv", f"{head}2024-09-01,{name},Stone,m3,4300,93.77\n")


def close(office, text=None):
    office.write("bundles/zebra/project.md", text or note("project", title="Zebra Bridge", confidential=True))


@pytest.mark.parametrize("name", ["zebra", "ZEBRA-BRIDGE", "Zebra Bridge phase 2"])
def test_a_confidential_project_is_no_comparable_even_if_it_is_seen_last(tmp_path, name):
    office = Office(tmp_path)
    with_prices(office, name, file="zebra-2024")
    office.project()
    office.project("zebra")
    close(office)
    office.run()
    assert "7 other projects" in office.proposal("Check the price of Stone")["workings"]
    assert written_about(office, "road", "zebra", "93.77") == []


def test_a_pass_over_one_project_heeds_a_secret_that_no_run_has_seen(tmp_path):
    office = Office(tmp_path)
    with_prices(office)
    office.project()
    office.project("zebra")
    close(office)
    assert office.run("road") == ["road"]
    assert "7 other projects" in office.proposal("Check the price of Stone")["workings"]
    assert written_about(office, "road", "zebra", "93.77") == []


def test_an_uncited_price_does_not_stay_as_the_lowest_once_it_is_confidential(tmp_path):
    office = Office(tmp_path)
    rows = "".join(f"2024-05-{n:02},Job {n},Stone,m3,{4000 + n},{100 + n}\n" for n in range(1, 29))
    head = "date,project,description,unit,quantity,price\n2021-01-01,zebra,Stone,m3,900,93.77\n"
    office.write("shared/prices/all.csv", head + rows)
    office.project()
    office.project("zebra")
    office.run()
    assert office.judge(office.proposal("Check the price of Stone")) == "promoted"
    assert (written_about(office, "road", "zebra"), bool(written_about(office, "road", "93.77"))) == (
        [],
        True,
    )
    close(office)
    office.run()
    assert written_about(office, "road", "93.77") == []


def test_the_daemon_never_cites_a_confidential_project_that_arrives_with_its_prices(tmp_path):
    office = Office(tmp_path)
    office.project()
    office.run()
    with office.daemon():
        office.write("bundles/road/diary.md", "The daemon is up.")
        until(lambda: office.packet()["run"].startswith("00002"))
        close(office)
        with_prices(office)
        until(lambda: "Check the price" in str(office.packet()) and (tmp_path / "outbox/zebra").exists())
    # A run that had cited it would have been written again, with its workings withheld.
    assert written_about(office, "road", "zebra", "93.77", "withheld") == []


@pytest.mark.parametrize("closing", [None, f"# Zebra\n{FENCED}"])
def test_a_cited_project_that_turns_confidential_leaves_the_others_files(tmp_path, closing):
    office = Office(tmp_path)
    with_prices(office, "zebra")
    office.project()
    office.project("zebra")
    office.run()
    assert office.judge(office.proposal("Check the price of Stone")) == "promoted"
    approved = office.packet()["totals"]["approved"]
    assert len(written_about(office, "road", "zebra")) > 5

    close(office, closing)
    office.run()
    assert written_about(office, "road", "zebra", "93.77") == []
    assert (office.packet()["totals"]["approved"], len(office.promoted())) == (approved, 1)
    assert office.status()["health"]["remarks"] == []
    assert command("audit", "--root", office.root)[0] == 0

    shutil.rmtree(office.root / "bundles/zebra")
    office.write("bundles/road/diary.md", "A new run.")
    office.run()
    assert written_about(office, "road", "zebra", "93.77") == []


@pytest.mark.parametrize("what", ["the project", "the note"])
def test_a_quoted_verdict_that_turns_confidential_leaves_the_others_files(desk, provider, what):
    desk.project("zebra", less=measure("Okapi stone", kind="reuse"))
    desk.run()
    desk.judge(desk.proposal("Okapi stone", "zebra"), "rejected", expert="quagga", rationale="Tapir says no.")
    desk.project(less=measure(kind="reuse"))
    desk.run()
    desk.judge(desk.proposal())
    words = ("zebra", "okapi", "quagga", "tapir")
    assert {"packet.json", "usage.json", "provenance.json"} <= set(written_about(desk, "road", *words))

    if what == "the project":
        close(desk)
    else:
        desk.write("bundles/zebra/less.md", measure("Okapi stone", kind="reuse", confidential=True))
    desk.run()
    assert written_about(desk, "road", *words) == []
    provider.bodies.clear()
    desk.edit()
    assert desk.calls() > 0
    assert not any(word in body.lower() for body in provider.bodies for word in words)


def test_a_project_whose_run_fails_as_it_turns_confidential_is_still_withheld(tmp_path, monkeypatch):
    def fails_on_zebra(inputs, *more, real=pipeline.run):
        if inputs.sources.project == "zebra":
            raise ValueError
        return real(inputs, *more)

    office = Office(tmp_path)
    with_prices(office)
    office.project()
    office.write("bundles/zebra/project.md", note("project", title="Zebra Bridge"))
    office.run()
    assert written_about(office, "road", "zebra")
    # A daemon that is running looks ahead only at new projects.
    monkeypatch.setattr("savefold_daemon.watch.dispatcher.note_secrets", lambda *arguments: [])
    monkeypatch.setattr(pipeline, "run", fails_on_zebra)
    close(office)
    office.run()
    assert (office.packet("zebra")["status"], written_about(office, "road", "zebra")) == ("failed", [])


@pytest.mark.parametrize("file", ["project.md", "settings.json"])
@pytest.mark.parametrize("words", ["vertraulich: ja", "confidential: true"])
def test_a_pass_over_one_project_heeds_a_secret_that_is_written_astray(tmp_path, file, words):
    office = Office(tmp_path)
    with_prices(office, "zebra")
    office.project()
    office.project("zebra")
    office.write(f"bundles/zebra/{file}", words)
    office.run("road")
    early = written_about(office, "road", "zebra")
    office.run()
    assert (early, written_about(office, "road", "zebra")) == ([], [])
