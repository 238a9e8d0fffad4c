"""What is shown of a packet and of the portfolio, in which order and under which labels.

The pages, Markdown and the workbook all render this. Its sentences are in `templates/wording/`.
"""

import heapq
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from savefold.common.text import plain
from savefold.common.values import Band, Per
from savefold.common.words import STATUSES
from savefold.decide.proposal import PROMOTED, UNDECIDED, Proposal, TurnedAway
from savefold.portfolio.overview import Portfolio, ProjectRow
from savefold.portfolio.project import PERS, Savings
from savefold.run.packet import Packet

LISTED = 30
"""The most lines, prices or alternatives told for one proposal. `packet.json` has them all."""

NAME_IN_TICKS = re.compile(r"(?<!`)(`[\w./:-][\w./: -]*`)(?!`)")
"""How the product's messages mark the name of a key or a command."""

PERIODS = {"once": "one-off", "yearly": "yearly"}
BASES = {"project": "own evidence", "generic": "generic values"}
TOTALS = {
    "proposed": "Proposed",
    "evidenced": "Proposed, on own evidence",
    "generic": "Proposed, on generic starting values",
    "approved": "Approved, not yet realised",
    "realised": "Realised",
    "combined": "All savings together",
    "headroom": "Headroom in estimates, not a saving",
}
HOW_TO_READ = (
    "A likely figure is the median (P50). One outcome in ten falls below P10, and one above P90.",
    "Totals count overlaps and alternatives once, and leave blocked proposals out.",
    "They never mix currencies, or one-off and yearly amounts.",
    "Each total is simulated by itself, so its parts may not add up to it exactly.",
)
STATUS_TONES = {"failed": "bad", "needs_input": "warn", "stopped": "warn", "complete": "good"}

_PROPOSAL_ID = re.compile(r"[a-z0-9-]+-[0-9a-f]{16}")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_GATES = {"allow": ("Ready", "good"), "human_review": ("Needs review", "warn"), "block": ("Blocked", "bad")}
_STATES = {
    "held": ("Held", "warn"),
    "revise": ("Sent back", "warn"),
    "approved": ("Approved", "done"),
    "realised": ("Realised", "done"),
    "deferred": ("Deferred", "idle"),
    "rejected": ("Rejected", "idle"),
}
_RECEIPTS = {"open": "", "held": "held", "approved": "promoted"}
_RECENT = timedelta(days=14)
_SEVERITIES = ("critical", "high", "medium", "low")


class Card:
    """One proposal, with each thing said once."""

    def __init__(self, number: int, proposal: Proposal, packet: Packet) -> None:
        self.judged_id, proposal = proposal.id, proposal.as_today()
        self.number, self.proposal = number, proposal
        self.heading = f"{number}. {proposal.title}"
        self.waiting, self.promoted = proposal.state in UNDECIDED, proposal.state in PROMOTED
        self.label, self.tone = _STATES.get(proposal.state) or _GATES[proposal.gate]
        if proposal.suspicion and self.label == "Ready":
            self.label, self.tone = "To check", "warn"
        self.receipt = _RECEIPTS.get(proposal.state, "recorded")
        self.gate_label, self.gate_tone = _GATES[proposal.gate]
        self.alternatives: Sequence[Card] = ()
        self.turned_away: list[TurnedAway] = []
        self.counted = True
        self.rival: Card | None = None
        """An alternative that is approved already."""

        self.two_experts = proposal.needs_two_experts(packet.two_experts_above)
        self.roles = proposal.roles if packet.experts_listed else ()

        # The gate gives most of its reasons by quoting a finding, and the finding also has the evidence.
        reasons = () if proposal.gate == "allow" else proposal.gate_reasons
        quoted = {reason.partition(": ")[2] for reason in reasons}
        messages = {finding.message for finding in proposal.findings}
        self.gating = [finding for finding in proposal.findings if finding.message in quoted]
        self.remarks = [finding for finding in proposal.findings if finding.message not in quoted]
        self.reasons = [reason for reason in reasons if reason.partition(": ")[2] not in messages]
        self.hold = ""
        if proposal.state == "held":
            self.hold = proposal.state_reason.removesuffix(" ".join(proposal.gate_reasons)).strip()

        rows = {cited.line: cited for cited in proposal.evidence if cited.kind == "line"}
        largest = heapq.nlargest(LISTED, proposal.impacts, lambda i: abs(i.cost * i.reduction.likely))
        self.lines = [(impact, rows.get(impact.line)) for impact in largest]
        self.more_lines = len(proposal.impacts) - len(largest)
        self.prices = [cited for cited in proposal.evidence if cited.kind == "price"][:LISTED]
        self.quotes = [cited for cited in proposal.evidence if cited.kind not in ("line", "price")]
        workings = proposal.workings
        steps = workings.splitlines() if "\n" in workings else _SENTENCE_END.split(workings)
        self.steps = [step for step in steps if step]


