"""What is slow to read from a file is read once for each digest, where the caller has a place to keep it."""

from collections.abc import Callable


class Cache:
    """Keeps nothing. A run's outcome is the same with any cache, so none is among its inputs."""

    def get(self, kind: str, file: str, data: bytes, recipe: str, make: Callable[[], bytes]) -> bytes:
        """What `make` gives for the file with this `data`. `recipe` names all else that it depends on.

        One result of each `kind` is kept for a file, unless it is empty.
        """
        return make()
