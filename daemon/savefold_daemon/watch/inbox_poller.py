"""The reconciler's side of the inbox: when to take files in, and when to answer them."""

import math
from collections.abc import Callable, Container, Iterator

from savefold_daemon.config import Settings
from savefold_daemon.fs import folders
from savefold_daemon.ledger import inbox
from savefold_daemon.ledger.database import Db, note
from savefold_daemon.publish.receipts import SUFFIX, receipt_name, write_receipts
from savefold_daemon.watch.health import Health
from savefold_daemon.work.intake import OPEN_TO_ALL, Intake, open_to_all
from savefold_daemon.workspace import Workspace

SETTLE_SECONDS = 0.05
"""Short, because a verdict that is taken half-written is judged again when it is whole."""
LONGEST_SETTLE = 0.5
SLICE_SECONDS = 0.1
"""Thousands of files are read and answered in slices, so that the daemon stays alive to all else."""


class InboxPoller:
    def __init__(self, db: Db, workspace: Workspace, health: Health) -> None:
        self._db, self._workspace, self._health = db, workspace, health
        self._inbox, self._clock = workspace.inbox, workspace.clock
        self._waiting: set[str] = set()
        self._unread: set[str] = set()
        self._taking: tuple[Intake, list[str]] | None = None
        self._answering: Iterator[OSError | None] | None = None
        self._unanswered: OSError | None = None
        self._receipts_due = True
        self._take_at = self._latest = math.inf

    @property
    def due_at(self) -> float:
        return 0.0 if self._taking or self._answering or self._receipts_due else self._take_at

    def changed(self, name: str) -> None:
        """`name` is a file or a folder, from the inbox's root."""
        path = self._inbox / name
        try:
            is_folder = path.is_dir() and not path.is_symlink() and not folders.too_deep(name)
            names = (
                [found for found, _ in folders.walk(str(path), prefix=f"{name}/")] if is_folder else [name]
            )
        except OSError:
            names = [name]
        if dropped := [name for name in names if not name.endswith(SUFFIX)]:
            now = self._clock.monotonic()
            self._waiting.update(dropped)
            self._latest = min(self._latest, now + LONGEST_SETTLE)
            self._take_at = min(now + SETTLE_SECONDS, self._latest)

    def scan(self, settings: Settings, reread: Callable[[str], bool]) -> Iterator[None]:
        found, trouble = set(self._unread), None
        if note(self._db, "guard") != settings.guard_digest:
            self._take_at = 0.0
        try:
            for name in self._changed_files(settings.guard_digest, reread):
                if name:
                    found.add(name)
                yield
            if open_to_all(self._inbox, settings):
                trouble = f"Verdicts are refused: {OPEN_TO_ALL}"
        except OSError as error:
            trouble = f"inbox/ cannot be listed ({error.strerror})."
        self._health.set("the inbox", trouble)
        self._receipts_due = True
        if found:
            self._waiting |= found
            self._take_at = 0.0

    def _changed_files(self, guard: str, reread: Callable[[str], bool]) -> Iterator[str | None]:
        """Those that are new, changed or gone, or that lack a receipt. Yields None between files."""
        known, receipts, unchanged = inbox.stamps(self._db, guard), set(), []
        for name, status in folders.walk(str(self._inbox)):
            if name.endswith(SUFFIX):
                receipts.add(name)
            elif (old := known.pop(name, "")) and old == folders.stamp([("", status)]) and not reread(name):
                unchanged.append(name)
                yield None
            else:
                yield name
        yield from known
        for name in unchanged:
            yield None if receipt_name(name) in receipts else name

    def take(self, settings: Settings, now: float) -> set[str]:
        """Returns the projects that have new verdicts. If it raises, the next scan finds the files again."""
        taking, self._taking = self._taking, None
        if taking is None and now < self._take_at:
            return set()
        if taking is None:
            taking = Intake(self._db, self._workspace, settings), list(self._waiting | self._unread)
            self._waiting, self._take_at, self._latest = set(), math.inf, math.inf
        (intake, names), until = taking, self._clock.monotonic() + SLICE_SECONDS
        while names:
            intake.read(names.pop())
            if names and self._clock.monotonic() > until:
                self._taking = taking
                return set()
        projects, failed = intake.take()
        troubles = (f"inbox/{name!a} could not be read ({error.strerror})." for name, error in failed.items())
        self._health.set("reading the inbox", min(troubles, default=None))
        self._unread, self._receipts_due = set(failed), True
        return projects

    def receipts_may_be_due(self) -> None:
        self._receipts_due = True

    def answer(self, busy: Container[str]) -> None:
        answering, self._answering = self._answering, None
        if answering is None and not self._receipts_due:
            return
        if answering is None:
            answering = write_receipts(self._db, self._inbox, busy)
            self._receipts_due, self._unanswered = False, None
        until = self._clock.monotonic() + SLICE_SECONDS
        for failure in answering:
            self._unanswered = self._unanswered or failure
            if self._clock.monotonic() > until:
                self._answering = answering
                return
        failure = self._unanswered
        trouble = f"{failure.filename} takes no receipt ({failure.strerror})." if failure else None
        self._health.set("writing receipts", trouble)
