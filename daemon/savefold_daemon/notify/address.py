"""One address, and sending to it. An address holds passwords, so it is only ever called by its number."""

import logging
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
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

PRIVATE, VARIABLE, CREDENTIAL = "private", "SAVEFOLD_NOTIFY", "notify-addresses"
"""All can read the settings, so the word stands there for addresses that are kept like the model's key."""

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
        if self.url.get_secret_value() == PRIVATE:
            cure = f"Set {VARIABLE}, or give systemd the credential `{CREDENTIAL}`."
            raise InputError(
                f"`notify` says `{PRIVATE}`, but no address can be read", cure, file=SETTINGS_FILE
            )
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

    def send(self, notification: Notification, hurried: bool) -> Delivery:
        """Blocks until the server has answered. Raises `InputError` for an address that cannot be used."""
        service, reached = self.service(), []
        from apprise import NotifyFormat, URLBase

        # Apprise gives a silent mail server 15 seconds, and any other 4. An address may set its own.
        if hurried and "cto=" not in self.url.get_secret_value():
            service.socket_connect_timeout = URLBase.socket_connect_timeout
        # Its result is one truth for all the recipients, and only this hook tells them apart.
        service.mark_delivered = lambda key, per_message=False: reached.append(key)  # type: ignore[method-assign]
        try:
            # Told that the body is text, it escapes that for a service that takes HTML or Markdown.
            if service.notify(notification.body, notification.subject, body_format=NotifyFormat.TEXT):
                return "delivered"
        except Exception:  # As above.
            pass
        return "partly" if reached else "failed"


def _private() -> list[SecretStr]:
    text = os.environ.get(VARIABLE, "").strip()
    if not text and (folder := os.environ.get("CREDENTIALS_DIRECTORY")):
        with suppress(OSError):  # The word is then left standing, and says what is missing.
            text = Path(folder, CREDENTIAL).read_text("utf-8-sig", "replace")
    lines = map(str.strip, text.splitlines())
    return [SecretStr(line) for line in lines if line and not line.startswith("#")]


def addresses(settings: Settings) -> list[Address]:
    """One that stands twice counts once."""
    urls: list[SecretStr] = []
    for url in settings.notify:
        urls += (url.get_secret_value() == PRIVATE and _private()) or [url]
    listed = [Address(number, url) for number, url in enumerate(urls, 1)]
    return list({address.key: address for address in reversed(listed)}.values())[::-1]
