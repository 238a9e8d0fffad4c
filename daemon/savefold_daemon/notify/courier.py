"""The process that takes one message to one address. It can wait for the answer after savefold has ended."""

import json
import logging
import signal
import sys
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from apprise import NotifyBase

Delivery = Literal["delivered", "partly", "failed", "unusable"]
"""`partly`: some of the address's recipients got the message."""

SILENCE_SECONDS = 30
"""Apprise's own 4 would take a slow server for a failed one, which would then get the message again."""
LIFE_SECONDS = 600
READY = "ready"
"""Printed before the server is called, as the time until then is not the server's."""


def service_at(url: str) -> "NotifyBase | None":
    """Opens no connection. None if Apprise cannot use the address."""
    # Apprise's log quotes addresses and servers' answers.
    logging.getLogger("apprise").disabled = True
    import apprise

    # A redirect would take the message to a host that the settings do not name.
    asset = apprise.AppriseAsset(
        app_id="savefold", app_desc="savefold", http_redirects=False, image_url_mask="", image_url_logo=""
    )
    try:
        service = apprise.Apprise.instantiate(url.strip(), asset)
    except Exception:  # Its words may quote the address.
        return None
    return None if getattr(service, "invalid_targets", None) else service


def deliver(url: str, subject: str, body: str) -> Delivery:
    from apprise import NotifyFormat

    if (service := service_at(url)) is None:
        return "unusable"
    if "cto=" not in url:
        service.socket_connect_timeout = SILENCE_SECONDS
    if "rto=" not in url:
        service.socket_read_timeout = SILENCE_SECONDS
    # Its result is one truth for all the recipients, and only this hook tells them apart.
    reached = []
    service.mark_delivered = lambda key, per_message=False: reached.append(key)  # type: ignore[method-assign]
    print(READY, flush=True)
    try:
        # Told that the body is text, it escapes that for a service that takes HTML or Markdown.
        if service.notify(body, subject, body_format=NotifyFormat.TEXT):
            return "delivered"
    except Exception:  # As above.
        pass
    return "partly" if reached else "failed"


if __name__ == "__main__":
    signal.alarm(LIFE_SECONDS)  # A server can hold a connection for ever.
    print(deliver(*json.load(sys.stdin)), flush=True)
