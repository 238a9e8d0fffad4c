"""What a run comes to: the packet, and what the ledger keeps beside it."""

from collections.abc import Mapping
from datetime import date

from pydantic import Field

from savefold.baseline.lines import HeaderMemory
from savefold.common.values import Value, digest
from savefold.decide.proposal import Proposal
from savefold.learn.fold import Fold
from savefold.prices.outlook import Outlook
from savefold.prices.price_file import AwardedPrices
from savefold.prices.reference import KIND as PRICE_KIND
from savefold.run.packet import Packet
from savefold.validate.lineage import Lineage


class StepSummary(Value):
    step: str
    summary: str


class Outcome(Value):
    packet: Packet
    hidden: tuple[Proposal, ...] = ()
    """Offers for which an earlier decision speaks."""
    trace: tuple[StepSummary, ...] = ()
    fold: Fold = Field(default_factory=Fold)
    learnt_headers: HeaderMemory = {}
    wake_on: date | None = None
    """The next day on which the same files would give another result."""
    confidential_files: tuple[str, ...] = ()
    numbered_ideas: tuple[str, ...] = ()
    """The idea of each proposal number that has been given, from 1 on, so that none is given twice."""
    named_numbers: tuple[str, ...] = ()
    """The phrases of the project's files that a page must leave as they were written."""
    price_checks: tuple[Proposal, ...] = ()
    outlook: Outlook | None = None
    """It and `price_checks` are as they last stood, kept for the award once runs no longer make them."""
    awarded_prices: AwardedPrices | None = Field(None, exclude=True)
    """For the workspace's history."""
    lineage: Lineage = Field(default_factory=Lineage, exclude=True)
    """For the next run's sources. It is stored by itself, as it is large and many runs have the same."""

    @property
    def offered(self) -> Mapping[str, Proposal]:
        shown = (proposal for proposal in self.packet.proposals if proposal.state == "open")
        return {proposal.id: proposal for proposal in (*shown, *self.hidden)}

    @property
    def substance(self) -> str:
        """What a change to shared data, or a new day, must alter before it is worth a new packet."""
        packet = self.packet
        offers = sorted(
            f"{p.id} {p.gate} {p.roles} {p.kind == PRICE_KIND or p.ceiling}" for p in self.offered.values()
        )
        return digest(
            packet.model_dump_json(include={"status", "stop", "baseline", "rejections", "context"}),
            *packet.totals.headroom,
            _roughly(packet.outlook),
            *offers,
            *(f"{each.line} {[item.label for item in each.nearest]}" for each in packet.unchecked),
            *([packet.award.model_dump_json(exclude={"bidders", "history_share"})] if packet.award else ()),
            *sorted(f"{p.id} {p.state}" for p in packet.proposals if p.state != "withdrawn"),
            *sorted(f"{miss.kind} {miss.needs}" for miss in packet.near_misses if miss.needs),
        )


def _roughly(outlook: Outlook | None) -> str:
    """To a hundredth of the estimate, as every new contract in the history moves an outlook a little."""
    if outlook is None:
        return ""
    ends = dict(outlook.award).values() if outlook.award else ()
    shares = [round(share, 2) for share in (outlook.checked_share, *(end / outlook.estimate for end in ends))]
    return f"{shares} {outlook.awarded} {outlook.award is None and outlook.workings}"
