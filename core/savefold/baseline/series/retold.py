"""Money that two files tell in different detail counts once, in the one that says more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from savefold.baseline.answers import concept_text, extended
from savefold.baseline.lines import ChargeKind
from savefold.baseline.reading import exact
from savefold.baseline.series.cloud_invoices import cloud_invoices_among
from savefold.baseline.series.delivery import Delivery, Entry
from savefold.baseline.series.frames import months_in
from savefold.baseline.series.receipts import receipts_among
from savefold.baseline.series.retelling import Counting, Retelling, labels_of, months_named
from savefold.baseline.series.summaries import summaries_among
from savefold.baseline.sources.alike import pattern_for
from savefold.bundle.data import ReadingInstructions
from savefold.common.coded import Array
from savefold.common.frame import Frame
from savefold.common.problems import HOW_TO_CHOOSE, Choice, Notice, Question

Answers = Mapping[str, Sequence[ReadingInstructions]]


@dataclass
class Retold:
    kept: dict[Delivery, Frame[Entry]]
    notices: list[Notice] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    set_aside: set[Delivery] = field(default_factory=set)
    """Those that are asked about, or that have no costs of their own."""


def without_retold(entries: Counting, answers: Answers) -> Retold:
    found = Retold(dict(entries))
    for find in (receipts_among, cloud_invoices_among, summaries_among):
        counting = {each: own for each, own in found.kept.items() if own and each not in found.set_aside}
        by_delivery: dict[Delivery, list[Retelling]] = {}
        for each in _unanswered(list(find(counting)) if len(counting) > 1 else [], answers):
            by_delivery.setdefault(each.delivery, []).append(each)
        for delivery, retellings in by_delivery.items():
            own = counting[delivery]
            if doubt := next((each for each in retellings if not each.is_sure), None):
                if delivery not in doubt.run[1:]:
                    found.questions.append(_question(doubt, counting, answers))
                found.set_aside.add(delivery)
                continue
            found.notices += [_notice(each, own) for each in retellings if delivery not in each.run[1:]]
            repeated = np.logical_or.reduce([each.repeated for each in retellings])
            further = np.logical_or.reduce([_further(each) for each in retellings])
            if further.any():
                own = own.changed(_of_kind, kind=own.coded("kind").where(further, "outline"))
            if (further | repeated).all():
                found.set_aside.add(delivery)
            found.kept[delivery] = own[~repeated]
    return found


def _unanswered(retellings: Sequence[Retelling], answers: Answers) -> list[Retelling]:
    """That one month's file holds other costs goes for its like, unless one of them is sure to repeat."""
    answered = {each.delivery for each in retellings if _are_said_to_add_up(each, answers)}
    open_ = [each for each in retellings if each.delivery not in answered]
    repeating = {each.delivery.name.stem for each in open_ if each.is_sure and each.repeated.any()}
    others = {each.name.stem for each in answered} - repeating
    return [each for each in open_ if each.delivery.name.stem not in others]


def _further(retelling: Retelling) -> Array:
    return np.zeros_like(retelling.repeated) if retelling.further is None else retelling.further


def _of_kind(entry: Entry, kind: ChargeKind) -> Entry:
    return Entry(entry.line, entry.charge._replace(kind=kind))


def _are_said_to_add_up(retelling: Retelling, answers: Answers) -> bool:
    sides = set(retelling.delivery.files), {file for each in retelling.originals for file in each.files}
    return any(
        not others.isdisjoint(costs.alongside)
        for files, others in (sides, sides[::-1])
        for file in files
        for costs in answers.get(file, ())
    )


def _notice(retelling: Retelling, entries: Frame[Entry]) -> Notice:
    amounts = entries.numbers("amount")
    further = _further(retelling) & (amounts != 0)
    sentences = [f"{retelling.delivery.label} {retelling.claim}.", retelling.remark]
    if retelling.repeated.any():
        sentences[0] = f"{sentences[0][:-1]}, so its {exact(amounts[retelling.repeated].sum())} is not added."
    if further.any():
        sentences.append(
            f"Only it covers {months_named(months_in(entries)[further].tolist())}. That "
            f"{exact(amounts[further].sum())} is in the total. In the yearly cost, it only fills a gap."
        )
    if retelling.run[1:]:
        sentences.append(f"The like holds for {labels_of(retelling.run[1:])}.")
    return Notice(message=" ".join(filter(None, sentences)), file=retelling.delivery.files[0])


def _question(retelling: Retelling, counting: Counting, answers: Answers) -> Question:
    delivery, originals = retelling.delivery, retelling.originals
    file, others = delivery.files[0], tuple(dict.fromkeys(x for each in originals for x in each.files))
    run = retelling.run or [delivery]
    own, theirs = (sum(counting[x].numbers("amount").sum() for x in each) for each in (run, originals))
    whole = sum(each.numbers("amount").sum() for each in counting.values())

    def choice(label: str, total: float, **keys: object) -> Choice:
        costs = extended(next(iter(answers.get(file, ())), ReadingInstructions(file=file)), keys)
        return Choice(label=label, total=round(float(total), 2), concept=concept_text(costs))

    candidates = [choice("Other costs, which are added", whole, alongside=others[:1])]
    if run[1:]:
        pattern = pattern_for(file)
        candidates[:0] = [
            choice(f"The same money: leave out {pattern}", whole - own, file=pattern, ignore=True)
        ]
    elif file not in others:
        candidates[:0] = [
            choice(f"The same money: leave out {delivery.label}", whole - own, ignore=True),
            choice(f"The same money: leave out {labels_of(originals)}", whole - theirs, instead_of=others),
        ]
    named = delivery.label + " with its like" * (len(run) > 1)
    sentences = (
        f"It may be that {named} ({exact(own)}) {retelling.claim}.",
        retelling.remark,
        "Is it the same money, or other costs?",
        f"Remove it, or choose {HOW_TO_CHOOSE}.",
    )
    return Question(message=" ".join(filter(None, sentences)), file=file, candidates=tuple(candidates))
