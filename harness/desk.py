"""A workspace whose model is the loopback server."""

import json

from harness.office import COSTS, Office, note
from harness.provider import CHECKER, PROPOSER

BUDGET = {"rounds": 12, "tokens": 150_000, "usd_per_run": 0.5, "usd_per_day": 5}
GEOLOGY = note("note", "The ground is firm, so the gravel may be thinner.", title="Geology")


class Desk(Office):
    def __init__(self, root, provider):
        super().__init__(root)
        self.provider, self._edits = provider, 0
        self.configure()

    def configure(self, budget=None, settings=None, **model):
        model = {"proposer": PROPOSER, "checker": CHECKER, "base_url": self.provider.url, **model}
        self.settings(model=model, budget={**BUDGET, **(budget or {})}, **(settings or {}))

    def project(self, name="road", costs=COSTS, **notes):
        super().project(name, costs, **{"geology": GEOLOGY, **notes})

    def edit(self, project="road"):
        self._edits += 1
        self.write(f"bundles/{project}/diary.md", f"Entry {self._edits}.")

    def calls(self, *projects):
        """One pass. Returns how many requests it made."""
        before = len(self.provider.bodies)
        self.run(*projects)
        return len(self.provider.bodies) - before

    def offered(self, project="road"):
        return sorted(p["title"] for p in self.proposals(project) if p["origin"] == "model")

    def reasons(self, project="road"):
        return " ".join(rejection["reason"] for rejection in self.packet(project)["rejections"])

    def notices(self, project="road"):
        return " ".join(notice["message"] for notice in self.packet(project)["baseline"]["notices"])

    def cause(self, project="road"):
        return (self.packet(project)["stop"] or {}).get("cause")

    def records(self, name, project="road"):
        folder = self.root / "outbox" / project / "runs"
        return [json.loads((folder / run / name).read_bytes()) for run in self.runs(project)]

    def usd(self):
        return self.status()["spend"]["usd_total"]


def last_told(request):
    """The text of a request's last message."""
    return " ".join(block.get("text") or block["content"] for block in request["messages"][-1]["content"])
