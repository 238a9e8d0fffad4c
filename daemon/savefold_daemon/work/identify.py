"""Brings the ledger into line with the folders that were added, renamed, copied or removed."""

from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import count

from savefold_daemon.fs import bundles
from savefold_daemon.ledger import chain, projects
from savefold_daemon.ledger.database import Db, transaction
from savefold_daemon.ledger.projects import ProjectState
from savefold_daemon.publish import outbox
from savefold_daemon.work.comparisons import Comparisons
from savefold_daemon.work.recognition import FoundFolder, recognise
from savefold_daemon.work.stray_copies import stray_copies
from savefold_daemon.workspace import Workspace


def listing(db: Db, workspace: Workspace, comparisons: Comparisons) -> bundles.Listing:
    found = bundles.list_projects(workspace.bundles, projects.archived(db))
    for copy, original in stray_copies(db, workspace.bundles, found.folders, comparisons).items():
        found.folders.remove(copy)
        cause = f"bundles/{copy} is named as a copy of {original} and has its costs, so it is not a project."
        found.remarks.append(f"{cause} {bundles.COPY_CURE}")
    return found


def identify(
    db: Db, workspace: Workspace, names: Iterable[str], comparisons: Comparisons, busy: Container[str]
) -> list[ProjectState] | None:
    """Returns the projects to look at. `names` are the listed folders.

    None, and nothing is changed, if one of them is being worked on or costs must be compared first.
    """
    before = projects.states(db)
    after, replaced = _placed(db, workspace, names, comparisons, before)
    if comparisons.open:
        return None
    changed = [state for key, state in after.items() if state != before.get(key)]
    moved = [s.key for s in changed if s.key in before and s.place != before[s.key].place]
    if any(state.key in busy for state in changed if state.key in moved or state.key in replaced):
        return None
    # The outbox goes first: a project that finds no packet publishes again, but nothing finds a stale one.
    for key, old in before.items():
        if key in replaced:
            outbox.discard(workspace.outbox, old)
        elif after[key].folder != old.folder and not old.dropped:
            outbox.set_aside(workspace.outbox, old)
    at = workspace.clock.timestamp()
    with transaction(db):
        for state in changed:
            projects.save_place(db, state)
        for key in moved:
            if after[key].folder != before[key].folder:
                chain.append(db, at, "move", key, after[key].folder, was=before[key].folder)
        for key, reason in replaced.items():
            projects.drop(db, at, after[key], reason)
        projects.make_due(db, [key for key in moved if key not in replaced])
    return [s for s in changed if not s.dropped and (s.key in moved or not s.run)]


def _placed(
    db: Db,
    workspace: Workspace,
    names: Iterable[str],
    comparisons: Comparisons,
    before: Mapping[str, ProjectState],
) -> tuple[dict[str, ProjectState], dict[str, str]]:
    """Every project where it is now, and why some have ceased to be projects of their own."""
    holders = {state.folder: state for state in before.values() if state.present}
    held, found = dict[str, ProjectState](), dict[str, FoundFolder]()
    for name in sorted(names):
        if (sighting := bundles.sight(f"{workspace.bundles}/{name}")) is None:
            continue
        if name in holders and holders[name].sighting == str(sighting):
            held[name] = holders[name]
        else:
            found[name] = FoundFolder(db, workspace.bundles, name, sighting, comparisons)
    staying = {state.key for state in held.values()}
    held |= recognise(db, [state for key, state in before.items() if key not in staying], found.values())
    replaced = dict(_give_way(db, before, held, found))

    after = {key: state._replace(present=False) for key, state in before.items()}
    last_at, first_seen = {s.folder: s.key for s in before.values() if not s.dropped}, chain.head(db)[1]
    for name in sorted(held.keys() | found.keys()):
        state = held.get(name) or projects.new(name, after, first_seen)._replace(
            copy_of=last_at.get(name, "")
        )
        if folder := found.get(name):
            others = sorted(folder.carried - {state.key})
            state = state._replace(sighting=str(folder.sighting), copy_of=next(iter(others), state.copy_of))
            for key in others:
                if before[key].left_unidentified and not before[key].dropped:
                    replaced[key] = f"It had been renamed to {name} before renames were followed."
        after[state.key] = state.at(name)
    replaced |= _make_room(db, after, replaced)
    for key in replaced:
        after[key] = after[key]._replace(present=False, dropped=True)
    return after, replaced


def _give_way(
    db: Db,
    before: Mapping[str, ProjectState],
    held: dict[str, ProjectState],
    found: Mapping[str, FoundFolder],
) -> Iterator[tuple[str, str]]:
    """A move by copying looks like a new project until its identity arrives, or the original is deleted."""
    husks = {name for name in held if name in found and found[name].sighting.empty}
    placed = {state.key for name, state in held.items() if name not in husks}
    missing = {key: state for key, state in before.items() if key not in placed}
    identities = {state.identity: key for key, state in missing.items()}
    revisions = projects.revisions(db, [key for key, state in missing.items() if not state.dropped])
    for name, state in sorted(held.items()) if missing else ():
        arrived = identities.get(found[name].sighting.identity) if name in found else None
        if arrived and not (arrived in missing and _brings(missing[arrived], state, found[name])):
            arrived = None
        copied = (
            key
            for key in revisions.get(state.bundle, ())
            if key in missing and projects.is_copy_of(db, state, missing[key])
        )
        original = arrived or next(copied, None)
        if original and name not in husks and not projects.has_verdicts(db, state.key):
            for husk in [husk for husk in husks if husk in held and held[husk].key == original]:
                del held[husk]
            held[name] = missing.pop(original)._replace(sighting=state.sighting)
            yield state.key, f"It was {held[name].folder}, on its way to {name}."


def _brings(original: ProjectState, holder: ProjectState, folder: FoundFolder) -> bool:
    """Whether the identity is new here, and came with its costs. By itself it may have strayed."""
    return original.identity not in holder.sighting and folder.has_costs_of(original)


def _make_room(db: Db, states: dict[str, ProjectState], replaced: Container[str]) -> dict[str, str]:
    """A removed project gives up a name that is in use again. With no verdicts, nothing of it is left."""
    live = {state.folder for state in states.values() if state.present}
    live |= {shelf for folder in live for shelf in bundles.enclosing(folder)}
    taken, forgotten = live | {state.folder for state in states.values() if not state.dropped}, {}
    for key, state in states.items():
        if state.present or state.dropped or key in replaced or state.folder not in live:
            continue
        if projects.has_verdicts(db, key):
            names = (f"{state.folder} (removed{f' {n}' * (n > 1)})" for n in count(1))
            states[key] = state._replace(folder=next(name for name in names if name not in taken))
            taken.add(states[key].folder)
        else:
            forgotten[key] = "It had no verdicts, and another project took its name."
    return forgotten
