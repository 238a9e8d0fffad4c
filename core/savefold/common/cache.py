"""What is slow to read from a file is read once for each digest, where the caller has a place to keep it."""

from collections.abc import Callable

TEXT_RECIPE = "text of"
"""How the recipe for a document's text starts. Few runs ask for one, so it is kept while its file is."""


class Cache:
    """Keeps nothing. A run's outcome is the same with any cache, so none is among its inputs."""

    def get(self, data: bytes, recipe: str, make: Callable[[], bytes]) -> bytes:
        """What `make` gives for the file with this `data`. `recipe` names all else that it depends on.

        An empty result is not kept.
        """
        return make()
