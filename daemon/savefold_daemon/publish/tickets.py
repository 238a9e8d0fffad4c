"""Each cloud proposal's resources as a CSV file, to attach to a ticket."""

import csv
import io

from savefold.decide.proposal import Proposal
from savefold.decide.resources import ResourceShare
from savefold.run.packet import Packet
from savefold_daemon.fs.files import Directory

FOLDER = "resources"
_BEGINS_A_FORMULA = ("=", "+", "-", "@")


def write_tickets(project: Directory, packet: Packet) -> None:
    wanted = {f"{p.id}.csv": p for p in packet.proposals if p.resources and p.state != "withdrawn"}
    if not wanted and FOLDER not in project.names():
        return
    with project.below(FOLDER) as folder:
        for name in set(folder.names()) - set(wanted):
            folder.remove(name)
        for name, proposal in wanted.items():
            folder.write(name, _as_csv(proposal))


def _as_csv(proposal: Proposal) -> bytes:
    """With a byte-order mark, without which Excel misreads accents."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow([*ResourceShare.model_fields, "currency"])
    for share in proposal.resources:
        writer.writerow(map(_cell, [*dict(share).values(), proposal.currency or ""]))
    return text.getvalue().encode("utf-8-sig", "replace")


def _cell(value: str | float) -> str | float:
    """A name comes from whoever named the resource, and a spreadsheet must not run it."""
    if isinstance(value, float):
        return round(value, 2)
    return f"'{value}" if value.lstrip().startswith(_BEGINS_A_FORMULA) else value
