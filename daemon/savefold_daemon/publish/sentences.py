"""A packet whose sentences write numbers as the rest of its page does.

The core words its sentences with `1,234.50 NOK`, and they are stored so. Users' own words stand among them,
and a `2.5` in the name of a pipe must stay as it was written. So a number is left alone unless it stands
among the core's own words, and even then if a name that the packet knows has it in that place.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from savefold.baseline.lines import SeriesPeriod
from savefold.common.problems import Notice, Question
from savefold.common.values import Value
from savefold.decide.proposal import Comparison, Flag, Proposal, TurnedAway
from savefold.learn.lessons import Lesson
from savefold.prices.award import Award
from savefold.prices.outlook import LineAtRisk, Outlook
from savefold.programme.options import Option
from savefold.propose.model.consultation import Stop
from savefold.propose.offers import NearMiss
from savefold.review.findings import Finding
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
_AMOUNT = rf"(?<![\w.,/$€£-])(?P<minus>-)?{_NUMBER}(?P<code> [A-Z]{{3}}\b)?"
_FIGURE = re.compile(rf"""(?=[`"'Llc\d-])(?:{_QUOTED}|{_LINE_IDS}|{_AMOUNT})""")
"""Naming the first character lets the search pass quickly over words."""
_BEFORE_A_FIGURE = re.compile(
    r"(?:[-x=+/^]|about|above|after|against|and|are|at|be|bears|between|by|claims|cost(?:ing|s)?|[Ff]or|from"
    r"|forecast|gives|ha[ds]|(?:high|low)(?:est)?|how|illustrative|in|into|is|its|latest|makes|median|now|of"
    r"|[Oo]n|only|or|outcome|over|paid|ran|range|replaces|save|states|take[ns]|than|the|Times|to|under|value"
    r"|worth) "
)
"""In a name, a number follows a noun: `Pipe 2.5`, `Section 4.2`, `release 1.10`."""
_AFTER_A_FIGURE = re.compile(
    r"%|[.,;:)]|$| (?:[-x+/=] |(?:to|on|for|a year|more|estimated|billing|rows|lines)\b|\S+ x \()"
)
"""It decides after a mark or at the start, where `2.5 inch` would be a name."""
_TERM = re.compile(
    r"(?:(?<= [x/=+] )|(?<=\d - )|(?<=min\(|max\())\d{4,}\b(?!-)|\d{4,}(?:\.\d+)?(?= [-x/+] \d|\) =)"
)
"""A catalogue's formula is filled in without grouping. Other long numbers are years, rows and the like."""
_CONTEXT = 12
"""How many characters on each side tell a number in a name from the same number elsewhere."""


class Sentences:
    def __init__(self, packet: Packet) -> None:
        self._currencies = {packet.currency, *(p.currency for p in packet.proposals)}
        self._write = amounts(packet.currency, packet.locale)
        self._named: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for name in set(_users_words(packet)):
            for found in filter(lambda found: found["number"], _FIGURE.finditer(name)):
                start, end = found.span("number")
                self._named[found["number"]].add((name[:start][-_CONTEXT:], name[end:][:_CONTEXT]))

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
        """A row is told as its names, a colon and its figures, the first of which a unit may follow."""
        names, colon, figures = quote.rpartition(": ")
        return names + colon + _FIGURE.sub(lambda found: self._figure(found, not found.start()), figures)

    def _figure(self, found: re.Match[str], certain: bool = False) -> str:
        number, minus, code = found.group("number", "minus", "code")
        if not number or (len(number) < 3 and not code and not minus):
            return found[0]
        if len(number) > 3 and " = " in found.string and _TERM.match(found.string, found.start("number")):
            number = f"{Decimal(number):,}"
        if code and code[1:] in self._currencies:
            write = amounts(code[1:], str(self._write.locale))
            written, certain = write.with_symbol(write.respelt(number), bool(minus)), True
        else:
            written = f"{'−' if minus else ''}{self._write.respelt(number)}{code or ''}"
        ours = written != found[0] and (certain or _among_our_words(found)) and not self._in_a_name(found)
        return written if ours else found[0]

    def _in_a_name(self, found: re.Match[str]) -> bool:
        text, (start, end) = found.string, found.span("number")
        return any(
            text.endswith(before, 0, start) and text.startswith(after, end)
            for before, after in self._named.get(found["number"], ())
            if before or after
        )


def _among_our_words(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - _CONTEXT - 2) : found.start()]
    if not before or before.endswith(("(", "\n", ". ", ", ", ": ", "; ", "' ", "'s ", " +")):
        return bool(_AFTER_A_FIGURE.match(found.string, found.end("number")))
    return bool(_BEFORE_A_FIGURE.fullmatch(before[before.rfind(" ", 0, -1) + 1 :].lstrip("(")))


def _titled_by_amount(proposal: Proposal) -> bool:
    """Suspicions on one supplier are told apart so."""
    return proposal.basis == "suspected" and proposal.origin == "rule"


def _as_written(cited: Citation) -> bool:
    """The rows of a table are told from their figures. All else is copied from a note or a document."""
    if cited.kind == "fact":
        return bool(cited.fact) or cited.file.endswith(".md")
    return cited.kind not in ("line", "row")


def _users_words(packet: Packet) -> Iterator[str]:
    """Those that sentences name without quotation marks."""
    yield from (packet.title, packet.project, *packet.baseline.files)
    yield from (question.file for question in packet.baseline.questions)
    yield from (notice.file for notice in packet.baseline.notices)
    yield from (note.title for note in packet.context)
    yield from (name for miss in packet.near_misses for name in miss.names)
    yield from (option.title for option in packet.options)
    yield from (load.title for load in (packet.programme.loads if packet.programme else ()))
    yield from (spend.name for spends in packet.baseline.breakdowns.values() for spend in spends)
    for source in (source for lesson in packet.lessons for source in lesson.sources):
        yield from (source.title, source.rationale, source.folder or source.project)
    for proposal in packet.proposals:
        yield "" if _titled_by_amount(proposal) else proposal.title
        yield from (impact.description.lstrip("_") for impact in proposal.impacts)
        for cited in proposal.evidence:
            yield cited.file
            yield from cited.quote.rpartition(": ")[0].split(", ") if cited.kind == "row" else ()
        yield from (said.rationale for said in proposal.verdicts)
