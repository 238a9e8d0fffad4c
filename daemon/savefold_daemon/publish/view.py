"""What is shown of a packet and of the portfolio, in which order and under which labels.

The pages, Markdown and the workbook all render this. Its sentences are in `templates/wording/`.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from savefold.baseline.identity import DERIVED, LASTING
from savefold.common.values import Band, Per
from savefold.common.words import STATUSES
from savefold.decide.proposal import PROMOTED, UNDECIDED, Proposal, TurnedAway
from savefold.decide.standing import PASSING_REASONS
from savefold.portfolio.overview import Portfolio, ProjectRow
from savefold.portfolio.project import PERS, Savings
from savefold.programme.candidates import BUY, STOP
from savefold.run.packet import Packet
from savefold.validate.measure import Citation
from savefold_daemon.publish import answers

LISTED = 30
"""The most lines, prices or alternatives told for one proposal. `packet.json` has them all."""

NAME_IN_TICKS = re.compile(r"(?<!`)(`[\w./:#-][\w./:# -]*`)(?!`)")
"""How the product's messages mark the name of a key or a command."""

PERIODS = {"once": "one-off", "yearly": "yearly"}
BASES = {"project": "own evidence", "generic": "generic values"}
KINDS = {"saving": "Saving", "headroom": "Headroom, not a saving", "suspicion": "Suspicion, not a saving"}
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
_WAYS = {BUY: "buy", STOP: "stop"}
_STACKED = ("realised", "approved", "proposed", "headroom")
"""The order in which the totals take their shares of a line."""
_QUICK_PAYBACK_YEARS = 2
_NOTABLE_CHANCE_OF_LOSS = 0.05
_SEVERITIES = ("critical", "high", "medium", "low")


class Card:
    """One proposal, with each thing said once."""

    def __init__(self, number: int, proposal: Proposal, packet: Packet, overtaken: bool) -> None:
        self.judged_id, proposal = proposal.id, proposal.as_today()
        self.number, self.proposal, self.overtaken = number, proposal, overtaken
        self._readable = packet.status not in ("needs_input", "failed")
        self.heading = f"{number}. {proposal.title}"
        self.kind = "suspicion" if proposal.suspicion else proposal.noun
        self.waiting, self.promoted = proposal.state in UNDECIDED, proposal.state in PROMOTED
        self.label, self.tone = _STATES.get(proposal.state) or _GATES[proposal.gate]
        if overtaken:
            self.label, self.tone = "Awarded", "idle"
        elif proposal.suspicion and self.label == "Ready":
            self.label, self.tone = "To check", "warn"
        self.receipt = _RECEIPTS.get(proposal.state, "recorded")
        self.gate_label, self.gate_tone = _GATES[proposal.gate]
        self.alternatives: Sequence[Card] = ()
        self.turned_away: Sequence[TurnedAway] = ()
        self.counted = self.promoted or (self.waiting and proposal.gate != "block" and not proposal.suspicion)
        self.rival: Card | None = None
        """An alternative that is approved already."""

        figures = (proposal.realised_saving, proposal.approved_saving) if self.promoted else ()
        self.own_figure = next((figure for figure in figures if figure is not None), None)
        self.amount = proposal.saving.p50 if self.own_figure is None else self.own_figure
        """What it counts as: its outcome, else the expert's own figure, else the forecast."""

        sums = proposal.economics
        slow = sums.payback_years is None or sums.payback_years > _QUICK_PAYBACK_YEARS
        self.close_call = bool(sums.other_costs) or (
            proposal.implementation_cost > 0 and (slow or sums.chance_of_loss >= _NOTABLE_CHANCE_OF_LOSS)
        )
        """Its costs may eat up its saving, so life-cycle figures and charts can change the decision."""

        self.two_experts = proposal.needs_two_experts(packet.two_experts_above)
        self.roles = proposal.roles if packet.experts_listed else ()

        # The gate gives most of its reasons by quoting a finding, and the finding also has the evidence.
        reasons = () if proposal.gate == "allow" else proposal.gate_reasons
        quoted = {reason.partition(": ")[2] for reason in reasons}
        messages = {finding.message for finding in proposal.findings}
        self.gating = [finding for finding in proposal.findings if finding.message in quoted]
        said = ("unsourced",) if proposal.basis == "generic" else ()  # Its figure is marked so.
        self.remarks = [f for f in proposal.findings if f.message not in quoted and f.check not in said]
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

    @property
    def to_decide(self) -> bool:
        """Whether it waits for a verdict that could promote it."""
        in_play = not (self.overtaken or self.rival or self.proposal.gate == "block")
        return in_play and self._readable and self.proposal.state in ("open", "held")

    @property
    def part(self) -> str:
        """The one of `TOTALS` that it is in, if it is counted."""
        if self.proposal.headroom:
            return "headroom"
        return "proposed" if self.waiting else self.proposal.state


class Difference(NamedTuple):
    """A total that is not the sum of its rows."""

    part: str
    currency: str | None
    per: Per
    rows: int
    of_rows: float
    total: Band
    sharing: list[str]
    """The numbers of the proposals that cut a line together, of which at least one is in this total."""


