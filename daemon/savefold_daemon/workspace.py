"""Where things are, and what time it is there."""

import hashlib
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from savefold import __version__
from savefold_daemon.clock import Clock

_PACKAGED = Path(__file__).resolve().parents[1] / "savefold_data"

BUILT_IN = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).resolve().parents[2]
"""Holds the product's own `shared/`, `systemd/` and example `bundles/`: in the wheel, or in the checkout."""

SETTINGS_FILE = "savefold.yaml"
STATE_DIR = ".savefold"


def read_settings_file(root: Path) -> tuple[bytes, str]:
    """Its bytes, and a digest that also changes with savefold's version."""
    path = root / SETTINGS_FILE
    data = path.read_bytes() if path.exists() else b""
    return data, hashlib.sha256(__version__.encode() + data).hexdigest()


@dataclass(frozen=True)
class Workspace:
    root: Path
    state: Path
    clock: Clock = field(default_factory=Clock)
    settings_digest: str = ""
    """Of the settings file as it was loaded."""

    @classmethod
    def at(cls, root: Path, state_dir: str = STATE_DIR) -> "Workspace":
        """The system service names its own state directory, which the setting `state_dir` overrides."""
        root = root.absolute()
        if state_dir == STATE_DIR:
            state_dir = os.environ.get("SAVEFOLD_STATE_DIR") or state_dir
        return cls(root, root / Path(state_dir).expanduser())

    @cached_property
    def bundles(self) -> Path:
        return self.root / "bundles"

    @cached_property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @cached_property
    def outbox(self) -> Path:
        return self.root / "outbox"

    @cached_property
    def shared(self) -> Path:
        return self.root / "shared"

    @cached_property
    def ledger(self) -> Path:
        return self.state / "ledger.sqlite"
