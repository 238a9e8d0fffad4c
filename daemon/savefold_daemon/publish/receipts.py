"""The note that appears beside each dropped file."""

import os
import zlib
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import receipts
from savefold_daemon.ledger.database import Db
from savefold_daemon.ledger.receipts import ReceiptLine

SUFFIX = ".receipt.txt"

_NAME_MAX = 255
_UNFINISHED = (
    "Your verdict is safe in the ledger, but savefold could not finish acting on it. It keeps trying, "
    "and `savefold status` tells the admin why."
)
_KEPT = "But someone's own text is in that file, and is kept. Delete the file to get savefold's."
_MOST_URGENT_FIRST = ("refused", "stale", "held", "recorded", "promoted")
_BATCH = 200


def receipt_name(name: str) -> str:
    """A name too long to take the suffix is cut, and marked so that it stays its own."""
    if name.isascii() and len(name) + len(SUFFIX) <= _NAME_MAX:
        return name + SUFFIX
    folder, _, leaf = os.fsencode(name).rpartition(b"/")
    if len(leaf) + len(SUFFIX) > _NAME_MAX:
        leaf = leaf[:200].decode(errors="ignore").encode() + b"-%08x" % zlib.crc32(leaf)
    return os.fsdecode(os.path.join(folder, leaf)) + SUFFIX


def write_receipts(db: Db, inbox: Path, busy: Container[str]) -> Iterator[OSError | None]:
    """Writes those that are due, and yields each one's failure or None.

    While a project is being worked on, its receipts wait until its files show the verdict.
    """
    after = b""
    while paths := receipts.due(db, after, _BATCH):
        done, after = {}, paths[-1] + b"\0"
        for path in paths:
            lines = receipts.lines(db, path)
            behind = [line for line in lines if not line.finished or line.packet_behind]
            # Work that has ended since the lines were read counts too: its end asks for the receipts again.
            if behind and (any(line.project in busy for line in behind) or receipts.lines(db, path) != lines):
                continue
            *folders, name = receipt_name(os.fsdecode(path)).split("/")
            try:
                with directory(inbox, *folders, create=False) as folder:
                    folder.write(name, receipt_text(lines))
            except OSError as error:
                yield None if isinstance(error, FileNotFoundError) else error  # A scan notes what has gone.
                continue
            if all(line.finished for line in lines):
                done[path] = lines
            yield None
        receipts.mark_written(db, done)


def receipt_text(lines: Sequence[ReceiptLine]) -> str:
    told = [_told(line) for line in lines]
    if len(lines) == 1:
        [(word, message)], [line] = told, lines
        again = "The file is judged again when it changes."
        foot = again if line.refusal else f"Project: {line.folder}\nProposal: {line.proposal}"
        return f"{word} - {message}\n\n{foot}\n"
    words = [word for word, _ in told]
    present = [word for word in _MOST_URGENT_FIRST if word in words]
    counts = ", ".join(f"{words.count(word)} {word}" for word in present)
    each = (
        f"{n}. {word} - {f'{line.proposal}: ' if line.proposal else ''}{' '.join(message.split())}\n"
        for n, (line, (word, message)) in enumerate(zip(lines, told, strict=True), 1)
    )
    return f"{present[0]} - Of {len(lines)} verdicts: {counts}.\n\n{''.join(each)}"


def _told(line: ReceiptLine) -> tuple[str, str]:
    if refusal := line.refusal:
        return "refused", f"{refusal[0].upper()}{refusal[1:]}"
    if not line.finished:
        return "held", _UNFINISHED
    kept = f" {_KEPT}" if line.promotion_edited and line.word == "promoted" else ""
    return str(line.word), f"{line.message}{kept}"
