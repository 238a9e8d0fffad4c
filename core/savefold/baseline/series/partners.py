"""Among thousands of files, the few that one of them needs to be compared with."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

T = TypeVar("T")


def _always(_: object) -> bool:
    return True


@dataclass(frozen=True)
class Clue(Generic[T]):
    """It holds for two that share one of their `marks`, where either passes `one` and the other `other`."""

    marks: Callable[[T], Iterable[Hashable]]
    one: Callable[[T], bool] = _always
    other: Callable[[T], bool] = _always


class Partners(Generic[T]):
    def __init__(self, members: Sequence[T], clues: Iterable[Clue[T]]) -> None:
        self._groups: list[list[list[int]]] = [[] for _ in members]
        for clue in clues:
            sides = [(clue.one(each), clue.other(each)) for each in members]
            if all(map(any, zip(*sides, strict=True))):
                self._add(
                    [clue.marks(x) if any(own) else () for x, own in zip(members, sides, strict=True)], sides
                )

    def _add(self, marks: Sequence[Iterable[Hashable]], sides: Sequence[tuple[bool, bool]]) -> None:
        holders: dict[Hashable, list[int]] = defaultdict(list)
        for at, own in enumerate(marks):
            for mark in own:
                holders[mark].append(at)
        for group in {tuple(each) for each in holders.values() if len(each) > 1}:
            ones, others = ([at for at in group if sides[at][side]] for side in (0, 1))
            for own, opposite in ((ones, others), (others, ones)):
                for at in own:
                    self._groups[at].append(opposite)

    def of(self, at: int) -> Iterator[int]:
        """The places of those that a clue joins with the member at this place, each once and in no order."""
        seen = {at}
        for other in chain.from_iterable(self._groups[at]):
            if other not in seen:
                seen.add(other)
                yield other
