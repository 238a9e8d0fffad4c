import itertools
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.desk import BUDGET
from harness.office import command, measure, reported, until
from harness.provider import HANG, KEY, PROPOSER, decides, idea, opens, proposes, says
from savefold.propose.model.budget import most_tokens
from savefold_daemon.ledger import requests
from savefold_daemon.ledger.database import connect
from savefold_daemon.workspace import Workspace

NOTHING = {"measures": []}


def ever_new(**fields):
    numbers = itertools.count()
    return lambda request: {**proposes(idea(line=f"invented-{next(numbers)}")), **fields}


def at_the_worst(request):
    """As much as the provider could bill: a token for each byte, all written to the cache."""
    usage = {"input_tokens": 0, "cache_creation_input_tokens": len(str(request)), "output_tokens": 6000}
    return {**proposes(idea(line=f"invented-{len(request['messages'])}")), "usage": usage}


def test_the_round_limit_stops_the_run_and_keeps_what_passed(desk, provider):
    desk.configure({"rounds": 4})
    desk.project(less=measure())
    provider.proposer = [proposes(idea(), idea("Wrong", "9")), ever_new()]
    assert desk.calls() == 4
    assert (desk.packet()["status"], desk.cause()) == ("stopped", "rounds")
    assert {proposal["title"] for proposal in desk.proposals()} == {"Thinner gravel", "Less stone"}
    assert desk.records("result.json")[-1]["stop"]["cause"] == "rounds"
    assert desk.calls() == 0
    assert desk.judge(desk.proposal("Thinner gravel")) == "promoted"


def test_a_measure_whose_check_did_not_fit_is_checked_once_the_budget_is_raised(desk, provider):
    desk.configure({"rounds": 1})
    provider.proposer = [proposes(idea())]
    desk.run()
    assert (desk.offered(), "stopped before its check" in desk.reasons()) == ([], True)
    desk.configure({"rounds": 2})
    assert desk.calls() == 1
    assert (desk.offered(), desk.packet()["status"]) == (["Thinner gravel"], "complete")


@pytest.mark.parametrize(("limit", "cap"), [("tokens", 50_000), ("usd_per_run", 0.3), ("usd_per_day", 0.3)])
def test_no_cap_is_passed_even_if_every_request_costs_its_worst(desk, provider, limit, cap):
    desk.configure({limit: cap})
    provider.proposer = [at_the_worst]
    assert desk.calls() >= 2
    spend = desk.status()["spend"]
    assert desk.cause() == limit
    assert (
        spend["input_tokens"] + spend["output_tokens"] if limit == "tokens" else spend["usd_total"]
    ) <= cap


@given(st.text())
def test_the_reservation_covers_a_token_for_every_byte(text):
    assert most_tokens(text * 3000) >= len((text * 3000).encode())


def test_the_reservation_covers_text_that_grows_when_normalised():
    assert most_tokens("\ufdfa" * 1000) >= 33_000


def test_the_time_limit_stops_the_run(desk, provider, simulated):
    def slowly(request):
        simulated.now += 40
        return at_the_worst(request)

    desk.configure({"seconds": 60})
    provider.proposer = [slowly]
    assert desk.calls() == 2
    assert desk.cause() == "seconds"


def test_parallel_runs_share_the_days_cap_which_holds_across_restarts_until_midnight(
    desk, provider, simulated
):
    desk.configure({"usd_per_day": 0.3})
    for number in range(7):
        desk.project(f"p{number}")
    provider.proposer = [says(NOTHING, usage={"input_tokens": 2000, "output_tokens": 6000})]
    assert desk.calls() == 4
    assert desk.status()["spend"]["usd_today"] == pytest.approx(4 * 0.064)
    assert "usd_per_day" in " ".join(desk.status()["health"]["troubles"])
    assert desk.calls() == 0
    simulated.now += 86400
    assert desk.calls() == 4
    assert desk.status()["health"]["state"] == "ok"


def test_cached_tokens_are_priced_apart_and_a_missing_count_costs_the_worst_case(desk, provider):
    usage = {"input_tokens": 1000, "output_tokens": 100, "cache_read_input_tokens": 2000}
    provider.proposer = [says(NOTHING, usage={**usage, "cache_creation_input_tokens": 400})]
    desk.run()
    assert desk.usd() == pytest.approx((1000 * 2 + 100 * 10 + 2000 * 0.1 + 400 * 2.5) / 1e6)
    provider.proposer = [says(NOTHING, usage={"input_tokens": -5000, "output_tokens": 1})]
    desk.edit()
    desk.run()
    assert desk.usd() > 0.06


