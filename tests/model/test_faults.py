import logging
import socket
from contextlib import closing, contextmanager

import pytest

from harness.network import OWN_PORTS
from harness.office import measure, until
from harness.provider import DROP, HANG, KEY, TRICKLE, Raw, fault, idea, proposes, says
from savefold_daemon import config
from savefold_daemon.ledger.database import connect
from savefold_daemon.model.scheduler import ModelScheduler
from savefold_daemon.watch.reconciler import Reconciler
from savefold_daemon.watch.service import Alarm

HOUR = 3600


@contextmanager
def daemon(desk):
    """The daemon's reconciler in this process, where time is simulated. Yields a way to let it catch up."""
    workspace, settings = config.load(desk.root)
    workspace.state.mkdir(exist_ok=True)
    with closing(connect(workspace.ledger, create=True)) as db, closing(Alarm()) as alarm:
        reconciler = Reconciler(db, workspace, settings, watching=True, wake=alarm.ring)

        def catch_up():
            reconciler.rescan()
            while (wait := reconciler.step()) == 0 or not reconciler.idle:
                alarm.wait(reconciler, min(wait, 0.05))

        with closing(reconciler):
            yield catch_up


def a_day_with_ten_restarts(desk, simulated):
    for _ in range(11):
        with daemon(desk) as catch_up:
            for _ in range(13):
                catch_up()
                simulated.now += 600


@pytest.fixture(autouse=True)
def settled(desk):
    desk.project(less=measure())


@pytest.mark.parametrize("trouble", [fault(429), fault(500), fault(529), DROP, Raw(200, b"<html>")])
def test_a_passing_fault_is_retried_after_a_pause(desk, provider, simulated, trouble):
    provider.proposer = [trouble, trouble, proposes(idea())]
    assert desk.calls() == 4
    assert simulated.pauses == [0.5, 2]
    assert (desk.offered(), desk.packet()["status"]) == (["Thinner gravel"], "complete")


def test_retry_after_is_obeyed_up_to_a_cap(desk, provider, simulated):
    provider.proposer = [fault(429, retry_after=3), fault(429, retry_after=10**7), proposes()]
    assert (desk.calls(), simulated.pauses, desk.cause()) == (2, [3], "rate_limit")
    simulated.now += 3 * HOUR
    assert desk.calls() == 0
    simulated.now += HOUR
    assert (desk.calls(), desk.cause()) == (1, None)


