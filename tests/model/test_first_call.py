"""What the hosted service asks of a client, as far as its documentation says."""

import json
from contextlib import closing

import pytest

from harness.provider import check_order, check_schema, decides, fault, idea, opens, proposes, says
from savefold.common.values import digest
from savefold.propose.model import ask, labels, loop  # noqa: F401 (they define the forms)
from savefold.propose.model.interface import Answer, schema_of
from savefold_daemon.ledger.database import connect, sha256
from savefold_daemon.ledger.requests import keep_answer
from savefold_daemon.workspace import Workspace

GRAVEL = ["Thinner gravel"]


def test_a_key_of_an_organisation_is_told_to_name_its_workspace_and_then_works(desk, provider):
    provider.workspace, provider.proposer = "wrkspc_01Test", [proposes(idea())]
    assert (desk.calls(), desk.cause()) == (1, "permission")
    assert "Set `model.workspace_id`" in desk.packet()["stop"]["message"]
    desk.configure(workspace_id="wrkspc_01Test")
    assert (desk.calls(), desk.offered()) == (2, GRAVEL)


def test_work_goes_on_by_itself_after_any_400_that_is_not_the_requests_own(desk, provider, simulated):
    for trouble, cause in [
        (fault(400, "You have reached your specified workspace API usage limits."), "billing"),
        (fault(400, "Your credit balance is too low."), "billing"),
        (fault(429, "Stop.", "enforced_spend_limit_reached"), "billing"),
        (fault(400, "Appeal here.", "organization_on_hold"), "permission"),
        (fault(400, "Policy constraints/vertexai.allowedPartnerModelFeatures violated."), "permission"),
        (fault(400, "output_config.format: Extra inputs are not permitted"), "not_found"),
        (
            fault(403, "The token is invalid.", x_amzn_errortype="UnrecognizedClientException"),
            "authentication",
        ),
        (fault(403, "This API method requires billing to be enabled."), "billing"),
        (fault(400, "Words that nobody has seen yet."), "declined"),
    ]:
        provider.proposer = [trouble]
        assert (desk.calls(), desk.cause()) == (1, cause)
        simulated.now += 4 * 3600
    provider.proposer = [proposes(idea())]
    assert (desk.calls(), desk.offered(), desk.status()["health"]["state"]) == (2, GRAVEL, "ok")


def test_an_answer_that_broke_the_schema_is_discarded_with_its_tools_and_asked_for_again(desk, provider):
    broken = {**opens("geology.md"), "stop_reason": "schema_enforcement_failed"}
    provider.proposer = [broken, proposes(idea())]
    provider.checker = [says("{", "schema_enforcement_failed"), decides("approve")]
    assert (desk.calls(), desk.offered()) == (4, GRAVEL)
    assert provider.bodies[0::2] == provider.bodies[1::2]
    assert "open_concept" not in str(desk.records("result.json")[-1]["model_trace"])


def test_long_thinking_gets_more_room_unless_the_settings_or_a_cap_forbid_it(desk, provider):
    provider.thinking_tokens, provider.proposer = 9000, [proposes(idea())]
    desk.configure(max_output_tokens=1000)
    assert (desk.calls(), desk.cause()) == (1, "cut_off")
    desk.configure({"usd_per_run": 0.2})
    assert (desk.calls(), desk.cause()) == (1, "usd_per_run")
    desk.configure()
    assert (desk.calls(), desk.offered()) == (3, GRAVEL)
    assert [request["max_tokens"] for request in provider.requests] == [1000, 6000, 6000, 24_000, 6000]
    waits = [float(headers["x-stainless-read-timeout"]) for headers in provider.headers]
    assert waits == [120, 120, 120, 480, 120]


@pytest.mark.parametrize("role", ["proposer", "checker"])
def test_no_useless_answer_is_replayed_after_the_settings_change(desk, provider, role):
    provider.proposer = [proposes(idea())]
    good = getattr(provider, role)
    useless = {
        "cut_off": says("{", "max_tokens"),
        "refusal": says("No.", "refusal"),
        "unreadable": says("Hm."),
    }
    for rounds, (cause, answer) in enumerate(useless.items(), 20):
        desk.configure({"rounds": rounds})
        setattr(provider, role, [answer])
        assert (desk.calls() > 0, desk.cause()) == (True, cause)
    desk.configure()
    setattr(provider, role, good)
    assert (desk.calls(), desk.offered()) == (2 if role == "proposer" else 1, GRAVEL)


def test_what_the_first_release_parked_goes_on_with_unchanged_settings(desk, provider):
    provider.proposer = [fault(413), proposes(idea())]
    desk.run()
    model = {"proposer": "claude-sonnet-5-6", "checker": "claude-haiku-5-5", "base_url": provider.url}
    with closing(connect(Workspace.at(desk.root).ledger)) as db:
        db.execute("UPDATE consultations SET terms = ?", (digest(json.dumps(model))[:16],))
        keep_answer(db, sha256(provider.bodies[0].encode()), "road", 0, '{"ending": "cut_off"}')
    assert (desk.calls(), desk.offered()) == (2, GRAVEL)


def test_each_turn_goes_back_whole_and_in_order_also_after_a_stop(desk, provider):
    (call,) = opens("geology.md")["content"]
    blocks = [
        {"type": "text", "text": " "},
        {"type": "redacted_thinking"},
        {"type": "text", "text": "I will look.\n"},
        {"type": "thinking", "thinking": " Høyde ≈ 1.0\n"},
        {**call, "caller": {"type": "direct"}},
    ]
    silent = {"content": [], "stop_reason": "end_turn"}
    turns = [{"content": blocks, "stop_reason": "tool_use"}, fault(413), silent]
    provider.proposer = [*turns, proposes(idea(line="9")), proposes(idea())]
    desk.run()
    desk.configure({"rounds": 20})
    assert (desk.calls(), desk.offered()) == (4, GRAVEL)
    assert len(provider.requests[-2]["messages"][1]["content"]) == 5


def forms(base=Answer):
    return [form for child in base.__subclasses__() for form in (child, *forms(child))]


def test_every_form_and_tool_has_its_required_fields_first():
    assert len(forms()) > 10
    for form in forms():
        check_schema(schema_of(form))
        check_order(schema_of(form))
