"""Who can write a file."""

import os
import stat
import struct
from pathlib import Path

_NAMED_USER, _OWNING_GROUP, _NAMED_GROUP = 0x02, 0x04, 0x08


def others_can_write(path: Path, status: os.stat_result) -> bool:
    """Anyone but its owner and the daemon, which holds the ledger anyway."""
    if status.st_mode & stat.S_IWOTH or not status.st_mode & stat.S_IWGRP:
        return bool(status.st_mode & stat.S_IWOTH)
    # Under a POSIX ACL the group's bits are only a mask over the entries.
    try:
        acl = os.getxattr(path, "system.posix_acl_access", follow_symlinks=False)
    except (OSError, AttributeError):
        return True
    return any(
        rights & os.W_OK
        and (
            tag in (_OWNING_GROUP, _NAMED_GROUP)
            or (tag == _NAMED_USER and who not in (status.st_uid, os.geteuid()))
        )
        for tag, rights, who in struct.iter_unpack("<HHI", acl[4:])
    )
