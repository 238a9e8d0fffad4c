"""Things in the folders that are not ordinary files, or do not have ordinary names."""

import os

import pytest

from harness.office import COSTS, command, until
from tests.faults.rig import chained, health, questions, tree

ODD_NAMES = ["new\nline", os.fsdecode(b"\xff\xfe"), "ø" * 125, "--help", "100% ?*", " ", "\x1b[2J"]


def sparse(path, size):
    with open(path, "wb") as file:
        file.truncate(size)


def dig(path, levels=2100):
    """Deeper than Python recurses, and with a path longer than the system takes."""
    path.mkdir()
    folder = os.open(path, os.O_RDONLY)
    for _ in range(levels):
        os.mkdir("d", dir_fd=folder)
        above, folder = folder, os.open("d", os.O_RDONLY, dir_fd=folder)
        os.close(above)
    os.close(folder)


ODD = {
    "link to a file": (lambda path, outside: path.symlink_to(outside / "secret.json"), "link"),
    "link to a folder": (lambda path, outside: path.symlink_to(outside), "link"),
    "link to itself": (lambda path, outside: path.symlink_to(path.name), "link"),
    "link to nothing": (lambda path, outside: path.symlink_to("nothing"), "link"),
    "link to zeros": (lambda path, outside: path.symlink_to("/dev/zero"), "link"),
    "fifo": (lambda path, outside: os.mkfifo(path), "not a regular file"),
    "huge": (lambda path, outside: sparse(path, 2**40), "too large"),
}


@pytest.fixture
def outside(scratch):
    (scratch / "outside").mkdir()
    (scratch / "outside/secret.json").write_text(COSTS)
    yield scratch / "outside"
    assert tree(scratch / "outside") == {"secret.json": COSTS.encode()}


def test_each_odd_thing_in_the_inbox_gets_a_receipt(office, stone, outside):
    for name, (make, _) in ODD.items():
        make(office.root / "inbox" / f"{name}.json", outside)
    dig(office.root / "inbox/deep")
    assert office.judge(stone) == "promoted"
    for name, (_, cause) in ODD.items():
        assert office.word(f"{name}.json") == "refused"
        assert cause in office.receipt(f"{name}.json")
    assert "too deep" in office.receipt("deep" + "/d" * 50)
    assert (office.run(), chained(office, "refusal"), health(office)) == ([], len(ODD) + 1, (0, ""))


def test_each_odd_thing_in_a_bundle_is_a_question_for_that_bundle_alone(office, outside):
    odd = {
        **ODD,
        "deep": (lambda path, outside: dig(path), "too deep"),
        "sparse": (lambda path, outside: sparse(path, 2**30), "sparse"),
    }
    for name, (make, _) in odd.items():
        office.project(name)
        make(office.root / "bundles" / name / "odd.csv", outside)
    office.project()
    office.run()
    for name, (_, cause) in odd.items():
        assert (office.packet(name)["status"], office.proposals(name)) == ("needs_input", [])
        assert cause in questions(office, name)
    assert (len(office.proposals()), office.run()) == (1, [])


def test_a_link_inside_a_bundle_counts_nothing_twice(office, stone):
    (office.root / "bundles/road/latest.csv").symlink_to("costs.csv")
    (office.root / "bundles/road/here").symlink_to(".")
    assert office.run() == []


def test_nothing_is_written_through_a_link_where_a_receipt_or_a_packet_belongs(office, stone, outside):
    (office.root / "inbox/v.json.receipt.txt").symlink_to(outside / "secret.json")
    office.project("other")
    (office.root / "outbox/other").symlink_to(outside)
    assert office.judge(stone, file="v.json") == "promoted"
    assert "other could not be finished" in health(office)[1]


def test_a_verdict_counts_whatever_its_name(office, stone):
    names = [f"{name}.json" for name in ODD_NAMES] + [f"{name}/v.json" for name in ODD_NAMES]
    for name in names:
        office.drop(stone, file=name)
    office.run()
    receipts = [path.read_text() for path in (office.root / "inbox").rglob("*.receipt.txt")]
    assert [receipt.split()[0] for receipt in receipts] == ["promoted"] * len(names)
    for arguments in (["run"], ["status"], ["audit"], ["audit", stone["id"]]):
        assert command(*arguments, "--root", office.root)[0] == 0


def test_a_cost_file_is_read_whatever_its_name_and_a_project_is_run_or_remarked_on(office):
    for number, name in enumerate(ODD_NAMES):
        office.write(f"bundles/{number}/{name}.csv", COSTS)
        office.project(f"{name}-road")
    office.run()
    assert {office.packet(str(n))["baseline"]["total"] for n in range(len(ODD_NAMES))} == {1_482_500}
    usable = [f"{name}-road" for name in ODD_NAMES if name.isprintable()]
    assert [office.judge(office.proposal(project=name)) for name in usable] == ["promoted"] * len(usable)
    assert len(office.status()["health"]["remarks"]) == len(ODD_NAMES) - len(usable)
    assert health(office) == (0, "")


def test_odd_things_that_appear_under_the_running_daemon_do_not_stop_it(office, stone, outside):
    office.settings(workers=1, scan_seconds=0.5)
    office.project("other")
    with office.daemon() as daemon:
        until(lambda: office.packet("other"))
        for folder in ("inbox", "bundles/other"):
            for name, (make, _) in ODD.items():
                make(office.root / folder / f"{name}.json", outside)
            dig(outside / "deep")
            (outside / "deep").rename(office.root / folder / "deep")
        until(lambda: "too deep" in questions(office, "other"))
        file = office.drop(stone, file=f"{ODD_NAMES[1]}.json")
        assert until(lambda: office.word(file)) == "promoted"
    assert daemon.wait() == 0
    assert "Traceback" not in (office.root / "daemon.log").read_text()
