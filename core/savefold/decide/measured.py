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
    kept = (flag for flag in proposal.flags if flag.kind not in ("shrunk", "absent"))
    flags = (*kept, *_absent(proposal, comparison.saving))
    return proposal.but(measured=comparison.saving, comparison=comparison, flags=flags)


def _absent(proposal: Proposal, measured: float) -> Iterator[Flag]:
    figure = proposal.saving.p50 if proposal.approved_saving is None else proposal.approved_saving
    if proposal.state == "approved" and measured < figure * APPEARS_AT:
        expected, found = (
            amounts({proposal.saving.per: amount}, proposal.currency) for amount in (figure, abs(measured))
        )
        shown = f"{found} {'more' if measured < 0 else 'less'} is paid" if measured else "as much is paid"
        message = (
            f"The {proposal.noun} of {expected} has not appeared: {shown}. It still counts as approved. "
            "Ask whether the measure has been carried out, or record the outcome with `realised`."
        )
        yield Flag(kind="absent", message=message)
