"""Takes a project that has turned confidential out of what was written about the others."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from savefold.bundle.names import ARCHIVE
from savefold.common.text import name_words
from savefold.decide.proposal import Proposal
from savefold.learn.lessons import Lesson
from savefold.prices.history import AWARDS, is_among
from savefold.run.outcome import Outcome

WITHHELD = "Withheld, because it draws on a project that is confidential."

_LATEST = ". Latest: "
_EXTREMES = re.compile(r", lowest \S+, highest \S+(?=, )")
_ARCHIVED = re.compile(rf'" in (?i:{ARCHIVE})/(?:[^/":;]*/)*')
_ESCAPE = re.compile(r"\\+(?:u[0-9a-f]{4})?|[^\x20-\x7e]")


@dataclass(frozen=True)
class Secrets:
    """What one project's readers must not see of the others."""

    names: tuple[str, ...] = ()
    """Each name and title that a confidential project has had."""
    proposals: tuple[tuple[str, str], ...] = ()
    """The project and title of each judged proposal that rests on a confidential note."""
    priced: tuple[str, ...] = ()
    """Those of the `names` that the price history has, or has had from an award."""

    def __bool__(self) -> bool:
        return bool(self.names or self.proposals)

    def is_project(self, name: str) -> bool:
        return is_among(name, self._words)

    def names_file(self, path: str) -> bool:
        """A price file is often named after its project, and an award lies in its project's folder."""
        within = path.removeprefix("shared/prices/").removeprefix(AWARDS)
        words = f" {name_words(within.rpartition('.')[0])} "
        return within != path and any(f" {name} " in words for name in self._words)

    def quoted_in(self, text: str) -> bool:
        """Whether it tells of one of their verdicts, in plain text or in JSON."""
        bare = _ARCHIVED.sub('" in ', _ESCAPE.sub("", text)) if self else ""
        return bool(bare) and bool(self._mention.search(bare))

    def kept_from(self, outcome: Outcome, withheld: Collection[str]) -> Outcome:
        """No figure changes. The ledger keeps the run as it was. It did without the prices of `withheld`."""
        if not self:
            return outcome
        packet, fold = outcome.packet, outcome.fold
        # From a project's award on, even its open price checks keep the workings that they had.
        repriced = set(self.priced) <= set(withheld) and not packet.award
        notices = tuple(notice for notice in packet.baseline.notices if not self.names_file(notice.file))
        return outcome.but(
            fold=fold.but(lessons=tuple(self._lessons(fold.lessons, fold.project))),
            packet=packet.but(
                proposals=tuple(self._proposal(proposal, repriced) for proposal in packet.proposals),
                lessons=tuple(self._lessons(packet.lessons, fold.project)),
                baseline=packet.baseline.but(notices=notices),
                rejections=tuple(
                    r.but(source="") if self.names_file(r.source) else r for r in packet.rejections
                ),
            ),
        )

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(map(name_words, self.names)) - {""}

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        """As `LessonSource.act` words it."""
        acts = [*(f'" in {name}' for name in self.names), *(f'"{t}" in {p}' for p, t in self.proposals)]
        return re.compile(rf"(?:{'|'.join(re.escape(_ESCAPE.sub('', act)) for act in acts)})(?:[.:;]| \()")

    def _proposal(self, proposal: Proposal, repriced: bool) -> Proposal:
        evidence = tuple(
            cited
            for cited in proposal.evidence
            if cited.kind != "price"
            or not (self.is_project(cited.project or "") or self.names_file(cited.file))
        )
        if len(evidence) < len(proposal.evidence):
            source = next((cited.file for cited in evidence if cited.kind == "price"), "")
            proposal = proposal.but(evidence=evidence, workings=WITHHELD, source=source)
        elif self.priced and not (repriced and proposal.state == "open"):
            # Not every comparable is cited, so either of these may be one of their prices.
            proposal = proposal.but(workings=_EXTREMES.sub("", proposal.workings))
        reasons = (f"{t.partition(_LATEST)[0]}." if self.quoted_in(t) else t for t in proposal.moved_by)
        today = proposal.today and self._proposal(proposal.today, repriced)
        return proposal.but(moved_by=tuple(reasons), today=today)

    def _lessons(self, lessons: tuple[Lesson, ...], home: str) -> Iterator[Lesson]:
        for lesson in lessons:
            sources = tuple(one for one in lesson.sources if not self.quoted_in(f"{one.act(home)}."))
            if sources == lesson.sources:
                yield lesson
            elif sources:
                rest = lesson.but(sources=sources)
                yield rest.quoting(rest.quoted_source, home) if lesson.text else rest
