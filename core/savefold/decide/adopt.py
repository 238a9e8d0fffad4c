"""Gives keys to the decisions that a ledger holds from before it kept lineages."""

from collections.abc import Iterable, Sequence

from savefold.baseline.identity import ids_by_file
from savefold.baseline.lineage import unused
from savefold.baseline.lines import Line
from savefold.common.values import Range
from savefold.decide.proposal import Proposal
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.lineage import Lineage, Rekeyed
from savefold.validate.result import Impact


def first_lineage(
    latest: ProjectEvidence, judged: Iterable[tuple[ProjectEvidence, Sequence[Proposal]]]
) -> Lineage:
    """Each evidence is at first sight. `judged` has the proposals by the files that they were made from."""
    lineage, rekeyed = latest.lineage, {}
    for then, proposals in judged:
        since = then.lineage.followed_by(latest.bundle, latest.baseline, ())
        notes = {note.key: lineage.note_keys.get(note.id, note.id) for note in reversed(since.notes)}
        for proposal in proposals:
            keys = {impact.line: _key(impact, then, since, latest) for impact in proposal.impacts}
            note = notes.get(then.lineage.note_keys.get(proposal.source, proposal.source), proposal.source)
            found = Rekeyed(
                note_key="" if note == proposal.source else note,
                line_keys={id: key for id, key in keys.items() if key != id},
            )
            if found.note_key or found.line_keys:
                rekeyed[proposal.id] = found
    # A meter that stood in several exports had an id in each, which notes may still name.
    former = {id: line.id for line in latest.baseline.lines for id in ids_by_file(line)}
    lines = lineage.lines.but(former_ids={**former, **lineage.lines.former_ids}) if former else lineage.lines
    return lineage.but(rekeyed=rekeyed, lines=lines)


def with_keys(proposal: Proposal, lineage: Lineage) -> Proposal:
    if (found := lineage.rekeyed.get(proposal.id)) is None:
        return proposal
    impacts: dict[tuple[str, str], Impact] = {}
    for impact in proposal.impacts:
        impact = impact.but(key=found.line_keys.get(impact.line, ""))
        same = impacts.get(use := (impact.line_key, impact.lever))
        impacts[use] = _joined(same, impact) if same else impact
    return proposal.but(note_key=found.note_key, impacts=tuple(impacts.values()))


def _key(impact: Impact, then: ProjectEvidence, since: Lineage, latest: ProjectEvidence) -> str:
    id = impact.line if impact.line in then.baseline.by_id else _read_today(impact, then.baseline.lines)
    # A line that has gone must not lend its decisions to one that has its id now.
    return since.lines.id_of(id) or unused(id, latest.baseline.by_id)


def _read_today(impact: Impact, lines: Sequence[Line]) -> str:
    """Its files are read into other lines now: two exports' meter is one, or other columns describe it."""
    if alike := [line for line in lines if line.description == impact.description]:
        return min(alike, key=lambda line: abs(line.cost - impact.cost)).id
    figures = impact.cost, impact.category, _twin_number(impact.line)
    same = [line.id for line in lines if (line.cost, line.category, _twin_number(line.id)) == figures]
    return same[0] if len(same) == 1 else impact.line


def _twin_number(id: str) -> list[str]:
    return id.split("-")[2:]


def _joined(one: Impact, other: Impact) -> Impact:
    cost = one.cost + other.cost
    ends = {
        end: (getattr(one.reduction, end) * one.cost + getattr(other.reduction, end) * other.cost) / cost
        for end in Range.model_fields
    }
    return one.but(cost=cost, reduction=Range(**ends))
