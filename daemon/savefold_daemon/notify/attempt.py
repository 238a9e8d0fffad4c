"""One message on its way, with the slip on which its courier writes the answer.

A slip is a file: a line that lists the news, and then the answer. It is locked while its courier lives.
So whichever savefold runs next can tell a message that is under way from one that arrived, or never will.
"""

import fcntl
import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self, get_args

from savefold_daemon.notify import courier
from savefold_daemon.notify.address import Address
from savefold_daemon.notify.courier import Delivery
from savefold_daemon.notify.message import Notification


@dataclass(frozen=True)
class Attempt:
    slip: IO[bytes]
    since: float
    process: subprocess.Popen[bytes] | None = None
    """None for a courier that an earlier savefold has left behind."""

    @classmethod
    def start(
        cls, address: Address, message: Notification, keys: set[str], at: Path | None, now: float
    ) -> Self:
        """Raises `OSError` if no process can be started."""
        slip = _new_slip(at, json.dumps(sorted(keys)).encode() + b"\n")
        fcntl.flock(slip, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Others can read a command line, and can write modules into the current folder, which -P leaves out.
        with _in_memory(json.dumps([address.url.get_secret_value(), *message]).encode()) as order:
            order.seek(0)
            command = [sys.executable, "-P", "-m", courier.__name__]
            process = subprocess.Popen(
                command, stdin=order, stdout=slip, stderr=subprocess.DEVNULL, start_new_session=True
            )
        return cls(slip, now, process)

    @classmethod
    def left_at(cls, path: Path | None, now: float) -> Self | None:
        with suppress(OSError):
            return cls(path.open("r+b", 0), now) if path else None
        return None

    @property
    def under_way(self) -> bool:
        if self.process:
            return self.process.poll() is None
        try:
            fcntl.flock(self.slip, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        return False

    @property
    def awaited(self) -> bool:
        """An earlier savefold's courier has had its time."""
        return self.process is not None and self.under_way

    @property
    def starting(self) -> bool:
        return self.awaited and courier.READY not in self._lines()

    def outcome(self) -> tuple[Delivery, list[str]]:
        """With the keys of the news. A courier that was killed has failed, for all that anyone knows."""
        with self.slip:
            keys, *printed = self._lines()
        for answer in get_args(Delivery):
            if answer in printed:
                return answer, json.loads(keys)
        return "failed", []

    def _lines(self) -> list[str]:
        """Without a seek, which would move the courier's place in the file as well."""
        file = self.slip.fileno()
        return os.pread(file, os.fstat(file).st_size, 0).decode(errors="replace").split("\n")


def _new_slip(path: Path | None, line: bytes) -> IO[bytes]:
    """In memory where the disk is the very trouble that people must hear of."""
    with suppress(OSError):
        if path:
            path.unlink(missing_ok=True)
            path.write_bytes(line)
            return path.open("a+b", 0)
    return _in_memory(line)


def _in_memory(data: bytes) -> IO[bytes]:
    file = open(os.memfd_create("savefold"), "r+b", 0)  # noqa: SIM115 (the caller closes it)
    file.write(data)
    return file
