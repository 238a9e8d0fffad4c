"""The real daemon, as a process."""

import json
import signal

from harness.office import COSTS, command, measure, until


def test_an_edit_is_proposed_approved_promoted_and_known_to_the_next_run(office):
    for name in ("road", "control"):
        office.project(name)
    with office.daemon() as daemon:
        until(lambda: office.packet() and office.packet("control"))
        for name in ("road", "control"):
            office.write(f"bundles/{name}/gravel.md", measure("Less gravel", "03.1"))
        until(lambda: len(office.proposals()) == len(office.proposals("control")) == 2)

        stone, gravel = office.proposal(), office.proposal("Less gravel")
        approval = office.drop(stone)
        assert until(lambda: office.word(approval)) == "promoted"
        assert office.promoted() == [stone["id"]]
        rejection = office.drop(gravel, "rejected", rationale="The frost depth needs all of it.")
        assert until(lambda: office.word(rejection)) == "recorded"

        assert office.proposals() == []
        assert "The frost depth needs all of it." in json.dumps(office.packet()["lessons"])
        assert len(office.runs()) == 4
        # The same edits with nothing in the inbox: no promotion, no lesson and no further run.
        assert (office.promoted("control"), office.packet("control")["lessons"]) == ([], [])
        assert (len(office.proposals("control")), len(office.runs("control"))) == (2, 2)

        assert office.status()["health"]["running"]
        code, printed = command("run", "--root", office.root)
        assert code == 2
        assert "already running" in printed
        assert "--pulse:running" in (beat := office.root / "outbox/heartbeat.css").read_text()
        daemon.terminate()
        assert daemon.wait(20) == 0
    assert not office.status()["health"]["running"] and "--pulse:stopped" in beat.read_text()
    assert office.run() == []


def test_a_wrong_reload_keeps_the_old_settings_and_a_right_one_applies(office):
    office.project()
    with office.daemon() as daemon:
        before = until(office.proposal)["saving"]
        office.settings(minimum_savings=1)
        daemon.send_signal(signal.SIGHUP)
        until(lambda: "did you mean `minimum_saving`" in (office.root / "daemon.log").read_text())
        office.write("bundles/road/costs.csv", COSTS.replace("Gravel", "Sand"))
        until(lambda: len(office.runs()) == 2)
        office.settings(simulation={"seed": 7})
        daemon.send_signal(signal.SIGHUP)
        until(lambda: office.proposal()["saving"] != before)
        until(lambda: office.status()["health"]["state"] == "ok")


def test_the_demo_shows_a_proposal_an_overclaim_a_promotion_and_a_lesson():
    code, printed = command("demo")
    assert code == 0, printed
    for words in ("Validated:", "exceeds the ceiling of 444,750", "Receipt: promoted", "Haul distances"):
        assert words in printed
    assert "will probably be awarded at" in printed
