"""The decisions and the written ids in a workspace of commit 706a23c follow its lines from then on."""

from tests.release.test_stored_workspace import STATES, unpack


def test_they_outlive_an_edit_to_their_lines_before_the_first_pass(tmp_path, provider):
    office = unpack(tmp_path, provider)
    (tmp_path / "inbox/pending.json").unlink()
    costs = tmp_path / "bundles/hall/costs.csv"
    assert "Carpet" in costs.read_text()
    costs.write_text(costs.read_text().replace("Carpet", "Carpet tiles").replace("Paint", "Wall paint"))
    office.run()
    packet = office.packet("hall")
    assert packet["status"] == "complete"
    assert all(STATES[p["title"]] == p["state"] for p in packet["proposals"])
    assert office.proposals("hall") == []
    [paint] = packet["rejections"]
    assert (paint["title"], paint["ceiling"]) == ("Less paint", 27_000)
