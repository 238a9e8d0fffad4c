"""The pieces of work that the reconciler hands to workers. Heavy modules load only when a job needs them."""

import errno
import json
import os
import sqlite3
import time
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from savefold.common.errors import InputError
from savefold_daemon.config import Settings
from savefold_daemon.fs import folders, mounts
from savefold_daemon.fs.files import Pins, pinned
from savefold_daemon.ledger import projects, reference_data, requests
from savefold_daemon.ledger.database import Db, note, set_note, sha256, transaction
from savefold_daemon.watch.scanner import GONE, is_project
from savefold_daemon.workspace import Workspace

ANSWERS_KEPT_SECONDS = 365 * 86400
"""A model's answer that nothing has asked for again in this time is dropped. Runs keep their own copies."""


@dataclass(frozen=True)
class JobResult:
    project: str = ""
    run: str = ""
    """Empty if no run was needed."""
    status: str = ""
    open_proposals: int = 0
    affected_projects: tuple[str, ...] = ()
    """Projects that must be looked at again."""
    unsteady: bool = False
    """The bundle was being changed, so nothing was done."""
    error: str = ""
    lasting: bool = False
    """The input is wrong, so trying again would not help."""
    crashed: bool = False


@dataclass(frozen=True)
class BundleSnapshot:
    """A bundle's files at one moment."""

    folder: folders.Folder
    digests: dict[str, str]
    gone: bool

    @classmethod
    def at(cls, path: Path) -> "BundleSnapshot":
        folder = folders.read_bundle_folder(path)
        return cls(folder, {file: sha256(data) for file, data in folder.files.items()}, gone=False)

    @property
    def digest(self) -> str:
        return sha256(json.dumps([self.digests, self.folder.refused, self.gone], sort_keys=True).encode())


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    settings: Settings
    pins: Pins

    def do(self, db: Db) -> JobResult:
        raise NotImplementedError

    def attempt(self, db: Db) -> JobResult:
        """A job that meets a full disk or a lost share marks nothing as done, and is tried again."""
        try:
            with pinned(self.pins):
                return self.do(db)
        except Exception as error:
            return JobResult(error=describe(error), lasting=isinstance(error, InputError))

    def require(self, db: Db, *names: str) -> None:
        """What was read, or found missing, counts only if these folders are still there."""
        troubles = mounts.survey(db, self.workspace).troubles
        for name in troubles.keys() & names:
            raise OSError(errno.ESTALE, troubles[name])


def describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}"
    if isinstance(error, sqlite3.Error):
        return f"the ledger: {error}"
    return str(error) if isinstance(error, InputError) else own_fault(error)


def own_fault(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = f"{type(error).__name__}: {str(error)[:300]}, at {os.path.basename(place.filename)}:{place.lineno}"
    return f"savefold met a fault of its own ({what})."


@dataclass(frozen=True)
class SharedJob(Job):
    """Adopts the workspace's shared data, and leaves the worker ready for a quick first run."""

    warm_up: bool = False

    def do(self, db: Db) -> JobResult:
        reference_data.adopt(db, self.workspace.root, lambda: self.require(db, *mounts.SHARED))
        if self.warm_up:
            from savefold_daemon.work.warm import warm_up

            warm_up(reference_data.load(db, reference_data.adopted(db).digest))
        return JobResult()


@dataclass(frozen=True)
class OverviewJob(Job):
    def do(self, db: Db) -> JobResult:
        from savefold_daemon.publish.overview import write_overview

        last = "SELECT max(number) FROM chain"
        before, health = db.execute(last).fetchone()[0], note(db, "health", {})
        set_note(db, "overview_due", True)
        write_overview(db, self.workspace)
        with transaction(db):
            set_note(db, "overview_due", db.execute(last).fetchone()[0] != before)
            requests.prune(db, time.time() - ANSWERS_KEPT_SECONDS)
            set_note(db, "overview_showed", {key: health.get(key) for key in ("troubles", "remarks")})
        return JobResult()


@dataclass(frozen=True)
class ProjectJob(Job):
    project: str
    shared: str
    fail_because: str = ""
    """Set once a project has killed its worker twice. Its run is then recorded as failed, untried."""
    calm: float | None = 0
    """How long an edited bundle must have been left alone. None: read it, even if it changes meanwhile."""

    def packet_missing(self) -> bool:
        return not os.path.exists(self.workspace.outbox / self.project / "packet.json")

    def do(self, db: Db) -> JobResult:
        name, mark = self.project, projects.mark(db, self.project)
        if (found := self._look(db, mark)) is None:
            return JobResult(name, unsteady=True)
        (look, stamp), result = found, JobResult(name)
        if look.gone and not mark.run:
            return result
        touched = (not stamp or stamp != mark.stamp) and projects.has_promoted_files(db, name)
        if mark.bundle != look.digest or touched or self._unfinished(db, mark):
            from savefold_daemon.work.project import ProjectUpdate

            if any(path.stat().st_ino != inode for path, inode in self.pins.items() if path.name != "inbox"):
                return JobResult(name, unsteady=True)
            result = ProjectUpdate(db, self, look).reconcile()
        if mark.stamp != stamp:
            projects.update(db, name, stamp=stamp)
        return result

    def _look(self, db: Db, mark: projects.ProjectState) -> tuple[BundleSnapshot, str] | None:
        """The bundle and its stamp. None if it was caught in the middle of a save."""
        path = self.workspace.bundles / self.project
        if not is_project(path):
            self.require(db, mounts.BUNDLES)
            fresh = not mark.gone and mark.run and self._too_fresh([path.parent])
            return None if fresh else (BundleSnapshot(folders.Folder({}), {}, gone=True), GONE)
        try:
            entries = list(folders.walk(str(path)))
            stamp, look = folders.stamp(entries), BundleSnapshot.at(path)
            if self.calm is None or look.digest == mark.bundle:
                return look, stamp
            # An editor renames a file away before it writes the new one, and only the folder shows that.
            files = [path / name for name, _ in entries if not name.startswith("verdicts/")]
            fresh = self._too_fresh({path, *files, *(file.parent for file in files)})
            steady = not fresh and folders.marks(entries) == folders.marks(folders.walk(str(path)))
        except (FileNotFoundError, BlockingIOError):
            if self.calm is None:
                raise
            return None
        return (look, stamp) if steady else None

    def _too_fresh(self, paths: Iterable[Path]) -> bool:
        calm = self.calm or 0
        return calm > 0 and any(abs(time.time() - path.lstat().st_ctime) < calm for path in paths)

    def _unfinished(self, db: Db, mark: projects.ProjectState) -> bool:
        today = date.today().isoformat()
        if mark.unpublished or mark.outdated(self.settings.method_digest, self.shared, today):
            return True
        return projects.awaits(db, self.project) or self.packet_missing()
