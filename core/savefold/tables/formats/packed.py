"""Files packed with gzip or zip."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator

from isal import igzip, isal_zlib

from savefold.common.errors import InputError

MAX_MEMBERS = 10_000
MAX_LAYERS = 2
MAX_PACKING_RATIO = 200
"""Real tables pack 5 to 30 times. It applies above `_SMALL` only."""
_SMALL = 64 * 1024**2

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    isal_zlib.error,
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
)
_HIDDEN = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^./]|~\$)")


def unpacking_limit(size: int, most: int) -> int:
    return min(most, max(_SMALL, MAX_PACKING_RATIO * size))


def is_hidden(member: str) -> bool:
    return bool(_HIDDEN.search(member))


class Room:
    """The bytes that a file may still unpack to."""

    def __init__(self, file: str, data: bytes, most: int) -> None:
        self.file = file
        self.left = self.limit = unpacking_limit(len(data), most)

    def take(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            cause = f"it is too large when unpacked: the limit is {self.limit:,} bytes"
            raise InputError(cause, "Save the cost table alone, or as CSV.", file=self.file)


def members(data: bytes) -> list[zipfile.ZipInfo]:
    """What a zip lists. Nothing, if it is no zip or is damaged."""
    try:
        listed = data.startswith(ZIP) and data.count(b"PK\x01\x02") <= MAX_MEMBERS
        return zipfile.ZipFile(io.BytesIO(data)).infolist() if listed else []
    except DAMAGE:
        return []


def holds(*names: str) -> Callable[[bytes], bool]:
    return lambda data: any(member.filename.startswith(names) for member in members(data))


def unpacked(
    name: str,
    data: bytes,
    room: Room,
    wanted: Callable[[str], bool],
    is_packed: Callable[[str, bytes], bool],
    layer: int = 1,
) -> Iterator[tuple[str, bytes | None]]:
    """Each file inside, by its path. One that is not wanted is named, and stays packed."""
    if layer > MAX_LAYERS:
        cause = f"it is packed too many times over: the limit is {MAX_LAYERS} layers"
        raise InputError(cause, "Unpack it.", file=room.file)
    for path, content in _layer(name, data, room, wanted):
        if content is not None and is_packed(path, content):
            for inner, found in unpacked(path, content, room, wanted, is_packed, layer + 1):
                yield inner if content.startswith(GZIP) else f"{path}/{inner}", found
        else:
            # A workbook is a zip too.
            room.take(sum(member.file_size for member in members(content or b"")))
            yield path, content


def _layer(
    name: str, data: bytes, room: Room, wanted: Callable[[str], bool]
) -> Iterator[tuple[str, bytes | None]]:
    try:
        if data.startswith(GZIP) or name != without_gz(name):
            yield without_gz(name), _gunzipped(data, room) if wanted(without_gz(name)) else None
            return
        if data.count(b"PK\x01\x02") > MAX_MEMBERS:
            cause = f"it holds too many files: the limit is {MAX_MEMBERS:,}"
            raise InputError(cause, "Pack the cost files alone.", file=room.file)
        archive = zipfile.ZipFile(io.BytesIO(data))
        files = [each for each in archive.infolist() if not each.is_dir() and not is_hidden(each.filename)]
        room.take(sum(each.file_size for each in files if wanted(each.filename)))
        for each in sorted(files, key=lambda each: each.filename):
            yield each.filename, read_member(archive, each) if wanted(each.filename) else None
    except DAMAGE:
        cause = (
            "it cannot be unpacked: it is damaged, locked, packed in an unusual way or still being written"
        )
        raise InputError(cause, "Unpack it, or pack it again without a password.", file=room.file) from None


def _gunzipped(data: bytes, room: Room) -> bytes:
    if not data.startswith(GZIP):  # A browser may unpack a download and keep its name.
        return data
    whole = io.BytesIO()
    with igzip.open(io.BytesIO(data)) as stream:
        while block := stream.read(1 << 22):
            room.take(whole.write(block))
    return whole.getvalue()


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more than the size that it states. Only the usual method of packing can be held to that."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def without_gz(name: str) -> str:
    return name[:-3] if name.lower().endswith(".gz") else name
