"""What the proposer starts from. Its size hardly depends on the project's."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import islice
from typing import Any

from savefold.baseline.lines import Line
from savefold.bundle.document import is_document_file
from savefold.catalogue.facts import stated_facts
from savefold.common.problems import Notice
from savefold.common.values import Value
from savefold.decide.proposal import PROMOTED, Proposal
from savefold.learn.fold import Lesson
from savefold.prices.reference import KIND as PRICE_KIND
from savefold.prices.suggest import UncheckedLine
from savefold.propose.admit import minimum_saving
from savefold.propose.model.consultation import Passed, ReadFact
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.facts import still_grounded
from savefold.propose.model.interface import Json, as_data
from savefold.propose.model.items import item_named
from savefold.propose.model.tools import Tools, clip, line_table
from savefold.propose.offers import NearMiss
from savefold.propose.price_rule import propose_by_price
from savefold.propose.rules import propose_by_catalogue
from savefold.validate.measure import Candidate
from savefold.validate.result import Rejection
from savefold.validate.validator import validate

_INDEX_CHARACTERS = 1500
_LINES, _CATEGORIES, _KINDS, _FOUND, _IDS = 15, 8, 8, 15, 6
_DOCUMENTS, _ASKING_KINDS, _PRICE_CHECKS, _COMPARABLES, _UNCHECKED = 10, 10, 5, 3, 5
_LESSON_CHARACTERS = 400


class Revision(Value):
    id: str
    idea: str
    title: str
    lines: tuple[str, ...]
    kind: str | None = None


class Briefing(Value):
    """Kept while its consultation is unfinished, so that taking it up again asks the very same questions."""

    text: str
    """Empty if there is nothing to ask."""
    minimum: float = 0
    dropped: tuple[str, ...] = ()
    """The ids of the model's earlier proposals whose lines, quotes or ceiling no longer hold."""
    taken: tuple[str, ...] = ()
    """Ideas that are on offer or decided, alone or followed by the digest of the lines that it holds for."""
    revising: tuple[Revision, ...] = ()
    notices: tuple[Notice, ...] = ()
    wanted: Mapping[str, str] = {}
    """The kind that waits for each fact, the most valuable first."""
    unchecked: tuple[str, ...] = ()
    """The ids of the lines for which a match may be suggested."""


