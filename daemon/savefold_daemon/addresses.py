"""Checks on the addresses that the settings may name."""

import ipaddress
from urllib.parse import urlsplit


def on_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def model_address(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname or parts.port == 0 or parts.username or parts.password or parts.query:
        raise ValueError("it should be an address such as https://api.anthropic.com, with no login or query")
    if parts.scheme != "https" and not (parts.scheme == "http" and on_this_machine(url)):
        raise ValueError("it must start with https://, since plain http is allowed only on loopback")
    return url


def collector_address(url: str) -> str:
    if not url.startswith(("http://", "https://")) or "@" in url or not on_this_machine(url):
        raise ValueError("it must be a collector on this machine, such as http://127.0.0.1:4318/v1/traces")
    return url
