"""Settles a project's verdicts: standings, promotions, receipts and what is taught."""

from collections.abc import Mapping
from functools import cache, lru_cache
from sqlite3 import Row

from savefold.decide.adopt import with_keys
from savefold.decide.last_word import ReceivedVerdict
from savefold.decide.promotion import CurrentProject
from savefold.decide.proposal import PROMOTED, Proposal
from savefold.decide.settle import Settlement, settle
from savefold.decide.verdict import Verdict
from savefold.learn.lessons import Teaching
from savefold_daemon.ledger import chain, decisions, learning, lineage, projects
from savefold_daemon.ledger.database import Db, transaction
from savefold_daemon.ledger.runs import load_proposal
from savefold_daemon.publish import promoted

_SAVED_TOGETHER = 50
"""Each commit waits for the disk, and a long transaction makes other projects wait."""


def settle_project(db: Db, project: str, current: CurrentProject, at: str) -> None:
    """Proposals that share claims are saved in one transaction, so a crash leaves none half decided."""
    rows = {row["number"]: row for row in decisions.in_play(db, project)}
    known = current.evidence.lineage if current.evidence else lineage.latest(db, project)

    @cache
    def load(body: str) -> Proposal:
        return with_keys(load_proposal(db, body), known)

    entries = [_received(row, load(row["seen"])) for row in rows.values()]
    standings = {proposal.id: proposal for proposal in map(load, decisions.standings(db, project))}

    def before(settlement: Settlement) -> dict[str, Proposal]:
        return {id: standings[id] for entry in settlement.entries if (id := entry.seen.id) in standings}

    def changed(settlement: Settlement) -> list[ReceivedVerdict]:
        return [e for e in settlement.entries if _answer(e, settlement) != _answered(rows[e.number])]

    def save(settlement: Settlement) -> None:
        old, new, answered = before(settlement), settlement.standings, changed(settlement)
        for entry in answered:
            _save_answer(db, rows[entry.number], entry, settlement)
        _save_standings(db, project, at, old, new)
        if new != old or any(settlement.receipts[e.number].word != e.word for e in answered):
            projects.make_due(db, [project])

    # Retirements go first, so that a promotion never stands beside the alternative that made room for it.
    settlements = settle(entries, standings, current)
    settlements.sort(key=lambda one: not _retired(before(one), one.standings))
    unsaved = [one for one in settlements if changed(one) or one.standings != before(one)]
    for first in range(0, len(unsaved), _SAVED_TOGETHER):
        with transaction(db):
            for settlement in unsaved[first : first + _SAVED_TOGETHER]:
                save(settlement)


@lru_cache(maxsize=4096)
def _parsed(body: str) -> Verdict:
    """Each settlement reads all of a project's verdicts again."""
    return Verdict.model_validate_json(body)


def _received(row: Row, seen: Proposal) -> ReceivedVerdict:
    return ReceivedVerdict(
        number=row["number"],
        verdict=_parsed(row["body"]),
        seen=seen,
        issued=row["issued"],
        received=row["received"],
        arrival=row["arrival"],
        owner=row["owner"],
        authorised=row["roles"] is not None,
        conflict_copy=bool(row["conflict_copy"]),
        word=row["word"],
        promoted=bool(row["promoted"]),
    )


def _answer(entry: ReceivedVerdict, settlement: Settlement) -> tuple[str, str, bool]:
    """A verdict's receipt, and whether it teaches."""
    receipt = settlement.receipts[entry.number]
    return receipt.word, receipt.message, entry.number in settlement.teaching


def _answered(row: Row) -> tuple[str, str, bool]:
    return row["word"], row["message"], bool(row["taught"])


def _save_answer(db: Db, row: Row, entry: ReceivedVerdict, settlement: Settlement) -> None:
    word, message, teaches = _answer(entry, settlement)
    decisions.save_receipt(db, entry.number, word, message, teaches)
    if teaches != row["taught"]:
        # As it was stored, so that taking a lesson back finds what was taught.
        seen = load_proposal(db, row["seen"])
        teaching = Teaching(entry.number, entry.verdict, seen, bool(row["confidential"]))
        (learning.teach if teaches else learning.unteach)(db, teaching)


def _retired(before: Mapping[str, Proposal], after: Mapping[str, Proposal]) -> list[Proposal]:
    standing = {id for id, proposal in after.items() if proposal.state in PROMOTED}
    return [old for old in before.values() if old.state in PROMOTED and old.id not in standing]


def _save_standings(
    db: Db, project: str, at: str, before: Mapping[str, Proposal], after: Mapping[str, Proposal]
) -> None:
    for id in before.keys() - after.keys():
        decisions.drop_standing(db, project, id)
    for old in _retired(before, after):
        reason = after[old.id].state_reason if old.id in after else "Its approval no longer stands."
        chain.append(db, at, "withdrawal", project, old.id, of="promotion", title=old.title, reason=reason)
        promoted.stage(db, old, retired=reason)
    for id, new in after.items():
        if new == before.get(id):
            continue
        body = decisions.save_standing(db, project, new)
        if new.state in PROMOTED:
            amended = id in before and before[id].state in PROMOTED
            facts = {"title": new.title, "saving": promoted.saving_words(new), "standing": body}
            chain.append(db, at, "promotion", project, id, amended=amended, **facts)
            promoted.stage(db, new)
