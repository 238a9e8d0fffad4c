"""A workspace as commit 706a23c stored it opens whole. `make.py` shows what it holds.

These tests go through commands and files alone, so that they outlive any change to the ledger.
"""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from harness.desk import Desk
from harness.office import HEADER, command, note, reported

with tarfile.open(Path(__file__).with_name("706a23c.tar.xz")) as archive:
    STORED = {file.name.removeprefix("./"): archive.extractfile(file).read() for file in archive}

HEAD = "ca641fe9da14f8d628bfe606268f5852efad6d92f906f6a7176d4271b3d03e45"
PROJECTS = ("hall", "road", "shed", "yard")
STATES = {
    "Check the price of Kerb": "approved",
    "Correct an amount above quantity x price: Signs": "approved",
    "Less carpet": "approved",
    "Less turf": "approved",
    "Less stone": "realised",
    "Less fence": "rejected",
    "Less benches": "deferred",
    "Less bins": "held",
    "Less planters": "approved",  # by the verdict that waits in the inbox
    "Thinner gravel": "open",  # the model's
}


def stored(path):
    return json.loads(STORED[path])


ISSUED = {p["title"]: p for name in PROJECTS for p in stored(f"outbox/{name}/packet.json")["proposals"]}


def unpack(folder, provider):
    """Each file gets a new time and owner, as when a workspace is moved to another machine."""
    office = Desk(folder, provider)
    for path, content in STORED.items():
        office.write(path, content).chmod(0o644)
    office.configure()
    return office


def edit(office):
    """Edits each project, and leaves alone each line that a verdict is about."""
    for name in PROJECTS:
        office.write(f"bundles/{name}/diary.md", note("note", "The site was visited."))
    for name in ("hall", "road"):
        header, *rows = STORED[f"bundles/{name}/costs.csv"].splitlines(keepends=True)
        office.write(f"bundles/{name}/costs.csv", b"".join([header, *reversed(rows)]))


@pytest.fixture
def untouched(tmp_path, provider):
    return unpack(tmp_path, provider)


@pytest.fixture(params=["as stored", "edited before the first pass", "edited after it"])
def office(request, untouched):
    """The workspace after today's code has made a pass over it."""
    if request.param == "edited after it":
        untouched.run()
    if request.param != "as stored":
        edit(untouched)
    assert reported("run", "--root", untouched.root)[0] == 0
    return untouched


def audit(office, *arguments):
    code, report = reported("audit", *arguments, "--root", office.root)
    assert (code, report["ok"]) == (0, True), report
    return report


def lessons(office):
    """The verdicts that lessons cite."""
    sources = (
        s for lesson in reported("lessons", "--root", office.root)[1]["lessons"] for s in lesson["sources"]
    )
    return {(source["title"], source["decision"], source["rationale"]) for source in sources}


def test_the_record_can_be_read_before_any_pass(untouched):
    assert audit(untouched, "--head", HEAD)["checked"] == {
        "runs": 15,
        "pruned_runs": 0,
        "verdicts": 10,
        "promotions": 5,
    }
    assert ("Less fence", "rejected", "The deer would get in.") in lessons(untouched)
    assert command("status", "--root", untouched.root)[0] == 0


def test_each_proposal_keeps_its_id_state_figures_and_verdicts(office):
    today = {p["title"]: p for name in PROJECTS for p in office.packet(name)["proposals"]}
    assert {title: proposal["state"] for title, proposal in today.items()} == STATES
    for title, issued in ISSUED.items():
        kept = ["id", "origin", "lines", "saving", "net_value", "ceiling", "realised_saving", "until"]
        kept += [] if title == "Less planters" else ["approved_saving", "verdicts"]
        assert {key: today[title][key] for key in kept} == {key: issued[key] for key in kept}
    assert (today["Less turf"]["approved_saving"], today["Less stone"]["realised_saving"]) == (25_000, 80_000)


def test_receipts_and_promoted_files_stand_and_the_pending_verdict_counts(office):
    receipts = {path: text for path, text in STORED.items() if path.endswith(".receipt.txt")}
    assert len(receipts) == 10
    for path, text in receipts.items():
        assert (office.root / path).read_bytes().split()[0] == text.split()[0], path
    assert office.word("pending.json") == "promoted"

    standing = sorted(
        ISSUED[title]["id"] for title, state in STATES.items() if state in ("approved", "realised")
    )
    assert sorted(office.promoted("hall") + office.promoted("road")) == standing
    for path, text in STORED.items():
        if Path(path).parent.name == "verdicts" and Path(path).stem in standing:
            assert (office.root / path).read_bytes() == text, path


def test_the_history_is_whole_and_goes_on(office):
    assert audit(office, "--head", HEAD)["checked"]["verdicts"] == 11
    assert lessons(office) >= {
        ("Less fence", "rejected", "The deer would get in."),
        ("Less stone", "realised", "Checked."),
        ("Less benches", "deferred", "Checked."),
        ("Less planters", "approved", "Checked."),
    }
    records = {path: text for path, text in STORED.items() if "/runs/" in path}
    assert {path: (office.root / path).read_bytes() for path in records} == records
    listed = {(name, run["run"]) for name in PROJECTS for run in audit(office, name)["runs"]}
    assert listed >= {(Path(path).parts[1], Path(path).parts[3]) for path in records}
    story = command("audit", ISSUED["Less turf"]["id"], "--root", office.root)[1]
    assert "turf.json" in story and "25,000" in story

    assert office.judge(ISSUED["Thinner gravel"]) == "promoted"
    assert office.judge(ISSUED["Less bins"], expert="second") == "promoted"
    assert office.judge(ISSUED["Less carpet"], "realised", saving=30_000) == "recorded"
    assert office.proposal("Less carpet", "hall")["realised_saving"] == 30_000
    audit(office, "--head", HEAD)


