"""Which proposals are alternatives to each other, and which need which."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from savefold.common.text import plain
from savefold.validate.result import ValidatedProposal


class Relations:
    """Among one project's proposals, by position. A name is a concept id, kind, title or proposal id."""

    def __init__(self, proposals: Sequence[ValidatedProposal]) -> None:
        self._proposals = proposals
        self._by_name: dict[str, set[int]] = defaultdict(set)
        for position, proposal in enumerate(proposals):
            own = (proposal.source, proposal.source.rpartition("/")[2]) if proposal.origin == "person" else ()
            for name in (proposal.id, proposal.idea, proposal.kind or proposal.id, proposal.title, *own):
                self._by_name[_key(name)].add(position)

    def alternatives(self) -> set[tuple[int, int]]:
        """Pairs that count once. Either side may say so, and two wordings of one idea always are."""
        return {
            (min(one, other), max(one, other))
            for one, proposal in enumerate(self._proposals)
            for name in (*proposal.measure.excludes, proposal.idea)
            for other in self._named(name, one, overlapping=proposal.origin == "rule")
        }

    def prerequisites(self, position: int) -> dict[str, list[int]]:
        """For each name that a proposal requires, those that would satisfy it. The list may be empty."""
        names = self._proposals[position].measure.requires
        return {name: sorted(self._named(name, position, overlapping=False)) for name in names}

    def _named(self, name: str, by: int, overlapping: bool) -> Iterator[int]:
        """A rule names kinds in general, so its alternatives are those of that kind on its own lines."""
        for other in self._by_name.get(_key(name), set()) - {by}:
            if not overlapping or not set(self._proposals[by].lines).isdisjoint(self._proposals[other].lines):
                yield other


def _key(name: str) -> str:
    return plain(name).removeprefix("./").removeprefix("/").removesuffix(".md")
