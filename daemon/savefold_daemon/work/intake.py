"""Takes dropped files into the ledger. The files themselves are never changed."""

import json
import os
import pwd
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from savefold.common.errors import InputError
from savefold.common.text import plain
from savefold.decide.experts import authorise
from savefold.decide.verdict import MAX_VERDICT_BYTES, FileEntry, Verdict, check_currency, read_verdicts
from savefold_daemon.config import Settings
from savefold_daemon.fs import folders
from savefold_daemon.fs.files import directory, others_can_write
from savefold_daemon.ledger import chain, inbox
from savefold_daemon.ledger.database import Db, note, set_note, sha256, transaction
from savefold_daemon.ledger.inbox import InboxEntry
from savefold_daemon.ledger.projects import IF_CHANGED, make_due, require_kept, state
from savefold_daemon.work.copies import Copies, in_conflict_copy
from savefold_daemon.workspace import Workspace

OPEN_TO_ALL = InputError(
    "any account on this machine can write to the inbox, so nobody knows who decided",
    "Ask the admin to run `chmod -R o-w` on it, to list `experts`, or to set `inbox_guarded_by_share: true`. "
    "Then save the file again.",
)

_VERDICT_NAME = re.compile(r"\.json(\.txt)?$", re.IGNORECASE)
_LONGEST_REFUSAL = 3000


@dataclass(frozen=True)
class _DroppedFile:
    name: str
    status: os.stat_result
    content: str
    entries: Sequence[FileEntry] = ()
    refusal: str | None = None

    @property
    def path(self) -> bytes:
        return os.fsencode(self.name)

    @property
    def owner(self) -> tuple[str, ...]:
        try:
            return pwd.getpwuid(self.status.st_uid).pw_name, str(self.status.st_uid)
        except KeyError:
            return (str(self.status.st_uid),)


def open_to_all(folder: Path, settings: Settings, name: str = "") -> bool:
    """Whether nothing but the folder's permissions guards a file, and they let everyone write."""
    if settings.experts is not None or settings.inbox_guarded_by_share:
        return False
    return any((folder / part).stat().st_mode & stat.S_IWOTH for part in (Path(name), *Path(name).parents))


