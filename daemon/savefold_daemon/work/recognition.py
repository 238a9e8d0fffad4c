"""Works out which project each folder holds. This reads, and changes nothing."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import product
from pathlib import Path

from savefold_daemon.fs import bundles, folders
from savefold_daemon.fs.bundles import Sighting
from savefold_daemon.ledger import projects, promoted
from savefold_daemon.ledger.cache import LedgerCache
from savefold_daemon.ledger.database import Db
from savefold_daemon.ledger.projects import ProjectState
from savefold_daemon.work.comparisons import Comparisons, CostQuestion

_MOST_COMPARISONS = 100
"""Each reads two cost tables."""


class FoundFolder:
    """A folder that is new, or not as it was. Its files are read only if a question needs them."""

    def __init__(self, db: Db, root: Path, name: str, sighting: Sighting, comparisons: Comparisons) -> None:
        self._db, self._path, self.name, self.sighting = db, root / name, name, sighting
        self._comparisons = comparisons

    @cached_property
    def carried(self) -> set[str]:
        """The projects whose identity or promoted files it holds."""
        found = bundles.recorded(self._path)
        owners = promoted.owners(self._db, found.files).values()
        return {*owners, *projects.with_identity(self._db, found.identity)}

    @cached_property
    def snapshot(self) -> folders.BundleSnapshot:
        try:
            return folders.read_bundle_folder(self._path, LedgerCache(self._db))
        except OSError:  # The folder's own job reports it.
            return folders.BundleSnapshot({})

    @cached_property
    def stamp(self) -> str:
        return bundles.project_stamp(self._path)

    def is_untouched_folder_of(self, project: ProjectState) -> bool:
        """A new folder often gets the inode of a deleted one, but it never holds a file from before."""
        if self.sighting.inode != project.inode or not self.sighting.readable:
            return False
        entries = folders.walk(str(self._path), skip=bundles.VERDICTS)
        with suppress(OSError):
            return any(status.st_ctime_ns <= project.newest for _, status in entries)
        return False

    def has_costs_of(self, project: ProjectState) -> bool:
        """Notes prove nothing, since unrelated projects often start from the same ones."""
        return self._comparisons.alike(CostQuestion(self.name, project.key), (self.stamp, project.bundle))


Evidence = Callable[[ProjectState, FoundFolder], bool]


def _carries(project: ProjectState, folder: FoundFolder) -> bool:
    return project.key in folder.carried and not folder.sighting.empty


def _may_hold(project: ProjectState, folder: FoundFolder) -> bool:
    """A folder that carries only others' identities is one of them, or a copy."""
    return not project.dropped and (not folder.carried or project.key in folder.carried)


def _same_name(project: ProjectState, folder: FoundFolder) -> bool:
    return project.folder == folder.name


def _same_inode(project: ProjectState, folder: FoundFolder) -> bool:
    return project.present and project.inode == folder.sighting.inode


def _unchanged(project: ProjectState, folder: FoundFolder) -> bool:
    return bool(project.stamp) and project.stamp == folder.stamp


def _unreadable(project: ProjectState, folder: FoundFolder) -> bool:
    return project.present and _same_name(project, folder) and not folder.sighting.readable


def _neither_has_identity(project: ProjectState, folder: FoundFolder) -> bool:
    """After a restore, a folder may have one that the ledger does not know."""
    return not project.marked and not folder.sighting.identity


def recognise(
    db: Db, states: Collection[ProjectState], found: Collection[FoundFolder]
) -> dict[str, ProjectState]:
    """By folder, for those that hold one of these projects. The strongest evidence is heard first."""
    at_hand = {folder.name: folder for folder in found}

    def same_files(project: ProjectState, folder: FoundFolder) -> bool:
        # Pulling a rename from version control leaves verdicts/ behind, alone in the old folder.
        left_behind = project.folder in at_hand and at_hand[project.folder].sighting.empty
        if folder.sighting.empty or (project.marked and not left_behind) or not _may_hold(project, folder):
            return False
        return project.present and projects.has_revision(db, project.key, folder.snapshot.digest)

    ranking: tuple[Evidence, ...] = (
        _unreadable,
        lambda p, f: _same_inode(p, f) and (_carries(p, f) or f.is_untouched_folder_of(p)),
        lambda p, f: _same_name(p, f) and (_carries(p, f) or _unchanged(p, f)),
        lambda p, f: _carries(p, f) and not p.left_unidentified and f.has_costs_of(p),
        lambda p, f: _same_name(p, f) and same_files(p, f),
        same_files,
        lambda p, f: (_same_name(p, f) or _same_inode(p, f)) and _may_hold(p, f) and f.has_costs_of(p),
        lambda p, f: _carries(p, f) and not p.left_unidentified,
        lambda p, f: _same_name(p, f) and p.present and (p.key in f.carried or _neither_has_identity(p, f)),
    )
    unplaced = {state.key: state for state in states}
    candidates, held = _Candidates(db, unplaced), dict[str, ProjectState]()
    for evidence in ranking:
        for name in sorted(at_hand.keys() - held.keys()):
            folder = at_hand[name]
            for key in candidates.of(folder, by_content=evidence is same_files):
                if key in unplaced and evidence(unplaced[key], folder):
                    held[name] = unplaced.pop(key)
                    break
    # What has no identity to carry, and was both renamed and edited, can only be told by its costs.
    lost = [state for state in unplaced.values() if state.present and not state.marked]
    new = [at_hand[name] for name in sorted(at_hand.keys() - held.keys())]
    for project, folder in product(lost, new) if len(lost) * len(new) <= _MOST_COMPARISONS else ():
        free = project.key in unplaced and folder.name not in held
        if free and _may_hold(project, folder) and folder.has_costs_of(project):
            held[folder.name] = unplaced.pop(project.key)
    return held


class _Candidates:
    """The few projects that a folder could hold, so that many renames at once take linear time."""

    def __init__(self, db: Db, unplaced: Mapping[str, ProjectState]) -> None:
        self._db, self._unplaced = db, unplaced
        self._keys = defaultdict[str | int, list[str]](list)
        for state in sorted(unplaced.values(), key=lambda state: not state.present):
            self._keys[state.folder].append(state.key)
            self._keys[state.inode].append(state.key)

    def of(self, folder: FoundFolder, by_content: bool) -> Iterator[str]:
        if not self._unplaced:
            return
        yield from self._keys[folder.name]
        yield from self._keys[folder.sighting.inode or ""]
        # The identity goes before promoted files, which may be left over from a template.
        yield from sorted(folder.carried, key=lambda key: (not self._has_identity(folder, key), key))
        if by_content and any(state.present for state in self._unplaced.values()):
            yield from projects.with_revision(self._db, folder.snapshot.digest)

    def _has_identity(self, folder: FoundFolder, key: str) -> bool:
        return key in self._unplaced and self._unplaced[key].identity == folder.sighting.identity
