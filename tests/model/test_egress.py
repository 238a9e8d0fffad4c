import logging
import socket
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, suppress

import pytest

from harness.desk import last_told
from harness.office import HEADER, command, measure, note
from harness.provider import KEY, fault, idea, opens, proposes, says, uses
from savefold_daemon.workspace import Workspace

SECRET = "zebra"


def secret(type="note", body="The zebra offer is 7777.", **keys):
    return note(type, body, **{"title": "Zebra talks", "confidential": True, **keys})


def assert_kept(provider, *more):
    assert provider.bodies
    for word in (SECRET, *more):
        assert word not in provider.everything_sent.lower()


def test_without_a_model_no_socket_opens_though_a_key_is_set(desk, monkeypatch):
    opened = []
    monkeypatch.setattr(socket, "socket", lambda *arguments, **keys: opened.append(arguments))
    desk.settings()
    assert desk.run() == ["road"]
    assert command("ask", "road", "gravel", "--root", desk.root)[0] == 0
    assert opened == []


def test_reading_the_settings_loads_nothing_heavy():
    heavy = {"anthropic", "numpy", "genai_prices", "botocore", "google.auth"}
    code = f"import sys, savefold_daemon.model.scheduler; print({heavy} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_key_is_neither_logged_nor_stored_even_if_the_provider_echoes_it(desk, provider, caplog):
    provider.proposer = [proposes(idea(f"Use {KEY}"))]
    provider.checker = [fault(401, f"Bad key {KEY}")]
    with caplog.at_level(logging.DEBUG):
        printed = command("run", "--root", desk.root)[1] + command("check", "--root", desk.root)[1]
    stored = [path.read_bytes() for path in desk.root.rglob("*") if path.is_file()]
    with closing(sqlite3.connect(Workspace.at(desk.root).ledger)) as db:
        for (packed,) in db.execute(
            "SELECT data FROM blobs UNION SELECT data FROM pieces UNION SELECT reply FROM model_answers"
        ):
            with suppress(zlib.error):
                stored.append(zlib.decompress(packed))
    assert "Bad key [key]" in desk.packet()["stop"]["message"]
    assert not any(KEY.encode() in data for data in (*stored, printed.encode(), caplog.text.encode()))


@pytest.mark.parametrize(
    "notes",
    [
        {"project": note("project", confidential=True)},
        {"project": note("project", confidental=True)},
        {"index": "---\nconfidential: yes\n---\n"},
    ],
)
def test_a_confidential_project_is_never_sent(desk, provider, notes):
    desk.project(**notes)
    desk.run()
    command("ask", "road", "gravel", "--root", desk.root)
    assert provider.bodies == []


def test_a_project_that_turns_confidential_in_mid_run_is_sent_no_more(desk, provider):
    def then_close_it(request):
        desk.write("bundles/road/project.md", note("project", confidential=True))
        return opens("geology.md")

    provider.proposer = [then_close_it]
    assert (desk.calls(), desk.calls()) == (1, 0)
    assert [usage["sent"] for usage in desk.records("usage.json") if usage["sent"]] == [provider.bodies]


@pytest.mark.parametrize(
    "index",
    [
        None,
        "- [Geology](geology.md)\n- [Zebra plan](board%20room.md) - about\n  the zebra\n"
        "- [Zebra](./board%20room)\n",
        "[Geology](geology.md)\n\nSee [the zebra][1].\n\n| [Zebra](</board room.md>) | x |\n\n"
        "[1]: board%20room.md\n",
    ],
)
def test_no_tool_and_no_link_shows_a_confidential_note(desk, provider, index):
    linking = "Public words.\n\nSee [what zebra said](../board%20room.md).\n\nAs ZEBRA TALKS shows."
    notes = {"board room": secret(), "sub/linking": linking, "closed/index": secret(), "closed/a": "Zebra."}
    desk.project(**notes, **({"index": index} if index else {}))
    files = ("board room.md", "sub/../board room", "sub/linking.md", "closed", "closed/a.md", "index.md", ".")
    searches = [("search_notes", {"words": words}) for words in ("offer", "said", "public")]
    quoting = idea(quote="offer is", file="board room.md")
    provider.proposer = [
        opens(*files),
        uses(*searches),
        proposes(quoting, idea(quote="Public", file="sub/linking")),
    ]
    desk.run()
    assert_kept(provider, "7777")
    assert "Public words." in last_told(provider.checks[0])
    assert "geology.md" in provider.bodies[0]
    assert "is no text file of this bundle" in desk.reasons()