class Intake:
    def __init__(self, db: Db, workspace: Workspace, settings: Settings) -> None:
        self._db, self._inbox, self._clock = db, workspace.inbox, workspace.clock
        self._settings, self._guard = settings, settings.guard_digest
        self._found: dict[str, _DroppedFile | OSError] = {}

    def read(self, name: str) -> None:
        """Reads a file for the next `take`. This is the slow part, and does not hold the ledger."""
        try:
            self._found[name] = self._read(name)
        except OSError as error:
            self._found[name] = error

    def take(self) -> tuple[set[str], dict[str, OSError]]:
        """Files that are taken together have no order of arrival.

        Returns the projects that have new verdicts, and the files to try again later.
        """
        db, projects, failed = self._db, set[str](), dict[str, OSError]()
        found, self._found = self._found, {}
        try:
            with directory(self._inbox):
                pass
        except OSError:
            return projects, failed  # Its files have not gone, and are found again when it is back.
        files = [dropped for _, dropped in sorted(found.items()) if isinstance(dropped, _DroppedFile)]
        with transaction(db):
            projects |= self._under_other_experts()
            verdicts = {file.path: [v for v, *_ in file.entries if isinstance(v, Verdict)] for file in files}
            copies = Copies(db, self._inbox, verdicts)
            arrival = inbox.next_arrival(db)
            for name, dropped in sorted(found.items()):
                try:
                    if isinstance(dropped, OSError):
                        raise dropped
                    self._take(dropped, arrival, copies, projects)
                except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError):
                    # It has gone, or lies in a folder that is refused as a whole.
                    inbox.set_absent(db, name)
                except OSError as error:
                    failed[name] = error
        return projects, failed

    def _under_other_experts(self) -> set[str]:
        """Once the list of experts has changed, what a held verdict waits for may have changed too."""
        if note(self._db, "guard") == self._guard:
            return set()
        set_note(self._db, "guard", self._guard)
        held = inbox.with_held_verdicts(self._db)
        make_due(self._db, held, IF_CHANGED)
        return held

    def _read(self, name: str) -> _DroppedFile:
        path, data = self._inbox / name, b""
        if folders.too_deep(os.path.dirname(name)):
            raise FileNotFoundError(name)
        status = path.lstat()
        try:
            if stat.S_ISLNK(status.st_mode):
                raise InputError("it is a symbolic link, and those are not followed", "Copy the file in.")
            if stat.S_ISDIR(status.st_mode):
                folders.refuse_folder(path, name)
                raise IsADirectoryError(name)
            if not _VERDICT_NAME.search(name):
                raise InputError(
                    "its name does not end in .json", "Save the verdict as plain text, named *.json."
                )
            data, status = folders.read_file(path, MAX_VERDICT_BYTES, self._inbox.resolve())
            return _DroppedFile(name, status, sha256(data), read_verdicts(data))
        except PermissionError:
            refusal = (
                "savefold may not read it. Let its group read it, or save it from the page as a download."
            )
        except InputError as error:
            refusal = str(error)
        except OSError:
            raise
        except Exception as error:  # One file must never stop the others.
            refusal = f"savefold could not make sense of it ({type(error).__name__}). Check its values."
        return _DroppedFile(name, status, sha256(data), refusal=_storable(refusal))

    def _take(self, dropped: _DroppedFile, arrival: int, copies: Copies, projects: set[str]) -> None:
        """Words that were in this file before keep their verdict, or at least their place in the order."""
        db, known = self._db, inbox.file(self._db, dropped.path)
        before = inbox.entries(db, dropped.path)
        by_words, entries = {entry.digest: entry for entry in before}, []
        for read in dropped.entries:
            verdict = read.verdict
            if isinstance(verdict, InputError):
                entries.append(InboxEntry("", 0, refusal=_storable(str(verdict))))
                continue
            digest = verdict.digest
            entry = by_words.get(digest) or InboxEntry(digest, arrival)
            if not entry.verdict:
                try:
                    number = self._accept(dropped, verdict, read, entry.arrival, copies, projects)
                    entry = entry._replace(verdict=number, refusal=None)
                except InputError as error:
                    entry = entry._replace(refusal=_storable(str(error)))
            entries.append(entry)
        refusals = [dropped.refusal] if dropped.refusal else [e.refusal for e in entries if e.refusal]
        chained = (
            {known.refusal, *(e.refusal for e in before)}
            if known and known.content == dropped.content
            else ()
        )
        for refusal in dict.fromkeys(refusal for refusal in refusals if refusal not in chained):
            facts = {"content": dropped.content, "owner": dropped.owner[0], "reason": refusal}
            name = dropped.path.decode(errors="backslashreplace")
            chain.append(db, self._clock.timestamp(), "refusal", "", name, **facts)
        stamp = folders.stamp([("", dropped.status)])
        file = inbox.InboxFile(dropped.path, stamp, dropped.content, self._guard, dropped.refusal)
        inbox.save_file(db, file, before if dropped.refusal else entries)

    def _accept(
        self,
        dropped: _DroppedFile,
        verdict: Verdict,
        read: FileEntry,
        arrival: int,
        copies: Copies,
        projects: set[str],
    ) -> int:
        """Returns the verdict's number, and adds its project if it is new. Raises `InputError`."""
        if open_to_all(self._inbox, self._settings, dropped.name):
            raise OPEN_TO_ALL
        proposal, roles = inbox.find_proposal(self._db, verdict.proposal, verdict.figures), None
        require_kept(self._db, proposal.project)
        if (experts := self._settings.experts) is not None:
            folder = state(self._db, proposal.project).folder
            shared = others_can_write(self._inbox / dropped.name, dropped.status)
            roles = json.dumps(authorise(experts, verdict.expert, folder, dropped.owner, shared).roles)
        if read.quoted_saving:
            from savefold_daemon.ledger.runs import load_proposal  # It loads numpy, which few verdicts need.

            check_currency(read.quoted_saving, load_proposal(self._db, proposal.body).currency)
        if original := copies.original(verdict, dropped.path, proposal):
            return original
        new = inbox.NewVerdict(
            verdict.digest, proposal.project, proposal.idea, verdict.proposal, proposal.figures,
            plain(verdict.expert), verdict.model_dump_json(exclude_defaults=True), read.raw, dropped.path,
            dropped.owner[0], self._clock.timestamp(), arrival, int(in_conflict_copy(dropped.name)), roles,
        )  # fmt: skip
        projects.add(proposal.project)
        return inbox.add_verdict(self._db, new, verdict.expert, verdict.decision)


def _storable(refusal: str) -> str:
    return refusal[:_LONGEST_REFUSAL].encode(errors="backslashreplace").decode()
