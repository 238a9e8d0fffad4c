"""A project is renamed, copied, closed, archived, removed and dropped."""

import getpass
import json
import shutil

import pytest

from harness.desk import Desk
from harness.office import COSTS, HEADER, command, measure, note, reported, until
from harness.provider import idea, opens, proposes

OTHER_COSTS = HEADER + "05.2,Paint,10,m2,150,1500\n"
DECIDED = {"Less stone": "realised", "Less gravel": "rejected"}


def folder(office, name):
    return office.root / "bundles" / name


def move(office, old, new):
    folder(office, new).parent.mkdir(parents=True, exist_ok=True)
    folder(office, old).rename(folder(office, new))


def copy(office, old, new):
    shutil.copytree(folder(office, old), folder(office, new))


def remove(office, name):
    shutil.rmtree(folder(office, name))


def copy_and_delete(office, old, new):
    copy(office, old, new)
    remove(office, old)


def copy_and_delete_later(office, old, new):
    copy(office, old, new)
    office.run()
    remove(office, old)


def delete_and_copy_file_by_file(office, old, new):
    away = office.root / "away"
    folder(office, old).rename(away)
    for path in sorted(path for path in away.rglob("*") if path.is_file()):
        office.run()
        office.write(f"bundles/{new}/{path.relative_to(away)}", path.read_bytes())


def leave_verdicts_behind(office, old, new):
    shutil.copytree(folder(office, old), folder(office, new), ignore=shutil.ignore_patterns("verdicts"))
    for path in folder(office, old).glob("*.*"):
        path.unlink()


def states(office, project):
    return {p["title"]: p["state"] for p in office.packet(project)["proposals"] if p["state"] != "withdrawn"}


def portfolio(office):
    return json.loads((office.root / "outbox/portfolio.json").read_bytes())


def rows(office):
    return {row["project"]: row for row in portfolio(office)["projects"]}


def realised(office):
    return sum(totals["realised"].get("once", 0) for totals in portfolio(office)["currencies"])


def published(office):
    outbox = office.root / "outbox"
    return {str(path.parent.relative_to(outbox)) for path in outbox.rglob("packet.json")}


def is_sound(office):
    return reported("audit", "--replay", "--root", office.root)[0] == 0


@pytest.fixture
def judged(office):
    """`road` has an outcome and a rejection. `other` keeps bundles/ from looking like a dropped share."""
    office.project(less=measure(), gravel=measure("Less gravel", "03.1"))
    office.project("other", HEADER + "1,Sand,10,t,10,100\n", diary=note("note"))
    office.run()
    office.drop(office.proposal("Less gravel"), "rejected")
    office.judge(office.proposal())
    office.judge(office.proposal(), "realised", saving=80_000)
    assert states(office, "road") == DECIDED
    return office


@pytest.mark.parametrize(
    "rename", [move, copy_and_delete, copy_and_delete_later, delete_and_copy_file_by_file]
)
def test_a_renamed_project_keeps_everything_under_its_new_name(judged, rename):
    before, promoted = judged.proposal(), judged.promoted()
    rename(judged, "road", "Road")
    judged.run()
    assert states(judged, "Road") == DECIDED
    after = judged.proposal(project="Road")
    assert (after["id"], after["saving"], after["project"]) == (before["id"], before["saving"], "Road")
    assert judged.promoted("Road") == promoted
    assert published(judged) == rows(judged).keys() == {"Road", "other"}
    assert [outcome["project"] for outcome in portfolio(judged)["currencies"][0]["outcomes"]] == ["Road"]
    assert [project["project"] for project in judged.status()["projects"]] == ["Road", "other"]
    assert "in Road" in command("lessons", "Road", "--root", judged.root)[1]
    assert "Moved from road to Road" in command("audit", "Road", "--root", judged.root)[1]
    assert is_sound(judged)
    assert judged.run() == []


