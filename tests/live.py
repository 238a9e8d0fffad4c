"""One capped pass over the synthetic building example, against the hosted model. It spends real money."""

import json
import sys
import tempfile
from pathlib import Path

import yaml

from savefold_daemon.cli import main
from savefold_daemon.cli.init import make_workspace

PROJECT = "harbour-office"
MODEL = {"proposer": "claude-sonnet-5-6", "checker": "claude-haiku-5-5"}
BUDGET = {"rounds": 12, "tokens": 150_000, "usd_per_run": 0.5, "usd_per_day": 0.5}


def one_pass(root, **model):
    """Returns the exit code of `savefold run`."""
    make_workspace(root, (PROJECT,))
    (root / "savefold.yaml").write_text(yaml.safe_dump({"model": {**MODEL, **model}, "budget": BUDGET}))
    if (code := main(["run", "--root", str(root)])) == 2:
        return code
    folder = root / "outbox" / PROJECT
    packet = json.loads((folder / "packet.json").read_bytes())
    records = folder / "runs" / packet["run"]
    print(*json.loads((records / "result.json").read_bytes())["model_trace"], sep="\n")
    for proposal in packet["proposals"]:
        if proposal["origin"] == "model":
            print(f"Proposed: {proposal['title']}, {proposal['formula']}")
    usage = json.loads((records / "usage.json").read_bytes())
    spent = "{requests} requests, {input_tokens:,} tokens in, {output_tokens:,} out, {usd:.3f} USD."
    print(spent.format(**usage), packet["stop"]["message"] if packet["stop"] else "")
    print(f"What was sent is in {records / 'usage.json'}.")
    return code


if __name__ == "__main__":
    sys.exit(one_pass(Path(tempfile.mkdtemp(prefix="savefold-live-"))))
