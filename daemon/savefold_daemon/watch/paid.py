"""Schedules the paid step, apart from everything that must not wait for it."""

import math
from collections.abc import Callable

from savefold_daemon.config import Settings
from savefold_daemon.store.ledger import Db
from savefold_daemon.workspace import Workspace


class Paid:
    """The reconciler calls every method from its own thread, so none may block."""

    def __init__(
        self, db: Db, workspace: Workspace, settings: Settings, wake: Callable[[], None], watching: bool
    ) -> None:
        """`wake` may be called from any thread. Raises `InputError` if the model cannot be used as set."""

    def looked_at(self, project: str, ran: bool) -> None:
        """The project is up to date with its files and verdicts. Each scan says so again."""

    def step(self, now: float) -> tuple[list[str], float]:
        """Returns the projects that have a new consultation, and when to be called again at the latest."""
        return [], math.inf

    @property
    def busy(self) -> bool:
        """Whether one pass must still wait for it."""
        return False

    def close(self) -> None:
        """Returns at once, also with a request under way."""
