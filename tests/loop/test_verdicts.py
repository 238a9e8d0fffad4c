"""The inbox and the promotion gate."""

import json
import os
from dataclasses import replace
from datetime import date, timedelta

import pytest

from harness.office import COSTS, HEADER, command, measure, note
from savefold.bundle.concept import parse_concept
from savefold_daemon import config
from savefold_daemon.clock import Clock
from savefold_daemon.watch import service

DEARER = HEADER + "03.1,Gravel,3100,m3,180,558000\n05.2,Stone,4300,m3,220,946000\n"


@pytest.fixture
def stone(office):
    office.project()
    office.run()
    return office.proposal()


def promoted_file(office, proposal):
    return office.root / "bundles/road/verdicts" / f"{proposal['id']}.md"


def test_a_filled_in_template_is_promoted_as_a_concept(office, stone):
    template = json.loads((office.root / "outbox/road/verdict-templates" / f"{stone['id']}.json").read_text())
    office.write("inbox/deep/er/v.json", json.dumps(template))
    office.run()
    assert "`decision` is blank" in office.receipt("deep/er/v.json")
    office.write("inbox/deep/er/v.json", json.dumps({**template, "decision": "approved", "expert": "lead"}))
    assert office.run() == ["road"]
    assert office.word("deep/er/v.json") == "promoted"
    meta = parse_concept("v.md", promoted_file(office, stone).read_text()).meta
    assert (meta["type"], meta["verified"][0]["by"], meta["x-savefold-lines"]) == (
        "verdict",
        "human:lead",
        ["05.2"],
    )
    assert meta["verified"][0]["at"] >= meta["generated"]["at"]
    for name in ("index.md", "log.md"):
        assert stone["id"] in (office.root / "bundles/road/verdicts" / name).read_text()
    assert office.run() == []


