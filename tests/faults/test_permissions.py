"""What an account without root's powers meets."""

import os
import pwd

import pytest

from tests.faults.accounts import as_ordinary_user, succeeds_as
from tests.faults.rig import chained, health, questions


def first_run(office):
    office.project()
    office.project("other")
    office.run()
    return office.proposal(), office.proposal(project="other")


def test_a_read_only_inbox_promotes_once_and_gets_its_receipt_when_it_can(scratch):
    def work(office):
        stone, _ = first_run(office)
        file = office.drop(stone)
        (office.root / "inbox").chmod(0o555)
        office.run()
        office.run()
        assert office.promoted() == [stone["id"]]
        assert "takes no receipt" in health(office)[1]
        (office.root / "inbox").chmod(0o755)
        office.run()
        assert (office.word(file), chained(office, "promotion"), health(office)) == ("promoted", 1, (0, ""))

    as_ordinary_user(scratch, work)


@pytest.mark.parametrize(("closed", "mode"), [("sub/v.json", 0), ("sub", 0), ("sub", 0o444)])
def test_what_cannot_be_read_in_the_inbox_gets_a_receipt_and_counts_once_it_can(scratch, closed, mode):
    def work(office):
        stone, other = first_run(office)
        office.drop(stone, file="sub/v.json")
        (office.root / "inbox" / closed).chmod(mode)
        assert office.judge(other) == "promoted"
        assert "may not read it. Let its group" in office.receipt(closed)
        (office.root / "inbox" / closed).chmod(0o755)
        office.run()
        assert (office.word("sub/v.json"), chained(office, "promotion")) == ("promoted", 2)
        assert (office.status()["refused_files"], health(office)) == ([], (0, ""))

    as_ordinary_user(scratch, work)


@pytest.mark.parametrize(("closed", "mode"), [("sub/more.md", 0), ("sub", 0), ("sub", 0o444)])
def test_what_cannot_be_read_in_a_bundle_is_a_question_until_it_can(scratch, closed, mode):
    def work(office):
        office.write("bundles/road/sub/more.md", "More.")
        (office.root / "bundles/road" / closed).chmod(mode)
        office.project()
        office.project("other")
        assert office.run() == ["other", "road"]
        assert f"{closed}: savefold may not read it" in questions(office)
        assert len(office.proposals("other")) == 1
        (office.root / "bundles/road" / closed).chmod(0o755)
        assert (office.run(), len(office.proposals())) == (["road"], 1)

    as_ordinary_user(scratch, work)


@pytest.mark.parametrize("mode", [0, 0o555])
def test_a_closed_bundle_holds_its_own_approval_and_nothing_else(scratch, mode):
    def work(office):
        stone, other = first_run(office)
        (office.root / "bundles/road").chmod(mode)
        file = office.drop(stone)
        assert (office.judge(other), office.word(file)) == ("promoted", "held")
        assert "road could not be finished" in health(office)[1]
        (office.root / "bundles/road").chmod(0o755)
        office.run()
        assert (office.word(file), chained(office, "withdrawal")) == ("promoted", 0)

    as_ordinary_user(scratch, work)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")
def test_a_second_user_of_the_group_reads_all_that_is_written(office):
    office.project()
    mask = os.umask(0o007)
    try:
        office.run()
        stone = office.proposal()
        office.judge(stone, file="v.json")
    finally:
        os.umask(mask)
    files = ["outbox/road/packet.json", "inbox/v.json.receipt.txt", f"bundles/road/verdicts/{stone['id']}.md"]
    nobody = pwd.getpwnam("nobody")

    def read():
        assert all((office.root / file).read_bytes() for file in files)

    assert succeeds_as(nobody.pw_uid, os.getegid(), read)
    assert not succeeds_as(nobody.pw_uid, nobody.pw_gid, read)
