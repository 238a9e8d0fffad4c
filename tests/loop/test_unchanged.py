from savefold import pipeline


def test_unchanged_input_is_not_even_worked_out_again(office, monkeypatch):
    office.project()
    office.run()
    office.judge(office.proposal())
    calls, real = [], pipeline.run
    monkeypatch.setattr(pipeline, "run", lambda *arguments: calls.append(1) or real(*arguments))
    (office.root / "bundles/road/costs.csv").touch()
    assert (office.run(), office.run(), calls) == ([], [], [])
    office.write("bundles/road/note.md", "New.")
    assert (office.run(), calls) == (["road"], [1])
