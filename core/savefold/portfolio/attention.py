"""What a project needs of people: who must act and since when, what is blocked, and why it is left out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from savefold.common.values import Per, Value
from savefold.decide.proposal import PROMOTED, UNDECIDED, Proposal

Act = Literal["verdict", "answer", "revision", "confirmation"]

AUTHORS, ANY_EXPERT = "authors", "any expert"


class Wait(Value):
    """All of one kind that a project needs from one role or person."""

    who: str
    """A role, an expert by name, `any expert`, or `authors`."""
    what: Act
    """A confirmation is that of a measured outcome."""
    count: int = 1
    since: str
    id: str | None = None
    """The proposal that has waited longest. None for questions."""
    title: str
    """That proposal's title, or the first question."""


class Blocked(Value):
    """An undecided proposal that the gate blocks. It is in no total and no plan."""

    id: str
    title: str
    reason: str


class LeftOut(Value):
    """Why a project's baseline and open proposals are in no total. Its approvals and outcomes still count."""

    cause: str
    since: str
    currency: str | None = None
    baseline: Mapping[Per, float] = {}
    proposed: Mapping[Per, float] = {}
    """The likely saving. These amounts are those that were last counted."""


def passed_over(proposals: Sequence[Proposal]) -> set[str]:
    """The ids of the undecided proposals that have an approved or realised alternative."""
    chosen = {p.id for p in proposals if p.state in PROMOTED}
    return {p.id for p in proposals if p.state in UNDECIDED and not chosen.isdisjoint(p.alternatives)}


def blocked(proposals: Iterable[Proposal]) -> tuple[Blocked, ...]:
    return tuple(
        Blocked(id=p.id, title=p.title, reason=next(iter(p.gate_reasons), ""))
        for p in proposals
        if p.state in UNDECIDED and p.gate == "block"
    )


def needs_verdict(proposal: Proposal) -> bool:
    return proposal.state in ("open", "held") and proposal.gate != "block"


def waits(
    proposals: Iterable[Proposal],
    questions: Iterable[str],
    at: str,
    moved: Mapping[str, str],
    before: Iterable[Wait],
) -> tuple[Wait, ...]:
    """The oldest first. `moved` says when each idea was first offered, or last had a verdict.

    Nothing records when a question or a measured outcome arose, so those keep their time from `before`.
    """
    began = {wait.what: wait.since for wait in before}

    def each() -> Iterator[Wait]:
        for question in questions:
            yield Wait(who=AUTHORS, what="answer", since=began.get("answer", at), title=question)
        for p in proposals:
            about, since = {"id": p.id, "title": p.title}, min(moved.get(p.idea, at), at)
            if needs_verdict(p):
                for who in (p.waits_for if p.state == "held" else p.roles) or (ANY_EXPERT,):
                    yield Wait(who=who, what="verdict", since=since, **about)
            elif p.state == "revise":
                yield Wait(who=AUTHORS, what="revision", since=since, **about)
            elif p.to_confirm is not None:
                yield Wait(who=ANY_EXPERT, what="confirmation", since=began.get("confirmation", at), **about)

    alike = defaultdict[tuple[str, Act], list[Wait]](list)
    for wait in sorted(each(), key=lambda wait: wait.since):
        alike[wait.who, wait.what].append(wait)
    return tuple(found[0].but(count=len(found)) for found in alike.values())