def brief(
    disclosure: Disclosure,
    *,
    earlier: Sequence[Passed],
    read_before: Sequence[ReadFact] = (),
    offered: Sequence[Proposal],
    decided: Sequence[Proposal],
    lessons: Sequence[Lesson],
    minimum: float | None,
    revise: Collection[str] = (),
    only_revise: bool = False,
) -> Briefing:
    """`lessons` come from `Fold.for_model`. `revise` holds the ids of the proposals that were sent back."""
    whole, read = disclosure.whole, {one.id: one.read for one in earlier}
    kept = [
        one.id
        for one in earlier
        if one.holds(whole) and not isinstance(validate(one.candidate, whole), Rejection)
    ]
    parts = {p.id: one for p in (*offered, *decided) if p.beside for one in earlier if one.has_part(p)}
    read |= {id: one.read for id, one in parts.items()}
    offered = [p for p in offered if p.origin != "model" or parts.get(p.id, p).id in kept]
    unfit = {
        p.id
        for p in (*offered, *decided)
        if not disclosure.shows(p, read.get(p.id, ())) or disclosure.scrub(p.title) != p.title
    }
    lessons = [lesson for lesson in lessons if unfit.isdisjoint(s.proposal for s in lesson.sources)]
    rationales = _rationales(lessons, disclosure)
    sent_back = [p for p in decided if p.id in revise and whole.digest_of(p.lines) == p.lines_digest]
    revising = [p for p in sent_back if p.id in rationales]
    ids = {p.id for p in revising}
    settled = [p for p in (*offered, *(p for p in decided if p.state != "revise")) if p.id not in ids]
    least = minimum_saving(minimum, whole.baseline)
    asks, prices = _asks(disclosure, least), propose_by_price(disclosure.evidence, disclosure.prices, least)
    unchecked = prices.without_comparables[:_UNCHECKED]
    facts = {
        **_project(disclosure, minimum),
        "documents": _documents(disclosure),
        "wanted_facts": list(_wanted(asks, read_before, disclosure)),
        "price_checks": _price_checks(prices.candidates, disclosure),
        "unchecked_lines": [
            _unchecked(disclosure.baseline.by_id[id], prices.unchecked, disclosure) for id in unchecked
        ],
        "already_found": _found([p for p in offered if p.id not in unfit and p.id not in ids]),
        "lessons": [
            text
            for lesson in lessons
            if lesson.sources[0].proposal not in ids
            and (text := clip(disclosure.scrub(lesson.text), _LESSON_CHARACTERS))
        ],
        "revise": [{"measure": _sent_back(p), "rationale": rationales[p.id]} for p in revising],
        "only_revise": only_revise,
    }
    idle = not disclosure.baseline.lines or (only_revise and not revising)
    return Briefing(
        text="" if idle else as_data({name: value for name, value in facts.items() if value}),
        minimum=least,
        wanted={name: next(m.kind for m in asks if name in m.needs) for miss in asks for name in miss.needs},
        unchecked=unchecked,
        dropped=tuple(one.id for one in earlier if one.id not in kept),
        taken=tuple(sorted({p.idea + ("" if p.state in PROMOTED else p.lines_digest) for p in settled})),
        revising=tuple(
            Revision(id=p.id, idea=p.idea, title=p.title, lines=p.lines, kind=p.kind) for p in revising
        ),
        notices=disclosure.notices
        + tuple(
            Notice(
                message=f'The model was not asked to revise "{p.title}": it rests on something confidential, '
                "or the fold does not hold its rationale. Revise it in the bundle."
            )
            for p in sent_back
            if p.id not in ids
        ),
    )


def _rationales(lessons: Sequence[Lesson], disclosure: Disclosure) -> Mapping[str, Sequence[str]]:
    found: dict[str, dict[int, str]] = {}
    for source in (source for lesson in lessons for source in lesson.sources):
        if source.decision == "revise" and source.project == disclosure.bundle.name:
            found.setdefault(source.proposal, {})[source.verdict] = disclosure.scrub(source.rationale)
    return {id: list(said.values()) for id, said in found.items()}


def _project(disclosure: Disclosure, minimum: float | None) -> dict[str, Any]:
    project, baseline = disclosure.bundle.project, disclosure.baseline
    categories: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for line in baseline.lines:
        totals[line.per] += round(line.cost)
        if line.category:
            categories[clip(line.category, 40) + (", yearly" * (line.per == "yearly"))] += round(line.cost)
    return {
        "project": {"title": clip(project.title), "stage": project.stage, "currency": baseline.currency},
        "version": disclosure.version,
        "index": Tools(disclosure).open_concept("index.md", size=_INDEX_CHARACTERS),
        "notes": len(disclosure.bundle.concepts),
        "baseline": {
            "totals": totals,
            "line_count": len(baseline.lines),
            "categories": dict(categories.most_common(_CATEGORIES)),
            "largest_lines": line_table(nlargest(_LINES, baseline.lines, key=lambda x: x.cost), disclosure),
        },
        "minimum_saving": round(minimum_saving(minimum, baseline)),
        "kinds": list(_kinds(disclosure)),
    }


def _kinds(disclosure: Disclosure) -> Iterator[Json]:
    matching = disclosure.catalogue.matching(disclosure.bundle, disclosure.baseline.lines)
    for name in nlargest(_KINDS, matching, key=lambda name: sum(line.cost for line in matching[name])):
        kind, ids = disclosure.catalogue.kinds[name].kind, [line.id for line in matching[name][:_IDS]]
        yield {"kind": name, "lever": kind.lever, "limit": kind.limit, "lines": list(map(clip, ids))}


