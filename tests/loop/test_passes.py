"""What one pass runs, and what it leaves in the outbox."""

import hashlib
import json
import os
import shutil
import stat

import jsonschema
import pytest
from markdown_it import MarkdownIt

from harness.office import COSTS, HEADER, command, measure, note, reported
from savefold import __version__, pipeline
from savefold.bundle.concept import parse_concept
from savefold_daemon.cli.schemas import schemas
from savefold_daemon.workspace import BUILT_IN


def record(office, name, project="road"):
    run = office.packet(project)["run"]
    return json.loads((office.root / "outbox" / project / "runs" / run / f"{name}.json").read_text())


def test_only_changed_projects_run(office):
    office.project("a")
    office.project("b")
    assert office.run() == ["a", "b"]
    assert office.run() == []
    office.write("bundles/a/costs.csv", COSTS)
    for temporary in (
        ".#a.md",
        "~$costs.csv",
        ".~lock.costs.csv#",
        "less.md~",
        ".less.md.swp",
        "4913",
        "Thumbs.db",
    ):
        office.write(f"bundles/a/{temporary}", "x")
    office.write("bundles/b/note.md", "New.")
    assert office.run() == ["b"]


def test_run_takes_named_projects(office):
    office.project("a")
    office.project("b")
    assert office.run("b") == ["b"]
    assert office.run() == ["a"]
    code, printed = command("run", "c", "--root", office.root)
    assert code == 2
    assert "no project `c`" in printed


def test_a_project_that_is_asked_for_learns_from_verdicts_elsewhere(office):
    for name in ("road", "other"):
        office.project(name, less=measure(kind="thinner-base"))
    office.run()
    office.judge(office.proposal(), "rejected")
    assert (office.run(), office.packet("other")["lessons"]) == ([], [])
    assert office.run("other") == ["other"]
    assert office.packet("other")["lessons"]
    assert office.run("other") == []


def test_an_error_is_one_json_document_where_json_was_asked_for(office):
    for words in (["inspect", office.root / "missing"], ["plan", "--root", office.root]):
        code, report = reported(*words)
        assert (code, list(report)) == (2, ["error"])


def test_one_broken_bundle_never_stops_the_others(office, monkeypatch):
    for name in ("asks", "faulty", "sound"):
        office.project(name)
    office.write("bundles/asks/project.md", "---\ntype: project\nstage: [\n---\n")
    real = pipeline.run
    monkeypatch.setattr(
        pipeline,
        "run",
        lambda inputs, *more: 1 / 0 if inputs.sources.project == "faulty" else real(inputs, *more),
    )
    assert command("run", "--root", office.root)[0] == 1
    statuses = [office.packet(name)["status"] for name in ("asks", "faulty", "sound")]
    assert statuses == ["needs_input", "failed", "complete"]
    assert office.packet("asks")["proposals"] == []
    for name in ("asks", "faulty"):
        assert record(office, "result", name)["status"] != "complete"
        assert record(office, "usage", name)["usd"] == 0


def test_an_id_follows_its_own_lines_only_and_what_goes_away_says_why(office):
    office.project()
    office.run()
    first = office.proposal()["id"]
    office.write("bundles/road/costs.csv", HEADER + "05.2,Stone,4300.0,m3,215.00,924500\n09,Seed,1,kg,5,5\n")
    office.run()
    assert [proposal["id"] for proposal in office.proposals()] == [first]
    office.write("bundles/road/costs.csv", HEADER + "05.2,Stone,4000,m3,215,860000\n")
    office.run()
    [new], [old] = office.proposals(), office.proposals(state="withdrawn")
    assert (old["id"], old["state_reason"]) == (
        first,
        f"Its cost lines changed. It is replaced by {new['id']}.",
    )
    (told,) = (change for change in office.packet()["changes"] if new["title"] in change)
    assert "has a new version" in told
    assert [path.stem for path in (office.root / "outbox/road/verdict-templates").iterdir()] == [new["id"]]


def test_a_removed_project_withdraws_its_proposals_and_can_come_back(office, tmp_path):
    office.project()
    office.run()
    shutil.move(office.root / "bundles/road", tmp_path / "aside")
    assert office.run() == ["road"]
    assert "no longer in bundles/" in office.proposals(state="withdrawn")[0]["state_reason"]
    assert (office.run(), office.status()["projects"]) == ([], [])
    shutil.move(tmp_path / "aside", office.root / "bundles/road")
    assert (office.run(), len(office.proposals())) == (["road"], 1)


def test_a_constraint_on_an_unknown_line_is_a_question(office):
    office.project(less=measure(), keep=note("constraint", lines=["5.2"], protected=True))
    office.run()
    assert "keep.md: no cost line has the id `5.2`" in office.packet()["baseline"]["questions"][0]["message"]


def test_inspect_asks_what_a_run_would(office):
    office.project(keep=note("constraint", lines="5.2"), less=note("measure", efects=[]))
    code, report = reported("inspect", office.root / "bundles/road")
    assert (code, [question["file"] for question in report["questions"]]) == (1, ["keep.md", "less.md"])


def test_a_rejected_measure_is_no_proposal(office):
    office.project(greedy=measure(reduction=0.9))
    office.run()
    packet = office.packet()
    assert (packet["proposals"], packet["combined_saving"]) == ([], {})
    assert "exceeds the ceiling" in packet["rejections"][0]["reason"]


