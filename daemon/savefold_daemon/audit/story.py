"""All that has happened to one proposal, in the order of the chain."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any

from savefold.common.text import decode
from savefold.common.words import amounts, money
from savefold.decide.proposal import Proposal
from savefold_daemon.ledger import chain, decisions, inbox, runs
from savefold_daemon.ledger.chain import ChainEntry
from savefold_daemon.ledger.database import Db, has_blob

Event = dict[str, Any]
"""It has `entry`, `at`, `event` and `text`, and then the facts of its kind."""

_ABOUT = {"title", "origin", "source", "lines", "gate"}
_FIGURES = {"currency", "saving", "net_value", "ceiling", "formula"}


def story(db: Db, project: str, proposal: str) -> dict[str, Any]:
    events = list(_events(db, chain.entries(db, project), proposal))
    judged = decisions.standing_of_proposal(db, project, proposal)
    latest = runs.latest(db, project)
    shown = latest.load_outcome(db).packet.proposals if latest else ()
    now = next((p for p in shown if p.id == proposal), None)
    if judged and (now is None or now.state != "open"):
        now = judged
    title = now.title if now else next((event["title"] for event in events if "title" in event), None)
    state = now.state if now else "withdrawn"
    return {"proposal": proposal, "project": project, "title": title, "state": state, "events": events}


def _events(db: Db, chained: Sequence[ChainEntry], proposal: str) -> Iterator[Event]:
    offered, ever = None, False
    for entry in chained:
        event = None
        if entry.kind == "run":
            before, offered = offered, entry.facts["issued"].get(proposal)
            if offered and offered != before:
                word = "new figures" if before else "issued again" if ever else "issued"
                stored = runs.load_proposal(db, offered) if has_blob(db, offered) else None
                event, ever = _issued(stored, entry.subject, word), True
        elif entry.subject == proposal and entry.kind in _TELLERS:
            event = _TELLERS[entry.kind](db, entry)
        if event:
            yield {"entry": entry.number, "at": entry.at, **event}


def _issued(proposal: Proposal | None, run: str, word: str) -> Event:
    if proposal is None:
        return {"event": word, "text": f"In run {run}. Its figures have been pruned.", "run": run}
    saving = proposal.saving
    likely = amounts({saving.per: saving.p50}, proposal.currency)
    text = (
        f"In run {run}, with figures {proposal.figures}: its {proposal.noun} is {likely} "
        f"(P10 {money(saving.p10)}, P90 {money(saving.p90)}), "
        f"a net value of {money(proposal.net_value.p50)} and a ceiling of {money(proposal.ceiling)}. "
        f"Origin: {proposal.origin}. Gate: {proposal.gate}."
    )
    facts = proposal.model_dump(mode="json", include=_ABOUT | _FIGURES)
    return {"event": word, "text": text, "run": run, "figures": proposal.figures, **facts}


def _verdict(db: Db, entry: ChainEntry) -> Event:
    facts = entry.facts
    row = inbox.verdict(db, facts["number"])
    file, content = row["path"].decode(errors="backslashreplace"), decode(row["raw"])
    receipt = f"{row['word']} - {row['message']}" if row["word"] else None
    lines = (
        f"{facts['decision'].capitalize()}, by {facts['expert']}, on figures {facts['figures']}.",
        f"File: inbox/{file}, owned by {facts['owner']}, SHA-256 {facts['content']}",
        *(f"  {line}" for line in content.strip().splitlines()),
        f"Receipt today: {receipt or 'none yet.'}",
    )
    return {
        "event": "verdict",
        "text": "\n".join(lines),
        **{name: facts[name] for name in ("decision", "expert", "owner", "figures")},
        "file": file,
        "sha256": facts["content"],
        "content": content,
        "base64": b64encode(row["raw"]).decode(),
        "receipt": receipt,
    }


def _promotion(db: Db, entry: ChainEntry) -> Event:
    facts = entry.facts
    text = f"{'Amended' if facts['amended'] else 'Promoted'}: {facts['saving']}."
    return {"event": "promotion", "text": text, "saving": facts["saving"], "amended": facts["amended"]}


def _withdrawal(db: Db, entry: ChainEntry) -> Event:
    of, reason = entry.facts["of"], entry.facts["reason"]
    return {"event": "withdrawal", "text": f"The {of} is withdrawn. {reason}", "of": of, "reason": reason}


_TELLERS = {"verdict": _verdict, "promotion": _promotion, "withdrawal": _withdrawal}