def _documents(disclosure: Disclosure) -> Json:
    files = disclosure.bundle.documents
    pages = {clip(file): len(disclosure.text(file).pages) for file in files[:_DOCUMENTS]}
    return {"count": len(files), "pages_of_the_first": pages} if files else {}


def _asks(disclosure: Disclosure, minimum: float) -> list[NearMiss]:
    """What the rules wait for while only stated facts count, so that a reading can also be corrected."""
    offers = propose_by_catalogue(
        disclosure.evidence, disclosure.catalogue, minimum, most_asked=_ASKING_KINDS
    )
    stated = stated_facts(disclosure.whole.bundle.project)  # A confidential note may state one.
    return [miss for miss in offers.near_misses if miss.needs and stated.keys().isdisjoint(miss.needs)]


def _wanted(asks: Sequence[NearMiss], read: Sequence[ReadFact], disclosure: Disclosure) -> Iterator[Json]:
    held = list(still_grounded(read, disclosure.evidence, disclosure.catalogue))
    for miss in asks:
        facts = []
        for fact in miss.wanted:
            about = {
                **fact.model_dump(include={"name", "type", "means"}),
                "by_line": {clip(id): clip(text, 60) for id, text in islice(fact.lines.items(), _IDS)},
                "read_before": [
                    [one.label, one.line, clip(one.file)] for one in held if one.name == fact.name
                ][:_IDS],
            }
            facts.append({name: value for name, value in about.items() if value})
        yield {"kind": miss.kind, "worth": miss.worth and round(miss.worth), "facts": facts}


def _price_checks(checks: Sequence[Candidate], disclosure: Disclosure) -> list[Json]:
    """No comparable comes with its project's name."""
    by_line = {check.measure.effects[0].line: check for check in checks}
    lines = nlargest(_PRICE_CHECKS, map(disclosure.baseline.by_id.__getitem__, by_line), key=lambda x: x.cost)
    return [
        {
            **_priced(line),
            "comparables": [
                {"date": cited.date, "quantity": cited.quantity, "price": cited.price}
                for cited in by_line[line.id].evidence
                if not is_document_file(cited.file)
            ][:_COMPARABLES],
        }
        for line in lines
    ]


def _unchecked(line: Line, suggested: Sequence[UncheckedLine], disclosure: Disclosure) -> Json:
    labels = (item.label for one in suggested if one.line == line.id for item in one.nearest)
    nearest = [clip(label, 200) for label in labels if item_named(line, label, disclosure)]
    return {**_priced(line), **({"nearest_items": nearest} if nearest else {})}


def _priced(line: Line) -> Json:
    price = line.unit_price and float(line.unit_price)
    return {
        "line": clip(line.id, 500),
        "item": clip(line.description),
        "unit": clip(line.unit, 20),
        "price": price,
    }


def _found(proposals: Sequence[Proposal]) -> list[tuple[str, list[str]]]:
    """Titles and lines alone. Figures can rest on other projects' prices, and states are verdicts."""
    largest = nlargest(_FOUND, proposals, key=lambda p: (sum(impact.cost for impact in p.impacts), p.id))
    return [(clip(p.title), list(map(clip, p.lines[:_IDS]))) for p in largest]


def _sent_back(proposal: Proposal) -> Json:
    measure = proposal.measure.but(
        effects=proposal.measure.effects[:_LINES], description=clip(proposal.measure.description, 600)
    )
    if proposal.kind == PRICE_KIND:
        return {"title": measure.title, "effects": [{"line": id, "lever": "price"} for id in proposal.lines]}
    fields = {"title", "kind", "description", "effects", "implementation_cost", "evidence"}
    return measure.model_dump(mode="json", include=fields, exclude_none=True)
