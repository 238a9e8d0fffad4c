import time

import pytest

from harness.desk import Desk
from savefold_daemon.clock import Clock


class SimulatedTime:
    """Starts at the last midnight UTC, and moves only when told to, or when the model's work pauses."""

    def __init__(self):
        self.now, self.pauses = time.time() // 86400 * 86400, []

    def pause(self, seconds, unless):
        self.pauses.append(seconds)
        self.now += seconds


@pytest.fixture
def simulated(monkeypatch):
    simulated = SimulatedTime()
    monkeypatch.setattr(Clock, "time", lambda self: simulated.now)
    monkeypatch.setattr(Clock, "pause", simulated.pause)
    return simulated


@pytest.fixture
def desk(tmp_path, provider, simulated):
    desk = Desk(tmp_path / "workspace", provider)
    desk.project()
    return desk