@pytest.mark.parametrize(
    ("trouble", "cause", "calls", "billed"),
    [
        (fault(401), "authentication", 1, False),
        (fault(402), "billing", 1, False),
        (fault(400, "The output did not match the schema."), "malformed", 3, True),
        (
            fault(400, "Over your account's quota.", x_amzn_errortype="ServiceQuotaExceededException"),
            "rate_limit",
            3,
            False,
        ),
        (fault(400, "The model returned the following errors: prompt is too long"), "context", 1, False),
        (fault(400, "The provided model identifier is invalid."), "not_found", 1, False),
        (fault(408), "provider", 3, True),
        (fault(413), "bad_request", 1, False),
        (fault(400, "tools.0.name: No such organization of words."), "bad_request", 1, False),
        (fault(400, "prompt is too long: 9 tokens > 8 maximum"), "context", 1, False),
        (fault(307, location="/elsewhere"), "not_found", 1, False),
        (fault(503), "provider", 3, False),
        (Raw(500, b"\xff[]"), "provider", 3, False),
        (HANG, "timeout", 1, True),
        (TRICKLE, "timeout", 1, True),
        (Raw(200, b'{"content": [{"type": "text", "text": 7}]}'), "malformed", 3, True),
        (Raw(200, b"[" * 3_000_000), "malformed", 3, True),
        (says("No.", "refusal"), "refusal", 1, True),
        (says("", "model_context_window_exceeded"), "context", 1, True),
        (says('{"measures": [', "max_tokens"), "cut_off", 2, True),
        (says({"measures": []}, "schema_enforcement_failed"), "unreadable", 2, True),
        (says({"measures": []}, "a_new_reason"), "unreadable", 2, True),
        (says("", "tool_use"), "unreadable", 2, True),
        (says('{"measures": [{"title": "\\ud800"}]}'), "unreadable", 2, True),
        (says('{"measures": [NaN]}'), "unreadable", 2, True),
        (says("Wait.", "pause_turn"), "rounds", 12, True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_shows_in_packet_and_status_and_the_rules_results_go_out(
    desk, provider, trouble, cause, calls, billed
):
    desk.configure(timeout_seconds=0.2 if cause == "timeout" else 60)
    provider.proposer = [trouble]
    assert desk.calls() == calls
    status, packet = desk.status(), desk.packet()
    assert (packet["status"], desk.cause(), status["health"]["state"]) == ("stopped", cause, "degraded")
    assert packet["stop"]["message"] in status["health"]["troubles"][0]
    assert (status["spend"]["usd_total"] > 0) == billed
    assert [proposal["title"] for proposal in desk.proposals()] == ["Less stone"]
    assert desk.calls() == 0


@pytest.mark.parametrize("first", [says("Wait.", "pause_turn"), says("{", "max_tokens"), says("Sure!")])
def test_a_turn_that_ends_without_an_answer_gets_another_chance(desk, provider, first):
    provider.proposer = [first, says({"measures": [idea()]}, "stop_sequence")]
    desk.run()
    assert desk.offered() == ["Thinner gravel"]


def test_a_provider_that_cannot_be_reached_costs_nothing(desk):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        OWN_PORTS.add(port := deaf.getsockname()[1])
        desk.configure(base_url=f"http://127.0.0.1:{port}")
        desk.run()
    assert (desk.cause(), desk.usd()) == ("unreachable", 0)


def test_a_new_key_ends_the_parking_at_once(desk, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-dummy-key")
    assert (desk.calls(), desk.calls(), desk.cause()) == (1, 0, "authentication")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert (desk.calls(), desk.cause()) == (1, None)


def test_removing_the_model_lifts_the_stop_and_keeps_its_proposals(desk, provider):
    provider.proposer = [proposes(idea(), idea("Wrong", "9")), fault(402)]
    desk.run()
    assert desk.cause() == "billing"
    desk.settings()
    desk.run()
    assert (desk.offered(), desk.status()["health"]["state"]) == (["Thinner gravel"], "ok")
    assert sum(usage["requests"] for usage in desk.records("usage.json")) == 3


def test_a_day_of_timeouts_with_ten_restarts_stays_inside_one_runs_budget(desk, provider, simulated):
    desk.configure(timeout_seconds=0.2)
    provider.proposer = [HANG]
    a_day_with_ten_restarts(desk, simulated)
    assert 2 <= len(provider.bodies) <= 6
    assert 0.4 < desk.usd() <= 0.5
    assert "unanswered" in desk.status()["health"]["troubles"][0]


@pytest.mark.parametrize(("status", "most"), [(402, 14), (500, 32)])
def test_a_day_of_refusals_over_many_projects_makes_few_calls_and_no_noise(
    desk, provider, simulated, caplog, status, most
):
    for number in range(5):
        desk.project(f"p{number}")
    provider.proposer = [fault(status)]
    with caplog.at_level(logging.DEBUG, "savefold"):
        a_day_with_ten_restarts(desk, simulated)
    assert 5 < len(provider.bodies) <= most
    assert len(desk.runs()) <= most
    assert len([record for record in caplog.records if record.name == "savefold"]) < 5
    assert (desk.usd(), desk.status()["health"]["state"]) == (0, "degraded")
    provider.proposer = [proposes()]
    simulated.now += 4 * HOUR
    assert (desk.calls(), desk.status()["health"]["state"]) == (6, "ok")


def test_an_open_breaker_leaves_the_daemon_asleep(desk, provider, simulated):
    provider.proposer = [fault(402)]
    desk.configure(quiet_seconds=0)
    workspace, settings = config.load(desk.root)
    desk.run()
    with closing(connect(workspace.ledger, create=True)) as db, closing(Alarm()) as alarm:
        paid = ModelScheduler(db, workspace, settings, alarm.ring, watching=True)
        with closing(paid):
            paid.looked_at("road", ran=False)
            until(lambda: paid.step(0) and not paid.busy)
            statements = []
            db.set_trace_callback(statements.append)
            for _ in range(1000):
                paid.looked_at("road", ran=False)
                assert paid.step(0) == ([], 16 * 60)
    assert (statements, len(provider.bodies)) == ([], 1)


@pytest.mark.parametrize(("answer", "state"), [(fault(413), "degraded"), (proposes(), "ok")])
def test_a_parked_or_finished_bundle_is_not_sent_again_in_a_day_of_restarts(
    desk, provider, simulated, answer, state
):
    provider.proposer = [answer]
    a_day_with_ten_restarts(desk, simulated)
    assert (len(provider.bodies), desk.status()["health"]["state"]) == (1, state)
    desk.edit()
    assert desk.calls() == 1


def test_one_projects_faults_hold_up_no_other(desk, provider):
    provider.proposer = [lambda request: fault(500) if "road" in str(request["messages"]) else proposes()]
    desk.run()
    desk.project("other")
    assert (desk.calls(), desk.cause(), desk.cause("other")) == (1, "provider", None)


def test_rules_publish_at_once_and_the_paid_step_waits_for_edits_to_pause(desk, provider, simulated):
    desk.configure(settings={"settle_seconds": 0})
    with daemon(desk) as catch_up:
        for edits in range(1, 4):
            desk.edit()
            until(lambda: catch_up() or len(desk.runs()) == edits)  # noqa: B023
            simulated.now += 29
            catch_up()
        assert provider.bodies == []
        simulated.now += 1
        catch_up()
    assert len(provider.bodies) == 1
