"""Works out what each address has not been told, and sends that without making anything wait."""

import math
import sqlite3
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from savefold.common.errors import InputError
from savefold_daemon.clock import Clock
from savefold_daemon.config import Settings
from savefold_daemon.ledger import chain, news, reference_data
from savefold_daemon.ledger.database import Db, note, set_note
from savefold_daemon.ledger.news import News
from savefold_daemon.notify.address import Address, addresses
from savefold_daemon.notify.attempt import Attempt
from savefold_daemon.notify.message import Notification, notification, quotes_any

QUIET_SECONDS = 10.0
"""The daemon sends once nothing has happened for this long, so that a burst of work gives one message."""
LONGEST_HOLD_SECONDS = 300.0
"""It sends after this long in any case."""
RETRY_SECONDS, LONGEST_RETRY_SECONDS = 10.0, 600.0
ANSWER_SECONDS = 20.0
"""An address that has taken this long is a trouble."""
LAST_WORDS_SECONDS = 3.0
"""How long a pass that ends, or a daemon that stops, waits for all the answers together."""
MENDED_SECONDS = 60.0
"""A trouble that returns within this time is the same one, as after a restart or on an unsteady share."""

_START_SECONDS, _POLL_SECONDS = 10.0, 0.01
_PROJECT = "project "
_FAILURES = {
    "failed": "{} did not take a message, which is kept and sent again. Check its server and its login.",
    "partly": "{} reached only some of its recipients. Check them, or give each an address of its own.",
    "silent": "{} has not answered yet. The message is sent again only if it then fails.",
}


class _Channel:
    """An address, with what it has been told. Memory has the last word, as the disk may be the trouble."""

    def __init__(self, db: Db, state: Path | None, address: Address, now: float) -> None:
        self._db, self._note, self.address = db, f"told {address.key}", address
        self.told = set[str](note(db, self._note, ()))
        self._saved = set(self.told)
        self._slip = state and state / f"sending-{address.key}"
        self.attempt = Attempt.left_at(self._slip, now)
        self.pause, self.retry_at = RETRY_SECONDS, 0.0
        """When to look at what it has not been told, without waiting for a change. Never, if 0."""
        self.trouble: str | None = None

    def send(self, message: Notification, keys: set[str], now: float) -> None:
        try:
            self.address.require_means()
            self.attempt = Attempt.start(self.address, message, keys, self._slip, now)
        except (InputError, OSError) as error:
            self._fail(error)
            self._retry_later(now)

    def collect(self, now: float, patience: float) -> None:
        if (attempt := self.attempt) is None:
            return
        if attempt.under_way:
            if now - attempt.since >= patience and not self.trouble:
                self._fail("silent")
            return
        (answer, keys), self.attempt, self.trouble = attempt.outcome(), None, None
        if answer != "delivered":
            self._fail(self.address.unusable() if answer == "unusable" else answer)
        # Sending again what some recipients have got would repeat it to them.
        if answer in ("delivered", "partly"):
            self.told.update(keys)
            # News may have come while this was under way.
            self.retry_at, self.pause = now, RETRY_SECONDS
        else:
            self._retry_later(now)
        if self.save() and self._slip:
            with suppress(OSError):
                self._slip.unlink()

    def _retry_later(self, now: float) -> None:
        self.retry_at, self.pause = now + self.pause, min(2 * self.pause, LONGEST_RETRY_SECONDS)

    def _fail(self, why: str | Exception) -> None:
        words = _FAILURES[why].format(self.address) if isinstance(why, str) else why
        self.trouble = f"People are not being told: {words}"

    def save(self) -> bool:
        if self.told != self._saved:
            with suppress(sqlite3.Error):
                set_note(self._db, self._note, sorted(self.told))
                self._saved = set(self.told)
        return self.told == self._saved


