"""The shared data that runs use: the catalogue and the price histories.

It is adopted into the ledger once it has been found readable. Runs read it from there, so a half-saved or
broken file changes nothing, and a replay has the very bytes that the run had.
"""

import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from savefold.common.errors import InputError
from savefold_daemon.fs import folders
from savefold_daemon.ledger.database import Blobs, Db, blob, has_blob, note, set_note, sha256, transaction
from savefold_daemon.workspace import BUILT_IN

if TYPE_CHECKING:
    from savefold.catalogue.kinds import Catalogue
    from savefold.prices.reference import PriceReference

_BUILT_IN, _CATALOGUE, _PRICES = "built-in/", "shared/catalogue/", "shared/prices/"


class Shared(NamedTuple):
    catalogue: "Catalogue"
    prices: "PriceReference"

    def without(self, projects: Iterable[str]) -> "Shared":
        return self._replace(prices=self.prices.without(projects))


def entries(root: Path | None) -> Iterator[tuple[str, Path, os.stat_result]]:
    """The example prices beside the built-in catalogue are synthetic, so only a workspace's own count."""
    places = {_BUILT_IN: BUILT_IN / _CATALOGUE}
    if root:
        places |= {_CATALOGUE: root / _CATALOGUE, _PRICES: root / _PRICES}
    for prefix, folder in places.items():
        for name, status in folders.walk(str(folder)) if folder.is_dir() else ():
            if stat.S_ISDIR(status.st_mode):
                cure = "Give savefold's account permission, or move it away."
                raise InputError("the folder cannot be read", cure, file=prefix + name)
            is_note = name.lower().endswith(".md")
            if not is_note and (prefix == _PRICES or name.lower().endswith((".yaml", ".yml"))):
                yield prefix + name, folder / name, (folder / name).stat()


def stamp(root: Path) -> str:
    """Empty if something cannot be looked at. `adopt` then says what."""
    try:
        return folders.stamp((name, status) for name, _, status in entries(root))
    except (OSError, InputError):
        return ""


def read(root: Path | None) -> dict[str, bytes]:
    return {name: folders.read_named(path, folders.MAX_FILE_BYTES, name) for name, path, _ in entries(root)}


def parse(files: Mapping[str, bytes]) -> Shared:
    from savefold.catalogue.kinds import load_catalogue
    from savefold.prices.reference import load_prices

    def layer(prefix: str) -> dict[str, bytes]:
        return {
            name.removeprefix(prefix): data for name, data in sorted(files.items()) if name.startswith(prefix)
        }

    histories = {_PRICES + name: data for name, data in layer(_PRICES).items()}
    return Shared(load_catalogue(layer(_BUILT_IN), layer(_CATALOGUE)), load_prices(histories))


_parsed: dict[str, Shared] = {}


def _parse_once(digest: str, files: Mapping[str, bytes]) -> None:
    if digest not in _parsed:
        shared = parse(files)
        _parsed.clear()
        _parsed[digest] = shared


def adopt(db: Db, root: Path, confirm: Callable[[], None] = lambda: None) -> None:
    """Raises `InputError`, and leaves the earlier data in use, if a file cannot be read.

    `confirm` is called once the files are read, and raises if they cannot be believed.
    """
    seen, files, blobs = stamp(root), read(root), Blobs(db)
    confirm()
    listed = json.dumps({name: sha256(data) for name, data in files.items()}, sort_keys=True)
    digest = sha256(listed.encode())
    if digest != adopted(db).digest:
        _parse_once(digest, files)
        for content in (listed.encode(), *files.values()):
            blobs.add(content)
    with transaction(db):
        blobs.save()
        before = adopted(db).digest
        set_note(db, "shared", [digest, seen])
        if before and before != digest:
            set_note(db, "shared_before", sorted({*note(db, "shared_before", ()), before}))


def drop_unused(db: Db) -> None:
    """Drops earlier copies of the shared files that no run has used. No job may be under way with one."""
    if not note(db, "shared_before"):
        return
    with transaction(db):
        listings = [digest for digest in note(db, "shared_before") if has_blob(db, digest)]
        unused = {*listings, *(content for digest in listings for content in manifest(db, digest).values())}
        unused -= {adopted(db).digest, *manifest(db, adopted(db).digest).values()}
        query = (
            "DELETE FROM blobs WHERE digest = ?1 AND NOT EXISTS (SELECT 1 FROM run_blobs WHERE digest = ?1)"
        )
        db.executemany(query, ((digest,) for digest in unused))
        set_note(db, "shared_before", [])


class Adopted(NamedTuple):
    digest: str = ""
    stamp: str = ""


def adopted(db: Db) -> Adopted:
    return Adopted(*note(db, "shared", ()))


def manifest(db: Db, digest: str) -> dict[str, str]:
    """Each file's digest, by its name."""
    return dict(json.loads(blob(db, digest)))


def adopted_file(db: Db, name: str) -> bytes | None:
    content = (digest := adopted(db).digest) and manifest(db, digest).get(name)
    return blob(db, content) if content else None


def load(db: Db, digest: str) -> Shared:
    if digest not in _parsed:
        _parse_once(digest, {name: blob(db, content) for name, content in manifest(db, digest).items()})
    return _parsed[digest]
