"""Propose, validate, check and refine, until nothing is left to mend or a limit is met."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from pydantic import Field, SkipValidation

from savefold.catalogue.facts import GroundedFact
from savefold.common.problems import Notice
from savefold.common.words import counted, money
from savefold.propose.model.briefing import Briefing
from savefold.propose.model.budget import Stop
from savefold.propose.model.candidates import ModelFact, ModelMatch, ModelMeasure, candidate_from
from savefold.propose.model.checker import LONGEST_REASON, Check, check, check_facts
from savefold.propose.model.consultation import Consultation, Passed
from savefold.propose.model.conversation import Conversation, Rounds, UselessReplyError
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.fact_review import FactReview
from savefold.propose.model.interface import Answer, Json, StoppedError, as_data, phrase
from savefold.propose.model.matches import with_matches
from savefold.propose.model.tools import TOOLS, Tools, clip
from savefold.validate.result import Rejection, ValidatedProposal
from savefold.validate.validator import validate

MOST_MEASURES = 20
"""Of one answer. The prompt asks for far fewer."""
_MOST_CATEGORIES = 5


class _Category(Answer):
    line: str = ""
    category: str = ""


class _Proposed(Answer):
    measures: tuple[SkipValidation[ModelMeasure], ...]
    """The validator judges each on its own, so that one bad measure costs no other its place."""
    facts: tuple[ModelFact, ...] = ()
    matches: tuple[ModelMatch, ...] = ()
    categories: tuple[_Category, ...] | None = Field(
        None, description="Up to 5, for obscure lines that have none"
    )


class ProposalLoop:
    def __init__(
        self,
        disclosure: Disclosure,
        briefing: Briefing,
        earlier: Consultation,
        rounds: Rounds,
        persona: Callable[[], str],
    ) -> None:
        """`earlier` holds what has passed so far, also in an interrupted attempt at this consultation."""
        self._disclosure, self._briefing, self._rounds, self._persona = disclosure, briefing, rounds, persona
        self._tools = Tools(
            disclosure, *(name for name in TOOLS if name != "find_items" or briefing.unchecked)
        )
        self._passed = {one.id: one for one in earlier.passed if one.id not in briefing.dropped}
        self._facts = FactReview(disclosure, briefing.wanted, earlier.facts)
        self._matches = earlier.matches
        self._taken = set(briefing.taken)
        self._seen: set[str] = set()
        self._objections: dict[str, str] = {}
        self._rejections: list[Rejection] = []
        self._unchecked: list[ValidatedProposal] = []
        self._notices = dict.fromkeys(briefing.notices)
        self._unrevised = {asked.id: asked.title for asked in briefing.revising}
        self._trace = rounds.trace.append
        self._stop: Stop | None = None

    def _converse(self) -> None:
        conversation = Conversation(self._rounds, "proposer", _Proposed, self._tools)
        text = self._briefing.text
        while text:
            answer = conversation.answer(text)
            self._notices |= dict.fromkeys(self._categories(answer.categories or ()))
            fresh = {as_data(data): data for data in answer.measures[:MOST_MEASURES]}
            fresh = {words: data for words, data in fresh.items() if words not in self._seen}
            self._seen |= fresh.keys()
            self._trace(f"The model proposed {counted(len(answer.measures), 'measure')}, {len(fresh)} new.")
            feedback = list(filter(None, map(self._validate, fresh.values())))
            self._matches = with_matches(
                self._matches, answer.matches, self._briefing.unchecked, self._disclosure
            )
            feedback += self._review_facts(answer.facts)
            feedback += self._check_all()
            again = any(one["may_correct"] for one in feedback)
            text = as_data({"feedback": feedback}) if again else ""

    def run(self) -> Consultation:
        try:
            self._converse()
        except StoppedError as error:
            self._stop = error.stop
        for proposal in self._unchecked:
            self._reject(proposal, "It passed the validator, but the model's work stopped before its check.")
        for title in () if self._stop else self._unrevised.values():
            self._notices[Notice(message=f'The model offered no revision of "{title}" that passed.')] = None
        return Consultation(
            passed=tuple(self._passed.values()),
            facts=self._facts.facts,
            matches=self._matches,
            rejections=tuple(dict.fromkeys(self._rejections)),
            notices=tuple(self._notices),
            stop=self._stop,
            trace=tuple(self._rounds.trace),
        )

    def _validate(self, data: object) -> Json | None:
        """Queues a measure for its check, or returns what the proposer is told."""
        candidate = candidate_from(
            data, self._disclosure.evidence, self._briefing.revising, bool(self._tools.instruction)
        )
        seen = (
            candidate if isinstance(candidate, Rejection) else validate(candidate, self._disclosure.evidence)
        )
        if isinstance(seen, Rejection):
            return self._note(seen, may_correct=True)
        # The proposer hears only reasons that rest on what it may see.
        if self._disclosure.unsent:
            true = validate(seen.candidate(), self._disclosure.whole)
            if isinstance(true, Rejection):
                return {**self._note(true, may_correct=True), "reason": phrase("hidden_limit")}
        if seen.saving.p50 < max(self._briefing.minimum, 1e-9):
            reason = f"Its saving of {money(seen.saving.p50, seen.currency)} is below the minimum."
            return self._reject(seen, reason, "claim")
        unrevised = any(seen.id == asked.id for asked in self._briefing.revising)
        if unrevised or not self._taken.isdisjoint((seen.idea, seen.idea + seen.lines_digest)):
            self._trace(f'"{seen.title}" is an idea that is on offer or decided already.')
        elif all(seen.id != other.id for other in self._unchecked):
            self._unchecked.append(seen)
        return None

    def _review_facts(self, supplied: Sequence[ModelFact]) -> list[Json]:
        def ask(kind: str, facts: Sequence[GroundedFact], objection: str) -> Check | None:
            return self._ask_checker(partial(check_facts, kind, facts), objection)

        before = len(self._facts.approved)
        feedback = [self._note(*refusal) for refusal in self._facts.review(supplied, ask)]
        for fact in self._facts.approved[before:]:
            for asked in self._briefing.revising:
                if asked.kind == fact.kind:
                    self._unrevised.pop(asked.id, None)
            self._approved(fact.title)
        return feedback

    def _ask_checker(
        self, ask: Callable[[Disclosure, str, Json, Rounds], Check | None], objection: str
    ) -> Check | None:
        """None if it gave no decision, which ends the work as stopped."""
        remarks = {
            "earlier_objection": objection,
            "instruction_that_the_proposer_met": self._tools.instruction,
        }
        remarks = {name: text for name, text in remarks.items() if text}
        try:
            if review := ask(self._disclosure, self._persona(), remarks, self._rounds):
                return review
            raise UselessReplyError("unreadable", "The model's answer could not be read.")
        except UselessReplyError as error:
            self._stop = error.stop.but(message=f"The checker gave no decision. {error}")
            return None

    def _check_all(self) -> list[Json]:
        """The most valuable first, since a limit may end the checks."""
        self._unchecked.sort(key=lambda proposal: -proposal.net_value.p50)
        feedback, closed = [], set()
        while self._unchecked:
            proposal = self._unchecked[0]
            objection = self._check(proposal)
            del self._unchecked[0]
            feedback += [objection] if objection else []
            if not objection or not objection["may_correct"]:
                closed.add(proposal.idea)
        self._taken |= closed
        return feedback

    def _check(self, proposal: ValidatedProposal) -> Json | None:
        if proposal.id in self._passed:
            self._rounds.take()
            self._accept(proposal, self._passed[proposal.id])
            return None
        review = self._ask_checker(partial(check, proposal), self._objections.get(proposal.idea, ""))
        if review is None:
            return self._reject(proposal, self._stop.message if self._stop else "")
        reason = clip(review.reason, LONGEST_REASON)
        if review.decision == "reject":
            return self._reject(proposal, f"The checker rejected it: {reason}")
        if review.decision == "object":
            self._objections[proposal.idea] = reason
            return self._reject(proposal, f"The checker objected: {reason}", may_correct=True)
        passed = Passed(
            id=proposal.id,
            idea=proposal.idea,
            lines_digest=proposal.lines_digest,
            currency=proposal.currency,
            candidate=proposal.candidate(),
            findings=review.findings_about(proposal.id, proposal.evidence),
            read=tuple(sorted(self._tools.read)),
        )
        self._accept(proposal, passed)
        return None

    def _accept(self, proposal: ValidatedProposal, passed: Passed) -> None:
        self._passed[passed.id] = passed
        for asked in self._briefing.revising:
            if asked.idea == passed.idea:
                self._passed.pop(asked.id, None)
            if asked.idea == passed.idea or asked.id in proposal.measure.excludes:
                self._unrevised.pop(asked.id, None)
        self._approved(proposal.title)

    def _approved(self, title: str) -> None:
        mended = " It was then corrected."
        self._rejections = [
            one.but(reason=one.reason.removesuffix(mended) + mended) if one.title == title else one
            for one in self._rejections
        ]
        self._trace(f'The checker approved "{title}".')

    def _reject(
        self, proposal: ValidatedProposal, reason: str, step: str = "check", may_correct: bool = False
    ) -> Json:
        about = {"title": proposal.title, "kind": proposal.kind, "origin": "model"}
        return self._note(Rejection.model_validate({**about, "reason": reason, "step": step}), may_correct)

    def _note(self, rejection: Rejection, may_correct: bool) -> Json:
        rejection = rejection.but(reason=clip(rejection.reason, 2 * LONGEST_REASON))
        self._rejections.append(rejection)
        self._trace(f'"{rejection.title}" did not pass. {rejection.reason}')
        return {"title": rejection.title, "reason": rejection.reason, "may_correct": may_correct}

    def _categories(self, suggested: Sequence[_Category]) -> Iterator[Notice]:
        for one in suggested[:_MOST_CATEGORIES]:
            line = self._disclosure.baseline.by_id.get(one.line)
            if line and one.category.strip() and not line.category:
                yield Notice(
                    message=f'The model suggests the category "{clip(one.category, 60)}" for line {line.id} '
                    f'({line.source}: "{clip(line.description)}"). It is used once it stands in the file.',
                    file=line.source.file,
                )
