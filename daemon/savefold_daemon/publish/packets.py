"""A project's folder in the outbox."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic_core import to_json

from savefold.common.values import digest
from savefold.decide.proposal import Proposal
from savefold.run.outcome import Outcome
from savefold.run.packet import Packet
from savefold.run.secrets import WITHHELD, Secrets
from savefold.validate.draws import DRAWS
from savefold_daemon.fs.files import Directory, directory
from savefold_daemon.ledger import consultations, inbox, reference_data, runs
from savefold_daemon.ledger.database import Db
from savefold_daemon.publish import html, markdown
from savefold_daemon.publish.sentences import Sentences
from savefold_daemon.publish.tickets import write_tickets
from savefold_daemon.publish.view import PacketView

_TRACED = 20
"""The newest runs have their trace in the page. The others link to it."""

_LARGEST_RESULT = 1024**2


def write_packet(db: Db, outbox: Path, latest: runs.Run, outcome: Outcome, secrets: Secrets) -> None:
    """`packet.json` comes last, so that whoever sees it finds everything that it refers to."""
    packet = _named(_shown(db, latest, outcome, secrets).packet)
    with directory(outbox, *packet.project.split("/")) as folder:
        with folder.below("runs") as history:
            present = set(history.names())
            kept = runs.of_project(db, latest.project)
            for run in kept:
                if not run.published or run.id not in present or _tells(db, run, secrets):
                    with history.below(run.id) as records:
                        own = outcome if run.id == latest.id else run.load_outcome(db)
                        _write_records(db, records, run, _shown(db, run, own, secrets), secrets)
            newest = enumerate(reversed(kept))
            past = [(run, _trace(history, run.id) if age < _TRACED else []) for age, run in newest]
        with folder.below("verdict-templates") as templates:
            _write_templates(db, templates, packet)
        write_tickets(folder, packet)
        folder.write_all(views(packet, past, latest.project, outcome.named_numbers))


def _shown(db: Db, run: runs.Run, outcome: Outcome, secrets: Secrets) -> Outcome:
    return secrets.kept_from(outcome, run.load_inputs(db).withheld) if secrets else outcome


def _tells(db: Db, run: runs.Run, secrets: Secrets) -> bool:
    """Whether a run's written records hold a secret. The others stay as they are."""
    if run.published != runs.TO_SEARCH or not secrets:
        return False
    outcome, inputs = run.load_outcome(db), run.load_inputs(db)
    return (
        secrets.kept_from(outcome, inputs.withheld) != outcome
        or any(map(secrets.names_file, reference_data.manifest(db, inputs.shared)))
        or any(map(secrets.quoted_in, consultations.load(db, inputs.consultation).sent))
    )


def views(
    packet: Packet,
    history: Sequence[tuple[runs.Run, list[str]]] = (),
    key: str = "",
    named_numbers: Sequence[str] = (),
) -> dict[str, bytes | str]:
    """`history` has the runs and their traces, newest first: a browser cannot list a folder on a share.

    `key` is the project's in the ledger, under which a browser keeps its drafts through a rename.
    """
    sentences = Sentences(packet, named_numbers)
    local, traces = (
        sentences.rewritten(packet),
        [(run, sentences.rewritten(tuple(told))) for run, told in history],
    )
    return {
        "packet.html": html.render(
            "packet.html", packet=local, shown=PacketView(local), history=traces, identity=digest(key)[:12]
        ),
        "packet.md": markdown.render("packet.md", packet=packet, shown=PacketView(packet)),
        "packet.json": _json(packet),
    }


def _named(packet: Packet) -> Packet:
    """The ledger's proposals hold their project's key, which readers have no use for."""
    if all(proposal.project == packet.project for proposal in packet.proposals):
        return packet

    def named(proposal: Proposal) -> Proposal:
        return proposal.but(project=packet.project, today=proposal.today and named(proposal.today))

    return packet.but(proposals=tuple(map(named, packet.proposals)))


def _trace(folder: Directory, run: str) -> list[str]:
    """From the run's small record, as the ledger keeps it only with the whole packet."""
    try:
        with folder.below(run, create=False) as records:
            result = json.loads(records.read("result.json", _LARGEST_RESULT) or b"")
        steps = [f"{step['step'].capitalize()}: {step['summary']}" for step in result["trace"]]
        stop = [f"Stopped: {result['stop']['message']}"] if result["stop"] else []
        return [*steps, *(f"Model: {line}" for line in result["model_trace"]), *stop]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []  # Somebody has changed or removed the record, which must not hold up a new packet.


def _json(value: object) -> bytes:
    return to_json(value, indent=1) + b"\n"


def _write_templates(db: Db, folder: Directory, packet: Packet) -> None:
    """`at` is when the figures were issued, which is how the inbox knows that it is not the expert's."""
    awaited = (p.approvable or p for p in packet.proposals if p.approvable or p.to_confirm is not None)
    wanted = {f"{p.id}.json": p for p in awaited}
    for name in set(folder.names()) - set(wanted):
        folder.remove(name)
    templates = {}
    for name, proposal in wanted.items():
        blanks: dict[str, object] = {"decision": "", "expert": "", "rationale": ""}
        if proposal.to_confirm is not None:
            blanks |= {"decision": "realised", "saving": proposal.to_confirm}
        issued = inbox.find_proposal(db, proposal.id, proposal.figures)
        template = {"proposal": proposal.id, "title": proposal.title, **blanks}
        template |= {"at": issued.issued, "figures": issued.figures}
        templates[name] = json.dumps(template, indent=2) + "\n"
    folder.write_all(templates)


def _write_records(db: Db, folder: Directory, run: runs.Run, outcome: Outcome, secrets: Secrets) -> None:
    packet, inputs = _named(outcome.packet), run.load_inputs(db)
    about = {"format": 1, "project": packet.project, "run": run.id, "at": run.at}
    # A consultation is carried over from run to run. Its cost belongs to the run that took it in.
    paid = consultations.load(db, inputs.consultation if inputs.consultation_is_new else None)
    shared = reference_data.manifest(db, inputs.shared)
    sent = [WITHHELD if secrets.quoted_in(body) else body for body in paid.sent]
    provenance = {
        "inputs": {**inputs.files, **inputs.summarised},
        "shared": {file: digest for file, digest in shared.items() if not secrets.names_file(file)},
        "digest": "sha256",
        "settings": inputs.method,
        "seed": inputs.method.simulation.seed,
        "draws": DRAWS,
        "versions": inputs.versions,
        "fold": outcome.fold,
        "citations": {
            proposal.id: [cited.model_dump(exclude_none=True) for cited in proposal.evidence]
            for proposal in packet.proposals
        },
    }
    result = {"status": run.status, "stop": packet.stop, "questions": packet.baseline.questions}
    records: dict[str, dict[str, object]] = {
        "proposals": {"proposals": packet.proposals, "rejections": packet.rejections},
        "provenance": provenance,
        "usage": {**paid.usage.model_dump(), "sent": sent},
        "result": {**result, "trace": outcome.trace, "model_trace": paid.trace},
    }
    folder.write_all({f"{name}.json": _json({**about, **record}) for name, record in records.items()})
