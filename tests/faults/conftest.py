import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness.office import Office


@pytest.fixture
def scratch():
    """In memory where that is possible, and open to a second user, which pytest's own folders are not."""
    folder = Path(tempfile.mkdtemp(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None))
    folder.chmod(0o755)
    yield folder
    # Python's own removal recurses, and some of these trees are too deep for that.
    subprocess.run(["chmod", "-R", "u+rwx", folder], check=True)
    subprocess.run(["rm", "-rf", folder], check=True)


@pytest.fixture
def office(scratch):
    return Office(scratch / "work 100% #?space")


@pytest.fixture
def stone(office):
    """The one open proposal of a project that has had its first run."""
    office.project()
    office.run()
    return office.proposal()
