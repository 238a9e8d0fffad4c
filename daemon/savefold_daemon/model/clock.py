"""The paid step's only view of time, so that a day of it can be simulated."""

import time
from threading import Event


def now() -> float:
    return time.time()


def pause(seconds: float, unless: Event) -> None:
    unless.wait(seconds)
