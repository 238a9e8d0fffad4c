"""File events. They are only hints: a scan finds whatever they miss."""

import logging
import math
import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from savefold.bundle.names import ARCHIVE, temporary
from savefold_daemon.publish.receipts import SUFFIX
from savefold_daemon.workspace import Workspace

log = logging.getLogger("savefold")

LOST = ("", "")
_MOST_WAITING = 100_000
_RETRY_SECONDS = 300

# Reading a file raises events too, and an overflow is hidden unless it is asked for.
_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, workspace: Workspace, wake: Callable[[], None]) -> None:
        self._root, self._clock, self._wake = f"{workspace.root}/", workspace.clock, wake
        self._folders = (workspace.bundles, workspace.inbox, workspace.shared)
        self._changes: deque[tuple[str, str]] = deque()
        self._observer: BaseObserver | None = None
        self._watched: dict[Path, tuple[int, int]] | None = None
        self._failed_at = -math.inf
        self._lost = False
        threading.excepthook = self._thread_died
        # Watchdog meets a folder twice that is moved into a new one, and replaces its callback with the same.
        warnings.filterwarnings("ignore", "Callback with id .* already exists", RuntimeWarning)

    def _thread_died(self, death: threading.ExceptHookArgs) -> None:
        """A very deep tree ends the thread that reads the kernel's events, which no observer shows."""
        if type(death.thread).__module__.startswith("watchdog"):
            self._watched = None
        else:
            threading.__excepthook__(death)

    def refresh(self) -> bool:
        """Watches anew if a folder was replaced or the observer died. Returns whether it did."""
        found = {
            folder: (folder.stat().st_dev, folder.stat().st_ino)
            for folder in self._folders
            if os.path.isdir(folder)
        }
        observer = self._observer
        if observer:
            alive = all(thread.is_alive() for thread in (observer, *observer.emitters))
        else:
            alive = self._clock.monotonic() - self._failed_at < _RETRY_SECONDS
        if found == self._watched and alive:
            return False
        self.close()
        self._watched, self._observer = found, Observer()
        try:
            for folder in found:
                self._observer.schedule(self, str(folder), recursive=True, event_filter=_WANTED)
            self._observer.start()
            self._failed_at = -math.inf
        except (OSError, RuntimeError) as error:  # No watch or thread is left, or a tree is too deep.
            if self._failed_at < 0:
                log.warning("File events are not available (%s), so changes are found by scanning.", error)
            self._failed_at = self._clock.monotonic()
            self.close()
        return True

    def changes(self) -> Iterator[tuple[str, str]]:
        """The top folder and the path below it for each event, or `LOST` where events were dropped."""
        if self._lost:
            self._lost = False
            yield LOST
        for _ in range(len(self._changes)):
            yield self._changes.popleft()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent) or len(self._changes) > _MOST_WAITING:
            self._lost = True
            self._wake()
            return
        for path in filter(None, (event.src_path, event.dest_path)):
            top, _, rest = os.fsdecode(path).removeprefix(self._root).partition("/")
            archived = rest.lower().startswith(f"{ARCHIVE}/")
            parts = rest.split("/")[1 + archived if top == "bundles" else 0 :]
            own = (
                "verdicts" in (parts if archived else parts[:1])
                if top == "bundles"
                else rest.endswith(SUFFIX)
            )
            if not own and not any(map(temporary, parts)):
                self._changes.append((top, rest) if rest else LOST)
        if self._changes:
            self._wake()

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer = None
