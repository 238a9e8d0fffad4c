"""Whether a folder's costs are a revision of a project's, or those of another project."""

from savefold.baseline.lines import HeaderMemory
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.common.text import plain
from savefold_daemon.fs.folders import BundleSnapshot
from savefold_daemon.ledger import runs
from savefold_daemon.ledger.database import Db, blob

_SHARED_LINES = 0.5


def same_costs(db: Db, project: str, snapshot: BundleSnapshot) -> bool:
    """Compared with its last run that had any costs."""
    for run in reversed(runs.of_project(db, project)):
        if cost_files := run.load_outcome(db).packet.baseline.files:
            inputs = run.load_inputs(db)
            if {inputs.files.get(file) for file in cost_files} <= set(snapshot.digests.values()):
                return True
            before = BundleSnapshot({name: blob(db, digest) for name, digest in inputs.files.items()})
            return same_lines(before, snapshot, headers=inputs.headers)
    return False


def same_lines(one: BundleSnapshot, other: BundleSnapshot, headers: HeaderMemory | None = None) -> bool:
    old, new = _lines(one, headers or {}), _lines(other, headers or {})
    return bool(new) and len(old & new) >= _SHARED_LINES * max(len(old), len(new))


def _lines(snapshot: BundleSnapshot, headers: HeaderMemory) -> set[tuple[str, object]]:
    """Projects of one trade share their descriptions, but not their quantities."""
    try:
        lines = read_baseline(read_bundle("", snapshot.files), headers).lines
    except Exception:  # The folder's own run reports the fault.
        return set()
    return {
        (plain(line.description), line.amount if line.quantity in (None, 1) else line.quantity)
        for line in lines
    }
