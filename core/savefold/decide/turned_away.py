"""Which stale and refused verdicts still leave an expert something to do."""

from collections.abc import Sequence
from datetime import datetime

from savefold.decide.experts import signer_of
from savefold.decide.numbering import by_number
from savefold.decide.proposal import Proposal, TurnedAway


def unsettled(receipts: Sequence[TurnedAway], proposals: Sequence[Proposal]) -> dict[int, list[TurnedAway]]:
    """By the number of the proposal as it stands now, with only the newest of each expert."""
    if not receipts:
        return {}
    standing = by_number(proposals)
    numbered = [*((p.number, p) for p in proposals if p.number in standing), *standing.items()]
    numbers = {name: number for number, p in numbered for name in (p.idea, p.id, p.as_today().id)}
    newest: dict[tuple[int, str], TurnedAway] = {}
    for receipt in receipts:
        if number := numbers.get(receipt.proposal) or numbers.get(receipt.idea):
            newest.setdefault((number, signer_of(receipt.expert)), receipt)
    found: dict[int, list[TurnedAway]] = {}
    for (number, _), receipt in sorted(newest.items()):
        if not _made_good(receipt, standing[number]):
            found.setdefault(number, []).append(receipt)
    return found


def _made_good(receipt: TurnedAway, proposal: Proposal) -> bool:
    """Any verdict on the new version settles a stale one. Otherwise its expert must have spoken since."""
    if receipt.word == "stale" and receipt.proposal != proposal.id:
        return bool(proposal.verdicts)
    return any(
        signer_of(said.expert) == signer_of(receipt.expert)
        and datetime.fromisoformat(said.at) > datetime.fromisoformat(receipt.at)
        for said in proposal.verdicts
    )
