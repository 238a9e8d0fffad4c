"""Tells from a proposal's words and lines whether it cuts safety, redundancy or the like."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from savefold.common.packaged import packaged_yaml
from savefold.common.text import plain
from savefold.common.words import listed
from savefold.review.case import ProposalUnderReview
from savefold.validate.measure import Citation, Lever

WORD_MATCH = 0.8
"""The confidence of a finding that rests on a word."""

OWN_WORDS = "a subject that the policy guards"
_CLAUSE_END = re.compile(r"[.;!?](?:\s|$)|\n\s*(?:\n|[-*#]\s)")
_LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class GuardedCut:
    """What a proposal cuts, and the words that show it."""

    subjects: tuple[str, ...]
    because: str
    evidence: tuple[Citation, ...]


class _Words:
    """Whole words and phrases. A `*` at either end lets the word go on."""

    def __init__(self, entries: Iterable[str]) -> None:
        starts: list[str] = []
        inside: list[str] = []
        for entry in sorted(entries, key=len, reverse=True):
            if stem := _spaced(entry):
                pattern = re.escape(stem) + (r"\w*" if entry.endswith("*") else r"\b")
                (inside if entry.startswith("*") else starts).append(pattern)
        self.pattern = re.compile("|".join([rf"\b(?:{'|'.join(starts) or '(?!)'})", *inside]))

    def first(self, text: str) -> str | None:
        found = self.pattern.search(text)
        return found and text[text.rfind(" ", 0, found.start()) + 1 : found.end()]


class _Vocabulary:
    def __init__(self, lens: str, guarded: tuple[str, ...], harmless: tuple[str, ...]) -> None:
        lists = _lists()
        subjects = {**lists[lens], **({OWN_WORDS: guarded} if guarded else {})}
        self.subjects = {subject: _Words(words) for subject, words in subjects.items()}
        self.harmless = _Words((*lists["harmless"], *harmless))
        self.cutting, self.changing = _Words(lists["cutting"]), _Words(lists["changing"])
        self.bargaining = _Words(lists["bargaining"])
        self.spares_next, self.spares_last = _Words(lists["spares_next"]), _Words(lists["spares_last"])
        self.named = lru_cache(maxsize=8192)(self._named)

    def _named(self, text: str) -> Mapping[str, str]:
        """Each subject in the text, with the word that names it."""
        text = _spaced(text)
        if not any(words.pattern.search(text) for words in self.subjects.values()):
            return {}
        text = self.harmless.pattern.sub(" ", text)
        return {subject: word for subject, words in self.subjects.items() if (word := words.first(text))}

    def unspared(self, sentence: str) -> str:
        """Without the parts that say what is left alone, such as "with no effect on safety"."""
        parts = (_spaced(part) for part in sentence.split(","))
        return " ".join(
            self.spares_next.pattern.split(part, 1)[0] for part in parts if not self.spares_last.first(part)
        )


def touched(case: ProposalUnderReview, lens: str) -> GuardedCut | None:
    """By the lines that it cuts, else by what its proposer says that it does."""
    guarded = case.policy.guarded_words if lens == "governance" else ()
    words = _vocabulary(lens, guarded, case.policy.harmless_phrases)
    return _by_lines(case, words) or _by_own_words(case, words)


def _by_lines(case: ProposalUnderReview, words: _Vocabulary) -> GuardedCut | None:
    subjects: dict[str, None] = {}
    lines: dict[str, str] = {}
    same: dict[Lever, bool] = {}
    for cut in case.cuts:
        named = {**words.named(cut.category), **words.named(cut.description)}
        if named and cut.lever not in same:
            same[cut.lever] = _same_thing(case, words, cut.lever)
        if named and same[cut.lever]:
            # The same thing at a lower price is as safe. An allowance has no price, only a size.
            named = {s: word for s, word in named.items() if s in _lists()["allowances"]}
        if named:
            subjects.update(dict.fromkeys(named))
            lines[cut.line] = f'{cut.line} ("{next(iter(named.values()))}")'
    if not lines:
        return None
    because = f"it cuts line{'s' * (len(lines) > 1)} {listed(list(lines.values()))}"
    return GuardedCut(tuple(subjects), because, tuple(case.cite_lines(lines)))


def _by_own_words(case: ProposalUnderReview, words: _Vocabulary) -> GuardedCut | None:
    """A rule's words describe its kind in general, so they say nothing of this project."""
    if case.proposal.origin == "rule" or not case.cuts:
        return None
    title, *others = _sentences(case)
    less = any(cut.lever == "quantity" for cut in case.cuts)
    for sentence in (title, *others):
        said = words.unspared(sentence) if words.named(sentence) else ""
        if (named := words.named(said)) and (
            (less and (sentence is title or words.cutting.first(said))) or words.changing.first(said)
        ):
            quote = " ".join(sentence.split())[:200]
            own = [Citation(kind="concept", file=case.note.file, quote=quote)] if case.note else []
            return GuardedCut(tuple(named), f'it says "{quote}"', (*own, *case.cite_lines()))
    return None


def _same_thing(case: ProposalUnderReview, words: _Vocabulary, lever: Lever) -> bool:
    """Whether the project pays less and still gets all that the line describes."""
    if case.proposal.origin == "rule":
        return case.proposal.kind in (*_lists()["same_thing_kinds"], *case.policy.same_thing_kinds)
    if lever != "price":
        return False
    # Anyone can write `lever: price`, so silence about how the price falls counts as a change.
    sentences = [*_sentences(case), case.proposal.kind or ""]
    bargains = any(words.bargaining.first(_spaced(sentence)) for sentence in sentences)
    return bargains and not any(words.changing.first(words.unspared(sentence)) for sentence in sentences)


def _sentences(case: ProposalUnderReview) -> list[str]:
    """The title first."""
    text = f"{case.proposal.measure.description}\n\n{case.note.body if case.note else ''}"
    return [case.proposal.title, *filter(str.strip, _CLAUSE_END.split(text[:_LONGEST_TEXT]))]


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|\+", plain(text)))


_vocabulary = lru_cache(maxsize=16)(_Vocabulary)


def _lists() -> Any:
    return packaged_yaml(__package__, "words.yaml")
