"""Gives keys to the decisions that a ledger holds from before it kept lineages."""

from collections.abc import Iterable, Sequence

from savefold.baseline.lineage import unused
from savefold.decide.proposal import Proposal
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.lineage import Lineage, Rekeyed


def first_lineage(
    latest: ProjectEvidence, judged: Iterable[tuple[ProjectEvidence, Sequence[Proposal]]]
) -> Lineage:
    """Each evidence is at first sight. `judged` has the proposals by the files that they were made from."""
    lineage, rekeyed = latest.lineage, {}
    for then, proposals in judged:
        since = then.lineage.followed_by(latest.bundle, latest.baseline, ())
        notes = {note.key: lineage.note_keys.get(note.id, note.id) for note in reversed(since.notes)}
        for proposal in proposals:
            # A line that has gone must not lend its decisions to one that has its id now.
            keys = {id: since.lines.id_of(id) or unused(id, latest.baseline.by_id) for id in proposal.lines}
            note = notes.get(then.lineage.note_keys.get(proposal.source, proposal.source), proposal.source)
            found = Rekeyed(
                note_key="" if note == proposal.source else note,
                line_keys={id: key for id, key in keys.items() if key != id},
            )
            if found.note_key or found.line_keys:
                rekeyed[proposal.id] = found
    return lineage.but(rekeyed=rekeyed)


def with_keys(proposal: Proposal, lineage: Lineage) -> Proposal:
    if (found := lineage.rekeyed.get(proposal.id)) is None:
        return proposal
    impacts = tuple(impact.but(key=found.line_keys.get(impact.line, "")) for impact in proposal.impacts)
    return proposal.but(note_key=found.note_key, impacts=impacts)
