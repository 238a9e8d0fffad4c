"""What the scripts of a packet's page need to know, to draft verdicts and to find their receipts."""

import os
from collections.abc import Iterator, Mapping

from savefold.common.words import a_year
from savefold.decide.amount import shown_limit
from savefold.decide.promotion import outcome_limits
from savefold.decide.proposal import PROMOTED, Proposal
from savefold.run.packet import Packet
from savefold.tables.currencies import signs_of
from savefold_daemon.publish.amounts import amounts

_GATES = {"human_review": "needs review", "block": "blocked"}


def is_service() -> bool:
    """Whether savefold runs under a system account, and so under none that an expert uses."""
    return 0 < os.getuid() < 1000


def sitting_facts(packet: Packet) -> dict[str, object]:
    standing = packet.by_number
    numbers = {id: number for number, p in standing.items() for id in (p.id, p.as_today().id)}
    return {
        "proposals": {number: _for_form(p.as_today(), packet, numbers) for number, p in standing.items()},
        "judged": list(_judged(packet, standing)),
        "signs": {p.currency: signs_of(p.currency) for p in standing.values() if p.currency},
    }


def _for_form(p: Proposal, packet: Packet, numbers: Mapping[str, int]) -> dict[str, object]:
    """A key that would be empty is left out, as a packet may have thousands of proposals."""
    write, promoted = amounts(p.currency, packet.locale), p.state in PROMOTED
    likely, per = p.saving, a_year(p.saving.per)
    wanted = {
        "currency": p.currency,
        "per": per,
        "limit": write.to_type(shown_limit(p.ceiling)),
        "outcomes": promoted and outcome_limits(p),
        "headroom": p.headroom,
        "measured": p.to_confirm is not None and write.to_type(p.to_confirm),
        "review": p.gate == "human_review",
        "blocked": p.gate == "block" and not promoted,
        "needs": " ".join(_needs(p, packet)),
        "rivals": [numbers[id] for id in p.alternatives if id in numbers],
    }
    # A draft keeps a copy of `shown`, and so can say what has changed. The order is that of `drafts.js`.
    shown = (
        p.title,
        f"{write.money(likely.p50)}{per} ({write.plain(likely.p10)} to {write.plain(likely.p90)})",
        write.money(p.implementation_cost),
        ", ".join(filter(None, (p.state, _GATES.get(p.gate)))),
        "none" if p.measured is None else write.money(p.measured),
    )
    always = {"id": p.id, "figures": p.figures, "shown": shown, "ceiling": p.ceiling}
    return always | {key: value for key, value in wanted.items() if value}


def _needs(p: Proposal, packet: Packet) -> Iterator[str]:
    """What else an approval waits for."""
    if packet.experts_listed and p.roles and p.gate == "human_review":
        yield f"It is held until each role has approved: {', '.join(p.roles)}."
    if (above := packet.two_experts_above) is not None and p.ceiling > above:
        limit = amounts(p.currency, packet.locale).money(above)
        why = f"It comes to more than {limit}, so" if p.needs_two_experts(above) else f"Above {limit},"
        yield f"{why} a second expert must approve it too."


def _judged(packet: Packet, standing: Mapping[int, Proposal]) -> Iterator[tuple[str, int | str, str]]:
    """Each verdict's time, its proposal's number or id, and the first word of its receipt."""
    for number, proposal in standing.items():
        for said in proposal.verdicts:
            promoted = said.decision == "approved" and proposal.state in PROMOTED
            word = "held" if proposal.state == "held" else "promoted" if promoted else "recorded"
            yield said.at, number, word
    for receipt in packet.receipts:
        yield receipt.at, receipt.proposal, receipt.word
