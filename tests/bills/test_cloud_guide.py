"""Follows docs/cloud.md from the example's exports to a confirmed saving."""

import json
import re
import shlex

import pytest

from harness.office import command
from savefold_daemon.workspace import BUILT_IN

PROJECT, TITLE = "webshop-cloud", "Stop development and test machines outside working hours"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def with_a_schedule(july):
    """October's export, in which the development and test machines run for ten hours a day."""
    october = july.replace("2026-08-", "2026-11-").replace("2026-07-", "2026-10-")
    return october.replace(",120,Hours,23.04,23.04,", ",50,Hours,9.60,9.60,").replace(
        ",144,Hours,23.96,23.96,", ",60,Hours,9.98,9.98,"
    )


def test_the_guide_leads_from_exports_to_a_confirmed_saving(office, monkeypatch):
    monkeypatch.chdir(office.root)
    steps = (BUILT_IN / "docs/cloud.md").read_text().partition("\n## Reference")[0].split("\n## ")[1:]
    exports = office.root / "bundles" / PROJECT / "exports"
    for number, step in enumerate(steps, 1):
        if "later months' exports" in step:
            (exports / "2026-10.csv").write_text(with_a_schedule((exports / "2026-07.csv").read_text()))
        for language, text in BLOCK.findall(step):
            if language == "json":
                shown = office.proposal(TITLE, PROJECT)
                text = text.replace("PROPOSAL_ID", shown["id"]).replace(
                    "MEASURED", json.dumps(shown["measured"])
                )
                office.write(f"inbox/{number}.json", text).chmod(0o644)
            for line in text.splitlines() if language == "sh" else ():
                code, printed = command(*shlex.split(line)[1:])
                assert code == 0, printed
    confirmed = office.proposal(TITLE, PROJECT)
    assert confirmed["state"] == "realised"
    assert confirmed["realised_saving"] == pytest.approx((13.44 + 13.98) * 365, rel=0.03)
    assert "staging" in (office.root / f"outbox/{PROJECT}/resources/{confirmed['id']}.csv").read_text()