def test_a_rename_that_leaves_verdicts_behind_is_followed(judged):
    leave_verdicts_behind(judged, "road", "street")
    judged.run()
    assert states(judged, "street") == DECIDED
    assert (realised(judged), judged.promoted("road")) == (80_000, [])


@pytest.mark.parametrize("rename", [move, copy_and_delete, copy_and_delete_later])
def test_a_first_verdict_counts_although_its_project_was_renamed_meanwhile(office, rename):
    office.project()
    office.run()
    seen = office.proposal()
    rename(office, "road", "street")
    file = office.drop(seen)
    office.run()
    assert office.word(file) == "promoted"
    assert "bundles/street/verdicts/" in office.receipt(file)
    assert "road" not in office.receipt(file)
    assert office.promoted("street") == [seen["id"]]


@pytest.mark.parametrize("rename", [move, copy_and_delete])
def test_two_projects_swap_names(judged, rename):
    judged.write("outbox/road/my notes.txt", "Mine.")
    for old, new in (("road", "spare"), ("other", "road"), ("spare", "other")):
        rename(judged, old, new)
    judged.run()
    assert (states(judged, "other"), states(judged, "road")) == (DECIDED, {})
    assert rows(judged).keys() == {"road", "other"}
    assert (judged.root / "outbox/other/my notes.txt").exists()
    assert is_sound(judged)


def test_the_running_daemon_follows_a_project_through_its_life(judged):
    judged.settings(scan_seconds=3600)
    with judged.daemon():
        until(lambda: judged.status()["health"]["running"])
        for rename, old, new in ((move, "road", "~street"), (copy_and_delete, "~street", "archive/lane")):
            rename(judged, old, new)
            until(lambda new=new: judged.packet(new)["project"] == new and states(judged, new) == DECIDED)
        remove(judged, "archive/lane")
        until(lambda: rows(judged).get("archive/lane", {}).get("life") == "removed")
        assert command("drop", "lane", "--root", judged.root)[0] == 0
        until(lambda: rows(judged).keys() == published(judged) == {"other"})


def test_a_rename_asks_the_model_nothing_and_a_closed_project_is_not_consulted(tmp_path, provider):
    desk = Desk(tmp_path / "workspace", provider)
    desk.project()
    provider.proposer = [opens("geology.md"), proposes(idea())]
    assert desk.calls()
    copy_and_delete(desk, "road", "street")
    assert desk.calls() == 0
    assert states(desk, "street") == {"Thinner gravel": "open"}
    desk.write("bundles/street/project.md", note("project", stage="closed"))
    assert desk.calls() == 0


def test_a_renamed_project_is_still_not_compared_with_its_own_prices(office):
    history = "project,date,description,unit,quantity,price\n"
    history += "".join(f"{name},2024-01-01,Stone,m3,4000,100\n" for name in "abcdefghij")
    history += "road,2024-06-01,Stone,m3,4300,110\n"
    office.write("shared/prices/history.csv", history)
    office.project(diary=note("note"))
    office.run()
    (before,) = office.proposals()
    move(office, "road", "street")
    assert office.run("street") == ["street"]
    assert office.proposals("street") == [{**before, "project": "street"}]
    copy(office, "street", "lane")
    office.run()
    assert office.proposals("lane")[0]["evidence"] != before["evidence"]


def test_a_copy_starts_afresh_and_shows_no_promotion(judged):
    copy(judged, "road", "a-new-road")
    judged.run()
    assert (states(judged, "road"), set(states(judged, "a-new-road").values())) == (DECIDED, {"open"})
    assert [path.name for path in folder(judged, "a-new-road/verdicts").iterdir()] == [".copied"]
    judged.write("bundles/a-new-road/costs.csv", COSTS + "07.1,Signs,10,pcs,100,1000\n")
    judged.run()
    remove(judged, "road")
    judged.run()
    assert set(states(judged, "a-new-road").values()) == {"open"}
    assert judged.judge(judged.proposal(project="a-new-road")) == "promoted"
    assert (realised(judged), len(judged.promoted("a-new-road"))) == (80_000, 1)