@pytest.mark.parametrize(
    ("name", "encoding", "decision"),
    [
        ("v.json", "utf-8-sig", "Approved"),
        ("v.json", "utf-16", "approve"),
        ("v.JSON", "utf-16-le", " APPROVED "),
        ("v.json.txt", "cp1252", "approved"),
    ],
)
def test_a_verdict_counts_however_it_was_saved(office, stone, name, encoding, decision):
    said = {
        "proposal": stone["id"],
        "Decision": decision,
        "expert": "veileder",
        "rationale": "Prøvd – “går” bra",
    }
    office.write(
        f"inbox/{name}", json.dumps(said, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    )
    office.run()
    assert office.word(name) == "promoted"
    assert "Prøvd – “går” bra" in promoted_file(office, stone).read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"proposal": "ID", "decision": "approved", "expert": "a"', "not valid JSON"),
        ("{“proposal”: “ID”, “decision”: “approved”, “expert”: “a”}", "curly quotes"),
        ('{"proposal": "ID", "decision": "approved”, "expert": "a"}', "curly quotes"),
        (
            '{"proposal": "ID", "decision": "rejected", "decision": "approved", "expert": "a"}',
            "`decision` is repeated",
        ),
        ('{"proposal": "other", "decision": "approved", "expert": "a"}', "`other` is unknown"),
        ('{"proposal": "ID", "decision": "maybe", "expert": "a"}', "'maybe'"),
        ('{"proposal": "ID", "decision": "approved"}', "`expert` is missing"),
        ('{"proposal": "ID", "decision": "approved", "expert": "a", "savings": 5}', "did you mean `saving`"),
        ('{"proposal": "ID", "decision": "approved", "expert": "a", "saving": NaN}', "finite"),
        ('{"proposal": "ID", "decision": "approved", "expert": "a", "saving": "1.500"}', "decimal mark"),
        (
            '{"proposal": "ID", "decision": "approved", "expert": "a", "Saving": "15 CHF"}',
            "project's currency",
        ),
        (
            '[{"proposal": "ID", "decision": "approved", "expert": "a", "saving": "£2k"}]',
            "project's currency",
        ),
        ('{"proposal": "ID", "decision": "approved", "expert": "a", "saving": 277351}', "ceiling of 277,350"),
        ('{"proposal": "ID", "decision": "approved", "expert": "\\ud800"}', "expert"),
        ('{"proposal": "ID", "decision": "realised", "expert": "a"}', "needs `saving`"),
        ('{"proposal": "ID", "decision": "realised", "expert": "a", "saving": 5}', "Approve it first"),
        ("{\\rtf1\\ansi ID}", "rich text"),
        ("[" * 100_000, "nested"),
        ("", "empty"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_verdict_gets_its_cause_and_is_judged_again_when_it_changes(office, stone, text, cause):
    office.write("inbox/v.json", text.replace("ID", stone["id"]))
    office.run()
    assert (office.word("v.json"), office.promoted()) == ("refused", [])
    assert cause in office.receipt("v.json")
    assert office.judge(stone, file="v.json") == "promoted"


@pytest.mark.parametrize(
    ("path", "text", "word"),
    [
        ("costs.csv", DEARER, "stale"),
        ("less.md", measure(reduction=0.05), "stale"),
        ("keep.md", note("constraint", lines="05.2", protected=True), "refused"),
        ("project.md", note("project", currency="EUR"), "stale"),
        ("costs.csv", COSTS.replace("3100,m3,180,558000", "3000,m3,180,540000"), "promoted"),
        ("other.md", "An unrelated note.", "promoted"),
    ],
    ids=["line", "measure", "constraint", "currency", "other line", "note"],
)
def test_an_approval_is_checked_against_todays_files(office, stone, path, text, word):
    office.write(f"bundles/road/{path}", text)
    assert office.judge(stone) == word
    assert bool(office.promoted()) == (word == "promoted")


def test_an_approval_waits_while_the_bundle_cannot_be_read(office, stone):
    broken = office.write("bundles/road/project.md", note("project", discount_rate="soon"))
    assert office.judge(stone, file="v.json") == "held"
    broken.unlink()
    office.run()
    assert (office.word("v.json"), office.promoted()) == ("promoted", [stone["id"]])


def test_the_figures_that_the_expert_saw_are_promoted_and_then_stand(office, stone):
    template = json.loads((office.root / "outbox/road/verdict-templates" / f"{stone['id']}.json").read_text())
    office.write("bundles/road/project.md", note("project", uncertainty=0.5))
    office.run()
    assert office.proposal()["saving"] != stone["saving"]
    assert office.judge(stone, figures=template["figures"]) == "promoted"
    text = promoted_file(office, stone).read_text()
    office.write("bundles/road/costs.csv", HEADER + "05.2,Stone,3870,m3,215,832050\n")
    office.run()
    [shown] = office.packet()["proposals"]
    assert (shown["id"], shown["state"], shown["saving"]) == (stone["id"], "approved", stone["saving"])
    assert promoted_file(office, stone).read_text() == text


@pytest.mark.parametrize(
    ("until", "said"),
    [("31.12.2099", "2099-12-31"), ("1 March 2099", "2099-03-01"), ("01/02/2099", "the month first")],
)
def test_a_deferral_reads_a_date_as_people_type_it_or_says_why_not(office, stone, until, said):
    file = office.drop(stone, "deferred", until=until)
    office.run()
    assert said in office.receipt(file)


def test_a_rejected_idea_stays_gone_until_its_lines_cost_has_moved_by_a_quarter(office, stone):
    assert office.judge(stone, "rejected", reason="Too risky") == "recorded"
    office.write("bundles/road/less.md", measure("Other words", reduction=0.2))
    office.run()
    assert office.proposals() == []
    office.write("bundles/road/costs.csv", COSTS.replace("215,924500", "300,1290000"))
    office.run()
    assert office.judge(office.proposal("Other words"), expert="another") == "promoted"


def test_revise_waits_for_a_changed_measure(office, stone):
    assert office.judge(stone, "revise") == "recorded"
    assert office.proposal()["state"] == "revise"
    office.write("bundles/road/less.md", measure(reduction=0.05))
    office.run()
    assert [proposal["saving"]["p50"] for proposal in office.proposals()] == [46225]


def test_a_deferred_proposal_comes_back_on_its_date(office, stone):
    day = date.today() + timedelta(days=30)
    assert office.judge(stone, "deferred", until=str(day)) == "recorded"
    assert (office.run(), office.proposals()) == ([], [])
    workspace, settings = config.load(office.root)
    for today, state in ((day - timedelta(days=1), "deferred"), (day, "open")):
        service.one_pass(replace(workspace, clock=Clock.on(today)), settings)
        assert office.proposal()["state"] == state


def test_own_figures_and_outcomes_add_to_an_approval(office, stone):
    assert office.judge(stone, saving=200_000) == "promoted"
    assert office.packet()["combined_saving"]["once"] == pytest.approx(
        dict.fromkeys(("p10", "p50", "p90"), 200_000)
    )
    assert office.judge(stone, "realised", saving=150_000) == "recorded"
    shown = office.proposal()
    assert (shown["state"], shown["approved_saving"], shown["realised_saving"]) == (
        "realised",
        200_000,
        150_000,
    )
    assert office.promoted() == [stone["id"]]


def test_a_verdict_belongs_to_its_proposal_and_not_to_a_file(office, stone):
    office.write("bundles/road/gravel.md", measure("Less gravel", "03.1"))
    assert office.judge(stone, file="v.json") == "promoted"
    inbox = office.root / "inbox"
    original = (inbox / "v.json").read_bytes()
    assert office.judge(office.proposal("Less gravel"), file="v.json") == "promoted"
    (inbox / "v.json").unlink()
    assert (office.run(), len(office.promoted())) == ([], 2)
    assert office.judge(stone, "rejected") == "recorded"
    office.write("inbox/old copy.json", original)
    assert (office.run(), office.proposal()["state"], office.word("old copy.json")) == (
        [],
        "rejected",
        "recorded",
    )


def test_an_expert_can_change_their_mind_back_and_forth_in_one_file(office, stone):
    for decision, standing in (("approved", 1), ("rejected", 0), ("approved", 1)):
        office.judge(stone, decision, file="v.json")
        assert len(office.promoted()) == standing


def test_at_orders_an_experts_verdicts_before_arrival_does(office, stone):
    assert office.judge(stone, "rejected", at="2027-01-02T10:00:00Z") == "recorded"
    assert office.judge(stone, at="2027-01-02T10:30:00+01:00") == "recorded"
    assert office.promoted() == []


@pytest.mark.parametrize(
    "rival",
    [
        {"expert": "another"},
        {"file": "v.sync-conflict-20270102.json"},
        {"file": "v (Kopie mit Konflikt 2027-01-02).json"},
    ],
)
def test_an_approval_against_a_rejection_is_held_until_it_is_settled(office, stone, rival):
    assert office.judge(stone, file="v.json") == "promoted"
    assert office.judge(stone, "rejected", **rival) == "held"
    assert (office.word("v.json"), office.proposal()["state"], office.promoted()) == ("held", "held", [])
    assert office.run() == []
    assert (
        office.judge(stone, expert=rival.get("expert", "lead"), rationale="Agreed after all.") == "promoted"
    )
    assert office.promoted() == [stone["id"]]


def test_two_verdicts_found_together_have_no_order(office, stone):
    office.drop(stone, "rejected")
    assert (office.judge(stone), office.promoted()) == ("held", [])


def test_only_one_of_two_alternatives_is_promoted(office):
    office.project(less=measure(), other=measure("Other stone", reduction=0.2, excludes="less"))
    office.run()
    stone, other = office.proposal(), office.proposal("Other stone")
    assert (stone["alternatives"], office.packet()["combined_saving"]["once"]["p50"]) == (
        [other["id"]],
        184_900,
    )
    assert (office.judge(stone), office.judge(other)) == ("promoted", "refused")
    office.drop(other, rationale="Better.")
    office.judge(stone, "rejected")
    assert office.promoted() == [other["id"]]


def test_approvals_cannot_break_a_constraint_together(office):
    cap = note("constraint", lines="05.2", max_reduction=0.25)
    office.project(less=measure(reduction=0.2), other=measure("Other stone", reduction=0.2), cap=cap)
    office.run()
    other = office.proposal("Other stone")
    assert (office.judge(office.proposal()), office.judge(other)) == ("promoted", "refused")
    assert office.judge(other, saving=50_000) == "promoted"


def test_human_review_needs_a_rationale(office):
    office.project(less=measure(irreversible=True))
    office.run()
    assert office.proposal()["gate"] == "human_review"
    assert office.judge(office.proposal(), rationale="", file="v.json") == "held"
    assert office.judge(office.proposal(), file="v.json") == "promoted"


def test_a_blocked_proposal_is_never_promoted(office):
    notes = {
        "portal": note("initiative", annual_cost=100_000, services="store"),
        "store": note("service", sensitive_data=True, encrypted=False),
        "less": measure(line="portal"),
    }
    office.project(**notes)
    office.run()
    assert office.proposal()["gate"] == "block"
    assert (office.judge(office.proposal()), office.promoted()) == ("refused", [])


def test_planted_files_and_edited_packets_decide_nothing(office, stone):
    office.write(
        f"bundles/road/verdicts/{stone['id']}.md", note("verdict", **{"x-savefold-state": "approved"})
    )
    packet = office.root / "outbox/road/packet.json"
    packet.write_text(packet.read_text().replace(stone["id"], "forged").replace("92450", "992450"))
    assert office.judge("forged") == "refused"
    office.write("bundles/road/note.md", "A change.")
    office.run()
    assert office.proposals() == [stone]
    assert office.judge(stone, file="v.json") == "promoted"
    assert "is kept" in office.receipt("v.json")


def test_a_promoted_file_that_someone_edited_is_kept_and_reported(office, stone):
    office.judge(stone)
    promoted_file(office, stone).write_text("Mine now.")
    assert office.judge(stone, "realised", saving=1) == "recorded"
    assert promoted_file(office, stone).read_text() == "Mine now."
    assert "edited by hand" in office.status()["health"]["remarks"][0]


def test_nothing_is_written_through_a_linked_verdicts_folder(office, stone, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    os.symlink(tmp_path / "elsewhere", office.root / "bundles/road/verdicts")
    assert office.judge(stone, file="v.json") == "held"
    assert os.listdir(tmp_path / "elsewhere") == []
    os.unlink(office.root / "bundles/road/verdicts")
    office.run()
    assert (office.word("v.json"), office.promoted()) == ("promoted", [stone["id"]])


def test_the_verdict_command_writes_a_file_that_counts(office, stone):
    assert command("verdict", "nothing", "approved", "--root", office.root)[0] == 1
    assert command("verdict", stone["id"], "perhaps", "--root", office.root)[0] == 2
    assert command("verdict", stone["id"], "approve", "--expert", "lead", "--root", office.root)[0] == 0
    office.run()
    assert office.promoted() == [stone["id"]]
