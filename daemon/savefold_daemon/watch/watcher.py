"""File events. They are only hints: a scan finds whatever they miss."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from savefold_daemon.publish.receipts import SUFFIX
from savefold_daemon.store.folders import temporary
from savefold_daemon.workspace import Workspace

log = logging.getLogger("savefold")

LOST = ("", "")
_MOST_WAITING = 100_000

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
        self._root, self._wake = f"{workspace.root}/", wake
        self._folders = (workspace.bundles, workspace.inbox, workspace.shared)
        self._changes: deque[tuple[str, str]] = deque()
        self._observer: BaseObserver | None = None
        self._watched: dict[Path, tuple[int, int]] | None = None

    def refresh(self) -> bool:
        """Watches anew if a folder was replaced or the observer died. Returns whether it did."""
        found = {
            folder: (folder.stat().st_dev, folder.stat().st_ino)
            for folder in self._folders
            if os.path.isdir(folder)
        }
        observer = self._observer
        alive = observer is None or all(thread.is_alive() for thread in (observer, *observer.emitters))
        if found == self._watched and alive:
            return False
        self.close()
        self._watched, self._observer = found, Observer()
        try:
            for folder in found:
                self._observer.schedule(self, str(folder), recursive=True, event_filter=_WANTED)
            self._observer.start()
        except OSError as error:
            log.warning("File events are not available (%s), so changes are found by scanning.", error)
            self.close()
        return True

    def changes(self) -> Iterator[tuple[str, str]]:
        """The top folder and the path below it for each event, or `LOST` where events were dropped."""
        while self._changes:
            yield self._changes.popleft()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent) or len(self._changes) > _MOST_WAITING:
            self._changes.clear()
            self._changes.append(LOST)
        for path in filter(None, (event.src_path, event.dest_path)):
            top, _, rest = os.fsdecode(path).removeprefix(self._root).partition("/")
            parts = rest.split("/")[top == "bundles" :]
            if not any(map(temporary, parts)) and not rest.endswith(SUFFIX):
                self._changes.append((top, rest) if rest else LOST)
        if self._changes:
            self._wake()

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer = None