def test_of_two_folders_with_one_identity_the_one_that_was_moved_is_the_original(judged):
    move(judged, "road", "street")
    copy(judged, "street", "road")
    judged.run()
    assert (states(judged, "street"), set(states(judged, "road").values())) == (DECIDED, {"open"})


@pytest.mark.parametrize("seen_missing", [False, True])
def test_an_unrelated_project_under_an_old_name_inherits_nothing(judged, seen_missing):
    remove(judged, "road")
    if seen_missing:
        judged.run()
    judged.project(costs=OTHER_COSTS, less=measure(), gravel=measure("Less gravel", "05.2"))
    judged.run()
    assert {p["state"] for p in judged.packet()["proposals"]} == {"open"}
    assert not folder(judged, "road/verdicts").exists()
    assert rows(judged)["road (removed)"]["realised"] == {"once": 80_000}
    assert "`road (removed)`" in command("drop", "road", "--root", judged.root)[1]
    assert is_sound(judged)


@pytest.mark.parametrize("costs", [COSTS, OTHER_COSTS])
@pytest.mark.parametrize("deleted", [False, True])
def test_deleting_verdicts_or_replacing_the_costs_resets_nothing(judged, deleted, costs):
    identity = folder(judged, "road/verdicts/identity.txt").read_text()
    if deleted:
        remove(judged, "road/verdicts")
    judged.write("bundles/road/costs.csv", costs)
    judged.run()
    assert rows(judged)["road"]["realised"]
    assert folder(judged, "road/verdicts/identity.txt").read_text() == identity


def test_a_folder_that_is_replaced_by_its_next_revision_without_verdicts_is_the_same_project(judged):
    remove(judged, "road")
    revised = COSTS.replace("180,558000", "190,589000") + "07.1,Signs,10,pcs,100,1000\n"
    judged.project(costs=revised, less=measure(), gravel=measure("Less gravel", "03.1"))
    judged.run()
    assert states(judged, "road") == DECIDED


def test_a_conflict_copy_of_a_folder_is_named_and_never_counted(judged):
    before = portfolio(judged)
    marks = (
        " (conflicted copy)",
        " (Ann's conflicted copy 2027-01-04)",
        ".sync-conflict-20270104-101010-ABCDEFG",
        "_conflict-20270104-101010",
        "_NAS_Jan-04-101010-2027_Conflict",
        "-DESKTOP-4K2J9QX",
        " [conflicted]",
        ".Conflict2",
        "(Conflict_ann_2027-01-04-10-10-10)",
    )
    for mark in marks:
        copy(judged, "road", f"road{mark}")
    judged.run()
    assert portfolio(judged) == before
    assert sum("conflict copy" in remark for remark in judged.status()["health"]["remarks"]) == len(marks)


def test_a_folder_that_is_named_as_a_copy_counts_once_it_has_a_name_or_costs_of_its_own(judged):
    before, names = portfolio(judged), ("road (1)", "road - Copy", "road-LAPTOP", "Copy of road", "other (2)")
    for name in names:
        copy(judged, "other" if "other" in name else "road", name)
    judged.write("bundles/road-LAPTOP/costs.csv", COSTS + "07.1,Signs,10,pcs,100,1000\n")
    judged.run()
    assert portfolio(judged) == before
    assert sum("named as a copy" in remark for remark in judged.status()["health"]["remarks"]) == len(names)

    move(judged, "road - Copy", "road-copy")
    judged.write("bundles/road (1)/costs.csv", OTHER_COSTS)
    move(judged, "road", "archive/road")
    judged.run()
    assert rows(judged).keys() == {"archive/road", "road-copy", "road (1)", "other"}
    assert (states(judged, "archive/road"), set(states(judged, "road-copy").values())) == (DECIDED, {"open"})


