"""What `status` and the overview need of each project's last run, without opening its packet."""

import json
from collections import Counter

from savefold.run.packet import Packet
from savefold.validate.ground import Simulation
from savefold_daemon.store.ledger import Db, set_note


class Summary:
    """Worked out before the run's transaction, and saved inside it."""

    def __init__(self, packet: Packet, simulation: Simulation) -> None:
        self._project = packet.project
        undecided = [p for p in packet.proposals if p.state in ("open", "held")]
        self._summary = json.dumps(
            {
                **packet.model_dump(
                    mode="json",
                    include={"project", "title", "run", "at", "status", "currency", "combined_saving"},
                ),
                "total": packet.baseline.total,
                "line_count": packet.baseline.line_count,
                "proposals": Counter(proposal.state for proposal in packet.proposals),
                "questions": [question.message for question in packet.baseline.questions[:3]],
                "waiting_for": Counter(
                    role for p in undecided if p.gate != "block" for role in p.roles or ("any expert",)
                ),
                "stop": packet.stop.message if packet.stop else None,
            }
        )

    def save(self, db: Db) -> None:
        db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?)", (self._project, self._summary))
        set_note(db, "overview_due", True)
