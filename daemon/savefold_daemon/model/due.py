"""Whether a project is due a consultation. This takes a few small reads, and no heavy import."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from savefold.common.values import digest
from savefold_daemon.ledger import consultations, projects
from savefold_daemon.ledger.consultations import Progress
from savefold_daemon.ledger.database import Db, transaction
from savefold_daemon.model import clock
from savefold_daemon.model.access import Access
from savefold_daemon.model.breaker import Breaker


class Turn(NamedTuple):
    """What a look at one project came to."""

    bundle: str | None
    """None if the ledger was behind, so that the project must be looked at again."""
    published: bool = False
    again_at: float = math.inf


class Due(NamedTuple):
    mark: projects.ProjectState
    progress: Progress
    fresh: bool
    only_revise: bool
    revise: tuple[str, ...]
    """The ids of the proposals that were sent back."""


def due(db: Db, access: Access, project: str) -> Due | Turn:
    mark, progress = projects.mark(db, project), consultations.progress(db, project)
    if mark.due:
        return Turn(None)
    if mark.gone or mark.confidential or mark.status == "failed":
        if progress.stopped:
            with transaction(db):
                consultations.lift_stop(db, progress)
        return Turn(mark.bundle, published=bool(progress.stopped))
    asking = mark.status == "needs_input"
    basis, requests = mark.bundle + "?" * asking, {} if asking else _requests_to_revise(db, project)
    asked, answered = set(progress.asked.split()), set(progress.answered.split())
    fresh = basis != progress.basis or bool(requests.keys() - asked - answered)
    if fresh:
        asked = requests.keys() - answered
        begun = Progress(project, progress.number + 1, basis, "begun", asked=" ".join(sorted(asked)))
        only_revise = basis == progress.basis and progress.state == "done"
        progress = begun._replace(
            answered=progress.answered, result=progress.result, stopped=progress.stopped
        )
    elif (at := _goes_on_at(db, access, progress)) > clock.now():
        return Turn(mark.bundle, again_at=at)
    else:
        only_revise = False
    return Due(mark, progress, fresh, only_revise, tuple(requests[key] for key in asked & requests.keys()))


def _goes_on_at(db: Db, access: Access, progress: Progress) -> float:
    if progress.state == "done":
        return math.inf
    if progress.state == "begun" or progress.terms != access.terms:
        return 0
    if progress.state == "parked":
        return math.inf
    return max(progress.retry_at, Breaker.load(db, access.provider).until)


def _requests_to_revise(db: Db, project: str) -> Mapping[str, str]:
    """The proposal's id, by a name for each `revise` verdict that stands."""
    rows = db.execute(
        "SELECT body FROM standings WHERE project = ? AND state = 'revise'", (project,)
    ).fetchall()
    if not rows:
        return {}
    from savefold_daemon.ledger.runs import load_proposal

    return {
        digest(proposal.id, said.model_dump_json())[:12]: proposal.id
        for proposal in (load_proposal(db, row[0]) for row in rows)
        for said in proposal.verdicts
        if said.decision == "revise"
    }
