"""Tells a copy of a verdict from the same words said anew. No file's times are looked at.

Words that come again are a new verdict only where that could matter: after their expert has said something
else, or after they were refused. Even then they are a copy if anything shows them to be one.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from sqlite3 import Row

from savefold.bundle.names import copied_from, is_conflict_copy, original_name
from savefold.decide.experts import signer_of
from savefold.decide.verdict import Verdict
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import inbox, receipts
from savefold_daemon.ledger.database import Db
from savefold_daemon.publish.receipts import receipt_name, receipt_text

_LONGEST_RECEIPT = 32 * 1024**2


def in_conflict_copy(path: str) -> bool:
    """Whether a sync tool made the file, or a folder above it."""
    return any(is_conflict_copy(_stem(name)) for name in path.split("/"))


def _stem(path: bytes | str) -> str:
    return re.sub(r"(?i)\.json(\.txt)?$", "", os.path.basename(os.fsdecode(path)))


class _History:
    """A project's verdicts."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.named: dict[tuple[str, str], int] = {}
        """By their words and their file's name, without its folder and suffix."""
        self._latest: dict[tuple[str, str], Row] = {}
        for row in rows:
            self.named[row["digest"], _stem(row["path"])] = row["number"]
            if row["word"] != "refused":
                who = "" if row["decision"] == "realised" else signer_of(row["expert"])
                self._latest[who, row["proposal"]] = self._latest[who, ""] = row

    def latest(self, verdict: Verdict) -> Row | None:
        """What it would replace: its expert's last opinion on its proposal, or anyone's last outcome."""
        return self._latest.get(("" if verdict.decision == "realised" else verdict.signer, verdict.proposal))

    def latest_in_project(self, verdict: Verdict) -> Row | None:
        """That may have been about another version of its proposal."""
        return self._latest.get((verdict.signer, ""))


class Copies:
    """For the files that are found together. Make it before any of them is saved."""

    def __init__(self, db: Db, folder: Path, found: Mapping[bytes, Sequence[Verdict]]) -> None:
        self._db, self._folder, self._last_before = db, folder, inbox.last_verdict(db)
        self._held = {path: {entry.digest for entry in inbox.entries(db, path)} for path in found}
        self._appeared: dict[str, bool] = {}
        """The words that have turned up in a file that did not hold them, and whether they left another."""
        self._named: set[tuple[str, str]] = set()
        """Those words with each name that they had. After a restore, a copy may have arrived first."""
        self._histories: dict[str, _History] = {}
        self._brought: dict[bytes, bool] = {}
        for digest in {
            v.digest for path, some in found.items() for v in some if v.digest not in self._held[path]
        }:
            earlier = inbox.files_holding(db, digest)
            self._named.update((digest, _stem(path)) for path in earlier)
            self._appeared[digest] = not all(os.path.lexists(folder / os.fsdecode(path)) for path in earlier)

    def original(self, verdict: Verdict, path: bytes, proposal: inbox.IssuedProposal) -> int | None:
        """The number of the verdict that this is a copy of, or None if it is a new one."""
        digest, name = verdict.digest, _stem(path)
        if (same := inbox.saying(self._db, digest)) is None:
            return None
        if same["number"] > self._last_before:
            return int(same["number"])
        if proposal.project not in self._histories:
            rows = inbox.history(self._db, proposal.project)
            self._histories[proposal.project] = _History(
                [r for r in rows if r["number"] <= self._last_before]
            )
        history = self._histories[proposal.project]
        names = (name, *sorted(copied_from(name)))
        namesake = next(filter(None, (history.named.get((digest, one)) for one in names)), None)
        candidates = (history.latest(verdict), history.latest_in_project(verdict))
        later = next((row for row in candidates if row and row["number"] > same["number"]), None)
        edited_back = later and later["digest"] in self._held[path] and later["proposal"] == verdict.proposal
        known_name = namesake or any((digest, one) in self._named for one in names)
        copied = (
            (later is None and same["word"] != "refused")
            or _has_its_own_time(verdict, proposal, later)
            or (not edited_back and (known_name or is_conflict_copy(name) or original_name(name) != name))
            or self._appeared.get(digest)  # It was renamed or moved.
            or (later and later["proposal"] == verdict.proposal and later["digest"] in self._appeared)
            or self._brought_its_receipt(path)
        )
        return namesake or same["number"] if copied else None

    def _brought_its_receipt(self, path: bytes) -> bool:
        """Whether a receipt stands beside it that savefold did not leave there: it came with a folder."""
        if path not in self._brought:
            found, (*folders, name) = None, receipt_name(os.fsdecode(path)).split("/")
            with suppress(OSError), directory(self._folder, *folders, create=False) as folder:
                found = folder.read(name, _LONGEST_RECEIPT)
            self._brought[path] = found is not None and self._is_not_ours(path, found)
        return self._brought[path]

    def _is_not_ours(self, path: bytes, receipt: bytes) -> bool:
        if inbox.file(self._db, path) is None:
            return True
        ours = receipt_text(receipts.lines(self._db, path)).encode()
        return receipts.is_written(self._db, path) and receipt != ours


def _has_its_own_time(verdict: Verdict, proposal: inbox.IssuedProposal, later: Row | None) -> bool:
    """An `at` that the later verdict has too was left unchanged in an edit, and so shows nothing."""
    written = verdict.written(proposal.issued)
    return bool(written) and not (later and later["at"] and datetime.fromisoformat(later["at"]) == written)