def test_the_same_input_gives_the_same_packet_with_its_provenance(office, tmp_path):
    twin = type(office)(tmp_path / "twin")
    for each in (office, twin):
        each.project(less=measure(reduction={"low": 0.05, "likely": 0.1, "high": 0.2}))
        each.run()
    assert {**office.packet(), "at": ""} == {**twin.packet(), "at": ""}
    provenance = record(office, "provenance")
    assert provenance["inputs"]["costs.csv"] == hashlib.sha256(COSTS.encode()).hexdigest()
    assert (provenance["seed"], provenance["versions"]["savefold"]) == (1, __version__)
    assert provenance["citations"][office.proposal()["id"]][0]["row"] == 3


def test_views_come_back_from_the_ledger_without_a_new_run(office):
    office.project()
    office.run()
    file = office.drop(office.proposal())
    office.run()
    before = (office.packet(), office.runs(), office.promoted(), office.receipt(file))
    shutil.rmtree(office.root / "outbox")
    shutil.rmtree(office.root / "bundles/road/verdicts")
    (office.root / "inbox" / f"{file}.receipt.txt").unlink()
    assert office.run() == []
    assert (office.packet(), office.runs(), office.promoted(), office.receipt(file)) == before


def test_all_that_is_written_is_readable_by_the_group(office):
    office.project()
    mask = os.umask(0o077)
    try:
        office.run()
        file = office.drop(office.proposal())
        office.run()
    finally:
        os.umask(mask)
    folders = [office.root / "outbox", office.root / "bundles/road/verdicts"]
    written = [
        office.root / "inbox" / f"{file}.receipt.txt",
        *folders,
        *(p for f in folders for p in f.rglob("*")),
    ]
    assert [path for path in written if not path.stat().st_mode & stat.S_IRGRP] == []


def test_peoples_files_are_left_as_they_are(office):
    office.project()
    office.run()
    office.drop(office.proposal())
    office.write("inbox/broken.json", "{")
    theirs = [
        path for top in ("bundles", "inbox") for path in (office.root / top).rglob("*") if path.is_file()
    ]
    before = [(path.read_bytes(), path.stat().st_ctime_ns) for path in theirs]
    office.run()
    assert [(path.read_bytes(), path.stat().st_ctime_ns) for path in theirs] == before


def test_users_text_stays_text_in_markdown(office):
    title = "<script>x</script> [link](https://example.org) | a\n# b\n---\nc"
    office.project(less=measure(title))
    office.run()
    pages = [(office.root / "outbox/road/packet.md").read_text()]
    office.judge(office.proposal(title), rationale=title, expert="a\n---\nb")
    for path in (office.root / "bundles/road/verdicts").glob("*.md"):
        pages.append(parse_concept(path.name, path.read_text()).body)
    for page in pages:
        html = MarkdownIt().enable("table").render(page)
        assert "&lt;script&gt;" in html
        assert not any(markup in html for markup in ("<script", 'href="https', "<h1>b", "<hr", "human:"))


def test_the_schemas_are_current_and_describe_what_is_written(office):
    for name, text in schemas().items():
        assert (BUILT_IN / "shared/schemas" / name).read_text() == text, "run `make schemas`"
    command("init", "--examples", "--root", office.root)
    office.run()
    for path in office.root.glob("outbox/*/packet.json"):
        jsonschema.validate(json.loads(path.read_text()), json.loads(schemas()["packet.schema.json"]))
    assert {project["status"] for project in office.status()["projects"]} == {"complete"}


def test_init_overwrites_nothing(office):
    mine = [office.write(path, "mine") for path in ("savefold.yaml", "bundles/fv42-road/costs.csv")]
    assert command("init", "--examples", "--root", office.root)[0] == 0
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert os.listdir(office.root / "bundles/fv42-road") == ["costs.csv"]


@pytest.mark.parametrize("name", ["run", "watch", "check", "status"])
def test_an_unknown_setting_is_an_error_that_suggests_the_key(office, name):
    office.settings(minimum_savings=5)
    code, printed = command(name, "--root", office.root)
    assert code == 2
    assert "savefold.yaml: unknown key `minimum_savings` (did you mean `minimum_saving`?)" in printed


def test_a_project_that_broken_shared_data_holds_back_is_said_not_to_have_run(office):
    office.project()
    office.write("shared/catalogue/ours.yaml", "kinds: [")
    code, printed = command("run", "--root", office.root)
    assert code == 2 and ": not run yet." in printed and "packet.md" not in printed


def test_the_real_roads_all_get_a_packet_and_one_is_promoted(office, data):
    shutil.copytree(data / "roads/bundles", office.root / "bundles", dirs_exist_ok=True)
    for folder in (office.root / "bundles", *(office.root / "bundles").iterdir()):
        folder.chmod(0o755)
    office.write("shared/prices/prices.csv", (data / "roads/prices.csv").read_bytes())
    names = office.run()
    packets = [office.packet(name) for name in names]
    assert len(packets) == 179
    assert sum(packet["baseline"]["line_count"] for packet in packets) == 16_256
    assert round(sum(packet["baseline"]["total"] for packet in packets) / 1e6, 1) == 868.0
    proposal = next(p for packet in packets for p in packet["proposals"] if p["gate"] == "allow")
    assert office.judge(proposal) == "promoted"
    assert office.promoted(proposal["project"]) == [proposal["id"]]


def test_the_list_of_changes_quotes_a_title_as_it_was_written(office):
    title = "We now revise the stone"
    office.project(less=measure(title))
    office.run()
    office.judge(office.proposal(title), "revise")
    assert office.packet()["changes"] == [f'"{title}" is up for revision.']
