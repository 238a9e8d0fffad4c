"""Settles a project's verdicts: standings, promotions, receipts and what is taught."""

import json
from collections.abc import Mapping
from sqlite3 import Row

from savefold.decide.promotion import CurrentProject
from savefold.decide.proposal import PROMOTED, Proposal
from savefold.decide.settle import ReceivedVerdict, Settlement, settle
from savefold.decide.verdict import Verdict
from savefold.learn.lessons import Teaching
from savefold_daemon.ledger import chain, decisions, learning, projects
from savefold_daemon.ledger.database import Db, transaction
from savefold_daemon.ledger.runs import load_proposal
from savefold_daemon.publish import promoted


def settle_project(db: Db, project: str, current: CurrentProject, at: str) -> None:
    """An idea is settled in one transaction, so a crash leaves it either undecided or decided in full."""
    approved = decisions.approved(db, project)
    # Rejections go first, so that one which retires a promotion makes room for its alternative.
    retirable = {proposal.idea for proposal in approved}
    for idea in sorted(decisions.unsettled_ideas(db, project), key=lambda idea: idea not in retirable):
        rows = decisions.in_play(db, project, idea)
        seen = {body: load_proposal(db, body) for body in {row["seen"] for row in rows}}
        entries = [_received(row, seen[row["seen"]]) for row in rows]
        before = decisions.standings_of_idea(db, project, idea)
        approved = [proposal for proposal in approved if proposal.idea != idea]
        settlement = settle(entries, before, approved, current)
        after = settlement.standings
        approved += [proposal for proposal in after.values() if proposal.state in PROMOTED]
        with transaction(db):
            changed = [_answer(db, row, entry, settlement) for row, entry in zip(rows, entries, strict=True)]
            if after != before:
                bodies = decisions.save_standings(db, project, idea, after)
                _record_promotions(db, at, before, after, bodies)
            if any(changed) or after != before:
                projects.make_due(db, [project])


def _received(row: Row, seen: Proposal) -> ReceivedVerdict:
    return ReceivedVerdict(
        number=row["number"],
        verdict=Verdict.model_validate_json(row["body"]),
        seen=seen,
        received=row["received"],
        arrival=row["arrival"],
        roles=None if row["roles"] is None else tuple(json.loads(row["roles"])),
        conflict_copy=bool(row["conflict_copy"]),
        promoted=bool(row["promoted"]),
    )


def _answer(db: Db, row: Row, entry: ReceivedVerdict, settlement: Settlement) -> bool:
    """Saves a verdict's receipt and what it teaches. Returns whether anything changed."""
    word, message = settlement.receipts[entry.number]
    teaches = entry.number in settlement.teaching
    if (word, message, teaches) == (row["word"], row["message"], row["taught"]):
        return False
    decisions.save_receipt(db, entry.number, word, message, teaches)
    if teaches != row["taught"]:
        teaching = Teaching(entry.number, entry.verdict, entry.seen, bool(row["confidential"]))
        (learning.teach if teaches else learning.unteach)(db, teaching)
    return True


def _record_promotions(
    db: Db, at: str, before: Mapping[str, Proposal], after: Mapping[str, Proposal], bodies: Mapping[str, str]
) -> None:
    for lines, old in before.items():
        new = after.get(lines)
        if old.state in PROMOTED and not (new and new.state in PROMOTED):
            reason = new.state_reason if new else "Its approval no longer stands."
            facts = {"of": "promotion", "title": old.title, "reason": reason}
            chain.append(db, at, "withdrawal", old.project, old.id, **facts)
            promoted.stage(db, old, retired=reason)
    for lines, new in after.items():
        if new.state in PROMOTED and new != before.get(lines):
            amended = lines in before and before[lines].state in PROMOTED
            facts = {"title": new.title, "saving": promoted.saving_words(new), "standing": bodies[lines]}
            chain.append(db, at, "promotion", new.project, new.id, amended=amended, **facts)
            promoted.stage(db, new)
