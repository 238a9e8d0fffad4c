import base64
import hashlib
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from harness.office import COSTS, Office, command, measure, reported
from savefold import pipeline
from savefold.propose.model.consultation import Consultation, Passed
from savefold.run.inputs import Sources
from savefold.validate import evidence
from savefold.validate.measure import Candidate, Measure
from savefold_daemon.ledger import consultations, runs
from savefold_daemon.ledger.database import Blobs, connect
from savefold_daemon.ledger.upkeep import prune


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A promotion that is realised, one that is retired, a rejection, a refused file and a withdrawal."""
    office = Office(tmp_path_factory.mktemp("history"))
    spread = {"low": 0.05, "likely": 0.1, "high": 0.2}
    notes = {name: measure(name, reduction=spread) for name in ("Kept", "Retired", "Rejected", "Dropped")}
    office.project(**notes)
    office.project("bridge")
    office.run()
    office.write("inbox/broken.json", "{")
    assert office.judge(office.proposal("Kept"), file="første.json", rationale="Målt.") == "promoted"
    assert office.judge(office.proposal("Retired")) == "promoted"
    office.judge(office.proposal("Retired"), "rejected")
    office.judge(office.proposal("Rejected"), "rejected")
    office.judge(office.proposal("Kept"), "realised", saving=80_000)
    (office.root / "bundles/road/Dropped.md").unlink()
    office.run()
    return office


@pytest.fixture
def past(history, tmp_path):
    return Office(shutil.copytree(history.root, tmp_path / "copy"))


def ledger(office):
    return closing(sqlite3.connect(office.root / ".savefold/ledger.sqlite", isolation_level=None))


def tamper(office, script):
    with ledger(office) as db:
        db.create_function("edited", 1, lambda data: zlib.compress(zlib.decompress(data).replace(b"5", b"6")))
        db.executescript(script)
        assert db.total_changes


def audit(office, *arguments):
    return reported("audit", *arguments, "--root", office.root)


def test_an_untouched_ledger_verifies_and_shows_its_head(history):
    code, report = audit(history)
    with ledger(history) as db:
        count, head = db.execute("SELECT max(number), hash FROM chain").fetchone()
    assert (code, report["fault"], report["head"], report["entries"]) == (0, None, head, count)
    assert report["checked"] == {"runs": 8, "pruned_runs": 0, "verdicts": 5, "promotions": 1}
    assert head in command("audit", "--root", history.root)[1]


_FIRST_RUN = "project = 'road' AND number = 1"
TAMPERINGS = {
    "UPDATE chain SET at = '2020' WHERE number = 3": "Entry 3 of the chain",
    "UPDATE chain SET body = replace(body, 'approved', 'rejected')": "does not match its hash",
    "DELETE FROM chain WHERE number = 1": "Entry 1 of the chain has been deleted",
    "DELETE FROM chain WHERE number = 4": "Entry 4 of the chain has been deleted",
    "DELETE FROM chain": "has no entry in the chain",
    "UPDATE verdicts SET raw = CAST(replace(raw, 'lead', 'boss') AS BLOB)": "its bytes",
    "UPDATE verdicts SET body = replace(body, 'rejected', 'approved')": "its `body`",
    "UPDATE verdicts SET body = 'nonsense'": "Verdict 1 on kept",
    "UPDATE verdicts SET owner = 'someone'": "its `owner`",
    "UPDATE verdicts SET expert = 'someone'": "its `expert`",
    "UPDATE verdicts SET received = '2020'": "its `received`",
    "UPDATE verdicts SET idea = 'other' WHERE number = 4": "its `idea`",
    "UPDATE verdicts SET word = 'promoted' WHERE number = 4": "is no approval",
    "UPDATE verdicts SET word = 'promoted' WHERE number = 2": "no promotion stands",
    "UPDATE verdicts SET word = 'refused' WHERE number = 1": "no verdict is marked",
    "UPDATE inbox_entries SET verdict = 2 WHERE verdict = 3": "is taken for verdict 2",
    "UPDATE inbox_entries SET refusal = 'No.' WHERE verdict = 3": "The refusal of inbox/verdict",
    "DELETE FROM verdicts WHERE number = 3": "Verdict 3 on retired",
    "UPDATE standings SET state = 'approved' WHERE proposal LIKE 'rejected%'": "its `state`",
    "DELETE FROM standings WHERE state = 'realised'": "has gone without a withdrawal",
    "DELETE FROM standings WHERE proposal LIKE 'rejected%'": "The standing of rejected",
    """UPDATE standings SET state = 'approved', body = (SELECT json_extract(body, '$.standing') FROM chain
       WHERE kind = 'promotion' AND subject = proposal)
       WHERE proposal LIKE 'retired%'""": "no such promotion",
    f"UPDATE runs SET status = 'failed' WHERE {_FIRST_RUN}": "its `status`",
    f"UPDATE runs SET outcome = inputs WHERE {_FIRST_RUN}": "its `outcome`",
    "DELETE FROM runs WHERE project = 'bridge'": "the project's latest, has been deleted",
    "UPDATE proposals SET figures = 'other' WHERE project = 'bridge'": "its `figures`",
    "UPDATE proposals SET id = 'planted' WHERE project = 'bridge'": "Proposal planted was not issued",
    "DELETE FROM proposals WHERE project = 'bridge'": "which is open, has been deleted",
    "DELETE FROM proposals WHERE id LIKE 'kept%'": "lost the figures",
    "UPDATE blobs SET data = edited(data) WHERE digest IN (SELECT body FROM standings)": "has been changed",
    "UPDATE blobs SET data = x'00' WHERE digest IN (SELECT outcome FROM runs)": "has been changed",
    f"DELETE FROM blobs WHERE digest = '{hashlib.sha256(COSTS.encode()).hexdigest()}'": "has lost its stored",
    "INSERT INTO blobs VALUES ('stray', x'00')": "has been changed: stray",
}


@pytest.mark.parametrize(("script", "named"), TAMPERINGS.items())
def test_a_change_to_the_ledger_is_found_and_named(past, script, named):
    tamper(past, script)
    code, report = audit(past)
    assert (code, report["ok"]) == (1, False) and named in report["fault"]


def test_the_tables_reveal_a_chain_that_is_cut_off_at_any_entry(past):
    for last in range(audit(past)[1]["entries"], 0, -1):
        tamper(past, f"DELETE FROM chain WHERE number = {last}")
        assert audit(past)[0] == 1


def test_a_kept_head_reveals_a_ledger_that_was_rolled_back_whole(past, history):
    earlier = audit(past)[1]["head"]
    past.judge(past.proposal(project="bridge"))
    assert audit(past, "--head", earlier)[0] == 0
    code, report = audit(history, "--head", audit(past)[1]["head"])
    assert code == 1 and "cut short or rewritten" in report["fault"]


def test_a_proposals_story_is_told_in_order_with_each_verdicts_bytes(history):
    code, story = audit(history, history.proposal("Kept")["id"])
    issued, approval, _, _, amended = story["events"]
    dropped = history.root / "inbox/første.json"
    assert (code, story["state"]) == (0, "realised")
    assert [e["event"] for e in story["events"]] == ["issued", "verdict", "promotion", "verdict", "promotion"]
    assert (issued["saving"], issued["run"]) == (history.proposal("Kept")["saving"], history.runs()[0])
    assert base64.b64decode(approval["base64"]) == dropped.read_bytes()
    assert (approval["owner"], approval["file"]) == (dropped.owner(), "første.json")
    assert history.receipt("første.json").startswith(approval["receipt"])
    assert "realised 80,000" in amended["text"]


def test_a_story_tells_of_a_retired_promotion_and_of_a_withdrawn_proposal(history):
    retired, dropped = (audit(history, history.proposal(title)["id"])[1] for title in ("Retired", "Dropped"))
    assert (retired["state"], retired["events"][-1]["of"]) == ("rejected", "promotion")
    assert (dropped["state"], dropped["events"][-1]["of"]) == ("withdrawn", "proposal")
    printed = command("audit", dropped["proposal"], "--root", history.root)[1]
    assert "Dropped.md was removed" in printed


def test_a_story_shows_new_figures_for_the_same_proposal(past):
    past.settings(simulation={"seed": 7})
    past.run()
    events = audit(past, past.proposal(project="bridge")["id"])[1]["events"]
    assert [event["event"] for event in events] == ["issued", "new figures"]


def test_no_story_is_told_from_a_changed_record(past):
    tamper(past, "UPDATE verdicts SET owner = 'someone'")
    code, report = audit(past, past.proposal("Kept")["id"])
    assert code == 1 and "events" not in report


def test_every_run_replays_to_the_same_result_after_its_bundle_and_settings_are_gone(past):
    shutil.rmtree(past.root / "bundles/road")
    past.settings(simulation={"seed": 7})
    past.run()
    for run in past.runs():
        code, report = audit(past, run)
        assert (code, report["replays"][0]["result"]) == (0, "same")
    assert audit(past, "--replay", f"road/{run}")[0] == 0
    assert [each["project"] for each in audit(past, "--replay")[1]["replays"]] == ["bridge"]


def test_a_replay_uses_the_models_stored_answers(office, monkeypatch):
    idea = Measure(title="From the model", effects=[{"line": "03.1", "reduction": 0.1}])
    digest = pipeline.read(Sources("road", {"costs.csv": COSTS.encode()})).digest_of(["03.1"])
    passed = Passed(id="", idea="", lines_digest=digest, candidate=Candidate(measure=idea, origin="model"))
    answers = Consultation(passed=(passed,))

    def current(db, project):
        blobs = Blobs(db)
        digest = blobs.add(answers.model_dump_json())
        blobs.save()
        return digest

    office.project()
    with monkeypatch.context() as patched:
        patched.setattr(consultations, "current", current)
        office.run()
    assert office.proposal("From the model") and audit(office, office.runs()[0])[0] == 0


def test_a_replay_that_differs_names_the_difference_and_the_version_change(history, monkeypatch):
    monkeypatch.setattr(evidence, "DEFAULT_LIMIT", 0.25)
    monkeypatch.setattr(runs, "versions", lambda then=runs.versions(): {**then, "savefold": "9"})  # noqa: B008
    code, printed = command("audit", history.runs("bridge")[0], "--root", history.root)
    assert code == 1 and "ceiling was 277350.0, and is now 231125.0" in printed and "is now 9" in printed


def test_pruned_runs_verify_and_are_reported_as_pruned(past):
    past.write("bundles/bridge/less.md", measure("Other"))
    [first], replaced = past.runs("bridge"), past.proposal(project="bridge")["id"]
    past.run()
    with closing(connect(past.root / ".savefold/ledger.sqlite")) as db:
        prune(db, past.root / "outbox/bridge", "bridge", 1)
        prune(db, past.root / "outbox/road", "road", 6)
    code, report = audit(past)
    assert code == 0 and report["checked"]["pruned_runs"] > 1
    assert audit(past, first)[1]["replays"][0]["result"] == "pruned"
    assert [run["pruned"] for run in audit(past, "bridge")[1]["runs"]] == [True, False]
    assert "pruned" in audit(past, replaced)[1]["events"][0]["text"]
    assert audit(past, "--replay")[0] == audit(past, past.proposal("Kept")["id"])[0] == 0


@pytest.mark.parametrize("name", ["nothing", "road/00099-0", '"', "a.b[0]", "\udcff", ""])
def test_an_unknown_name_is_a_usage_error(history, name):
    code, printed = command("audit", name, "--root", history.root)
    assert code == 2 and "Copy the id" in printed