class PacketView:
    def __init__(self, packet: Packet) -> None:
        withdrawn = [proposal for proposal in packet.proposals if proposal.state == "withdrawn"]
        shown = (proposal for proposal in packet.proposals if proposal.state != "withdrawn")
        self.cards = [Card(number, proposal, packet) for number, proposal in enumerate(shown, 1)]
        measures = [card for card in self.cards if not card.proposal.suspicion]
        self.savings = [card for card in measures if not card.proposal.headroom]
        self.headroom = [card for card in measures if card.proposal.headroom]
        overtaken = packet.overtaken
        self.waiting = [card for card in measures if card.waiting and card.judged_id not in overtaken]
        self.overtaken = [card for card in measures if card.judged_id in overtaken]
        for card in self.overtaken:
            card.label, card.tone = "Awarded", "idle"
        self.suspicions = [card for card in self.cards if card.waiting and card.proposal.suspicion]
        self.to_confirm = [card for card in self.cards if card.proposal.to_confirm is not None]
        self.decided = [card for card in self.cards if not card.waiting]
        self.titles = {proposal.id: proposal.title for proposal in packet.proposals}
        self._link(packet)

        self.extent = extent(card.proposal.saving for card in measures)
        outlook = packet.outlook
        self.outlook = outlook if outlook and (outlook.checked_share or outlook.awarded is not None) else None
        """Where the history or an award has anything to say of the estimate. Otherwise one line will do."""
        self.baseline = packet.baseline.costs
        self.scaled = abs(self.baseline.get("yearly", 0) - packet.baseline.totals.get("yearly", 0)) > 0.005
        self.findings = sorted(
            (finding for finding in packet.findings if not _PROPOSAL_ID.fullmatch(finding.subject)),
            key=lambda finding: _SEVERITIES.index(finding.severity),
        )
        self.options = [list(ways) for _, ways in groupby(packet.options, lambda option: option.initiative)]
        self.initiatives = {option.initiative: option.title or option.initiative for option in packet.options}
        self.asking = [miss for miss in packet.near_misses if miss.needs]
        self.not_offered = [*withdrawn, *packet.rejections, *(m for m in packet.near_misses if not m.needs)]

    def _link(self, packet: Packet) -> None:
        by_id = {id: card for card in self.cards for id in (card.judged_id, card.proposal.id)}
        promoted = {id for id, card in by_id.items() if card.promoted}
        uncounted = set(packet.totals.uncounted)
        for id, card in by_id.items():
            card.alternatives = [
                by_id[other] for other in card.proposal.alternatives[:LISTED] if other in by_id
            ]
            card.counted = id not in uncounted
            if card.waiting:
                card.rival = next(
                    (by_id[other] for other in card.proposal.alternatives if other in promoted), None
                )
            if card.rival and card.label in ("Ready", "Needs review", "To check"):
                card.label, card.tone = "Not chosen", "idle"
        self.turned_away: list[TurnedAway] = []
        """The recent ones. A proposal's card keeps its own for as long as they are its expert's last word."""
        for receipt in packet.receipts:
            judged = by_id.get(receipt.proposal)
            if judged and _made_good(receipt, judged.proposal):
                continue
            if judged:
                judged.turned_away.append(receipt)
            if datetime.fromisoformat(packet.at) - datetime.fromisoformat(receipt.at) < _RECENT:
                self.turned_away.append(receipt)


def _made_good(receipt: TurnedAway, proposal: Proposal) -> bool:
    """Whether a later verdict from the same expert stands."""
    return any(
        plain(said.expert) == plain(receipt.expert)
        and datetime.fromisoformat(said.at) > datetime.fromisoformat(receipt.at)
        for said in proposal.verdicts
    )


def by_urgency(portfolio: Portfolio) -> list[ProjectRow]:
    """Then by currency, with the largest saving first."""
    urgency = {status: place for place, status in enumerate(STATUSES)}
    places = {totals.currency: place for place, totals in enumerate(portfolio.currencies)}

    def order(row: ProjectRow) -> tuple[int, int, float]:
        largest = max((band.p50 for band in row.proposed.values()), default=0)
        return urgency[row.status], places.get(row.currency, len(places)), -largest

    return sorted(portfolio.projects, key=order)


def periods(savings: Savings, baseline: Mapping[Per, float]) -> list[Per]:
    return [per for per in PERS if per in baseline or per in savings.combined]


def total(savings: Savings, part: str, per: Per) -> Band | None:
    """One of `TOTALS`. What is realised is certain, so its percentiles are all the same."""
    found: Band | float | None = getattr(savings, part).get(per)
    return Band(p10=found, p50=found, p90=found) if isinstance(found, int | float) else found


def extent(bands: Iterable[Band]) -> tuple[float, float]:
    """The scale on which ranges are drawn side by side."""
    ends = [end for band in bands for end in (band.p10, band.p90)]
    return min(ends, default=0), max(ends, default=0)
