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
from savefold_daemon.fs.files import directory
from savefold_daemon.fs.permissions import others_can_write
from savefold_daemon.ledger import chain
from savefold_daemon.ledger.database import Db, now, sha256, transaction

OPEN_TO_ALL = InputError(
    "any account on this machine can write to the inbox, so nobody knows who decided",
    "Ask the admin to run `chmod -R o-w` on it, to list `experts`, or to set `inbox_guarded_by_share: true`. "
    "Then save the file again.",
)

_VERDICT_NAME = re.compile(r"\.json(\.txt)?$", re.IGNORECASE)
_CONFLICT_COPY = re.compile(r"sync-conflict|conflicted copy|[(_]conflict", re.IGNORECASE)
_LONGEST_REFUSAL = 3000


@dataclass(frozen=True)
class _Dropped:
    name: str
    status: os.stat_result
    said: Verdict | str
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


def open_to_all(inbox: Path, settings: Settings, name: str = "") -> bool:
    """Whether nothing but the folder's permissions guards a file, and they let everyone write."""
    if settings.experts is not None or settings.inbox_guarded_by_share:
        return False
    return any((inbox / part).stat().st_mode & stat.S_IWOTH for part in (Path(name), *Path(name).parents))


def find_proposal(db: Db, proposal: str, figures: str | None = None) -> tuple[str, str, str]:
    """The project, idea and figures of a proposal that the ledger issued. Raises `InputError`."""
    query = "SELECT project, idea, figures FROM proposals WHERE id = ? ORDER BY last_run DESC"
    issued = db.execute(query, (proposal,)).fetchall()
    if not issued:
        cause = f"the proposal id `{proposal}` is unknown: no packet has held it"
        raise InputError(cause, "Copy the id from the packet, or start from its verdict template.")
    named = [row for row in issued if figures in (None, row["figures"])]
    if not named and len(issued) > 1:
        raise InputError("`figures` belongs to another proposal", "Start from this proposal's own template.")
    project, idea, figures = (named or issued)[0]
    return project, idea, figures


class Intake:
    def __init__(self, db: Db, inbox: Path, settings: Settings) -> None:
        self._db, self._inbox, self._settings, self._guard = db, inbox, settings, settings.guard_digest
        self._found: dict[str, _Dropped | OSError] = {}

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
            arrival = db.execute("SELECT coalesce(max(number), 0) FROM verdicts").fetchone()[0]
            for name, dropped in sorted(found.items()):
                try:
                    if isinstance(dropped, OSError):
                        raise dropped
                    projects.update(self._take(dropped, arrival))
                except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError):
                    # It has gone, or lies in a folder that is refused as a whole.
                    db.execute(
                        "UPDATE inbox SET present = 0, receipt_due = 0 WHERE path = ?", (os.fsencode(name),)
                    )
                except OSError as error:
                    failed[name] = error
        return projects, failed

    def _read(self, name: str) -> _Dropped:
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
            return _Dropped(name, status, verdict, sha256(data), data)
        except PermissionError:
            refusal = "savefold may not read it. Let its group read it."
        except InputError as error:
            refusal = str(error)
        except OSError:
            raise
        except Exception as error:  # One file must never stop the others.
            refusal = f"savefold could not make sense of it ({type(error).__name__}). Check its values."
        storable = refusal[:_LONGEST_REFUSAL].encode(errors="backslashreplace").decode()
        return _Dropped(name, status, storable, sha256(data))

    def _take(self, dropped: _Dropped, arrival: int) -> list[str]:
        db, content, saved = self._db, dropped.content, dropped.status.st_mtime_ns
        query = (
            "SELECT i.*, v.word FROM inbox i LEFT JOIN verdicts v ON v.number = i.verdict WHERE i.path = ?"
        )
        known = db.execute(query, (dropped.path,)).fetchone()
        same = known is not None and known["content"] == content
        number, refusal, projects = None, None, list[str]()
        # Saving a stale or refused verdict again asks for a new judgement. Touching one that counts does not.
        if (
            same
            and known["verdict"]
            and (known["saved"] == saved or known["word"] not in ("stale", "refused"))
        ):
            number = known["verdict"]
        else:
            try:
                if isinstance(dropped.said, str):
                    refusal = dropped.said
                else:
                    number, projects = self._accept(dropped, dropped.said, arrival)
            except InputError as error:
                refusal = str(error)
        if refusal and (not same or known["refusal"] != refusal):
            facts = {"content": content, "owner": dropped.owner[0], "reason": refusal}
            chain.append(db, now(), "refusal", "", dropped.path.decode(errors="backslashreplace"), **facts)
        stamp = folders.stamp([("", dropped.status)])
        db.execute(
            "INSERT OR REPLACE INTO inbox VALUES (?, ?, ?, ?, ?, ?, ?, 1, 1)",
            (dropped.path, stamp, content, saved, self._guard, number, refusal),
        )
        return projects

    def _accept(self, dropped: _Dropped, verdict: Verdict, arrival: int) -> tuple[int, list[str]]:
        if open_to_all(self._inbox, self._settings, dropped.name):
            raise OPEN_TO_ALL
        db = self._db
        project, idea, figures = find_proposal(db, verdict.proposal, verdict.figures)
        roles = None
        if self._settings.experts is not None:
            shared = others_can_write(self._inbox / dropped.name, dropped.status)
            roles = json.dumps(
                authorise(self._settings.experts, verdict, project, dropped.owner, shared).roles
            )
        if original := self._original(verdict, dropped):
            return original, []
        at, body = now(), verdict.model_dump_json(exclude_defaults=True)
        number = db.execute(
            "INSERT INTO verdicts (digest, project, idea, proposal, figures, expert, body, raw, path, owner,"
            " received, arrival, conflict_copy, roles) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (verdict.digest, project, idea, verdict.proposal, figures, verdict.who, body, dropped.data,
             dropped.path, dropped.owner[0], at, arrival, bool(_CONFLICT_COPY.search(dropped.name)), roles),
        ).lastrowid or 0  # fmt: skip
        recorded = (
            "SELECT number, owner, figures, roles, arrival, conflict_copy FROM verdicts WHERE number = ?"
        )
        facts = {**db.execute(recorded, (number,)).fetchone(), "content": dropped.content}
        said = {"expert": verdict.expert, "decision": verdict.decision}
        chain.append(db, at, "verdict", project, verdict.proposal, **facts, **said)
        return number, [project]

    def _original(self, verdict: Verdict, dropped: _Dropped) -> int | None:
        """The verdict that this is a copy of. One's latest file, edited back to earlier words, is no copy."""
        earlier = self._db.execute(
            "SELECT number, digest, path FROM verdicts WHERE proposal = ? AND expert = ?"
            " AND coalesce(word, '') NOT IN ('stale', 'refused') ORDER BY number DESC",
            (verdict.proposal, verdict.who),
        ).fetchall()
        digest = verdict.digest
        if earlier and earlier[0]["path"] == dropped.path and earlier[0]["digest"] != digest:
            return None
        return next((row["number"] for row in earlier if row["digest"] == digest), None)
