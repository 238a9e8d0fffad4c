"""Whether the workspace's folders are really there.

A share that drops leaves no folder, or an empty one. Believing it would withdraw proposals and fill the bare
mount point, so a folder that the ledger knows to hold something counts as emptied only if it is the same one.
"""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from savefold.bundle.names import temporary
from savefold_daemon.fs import bundles

BUNDLES, INBOX, OUTBOX = "bundles/", "inbox/", "outbox/"
SHARED = ("shared/catalogue/", "shared/prices/")
ALL = (BUNDLES, INBOX, OUTBOX, *SHARED)

MOUNT_TABLE = Path("/proc/self/mountinfo")
_NETWORK = re.compile(
    r"(fuse\.)?(nfs4?|cifs|smb3|afs|ceph(-fuse)?|glusterfs|lustre|sshfs|rclone|s3fs|gvfsd-fuse)"
)
_MEANWHILE = {
    BUNDLES: "Nothing is decided until a project is there again.",
    INBOX: "No verdict is taken until it is back, or until any file is put in it.",
    OUTBOX: "Nothing is decided until it is back, or until any file is put in it.",
}
_SHARED_MEANWHILE = "The earlier data stays in use until it is back, or until a README.md is put in it."


class FolderIdentity(NamedTuple):
    inode: int = 0
    mounted: bool = False


class MountSurvey(NamedTuple):
    seen: dict[str, FolderIdentity]
    """Each folder as it was when it was last believed."""
    troubles: dict[str, str]
    removed: set[str]
    """The daemon's own folders that are missing, and were neither a mount nor a link."""


def survey(root: Path, believed: Mapping[str, FolderIdentity], uses: Callable[[str], int]) -> MountSurvey:
    """Changes nothing. `uses` counts the things that a folder is known to have held."""
    found = MountSurvey(dict(believed), {}, set())
    for name in ALL:
        path, before, cause = root / name, found.seen.get(name), ""
        try:
            inode = path.stat().st_ino
            now = (
                before
                if before and before.inode == inode
                else FolderIdentity(inode, os.path.ismount(path.resolve()))
            )
            if _wrongly_empty(uses, name, path, before, now):
                cause = "it has turned up empty, as a dropped share does"
            else:
                found.seen[name] = now
        except FileNotFoundError:
            elsewhere = path.is_symlink() or bool(before and before.mounted)
            if name == BUNDLES or elsewhere or (before and uses(name)):
                cause = "it is missing"
            if name in (INBOX, OUTBOX) and not elsewhere:
                found.removed.add(name)
        except OSError as error:
            cause = str(error.strerror).lower()
        if cause:
            found.troubles[name] = (
                f"{name} is unavailable: {cause}. {_MEANWHILE.get(name, _SHARED_MEANWHILE)}"
            )
    return found


def is_empty(path: Path) -> bool:
    with os.scandir(path) as entries:
        return all(temporary(entry.name) for entry in entries)


def is_read_only(path: Path) -> bool:
    return bool(os.statvfs(path).f_flag & os.ST_RDONLY)


def network_file_system(path: Path) -> str | None:
    """Its type, if the path lies on one, or would once it is made."""
    device = next(each for each in (path, *path.parents) if each.exists()).stat().st_dev
    for line in MOUNT_TABLE.read_text(errors="replace").splitlines():
        kind = line.partition(" - ")[2].partition(" ")[0]
        if line.split()[2] == f"{os.major(device)}:{os.minor(device)}" and _NETWORK.fullmatch(kind):
            return kind
    return None


def _wrongly_empty(
    uses: Callable[[str], int], name: str, path: Path, before: FolderIdentity | None, now: FolderIdentity
) -> bool:
    unmounted = bool(before and before.mounted and not now.mounted)
    if name != BUNDLES:
        return before not in (None, now) and (unmounted or bool(uses(name))) and is_empty(path)
    with os.scandir(path) as entries:
        if any(
            entry.is_dir(follow_symlinks=False) and bundles.names_project(entry.name) for entry in entries
        ):
            return False
    # A Windows share can look empty and keep its identity, and nobody removes several last projects at once.
    return unmounted or uses(name) > (1 if before == now else 0)
