"""A packet whose sentences write numbers as the rest of its page does.

The core words its sentences with `1,234.50 NOK`, and they are stored so. Users' own words stand among them,
and stay as they were written: whatever is quoted, and each number that stands by the same word as in a name.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from savefold.baseline.lines import SeriesPeriod
from savefold.common.problems import Notice, Question
from savefold.common.values import Value
from savefold.decide.proposal import Comparison, Flag, Proposal, TurnedAway
from savefold.learn.lessons import Lesson
from savefold.prices.award import Award
from savefold.prices.outlook import LineAtRisk, Outlook
from savefold.programme.options import Option
from savefold.propose.model.budget import Stop
from savefold.propose.offers import NearMiss
from savefold.review.findings import Finding
from savefold.run.names import phrases_at, phrases_in
from savefold.run.packet import BaselineSummary, Packet
from savefold.validate.measure import Citation
from savefold.validate.result import Adjustment, Rejection
from savefold_daemon.publish.amounts import amounts

# fmt: off
_SENTENCES: Mapping[type, tuple[str, ...]] = {
    Packet: ("stop", "baseline", "outlook", "award", "proposals", "rejections", "near_misses", "findings",
             "options", "receipts", "lessons", "changes"),
    Proposal: ("formula", "workings", "notes", "innocent_readings", "state_reason", "gate_reasons",
               "moved_by", "findings", "evidence", "flags", "comparison", "adjustment", "today"),
    BaselineSummary: ("series", "questions", "notices"),
    Outlook: ("at_risk", "workings"),
    Award: ("questions", "notices"),
    Finding: ("message", "evidence"),
    **dict.fromkeys((Stop, Question, Notice, Flag, TurnedAway), ("message",)),
    Rejection: ("reason",),
    NearMiss: ("reason", "worth_basis"),
    Adjustment: ("note",), Comparison: ("workings",), Lesson: ("text",),
    LineAtRisk: ("why",), Option: ("trade_offs",), SeriesPeriod: ("method",),
}
"""The fields that the product words, and those that lead to such."""
# fmt: on

_QUOTED = r"""`[^`]*`|(?<!\w)"[^"]*"(?!\w)|(?<!\w)'[^']*'(?!\w)"""
_LINE_IDS = r"\b(?:[Ll]ines?|code) [\w./-]+(?:(?:,| and) \d+\.[\d.]+)*"
_NUMBER = r"(?P<number>(?:[1-9]\d{0,2}(?:,\d{3})+|0|[1-9]\d*)(?:\.\d+)?)(?![\w/]|[.,]\w)"
_AMOUNT = rf"(?<![\w.,/$€£-])(?<!row )(?P<minus>-)?{_NUMBER}(?P<code> [A-Z]{{3}}\b)?"
_FIGURE = re.compile(rf"""(?=[`"'Llc\d-])(?:{_QUOTED}|{_LINE_IDS}|{_AMOUNT})""")
"""Naming the first character lets the search pass quickly over words."""
_TERM = re.compile(
    r"(?:(?<= [x/=+] )|(?<=\d - )|(?<=min\(|max\())\d{4,}\b(?!-)|\d{4,}(?:\.\d+)?(?= [-x/+] \d|\) =)"
    r"|(?<=\d \()\d{4,}(?:\.\d+)? to \d|(?<=\d to )\d{4,}(?:\.\d+)?\)"
)
"""A catalogue's formula is filled in without grouping. Other long numbers are years, rows and the like."""


class Sentences:
    def __init__(self, packet: Packet, named_numbers: Iterable[str] = ()) -> None:
        """`named_numbers` are the run's, from the project's files."""
        self._currencies = {packet.currency, *(p.currency for p in packet.proposals)}
        self._write = amounts(packet.currency, packet.locale)
        self._named = phrases_in(_names(packet)).union(named_numbers)
        self._in_names = {word for phrase in self._named for word in phrase.split()}

    def rewritten(self, value: Any) -> Any:
        """A sentence, or anything of a packet that holds sentences."""
        if isinstance(value, str):
            return _FIGURE.sub(self._figure, value)
        if isinstance(value, tuple):
            return tuple(map(self.rewritten, value))
        if isinstance(value, Citation):
            return value if _as_written(value) else value.but(quote=self._row(value.quote))
        if not isinstance(value, Value):
            return value
        titled = ("title",) if isinstance(value, Proposal) and _titled_by_amount(value) else ()
        held = ((name, getattr(value, name)) for name in _SENTENCES[type(value)] + titled)
        changed = {name: new for name, old in held if old and (new := self.rewritten(old)) != old}
        return value.but(**changed) if changed else value

    def _row(self, quote: str) -> str:
        """A row is told as its names, a colon and its figures."""
        names, colon, figures = quote.rpartition(": ")
        return names + colon + _FIGURE.sub(partial(self._figure, in_row=True), figures)

    def _figure(self, found: re.Match[str], in_row: bool = False) -> str:
        number, minus, code = found.group("number", "minus", "code")
        if not number or (number in self._in_names and self._in_a_name(found, in_row)):
            return found[0]
        if len(number) > 3 and " = " in found.string and _TERM.match(found.string, found.start("number")):
            number = f"{Decimal(number):,}"
        if code and code[1:] in self._currencies:
            write = amounts(code[1:], str(self._write.locale))
            return write.with_symbol(write.respelt(number), bool(minus))
        return f"{'−' if minus else ''}{self._write.respelt(number)}{code or ''}"

    def _in_a_name(self, found: re.Match[str], in_row: bool) -> bool:
        text, (start, end) = found.string, found.span("number")
        if in_row and not found.start():  # Its quantity, which its description may state too.
            return False
        # A name may be a number and no more, as a line's id often is.
        bare = not (in_row or found["code"] or text.startswith("%", end)) and found["number"] in self._named
        return bare or not self._named.isdisjoint(phrases_at(text, start, end))


def _titled_by_amount(proposal: Proposal) -> bool:
    """Suspicions on one supplier are told apart so."""
    return proposal.basis == "suspected" and proposal.origin == "rule"


def _as_written(cited: Citation) -> bool:
    """The rows of a table are told from their figures. All else is copied from a note or a document."""
    if cited.kind == "fact":
        return bool(cited.fact) or cited.file.endswith(".md")
    return cited.kind not in ("line", "row")


def _names(packet: Packet) -> Iterator[str]:
    """Those that a run does not take from the project's lines and notes."""
    baseline, award = packet.baseline, packet.award
    yield from (packet.title, packet.project, *(each.file for each in baseline.notices))
    for question in (*baseline.questions, *(award.questions if award else ())):
        yield from (question.file, *(choice.label for choice in question.candidates))
    if award:
        yield from (award.file, *(bidder.name for bidder in award.bidders))
    yield from (spend.name for spends in baseline.breakdowns.values() for spend in spends)
    yield from (receipt.expert for receipt in packet.receipts)
    yield from (name for miss in packet.near_misses for name in miss.names)
    for source in (source for lesson in packet.lessons for source in lesson.sources):
        yield from (source.expert, source.title, source.rationale, source.folder or source.project)
    for proposal in packet.proposals:
        yield "" if _titled_by_amount(proposal) else proposal.title
        yield from (name for impact in proposal.impacts for name in (impact.line, impact.description))
        for cited in proposal.evidence:
            yield cited.file
            yield from cited.quote.rpartition(": ")[0].split(", ") if cited.kind == "row" else ()
        yield from (text for said in proposal.verdicts for text in (said.expert, said.rationale))
