"""Names the decisions that a restored ledger lacks, by comparing it with what showed them before."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from savefold_daemon.ledger import projects, promoted
from savefold_daemon.ledger.database import Db
from savefold_daemon.ledger.upkeep import StoredVerdict, effective_verdicts, effective_verdicts_in
from savefold_daemon.publish import traces
from savefold_daemon.workspace import Workspace

_NOT_SETTLED = (*traces.WITHOUT_EFFECT, "held")
_FRONT_KEY = re.compile(r"^(title|description|status): (.*(?:\n  .*)*)", re.MULTILINE)


class Before(NamedTuple):
    """Taken before the restore, since its passes write receipts and promoted files anew."""

    promotions: list[tuple[str, str, str]]
    receipts: dict[str, list[str]]
    verdicts: set[StoredVerdict]

    @classmethod
    def of(cls, workspace: Workspace) -> "Before":
        receipts = {name: words for name, words, _ in traces.receipts(workspace)}
        return cls(list(traces.promotions(workspace)), receipts, effective_verdicts_in(workspace.ledger))


def losses(db: Db, workspace: Workspace, before: Before) -> list[str]:
    kept = effective_verdicts(db)
    lost = (
        f"The replaced ledger had {expert}'s verdict `{decision}` on {proposal}, in {project}."
        for proposal, expert, decision, _, project in sorted(before.verdicts - kept)
    )
    return [*_promotions(db, before), *_receipts(workspace, before, kept), *lost]


def _promotions(db: Db, before: Before) -> Iterator[str]:
    keys = {state.folder: key for key, state in projects.states(db).items() if state.present}
    texts = {
        (folder, file.name): file.text
        for folder in {folder for folder, _, _ in before.promotions} & keys.keys()
        for file in promoted.files(db, keys[folder])
    }
    for folder, name, text in before.promotions:
        then, now = _front(text), _front(texts.get((folder, name), ""))
        if then != now and "stable" in (then.get("status"), now.get("status")):
            has = (
                f"The ledger now has: {now['description']}"
                if now
                else "The ledger lacks it, so it counts nowhere."
            )
            said = f'"{then.get("title")}": {then.get("description")}'
            yield f"bundles/{folder}/verdicts/{name} said of {said} {has}"


def _front(text: str) -> dict[str, str]:
    found = _FRONT_KEY.findall(text.partition("\n---\n")[0])
    return {key: " ".join(value.split()).strip("'\"") for key, value in found}


def _has_lost(was: str, now: str) -> bool:
    if now == "promoted":  # The objection that held or replaced it is gone.
        return was in ("held", "recorded")
    return now in _NOT_SETTLED and was not in (now, *traces.WITHOUT_EFFECT)


def _receipts(workspace: Workspace, before: Before, kept: set[StoredVerdict]) -> Iterator[str]:
    judged = {verdict.proposal for verdict in kept}
    for name, words, text in traces.receipts(workspace):
        then = before.receipts.get(name, [])
        paired = zip(words, [*then, *[""] * len(words)], strict=False)
        about = re.search(r"^Proposal: (.*)", text, re.MULTILINE)
        if any(_has_lost(was, now) for now, was in paired):
            was = f" was {', '.join(dict.fromkeys(then))}, and" if then else ""
            yield f"inbox/{name}{was} is now {text.splitlines()[0]}"
        elif about and about[1] not in judged and words[:1] and words[0] not in traces.WITHOUT_EFFECT:
            yield f"inbox/{name} is gone, and not in the ledger. Its receipt says of {about[1]}: {words[0]}."
