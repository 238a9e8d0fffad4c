"""Remembers settings that were found valid, as checking them is most of a quick command's time."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from savefold import __version__
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger.database import sha256
from savefold_daemon.workspace import SETTINGS_FILE, STATE_DIR, Workspace

_FILE = "checked-settings"


class Checked(NamedTuple):
    workspace: Workspace
    json: str


def settings_bytes(root: Path) -> bytes:
    try:
        return (root / SETTINGS_FILE).read_bytes()
    except FileNotFoundError:
        return b""


def recall(root: Path, data: bytes) -> Checked | None:
    """Only for these very bytes, and only if this account checked them."""
    if b"\0" not in data and not re.search(rb"^[ \t]*[^#\s]", data.replace(b"\r", b"\n"), re.MULTILINE):
        return Checked(Workspace.at(root), "{}")
    named = re.search(rb"^state_dir: *([\w./-]+)\s*$", data, re.MULTILINE)
    workspace = Workspace.at(root, named[1].decode() if named else STATE_DIR)
    with suppress(OSError, ValueError), open(workspace.state / _FILE, encoding="utf-8") as file:
        if os.fstat(file.fileno()).st_uid == os.geteuid() and file.readline() == _key(data):
            return Checked(workspace, file.read())
    return None


def remember(workspace: Workspace, data: bytes, json: str) -> None:
    with suppress(OSError), directory(workspace.state) as state:
        state.write(_FILE, _key(data) + json)


def _key(data: bytes) -> str:
    return f"{__version__} {sha256(data)}\n"
