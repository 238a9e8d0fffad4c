"""Takes the facts of the model's answers past code and then past the checker."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from savefold.bundle.data import fact_name
from savefold.catalogue.facts import GroundedFact
from savefold.common.errors import InputError
from savefold.propose.model.candidates import ModelFact
from savefold.propose.model.checker import LONGEST_REASON, Check
from savefold.propose.model.consultation import ReadFact
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.facts import context_of, grounded, still_grounded
from savefold.propose.model.tools import clip
from savefold.propose.rule_measure import cite_reading
from savefold.validate.result import Rejection

MOST_FACTS = 20
"""Of one answer."""
MOST_FACTS_KEPT = 200

Refusal = tuple[Rejection, bool]
"""With whether the proposer may correct it."""
FactChecker = Callable[[str, Sequence[GroundedFact], str], Check | None]
"""Given a kind, its facts and any earlier objection. None: it gave no decision."""

_Supplied = tuple[ReadFact, GroundedFact]


class FactReview:
    def __init__(
        self, disclosure: Disclosure, wanted: Mapping[str, str], earlier: Sequence[ReadFact]
    ) -> None:
        """`wanted` has the kind that waits for each fact."""
        self._disclosure, self._wanted = disclosure, wanted
        self._kept = {fact.subject: fact for fact in earlier}
        self._seen: set[ModelFact] = set()
        self._objections: dict[str, str] = {}
        self._rejected: set[tuple[str, str, float]] = set()
        self.approved: list[ReadFact] = []

    @property
    def facts(self) -> tuple[ReadFact, ...]:
        """Also earlier ones that do not hold today: they count again if their document comes back."""
        return tuple(self._kept.values())[-MOST_FACTS_KEPT:]

    def review(self, supplied: Sequence[ModelFact], check: FactChecker) -> Iterator[Refusal]:
        """One check covers the facts of one kind. The most valuable go first, as a limit may end them."""
        by_subject: dict[tuple[str, str], list[_Supplied]] = defaultdict(list)
        for given in dict.fromkeys(supplied[:MOST_FACTS]):
            if given not in self._seen:
                self._seen.add(given)
                read = self._as_read(given)
                try:
                    by_subject[read.subject].append((read, self._grounded(read)))
                except InputError as error:
                    yield read.rejection("grounding", str(error)), bool(read.kind)
        due = {read.subject: (read, fact) for read, fact in self._in_new_context()}
        for some in filter(None, by_subject.values()):
            read, fact = some[0]
            if len({each.value for _, each in some}) > 1:
                self._seen.difference_update(supplied)
                yield (
                    read.rejection("claim", "It was given different values. Give the one that holds."),
                    True,
                )
            elif self._is_new(read, fact):
                due[read.subject] = read, fact
        for kind in dict.fromkeys((*self._wanted.values(), *(read.kind for read, _ in due.values()))):
            if some := [(read, fact) for read, fact in due.values() if read.kind == kind]:
                yield from self._checked(kind, some, check, supplied)

    def _in_new_context(self) -> Iterator[_Supplied]:
        """A revised document may keep a sentence, and say beside it that it no longer holds."""
        for read in self._kept.values():
            for fact in still_grounded([read], self._disclosure.evidence, self._disclosure.catalogue):
                if fact.in_new_context:
                    yield read, fact

    def _as_read(self, given: ModelFact) -> ReadFact:
        name, evidence = fact_name(given.name[:100]), self._disclosure.evidence
        kind = self._wanted.get(name, "")
        by_line = kind and self._disclosure.catalogue.kinds[kind].facts[name].names_lines
        line = evidence.baseline.by_id.get((given.line or "").strip()) if by_line else None
        return ReadFact(
            kind=kind,
            name=name,
            value=clip(given.value.strip(), 40),
            line_key=evidence.lineage.lines.key_of(line.id) if line else "",
            file=clip(given.file.strip(), 500),
            quote=" ".join(given.quote.split()),
            page=given.page,
        )

    def _grounded(self, read: ReadFact) -> GroundedFact:
        return grounded(read, self._disclosure.evidence, self._disclosure.catalogue)

    def _is_new(self, read: ReadFact, fact: GroundedFact) -> bool:
        earlier = [self._kept[read.subject]] if read.subject in self._kept else []
        held = still_grounded(earlier, self._disclosure.evidence, self._disclosure.catalogue)
        return (*read.subject, fact.value) not in self._rejected and all(
            one.value != fact.value for one in held
        )

    def _checked(
        self, kind: str, some: Sequence[_Supplied], check: FactChecker, supplied: Sequence[ModelFact]
    ) -> Iterator[Refusal]:
        review = check(kind, [fact for _, fact in some], self._objections.get(kind, ""))
        if review is None:
            yield from ((read.rejection("check", "The checker gave no decision."), False) for read, _ in some)
            return
        reason = clip(review.reason, LONGEST_REASON)
        for read, fact in some:
            if review.decision == "approve" or self._kept.get(read.subject) is read:
                self._kept.pop(read.subject, None)
            if review.decision == "approve":
                findings = review.findings_about(read.name, [cite_reading(fact)])
                self._kept[read.subject] = read.but(findings=findings, context=context_of(fact.passage))
                self.approved.append(read)
            elif review.decision == "object":
                self._objections[kind] = reason
                # Those that were right may come again, beside the one that is corrected.
                self._seen.difference_update(supplied if some[1:] else ())
                yield read.rejection("check", f"The checker objected: {reason}"), True
            else:
                self._rejected.add((*read.subject, fact.value))
                yield read.rejection("check", f"The checker rejected it: {reason}"), False
