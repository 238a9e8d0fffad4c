"""Keeps this process from every address but those of its own servers, whatever a library may try."""

import sys
from contextlib import contextmanager

LOOPBACK = "127.0.0.1"
OWN_PORTS = set()
"""Those of the servers that this process has started on loopback."""

_watches = []


class StrayConnectionError(RuntimeError):
    pass


class Watch:
    def __init__(self):
        self.stopped, self.opened = [], set()


@contextmanager
def watched():
    """Records each file that is opened, and stops any other connection or look-up before it is made."""
    _watches.append(watch := Watch())
    try:
        yield watch
    finally:
        _watches.remove(watch)


def _audit(event, arguments):
    if not _watches:
        return
    if event == "open":
        _watches[-1].opened.add(str(arguments[0]))
        return
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        target = arguments[1]
        if not isinstance(target, tuple):  # A Unix socket, or one that is connected already.
            return
    elif event.startswith(("socket.getaddrinfo", "socket.gethostby", "socket.getnameinfo")):
        target = arguments
    else:
        return
    if target[:2] not in [(LOOPBACK, port) for port in tuple(OWN_PORTS)]:
        _watches[-1].stopped.append(target[:2])
        raise StrayConnectionError(f"{event} {target[:2]}")


sys.addaudithook(_audit)
