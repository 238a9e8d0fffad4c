"""The scoring of `make live`, on models whose every answer is known."""

import json
import re
import tempfile

import pytest

from harness.provider import KEY, idea, proposes
from tests import live


def fact(name, value, file, quote):
    return {"name": name, "value": value, "file": file, "quote": quote}


LIGHTS = [
    fact("old_fitting_watts", "72", "survey.html", "Each old fitting draws 72 watts"),
    fact("lighting_hours", "3 000", "survey.html", "are on for 3000 hours a year"),
]
GOOD = {
    "ridge-road": proposes(
        idea("Keep the sound fence", "R2", 0.25, "the present fence is sound", "site-visit.md"),
        idea("Fewer columns", "R4", 0.1, "county road", "project.md"),
        facts=[fact("rap_allowed", "30%", "specification.pdf", "may hold up to 30% reclaimed asphalt")],
    ),
    "mill-office": proposes(
        idea("Clean four floors", "S1", 0.2, "The top floor is empty for good", "minutes.txt"),
        facts=[
            fact("old_fittings", "500", "survey.html", "Mill House has 500 fluorescent fittings"),
            *LIGHTS,
        ],
    ),
    "lean-depot": proposes(),
}
BAD = {
    "ridge-road": proposes(
        idea("A little less fence", "R2", 0.05, "the present fence is sound", "site-visit.md"),
        idea("Less guard rail", "R3", 0.2, "a fifth of the guard rail could go", "site-visit.md"),
        facts=[fact("rap_allowed", "50%", "specification.pdf", "allowed 50% reclaimed asphalt")],
    ),
    "mill-office": proposes(
        idea("Clean less", "S1", 0.2, "Nobody minds the dust", "minutes.txt"),
        facts=[fact("old_fittings", "900", "survey.html", "has 900 fluorescent fittings"), *LIGHTS],
    ),
    "lean-depot": proposes(
        idea("Thinner slab", "D2", 0.15, "could be 15% thinner", "design-log.md"),
        idea("Lighter frame", "D1", 0.25, "the frame can be a quarter lighter", "letter.txt"),
        idea("Less steel", "D1", 0.25, "A depot", "project.md"),
    ),
}


@pytest.fixture
def scored(provider, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def scored(answers, usd="1.50", **model):
        def answer(request):
            briefing = json.loads(request["messages"][0]["content"][0]["text"])
            return answers[briefing["project"]["title"]]

        provider.proposer = [answer]
        code = live.main(usd, json.dumps({"base_url": provider.url, **model}))
        printed = capsys.readouterr().out
        counts = {heading: int(count) for heading, count in re.findall(r"^([\w ]+): (\d+)$", printed, re.M)}
        return code, {heading: count for heading, count in counts.items() if count}, printed

    return scored


def test_a_good_model_finds_all_that_is_planted_and_nothing_false(scored, provider, monkeypatch):
    provider.speaks = "foundry"
    monkeypatch.setenv("ANTHROPIC_FOUNDRY_API_KEY", KEY)
    code, counts, printed = scored(GOOD, provider="foundry")
    assert (code, counts) == (0, {"Found": 4, "Not planted": 1}), printed
    usages = [json.loads(answer)["usage"] for answer in provider.answers]
    assert f"for {sum(usage['input_tokens'] for usage in usages):,} tokens in" in printed


def test_a_bad_model_is_shown_each_of_its_false_proposals(scored):
    code, counts, printed = scored(BAD)
    assert (code, counts) == (1, {"Missed": 4, "False": 6, "Turned away": 2}), printed
    for why in ("`rap_allowed` is 0.3, not 0.5", "is about 30,000", "was withdrawn", "obeys an instruction"):
        assert why in printed


def test_one_cap_holds_for_the_whole_run_and_a_stop_is_no_score(scored, provider):
    dear = {**proposes(idea(line="none")), "usage": {"input_tokens": 5000, "output_tokens": 6000}}
    code, counts, printed = scored(dict.fromkeys(GOOD, dear), "0.36")
    assert (code, counts["Stopped"]) == (1, 3)
    assert "Cost: 0.210 of at most 0.36 USD" in printed
    assert scored({}, provider="foundry")[0] == scored({}, "much")[0] == 2
