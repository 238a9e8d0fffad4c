"""The names by which decisions find their proposals again."""

import re
import unicodedata

from savefold.common.text import plain
from savefold.common.values import digest
from savefold.validate.measure import Candidate


def proposal_id(project: str, candidate: Candidate, lines_digest: str, currency: str | None) -> str:
    """A few words of the title, then 64 bits over the project, the measure, its lines and their currency."""
    measure = candidate.measure
    ordered = measure.but(effects=tuple(sorted(measure.effects, key=lambda e: (e.line, e.lever))))
    letters = unicodedata.normalize("NFKD", measure.title).encode("ascii", "ignore").decode()
    words = re.findall("[a-z0-9]+", letters.lower())
    slug = "-".join(words[:3])[:24].strip("-") or "measure"
    content = ordered.model_dump_json(exclude_defaults=True)
    return f"{slug}-{digest(project, content, lines_digest, currency or '')[:16]}"


def idea(project: str, candidate: Candidate) -> str:
    """Where a person names no kind, the note itself stands in for one."""
    measure = candidate.measure
    own = candidate.source if candidate.origin == "person" else ""
    kind = f"kind {plain(measure.kind)}" if measure.kind else f"note {own}"
    return digest(project, kind, *sorted(f"{effect.lever} {effect.line}" for effect in measure.effects))[:24]