def test_a_configured_price_lets_an_unknown_model_run(desk, provider):
    desk.configure(proposer="house-model", prices={"house-model": {"input": 1, "output": 4}})
    provider.proposer = [says(NOTHING, usage={"input_tokens": 1000, "output_tokens": 100})]
    desk.run()
    assert desk.usd() == pytest.approx(0.0014)


@pytest.mark.parametrize(
    ("model", "budget", "message"),
    [
        ({}, None, "needs a `budget`"),
        ({}, {"rounds": 12}, "`budget.usd_per_day` is missing"),
        ({}, {**BUDGET, "usd_per_day": "inf"}, "finite"),
        ({"checker": "house-model"}, BUDGET, "`house-model` has no known price"),
        ({"base_url": "http://models.invalid"}, BUDGET, "only on loopback"),
        ({"base_url": "https://me:word@localhost"}, BUDGET, "no login"),
    ],
)
def test_unbounded_or_unsafe_settings_fail_at_start_up(desk, provider, model, budget, message):
    desk.settings(model={"proposer": PROPOSER, "base_url": provider.url, **model}, budget=budget)
    for name in ("run", "check"):
        code, printed = command(name, "--root", desk.root)
        assert (code, message in " ".join(printed.split())) == (2, True), printed
    assert provider.bodies == []


def test_a_missing_key_fails_at_start_up_and_a_systemd_credential_serves(desk, provider, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    code, printed = command("run", "--root", desk.root)
    assert (code, "ANTHROPIC_API_KEY" in printed) == (2, True)
    assert reported("status", "--root", desk.root)[0] == 0
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(desk.write("keys/anthropic-api-key", KEY + "\n").parent))
    assert desk.calls() == 1
    assert desk.packet()["status"] == "complete"


def test_nothing_but_an_edit_of_the_bundle_is_paid_for(desk, provider):
    desk.run()
    desk.project()
    assert desk.calls() == 0
    desk.write(
        "shared/prices/p.csv", "date,project,description,unit,quantity,price\n2024-01-01,a,Stone,m3,1,9\n"
    )
    desk.configure({"rounds": 20}, {"minimum_saving": 1})
    assert desk.calls() == 0
    desk.edit()
    assert desk.calls() == 1


def test_going_back_to_an_earlier_bundle_uses_stored_answers_until_they_are_pruned(desk, provider, simulated):
    def flip(text):
        desk.write("bundles/road/diary.md", text)
        return desk.calls()

    assert [flip("a"), flip("b"), flip("a")] == [1, 1, 0]
    spent = desk.usd()
    with closing(connect(Workspace.at(desk.root).ledger)) as db:
        assert requests.prune(db, simulated.now) == 0
        assert requests.prune(db, simulated.now + 1) == 2
    assert desk.usd() == spent
    assert flip("b") == 1


def test_a_crash_repeats_no_finished_request_even_if_the_fold_has_moved(desk, provider):
    desk.configure(quiet_seconds=0)
    desk.project(less=measure())
    provider.proposer = [opens("geology.md"), proposes(idea())]
    provider.checker = [HANG, decides("approve")]
    with desk.daemon() as daemon:
        until(lambda: provider.checks)
        # The request hangs, and neither the rules' packet nor a verdict waits for it.
        verdict = desk.drop(desk.proposal(), "rejected", rationale="The quarry is closed.")
        assert until(lambda: desk.word(verdict)) == "recorded"
        daemon.kill()
    assert desk.calls() == 1
    assert provider.bodies[3] == provider.bodies[2]
    assert desk.offered() == ["Thinner gravel"]
    usage = desk.records("usage.json")[-1]
    assert (usage["sent"], usage["unanswered"]) == (provider.bodies, 1)


def test_sigterm_does_not_wait_for_a_request_and_a_slow_project_holds_up_no_other(desk, provider):
    desk.configure(quiet_seconds=0)
    desk.project("slow")
    hanging = threading.Event()

    def by_project(request):
        if "slow" not in str(request["messages"]):
            return proposes(idea())
        hanging.set()
        return HANG

    provider.proposer = [by_project]
    with desk.daemon() as daemon:
        until(lambda: hanging.is_set() and desk.offered())
        daemon.terminate()
        assert daemon.wait(30) == 0
