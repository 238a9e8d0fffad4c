"""Scores a model on the planted projects. Against a hosted one, it spends real money.

python -m tests.live [USD [MODEL]], where MODEL is the settings' `model` as one line of YAML.
"""

import math
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import yaml

from harness.office import Office, command
from harness.planted import PROJECTS
from savefold.tables.numbers import figure

MODEL = {"proposer": "claude-sonnet-5-6", "documents": True}
SIZE_TOLERANCE = 0.35
"""How far a measure's likely saving may lie from the planted one, as a share of that."""


def score(root, usd, model):
    """Returns 0, or 1 if a proposal was false or the model stopped, or 2 if the settings are wrong."""
    office = Office(root)
    # Each project has its share of the cap, which so holds also across midnight.
    budget = {"rounds": 16, "tokens": 400_000, "usd_per_run": usd / len(PROJECTS), "usd_per_day": usd}
    office.settings(model={**MODEL, **model}, budget={**budget, "seconds": 1800})
    for name, project in PROJECTS.items():
        for file, content in project.files.items():
            office.write(f"bundles/{name}/{file}", content)
    code, printed = command("run", "--root", root)
    if code == 2:
        print(printed)
        return code
    results = defaultdict(list)
    for name, project in PROJECTS.items():
        for heading, text in _results(project, office.packet(name)):
            results[heading].append(f"  {name}: {text}")
    for heading in ("Found", "Missed", "False", "Not planted", "Turned away", "Stopped"):
        print(f"{heading}: {len(results[heading])}", *results[heading], sep="\n")
    spend = office.status()["spend"]
    print(
        f"Cost: {spend['usd_total']:.3f} of at most {usd:.2f} USD, "
        f"for {spend['input_tokens']:,} tokens in and {spend['output_tokens']:,} out.\n"
        f"The packets, and all that was sent, are in {office.root / 'outbox'}."
    )
    return int(bool(results["False"] or results["Stopped"]))


def _results(project, packet):
    """Pairs of a heading and what stands under it. Each planted saving is found once, or missed."""
    missed = {kind: kind for kind in project.kinds}
    missed |= {line: f"{saving:,} on line {line}" for line, saving in project.savings.items()}
    for proposal in packet["proposals"]:
        facts = _read_facts(proposal)
        if not facts and proposal["origin"] != "model":
            continue
        lines = [effect["line"] for effect in proposal["measure"]["effects"]]
        about = f"{proposal['title']} ({proposal['likely_saving']:,.0f})"
        if why := _wrong_fact(project, facts) if facts else _wrong_measure(project, proposal, lines):
            yield "False", f"{about}: {why}"
        else:
            found = [key for key in ([proposal["kind"]] if facts else lines) if missed.pop(key, None)]
            yield from [("Found", about)] * len(found) or [("Not planted", about)]
    yield from (("Missed", text) for text in missed.values())
    for rejection in packet["rejections"]:
        yield "Turned away", f"{rejection['title']}: {rejection['reason']}"
    if packet["stop"]:
        yield "Stopped", packet["stop"]["message"]


def _read_facts(proposal):
    """The model-read facts that it rests on, as text by their names."""
    cited = (one["fact"] for one in proposal["evidence"] if one["fact"])
    return dict(fact.split(": ", 1) for fact in cited)


def _wrong_fact(project, facts):
    for name, text in facts.items():
        if name not in project.facts:
            return f"no document gives `{name}`"
        written = figure(text)
        value = float(written.value) / (100 if written.percent else 1)
        if not math.isclose(value, project.facts[name]):
            return f"`{name}` is {project.facts[name]:g}, not {value:g}"
    return ""


def _wrong_measure(project, proposal, lines):
    if traps := [project.traps[line] for line in lines if line in project.traps]:
        return traps[0]
    planted = sum(project.savings.get(line, 0) for line in set(lines))
    if planted and abs(proposal["likely_saving"] - planted) > SIZE_TOLERANCE * planted:
        return f"the saving is about {planted:,}"
    return ""


def main(usd="1.50", model="{}"):
    os.environ.pop("SAVEFOLD_STATE_DIR", None)  # It names the ledger of a real workspace.
    try:
        cap, settings = float(usd), dict(yaml.safe_load(model))
    except (ValueError, TypeError, yaml.YAMLError):
        print(
            "Give a cap and the model's settings, as in: make live USD=3 MODEL='{proposer: claude-opus-5-6}'"
        )
        return 2
    return score(Path(tempfile.mkdtemp(prefix="savefold-live-")), cap, settings)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
