import pytest

from savefold_daemon.ledger.projects import ALWAYS, IF_CHANGED, ProjectState
from savefold_daemon.work.due import DueWork, Situation, what_is_due

STATE = ProjectState("road", method="m", shared="s", run=1)
NOW = Situation("m", "s", "2027-03-01", files_changed=False, verdicts_waiting=False, packet_missing=False)
NOTHING = DueWork(0, settle=False, publish=False)

CASES = {
    "unchanged input costs nothing": ({}, {}, {}),
    "an edit is always recorded": ({}, {"files_changed": True}, {"run": ALWAYS}),
    "so are new settings": ({}, {"method": "new"}, {"run": ALWAYS}),
    "new shared data only if the result differs": ({}, {"shared": "new"}, {"run": IF_CHANGED}),
    "a deferral waits for its day": ({"wake_on": "2027-03-02"}, {}, {}),
    "and ends on it": ({"wake_on": "2027-03-01"}, {}, {"run": IF_CHANGED}),
    "a settled verdict is always recorded": ({"due": ALWAYS}, {"shared": "new"}, {"run": ALWAYS}),
    "a new verdict needs no run first": ({}, {"verdicts_waiting": True}, {"settle": True}),
    "a lost packet is only written again": ({}, {"packet_missing": True}, {"publish": True}),
    "so is one that a crash cut off": ({"unpublished": True}, {}, {"publish": True}),
    "a removed project rests": ({"gone": True}, {"method": "new", "packet_missing": True}, {}),
    "until a verdict changes it": ({"gone": True, "due": ALWAYS}, {}, {"run": ALWAYS}),
}


@pytest.mark.parametrize(("state", "now", "due"), CASES.values(), ids=CASES)
def test_what_is_due(state, now, due):
    assert what_is_due(STATE._replace(**state), NOW._replace(**now)) == NOTHING._replace(**due)
