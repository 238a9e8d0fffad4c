"""Whether a folder's costs are a revision of a project's, or those of another project."""

from pathlib import Path

from savefold.baseline.lines import HeaderMemory
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle
from savefold.common.text import plain
from savefold_daemon.fs.folders import BundleSnapshot, read_bundle_folder
from savefold_daemon.ledger import runs
from savefold_daemon.ledger.cache import LedgerCache
from savefold_daemon.ledger.database import Db, blob
from savefold_daemon.work.comparisons import CostQuestion

_SHARED_LINES = 0.5


def alike(db: Db, bundles: Path, question: CostQuestion) -> bool:
    cache = LedgerCache(db)
    try:
        snapshot = read_bundle_folder(bundles / question.folder, cache)
        other = read_bundle_folder(bundles / question.other_folder, cache) if question.other_folder else None
    except OSError:  # The folder's own job reports it.
        return False
    return _same_lines(snapshot, other, {}) if other else _same_as_run(db, question.project, snapshot)


def _same_as_run(db: Db, project: str, snapshot: BundleSnapshot) -> bool:
    """Compared with its last run that had any costs."""
    for run in reversed(runs.of_project(db, project)):
        if cost_files := run.load_outcome(db).packet.baseline.files:
            inputs = run.load_inputs(db)
            if {inputs.files.get(file) for file in cost_files} <= set(snapshot.digests.values()):
                return True
            before = BundleSnapshot({name: blob(db, digest) for name, digest in inputs.files.items()})
            return _same_lines(before, snapshot, inputs.headers)
    return False


def _same_lines(one: BundleSnapshot, other: BundleSnapshot, headers: HeaderMemory) -> bool:
    old, new = _lines(one, headers), _lines(other, headers)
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
