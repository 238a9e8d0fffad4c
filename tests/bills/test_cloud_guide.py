"""Follows docs/cloud.md from the example's exports to a confirmed saving."""

import json
import re
import shlex
import subprocess

import pytest

from harness.office import command
from savefold_daemon.workspace import BUILT_IN

PROJECT, TITLE = "webshop-cloud", "Stop development and test machines outside working hours"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def test_the_guide_leads_from_exports_to_a_confirmed_saving(office, monkeypatch):
    monkeypatch.chdir(office.root)
    steps = (BUILT_IN / "docs/cloud.md").read_text().partition("\n## Reference")[0].split("\n## ")[1:]
    for number, step in enumerate(steps, 1):
        for language, text in BLOCK.findall(step):
            if language == "bash":
                subprocess.run(["bash", "-c", text], check=True)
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
