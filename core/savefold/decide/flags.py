"""What an expert must be told about a proposal, given earlier decisions and what has become of its lines."""

from collections.abc import Iterator, Mapping, Sequence

from savefold.common.errors import InputError
from savefold.common.words import counted, listed, money
from savefold.decide.cover import Cover, cost_today, counted_elsewhere
from savefold.decide.proposal import PROMOTED, Flag, Proposal
from savefold.validate.evidence import ProjectEvidence

_NAMED = 3


def flagged(standing: Sequence[Proposal], cover: Cover, evidence: ProjectEvidence) -> Iterator[Proposal]:
    by_id = {proposal.id: proposal for proposal in standing}
    twice = counted_elsewhere([proposal for proposal in standing if proposal.state in PROMOTED])
    for proposal in standing:
        flags = (
            *_part(proposal, by_id),
            *(_lapsed(proposal, cover, evidence) if proposal.state not in PROMOTED else ()),
            *_changed(proposal, evidence),
            *(_unquoted(proposal, evidence) if proposal.state == "approved" else ()),
            *(_stopped(proposal, evidence) if proposal.state == "open" else ()),
            *_overlap(twice.get(proposal.id, {})),
        )
        yield proposal if flags == proposal.flags else proposal.but(flags=flags)


def _part(proposal: Proposal, by_id: Mapping[str, Proposal]) -> Iterator[Flag]:
    if others := [f"{id} ({by_id[id].state})" for id in proposal.beside if id in by_id]:
        named = ", ".join(others[:_NAMED]) + (" and others" if len(others) > _NAMED else "")
        message = (
            f"This is only for what is new: {counted(len(proposal.lines), 'line')}. "
            f"The measure's other lines were decided already, in {named}."
        )
        yield Flag(kind="part", message=message)


def _lapsed(proposal: Proposal, cover: Cover, evidence: ProjectEvidence) -> Iterator[Flag]:
    for old in cover.lapsed_on(proposal)[:_NAMED] if proposal.state == "open" else ():
        then, now = money(old.lines_cost, old.currency), money(cost_today(old, evidence), proposal.currency)
        message = (
            f"This was {old.state} earlier, as {old.id}, when its lines cost {then}. They now cost {now}, "
            f"which is a change of a quarter or more, so that decision has lapsed. {old.state_reason}"
        )
        yield Flag(kind="lapsed", message=message.strip())


def _changed(proposal: Proposal, evidence: ProjectEvidence) -> Iterator[Flag]:
    """An outcome is what was really saved, whatever has become of the lines since."""
    currency, now = proposal.currency, cost_today(proposal, evidence)
    if proposal.state == "approved":
        figure = proposal.saving.p50 if proposal.approved_saving is None else proposal.approved_saving
        gone = sum(
            not (evidence.line_with(key) or evidence.series_line(key) or evidence.heirs(key, None))
            for key in proposal.line_keys
        )
        stands = (
            f"The approved {proposal.noun} of {money(figure, currency)} stands and still counts. "
            "Record the outcome with `realised`, or reject it if it no longer holds."
        )
        if gone == len(proposal.line_keys):
            yield Flag(kind="shrunk", message=f"Its lines are no longer in the cost files. {stands}")
        elif now < figure and currency in (None, evidence.baseline.currency):
            cause = f"Its lines have shrunk from {money(proposal.lines_cost)} to {money(now, currency)}"
            yield Flag(kind="shrunk", message=f"{cause}, which is below the {proposal.noun}. {stands}")
        elif gone:
            cause = f"The cost files no longer have {gone} of its {len(proposal.line_keys)} lines."
            yield Flag(kind="shrunk", message=f"{cause} {stands}")
    elif today := proposal.today:
        changed = "Its lines have had new bills" if evidence.baseline.series else "Its lines have been edited"
        if evidence.digest_of(proposal.lines) == proposal.lines_digest:
            changed = "The measure has changed"
        message = (
            f"{changed} since it was {proposal.state} at {money(proposal.saving.p50, currency)}, and the "
            f"decision stands. Its {today.noun} would now be {money(today.saving.p50, today.currency)}. "
            f"To change your mind, approve today's version, {today.id}."
        )
        yield Flag(kind="edited", message=message)


def _unquoted(proposal: Proposal, evidence: ProjectEvidence) -> Iterator[Flag]:
    try:
        for cited in proposal.evidence:
            if cited.fact or (cited.kind == "quote" and cited.quote.strip()):
                evidence.bundle.quoted(cited.file, cited.quote, cited.page)
    except InputError as error:
        stands = "The approval stands and still counts. Reject it if it no longer holds."
        yield Flag(kind="unquoted", message=f"Its evidence has changed. {error} {stands}")


def _stopped(proposal: Proposal, evidence: ProjectEvidence) -> Iterator[Flag]:
    """Rules pass such lines over. A person may know that the cost goes on."""
    lines = filter(None, map(evidence.line_with, proposal.line_keys)) if evidence.baseline.series else ()
    if names := [line.description for line in lines if line.has_stopped]:
        message = (
            f"The latest bills no longer have {listed(names, most=_NAMED)}. "
            "Unless that cost goes on under other words, nothing more can be saved on it."
        )
        yield Flag(kind="stopped", message=message)


def _overlap(holders: Mapping[str, str]) -> Iterator[Flag]:
    if holders:
        others = ", ".join(sorted(set(holders.values()))[:_NAMED])
        message = (
            f"The same measure was approved on {len(holders)} of its lines in {others}. "
            "The totals and the plan count those lines once, there."
        )
        yield Flag(kind="overlap", message=message)
