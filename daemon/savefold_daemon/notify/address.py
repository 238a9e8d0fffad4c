"""One address. It holds passwords, so it is only ever called by its number."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import SecretStr

from savefold.common.errors import InputError
from savefold.common.values import digest
from savefold_daemon.config import Settings
from savefold_daemon.notify.courier import service_at
from savefold_daemon.workspace import SETTINGS_FILE

if TYPE_CHECKING:
    from apprise import NotifyBase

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

    def require_means(self) -> None:
        """Raises `InputError` for what can be told without loading Apprise."""
        if self.url.get_secret_value() == PRIVATE:
            cure = f"Set {VARIABLE}, or give systemd the credential `{CREDENTIAL}`."
            raise InputError(
                f"`notify` says `{PRIVATE}`, but no address can be read", cure, file=SETTINGS_FILE
            )
        if not find_spec("apprise"):
            cure = "Install it with `pip install 'savefold[notify]'`."
            raise InputError("`notify` needs savefold's `notify` extra", cure, file=SETTINGS_FILE)

    def unusable(self) -> InputError:
        cure = (
            "Write it like mailtos://user:password@example.org?to=lead@example.org, "
            "with signs such as / or @ in a password as %2F or %40."
        )
        return InputError(f"{self} is not one that Apprise can use", cure, file=SETTINGS_FILE)

    def service(self) -> "NotifyBase":
        """Opens no connection. Raises `InputError`."""
        self.require_means()
        if (service := service_at(self.url.get_secret_value())) is None:
            raise self.unusable()
        return service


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
