"""Tells one state of savefold's code from another, so that nothing cached outlives the code that made it."""

import hashlib
from functools import cache
from pathlib import Path

import savefold


@cache
def code_digest() -> str:
    """With the word lists. An upgrade from a checkout changes these without changing the version."""
    packages = Path(savefold.__file__).parent, Path(__file__).parent
    files = (path for each in packages for suffix in ("py", "yaml") for path in each.rglob(f"*.{suffix}"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files, key=str))).hexdigest()[:16]
