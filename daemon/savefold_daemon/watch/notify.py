"""Tells systemd how the daemon is doing. Outside systemd it does nothing."""

import os
import socket
from contextlib import suppress


def notify(*assignments: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            target = "\0" + address[1:] if address[0] == "@" else address
            channel.sendto("\n".join(assignments).encode(), target)


def heartbeat_seconds(at_most: float) -> float:
    """A third of the watchdog's patience."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    return min(int(microseconds) / 3e6, at_most) if microseconds.isdigit() and int(microseconds) else at_most
