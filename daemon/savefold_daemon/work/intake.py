"""Takes dropped files into the ledger. The files themselves are never changed."""

import json
import os
import pwd
import re
import stat
from dataclasses import dataclass
from pathlib import Path

from savefold.common.errors import InputError
from savefold.decide.experts import authorise
from savefold.decide.verdict import MAX_VERDICT_BYTES, Verdict, read_verdict
from savefold_daemon.config import Settings
from savefold_daemon.fs import folders
from savefold_daemon.fs.files import directory, others_can_write
from savefold_daemon.ledger import chain, inbox
from savefold_daemon.ledger.database import Db, sha256, transaction
from savefold_daemon.ledger.projects import require_kept, state
from savefold_daemon.workspace import Workspace

OPEN_TO_ALL = InputError(
    "any account on this machine can write to the inbox, so nobody knows who decided",
    "Ask the admin to run `chmod -R o-w` on it, to list `experts`, or to set `inbox_guarded_by_share: true`. "
    "Then save the file again.",
)

_VERDICT_NAME = re.compile(r"\.json(\.txt)?$", re.IGNORECASE)
_CONFLICT_COPY = re.compile(r"sync-conflict|conflicted copy|[(_]conflict", re.IGNORECASE)
_LONGEST_REFUSAL = 3000


@dataclass(frozen=True)
class _DroppedFile:
    name: str
    status: os.stat_result
    verdict: Verdict | str
    """Or why the file is refused."""
    content: str = sha256(b"")
    data: bytes = b""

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
        with transaction(db):
            arrival = inbox.last_verdict(db)
            for name, dropped in sorted(found.items()):
                try:
                    if isinstance(dropped, OSError):
                        raise dropped
                    projects.update(self._take(dropped, arrival))
                except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError):
                    # It has gone, or lies in a folder that is refused as a whole.
                    inbox.set_absent(db, name)
                except OSError as error:
                    failed[name] = error
        return projects, failed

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
            verdict = read_verdict(data)
            verdict.model_dump_json()  # JSON can spell half a character, which nothing can store.
            return _DroppedFile(name, status, verdict, sha256(data), data)
        except PermissionError:
            refusal = "savefold may not read it. Let its group read it."
        except InputError as error:
            refusal = str(error)
        except OSError:
            raise
        except Exception as error:  # One file must never stop the others.
            refusal = f"savefold could not make sense of it ({type(error).__name__}). Check its values."
        storable = refusal[:_LONGEST_REFUSAL].encode(errors="backslashreplace").decode()
        return _DroppedFile(name, status, storable, sha256(data))

    def _take(self, dropped: _DroppedFile, arrival: int) -> list[str]:
        db, content, saved = self._db, dropped.content, dropped.status.st_mtime_ns
        known = inbox.file(db, dropped.path)
        known = known if known and known.content == content else None
        number, refusal, projects = known.verdict if known else None, None, list[str]()
        # Saving a stale or refused verdict again asks for a new judgement. Touching one that counts does not.
        if known and number and known.saved != saved:
            number = None if inbox.verdict(db, number)["word"] in ("stale", "refused") else number
        if not number:
            try:
                if isinstance(dropped.verdict, str):
                    refusal = dropped.verdict
                else:
                    number, projects = self._accept(dropped, dropped.verdict, arrival)
            except InputError as error:
                refusal = str(error)
        if refusal and not (known and known.refusal == refusal):
            facts = {"content": content, "owner": dropped.owner[0], "reason": refusal}
            name = dropped.path.decode(errors="backslashreplace")
            chain.append(db, self._clock.timestamp(), "refusal", "", name, **facts)
        stamp = folders.stamp([("", dropped.status)])
        inbox.save_file(
            db, inbox.InboxFile(dropped.path, stamp, content, saved, self._guard, number, refusal)
        )
        return projects

    def _accept(self, dropped: _DroppedFile, verdict: Verdict, arrival: int) -> tuple[int, list[str]]:
        if open_to_all(self._inbox, self._settings, dropped.name):
            raise OPEN_TO_ALL
        project, idea, figures = inbox.find_proposal(self._db, verdict.proposal, verdict.figures)
        require_kept(self._db, project)
        roles, folder = None, state(self._db, project).folder
        if self._settings.experts is not None:
            shared = others_can_write(self._inbox / dropped.name, dropped.status)
            roles = json.dumps(
                authorise(self._settings.experts, verdict, folder, dropped.owner, shared).roles
            )
        if original := self._original(verdict, dropped):
            return original, []
        new = inbox.NewVerdict(
            verdict.digest, project, idea, verdict.proposal, figures, verdict.who,
            verdict.model_dump_json(exclude_defaults=True), dropped.data, dropped.path, dropped.owner[0],
            self._clock.timestamp(), arrival, int(bool(_CONFLICT_COPY.search(dropped.name))), roles,
        )  # fmt: skip
        return inbox.add_verdict(self._db, new, verdict.expert, verdict.decision), [project]

    def _original(self, verdict: Verdict, dropped: _DroppedFile) -> int | None:
        """The verdict that this is a copy of. One's latest file, edited back to earlier words, is no copy."""
        earlier, digest = inbox.earlier_verdicts(self._db, verdict.proposal, verdict.who), verdict.digest
        if earlier and earlier[0]["path"] == dropped.path and earlier[0]["digest"] != digest:
            return None
        return next((row["number"] for row in earlier if row["digest"] == digest), None)