def test_a_copy_that_arrives_file_by_file_stops_counting_and_takes_over_if_it_is_kept(judged):
    judged.write("bundles/road (1)/less.md", measure())
    judged.run()
    shutil.copytree(folder(judged, "road"), folder(judged, "road (1)"), dirs_exist_ok=True)
    judged.run()
    assert rows(judged).keys() == {"road", "other"}
    remove(judged, "road")
    judged.run()
    assert (rows(judged).keys(), states(judged, "road (1)")) == ({"road (1)", "other"}, DECIDED)


def test_a_project_with_verdicts_is_no_copy_whatever_its_name(judged):
    judged.project("lane")
    judged.run()
    move(judged, "road", "lane-EAST")
    for _ in range(2):
        judged.run()
        assert states(judged, "lane-EAST") == DECIDED


def test_the_archive_may_be_sorted_into_folders(judged):
    judged.write("bundles/archive/bridge/costs/2024/costs.csv", OTHER_COSTS)
    judged.write("bundles/archive/2019/costs.csv", OTHER_COSTS)
    for shelf in ("2025", "roads"):
        folder(judged, f"archive/{shelf}").mkdir()
    judged.run()
    move(judged, "road", "archive/roads/road")
    move(judged, "other", "archive/2025/other")
    judged.run()
    names = {f"archive/{name}" for name in ("bridge", "2019", "roads/road", "2025/other")}
    assert rows(judged).keys() == published(judged) == names
    assert (realised(judged), command("audit", "road", "--root", judged.root)[0]) == (80_000, 0)


def test_unusual_names_are_projects(office):
    names = ["centre (conflict zone)", "conflict-centre", "new-desktop-rollout", "~old"]
    for name in [*names, ".hidden", "~$lock"]:
        office.project(name)
    assert office.run() == names


@pytest.mark.parametrize("name", ["road", "archive/road", "archive/2026/road", "Archive/north/roads/road"])
def test_a_closed_project_gets_no_proposals_takes_outcomes_and_can_be_reopened(judged, name):
    judged.write("bundles/road/more.md", measure("Cheaper stone", lever="price"))
    judged.run()
    waiting = judged.proposal("Cheaper stone")
    if name == "road":
        judged.write("bundles/road/project.md", note("project", stage="Closed"))
    else:
        move(judged, "road", name)
    assert judged.run("road") == [name]
    assert states(judged, name) == DECIDED
    assert judged.judge(waiting) == "stale"
    assert judged.judge(judged.proposal(project=name), "realised", saving=70_000) == "recorded"
    row = rows(judged)[name]
    assert (row["life"], row["realised"], row["proposed"]) == ("closed", {"once": 70_000}, {})
    assert portfolio(judged)["waiting"] == []
    assert f'href="{name}/packet.html"' in (judged.root / "outbox/index.html").read_text()
    move(judged, name, "street")
    judged.write("bundles/street/project.md", note("project"))
    judged.run()
    assert states(judged, "street")["Less stone"] == "realised"
    assert "Cheaper stone" in states(judged, "street")
    assert is_sound(judged)


def test_an_archived_project_asks_no_questions(judged):
    judged.write("bundles/archive/old/notes.md", "No costs.")
    judged.write("bundles/archive/list.txt", "A stray file.")
    move(judged, "road", "archive/road")
    assert reported("run", "--root", judged.root)[0] == 0
    assert rows(judged).keys() == {"archive/old", "archive/road", "other"}
    assert portfolio(judged)["waiting"] == []


def test_a_project_that_is_called_archive_stays_one_until_it_is_renamed(judged):
    move(judged, "road", "archive")
    judged.write("bundles/archive/notes/visit.md", note("note"))
    judged.run()
    assert states(judged, "archive") == DECIDED
    assert "not the archive" in judged.status()["health"]["remarks"][0]
    move(judged, "archive", "state-archive")
    move(judged, "other", "archive/other")
    judged.run()
    assert states(judged, "state-archive") == DECIDED
    assert published(judged) == {"state-archive", "archive/other"}


