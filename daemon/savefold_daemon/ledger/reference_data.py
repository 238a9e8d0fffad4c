"""The shared data that runs use: the catalogue and the price histories.

It is adopted into the ledger, with the projects' awards. Runs read it from there, so a half-saved file or a
broken catalogue changes nothing, and a replay has the very bytes that the run had.
"""

import json
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from savefold.common.errors import InputError
from savefold_daemon.fs import folders
from savefold_daemon.ledger import awards
from savefold_daemon.ledger.database import Blobs, Db, blob, has_blob, note, set_note, sha256, transaction
from savefold_daemon.ledger.fitted import FittedStore
from savefold_daemon.workspace import BUILT_IN

if TYPE_CHECKING:
    from savefold.catalogue.kinds import Catalogue
    from savefold.prices.history import Keeper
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
            if prefix == _PRICES or name.lower().endswith((".yaml", ".yml")):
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
    from savefold.prices.history import keep_nothing

    return _parse({name: sha256(data) for name, data in files.items()}, files.__getitem__, keep_nothing)


def is_price_file(name: str) -> bool:
    return name.startswith((_PRICES, awards.PREFIX))


@lru_cache(maxsize=1)
def _catalogue(*layers: tuple[tuple[str, bytes], ...]) -> "Catalogue":
    """Each new award or price file changes the shared data, and leaves the catalogue as it was."""
    from savefold.catalogue.kinds import load_catalogue

    return load_catalogue(*map(dict, layers))


def _parse(digests: Mapping[str, str], content: Callable[[str], bytes], keep: "Keeper") -> Shared:
    """A history that has been fitted before is loaded without a look at its files."""
    from savefold.prices.reference import PriceReference, fit_prices

    def layer(prefix: str) -> tuple[tuple[str, bytes], ...]:
        return tuple(
            (name.removeprefix(prefix), content(name)) for name in sorted(digests) if name.startswith(prefix)
        )

    catalogue = _catalogue(layer(_BUILT_IN), layer(_CATALOGUE))
    if not (histories := {name: digests[name] for name in sorted(digests) if is_price_file(name)}):
        return Shared(catalogue, PriceReference())
    fitted = keep(
        json.dumps(histories), lambda: fit_prices({name: content(name) for name in histories}, keep)
    )
    return Shared(catalogue, PriceReference(fitted))


_parsed: dict[str, Shared] = {}


def _parse_anew(
    digest: str, digests: Mapping[str, str], content: Callable[[str], bytes], store: FittedStore
) -> Shared:
    _parsed.clear()  # First, so that two large histories are never held at once.
    _parsed[digest] = _parse(digests, content, store)
    return _parsed[digest]


def _listing(digests: Mapping[str, str]) -> str:
    return json.dumps(digests, sort_keys=True)


def _fit(
    db: Db, digests: dict[str, str], files: Mapping[str, bytes], earlier: Mapping[str, str]
) -> list[dict[str, Any]]:
    """Returns the questions. A price file that has been spoilt gets its earlier digest back in `digests`."""
    store = FittedStore(db, saving=True)

    def questions() -> dict[str, dict[str, Any]]:
        def content(name: str) -> bytes:
            return blob(db, digests[name]) if name in spoilt else files[name]

        history = _parse_anew(sha256(_listing(digests).encode()), digests, content, store).prices.history
        return {each.file: each.model_dump() | {"left_out": True} for each in history.questions}

    sound = earlier.keys() - {each["file"] for each in price_questions(db) if each["left_out"]}
    spoilt: set[str] = set()
    asked = questions()
    if spoilt := {name for name in asked.keys() & sound if digests[name] != earlier[name]}:
        digests |= {name: earlier[name] for name in spoilt}
        asked = {name: asked[name] | {"left_out": False} for name in sorted(spoilt)} | questions()
    store.drop_others()
    return list(asked.values())


def adopt(db: Db, root: Path, confirm: Callable[[], None] = lambda: None) -> None:
    """Raises `InputError`, and leaves the earlier data in use, if the catalogue or a limit is broken.

    `confirm` is called once the files are read, and raises if they cannot be believed.
    """
    seen, files, blobs = stamp(root), read(root), Blobs(db)
    confirm()
    files |= (awarded := awards.shared(db))
    digests = {name: sha256(data) for name, data in files.items()}
    earlier = manifest(db, adopted(db).digest) if adopted(db).digest else {}
    digest, questions = adopted(db).digest, [each for each in price_questions(db) if each["left_out"]]
    if digests != earlier:
        questions = _fit(db, digests, files, earlier)
        digest = blobs.add(_listing(digests))
        # What the adopted data holds is never pruned, so it need not be packed again.
        for name in (name for name in files if digests[name] != earlier.get(name)):
            blobs.add(files[name], digests[name])
    with transaction(db):
        blobs.save()
        if json.dumps(questions) != json.dumps(price_questions(db)):
            set_note(db, "overview_due", True)  # It shows them, and they may change with no project's run.
        set_note(db, "price_questions", questions)
        seen = seen if awards.shared(db) == awarded else ""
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
    if digest in _parsed:
        return _parsed[digest]
    digests = manifest(db, digest)
    store = FittedStore(db, saving=digest == adopted(db).digest)
    return _parse_anew(digest, digests, lambda name: blob(db, digests[name]), store)


def price_questions(db: Db) -> list[dict[str, Any]]:
    """About price files. One that is not `left_out` is still used as it was when it was last readable."""
    return list(note(db, "price_questions", ()))
