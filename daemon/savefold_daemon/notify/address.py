"""One address, and sending to it. An address holds passwords, so it is only ever called by its number."""

import logging
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import SecretStr

from savefold.common.errors import InputError
from savefold.common.values import digest
from savefold_daemon.config import Settings
from savefold_daemon.notify.message import Notification
from savefold_daemon.workspace import SETTINGS_FILE

if TYPE_CHECKING:
    from apprise import NotifyBase

Delivery = Literal["delivered", "partly", "failed"]
"""`partly`: some of the address's recipients got the message."""

_PASSWORD = re.compile(r"(://[^:/?]*):[^/?]*(?=@)|(?<=[?&])pass(?:word)?=[^&]*")


@dataclass(frozen=True)
class Address:
    number: int
    url: SecretStr

    def __str__(self) -> str:
        return f"address {self.number} of `notify`"

    @property
    def key(self) -> str:
        """Without the password, so that the ledger holds no trace of it, and a new one repeats nothing."""
        return digest(_PASSWORD.sub(r"\1", self.url.get_secret_value().strip()))[:16]

    def service(self) -> "NotifyBase":
        """Opens no connection. Raises `InputError`."""
        # Apprise's log quotes addresses and servers' answers.
        logging.getLogger("apprise").disabled = True
        try:
            import apprise
        except ImportError:
            cure = "Install it with `pip install 'savefold[notify]'`."
            raise InputError("`notify` needs savefold's `notify` extra", cure, file=SETTINGS_FILE) from None
        # A redirect would take the message to a host that the settings do not name.
        asset = apprise.AppriseAsset(
            app_id="savefold", app_desc="savefold", http_redirects=False, image_url_mask="", image_url_logo=""
        )
        try:
            service = apprise.Apprise.instantiate(self.url.get_secret_value().strip(), asset)
        except Exception:  # Its words may quote the address.
            service = None
        if service is None or getattr(service, "invalid_targets", None):
            cure = (
                "Write it like mailtos://user:password@example.org?to=lead@example.org, "
                "with signs such as / or @ in a password as %2F or %40."
            )
            raise InputError(f"{self} is not one that Apprise can use", cure, file=SETTINGS_FILE)
        return service

    def send(self, notification: Notification) -> Delivery:
        """Blocks until the server has answered. Raises `InputError` for an address that cannot be used."""
        service, reached = self.service(), []
        from apprise import NotifyFormat

        # Its result is one truth for all the recipients, and only this hook tells them apart.
        service.mark_delivered = lambda key, per_message=False: reached.append(key)  # type: ignore[method-assign]
        try:
            # Told that the body is text, it escapes that for a service that takes HTML or Markdown.
            if service.notify(notification.body, notification.subject, body_format=NotifyFormat.TEXT):
                return "delivered"
        except Exception:  # As above.
            pass
        return "partly" if reached else "failed"


def addresses(settings: Settings) -> list[Address]:
    """One that stands twice counts once."""
    listed = [Address(number, url) for number, url in enumerate(settings.notify, 1)]
    return list({address.key: address for address in reversed(listed)}.values())[::-1]
