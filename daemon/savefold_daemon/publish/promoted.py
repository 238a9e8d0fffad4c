"""A bundle's `verdicts/` folder. The rest of a bundle is its authors', and is never written to."""

import re
from itertools import groupby
from pathlib import Path

from savefold import __version__
from savefold.bundle.read import VERDICTS_FOLDER
from savefold.common.documents import dump_yaml
from savefold.common.words import amounts
from savefold.decide.proposal import Proposal
from savefold.run.secrets import Secrets
from savefold_daemon.fs.files import directory
from savefold_daemon.fs.folders import MAX_NOTE_BYTES
from savefold_daemon.ledger import promoted
from savefold_daemon.ledger.database import Db, sha256, transaction
from savefold_daemon.publish.markdown import render

_SEAL = "\n<!-- Written by savefold, checksum "
_COMPARABLE = re.compile(
    r"^- (shared/prices/.*?)(?:, | )?row \d+: .* at [\d,.]+, (.*), [\d-]{10}\n", re.MULTILINE
)
"""A cited price, as promoted.md words it."""


def saving_words(proposal: Proposal) -> str:
    per, currency = proposal.saving.per, proposal.currency
    words = amounts({per: proposal.as_approved().saving.p50}, currency)
    if proposal.realised_saving is None:
        return words
    return f"{words}, realised {amounts({per: proposal.realised_saving}, currency)}"


def stage(db: Db, proposal: Proposal, retired: str = "") -> None:
    """Records what the folder must hold. Call it after the chain has its entry, in the same transaction."""
    project, issued = proposal.project, promoted.first_issued(db, proposal.id)
    called = "headroom" if proposal.headroom else "a saving"
    meta = {
        "type": "verdict",
        "title": proposal.title,
        "description": f"{'Retired' if retired else 'Approved'}: {called} of {saving_words(proposal)}.",
        "status": "deprecated" if retired else "stable",
        "generated": {"by": f"savefold/{__version__}", "at": issued},
        "verified": [
            {"by": f"human:{said.expert}", "at": max(said.at, issued)}
            for said in proposal.verdicts
            if said.decision == "approved" and not retired
        ],
        "x-savefold-format": "1",
        "x-savefold-proposal": proposal.id,
        "x-savefold-state": "retired" if retired else proposal.state,
        "x-savefold-kind": proposal.kind,
        "x-savefold-lines": list(proposal.lines),
        "x-savefold-currency": proposal.currency,
        "x-savefold-saving": proposal.as_approved().saving.model_dump(),
        "x-savefold-headroom": proposal.headroom or None,
        "x-savefold-realised": proposal.realised_saving,
    }
    front = dump_yaml({key: _one_line(value) for key, value in meta.items() if value not in (None, [])})
    body = render("promoted.md", p=proposal, saving=saving_words(proposal), retired=retired)
    promoted.want(db, project, f"{proposal.id}.md", sealed(f"---\n{front}---\n\n{body}"))
    # The index and the log are made when they are written, so that many verdicts at once make them once.
    for name in ("index.md", "log.md"):
        promoted.want(db, project, name, "")


def _one_line(value: object) -> object:
    """A line of `---` inside a value would end the frontmatter early."""
    return " ".join(value.split()) if isinstance(value, str) else value


def _stage_listings(db: Db, project: str) -> None:
    entries = promoted.history(db, project)
    last = {entry["subject"]: entry for entry in reversed(entries)}
    days = [(day, list(group)) for day, group in groupby(entries, key=lambda entry: entry["at"][:10])]
    index, log = render("promoted-index.md", entries=last.values()), render("promoted-log.md", days=days)
    with transaction(db):
        promoted.want(db, project, "index.md", sealed(index))
        promoted.want(db, project, "log.md", sealed(log))


def _without(secrets: Secrets, text: str) -> str:
    def kept(cited: re.Match[str]) -> str:
        file, project = (part.replace("\\", "") for part in cited.groups())
        return "" if secrets.is_project(project) or secrets.names_file(file) else cited[0]

    shown = _COMPARABLE.sub(kept, text) if secrets else text
    return text if shown == text else sealed(shown.partition(_SEAL)[0])


def sealed(text: str) -> str:
    """The last line tells savefold's own text of any age from a person's edit. It proves no approval."""
    return f"{text}{_SEAL}{sha256(text.encode())[:16]} -->\n"


def _is_ours(found: bytes, unsealed: str) -> bool:
    """Git may have changed the line ends."""
    found = found.replace(b"\r\n", b"\n")
    text = found.decode(errors="replace")
    return text == sealed(text.partition(_SEAL)[0]) or sha256(found) in unsealed


def write_promoted(db: Db, bundles: Path, project: str, place: str, secrets: Secrets) -> None:
    """Writes what is due or missing. A file that a person has edited is kept, and `status` reports it."""
    files = promoted.files(db, project)
    if any(not file.text for file in files):
        _stage_listings(db, project)
        files = promoted.files(db, project)
    if not files:
        return
    changed = []
    with directory(bundles, *place.split("/"), create=False) as root, root.below(VERDICTS_FOLDER) as folder:
        for file in files:
            found, wanted = folder.read(file.name, MAX_NOTE_BYTES), _without(secrets, file.text).encode()
            now = file._replace(state="written")
            if found not in (None, wanted) and not _is_ours(found or b"", file.ours):
                now = file._replace(state="edited")
            elif found != wanted:
                folder.write(file.name, wanted)
            if now != file:
                changed.append(now)
    if changed:
        with transaction(db):
            for file in changed:
                promoted.save_state(db, project, file)
