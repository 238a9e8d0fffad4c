"""The pieces of work that the reconciler hands to workers. Heavy modules load only when a job needs them."""

import json
import os
import sqlite3
import traceback
from dataclasses import dataclass
from datetime import date

from savefold.common.errors import InputError
from savefold_daemon.config import Settings
from savefold_daemon.store import folders, projects, shared
from savefold_daemon.store.ledger import Db, set_note, sha256, transaction
from savefold_daemon.watch.scanner import is_project, project_stamp
from savefold_daemon.workspace import Workspace


@dataclass(frozen=True)
class Result:
    project: str = ""
    run: str = ""
    """Empty if no run was needed."""
    status: str = ""
    open_proposals: int = 0
    stirred: tuple[str, ...] = ()
    """Projects that must be looked at again."""
    error: str = ""
    crashed: bool = False


@dataclass(frozen=True)
class Look:
    """A bundle's files at one moment."""

    folder: folders.Folder
    digests: dict[str, str]
    gone: bool

    @property
    def digest(self) -> str:
        return sha256(json.dumps([self.digests, self.folder.refused, self.gone], sort_keys=True).encode())


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    settings: Settings

    def do(self, db: Db) -> Result:
        raise NotImplementedError

    def attempt(self, db: Db) -> Result:
        """A job that meets a full disk or a lost share marks nothing as done, and is tried again."""
        try:
            return self.do(db)
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            return Result(error=f"{where}{error.strerror or error}")
        except sqlite3.Error as error:
            return Result(error=f"the ledger: {error}")
        except InputError as error:
            return Result(error=str(error))
        except Exception as error:
            return Result(error=own_fault(error))


def own_fault(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = f"{type(error).__name__}: {str(error)[:300]}, at {os.path.basename(place.filename)}:{place.lineno}"
    return f"savefold met a fault of its own ({what})."


@dataclass(frozen=True)
class SharedJob(Job):
    """Adopts the workspace's shared data, and leaves the worker ready for a quick first run."""

    warm_up: bool = False

    def do(self, db: Db) -> Result:
        shared.adopt(db, self.workspace.root)
        if self.warm_up:
            from savefold_daemon.watch.warm import warm_up

            warm_up(shared.load(db, shared.adopted(db).digest))
        return Result()


@dataclass(frozen=True)
class OverviewJob(Job):
    def do(self, db: Db) -> Result:
        from savefold_daemon.publish.overview import write_overview

        last = "SELECT max(number) FROM chain"
        before = db.execute(last).fetchone()[0]
        write_overview(db, self.workspace, self.settings)
        with transaction(db):
            set_note(db, "overview_due", db.execute(last).fetchone()[0] != before)
        return Result()


@dataclass(frozen=True)
class ProjectJob(Job):
    project: str
    shared: str
    fail_because: str = ""
    """Set once a project has killed its worker twice. Its run is then recorded as failed, untried."""

    def packet_missing(self) -> bool:
        return not os.path.exists(self.workspace.outbox / self.project / "packet.json")

    def do(self, db: Db) -> Result:
        name, mark, path = (
            self.project,
            projects.mark(db, self.project),
            self.workspace.bundles / self.project,
        )
        identity, gone = self.workspace.bundles.stat().st_ino, not is_project(path)
        if gone and not mark.run:
            return Result(name)
        stamp = "gone" if gone else project_stamp(path)
        folder = folders.Folder({}) if gone else folders.read_bundle_folder(path)
        moved = identity != self.workspace.bundles.stat().st_ino
        if moved or (not gone and stamp and stamp != project_stamp(path)):
            return Result(name, stirred=(name,))  # It changed while it was being read.
        look = Look(folder, {file: sha256(data) for file, data in folder.files.items()}, gone)
        result = Result(name)
        if mark.bundle != look.digest or self._unfinished(db, mark) or mark.stamp not in ("", stamp):
            from savefold_daemon.watch.project import Project

            result = Project(db, self, look).reconcile()
        if mark.stamp != stamp:
            projects.update(db, name, stamp=stamp)
        return result

    def _unfinished(self, db: Db, mark: projects.Mark) -> bool:
        today = date.today().isoformat()
        if mark.unpublished or mark.outdated(self.settings.method_digest, self.shared, today):
            return True
        return self.project in projects.awaiting(db) or self.packet_missing()
