"""Does a job. Heavy modules load only when a job needs them."""

import errno
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from savefold.common.errors import InputError
from savefold_daemon.clock import file_age
from savefold_daemon.fs import folders, mounts
from savefold_daemon.fs.bundles import GONE, sight
from savefold_daemon.fs.files import pinned
from savefold_daemon.fs.folders import BundleSnapshot
from savefold_daemon.fs.writing import LastLook, Unfinished, first_unfinished
from savefold_daemon.ledger import chain, inbox, projects, reference_data, requests
from savefold_daemon.ledger.cache import LedgerCache
from savefold_daemon.ledger.database import Db, blob, note, set_note, transaction
from savefold_daemon.ledger.folders import survey
from savefold_daemon.publish.identity import record_identity
from savefold_daemon.work.jobs import ComparisonJob, Job, JobResult, ProjectJob, SharedJob, describe

ANSWERS_KEPT_SECONDS = 365 * 86400
"""A model's answer that nothing has asked for again in this time is dropped. Runs keep their own copies."""


def perform(db: Db, job: Job) -> JobResult:
    """A job that meets a full disk or a lost share marks nothing as done, and is tried again."""
    try:
        with pinned(job.pins):
            if isinstance(job, ProjectJob):
                return _update_project(db, job)
            if isinstance(job, SharedJob):
                return _adopt_shared_data(db, job)
            if isinstance(job, ComparisonJob):
                from savefold_daemon.work.likeness import alike

                return JobResult(alike=alike(db, job.workspace.bundles, job.question))
            _write_overview(db, job)
            return JobResult()
    except Exception as error:
        return JobResult(error=describe(error), lasting=isinstance(error, InputError))


def _require_folders(db: Db, job: Job, *names: str) -> None:
    """What was read, or found missing, counts only if these folders are still there."""
    troubles = survey(db, job.workspace).troubles
    for name in troubles.keys() & names:
        raise OSError(errno.ESTALE, troubles[name])


def _adopt_shared_data(db: Db, job: SharedJob) -> JobResult:
    root, before = job.workspace.root, reference_data.adopted(db)
    look = LastLook(partial(reference_data.adopted_file, db), unfinished=job.unfinished)
    if not before.stamp or before.stamp != reference_data.stamp(root):
        own = (entry for entry in reference_data.entries(root) if entry[0].startswith("shared/"))
        if unfinished := first_unfinished(own, look):
            return JobResult(unfinished=unfinished)
    reference_data.adopt(db, root, lambda: _require_folders(db, job, *mounts.SHARED))
    if job.warm_up:
        from savefold_daemon.work.project import warm_up

        warm_up(reference_data.load(db, reference_data.adopted(db).digest), job.workspace.clock)
    return JobResult()


def _write_overview(db: Db, job: Job) -> None:
    from savefold_daemon.publish.overview import write_overview

    before, health = chain.head(db), note(db, "health", {})
    shown = {key: health.get(key) for key in ("troubles", "remarks", "watching")}
    shown["refused"] = inbox.refused_files(db)
    set_note(db, "overview_due", True)
    write_overview(db, job.workspace, job.settings.method.learning)
    with transaction(db):
        set_note(db, "overview_due", chain.head(db) != before)
        requests.prune(db, job.workspace.clock.time() - ANSWERS_KEPT_SECONDS)
        set_note(db, "overview_showed", shown)


def _update_project(db: Db, job: ProjectJob) -> JobResult:
    key, state = job.project, projects.state(db, job.project)
    path, result = job.workspace.bundles / state.folder, JobResult(key, state.folder)
    if not state.present and not state.run:
        return result
    sighting, found = None, _Reading(BundleSnapshot({}, gone=True), GONE)
    if state.present:
        # The sighting comes after the reading, so that it vouches for what was read.
        read, sighting = _steady_reading(db, job, path, state) if os.path.isdir(path) else None, sight(path)
        if str(sighting) != state.sighting:
            return replace(result, in_doubt=True)
        if read is None:
            return replace(result, unsteady=True)
        if isinstance(read, Unfinished):
            return replace(result, unfinished=read)
        found = read
    # The stamp covers verdicts/, where someone may have edited or removed a file.
    touched = not found.stamp or found.stamp != state.stamp
    due = job.due(db, state, found.snapshot.digest)
    has_work = any(due) or (touched and projects.has_promoted_files(db, key))
    if has_work and any(pin.stat().st_ino != inode for pin, inode in job.pins.items() if pin.name != "inbox"):
        return replace(result, unsteady=True)
    try:
        if sighting and (touched or due.settle):
            record_identity(db, job.workspace.bundles, state, sighting)
    finally:
        if has_work:
            from savefold_daemon.work.project import ProjectUpdate

            result = ProjectUpdate(db, job, found.snapshot, state).reconcile()
    if (state.stamp, state.newest) != (found.stamp, found.newest):
        projects.update(db, key, stamp=found.stamp, newest=found.newest)
    copied = (
        result.run
        and state.present
        and projects.outlives_original(db, state._replace(bundle=found.snapshot.digest))
    )
    return replace(result, in_doubt=bool(copied))


class _Reading(NamedTuple):
    snapshot: BundleSnapshot
    stamp: str
    newest: int = 0


def _steady_reading(
    db: Db, job: ProjectJob, path: Path, state: projects.ProjectState
) -> _Reading | Unfinished | None:
    """None if the bundle was caught in the middle of a save."""
    quiet = job.quiet_seconds
    try:
        entries = list(folders.walk(str(path)))
        stamp, newest = folders.stamp(entries), max((status.st_ctime_ns for _, status in entries), default=0)
        newer = [(name, path / name, status) for name, status in entries if status.st_ctime_ns > state.newest]
        look = LastLook(partial(_as_last_run, db, state.key), state.newest, job.unfinished)
        if unfinished := first_unfinished((entry for entry in newer if _is_parsed(entry[0])), look):
            return unfinished
        reading = _Reading(folders.read_bundle_folder(path, LedgerCache(db, state.key)), stamp, newest)
        if quiet is None or reading.snapshot.digest == state.bundle:
            return reading
        # An editor renames a file away before it writes the new one, and only the folder shows that.
        files = [path / name for name, _ in entries if not name.startswith("verdicts/")]
        fresh = _changed_within(quiet, {path, *files, *(file.parent for file in files)})
        steady = not fresh and folders.statuses(entries) == folders.statuses(folders.walk(str(path)))
    except (FileNotFoundError, BlockingIOError):
        if quiet is None:
            raise
        return None
    return reading if steady else None


def _is_parsed(name: str) -> bool:
    """Only a note or a cost file is waited for. A program's log may be open for good."""
    from savefold.tables.formats import format_named, suffix

    return not name.startswith("verdicts/") and (suffix(name) == "md" or format_named(name) is not None)


def _as_last_run(db: Db, project: str, name: str) -> bytes | None:
    from savefold_daemon.ledger import runs

    digest = (run := runs.latest(db, project)) and run.load_inputs(db).files.get(name)
    return blob(db, digest) if digest else None


def _changed_within(seconds: float | None, paths: Iterable[Path]) -> bool:
    return any(abs(file_age(path.lstat().st_ctime)) < seconds for path in paths) if seconds else False
