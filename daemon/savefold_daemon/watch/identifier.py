"""Finds out which project each folder holds, when that is in doubt and the folders are at rest."""

import math
from collections.abc import Sequence

from savefold_daemon.clock import file_age
from savefold_daemon.fs.files import pinned
from savefold_daemon.ledger.database import Db
from savefold_daemon.ledger.projects import ProjectState
from savefold_daemon.watch.agenda import LONGEST_UNSTEADY
from savefold_daemon.watch.health import FolderMonitor, Health
from savefold_daemon.work.comparisons import Comparisons, CostQuestion
from savefold_daemon.work.identify import identify, listing
from savefold_daemon.work.jobs import JobResult, describe
from savefold_daemon.workspace import Workspace

RETRY_SECONDS = 0.05


class Identifier:
    def __init__(
        self, db: Db, workspace: Workspace, health: Health, folders: FolderMonitor, watching: bool
    ) -> None:
        self._db, self._workspace, self._health, self._folders = db, workspace, health, folders
        self._watching = watching
        self.due_at = self._doubted_since = math.inf
        self.comparisons = Comparisons()

    def doubt(self, delay: float = 0) -> None:
        """Asks for the folders to be identified."""
        now = self._workspace.clock.monotonic()
        self.due_at, self._doubted_since = (
            min(self.due_at, now + delay),
            min(self._doubted_since, now),
        )

    def identify(self, now: float, settle: float, running: set[str]) -> Sequence[ProjectState] | None:
        """The projects to look at. None if it must try again."""
        self._folders.check()  # What is found missing counts only if bundles/ is really there.
        if not self._folders.workable:
            return None
        self.due_at = now + max(settle, RETRY_SECONDS)
        # A folder is often renamed away just before another takes its place.
        fresh = self._watching and abs(file_age(self._workspace.bundles.stat().st_ctime)) < settle / 2
        if self.comparisons.open or (fresh and now - self._doubted_since < LONGEST_UNSTEADY):
            return None
        try:
            with pinned(self._folders.pins):
                names, self._health.remarks = listing(self._db, self._workspace, self.comparisons)
                found = identify(self._db, self._workspace, names, self.comparisons, running)
        except OSError as error:
            self._could_not_identify(describe(error), now)
            return None
        self._health.set("the folders", None)
        if found is not None:
            self.due_at = self._doubted_since = math.inf
            self.comparisons.end_round()
        return found

    def _could_not_identify(self, cause: str, now: float) -> None:
        """The other projects go on."""
        self._health.set("the folders", f"A change of folders could not be followed: {cause}")
        self.due_at = now + LONGEST_UNSTEADY if self._watching else math.inf
        self.comparisons.end_round()

    def compared(self, question: CostQuestion, result: JobResult, now: float) -> None:
        """Costs that kill a worker, or outlast `run_seconds`, are like no others. Their own run says why."""
        if result.error and not result.crashed:
            self._could_not_identify(result.error, now)
            return
        self.comparisons.answer(question, result.alike)
        self.doubt()
