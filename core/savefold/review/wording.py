"""Lists as they stand in a finding."""

from collections.abc import Sequence

_MOST_NAMED = 6


def listed(names: Sequence[str], joint: str = "and") -> str:
    """`A, B and C`. A long list is cut short, so that a message stays readable."""
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1:,} more"]
    return f" {joint} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
