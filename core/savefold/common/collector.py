"""Python's garbage collector, which large tables keep busy for nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 20_000
"""More than an ordinary run keeps alive at once."""


def collect_seldom() -> None:
    """By default a run's short-lived objects grow old, and every few runs the whole heap is walked."""
    gc.set_threshold(_YOUNG_OBJECTS)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large table is millions of small objects, which the cycle collector would walk again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if (
                gc.get_count()[0] > gc.get_threshold()[0] * gc.get_threshold()[1]
                and not gc.get_freeze_count()
            ):
                # This moves the new objects, unwalked, to the oldest generation, where they would end anyway.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
