"""The reconciler's side of the inbox: when to take files in, and when to answer them."""

import math
import time
from collections.abc import Container, Iterator

from savefold_daemon.config import Settings
from savefold_daemon.publish.receipts import write_receipts
from savefold_daemon.store import folders
from savefold_daemon.store.inbox import OPEN_TO_ALL, Intake, open_to_all
from savefold_daemon.store.ledger import Db
from savefold_daemon.watch import scanner
from savefold_daemon.watch.health import Health
from savefold_daemon.workspace import Workspace

SETTLE_SECONDS = 0.05
"""Short, because a verdict that is taken half-written is judged again when it is whole."""
LONGEST_SETTLE = 0.5


class Postbox:
    def __init__(self, db: Db, workspace: Workspace, health: Health) -> None:
        self._db, self._inbox, self._health = db, workspace.inbox, health
        self._waiting: set[str] = set()
        self._receipts_due = True
        self.due_at = self._latest = math.inf

    def changed(self, name: str) -> None:
        """`name` is a file or a folder, from the inbox's root."""
        path = self._inbox / name
        try:
            is_folder = path.is_dir() and not path.is_symlink()
            names = (
                [found for found, _ in folders.walk(str(path), prefix=f"{name}/")] if is_folder else [name]
            )
        except OSError:
            return  # The next scan reports it.
        if dropped := [name for name in names if not scanner.is_receipt(name)]:
            now = time.monotonic()
            self._waiting.update(dropped)
            self._latest = min(self._latest, now + LONGEST_SETTLE)
            self.due_at = min(now + SETTLE_SECONDS, self._latest)

    def scan(self, settings: Settings) -> Iterator[None]:
        found, trouble = set[str](), None
        try:
            for name in scanner.changed_in_inbox(self._db, self._inbox, settings.guard_digest):
                if name:
                    found.add(name)
                yield
            if open_to_all(self._inbox, settings):
                trouble = f"Verdicts are refused: {OPEN_TO_ALL}"
        except OSError as error:
            trouble = f"inbox/ is unavailable ({error.strerror})."
        self._health.set("inbox/", trouble)
        self._receipts_due = True
        if found:
            self._waiting |= found
            self.due_at = 0.0

    def take(self, settings: Settings, now: float) -> set[str]:
        """Returns the projects that have new verdicts."""
        if now < self.due_at:
            return set()
        projects, failed = Intake(self._db, self._inbox, settings).take(self._waiting)
        trouble = next(
            (f"inbox/{name!a} could not be read ({error.strerror})." for name, error in failed.items()), None
        )
        self._health.set("reading the inbox", trouble)
        self._waiting, self._receipts_due = set(), True
        self.due_at = self._latest = math.inf
        return projects

    def receipts_may_be_due(self) -> None:
        self._receipts_due = True

    def answer(self, busy: Container[str]) -> None:
        if self._receipts_due:
            failure = write_receipts(self._db, self._inbox, busy)
            self._receipts_due = False
            trouble = f"{failure.filename} takes no receipt ({failure.strerror})." if failure else None
            self._health.set("writing receipts", trouble)
