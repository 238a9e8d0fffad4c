"""Acting as an account that file permissions bind, also where root runs the tests."""

import ctypes
import multiprocessing
import os
import stat
import sys
from pathlib import Path

import pytest

from harness.office import Office

_CAPABILITY_VERSION_3 = 0x20080522


def as_ordinary_user(folder, work):
    """Permissions do not bind root, so under root `work(office)` runs in a child without root's powers."""
    if os.geteuid():
        work(Office(folder / "workspace"))
    else:
        user = _account_that_reaches_the_code()
        os.chown(folder, user, -1)
        assert succeeds_as(user, os.getegid(), lambda: work(Office(folder / "workspace")))


def succeeds_as(user, group, work):
    def drop_and_work():
        os.setgroups([])
        os.setgid(group)
        os.setuid(user)
        _drop_capabilities()
        work()

    child = multiprocessing.get_context("fork").Process(target=drop_and_work)
    child.start()
    child.join(120)
    child.kill()
    return child.exitcode == 0


def _account_that_reaches_the_code():
    """The checkout or Python may lie below a private folder, which only its owner can pass."""
    folders = {
        folder for path in (__file__, sys.prefix, os.__file__) for folder in Path(path).resolve().parents
    }
    owners = {folder.stat().st_uid for folder in folders if not folder.stat().st_mode & stat.S_IXOTH}
    if len(owners) > 1:
        pytest.skip("the checkout and Python lie below private folders of different accounts")
    return owners.pop() if owners else 0


def _drop_capabilities():
    """Without them, root is bound like any other owner of files."""
    header, none = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, none):
        raise OSError(ctypes.get_errno(), "root's capabilities could not be dropped")