class PacketView:
    def __init__(self, packet: Packet) -> None:
        overtaken = packet.overtaken
        self.cards = [Card(number, p, packet, p.id in overtaken) for number, p in packet.by_number.items()]
        self._link(packet)
        # No verdict moves a proposal to another list, so an approved suspicion stays among the suspicions.
        self.suspicions = [card for card in self.cards if card.proposal.basis == "suspected"]
        measures = [card for card in self.cards if card.proposal.basis != "suspected"]
        self.savings = [card for card in measures if not card.proposal.headroom]
        self.headroom = [card for card in measures if card.proposal.headroom]
        self.to_decide = [card for card in self.cards if card.to_decide]
        self.to_confirm = [card for card in self.cards if card.proposal.to_confirm is not None]
        self.turned_away = [card for card in self.cards if card.turned_away]
        self.differences = list(_differences(self.cards, packet))

        outlook = packet.outlook
        self.outlook = outlook if outlook and (outlook.checked_share or outlook.awarded is not None) else None
        """Where the history or an award has anything to say of the estimate. Otherwise one line will do."""
        self.baseline = {} if packet.baseline.questions else packet.baseline.costs
        """What could be read beside a question is a part at best."""
        self.scaled = abs(self.baseline.get("yearly", 0) - packet.baseline.totals.get("yearly", 0)) > 0.005
        self.findings = sorted(
            (finding for finding in packet.findings if not _PROPOSAL_ID.fullmatch(finding.subject)),
            key=lambda finding: _SEVERITIES.index(finding.severity),
        )
        self.options = [list(ways) for _, ways in groupby(packet.options, lambda option: option.initiative)]
        self.option_cards = {
            (card.proposal.lines[0], way): card
            for card in self.savings
            if card.proposal.origin == "rule" and (way := _WAYS.get(card.proposal.kind or ""))
        }
        """The proposal that carries an option out, by initiative and option."""
        self.initiatives = {option.initiative: option.title or option.initiative for option in packet.options}
        self.answers = answers.in_packet(packet)
        self.asking = [miss for miss in packet.near_misses if miss.needs]
        withdrawn = [proposal for proposal in packet.proposals if proposal.state == "withdrawn"]
        self.not_offered = [*withdrawn, *packet.rejections, *(m for m in packet.near_misses if not m.needs)]

    def with_numbers(self, reason: str) -> str:
        """A reader knows a proposal by its number, and not by its id."""
        return _PROPOSAL_ID.sub(lambda id: self._numbers.get(id[0], id[0]), reason)

    def _link(self, packet: Packet) -> None:
        by_id = {id: card for card in self.cards for id in (card.judged_id, card.proposal.id)}
        self._numbers = {id: f"proposal {card.number}" for id, card in by_id.items()}
        promoted = {id for id, card in by_id.items() if card.promoted}
        uncounted, unsettled = set(packet.totals.uncounted), packet.unsettled
        for card in self.cards:
            others = card.proposal.alternatives
            card.alternatives = [by_id[other] for other in others[:LISTED] if other in by_id]
            card.counted = card.counted and card.judged_id not in uncounted
            card.turned_away = unsettled.get(card.number, ())
            if card.waiting:
                card.rival = next((by_id[other] for other in others if other in promoted), None)
            if card.rival and card.proposal.state == "open":
                card.label, card.tone = "Not chosen", "idle"


def _differences(cards: Sequence[Card], packet: Packet) -> Iterator[Difference]:
    counted = [card for card in cards if card.counted]
    for savings in (packet.totals, *packet.totals.other_currencies):
        own = [c for c in counted if (c.proposal.currency or packet.totals.currency) == savings.currency]
        on_line: dict[str, list[Card]] = defaultdict(list)
        for part in _STACKED:
            in_part = [card for card in own if card.part == part]
            for card in in_part:
                for key in card.proposal.line_keys:
                    on_line[key].append(card)
            for per in PERS:
                rows = [card for card in in_part if card.proposal.saving.per == per]
                of_rows, band = math.fsum(card.amount for card in rows), total(savings, part, per)
                if band and rows and abs(of_rows - band.p50) >= 1:
                    keys = {key for card in rows for key in card.proposal.line_keys if len(on_line[key]) > 1}
                    sharing = [str(n) for n in sorted({card.number for key in keys for card in on_line[key]})]
                    yield Difference(
                        part, savings.currency or packet.currency, per, len(rows), of_rows, band, sharing
                    )


def has_own_id(line: Citation) -> bool:
    """One that savefold made up, or that only repeats a note's name, tells a reader nothing."""
    return not (line.line or "").startswith((DERIVED, LASTING)) and line.file != f"{line.line}.md"


def absence(withdrawn: Proposal) -> str:
    return "Set aside" if withdrawn.state_reason in PASSING_REASONS else "Withdrawn"


def by_urgency(portfolio: Portfolio) -> list[ProjectRow]:
    """Then by currency, with the largest saving first, and then the most headroom."""
    urgency = {status: place for place, status in enumerate(STATUSES)}
    places = {totals.currency: place for place, totals in enumerate(portfolio.currencies)}

    def order(row: ProjectRow) -> tuple[int, int, float, float]:
        largest = max((band.p50 for band in row.proposed.values()), default=0)
        headroom = sum(band.p50 for band in row.headroom.values())
        return urgency[row.status], places.get(row.currency, len(places)), -largest, -headroom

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
