"""What the ledger knows of a project's lines and notes, for its next run and for commands."""

import os
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from savefold import pipeline
from savefold.decide.adopt import first_lineage
from savefold.decide.proposal import Proposal
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.lineage import Lineage
from savefold_daemon.ledger import projects, runs
from savefold_daemon.ledger.database import Db, connect
from savefold_daemon.workspace import Workspace

_JUDGED_OR_OPEN = """
    SELECT first_run, last_run, body FROM proposals WHERE project = ?1
    AND (last_run = ?2 OR id IN (SELECT proposal FROM verdicts WHERE project = ?1)) ORDER BY 1, 2, 3
"""


def latest(db: Db, project: str) -> Lineage:
    run = runs.latest(db, project)
    if run is None:
        return Lineage()
    stored = run.load_inputs(db)
    return stored.load_lineage(db) if stored.lineage else _from_stored_runs(db, project)


class KnownProject(NamedTuple):
    state: projects.ProjectState
    lineage: Lineage


def of(workspace: Workspace, bundle: Path) -> KnownProject | None:
    """For commands that need no workspace, and use its ledger only where they can."""
    bundles = workspace.bundles.resolve()
    if not bundle.is_relative_to(bundles) or not os.access(workspace.ledger, os.R_OK | os.W_OK):
        return None
    with closing(connect(workspace.ledger)) as db:
        key = projects.key_of(db, folder := bundle.relative_to(bundles).as_posix())
        if key is None or (state := projects.state(db, key)).place != (folder, True):
            return None
        return KnownProject(state, latest(db, key))


def _from_stored_runs(db: Db, project: str) -> Lineage:
    """Runs that were stored without a lineage still have their files, and judged runs are never pruned."""
    read = (run for run in runs.of_project(db, project) if run.status in ("complete", "stopped"))
    inputs = {run.number: stored for run in read if not (stored := run.load_inputs(db)).gone}
    if not inputs:
        return Lineage()
    proposals: dict[int, list[Proposal]] = defaultdict(list)
    for first, last, body in db.execute(_JUDGED_OR_OPEN, (project, max(inputs))).fetchall():
        if first in inputs or last in inputs:
            proposals[first if first in inputs else last].append(runs.load_proposal(db, body))

    def evidence(number: int) -> ProjectEvidence:
        return pipeline.read(inputs[number].sources(db, project))

    return first_lineage(evidence(max(inputs)), ((evidence(n), some) for n, some in proposals.items()))
