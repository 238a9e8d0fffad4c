"""The daemon's sign of life, for an overview that is opened from a share.

It is a style sheet, since a page on file:// can read no other data without running it.
"""

from typing import Literal

BEAT_SECONDS = 15

Pulse = Literal["running", "troubled", "stopped"]


def heartbeat(pulse: Pulse, at: float) -> str:
    return f"#daemon{{--pulse:{pulse};--at:{at:.0f}}}\n"
