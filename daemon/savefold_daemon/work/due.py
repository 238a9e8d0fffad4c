"""What a project is due. The scan asks this to fill the queue, and the job asks it again before it acts."""

from typing import NamedTuple

from savefold_daemon.ledger.projects import ALWAYS, IF_CHANGED, ProjectState


class Situation(NamedTuple):
    """What holds now, to be compared with what the project's last run answered for."""

    method: str
    shared: str
    today: str
    files_changed: bool
    """The scan judges this by the files' stamp, and the job by their content."""
    verdicts_waiting: bool
    """There are verdicts to settle, or promoted files to write."""
    packet_missing: bool


class DueWork(NamedTuple):
    run: int
    """0, `IF_CHANGED` or `ALWAYS`."""
    settle: bool
    publish: bool


def what_is_due(state: ProjectState, now: Situation) -> DueWork:
    new_method = state.method != now.method
    woken = state.wake_on is not None and state.wake_on <= now.today
    outdated = not state.gone and (new_method or state.shared != now.shared or woken)
    run = max(state.due, IF_CHANGED if outdated else 0)
    if now.files_changed or (run and new_method):
        run = ALWAYS
    publish = not state.dropped and (state.unpublished or (now.packet_missing and not state.gone))
    return DueWork(0 if state.dropped else run, now.verdicts_waiting, publish)
