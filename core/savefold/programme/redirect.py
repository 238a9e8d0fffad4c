"""Finds a team or a quarter with room for an initiative."""

from collections.abc import Iterator

from savefold.bundle.data import Initiative
from savefold.programme.programme import Programme, Slot


class SpareCapacity:
    """Each move is judged alone, against the programme as it stands."""

    def __init__(self, programme: Programme, most_quarters: int) -> None:
        self._programme, self._most_quarters = programme, most_quarters
        self._roomiest: dict[int | None, str | None] = {}

    def find(self, item: Initiative) -> Slot | None:
        """Its own team's first quarter with room, else the first quarter in which another team has room."""
        quarters, now = list(self._quarters(item)), (item.owner, self._programme.quarters.get(item.id))
        slots = [(item.owner, quarter) for quarter in quarters]
        slots += [(self._most_room(quarter), quarter) for quarter in quarters]
        for team, quarter in slots:
            if team and (team, quarter) != now and self._fits(item, (team, quarter)):
                return team, quarter
        return None

    def room(self, slot: Slot) -> float | None:
        """None where no capacity is stated."""
        team, load = self._programme.teams.get(slot[0]), self._programme.loads.get(slot)
        if team is None or team.capacity is None:
            return None
        return round(team.capacity - (load.effort if load else 0), 9)

    def _fits(self, item: Initiative, slot: Slot) -> bool:
        room = self.room(slot)
        return slot[0] == item.owner if room is None else room >= item.effort

    def _quarters(self, item: Initiative) -> Iterator[int | None]:
        """Never earlier than planned, after all that it needs, and no later for those that need it."""
        due = self._programme.quarters
        if item.id not in due:
            yield None
            return
        now = due[item.id]
        first = max([now, *(due[name] + 1 for name in item.depends_on if name in due)])
        waiting = (due[name] for name in self._programme.dependants.get(item.id, ()) if name in due)
        last = min([now + self._most_quarters, *(max(quarter - 1, now) for quarter in waiting)])
        yield from range(first, last + 1)

    def _most_room(self, quarter: int | None) -> str | None:
        if quarter not in self._roomiest:
            rooms = {t: room for t in self._programme.teams if (room := self.room((t, quarter))) is not None}
            self._roomiest[quarter] = max(rooms, key=rooms.__getitem__, default=None)
        return self._roomiest[quarter]
