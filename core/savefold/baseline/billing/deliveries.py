"""What file names and manifests say: which files are parts of one delivery, and which are stale."""

import json
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from savefold.baseline.reading import Reading
from savefold.common.words import listed

_ENDINGS = re.compile(r"(\.(csv|tsv|jsonl?|ndjson|gz|zip|snappy|zstd|parquet|c\d{3}))+$", re.IGNORECASE)
_PART = re.compile(r"(?<![a-z])part[-_ ]?\d+([-_]\d+| of \d+)?|(^|[-_. ])00\d{3,}$", re.IGNORECASE)
_AWS_PART = re.compile(r"(?<=[^\d])-\d{1,3}$")
_ORACLE_REPORT = re.compile(r"(?<!\d)0001\d{12}(-\d+)?$")
_PERIOD_FOLDER = re.compile(r".*(\d{8}-\d{8}|billing_period=[\d-]+)(?=/)", re.IGNORECASE)
_LARGEST_MANIFEST = 16 * 1024**2


def delivery_of(file: str, layout: str) -> str:
    """The same for the parts of one delivery. Oracle's numbered reports each hold only what is new."""
    folder, name = posixpath.split(_ENDINGS.sub("", file))
    if _ORACLE_REPORT.search(name):
        return "Oracle's reports"
    whole = _PART.sub("*", name)
    if whole == name and layout == "AWS" and file.lower().endswith((".gz", ".zip", ".parquet")):
        whole = _AWS_PART.sub("*", name)
    return file if whole == name else posixpath.join(folder, whole)


def repeated_parts(readings: Mapping[str, Reading]) -> dict[str, str]:
    """A part that was unpacked beside itself, or copied to another folder, with the file that counts."""
    originals: dict[object, str] = {}
    found = {}
    for file in sorted(readings, key=lambda file: (len(file), file)):
        key = readings[file].delivery, _ENDINGS.sub("", posixpath.basename(file)), readings[file].total
        if originals.setdefault(key, file) != file:
            found[file] = originals[key]
    return found


def is_manifest(file: str) -> bool:
    return file.lower().endswith("manifest.json")


class Manifest(NamedTuple):
    file: str
    present: tuple[str, ...]
    missing: tuple[str, ...]
    written: str
    """When, if it says."""

    @property
    def rank(self) -> tuple[bool, str, int]:
        """AWS keeps a copy of the newest manifest above the folders of all versions."""
        return not self.missing, self.written, -self.file.count("/")


class Stale(NamedTuple):
    files: Mapping[str, str]
    """Why each of them does not count."""
    incomplete: Mapping[str, str]
    """By manifest, what is missing from a delivery that nothing can stand in for."""


def stale_files(assets: Mapping[str, bytes], readings: Mapping[str, Reading]) -> Stale:
    """`readings` are those of the exports. A manifest speaks only of its own export and month."""
    rivals: dict[tuple[str, ...], list[Manifest]] = defaultdict(list)
    manifests = list(_manifests(assets))
    exports = {file: _export_and_month(file, each) for file, each in readings.items()} if manifests else {}
    for manifest in manifests:
        if known := [exports[file] for file in manifest.present if file in exports]:
            rivals[max(known, key=known.count)].append(manifest)
    stale, incomplete = {}, {}
    for export, found in rivals.items():
        best = max(manifest.rank for manifest in found)
        newest = [manifest for manifest in found if manifest.rank == best]
        current = {file for manifest in newest for file in manifest.present}
        for file in [file for file, own in exports.items() if own == export and file not in current]:
            waiting = next((each for each in found if each.missing and file in each.present), None)
            stale[file] = (
                f"its delivery is not complete: {waiting.file} also lists {listed(waiting.missing, most=3)}"
                if waiting
                else f"{newest[0].file} lists other files for its month"
            )
        for manifest in newest:
            if manifest.missing:
                incomplete[manifest.file] = listed(manifest.missing, most=5)
    return Stale(stale, incomplete)


def _export_and_month(file: str, reading: Reading) -> tuple[str, ...]:
    months = Counter(
        (charge.start.year, charge.start.month) for line in reading.lines for charge in line.charges
    )
    if period := _PERIOD_FOLDER.match(file):
        return period[0], posixpath.basename(reading.delivery)
    return reading.delivery, str(max(months, key=months.__getitem__, default=""))


def _manifests(assets: Mapping[str, bytes]) -> Iterator[Manifest]:
    by_name: dict[str, list[str]] = defaultdict(list)
    manifests = [file for file in assets if is_manifest(file) and len(assets[file]) <= _LARGEST_MANIFEST]
    for file in assets if manifests else ():
        by_name[_ENDINGS.sub("", posixpath.basename(file))].append(file)
    for file in manifests:
        # Another program's manifest, or one that is half written, says nothing about exports.
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            said = json.loads(assets[file])
            keys = said.get("reportKeys") or said.get("dataFiles") or [x["blobName"] for x in said["blobs"]]
            found = {key: _located(key, file, by_name) for key in keys}
            yield Manifest(
                file,
                tuple(path for paths in found.values() for path in paths),
                tuple(posixpath.basename(key) for key, paths in found.items() if not paths),
                str(said.get("runInfo", {}).get("submittedTime", "")),
            )


def _located(key: str, manifest: str, by_name: Mapping[str, list[str]]) -> list[str]:
    """A key is a path in the provider's bucket. The bundle holds some end of it, perhaps unpacked."""
    folders = key.split("/")[:-1]
    own = posixpath.dirname(manifest)
    namesakes = by_name.get(_ENDINGS.sub("", posixpath.basename(key)), ())
    shared = {
        file: len(posixpath.commonprefix([folders[::-1], file.split("/")[-2::-1]])) for file in namesakes
    }
    # Another version's or month's file has the same name, in another folder.
    near = {file: count for file, count in shared.items() if count or posixpath.dirname(file) == own}
    nearest = {file: (count, len(posixpath.commonpath([file, manifest]))) for file, count in near.items()}
    return [file for file, each in nearest.items() if each == max(nearest.values())]
