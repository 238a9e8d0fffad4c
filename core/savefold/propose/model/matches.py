"""Item matches that the model suggests. None is used until a person confirms it."""

from collections.abc import Collection, Sequence

from savefold.propose.model.candidates import ModelMatch
from savefold.propose.model.consultation import SuggestedMatch
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.items import item_named

_MOST_MATCHES = 30


def with_matches(
    earlier: Sequence[SuggestedMatch],
    given: Sequence[ModelMatch],
    unchecked: Collection[str],
    disclosure: Disclosure,
) -> tuple[SuggestedMatch, ...]:
    """The latest for each line. One that names no item of the history is dropped."""
    kept = {(match.description, match.unit): match for match in earlier}
    for match in given[:_MOST_MATCHES]:
        line = disclosure.baseline.by_id.get(match.line.strip())
        if line and line.id in unchecked and (item := item_named(line, match.item[:500], disclosure)):
            found = SuggestedMatch(description=line.description, unit=line.unit, item=item.label)
            kept[line.description, line.unit] = found
    return tuple(kept.values())[-_MOST_MATCHES:]