def test_derived_line_ids_and_the_remembered_header_still_hold(office):
    assert office.proposal("Less carpet", "hall")["lines"][0].startswith("line-")
    [paint] = office.packet("hall")["rejections"]
    assert (paint["title"], paint["ceiling"]) == ("Less paint", 27_000), "the constraint names a derived id"

    (office.root / "bundles/shed/answer.md").unlink()
    office.write("bundles/dock/costs.csv", "foo,bar,baz\nRope,3,400\nBuoy,5,700\n")
    office.run("dock")
    assert [office.packet(name)["baseline"]["total"] for name in ("yard", "dock")] == [16_000, 1_100]


@pytest.mark.parametrize("edited", [False, True])
def test_the_totals_are_the_stored_ones_with_the_price_check_moved_to_headroom(untouched, edited):
    (untouched.root / "inbox/pending.json").unlink()
    views = [f"outbox/{name}/packet.json" for name in PROJECTS]
    for path in (*views, "outbox/portfolio.json"):
        (untouched.root / path).unlink()
    if edited:
        edit(untouched)
    untouched.run(*PROJECTS)
    for name, path in zip(PROJECTS, views, strict=True):
        today, then = untouched.packet(name), stored(path)
        assert today["baseline"]["total"] == then["baseline"]["total"]
        assert_moved(today["totals"], then["totals"], name == "road")
        assert today["combined_saving"] == today["totals"]["combined"]
    portfolio = json.loads((untouched.root / "outbox/portfolio.json").read_bytes())
    before = stored("outbox/portfolio.json")
    for today, then in zip(portfolio["currencies"], before["currencies"], strict=True):
        # The chance of acceptance is worked out afresh.
        for opportunity in (*today["opportunities"], *then["opportunities"]):
            del opportunity["acceptance"]
            for added in ("chance_supported", "years"):
                opportunity.pop(added, None)
        for outcome in today["outcomes"]:
            assert not outcome.pop("headroom")
        assert_moved(today, then, then["currency"] == "NOK")


def assert_moved(today, then, has_the_check):
    """The price check was approved, so only the figures that hold approvals may have changed."""
    check = ISSUED["Check the price of Kerb"]["saving"]
    changed = ("approved", "combined", "ladder") if has_the_check else ()
    assert [name for name, value in then.items() if name not in changed and today[name] != value] == []
    assert bool(today["headroom"]) == has_the_check
    if has_the_check:
        assert today["headroom"]["once"]["p50"] == pytest.approx(check["p50"], rel=0.01)
        for name in ("approved", "combined"):
            assert then[name]["once"]["p50"] - today[name]["once"]["p50"] == pytest.approx(
                check["p50"], rel=0.03
            )


def test_the_stored_answer_of_the_model_is_not_paid_for_again(untouched):
    spent = untouched.usd()
    assert (untouched.calls(), untouched.calls("road")) == (0, 0)
    assert untouched.offered() == ["Thinner gravel"]
    assert untouched.usd() == spent > 0


def test_each_stored_run_replays_to_the_same_result_but_for_acceptance_and_headroom(untouched):
    runs = [f"{name}/{run}" for name in PROJECTS for run in untouched.runs(name)]
    edit(untouched)
    untouched.run()
    replays = [reported("audit", run, "--root", untouched.root)[1]["replays"][0] for run in runs]
    assert len(replays) == 15
    assert {replay["result"] for replay in replays} <= {"same", "different"}
    expected = r"\S+\.(acceptance|moved_by|lessons\.\d+\.(text|scope))\b"
    with_headroom = rf"{expected}|packet\.(totals\.|combined_saving\.|proposals is in another order)"
    for run, replay in zip(runs, replays, strict=True):
        allowed = with_headroom if run.startswith("road/") else expected
        assert [one for one in replay["differences"] if not re.match(allowed, one)] == []


def test_projects_that_are_renamed_or_copied_at_the_upgrade_are_recognised(tmp_path, provider):
    office = unpack(tmp_path / "workspace", provider)
    bundles, names = office.root / "bundles", {"hall": "road", "road": "hall", "shed": "hut", "yard": "court"}
    for name in names:
        (bundles / name).rename(bundles / f"was-{name}")
    for name, new in names.items():
        (bundles / f"was-{name}").rename(bundles / new)
    office.write("bundles/hall/diary.md", note("note", "The site was visited."))
    shutil.copytree(bundles / "hall", bundles / "template")
    office.write("bundles/template/costs.csv", HEADER + "1,Paint,10,m2,150,1500\n")
    office.run()
    found = {p["id"]: p["state"] for new in names.values() for p in office.packet(new)["proposals"]}
    assert {title: found[ISSUED[title]["id"]] for title in STATES} == STATES
    assert {project["project"] for project in office.status()["projects"]} == {*names.values(), "template"}
    assert office.promoted("template") == []
