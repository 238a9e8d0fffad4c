"""Whether a project is due a consultation. This takes a few small reads, and no heavy import."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from savefold.common.values import digest
from savefold_daemon.ledger import consultations, projects
from savefold_daemon.ledger.consultations import Progress
from savefold_daemon.ledger.database import Db, transaction
from savefold_daemon.model.access import Access
from savefold_daemon.model.retry import Breaker

_WITH_DOCUMENTS = "+"
"""Ends the basis of a consultation that may read them."""


class Visit(NamedTuple):
    """What a look at one project came to."""

    bundle: str | None
    """None if the ledger was behind, so that the project must be looked at again."""
    published: bool = False
    again_at: float = math.inf


class DueConsultation(NamedTuple):
    state: projects.ProjectState
    progress: Progress
    fresh: bool
    only_revise: bool
    revise: tuple[str, ...]
    """The ids of the proposals that were sent back."""


def due(db: Db, access: Access, project: str, now: float) -> DueConsultation | Visit:
    state, progress = projects.state(db, project), consultations.progress(db, project)
    if state.due:
        return Visit(None)
    if state.gone or state.closed or state.confidential or state.status == "failed":
        if progress.stopped:
            with transaction(db):
                consultations.lift_stop(db, progress)
        return Visit(state.bundle, published=bool(progress.stopped))
    asking = state.status == "needs_input"
    basis = state.bundle + "?" * asking + _WITH_DOCUMENTS * access.model.documents
    requests = {} if asking else _requests_to_revise(db, project)
    only_consent = {basis, progress.basis} == {
        basis.rstrip(_WITH_DOCUMENTS) + end for end in ("", _WITH_DOCUMENTS)
    }
    if only_consent and not _has_documents(db, project):
        consultations.save(db, progress := progress._replace(basis=basis))
    asked, answered = set(progress.asked.split()), set(progress.answered.split())
    fresh = basis != progress.basis or bool(requests.keys() - asked - answered)
    only_revise = fresh and basis == progress.basis and progress.state == "done"
    if fresh:
        asked = requests.keys() - answered
        progress = progress._replace(number=progress.number + 1, basis=basis, asked=" ".join(sorted(asked)))
        progress = progress._replace(state="begun", strikes=0, briefing="")
    elif (at := _goes_on_at(db, access, progress)) > now:
        return Visit(state.bundle, again_at=at)
    return DueConsultation(
        state, progress, fresh, only_revise, tuple(requests[key] for key in asked & requests.keys())
    )


def _has_documents(db: Db, project: str) -> bool:
    from savefold.bundle.document import is_document_file
    from savefold_daemon.ledger.runs import latest

    run = latest(db, project)
    return run is not None and any(map(is_document_file, run.load_inputs(db).files))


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
    if not (bodies := consultations.sent_back(db, project)):
        return {}
    from savefold_daemon.ledger.runs import load_proposal

    return {
        digest(proposal.id, verdict.model_dump_json())[:12]: proposal.id
        for proposal in (load_proposal(db, body) for body in bodies)
        for verdict in proposal.verdicts
        if verdict.decision == "revise"
    }