class Notifier:
    def __init__(
        self,
        db: Db,
        state: Path | None,
        clock: Clock,
        settings: Settings,
        report: Callable[[str, str | None], None],
        unread: Callable[[str], bool] = lambda project: True,
    ) -> None:
        """`report` takes a subject and its trouble. An `unread` project may have turned confidential."""
        self._db, self._clock, self._report, self._unread = db, clock, report, unread
        self._state_folder = state
        self._channels: dict[str, _Channel] = {}
        self._reported: set[str] = set()
        self._state: object = None
        self._changed_at = clock.monotonic()
        self._held_since = math.inf
        self._ended_at: dict[str, float] = {}
        """Of the troubles that were told, and may yet come back."""
        self.reload(settings)

    def reload(self, settings: Settings) -> None:
        old, self._channels = self._channels, {}
        for address in addresses(settings):
            channel = old.get(address.key) or _Channel(
                self._db, self._state_folder, address, self._clock.monotonic()
            )
            self._channels[address.key] = channel
            channel.address, channel.retry_at = address, 0.0
        self._state = None
        self._collect()

    def step(self, subjects: Collection[str], working: bool) -> None:
        """For the daemon's loop. `subjects` are those of its troubles."""
        if not self._channels:
            return
        now, subjects = self._clock.monotonic(), set(subjects) - self._reported
        self._collect()
        state = None
        with suppress(sqlite3.Error):
            state = chain.head(self._db)
        if (state, subjects) != self._state:
            self._state, self._changed_at = (state, subjects), now
            self._held_since = min(self._held_since, now)
        quiet = not working and now - self._changed_at >= QUIET_SECONDS
        retries = (channel.retry_at for channel in self._channels.values() if channel.retry_at)
        due = min([self._held_since, *retries, *(at + MENDED_SECONDS for at in self._ended_at.values())])
        if now - due >= (0 if quiet else LONGEST_HOLD_SECONDS):
            with suppress(sqlite3.Error):
                self._send(subjects, now, MENDED_SECONDS)
                self._held_since = math.inf

    def finish(self, subjects: Collection[str], whole: bool) -> None:
        """Ends a single pass. Only a `whole` one, over all projects, shows that a trouble is over."""
        if self._channels:
            self._collect()
            for channel in self._channels.values():
                channel.retry_at = 0.0
            self._send(set(subjects) - self._reported, self._clock.monotonic(), 0.0 if whole else math.inf)
            self.close()

    def close(self) -> None:
        """Gives the messages that are under way a moment. Their couriers then go on alone."""
        self._wait_while(lambda attempt: attempt.starting, _START_SECONDS)
        self._wait_while(lambda attempt: attempt.awaited, LAST_WORDS_SECONDS)
        self._collect(patience=0)
        for channel in self._channels.values():
            if channel.attempt:
                channel.attempt.slip.close()
                channel.attempt = None

    def _wait_while(self, holds: Callable[[Attempt], bool], seconds: float) -> None:
        until = self._clock.monotonic() + seconds
        attempts = [channel.attempt for channel in self._channels.values() if channel.attempt]
        while self._clock.monotonic() < until and any(map(holds, attempts)):
            time.sleep(_POLL_SECONDS)

    def _collect(self, patience: float | None = None) -> None:
        troubles = dict[str, str | None].fromkeys(self._reported)
        for channel in self._channels.values():
            channel.collect(self._clock.monotonic(), ANSWER_SECONDS if patience is None else patience)
            channel.save()
            troubles[str(channel.address)] = channel.trouble
        self._reported = {subject for subject, trouble in troubles.items() if trouble}
        for subject, trouble in troubles.items():
            self._report(subject, trouble)

    def _send(self, subjects: Collection[str], now: float, mended_after: float) -> None:
        troubles = self._troubles(subjects)
        lasting = {trouble.key for trouble in troubles}
        told = {key for channel in self._channels.values() for key in channel.told if not key.isdigit()}
        self._ended_at = dict.fromkeys(told - lasting, now) | self._ended_at
        mended = {key for key, at in self._ended_at.items() if now - at >= mended_after}
        self._ended_at = {key: at for key, at in self._ended_at.items() if key not in mended | lasting}
        known, items = news.remembered(self._db) | (told - mended), [*troubles, *news.waiting(self._db)]
        for channel in self._channels.values():
            channel.told &= known
            if channel.attempt or now < channel.retry_at:
                continue
            channel.retry_at = 0.0
            if untold := [item for item in items if item.key not in channel.told]:
                channel.send(notification(untold, self._public_folder()), {item.key for item in untold}, now)
            elif channel.pause > RETRY_SECONDS:  # What could not be sent waits no longer.
                channel.trouble, channel.pause = None, RETRY_SECONDS

    def _troubles(self, subjects: Collection[str]) -> list[News]:
        found = {*subjects, *(_PROJECT + key for key in news.unfinished_projects(self._db))}
        if not all(each["left_out"] for each in reference_data.price_questions(self._db)):
            found.add("shared/prices/")
        return [
            News(subject, "trouble", subject.removeprefix(_PROJECT) if subject.startswith(_PROJECT) else None)
            for subject in found
        ]

    def _public_folder(self) -> Callable[[str], str | None]:
        folders, quotes = news.public_folders(self._db), quotes_any(news.secret_names(self._db))

        def folder_of(key: str) -> str | None:
            folder = folders.get(key)
            return folder if folder and not self._unread(key) and not quotes(folder) else None

        return folder_of
