"""The pieces of work that the reconciler hands to workers, and what comes back."""

import os
import sqlite3
import traceback
from dataclasses import dataclass, field

from savefold.common.errors import InputError
from savefold_daemon.config import Settings
from savefold_daemon.fs.files import Pins
from savefold_daemon.fs.writing import Unfinished
from savefold_daemon.ledger import projects
from savefold_daemon.ledger.database import Db
from savefold_daemon.work.comparisons import CostQuestion
from savefold_daemon.work.due import DueWork, Situation, what_is_due
from savefold_daemon.workspace import Workspace


@dataclass(frozen=True)
class JobResult:
    project: str = ""
    folder: str = ""
    run: str = ""
    """Empty if no run was needed."""
    status: str = ""
    open_proposals: int = 0
    affected_projects: tuple[str, ...] = ()
    """Projects that must be looked at again."""
    history_changed: bool = False
    """Its award has come, changed or gone."""
    unsteady: bool = False
    """The bundle was being changed, so nothing was done."""
    in_doubt: bool = False
    """Its folder may hold another project now, so the folders must be identified."""
    unfinished: Unfinished | None = None
    """A file is still being written, so nothing was done."""
    error: str = ""
    lasting: bool = False
    """The input is wrong, so trying again would not help."""
    crashed: bool = False
    alike: bool = False
    """What a comparison has found."""


@dataclass(frozen=True)
class Job:
    workspace: Workspace
    settings: Settings
    pins: Pins
    unfinished: Unfinished | None = field(default=None, kw_only=True)
    """What the last try waited for."""


@dataclass(frozen=True)
class SharedJob(Job):
    """Adopts the workspace's shared data, and leaves the worker ready for a quick first run."""

    warm_up: bool = False


@dataclass(frozen=True)
class OverviewJob(Job):
    """Writes the files that cover the whole portfolio."""


@dataclass(frozen=True)
class ComparisonJob(Job):
    question: CostQuestion


@dataclass(frozen=True)
class ProjectJob(Job):
    project: str
    shared: str
    fail_because: str = ""
    """Set once a project has killed its worker twice. Its run is then recorded as failed, untried."""
    quiet_seconds: float | None = 0
    """How long an edited bundle must have been left alone. None: read it, even if it changes meanwhile."""

    def due(self, db: Db, state: projects.ProjectState, bundle: str) -> DueWork:
        """`bundle` is the digest of the files that the job has read."""
        now = Situation(
            self.settings.method_digest,
            self.shared,
            self.workspace.clock.today().isoformat(),
            files_changed=state.bundle != bundle,
            verdicts_waiting=projects.awaits(db, self.project),
            packet_missing=not os.path.exists(self.workspace.outbox / state.folder / "packet.json"),
        )
        return what_is_due(state, now)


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
