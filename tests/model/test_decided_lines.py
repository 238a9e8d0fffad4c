"""The model's measures are held to earlier decisions, line by line."""

from harness.provider import idea, proposes


def test_a_measure_that_has_grown_is_offered_on_its_new_line_only(desk, provider):
    provider.proposer = [proposes(idea())]
    desk.run()
    assert desk.judge(desk.proposal("Thinner gravel")) == "promoted"

    grown = idea("Thinner layers")
    grown["effects"] = [*grown["effects"], *idea(line="05.2")["effects"]]
    provider.proposer = [proposes(grown)]
    desk.edit()
    desk.run()
    (rest,) = desk.proposals()
    assert (rest["lines"], rest["likely_saving"]) == (["05.2"], 92_450)
    assert [flag["kind"] for flag in rest["flags"]] == ["part"]
    assert desk.judge(rest) == "promoted"
