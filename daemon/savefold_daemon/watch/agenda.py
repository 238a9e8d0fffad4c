"""Which project is next."""

import math
from collections.abc import Container
from itertools import chain

URGENT_PLACES = 4
"""More edits at once than this are a bulk copy, and wait their turn."""
LONGEST_SETTLE, LONGEST_UNSTEADY = 10, 5.0
"""A folder that never stops changing is still read: after this many settling times, or seconds if longer."""
LONGEST_RETRY = 15.0


class Agenda:
    """Verdicts and single edits go before the backlog. A project that is being edited waits."""

    def __init__(self) -> None:
        self._urgent: dict[str, None] = {}
        self._backlog: dict[str, None] = {}
        self._settling: dict[str, tuple[float, float]] = {}
        self._failures: dict[str, int] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._urgent or name in self._backlog or name in self._settling

    def __len__(self) -> int:
        return len(self._urgent) + len(self._backlog) + len(self._settling)

    def add(self, name: str, urgent: bool = False) -> None:
        if urgent:
            self._backlog.pop(name, None)
            self._urgent[name] = None
        elif name not in self._urgent:
            self._backlog[name] = None

    def edited(self, name: str, now: float, settle: float) -> None:
        _, latest = self._settling.get(name, (0, now + max(LONGEST_UNSTEADY, LONGEST_SETTLE * settle)))
        self._settling[name] = (min(now + settle, latest), latest)

    def failed(self, name: str, now: float) -> None:
        """Tries again after a pause that doubles."""
        count = self._failures[name] = self._failures.get(name, 0) + 1
        self.put_off(name, now + min(0.25 * 2 ** min(count, 10), LONGEST_RETRY))

    def put_off(self, name: str, due: float) -> None:
        self._settling[name] = (due, due)

    def succeeded(self, name: str) -> None:
        self._failures.pop(name, None)

    def queue_settled(self, now: float) -> float:
        """Returns when the next project will have settled."""
        for name in [name for name, (due, _) in self._settling.items() if due <= now]:
            del self._settling[name]
            self.add(name, urgent=len(self._urgent) < URGENT_PLACES)
        return min((due for due, _ in self._settling.values()), default=math.inf)

    @property
    def crowded(self) -> bool:
        return len(self._urgent) + len(self._backlog) > 2 * URGENT_PLACES

    def take(self, busy: Container[str], urgent: bool, backlog: bool) -> str | None:
        for name in chain(self._urgent if urgent else (), self._backlog if backlog else ()):
            if name not in busy and name not in self._settling:
                self._urgent.pop(name, None)
                self._backlog.pop(name, None)
                return name
        return None