def test_confidential_lines_and_what_rests_on_them_are_not_sent(desk, provider):
    desk.project(
        parts=note("costs", file="costs.csv"),
        offer=secret("costs", file="Offer.CSV"),
        plan=secret("initiative", annual_cost=888_000),
        on_a_line=measure("Zebra cut", "Z1"),
        on_a_quote=measure("Zebra quote", evidence=[{"file": "./plan.md", "quote": "offer"}]),
        own=secret("measure", effects=[{"line": "05.2", "reduction": 0.1}]),
        public=measure("In the open"),
    )
    desk.write("bundles/road/offer.csv", HEADER + "Z1,Zebra crossing,1,each,999000,999000\n")
    looks = [("find_lines", {"words": words}) for words in ("", "crossing")]
    provider.proposer = [uses(*looks), proposes(idea(line="Z2"))]
    desk.run()
    assert len(desk.proposals()) == 4
    desk.drop(desk.proposal("Zebra cut"), "revise", rationale="The zebra is wider.")
    desk.drop(desk.proposal("Zebra quote"), "rejected", rationale="The zebra said no.")
    desk.edit()
    desk.run()
    assert_kept(provider, "999000", "888000", "z1", "2481500")
    assert "In the open" in provider.bodies[0]
    assert "not asked to revise" in desk.notices()


def test_a_measure_that_quotes_a_secret_is_not_sent_even_if_it_is_no_proposal(desk, provider):
    quoting = {"evidence": [{"quote": "offer is 7777", "file": "talks.md"}], "description": "It is 7777."}
    notes = {
        "sound": measure(**quoting),
        "sound-copy": measure(**quoting),
        "malformed": measure(reduction=12, **quoting),
        "retired": measure(status="deprecated", **quoting),
    }
    desk.project(talks=secret(), **notes)
    provider.proposer = [opens(*(f"{name}.md" for name in notes)), proposes()]
    desk.run()
    assert len(provider.bodies) == 2
    assert_kept(provider, "7777")


def test_a_confidential_constraint_binds_without_being_told(desk, provider):
    desk.project(zebra=secret("constraint", lines=["03.1"], max_reduction=0.0625))
    provider.proposer = [proposes(idea())]
    desk.run()
    assert_kept(provider, "0625", "34,875")
    assert (desk.offered(), "zebra.md" in desk.reasons()) == ([], True)


def test_a_price_check_goes_with_its_comparables_but_without_their_projects_or_its_figures(desk, provider):
    rows = "".join(f"2024-0{n}-01,zebra-{n},Stone,m3,4300,{100 + n}.37\n" for n in range(1, 10))
    desk.write("shared/prices/p.csv", "date,project,description,unit,quantity,price\n" + rows)
    effect = {"line": "05.2", "lever": "price", "reduction": 0.99}
    provider.proposer = [proposes(idea(kind="price-above-reference", effects=[effect]))]
    desk.run()
    (found,) = desk.proposals()
    desk.drop(found, "revise")
    desk.run()
    likely = found["measure"]["effects"][0]["reduction"]["likely"]
    assert_kept(provider, str(likely), f"{found['ceiling']:,.0f}", f"{found['likely_saving']:.0f}")
    assert found["title"] in provider.bodies[0]
    assert "109.37" in provider.bodies[0]


@pytest.mark.parametrize("when", ["never", "before the verdict", "afterwards", "unseen by any run"])
def test_lessons_travel_only_from_projects_that_are_not_confidential(desk, provider, when):
    def close_at(moment):
        if when == moment:
            desk.write("bundles/other/project.md", note("project", confidential=True))

    desk.project("other", less=measure())
    close_at("before the verdict")
    desk.run("other")
    desk.judge(desk.proposal(project="other"), "rejected", rationale="The zebra objects.")
    close_at("afterwards")
    desk.run("other")
    close_at("unseen by any run")
    desk.edit()
    assert desk.calls("road") == 1
    assert (SECRET in provider.bodies[-1]) == (when == "never")


def test_a_resumed_consultation_drops_a_lesson_that_has_turned_confidential(desk, provider, simulated):
    desk.project("other", less=measure())
    desk.run()
    desk.judge(desk.proposal(project="other"), "rejected", rationale="The zebra objects.")
    provider.proposer = [opens("geology.md"), fault(402), says({"measures": []})]
    desk.edit()
    desk.run()
    assert SECRET in provider.bodies[-1]
    desk.write("bundles/other/project.md", note("project", confidential=True))
    simulated.now += 86400
    assert desk.calls() == 1
    assert SECRET not in provider.bodies[-1]
