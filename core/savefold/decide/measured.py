"""Sets what later bills or an award show beside each forecast."""

from collections.abc import Callable, Iterator, Sequence

from savefold.common.words import amounts
from savefold.decide.proposal import Comparison, Flag, Proposal

APPEARS_AT = 0.25
"""With less than this share of the approved figure, a saving has not appeared."""


def with_measured(
    standing: Sequence[Proposal], compare: Callable[[Proposal], Comparison | None]
) -> list[Proposal]:
    return [_measured(proposal, compare(proposal)) for proposal in standing]


def _measured(proposal: Proposal, comparison: Comparison | None) -> Proposal:
    if comparison is None:
        return proposal.but(measured=None, comparison=None) if proposal.comparison else proposal
    # Lines are meant to fall once a measure is carried out, and the comparison says by how much they did.
    kept = (flag for flag in proposal.flags if flag.kind not in ("shrunk", "absent", "unproven"))
    flags = (*kept, *_doubts(proposal, comparison))
    return proposal.but(measured=comparison.saving, comparison=comparison, flags=flags)


def _doubts(proposal: Proposal, comparison: Comparison) -> Iterator[Flag]:
    """A saving has appeared only if chance cannot explain it, and is absent only if chance cannot hide it."""
    figure = proposal.saving.p50 if proposal.approved_saving is None else proposal.approved_saving
    measured, margin = comparison.saving, comparison.margin
    small = measured < figure * APPEARS_AT
    if proposal.state != "approved" or (not small and margin is not None and measured >= margin):
        return
    expected, found, chance = (
        amounts({proposal.saving.per: amount}, proposal.currency)
        for amount in (figure, abs(measured), margin or 0)
    )
    shown = f"{found} {'more' if measured < 0 else 'less'} is paid" if measured else "as much is paid"
    if small and margin is not None and measured + margin < figure:
        message = (
            f"The {proposal.noun} of {expected} has not appeared: {shown}. It still counts as approved. "
            "Ask whether the measure has been carried out, or record the outcome with `realised`."
        )
        yield Flag(kind="absent", message=message)
        return
    why = (
        "the bills so far cannot part that from season and chance"
        if margin is None
        else f"chance alone could move that by {chance}"
    )
    message = f"Against the comparison, {shown}, but {why}. Confirm an outcome only on other evidence."
    yield Flag(kind="unproven", message=message)
