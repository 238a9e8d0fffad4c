"""What the workspace shows its users after a pass."""

import json

from tests.life.machine.truth import PROMOTED, Offer


class Shown:
    def __init__(self, office, truth):
        self.portfolio = json.loads((office.root / "outbox" / "portfolio.json").read_bytes())
        self.packets = {
            project: office.packet(project.folder)
            for project in truth.present()
            if (office.root / "outbox" / project.folder / "packet.json").exists()
        }
        self.proposals = {
            _offer(project, proposal): proposal
            for project, packet in self.packets.items()
            for proposal in packet["proposals"]
            if proposal["state"] != "withdrawn"
        }
        self.receipts = {file: office.receipt(file) for verdict in truth.verdicts for file in verdict.files}
        self.promoted_files = {project: office.promoted(project.folder) for project in truth.present()}

    def offers(self, *states):
        return [offer for offer, proposal in self.proposals.items() if proposal["state"] in states]

    def promoted(self):
        return self.offers(*PROMOTED)

    def word(self, verdict):
        return self.receipts[verdict.files[0]].split()[0]


def _offer(project, proposal):
    """A new id is about today's lines and notes, so their descriptions and paths say which those are."""
    if proposal["id"] not in project.offers:
        assert proposal["state"] == "open", (
            f"{project} shows a decision that is not its own: {proposal['id']}"
        )
        described = {line.description: line for line in project.lines}
        lines = [described[impact["description"]] for impact in proposal["impacts"]]
        notes = [note for note in project.notes if f"{proposal['source']}.md" in (note.path, *note.copies)]
        project.offers[proposal["id"]] = Offer(
            project,
            proposal["id"],
            subjects=frozenset(filter(None, [proposal["kind"], *notes])),
            costs={line: line.cost for line in lines},
        )
    offer = project.offers[proposal["id"]]
    if proposal["state"] == "open":
        offer.saving = proposal["saving"]["p50"]  # Outcomes elsewhere may adjust a forecast.
    return offer