def test_a_removed_project_keeps_its_outcomes_until_it_is_dropped(judged):
    judged.write("bundles/road/more.md", measure("Cheaper stone", lever="price", implementation_cost=100))
    judged.run()
    approved = judged.proposal("Cheaper stone")
    assert judged.judge(approved) == "promoted"
    assert command("drop", "road", "--root", judged.root)[0] == 2
    remove(judged, "road")
    judged.run()
    row = rows(judged)["road"]
    assert (row["life"], row["baseline"], row["realised"]) == ("removed", {}, {"once": 80_000})
    assert row["approved"]
    assert "Cheaper stone" not in command("plan", "--budget", 1000, "--root", judged.root)[1]
    assert "removed" in command("status", "--root", judged.root)[1]
    assert judged.judge(approved, "realised", saving=1000) == "recorded"
    assert realised(judged) == 81_000
    assert "not offered again" in judged.receipt("verdict-1.json")
    assert "has been removed" in judged.receipt("verdict-2.json")

    assert command("drop", "road", "--root", judged.root)[0] == 0
    assert judged.judge(approved, "realised", saving=2000) == "refused"
    assert rows(judged).keys() == published(judged) == {"other"}
    assert "Dropped" in command("audit", "road", "--root", judged.root)[1]
    assert command("drop", "road", "--root", judged.root)[0] == 2
    assert is_sound(judged)


def test_a_dropped_project_whose_folder_comes_back_has_its_decisions(judged):
    move(judged, "road", "../away")
    judged.run()
    command("drop", "road", "--root", judged.root)
    move(judged, "../away", "street")
    judged.run()
    assert realised(judged) == 80_000
    assert judged.proposal(project="street")["state"] == "realised"


def test_a_project_without_verdicts_is_known_by_its_costs_when_it_is_renamed_and_edited(office):
    office.project()
    office.run()
    seen = office.proposal()
    office.project("street", COSTS + "07.1,Signs,10,pcs,100,1000\n")
    remove(office, "road")
    assert office.judge(seen) == "promoted"
    assert published(office) == {"street"}


def test_an_approval_outlives_the_name_that_its_expert_was_listed_for(judged):
    judged.settings(experts=[{"name": "lead", "account": getpass.getuser(), "projects": ["road"]}])
    for old, new in (("road", "archive/road"), ("archive/road", "street")):
        move(judged, old, new)
        judged.run()
        assert states(judged, new) == DECIDED
    assert judged.judge(judged.proposal(project="street"), "rejected") == "refused"


def test_an_identity_that_strays_into_an_unrelated_project_brings_no_decisions(judged):
    judged.project("lane", OTHER_COSTS, paint=measure("Less paint", "05.2"))
    judged.run()
    (folder(judged, "road") / "verdicts").rename(folder(judged, "lane") / "verdicts")
    remove(judged, "road")
    judged.run()
    assert (states(judged, "lane"), judged.promoted("lane")) == ({"Less paint": "open"}, [])
    assert realised(judged) == 80_000


def test_a_restore_tells_a_new_project_from_the_old_one_whose_name_it_took(office, tmp_path):
    office.project(less=measure())
    office.project("other", HEADER + "1,Sand,10,t,10,100\n")
    office.run()
    command("backup", tmp_path / "backup.sqlite", "--root", office.root)
    remove(office, "road")
    office.run()
    office.project(
        "road", OTHER_COSTS.replace("150,1500", "15000,150000"), paint=measure("Less paint", "05.2")
    )
    office.run()
    assert office.judge(office.proposal("Less paint")) == "promoted"
    assert command("restore", tmp_path / "backup.sqlite", "--root", office.root)[0] == 0
    assert states(office, "road") == {"Less paint": "approved"}
